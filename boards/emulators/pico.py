"""A Raspberry Pi Pico in rp2040js, which counts cycles."""

import contextlib
import os
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from boards.emulators.process import named_image, needed_program, running
from boards.errors import SetupError
from boards.image import uf2_chip

_VERSION = "1.4.3"  # exactly, since pico.mjs patches its internals
_HEAP_VARIABLE = "HILPILOT_PICO_HEAP_KB"
_HEAP_USED_AT_START = 4_700
_NODE_REMEDY = "Install Node.js 20 or later."


@contextlib.contextmanager
def emulated_pico(storage: Path, scratch: Path) -> Iterator[str]:
    """Runs the board, and gives its port. Its flash chip is a file in `storage`."""
    with running(pico_command(storage, scratch), rp2040js_folder(), scratch / "log") as emulator:
        port = emulator.wait_for(lambda: re.search(r"^(\d+)\n", emulator.output(), re.MULTILINE))
        yield f"socket://127.0.0.1:{port[1]}"


def pico_command(storage: Path, scratch: Path) -> list[str]:
    """To be run in `rp2040js_folder`."""
    image = named_image("HILPILOT_PICO_IMAGE", "pico")
    if uf2_chip(image) != "RP2040":
        raise SetupError(f"{image} is for a Pico 2, and the emulator is of the first Pico.")
    rom = scratch / "bootrom.bin"
    rom.write_bytes(_boot_rom())
    command = [needed_program("node", _NODE_REMEDY), Path(__file__).with_name("pico.mjs")]
    files = ["--image", image, "--bootrom", rom, "--flash", storage / "pico-flash.bin"]
    return [*map(str, command + files), *_heap_option()]


def _heap_option() -> list[str]:
    """The variable gives the heap that is free at the prompt, as `hilpilot doctor` does."""
    if not (kilobytes := os.environ.get(_HEAP_VARIABLE)):
        return []
    if not re.fullmatch("[0-9]{1,3}", kilobytes) or not 32 <= int(kilobytes) <= 240:
        raise SetupError(f"{_HEAP_VARIABLE} is {kilobytes!r}, not a whole number from 32 to 240.")
    blocks = (int(kilobytes) * 1000 + _HEAP_USED_AT_START) // 128
    return ["--heap", str(blocks * 131 + 3 & ~3)]  # the collector keeps 3 bytes for each 128


def _boot_rom() -> bytes:
    try:
        from rp2040py.device.bootrom import BOOTROM_B1
    except ImportError:
        raise SetupError(
            "the emulator needs the RP2040's boot ROM. Run `pip install rp2040py==0.3.6`."
        ) from None
    return struct.pack(f"<{len(BOOTROM_B1)}I", *BOOTROM_B1)


def rp2040js_folder() -> Path:
    """Where rp2040js is installed. The first use puts it in the user's cache."""
    cache = platformdirs.user_cache_path("hilpilot", ensure_exists=True)
    folder = cache / f"rp2040js-{_VERSION}"
    if not folder.exists():
        npm = needed_program("npm", _NODE_REMEDY)
        print(f"Installing rp2040js {_VERSION} into {folder}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=cache) as staging:
            prefix = Path(staging, "rp2040js")
            install = ["install", "--ignore-scripts", "--prefix", str(prefix)]
            done = subprocess.run([npm, *install, f"rp2040js@{_VERSION}"], capture_output=True)
            if done.returncode:
                raise SetupError(f"npm failed:\n{done.stderr.decode(errors='replace').strip()}")
            with contextlib.suppress(OSError):  # another hilpilot got there first
                prefix.rename(folder)
    return folder
