"""A runway or a field. The rig repeats the one that it simulates in a TUNNEL message."""

import math
import struct
from typing import NamedTuple

from groundstation.client.geo import displace
from groundstation.client.protocol.framing import Packet, rig_tunnel, tunnel_data

PAYLOAD_TYPE = 0xA1F8

_FORMAT = 1
_LAYOUT = struct.Struct("<B6d")
_LONGEST_M = 50_000


class Runway(NamedTuple):
    """The position is that of its threshold."""

    lat_deg: float
    lon_deg: float
    heading_deg: float
    length_m: float
    width_m: float
    touchdown_m: float

    def place(self, along_m: float, right_m: float = 0.0) -> tuple[float, float]:
        heading = math.radians(self.heading_deg)
        cos, sin = math.cos(heading), math.sin(heading)
        north, east = along_m * cos - right_m * sin, along_m * sin + right_m * cos
        return displace(self.lat_deg, self.lon_deg, north, east)


def runway_packet(runway: Runway, component: int) -> Packet:
    return rig_tunnel(component, PAYLOAD_TYPE, _LAYOUT.pack(_FORMAT, *runway))


def heard_runway(packet: Packet) -> Runway | None:
    """Takes any packet of the rig's."""
    version, *values = _LAYOUT.unpack_from(
        tunnel_data(packet, PAYLOAD_TYPE).ljust(_LAYOUT.size, b"\0")
    )
    is_sane = abs(values[0]) < 89 and all(abs(value) <= _LONGEST_M for value in values)
    return Runway(*values) if version == _FORMAT and is_sane else None
