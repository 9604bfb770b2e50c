"""A chip's registers, over SPI or I2C. A transfer that fails raises `OSError`, within 2 ms."""

from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.io.board import Board

_READ = 0x80
_FIRST_SPI_HZ = 1_000_000
_I2C_HZ = 400_000


class Chip:
    """What a driver is given. `axes` has, for forward, right and down, the chip's axis and sign."""

    is_spi = False

    def __init__(self, part: "dict[str, Any]") -> None:
        self.axes = array("i", part.get("axes", ()))

    def read(self, register: int, count: int) -> bytes:
        raise NotImplementedError

    def write(self, register: int, value: int) -> None:
        raise NotImplementedError

    def set_speed(self, hz: int) -> None:
        """Of SPI, which begins at 1 MHz."""

    def configure(self, pairs: bytes) -> None:
        """Each register is followed by its value."""
        for at in range(0, len(pairs), 2):
            self.write(pairs[at], pairs[at + 1])

    def identify(self, register: int, known: bytes) -> int:
        identity = self.read(register, 1)
        if identity not in known:
            raise OSError("identity is 0x%02x" % identity[0])
        return identity[0]

    def to_body(self, counts: "Any", scale: float) -> "tuple[float, float, float]":
        """From the chip's x, y and z, which must be right-handed."""
        axes = self.axes
        return (
            counts[axes[0]] * axes[3] * scale,
            counts[axes[1]] * axes[4] * scale,
            counts[axes[2]] * axes[5] * scale,
        )


class SpiChip(Chip):
    is_spi = True

    def __init__(self, board: "Board", part: "dict[str, Any]") -> None:
        super().__init__(part)
        machine = board.machine
        self._select = machine.Pin(part["cs"], machine.Pin.OUT, value=1)
        self._spi = machine.SPI(part["spi"], _FIRST_SPI_HZ, **board.pins(part))
        self.set_speed(_FIRST_SPI_HZ)

    def read(self, register: int, count: int) -> bytes:
        self._select(0)
        self._spi.read(1, register | _READ)
        data: bytes = self._spi.read(count)
        self._select(1)
        return data

    def write(self, register: int, value: int) -> None:
        self._select(0)
        self._spi.write(bytes((register, value)))
        self._select(1)

    def set_speed(self, hz: int) -> None:
        self._spi.init(baudrate=hz, polarity=1, phase=1)


class I2cChip(Chip):
    def __init__(self, board: "Board", part: "dict[str, Any]") -> None:
        super().__init__(part)
        machine, self._address = board.machine, part["address"]
        # A chip that was cut off in mid-byte holds the data line low until it gets its clocks.
        clock = machine.Pin(part["scl"], machine.Pin.OPEN_DRAIN, value=1)
        for level in range(18):
            clock(level & 1)
        self._i2c = machine.I2C(
            part["i2c"], freq=_I2C_HZ, timeout=part["timeout_us"], **board.pins(part)
        )

    def read(self, register: "int | None", count: int) -> bytes:
        """`None` is for a chip that has no registers."""
        if register is None:
            return self._i2c.readfrom(self._address, count)  # type: ignore[no-any-return]
        return self._i2c.readfrom_mem(self._address, register, count)  # type: ignore[no-any-return]

    def write(self, register: int, value: "int | None") -> None:
        """With `None`, the one byte alone."""
        self._i2c.writeto(self._address, bytes((register,) if value is None else (register, value)))
