"""A plane's outline, for drawing it: the rig repeats it in a TUNNEL."""

import struct
from typing import NamedTuple

from groundstation.client.protocol.framing import Packet, rig_tunnel, tunnel_data

PAYLOAD_TYPE = 0xA1F6

_FORMAT = 1
_LAYOUTS = ("conventional", "vtail", "wing")
_BODY = struct.Struct("<BBB5f??")  # format, system, layout, and then the rest of a Shape
_LARGEST = 1000.0


class Shape(NamedTuple):
    layout: str
    """`conventional`, `vtail` or `wing`."""
    span_m: float
    length_m: float
    root_chord_m: float
    tip_chord_m: float
    sweep_deg: float
    """Of the leading edge."""
    has_wheels: bool
    has_motor: bool


def shape_packet(system: int, shape: Shape, component: int) -> Packet:
    """For the vehicle `system`, from that component of the rig."""
    body = _BODY.pack(_FORMAT, system, _LAYOUTS.index(shape.layout), *shape[1:])
    return rig_tunnel(component, PAYLOAD_TYPE, body)


def heard_shapes(packet: Packet) -> dict[int, Shape]:
    """Takes any packet of the rig's. Gives the shape in it, if any, by its vehicle's system."""
    payload = tunnel_data(packet, PAYLOAD_TYPE).ljust(_BODY.size, b"\0")
    version, system, layout, *rest = _BODY.unpack_from(payload)
    is_sound = all(0 < metres < _LARGEST for metres in rest[:4]) and abs(rest[4]) < 90
    if version != _FORMAT or layout >= len(_LAYOUTS) or not is_sound:
        return {}
    return {system: Shape(_LAYOUTS[layout], *rest)}
