"""iSentek's IST8310, a compass. It measures only when asked, so each reading is a turn old."""

from struct import unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from firmware.io.buses import Chip
    from firmware.records import Readings

_ID, _STATUS, _CONTROL_1, _CONTROL_2 = 0x00, 0x02, 0x0A, 0x0B
_SETTINGS = (
    b"\x41\x24"  # the mean of 16 samples
    b"\x42\xc0"  # the set/reset pulse that the data sheet asks for
)
_GAUSS = 0.003


def run(chip: "Chip", readings: "Readings") -> "Iterator[bool]":
    chip.write(_CONTROL_2, 1)  # first, since noise on the bus can change its identity
    yield False
    chip.identify(_ID, b"\x10")
    chip.configure(_SETTINGS)
    while True:
        chip.write(_CONTROL_1, 1)
        asked_us = readings.time_us
        yield True
        status, x, y, z = unpack("<B3h", chip.read(_STATUS, 7))
        if not status & 1:
            raise OSError("no samples")
        # Its own axes are left-handed.
        readings.field, readings.field_us = chip.to_body((x, y, -z), _GAUSS), asked_us
