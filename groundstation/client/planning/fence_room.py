"""How much room a fence leaves at a place, or along a line."""

import math
from collections.abc import Iterator
from itertools import combinations

from groundstation.client.geo import offset_m
from groundstation.client.protocol.fence import Fence, Place, Shape

_Edge = tuple[complex, complex]


class FenceRoom:
    """Room is the distance to the nearest shape in metres, and negative on its wrong side."""

    def __init__(self, fence: Fence) -> None:
        self._shapes = [_Flat(shape) for shape in fence.shapes]

    def at(self, place: Place) -> float:
        return min((shape.room(shape.point(place)) for shape in self._shapes), default=math.inf)

    def along(self, start: Place, end: Place) -> float:
        """The least on the line. It is at most zero for one that crosses the fence."""
        rooms = (each.room_along((each.point(start), each.point(end))) for each in self._shapes)
        return min(rooms, default=math.inf)

    def tangled(self) -> Iterator[int]:
        """The numbers, from 1, of the polygons that cross themselves."""
        for number, shape in enumerate(self._shapes, 1):
            if any(_cross(*pair) for pair in combinations(shape.edges, 2)):
                yield number


class _Flat:
    """A shape on the flat map about its first point."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        corners = [self.point(place) for place in shape.points]
        self.edges = list(zip(corners, [*corners[1:], corners[0]], strict=True))

    def point(self, place: Place) -> complex:
        return complex(*offset_m(*self._shape.points[0], *place))

    def room(self, point: complex) -> float:
        outside_m = min(_apart(point, edge) for edge in self.edges) - self._shape.radius_m
        spanning = [(a, b) for a, b in self.edges if (a.imag > point.imag) != (b.imag > point.imag)]
        if sum((_turn(a, b, point) > 0) == (b.imag > a.imag) for a, b in spanning) % 2:
            outside_m = -outside_m
        return -outside_m if self._shape.keeps_in else outside_m

    def room_along(self, line: _Edge) -> float:
        shape, rooms = self._shape, [self.room(end) for end in line]
        if not (shape.is_circle and shape.keeps_in):
            rooms += [_apart(corner, line) - shape.radius_m for corner, _ in self.edges]
        return min(*rooms, 0.0 if any(_cross(line, edge) for edge in self.edges) else math.inf)


def _apart(point: complex, edge: _Edge) -> float:
    start, end = edge
    share = ((point - start) / (end - start)).real if start != end else 0.0
    return abs(start + (end - start) * min(max(share, 0.0), 1.0) - point)


def _turn(start: complex, end: complex, point: complex) -> float:
    return ((end - start).conjugate() * (point - start)).imag


def _cross(one: _Edge, other: _Edge) -> bool:
    if {*one} & {*other}:
        return False
    return all(_turn(*a, b[0]) * _turn(*a, b[1]) < 0 for a, b in ((one, other), (other, one)))
