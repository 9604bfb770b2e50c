"""What the chips on SPI and I2C share: registers behind a pointer that moves on."""

from collections.abc import Sequence
from typing import Any, ClassVar

from hil.chips.surroundings import Surroundings
from hil.sensors.frames import Vector


class RegisterChip:
    """`part` is its table in the wiring file."""

    POWER_UP: ClassVar[dict[int, int]] = {}
    """The registers that do not begin as zero."""
    WRITABLE: ClassVar[frozenset[int]] = frozenset()
    START_US = 0
    """How long it is deaf after a reset."""
    STREAMING: int | None = None
    """The register at which the pointer stays."""

    def __init__(self, part: Any, surroundings: Surroundings) -> None:
        self.surroundings = surroundings
        self.axes: Sequence[int] = getattr(part, "axes", ())
        """How it is truly mounted, which at first is as the wiring says."""
        self.is_plugged = True
        self.refused: list[str] = []
        """What it was asked and would not do, each once."""
        self._pointer = 0
        self._awaits_register = self._reads = self._is_open = False
        self.power_up(0)

    def power_up(self, now_us: int) -> None:
        self.now_us = now_us
        self.ready_us = now_us + self.START_US
        self.registers = bytearray(256)
        for register, value in self.POWER_UP.items():
            self.registers[register] = value

    def catch_up(self) -> None:
        """Make the measurements that are due. Results hold still through one transfer."""

    def read(self, register: int) -> int:
        return self.registers[register]

    def read_stream(self, count: int) -> bytes:
        raise NotImplementedError

    def write(self, register: int, value: int) -> None:
        if register in self.WRITABLE:
            self.registers[register] = value
        else:
            self.refuse(f"a write to {register:#04x}")

    def fastest_spi_hz(self, register: int, reads: bool) -> int:
        return 0

    def refuse(self, what: str) -> None:
        if what not in self.refused:
            self.refused.append(what)

    def in_chip_axes(self, body: Sequence[float]) -> Vector:
        turned = [0.0, 0.0, 0.0]
        for axis in range(3):
            turned[self.axes[axis]] = body[axis] * self.axes[3 + axis]
        return tuple(turned)

    def begin(self, now_us: int, reads: bool = False) -> bool:
        """Its chip select has fallen, or its address has come. True if it answers."""
        self.now_us = now_us
        self._is_open = self.is_plugged and now_us >= self.ready_us
        self._awaits_register = not reads
        if self._is_open:
            self.catch_up()
        return self._is_open

    def take(self, sent: Sequence[int]) -> None:
        for value in sent:
            if self._awaits_register:
                self._pointer, self._awaits_register = value, False
            elif self.now_us >= self.ready_us:
                self.write(self._pointer, value)
                self._pointer = (self._pointer + 1) & 0xFF

    def give(self, count: int) -> bytes:
        data = bytearray()
        while len(data) < count:
            if self._pointer == self.STREAMING:
                return bytes(data) + self.read_stream(count - len(data))
            data.append(self.read(self._pointer))
            self._pointer = (self._pointer + 1) & 0xFF
        return bytes(data)

    def exchange(self, sent: Sequence[int], hz: int, mode: int) -> bytes:
        """Over SPI. The top bit of the first byte asks for a read."""
        head = b""
        if self._is_open and self._awaits_register and sent:
            self._reads = sent[0] >= 0x80
            self.take([sent[0] & 0x7F])
            head, sent = b"\0", sent[1:]
            if mode not in (0, 3) or hz > self.fastest_spi_hz(self._pointer, self._reads):
                self.refuse(f"SPI mode {mode} at {hz} Hz, for {self._pointer:#04x}")
                self._is_open = False
        if not self._is_open:
            return head + b"\xff" * len(sent)
        if self._reads:
            return head + self.give(len(sent))
        self.take(sent)
        return head + bytes(len(sent))


def counts(value: float, most: int = 32767) -> int:
    """As a converter gives it, which saturates."""
    return most if value > most else -most if value < -most else round(value)
