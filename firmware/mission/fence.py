"""The fence: polygons and circles to stay inside or outside of, and the geometry of obeying them.

A point is a complex number, metres north and east of the first corner. Each method that searches
is a generator, which yields after a tick's share of work. `yield from` gives its result.
"""

from array import array
from math import atan2, cos, pi, sin
from struct import unpack_from

from firmware.geo import Place
from firmware.link import mavlink as mav
from firmware.link import wire
from firmware.mission.fence_rows import STEP_MS, FenceRows
from firmware.mission.item import ITEM_LAYOUT, ITEM_SIZE, Item
from firmware.records import State
from firmware.speed import host_only

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator
    from typing import Any

    Way = tuple[complex, ...]

_EDGES_A_STEP = 4
_LEARNING = 0.05  # in a step, of how long a look takes
_FAR_M = 1e9
_LARGEST_RADIUS_M = 1e6
_ARC = 1.1  # rad. A way round a corner turns by no more than this at a time.
_ENOUGH = 0.8  # of the margin that a way is laid out with


@host_only
def sweep_s(count: int) -> float:
    """How long one look at a fence of so many items takes, on a board that has the time."""
    return count * (STEP_MS / 1000 / _EDGES_A_STEP)


def direction(angle: float) -> complex:
    return complex(cos(angle), sin(angle))


