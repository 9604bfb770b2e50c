"""A mission as it will be flown: each item that steers, in order, and the line that leads to it."""

import cmath
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from groundstation.client.geo import displace, offset_m
from groundstation.client.planning.commands import (
    CHANGE_SPEED,
    DELAY,
    JUMP,
    LAND,
    LAND_START,
    RETURN,
    SPLINE,
    TAKEOFF,
    WAYPOINT,
    has_height,
    has_place,
    radius_m,
    steers,
)
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.tracking.situation import height_of

_MOST_ROWS = 20_000  # that are walked, however often the jumps repeat
_LOOK_AHEAD = 12  # rows
_CHORDS = 16
_SPEEDS = {0: "level", 1: "level", 2: "climb", 3: "sink"}


class Point(NamedTuple):
    lat_deg: float
    lon_deg: float
    height_m: float
    """Above home."""

    def offset_to(self, other: "Point") -> complex:
        """Metres north, and east."""
        return complex(*offset_m(self.lat_deg, self.lon_deg, other.lat_deg, other.lon_deg))

    def at_height(self, height_m: float) -> "Point":
        return self._replace(height_m=height_m)


class Outset(NamedTuple):
    """Where a mission is flown from, and by what."""

    home: Point
    home_altitude_m: float
    start: Point
    hovers: bool
    lands: bool = True


class Visit(NamedTuple):
    row: int
    item: MissionItem
    points: tuple[Point, ...]
    """From where the visit before ended. A circle's are those to its centre."""
    is_own_height: bool
    """The vehicle chooses the height of this line, so those of `points` follow its parameters."""
    level_mps: float
    travel_s: float
    stay_s: float
    """In still air, as is the travel. Either is NaN for want of the vehicle's speeds."""


def visits(
    items: Sequence[MissionItem], params: Mapping[str, float], outset: Outset, laps: int = 1
) -> list[Visit]:
    """To the end of the flight. An endless jump is taken `laps` times."""
    walk = _Walk(items, params, outset)
    rows = [*_rows(items, laps)]
    found = []
    for index, row in enumerate(rows):
        item = items[row]
        if item.command == CHANGE_SPEED:
            walk.change_speed(item)
        elif steers(item.command):
            ahead = [items[later] for later in rows[index + 1 : index + 1 + _LOOK_AHEAD]]
            ahead = [each for each in ahead if steers(each.command)]
            found.append(walk.visit(row, ahead[0] if ahead else None))
            after = next((each.command for each in ahead if each.command != DELAY), None)
            flies_on = outset.hovers and item.autocontinue and after == TAKEOFF
            is_last = item.command in (RETURN, mavlink.MAV_CMD_NAV_LOITER_UNLIM)
            if is_last or (item.command == LAND and not flies_on):
                break
    return found


def left_over(items: Sequence[MissionItem], flown: Sequence[Visit]) -> list[int]:
    """The rows that steer, after those that are flown, but for a spare landing sequence."""
    rows = range(max((visit.row for visit in flown), default=0) + 1, len(items))
    before_spare = takewhile(lambda row: items[row].command != LAND_START, rows)
    return [row for row in before_spare if steers(items[row].command)]


def _rows(items: Sequence[MissionItem], laps: int) -> Iterator[int]:
    row, made = 1, Counter[int]()
    for _ in range(_MOST_ROWS):
        if row >= len(items):
            return
        yield row
        target, times = items[row].params[:2]
        if items[row].command != JUMP or not 0 <= target < len(items):
            row += 1
        elif made[row] < times or (times < 0 and (made[row] < laps or target > row)):
            made[row] += 1
            row = max(int(target), 1)
        elif times < 0:
            return
        else:
            row += 1


def _positive(value: float, otherwise: float = 0.0) -> float:
    return value if 0 < value < 1e9 else otherwise


