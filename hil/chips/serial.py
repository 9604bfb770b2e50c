"""Serial lines, on which each byte takes its time, and the chips at their far ends."""

import random
from collections import deque
from typing import Any, NamedTuple

from hil.chips.surroundings import Surroundings

_TOLERANCE = 0.03  # of the baud rate
_MOST_BURSTS = 2000  # that nobody has looked at


class Format(NamedTuple):
    """Of eight data bits."""

    baud: int
    parity: int | None = None
    stop: int = 1
    """0 is for a listener that pays no heed to parity or stop bits."""
    inverted: bool = False

    @property
    def byte_us(self) -> float:
        return (9 + self.stop + (self.parity is not None)) * 1e6 / self.baud

    def understands(self, sent: "Format") -> bool:
        agrees = sent.inverted == self.inverted and (not self.stop or sent.parity == self.parity)
        return agrees and abs(self.baud / sent.baud - 1) <= _TOLERANCE


class Burst(NamedTuple):
    start_us: float
    format: Format
    data: bytes


class Wire:
    """One direction."""

    def __init__(self) -> None:
        self.free_us = 0.0
        """When the last byte so far ends."""
        self.framing_errors = 0
        self._bursts: deque[Burst] = deque(maxlen=_MOST_BURSTS)
        self._noise = random.Random(0)

    def send(self, data: bytes, at_us: float, format: Format) -> float:
        """Behind whatever is still going out. Returns when its last byte ends."""
        start_us = max(at_us, self.free_us)
        self._bursts.append(Burst(start_us, format, data))
        self.free_us = start_us + len(data) * format.byte_us
        return self.free_us

    def take(self, until_us: float, format: Format) -> bytes:
        """What a listener set to that format makes of the bytes that have ended by then."""
        taken, bursts = b"", self._bursts
        while bursts:
            start_us, sent, data = bursts[0]
            count = int((until_us - start_us) / sent.byte_us + 1e-6)
            if count <= 0:
                break
            taken += data[:count] if format.understands(sent) else self._garble(count, format)
            if count < len(data):
                bursts[0] = Burst(start_us + count * sent.byte_us, sent, data[count:])
                break
            bursts.popleft()
        return taken

    def take_bursts(self, until_us: float) -> list[Burst]:
        """Those that have begun by then, whole."""
        taken = []
        while self._bursts and self._bursts[0].start_us <= until_us:
            taken.append(self._bursts.popleft())
        return taken

    def _garble(self, count: int, format: Format) -> bytes:
        """A faster listener sees a start in each falling edge, of which a byte has about three."""
        _, sent, data = self._bursts[0]
        heard = round(min(count, len(data)) * min(format.baud / sent.baud, 3))
        self.framing_errors += heard
        return self._noise.randbytes(heard)


class SerialChip:
    """`tx` leads to the board, and `rx` from it. `part` is its table in the wiring file."""

    def __init__(self, part: Any, surroundings: Surroundings) -> None:
        self.part = part
        self.surroundings = surroundings
        self.tx, self.rx = Wire(), Wire()
        self.is_plugged = True
        """If not, no byte passes either way."""

    def advance(self, now_us: int) -> None:
        """Hear and send all that is due by then. It is called before each look at a wire."""

    def power_up(self, now_us: int) -> None:
        """It has been plugged in again."""
