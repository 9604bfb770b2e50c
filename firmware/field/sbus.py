"""SBUS and SBUS2: a header, the channels, flags and a footer. They have no checksum."""

from firmware.field.tally import BELIEVED, FRAME, STREAK
from firmware.speed import fixed_point, ptr8, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

_HEADER = 0x0F
_SIZE = 25
_FAILSAFE_OR_UNUSED = 0xF8  # of the flags
_SBUS2_PAGE = 0x30  # of a footer that ends in 4
_SLOT_MASK, _SLOT, _SLOT_SIZE = 7, 3, 3  # SBUS2 puts sensors' readings between its frames


@fixed_point
def scan_sbus(data: bytes, size: int, kept: "array[int]") -> int:
    """Bring the tally up to date. Returns where the frame begins that has yet to end."""
    octets = ptr8(data)
    tally = ptr32(kept)
    at = 0
    while at < size:
        if octets[at] == _HEADER:
            if at + _SIZE > size:
                break
            footer = octets[at + _SIZE - 1]
            if footer == 0 or footer | _SBUS2_PAGE == _SBUS2_PAGE + 4:
                if octets[at + _SIZE - 2] & _FAILSAFE_OR_UNUSED:
                    tally[STREAK] = 0
                elif tally[STREAK] < BELIEVED - 1:
                    tally[STREAK] += 1
                else:
                    tally[FRAME] = at + 1
                at += _SIZE
                continue
        elif tally[STREAK] > 0 and octets[at] & _SLOT_MASK == _SLOT:
            if at + _SLOT_SIZE > size:
                break
            at += _SLOT_SIZE
            continue
        tally[STREAK] = 0
        at += 1
    return at
