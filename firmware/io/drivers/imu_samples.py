"""What the IMUs share. Each takes 200 filtered samples a second, and a tick gets their mean.

The chip's filter keeps the propeller's vibration from aliasing at that rate, and the mean does the
same for the ticks' rate.
"""

from array import array

from firmware.speed import fixed_point, ptr8, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.io.buses import Chip
    from firmware.records import Readings

MOST_SAMPLES = 12  # in a turn. More are stale, and would take too long to read
PATIENCE = 5  # turns without a sample

_FORCE_SCALE = 9.80665 / 2048  # at 16 g
_RATE_SCALE = 0.017453293 / 16.384  # at 2000 degrees a second
_force, _rates = array("i", (0, 0, 0)), array("i", (0, 0, 0))


def take_mean(chip: "Chip", readings: "Readings", data: bytes, first: int, size: int) -> None:
    """Each sample has `size` bytes. At `first` come three forces and three rates, big-endian."""
    _add_up(data, first, size, _force)
    _add_up(data, first + 6, size, _rates)
    count = len(data) // size
    readings.force = chip.to_body(_force, _FORCE_SCALE / count)
    readings.gyro = chip.to_body(_rates, _RATE_SCALE / count)


@fixed_point
def _add_up(data: bytes, first: int, size: int, totals: "array[int]") -> None:
    octets = ptr8(data)
    sums = ptr32(totals)
    end = int(len(data))  # noqa: RUF046
    for axis in range(3):
        total = 0
        at = first + 2 * axis
        while at < end:
            total += ((octets[at] << 8 | octets[at + 1]) ^ 0x8000) - 0x8000
            at += size
        sums[axis] = total
