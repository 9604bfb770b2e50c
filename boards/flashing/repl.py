"""Running code on a board that stands at MicroPython's prompt."""

import ast
import base64
import contextlib
import hashlib
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from mpremote.transport import TransportError, TransportExecError
from mpremote.transport_serial import SerialTransport

from boards.catalog import Board, board_for_machine
from boards.errors import SetupError, TargetError
from boards.image import OLDEST_MICROPYTHON, advice_for_image
from boards.targets.console import reach_prompt
from boards.targets.ports import candidates_on
from boards.targets.serial_target import SerialTarget

_CHUNK = 1536
_COMMAND_S = 60
_HAS_FAT = (
    "any('Fat' in repr(fs) and os.getcwd().startswith(at) for fs, at in __import__('vfs').mount())"
)

_HELPERS = """
import binascii, gc, hashlib, os, sys
def sha256(path):
    digest = hashlib.sha256()
    try:
        with open(path, 'rb') as file:
            while block := file.read(1024):
                digest.update(block)
    except OSError:
        return None
    return binascii.hexlify(digest.digest()).decode()
def sizes(folder):
    try:
        return {e[0]: os.stat(folder + '/' + e[0])[6] for e in os.ilistdir(folder)}
    except OSError:
        return {}
def make_folder(path):
    try:
        os.stat(path)
    except OSError:
        os.mkdir(path)
def keep(file, staging, path, digest):
    file.close()
    whole = sha256(staging) == digest
    if whole:
        os.rename(staging, path)
    return whole
"""


@dataclass(frozen=True)
class Interpreter:
    machine: str
    version: tuple[int, ...]
    mpy_flags: int
    heap_bytes: int
    has_fat: bool = False
    """Whether its files are on FAT, which a power cut in a write can destroy."""

    @property
    def board(self) -> Board | None:
        return board_for_machine(self.machine)

    @property
    def title(self) -> str:
        return self.board.title if self.board else self.machine

    @property
    def power_cut_warning(self) -> str | None:
        danger = "a power cut while it saves parameters or a mission can lose all its files"
        if self.board and self.board.power_cut == "unsafe":
            return f"{danger}. Leave it powered for {self.board.save_s:g} s after a change."
        if self.has_fat:
            return f"{danger}, since they are on FAT. docs/boards.md shows how to use littlefs."
        return None

    @property
    def release(self) -> str:
        return ".".join(map(str, self.version))


class Repl:
    """Stops the board's program, and begins on a fresh interpreter."""

    def __init__(self, target: SerialTarget) -> None:
        self._target = target
        if not reach_prompt(target):
            raise SetupError(_why_no_prompt(target))
        # mpremote would open the port itself, and hide the reason if it could not.
        self._transport = SerialTransport("loop://")
        self._transport.serial = target.port
        self._transport.is_pty = True  # so that it waits in a read, where it would poll at 100 Hz
        with self._explaining_errors():
            target.port.timeout = target.patience_s
            self._transport.enter_raw_repl(timeout_overall=3 * target.answer_s)

    def run(self, code: str) -> bytes:
        with self._explaining_errors():
            output, error = self._transport.exec_raw(code, timeout=_COMMAND_S)
            if error:
                raise TransportExecError(output, error.decode(errors="replace"))
        return bytes(output)

    def start(self, code: str) -> None:
        """Run code that takes the port away."""
        with contextlib.suppress(TargetError), self._explaining_errors():
            self._transport.exec_raw_no_follow(code)

    def value(self, expression: str) -> Any:
        try:
            return ast.literal_eval(self.run(f"print(repr({expression}))").decode())
        except (SyntaxError, ValueError):
            raise TargetError(f"{self._target.label} gave a garbled answer. Try again.") from None

    def interpreter(self) -> Interpreter:
        """Uses only what old releases have too, so that they can be told that they are old."""
        self.run("import gc, os, sys; gc.collect(); i = sys.implementation")
        machine = "getattr(i, '_machine', None) or os.uname().machine"
        facts = self.value(f"({machine}, i.version[:3], getattr(i, '_mpy', 0), gc.mem_free())")
        has_fat = facts[1] >= OLDEST_MICROPYTHON and self.value(_HAS_FAT)
        return Interpreter(*(*facts, has_fat))

    def load_helpers(self) -> None:
        """Define `sha256`, `sizes` and `make_folder` on the board, and what `write_file` needs."""
        self.run(_HELPERS)

    def write_file(
        self, path: str, data: bytes, staging: str, advance: Callable[[int], None]
    ) -> None:
        """The file is written as `staging`, and takes its name only if its hash is right."""
        code = f"file = open({staging!r}, 'wb')\n"
        for start in range(0, len(data), _CHUNK):
            chunk = data[start : start + _CHUNK]
            self.run(f"{code}file.write(binascii.a2b_base64({base64.b64encode(chunk)!r}))")
            code = ""
            advance(len(chunk))
        digest = hashlib.sha256(data).hexdigest()
        if not self.value(f"keep(file, {staging!r}, {path!r}, {digest!r})"):
            raise TargetError(f"{path} was damaged on its way to the board. Flash it again.")

    @contextlib.contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        label = self._target.label
        try:
            # mpremote prints what it did not expect.
            with self._target.explaining_errors(), contextlib.redirect_stdout(io.StringIO()):
                yield
        except TransportExecError as error:
            reason = error.error_output.strip().splitlines()[-1]
            raise TargetError(f"a command failed on {label}: {reason}") from None
        except TransportError as error:
            raise TargetError(f"{label} stopped answering ({error}). Try again.") from None


def _why_no_prompt(target: SerialTarget) -> str:
    boards = candidates_on(target.label)
    return (
        f"{target.label} gives no MicroPython prompt: the board is stuck in its program, or has "
        "no MicroPython. Unplug it, plug it in and try again at once. If its program blocks "
        "Ctrl-C at every start, erase it: on a Pico, hold BOOTSEL while you plug it in and copy "
        "Raspberry Pi's flash_nuke.uf2 to the drive; on an STM32, run `st-flash erase` or use the "
        "board's safe mode." + (f" {advice_for_image(boards)}" if boards else "")
    )
