"""An airfield on the link and in logs: the rig repeats it, in pieces, in TUNNEL messages."""

import struct
import zlib

from pydantic import ValidationError

from firmware.link import wire
from groundstation.client.airfield.layout import Airfield
from groundstation.client.protocol.framing import (
    TUNNEL_BYTES,
    Packet,
    rig_tunnel,
    tunnel_data,
)

PAYLOAD_TYPE = 0xA1F0  # of those that the standard leaves for local use

_PIECE = struct.Struct("<IHH")  # the CRC-32 of the whole, this piece's index, and the count
_PIECE_BYTES = TUNNEL_BYTES - _PIECE.size
_MOST_PIECES = 1000
_MOST_BYTES = 1_000_000


def airfield_packets(airfield: Airfield, component: int) -> list[Packet]:
    """The file's keys as compressed JSON, from that component of the rig."""
    data = zlib.compress(airfield.model_dump_json(exclude_defaults=True).encode(), 9)
    starts = range(0, len(data), _PIECE_BYTES)
    packets = []
    for index, start in enumerate(starts):
        piece = _PIECE.pack(zlib.crc32(data), index, len(starts)) + data[start:][:_PIECE_BYTES]
        packets.append(rig_tunnel(component, PAYLOAD_TYPE, piece))
    return packets


class AirfieldListener:
    """Puts the pieces together, in whatever order they come."""

    def __init__(self) -> None:
        self.airfield: Airfield | None = None
        self._whole: tuple[int, int] | None = None
        self._pieces: dict[int, bytes] = {}

    def hear(self, packet: Packet) -> bool:
        """Takes any packet. True if `airfield` has changed."""
        piece = tunnel_data(packet, PAYLOAD_TYPE)
        if len(piece) < _PIECE.size or packet.system != wire.RIG_SYSTEM:
            return False
        crc, index, count = _PIECE.unpack_from(piece)
        if not index < count <= _MOST_PIECES:
            return False
        if (crc, count) != self._whole:
            self._whole, self._pieces = (crc, count), {}
        if index in self._pieces:
            return False
        self._pieces[index] = piece[_PIECE.size :]
        if len(self._pieces) < count:
            return False
        data = b"".join(self._pieces[index] for index in range(count))
        if zlib.crc32(data) != crc:
            self._pieces = {}
            return False
        airfield = _unpack(data)
        self.airfield = airfield or self.airfield
        return airfield is not None


def _unpack(data: bytes) -> Airfield | None:
    try:
        airfield = Airfield.model_validate_json(zlib.decompressobj().decompress(data, _MOST_BYTES))
    except (zlib.error, ValidationError):
        return None
    return None if airfield.fault() else airfield