class Fence:
    """It makes itself the keeper of the rows. `guard` is the vehicle's endless job of obeying."""

    guard: "Callable[[], Iterator[None]]"

    def __init__(self, rows: FenceRows) -> None:
        rows.keeper, self._edges, self.clock_s = self, 0, 0.0
        self.begin(rows.data)

    def begin(self, data: bytes) -> None:
        self._sweep_steps = len(data) // ITEM_SIZE / _EDGES_A_STEP
        self.sweep_s = self._sweep_steps * (STEP_MS / 1000)
        self.idle_until_s = 0.0  # by `clock_s`. The guard may set it.
        # Each is 1 to stay outside or -1 inside, a radius, and corners. A circle has one.
        self.shapes: "list[tuple[int, float, array[float]]]" = []
        self._job = self._run(data) if data else None

    def fault(self, item: Item, rows_left: int, is_first: bool) -> str:
        """Of each item of an upload in turn. `rows_left` counts that item too."""
        command, size = item.command, item.number(1)
        if is_first or not self._corners_left:
            is_polygon = wire.FENCE_INSIDE_POLYGON <= command < wire.FENCE_INSIDE_CIRCLE
            self._corners_left: int = int(size) if is_polygon else 1
            self._shape = (command, size)
            if not mav.CMD_NAV_FENCE_RETURN_POINT <= command <= wire.FENCE_OUTSIDE_CIRCLE:
                return "has command %d" % command
            if command >= wire.FENCE_INSIDE_CIRCLE and not 0 < size <= _LARGEST_RADIUS_M:
                return "has a wrong radius"
            if is_polygon and not 3 <= size <= rows_left:
                return "has a wrong vertex count"
        self._corners_left -= 1
        if self._shape != (command, size):
            return "breaks off a polygon"
        return "" if item.is_placeable() and item.has_position() else "is out of range"

    def step(self, dt: float) -> None:
        """A task for the schedule. A busy board runs it less often, and its looks take longer."""
        self.clock_s += dt
        if self._job and self.clock_s > self.idle_until_s:
            self.sweep_s += (self._sweep_steps * dt - self.sweep_s) * _LEARNING
            next(self._job)

    def point(self, place: "Any") -> complex:
        """Of anything with a `lat` and a `lon`."""
        return complex(*self._origin.offset(place.lat, place.lon))

    def place(self, point: complex, altitude_m: float) -> Place:
        lat, lon = self._origin.shifted(point.real, point.imag)
        return Place(lat, lon, altitude_m)

    def check_place(self, state: State) -> "Iterator[None]":
        """On the ground: whether it may arm there."""
        here = self.point(state)
        is_outside = (yield from self.sweep(here, here))[0] < 0
        state.fence_trouble = "outside the fence" if is_outside else ""

    def sweep(
        self, point: complex, other: complex
    ) -> "Generator[None, None, tuple[float, float, complex]]":
        """The point's room, the least gap on the way to `other`, and the direction of more room.

        Room is the distance to the fence, negative on its wrong side. The gap is to the corners
        and circles that the way passes. If the way crosses an edge, both are negative.
        """
        length = abs(other - point)
        ahead = (other - point) / length if length else 1 + 0j
        room = gap = _FAR_M
        away = 0j
        for side, radius, corners in self.shapes:
            # From here on the point is at zero, and the way lies along the real axis.
            end = (complex(corners[-2], corners[-1]) - point) / ahead
            nearest_m, nearest, sign, is_right = abs(end), end, side, end.imag > 0
            for at in range(0, len(corners), 2):
                start, end = end, (complex(corners[at], corners[at + 1]) - point) / ahead
                edge = end - start or 0.001
                share = (start / edge).real
                if share < 0:  # else its start is nearest, and the last edge was as near
                    foot = start - edge * share if share > -1 else end
                    if (foot_m := abs(foot)) < nearest_m:
                        nearest_m, nearest = foot_m, foot
                if is_right != (end.imag > 0):
                    is_right = not is_right
                    crossing_m = start.real - start.imag * edge.real / edge.imag
                    if 0 < crossing_m < length:
                        return -1.0, -1.0, away
                    if crossing_m > 0:
                        sign = -sign
                if length and side * radius >= 0:
                    gap = min(gap, abs(end - max(0, min(end.real, length))) - radius)
                self._edges = (self._edges + 1) % _EDGES_A_STEP
                if not self._edges:
                    yield
            if sign * nearest_m - side * radius < room:
                room = sign * nearest_m - side * radius
                away = -sign * ahead * (nearest / nearest_m if nearest_m else 1)
        return room, gap, away

    def slide(
        self, point: complex, wanted_m: float, tries: int = 8
    ) -> "Generator[None, None, tuple[complex, float]]":
        """A point near that one which has the wanted room, or the best found; and its room."""
        best = (point, -_FAR_M)
        for turn in range(tries):
            room, _, away = yield from self.sweep(point, point)
            if room > best[1]:
                best = (point, room)
            if room >= wanted_m:
                break
            point += away * (wanted_m * (1.02 - 0.01 * turn * turn) - room)  # less, if it is narrow
        return best

    def way(self, start: complex, goal: complex, margin_m: float) -> "Generator[None, None, Way]":
        """The turning points of a short way, with its ends, or none. An A* search from the goal.

        If no way keeps the margin, one that keeps less will do, down to a third.
        """
        for _ in range(4):
            least_m = margin_m * _ENOUGH
            nodes = None
            best: "list[Any] | None" = [goal, 0.0, (goal,)]  # a point, and its way to the goal
            while best:
                here, so_far_m, way = best
                if (yield from self.sweep(start, here))[1] > least_m:
                    found: "Way" = (start,) + way
                    return found
                if nodes is None:
                    nodes = yield from self._round_corners(margin_m)
                else:
                    nodes.remove(best)
                best, shortest_m = None, _FAR_M
                for node in nodes:
                    point = node[0]
                    through_m = so_far_m + abs(point - here)
                    if through_m < node[1] and (yield from self.sweep(point, here))[1] > least_m:
                        node[1], node[2] = through_m, (point,) + way
                    if node[1] + abs(point - start) < shortest_m:
                        best, shortest_m = node, node[1] + abs(point - start)
                    yield
            margin_m *= 0.7
        return ()

    def _round_corners(self, margin_m: float) -> "Generator[None, None, list[list[Any]]]":
        """The nodes of a search: points round each corner and circle, where there is room."""
        nodes = []
        for _, radius, xy in self.shapes:
            for at in range(0, len(xy), 2):
                before, corner, after = [
                    complex(xy[(at + i) % len(xy)], xy[(at + i + 1) % len(xy)]) for i in (-2, 0, 2)
                ]
                edge = corner - before or 0.001
                bend = (after - corner) / edge
                turn = 2 * pi if radius else atan2(bend.imag, bend.real)
                count = int(abs(turn) / _ARC) + 1
                turn /= count
                out = edge / abs(edge) * (-1j if turn > 0 else 1j) * (radius + margin_m)
                for index in range(count):
                    yield
                    point = corner + out * direction(turn * (index + 0.5)) / cos(turn / 2)
                    if (yield from self.sweep(point, point))[0] > margin_m * _ENOUGH:
                        nodes.append([point, _FAR_M, ()])
        return nodes

    def _run(self, data: bytes) -> "Iterator[None]":
        yield  # this tick is busy with the new schedule
        shapes, left = [], 0
        for at in range(0, len(data), ITEM_SIZE):
            size, _, _, _, lat, lon, _, command, _, _ = unpack_from(ITEM_LAYOUT, data, at)
            if not at:
                self._origin = Place(lat, lon, 0.0)
            if command != mav.CMD_NAV_FENCE_RETURN_POINT:
                if not left:
                    left, radius = (1, size) if command >= wire.FENCE_INSIDE_CIRCLE else (size, 0)
                    left, corners = int(left), array("f")
                    shapes.append((-1 if command & 1 else 1, radius, corners))
                corners.extend(array("f", self._origin.offset(lat, lon)))
                left -= 1
            if at // ITEM_SIZE % _EDGES_A_STEP == _EDGES_A_STEP - 1:
                yield
        self.shapes = shapes
        if shapes:
            yield from self.guard()
        self._job = None
        yield
