"""QST's QMC5883L, a compass."""

from struct import unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from firmware.io.buses import Chip
    from firmware.records import Readings

_DATA, _STATUS, _CONTROL_2, _ID = 0x00, 0x06, 0x0A, 0x0D
_READY_OR_SKIPPED, _OVERFLOW = 0x05, 0x02
_SETTINGS = (
    b"\x0b\x01"  # the set/reset period that the data sheet asks for
    b"\x09\x1d"  # measure for ever at 200 Hz, up to 8 gauss, from 512 samples
)
_GAUSS = 1 / 3000


def run(chip: "Chip", readings: "Readings") -> "Iterator[bool]":
    chip.write(_CONTROL_2, 0x80)  # first, since only after a reset is its identity sure
    yield False
    chip.identify(_ID, b"\xff")
    chip.configure(_SETTINGS)
    while True:
        yield True
        status = chip.read(_STATUS, 1)[0]
        if not status & _READY_OR_SKIPPED:
            raise OSError("no samples")
        counts = unpack("<3h", chip.read(_DATA, 6))
        if not status & _OVERFLOW:
            readings.field, readings.field_us = chip.to_body(counts, _GAUSS), readings.time_us
