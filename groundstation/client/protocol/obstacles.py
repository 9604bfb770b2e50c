"""The simulator's obstacles on the link and in logs: the rig repeats them in TUNNEL messages."""

import cmath
import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

from groundstation.client.geo import displace, offset_m
from groundstation.client.protocol.framing import (
    TUNNEL_BYTES,
    Packet,
    rig_tunnel,
    tunnel_data,
)

PAYLOAD_TYPE = 0xA1F1

_FORMAT = 1
_HEAD = struct.Struct("<BBB")  # format, first index and total
_BOX = struct.Struct("<ii5f")
_AT_ONCE = 4
_LARGEST_M = 1e6


class Box(NamedTuple):
    """Upright, with its length along `heading_deg`. `base_m` is above the ground."""

    lat_deg: float
    lon_deg: float
    heading_deg: float
    length_m: float
    width_m: float
    height_m: float
    base_m: float = 0.0

    def outline(self) -> list[tuple[float, float]]:
        """The latitude and longitude of its corners."""
        along = cmath.rect(0.5, math.radians(self.heading_deg))
        signs = ((1, 1), (1, -1), (-1, -1), (-1, 1))
        corners = (along * complex(x * self.length_m, y * self.width_m) for x, y in signs)
        return [displace(self.lat_deg, self.lon_deg, at.real, at.imag) for at in corners]

    def is_crossed(self, start: Sequence[float], end: Sequence[float]) -> bool:
        """By the straight line between two points of latitude, longitude and height."""
        halves = (self.length_m / 2, self.width_m / 2, self.height_m / 2)
        enters, leaves = 0.0, 1.0
        for a, b, half in zip(self._locate(start), self._locate(end), halves, strict=True):
            if a != b:
                first, last = sorted(((-half - a) / (b - a), (half - a) / (b - a)))
                enters, leaves = max(enters, first), min(leaves, last)
            elif abs(a) > half:
                return False
        return enters <= leaves

    def _locate(self, point: Sequence[float]) -> tuple[float, float, float]:
        """Along it, across it and up, from its middle."""
        at = complex(*offset_m(self.lat_deg, self.lon_deg, point[0], point[1]))
        at *= cmath.rect(1, -math.radians(self.heading_deg))
        return at.real, at.imag, point[2] - self.base_m - self.height_m / 2


def obstacle_packets(boxes: Sequence[Box], component: int) -> list[Packet]:
    """Up to 255 boxes, from that component of the rig."""
    packets = []
    for first in range(0, len(boxes), _AT_ONCE):
        some = boxes[first : first + _AT_ONCE]
        body = b"".join(_BOX.pack(round(b[0] * 1e7), round(b[1] * 1e7), *b[2:]) for b in some)
        head = _HEAD.pack(_FORMAT, first, len(boxes))
        packets.append(rig_tunnel(component, PAYLOAD_TYPE, head + body))
    return packets


class ObstacleListener:
    def __init__(self) -> None:
        self.boxes: dict[int, Box] = {}
        """By their places in the rig's list."""

    def hear(self, packet: Packet) -> None:
        """Takes any packet of the rig's."""
        payload = tunnel_data(packet, PAYLOAD_TYPE).ljust(TUNNEL_BYTES, b"\0")
        version, first, total = _HEAD.unpack_from(payload)
        if version != _FORMAT:
            return
        self.boxes = {index: box for index, box in self.boxes.items() if index < total}
        for place in range(min(_AT_ONCE, total - first)):
            lat, lon, *sizes = _BOX.unpack_from(payload, _HEAD.size + place * _BOX.size)
            if abs(lat) < 90e7 and all(abs(size) < _LARGEST_M for size in sizes):
                self.boxes[first + place] = Box(lat / 1e7, lon / 1e7, *sizes)
