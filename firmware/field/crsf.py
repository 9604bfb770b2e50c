"""CRSF, as ExpressLRS and Crossfire receivers send it: sync, length, type, payload, checksum."""

from firmware.field.tally import BELIEVED, FAILSAFE, FRAME, STREAK
from firmware.speed import fixed_point, ptr8, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

_SYNC = 0xC8
_LONGEST = 62
_CHANNELS, _CHANNELS_LENGTH = 0x16, 24
_STATISTICS, _STATISTICS_LENGTH = 0x14, 12
_LINK_QUALITY = 5  # its place in a frame of statistics


def _crc_of(octet: int) -> int:
    for _ in range(8):
        octet = octet << 1 ^ (0x1D5 if octet & 0x80 else 0)
    return octet


_CRC_TABLE = bytes(map(_crc_of, range(256)))


@fixed_point
def scan_crsf(data: bytes, size: int, kept: "array[int]") -> int:
    """Bring the tally up to date. Returns where the frame begins that has yet to end."""
    octets = ptr8(data)
    table = ptr8(_CRC_TABLE)
    tally = ptr32(kept)
    at = 0
    while at + 1 < size:
        length = octets[at + 1]
        if octets[at] == _SYNC and length >= 2 and length <= _LONGEST:
            last = at + length + 1
            if last >= size:
                break
            crc = 0
            index = at + 2
            while index <= last:
                crc = table[crc ^ octets[index]]
                index += 1
            if crc == 0:
                if octets[at + 2] == _STATISTICS and length == _STATISTICS_LENGTH:
                    tally[FAILSAFE] = 0 if octets[at + _LINK_QUALITY] else 1
                if tally[FAILSAFE]:
                    tally[STREAK] = 0
                elif octets[at + 2] == _CHANNELS and length >= _CHANNELS_LENGTH:
                    if tally[STREAK] < BELIEVED - 1:
                        tally[STREAK] += 1
                    else:
                        tally[FRAME] = at + 3
                at = index
                continue
        tally[STREAK] = 0
        at += 1
    return at
