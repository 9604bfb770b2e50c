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
_totals = array("i", [0] * 6)


def take_mean(chip: "Chip", readings: "Readings", data: bytes, first: int, size: int) -> None:
    """Each sample has `size` bytes. At `first` come three forces and three rates, big-endian."""
    _add_up(data, first, size, chip.axes)
    scale = _FORCE_SCALE / (len(data) // size)
    readings.force = _totals[0] * scale, _totals[1] * scale, _totals[2] * scale
    scale *= _RATE_SCALE / _FORCE_SCALE
    readings.gyro = _totals[3] * scale, _totals[4] * scale, _totals[5] * scale


@fixed_point
def _add_up(data: bytes, first: int, size: int, chip_axes: "array[int]") -> None:
    """Into the body's axes, as `Chip.to_body` would turn them."""
    octets, axes, totals = ptr8(data), ptr32(chip_axes), ptr32(_totals)
    end = int(len(data))  # noqa: RUF046
    for index in range(6):
        axis = index if index < 3 else index - 3
        total, at = 0, first + 2 * (index - axis + axes[axis])
        while at < end:
            total += ((octets[at] << 8 | octets[at + 1]) ^ 0x8000) - 0x8000
            at += size
        totals[index] = total * axes[axis + 3]