class _Walk:
    def __init__(self, items: Sequence[MissionItem], params: Mapping[str, float], outset: Outset):
        self._items = items
        self._params = params
        self._outset = outset
        self._here = outset.start
        self._is_own_height = False
        self._passing = 0j  # the direction through the last waypoint, if it did not stop there
        self._ordered: dict[str, float] = {}

    def change_speed(self, item: MissionItem) -> None:
        kind, speed_mps = item.params[:2]
        if kind in _SPEEDS and (speed_mps > 0 or speed_mps == -2):
            self._ordered[_SPEEDS[int(kind)]] = _positive(speed_mps)

    def visit(self, row: int, after: MissionItem | None) -> Visit:
        item, here, was_own = self._items[row], self._here, self._is_own_height
        is_grounded = here.height_m <= 0
        passing, self._passing = self._passing, 0j
        goal = self._place_of(item, here)
        if has_height(item) and item.command not in (LAND, RETURN, DELAY):
            self._is_own_height = False
        if item.command == DELAY:
            points = [here]
        elif item.command == RETURN:
            points, was_own = self._return(), True
        elif item.command == LAND:
            spot = goal if self._outset.hovers or has_place(item) else self._outset.home
            points = [spot.at_height(here.height_m)] * self._outset.hovers + [spot.at_height(0.0)]
        elif item.command == TAKEOFF and self._outset.lands:
            points = [self._take_off(goal.height_m)]
        else:
            points = []
            if is_grounded:
                points, was_own = [self._take_off(goal.height_m)], True
                here = points[0]
                goal = self._place_of(item, here)
            points += self._leg(item, here, goal, passing, after)
        line = (self._here, *points)
        self._here = line[-1]
        level_mps = self._level_mps()
        travel_s = sum(self._time_s(*pair, level_mps) for pair in pairwise(line))
        is_own = was_own or self._is_own_height
        return Visit(row, item, line, is_own, level_mps, travel_s, self._stay_s(item, level_mps))

    def _place_of(self, item: MissionItem, here: Point) -> Point:
        spot = item if has_place(item) else here
        height_m = height_of(item, self._outset.home_altitude_m)
        return Point(spot.lat_deg, spot.lon_deg, height_m if has_height(item) else here.height_m)

    def _take_off(self, height_m: float) -> Point:
        if self._here.height_m <= 0 and height_m <= 0:
            height_m, self._is_own_height = self._under_fence(self._param("TKOFF_HEIGHT", 1)), True
        return self._here.at_height(max(height_m, self._here.height_m))

    def _return(self) -> list[Point]:
        here, outset = self._here, self._outset
        height_m = self._under_fence(max(here.height_m, self._param("RETURN_HEIGHT", 0)))
        above_home = outset.home.at_height(height_m)
        if outset.hovers and outset.lands:
            return [here.at_height(height_m), above_home, outset.home]
        return [above_home]

    def _leg(
        self,
        item: MissionItem,
        start: Point,
        end: Point,
        passing: complex,
        after: MissionItem | None,
    ) -> list[Point]:
        """Straight, or a cubic Hermite curve that meets the legs on either side."""
        arriving = chord = start.offset_to(end)
        passes = item.command in (WAYPOINT, SPLINE) and not item.params[0] > 0
        if passes and after and after.command in (WAYPOINT, SPLINE) and abs(chord) > 1:
            if item.command == SPLINE:
                origin = start if after.command == SPLINE else end
                arriving = origin.offset_to(self._place_of(after, end))
            self._passing = arriving
        if item.command != SPLINE:
            return [end]
        leaving, arriving = (
            cmath.rect(abs(chord), cmath.phase(way or chord)) for way in (passing, arriving)
        )
        points = []
        for t in (index / _CHORDS for index in range(1, _CHORDS)):
            at = chord * t * t * (3 - 2 * t) + (leaving * (1 - t) - arriving * t) * t * (1 - t)
            height_m = start.height_m + (end.height_m - start.height_m) * t
            points.append(Point(*displace(*start[:2], at.real, at.imag), height_m))
        return [*points, end]

    def _stay_s(self, item: MissionItem, level_mps: float) -> float:
        amount = _positive(item.params[0])
        if item.command == mavlink.MAV_CMD_NAV_LOITER_TURNS:
            usual_m = abs(self._params.get("LOITER_RADIUS", 10 * self._param("WP_RADIUS", 1)))
            return amount * math.tau * (abs(radius_m(item) or 0) or usual_m) / level_mps
        holds = item.command in (WAYPOINT, SPLINE) and self._outset.hovers
        return amount if holds or item.command in (DELAY, mavlink.MAV_CMD_NAV_LOITER_TIME) else 0.0

    def _level_mps(self) -> float:
        usual_mps = self._param("SPEED_CRUISE", self._param("WP_SPEED", math.nan))
        speed_mps = max(self._ordered.get("level") or usual_mps, self._param("SPEED_MIN", 0))
        return min(speed_mps, self._param("SPEED_MAX", math.inf))

    def _time_s(self, start: Point, end: Point, level_mps: float) -> float:
        rise_m = end.height_m - start.height_m
        kind, name = ("climb", "CLIMB_MAX") if rise_m > 0 else ("sink", "SINK_MAX")
        most_mps = self._param(name, level_mps)
        rate_mps = min(most_mps, self._ordered.get(kind) or most_mps)
        return max(abs(start.offset_to(end)) / level_mps, abs(rise_m) / rate_mps)

    def _under_fence(self, height_m: float) -> float:
        return min(height_m, 0.85 * self._param("FENCE_HEIGHT", math.inf))

    def _param(self, name: str, otherwise: float) -> float:
        return _positive(self._params.get(name, 0.0), otherwise)
