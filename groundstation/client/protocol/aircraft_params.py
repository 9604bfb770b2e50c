"""The values that an aircraft's files give its parameters: the rig repeats them in TUNNELs."""

import math
import struct
from collections.abc import Mapping

from groundstation.client.protocol.framing import (
    TUNNEL_BYTES,
    Packet,
    rig_tunnel,
    tunnel_data,
)

PAYLOAD_TYPE = 0xA1F3

_FORMAT = 1
_HEAD = struct.Struct("<BBHH")  # format, system, first, total
_PARAM = struct.Struct("<16sf")
_AT_ONCE = 6


def aircraft_packets(system: int, values: Mapping[str, float], component: int) -> list[Packet]:
    """For the vehicle `system`, from that component of the rig. No values make one packet."""
    packed = [_PARAM.pack(name.encode(), value) for name, value in values.items()]
    packets = []
    for first in range(0, len(packed) or 1, _AT_ONCE):
        body = b"".join(packed[first : first + _AT_ONCE])
        head = _HEAD.pack(_FORMAT, system, first, len(packed))
        packets.append(rig_tunnel(component, PAYLOAD_TYPE, head + body))
    return packets


class AircraftParamsListener:
    def __init__(self) -> None:
        self._heard: dict[int, dict[int, tuple[str, float]]] = {}

    def hear(self, packet: Packet) -> dict[int, dict[str, float]]:
        """Takes any packet of the rig's. Gives a system's values with the packet that ends them."""
        payload = tunnel_data(packet, PAYLOAD_TYPE).ljust(TUNNEL_BYTES, b"\0")
        version, system, first, total = _HEAD.unpack_from(payload)
        if version != _FORMAT:
            return {}
        heard = self._heard.setdefault(system, {})
        for place in range(min(_AT_ONCE, total - first)):
            name, value = _PARAM.unpack_from(payload, _HEAD.size + place * _PARAM.size)
            if math.isfinite(value):
                heard[first + place] = (name.rstrip(b"\0").decode(errors="replace"), value)
        return {system: dict(self._heard.pop(system).values())} if len(heard) >= total else {}
