"""Infineon's DPS310, a barometer."""

from struct import unpack_from

from firmware.io.drivers.atmosphere import take_pressure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from firmware.io.buses import Chip
    from firmware.records import Readings

_RESULTS, _TMP_CFG, _MEAS_CFG, _RESET, _ID = 0x00, 0x07, 0x08, 0x0C, 0x0D
_COEFFICIENTS, _COEFFICIENT_SOURCE = 0x10, 0x28
_STARTED, _NEW_PRESSURE = 0xC0, 0x10
_SETTINGS = (
    b"\x0e\xa5\x0f\x96\x62\x02\x0e\x00\x0f\x00"  # Infineon's cure for chips that read 60 degrees
    b"\x06\x54\x09\x04"  # pressure at 32 Hz, from 16 samples, which need the result shifted
    b"\x08\x07"  # measure both for ever
)
_TEMPERATURE_AT_16_HZ = 0x40
_PRESSURE_SCALE, _TEMPERATURE_SCALE = 253952, 524288  # for 16 samples, and for one


def run(chip: "Chip", readings: "Readings") -> "Iterator[bool]":
    chip.identify(_ID, b"\x10")
    chip.write(_RESET, 0x09)
    yield False
    if chip.read(_MEAS_CFG, 1)[0] & _STARTED != _STARTED:
        raise OSError("it does not start")
    data = chip.read(_COEFFICIENTS, 18)
    c00, c10 = _signed(data, 3) >> 4, (_signed(data, 5) & 0xFFFFF ^ 0x80000) - 0x80000
    c01, c11, c20, c21, c30 = unpack_from(">5h", data, 8)
    # The coefficients hold for one of its two thermometers.
    chip.write(_TMP_CFG, chip.read(_COEFFICIENT_SOURCE, 1)[0] & 0x80 | _TEMPERATURE_AT_16_HZ)
    yield False
    chip.configure(_SETTINGS)
    yield False
    while chip.read(_MEAS_CFG, 1)[0] & _NEW_PRESSURE:
        data = chip.read(_RESULTS, 6)
        p, t = _signed(data, 0) / _PRESSURE_SCALE, _signed(data, 3) / _TEMPERATURE_SCALE
        cubic = c00 + p * (c10 + p * (c20 + p * c30))
        take_pressure(readings, cubic + t * (c01 + p * (c11 + p * c21)))
        yield True
    raise OSError("no samples")


def _signed(data: bytes, at: int) -> int:
    """Of three bytes."""
    return ((data[at] << 16 | data[at + 1] << 8 | data[at + 2]) ^ 0x800000) - 0x800000
