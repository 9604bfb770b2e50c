"""A Nucleo H743ZI2 in Renode, which shows that the firmware runs and fits, but not how fast."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from boards.emulators.process import named_image, needed_program, running
from boards.errors import SetupError
from boards.image import read_image

_FILES_START = 0x08180000
_FILES_SIZE = 0x80000

# The UART goes to a pseudo-terminal, since Renode's sockets listen on every interface.
# A longer quantum than its usual one spares it most of its switching between threads.
_SCRIPT = f"""
logLevel 3
emulation SetGlobalQuantum "0.001"
mach create
machine LoadPlatformDescription $ORIGIN/h743.repl
emulation CreateUartPtyTerminal "line" $ORIGIN/port true
connector Connect console line
sysbus LoadHEX $ORIGIN/image.hex
sysbus LoadBinary $ORIGIN/files.bin {_FILES_START:#x}
cpu VectorTableOffset 0x08000000
start
"""
_SAVE = (
    'pause; python "from System.IO import File; '
    f"data = self.Machine.SystemBus.ReadBytes({_FILES_START}, {_FILES_SIZE}); "
    "File.WriteAllBytes('saving.bin', data); File.Move('saving.bin', 'saved.bin')\""
)


@contextlib.contextmanager
def emulated_stm32(storage: Path, scratch: Path) -> Iterator[str]:
    """Runs the board, and gives its port. Its file system goes to `storage` when it stops."""
    if os.name != "posix":
        raise SetupError("stm32-emu needs Linux or macOS. On Windows, use WSL.")
    image = named_image("HILPILOT_STM32_IMAGE", "nucleo-h743zi2")
    if not (data := read_image(image)).rstrip().upper().endswith(b":00000001FF"):
        raise SetupError(f"{image} is not a whole Intel HEX image. Download it again.")
    renode = needed_program("renode", "Install Renode 1.16, or conda-forge's renode-cli.")
    stored = storage / "stm32-flash.bin"
    (scratch / "image.hex").write_bytes(data)
    files = read_image(stored) if stored.exists() else b"\xff" * _FILES_SIZE
    if len(files) != _FILES_SIZE:
        raise SetupError(f"{stored} is not an emulated board's flash. Remove it to begin anew.")
    (scratch / "files.bin").write_bytes(files)
    (scratch / "board.resc").write_text(_SCRIPT)
    shutil.copy(Path(__file__).with_name("h743.repl"), scratch)
    options = ["--console", "--disable-gui", "--plain", "--config", str(scratch / "config")]
    with running(
        [renode, *options, str(scratch / "board.resc")], scratch, scratch / "log"
    ) as emulator:
        emulator.wait_for((scratch / "port").exists)
        try:
            yield str(scratch / "port")
        finally:
            emulator.tell(_SAVE)
            with contextlib.suppress(SetupError):  # it has died, which its user has been told
                emulator.wait_for((scratch / "saved.bin").exists)
                shutil.move(scratch / "saved.bin", stored)
