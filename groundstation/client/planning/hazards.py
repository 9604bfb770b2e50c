"""The checks of a plan that hold for any vehicle: ground, obstacles, fence and items left out."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from groundstation.client.planning.commands import (
    CHANGE_SPEED,
    DELAY,
    FRAMES,
    JUMP,
    LAND,
    RETURN,
    TAKEOFF,
    command_info,
    has_height,
    has_place,
    radius_m,
    steers,
    takes_place,
)
from groundstation.client.planning.flown_path import Outset, Point, Visit, left_over, visits
from groundstation.client.protocol.fence import Fence
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import SEA_LEVEL_FRAMES, MissionItem
from groundstation.client.protocol.obstacles import Box
from groundstation.client.tracking.situation import height_of

Show = Callable[[float, str], str]
"""Writes a value, given in the SI unit that is named, as the reader would have it."""

_BURIED_RUNWAY_M = 10.0  # a land item this far under the ground is beyond a map's error
_MAP_ERROR_M, _GROUND_LEVEL_M = 30.0, 3.0  # above which a vehicle may fly to row 0
_FAR_HOME_S = 120.0  # of flight
_LONG_LEG_S = 3600.0
_ANY_SPEED_MPS = 50.0


class Concern(NamedTuple):
    row: int
    text: str
    is_fatal: bool = False
    """The flight must end in the ground, or in an obstacle."""


class Known(NamedTuple):
    """What is known of the vehicle and its world, beside its parameters."""

    home: tuple[float, float, float] | None = None
    """Latitude, longitude, and altitude above sea level. Else the plan's is taken."""
    start: Point | None = None
    """Else it starts from home."""
    commands: Collection[int] = ()
    """Those that it acts on in a mission."""
    obstacles: Sequence[Box] = ()
    is_flat: bool = False
    """The ground is level with home everywhere, as the simulator's is."""
    fence: Fence = Fence()


def outset_of(items: Sequence[MissionItem], params: Mapping[str, float], known: Known) -> Outset:
    spot = next((item for item in items if has_place(item)), MissionItem(0))
    elevation_m = items[0].alt_m if has_place(items[0]) else 0.0
    lat_deg, lon_deg, altitude_m = known.home or (spot.lat_deg, spot.lon_deg, elevation_m)
    home = Point(lat_deg, lon_deg, 0.0)
    lands = not known.commands or LAND in known.commands
    return Outset(home, altitude_m, known.start or home, "BANK_MAX" not in params, lands)


