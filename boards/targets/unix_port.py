"""The `micropython` target: the bundle on MicroPython's unix port, behind a pseudo-terminal."""

import contextlib
import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from boards.bundler.bundle import architecture, build_bundle
from boards.bundler.controller_file import ControllerFile
from boards.bundler.description import store_description
from boards.bundler.vehicles import part_names
from boards.errors import SetupError, TargetError
from boards.image import OLDEST_MICROPYTHON
from boards.targets.console import await_heartbeat
from boards.targets.serial_target import SerialTarget

PATIENCE_S = 10.0

_REMEDY = (
    f"Install MicroPython {OLDEST_MICROPYTHON[0]}.{OLDEST_MICROPYTHON[1]} or later, for instance "
    "with `conda install -c conda-forge micropython` or `brew install micropython`."
)
_ABOUT = "import sys; i = sys.implementation; print(i.version[0], i.version[1], i._mpy)"


def find_micropython() -> tuple[str, str | None]:
    """The program on PATH, and the machine code that it takes."""
    if os.name != "posix":
        raise SetupError("the micropython target needs Linux or macOS. On Windows, use WSL.")
    program = shutil.which("micropython")
    if program is None:
        raise SetupError(f"there is no `micropython` on PATH. {_REMEDY}")
    return program, _architecture_of(program)


@functools.cache
def _architecture_of(program: str) -> str | None:
    try:
        answer = subprocess.run([program, "-c", _ABOUT], capture_output=True, timeout=PATIENCE_S)
        major, minor, mpy_flags = map(int, answer.stdout.split())
    except (OSError, ValueError, subprocess.TimeoutExpired):
        raise SetupError(f"{program} is not a MicroPython that can be used. {_REMEDY}") from None
    if (major, minor) < OLDEST_MICROPYTHON:
        raise SetupError(f"{program} is version {major}.{minor}. {_REMEDY}")
    return architecture(mpy_flags)


def open_unix_port(
    vehicle: str, storage: Path | None, controller: ControllerFile | None = None
) -> SerialTarget:
    program, arch = find_micropython()
    bundle = build_bundle(vehicle, arch, controller, part_names(vehicle))
    with contextlib.ExitStack() as cleanup:
        code = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hilpilot-")))
        for name, data in bundle.code.items():
            (code / name).write_bytes(data)
        storage = (storage or code).resolve()
        store_description(storage, bundle.description)
        script = bundle.entry_script(str(code), "on_unix", str(storage))

        board_end, host_end = os.openpty()
        with open(board_end, "r+b", buffering=0) as line, open(host_end, "rb", buffering=0):
            # As on a board, a write gives up when the host does not read.
            os.set_blocking(board_end, False)
            target = SerialTarget(os.ttyname(host_end), PATIENCE_S, "micropython")
            cleanup.callback(target.port.close)
            # In a session of its own, so that Ctrl-C reaches only the rig. It ends with the port.
            process = subprocess.Popen(
                [program, "-c", script],
                cwd=code,  # it imports from there, and the user's folder may hold a time.py
                stdin=line,
                stdout=line,
                stderr=line,
                start_new_session=True,
            )
        cleanup.callback(process.wait)
        cleanup.callback(process.kill)
        if not await_heartbeat(target, PATIENCE_S):
            raise TargetError(f"the firmware on micropython was silent for {PATIENCE_S:g} s.")
        target.cleanup.push(cleanup.pop_all())
    return target
