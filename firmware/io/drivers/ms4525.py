"""TE's MS4525DO for 1 psi either way, output type A: the usual airspeed sensor."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from firmware.io.buses import I2cChip
    from firmware.records import Readings

_FRESH, _FAULT = 0, 3
_FULL = 0x3FFF
_HPA = 2 * 68.94757 / (0.8 * _FULL)  # its range spans 10% to 90% of the counts


def run(chip: "I2cChip", readings: "Readings") -> "Iterator[bool]":
    """With the pitot on the upper port, the counts fall as the airspeed rises."""
    sleeps = False
    while True:
        high, low = chip.read(None, 2)
        status, counts = high >> 6, (high << 8 | low) & _FULL
        if sleeps or status != _FRESH:  # one kind measures only when it is woken
            sleeps = True
            chip.write(0, None)
        if status == _FAULT:
            raise OSError("it reports a fault")
        if status == _FRESH and 0 < counts < _FULL:
            readings.dynamic_pressure_hpa = (_FULL / 2 - counts) * _HPA
        yield True
