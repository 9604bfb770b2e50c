"""What the emulators share: an image that the user names, and a program that runs it."""

import contextlib
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from boards.catalog import all_boards
from boards.errors import SetupError

_START_S = 120
_STOP_S = 30
_T = TypeVar("_T")


def named_image(variable: str, board_name: str) -> Path:
    board = next(board for board in all_boards() if board.name == board_name)
    wanted = f"the {board.image_suffix} file from {board.download_page}"
    if not os.environ.get(variable):
        raise SetupError(f"the emulator needs a MicroPython image. Set {variable} to {wanted}")
    image = Path(os.environ[variable]).expanduser().resolve()
    if not image.is_file():
        raise SetupError(f"{variable} names {image}, which is not a file.")
    if image.suffix.lower() != board.image_suffix:
        raise SetupError(f"{variable} names {image}, but the emulator needs {wanted}")
    return image


def needed_program(name: str, remedy: str) -> str:
    if program := shutil.which(name):
        return program
    raise SetupError(f"the emulator needs `{name}` on PATH. {remedy}")


class Emulator:
    """A program that runs until its standard input closes, so it cannot outlive us."""

    def __init__(self, process: "subprocess.Popen[bytes]", log: Path) -> None:
        self._process = process
        self._log = log

    def output(self) -> str:
        return self._log.read_text(errors="replace")

    def tell(self, command: str) -> None:
        with contextlib.suppress(OSError):
            if self._process.stdin:
                self._process.stdin.write(f"{command}\n".encode())

    def wait_for(self, found: Callable[[], _T | None]) -> _T:
        deadline = time.monotonic() + _START_S
        while not (result := found()):
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise SetupError(f"the emulator failed: {self.output().strip()[-1000:]}")
            time.sleep(0.05)
        return result


@contextlib.contextmanager
def running(command: list[str], folder: Path, log: Path) -> Iterator[Emulator]:
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield Emulator(process, log)
    finally:
        try:
            process.communicate(timeout=_STOP_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
