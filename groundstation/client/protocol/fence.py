"""A fence as the ground station holds it, and as the mission protocol carries it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from firmware.link import wire
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.errors import InputError

Place = tuple[float, float]
"""Latitude and longitude in degrees."""
Position = tuple[float, float, float]
"""A place, and a height above home."""

RETURN_POINT: int = mavlink.MAV_CMD_NAV_FENCE_RETURN_POINT
RALLY_POINT: int = mavlink.MAV_CMD_NAV_RALLY_POINT
FENCE_COMMANDS = range(RETURN_POINT, wire.FENCE_OUTSIDE_CIRCLE + 1)
LARGEST_RADIUS_M = 1e6


def checked_place(lat_deg: float, lon_deg: float) -> Place:
    if not abs(lat_deg) <= 90:
        raise InputError(f"latitude {lat_deg} is outside -90 to 90 degrees")
    if not abs(lon_deg) <= 180:
        raise InputError(f"longitude {lon_deg} is outside -180 to 180 degrees")
    return lat_deg, lon_deg


def checked_position(lat_deg: float, lon_deg: float, height_m: float) -> Position:
    if abs(height_m) > 1e6:
        raise InputError(f"a height of {height_m} m is out of range")
    return *checked_place(lat_deg, lon_deg), 0.0 if math.isnan(height_m) else height_m


@dataclass(frozen=True)
class Shape:
    """A polygon, or with one point a circle. Raises `InputError` if it is neither."""

    points: tuple[Place, ...]
    keeps_in: bool = True
    radius_m: float = 0.0

    def __post_init__(self) -> None:
        for point in self.points:
            checked_place(*point)
        if self.is_circle and not 0 < self.radius_m <= LARGEST_RADIUS_M:
            raise InputError(f"a circle's radius must be over 0 and up to 1000 km: {self.radius_m}")
        if not self.is_circle and len(self.points) < 3:
            raise InputError(f"a polygon needs 3 corners or more, not {len(self.points)}")

    @property
    def is_circle(self) -> bool:
        return len(self.points) == 1

    @property
    def name(self) -> str:
        return (
            f"keep-{'in' if self.keeps_in else 'out'} {'circle' if self.is_circle else 'polygon'}"
        )

    def items(self) -> Iterator[MissionItem]:
        first = wire.FENCE_INSIDE_CIRCLE if self.is_circle else wire.FENCE_INSIDE_POLYGON
        params = (self.radius_m if self.is_circle else float(len(self.points)), 0.0, 0.0, 0.0)
        for point in self.points:
            command = first + (not self.keeps_in)
            yield MissionItem(command, mavlink.MAV_FRAME_GLOBAL, *point, 0.0, params)


def polygon(points: Sequence[Place], keeps_in: bool = True) -> Shape:
    """Some tools repeat the first corner at the end."""
    corners = points[:-1] if len(points) > 3 and points[0] == points[-1] else points
    if len(corners) < 3:
        raise InputError(f"a polygon needs 3 corners or more, not {len(corners)}")
    return Shape(tuple(corners), keeps_in)


@dataclass(frozen=True)
class Fence:
    """The vehicle stays inside every shape that keeps it in, and outside all the others."""

    shapes: tuple[Shape, ...] = ()
    return_point: Position | None = None
    """Kept for other autopilots. Ours returns home."""

    def __bool__(self) -> bool:
        return bool(self.shapes or self.return_point)

    def items(self) -> list[MissionItem]:
        items = [item for shape in self.shapes for item in shape.items()]
        if self.return_point:
            frame = mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT
            items.append(MissionItem(RETURN_POINT, frame, *self.return_point))
        return items


class FenceBuilder:
    """Takes a fence's items one by one, so that the caller can say where one is wrong."""

    def __init__(self) -> None:
        self._shapes: list[Shape] = []
        self._corners: list[MissionItem] = []
        self._return_point: Position | None = None

    def add(self, item: MissionItem) -> None:
        place, size = checked_place(item.lat_deg, item.lon_deg), item.params[0]
        keeps_in = item.command in (wire.FENCE_INSIDE_POLYGON, wire.FENCE_INSIDE_CIRCLE)
        if any((c.command, c.params[0]) != (item.command, size) for c in self._corners[:1]):
            raise self._unfinished()
        if item.command not in FENCE_COMMANDS:
            raise InputError(f"command {item.command} is no part of a fence")
        if item.command == RETURN_POINT:
            self._return_point = checked_position(*place, item.alt_m)
        elif item.command >= wire.FENCE_INSIDE_CIRCLE:
            self._shapes.append(Shape((place,), keeps_in, size))
        elif not (size >= 3 and float(size).is_integer()):
            raise InputError(f"param1 must count the polygon's corners, 3 or more, not {size:g}")
        else:
            self._corners.append(item)
            if len(self._corners) == size:
                corners, self._corners = self._corners, []
                self._shapes.append(polygon([(c.lat_deg, c.lon_deg) for c in corners], keeps_in))

    def fence(self) -> Fence:
        if self._corners:
            raise self._unfinished()
        return Fence(tuple(self._shapes), self._return_point)

    def _unfinished(self) -> InputError:
        wanted = self._corners[0].params[0]
        return InputError(f"a polygon of {wanted:g} corners ends after {len(self._corners)}")


def fence_from(items: Sequence[MissionItem]) -> Fence:
    builder = FenceBuilder()
    for item in items:
        builder.add(item)
    return builder.fence()
