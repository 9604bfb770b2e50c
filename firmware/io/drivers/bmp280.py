"""Bosch's BMP280, a barometer. A BME280 answers in the same way."""

from struct import unpack

from firmware.io.drivers.atmosphere import take_pressure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from firmware.io.buses import Chip
    from firmware.records import Readings

_CALIBRATION, _ID, _RESET, _CTRL_MEAS = 0x88, 0xD0, 0xE0, 0xF4
_MEASURING = 0x57  # for ever, with 2 samples of temperature and 16 of pressure: 26 Hz


def run(chip: "Chip", readings: "Readings") -> "Iterator[bool]":
    chip.identify(_ID, b"\x58\x60")
    chip.write(_RESET, 0xB6)
    yield False
    trim = unpack("<HhhHhhhhhhhh", chip.read(_CALIBRATION, 24))
    chip.write(_CTRL_MEAS, _MEASURING)
    while True:
        yield True
        data = chip.read(_CTRL_MEAS, 9)  # the results lie just behind
        if data[0] != _MEASURING:
            raise OSError("it restarted")
        pressure = data[3] << 12 | data[4] << 4 | data[5] >> 4
        temperature = data[6] << 12 | data[7] << 4 | data[8] >> 4
        take_pressure(readings, pascals(trim, pressure, temperature))


def pascals(trim: "tuple[int, ...]", pressure: int, temperature: int) -> float:
    """The data sheet's compensation, as polynomials."""
    t1, t2, t3, p1, p2, p3, p4, p5, p6, p7, p8, p9 = trim
    t = (temperature - 16 * t1) / 131072
    t = (t * (8 * t2 + t * t3) - 128000) / 1048576
    offset = 16 * p4 + t * (64 * p5 + 512 * p6 * t)
    p = (1048576 - pressure - offset) * 6250 / (p1 * (1 + t * (p2 + t * p3) / 32768))
    return p + (p * (p8 + p * p9 / 65536) / 32768 + p7) / 16