class Hazards:
    def __init__(
        self, items: Sequence[MissionItem], params: Mapping[str, float], known: Known, show: Show
    ) -> None:
        self._items = items
        self._params = params
        self._known = known
        self._show = show
        self._outset = outset_of(items, params, known)
        self._visits = visits(items, params, self._outset)

    def __iter__(self) -> Iterator[Concern]:
        yield from (Concern(0, text) for text in self._home())
        for row, item in enumerate(self._items[1:], 1):
            yield from self._ground(row, item)
            yield from (Concern(row, text) for text in self._left_out(row, item))
        for visit in {(visit.row, visit.points): visit for visit in self._visits}.values():
            yield from (Concern(visit.row, text) for text in self._reach(visit))
            yield from self._obstacles(visit)
        if rest := left_over(self._items, self._visits):
            yield Concern(rest[0], "The flight never gets to it, nor to those that follow.")

    def _home(self) -> Iterator[str]:
        planned, outset = self._items[0], self._outset
        if not (self._known.home and has_place(planned)):
            return
        apart_m = abs(outset.home.offset_to(Point(planned.lat_deg, planned.lon_deg, 0.0)))
        if apart_m > _FAR_HOME_S * self._speed_mps():
            yield f"The plan's home is {self._show(apart_m, 'm')} from the vehicle's."
        above_m = planned.alt_m - outset.home_altitude_m
        takes_off = any(item.command == TAKEOFF for item in self._items[1:2])
        if above_m > (_MAP_ERROR_M if takes_off else _GROUND_LEVEL_M) and planned.alt_m:
            yield (
                f"It is {self._show(above_m, 'm')} above the vehicle's home, "
                "so it may be flown as a waypoint."
            )

    def _ground(self, row: int, item: MissionItem) -> Iterator[Concern]:
        outset = self._outset
        if not (takes_place(item.command) and has_height(item)):
            return
        if item.command == TAKEOFF and outset.lands:  # it climbs to its own height instead
            return
        if FRAMES.get(item.frame) == "terrain" and not self._known.is_flat:
            yield Concern(row, "The vehicle has no map, so this height will count from home.")
        depth_m = -height_of(item, outset.home_altitude_m)
        if item.command == LAND and (outset.hovers or depth_m < _BURIED_RUNWAY_M):
            return
        if depth_m >= 0:
            where = f"{self._show(depth_m, 'm')} below" if depth_m >= 1 else "no higher than"
            text = f"It is {where} home" + (", in the ground." if self._known.is_flat else ".")
            if item.frame in SEA_LEVEL_FRAMES:
                text += f" Its altitude, {self._show(item.alt_m, 'm')}, counts from sea level."
            yield Concern(row, text, self._known.is_flat)

    def _left_out(self, row: int, item: MissionItem) -> Iterator[str]:
        command, known = item.command, self._known.commands
        if known and command not in known:
            fate = "refuse the mission" if steers(command) else "pass it over"
            yield f"This vehicle has no {command_info(command).name} ({command}), and will {fate}."
        elif command == DELAY and item.params[0] < 0:
            yield "The vehicle does not know the time of day, and will pass it over."
        elif command == CHANGE_SPEED and item.params[0] not in (0, 1, 2, 3):
            yield f"There is no speed of type {item.params[0]:g}, so it will be passed over."
        elif command == CHANGE_SPEED and item.params[2] > 0:
            yield "Its throttle will be passed over: the vehicle holds a speed."
        elif command == JUMP and item.params[1] < 0 and 0 <= item.params[0] <= row:
            lap = self._items[max(int(item.params[0]), 1) : row]
            if not any(steers(each.command) or each.command == JUMP for each in lap):
                yield "It loops with nothing to fly, which will end the mission."
        elif steers(command) and not item.autocontinue and command not in (LAND, RETURN):
            yield "Its autocontinue is off, but the vehicle will go on without waiting."

    def _reach(self, visit: Visit) -> Iterator[str]:
        show, home, start, end = self._show, self._outset.home, visit.points[0], visit.points[-1]
        length_m = abs(start.offset_to(end))
        if length_m > _LONG_LEG_S * self._speed_mps():
            yield f"The leg to it is {show(length_m, 'm')} long: over an hour's flight."
        out_m = max(abs(home.offset_to(point)) for point in visit.points[1:])
        if (circle_m := radius_m(visit.item)) is not None:
            if not self._outset.hovers:
                out_m += abs(circle_m or self._params.get("LOITER_RADIUS", 0.0))
            elif visit.item.command == mavlink.MAV_CMD_NAV_LOITER_TURNS:
                out_m += abs(circle_m)
        if visit.item.command == RETURN:
            return
        for name, value_m, where in (
            ("FENCE_RADIUS", out_m, "from"),
            ("FENCE_HEIGHT", end.height_m, "above"),
        ):
            if 0 < (limit_m := self._params.get(name, math.nan)) < value_m:
                yield (
                    f"It is {show(value_m, 'm')} {where} home, and {name} is "
                    f"{show(limit_m, 'm')}: the vehicle will turn back."
                )

    def _obstacles(self, visit: Visit) -> Iterator[Concern]:
        """It may come down on a roof, and take off from there."""
        points = visit.points
        if visit.item.command in (LAND, RETURN) and self._outset.hovers and self._outset.lands:
            points = points[:-1]
        for number, box in enumerate(self._known.obstacles, 1):
            lines = [pair for pair in pairwise(points) if not box.is_crossed(pair[0], pair[0])]
            if any(box.is_crossed(*line) for line in lines):
                top = self._show(box.base_m + box.height_m, "m")
                text = f"The way to it leads through obstacle {number}, which is {top} high."
                yield Concern(visit.row, text, True)

    def _speed_mps(self) -> float:
        usual_mps = self._params.get("SPEED_CRUISE", self._params.get("WP_SPEED", 0.0))
        return usual_mps if usual_mps > 0 else _ANY_SPEED_MPS
