"""What the rig needs from a board that runs on its own clock, and what that board's pins meet."""

import json
from collections.abc import Sequence
from typing import IO, Any, Protocol

from boards.errors import TargetError


class Pins(Protocol):
    """All that is wired to a board. Each pin goes by its name, and each time is the board's."""

    def drive(self, pin: str, level: int, at_us: int) -> None: ...

    def release_all(self, at_us: int) -> None:
        """The processor has been reset."""

    def pulse(self, pin: str, period_us: float, width_us: float, at_us: int) -> None: ...

    def volts(self, pin: str) -> float: ...

    def spi(self, sck: str, hz: int, mode: int, sent: Sequence[int], at_us: int) -> bytes: ...

    def i2c_start(self, scl: str, address: int, reads: bool, at_us: int) -> int:
        """1 if a chip acknowledges, 0 if none does, and -1 if the bus is held low."""

    def i2c_write(self, scl: str, sent: Sequence[int], at_us: int) -> None: ...

    def i2c_read(self, scl: str, count: int, at_us: int) -> bytes: ...

    def i2c_stop(self, scl: str, at_us: int) -> None: ...

    def send(self, pin: str, format: Sequence[Any], data: Sequence[int], at_us: int) -> None:
        """`format` is the baud rate, the parity, the stop bits and whether it is inverted."""

    def receive(self, pin: str, format: Sequence[Any], until_us: int) -> bytes:
        """What a UART has taken in since it last asked."""

    def bursts(self, pin: str, until_us: int) -> list[Any]:
        """For a board that takes in the bits itself: each one's start, format and bytes."""


class WiredBoard(Protocol):
    def run(self, until_us: int, usb: bytes) -> bytes:
        """Send those bytes down its USB port, let it run, and return what it sent up."""

    def reset(self) -> None:
        """As a brown-out does. The chips keep their power."""


ANSWERED = {"volts", "spi", "i2c_start", "i2c_read", "receive", "bursts"}
UNANSWERED = {"drive", "release_all", "pulse", "i2c_write", "i2c_stop", "send"}


class PipedBoard:
    """A board in another process. Each line, either way, is JSON, with bytes as lists of numbers.

    It gets `[until_us, usb, reset]`, calls on the pins as `[method, arguments...]`, and ends its
    run with `["ran", usb]`.
    """

    def __init__(self, label: str, pins: Pins, to_it: IO[bytes], from_it: IO[bytes]) -> None:
        self._label = label
        self._pins = pins
        self._to_it = to_it
        self._from_it = from_it
        self._resets = False

    def run(self, until_us: int, usb: bytes) -> bytes:
        self._tell([until_us, usb, self._resets])
        self._resets = False
        while (line := self._from_it.readline()).startswith(b'["'):
            method, *arguments = json.loads(line)
            if method in ANSWERED:
                self._tell(getattr(self._pins, method)(*arguments))
            elif method in UNANSWERED:
                getattr(self._pins, method)(*arguments)
            else:
                return bytes(arguments[0])
        self.close()
        last_words = (line + self._from_it.read()).decode(errors="replace").strip()
        raise TargetError(f"the firmware on {self._label} stopped:\n{last_words[-2000:]}")

    def reset(self) -> None:
        self._resets = True

    def close(self) -> None:
        """The other process ends with its input."""
        try:
            self._to_it.close()
        except OSError:
            return

    def _tell(self, value: object) -> None:
        try:
            self._to_it.write(json.dumps(value, default=list).encode() + b"\n")
            self._to_it.flush()
        except (OSError, ValueError):
            return  # it has died, and reading will show its last words
