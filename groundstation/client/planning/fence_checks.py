"""The checks of a plan against the shapes of its fence."""

import cmath
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, zip_longest

from firmware.link import wire
from firmware.mission.fence import sweep_s
from firmware.records import GRAVITY
from groundstation.client.planning.commands import LAND, RETURN, TAKEOFF, WAYPOINT, radius_m
from groundstation.client.planning.fence_room import FenceRoom
from groundstation.client.planning.flown_path import Visit, visits
from groundstation.client.planning.hazards import Concern, Known, Show, outset_of
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import MissionItem

_CORNER = 1.75  # rad. A plane cuts a turn up to this, and swings wide of a sharper one.
_THROW_TURNS = 3  # of room, for a climb and the turn after it
_STOP_S, _STOP_M = 0.3, 2.0  # a rotorcraft's delay in braking, and its error in place


def turn_room_m(params: Mapping[str, float], speed_mps: float, fence_items: int) -> float:
    """What a mission should keep from the fence: a plane's turn, or a rotorcraft's stop."""
    if params.get("BANK_MAX", 0) > 0:
        return 2 * speed_mps**2 / (GRAVITY * math.tan(math.radians(params["BANK_MAX"])))
    return _STOP_M + speed_mps * (_STOP_S + 2 * sweep_s(fence_items))


class FenceChecks:
    """What concerns the fence itself is put at row 0."""

    def __init__(
        self, items: Sequence[MissionItem], params: Mapping[str, float], known: Known, show: Show
    ) -> None:
        self._params = params
        self._show = show
        self._count = len(known.fence.items())
        self._room = FenceRoom(known.fence)
        self._outset = outset_of(items, params, known)
        self._visits = visits(items, params, self._outset)

    def __iter__(self) -> Iterator[Concern]:
        if self._count > wire.MAX_FENCE_ITEMS:
            most = wire.MAX_FENCE_ITEMS
            yield Concern(0, f"The fence has {self._count} points, and the vehicle holds {most}.")
            return
        for number in self._room.tangled():
            yield Concern(0, f"Shape {number} of the fence crosses itself.")
        home = self._outset.home[:2]
        if any(home) and self._room.at(home) < 0:
            yield Concern(0, "Home is outside the fence, where the vehicle will not arm.")
        elif any(home) and self._params.get("TKOFF_THROW") and not self._outset.start.height_m > 0:
            yield from self._throw(self._room.at(home))
        troubles: dict[int, str] = {}
        for visit, onward in dict.fromkeys(zip_longest(self._visits, self._visits[1:])):
            if visit.item.command not in (RETURN, TAKEOFF) and not troubles.get(visit.row):
                troubles[visit.row] = self._trouble(visit, onward)
        yield from (Concern(row, text) for row, text in troubles.items() if text)

    def _throw(self, room_m: float) -> Iterator[Concern]:
        """It climbs away into the wind, wherever the mission leads."""
        speed_mps = self._params.get("SPEED_CRUISE", 0.0)
        wanted_m = _THROW_TURNS * turn_room_m(self._params, speed_mps, self._count)
        if room_m < wanted_m:
            yield Concern(
                0,
                f"Home is {self._show(room_m, 'm')} from the fence. Thrown that way with less than "
                f"{self._show(wanted_m, 'm')}, the vehicle may turn back.",
            )

    def _trouble(self, visit: Visit, onward: Visit | None) -> str:
        show, places = self._show, [point[:2] for point in visit.points]
        is_final = visit.item.command == LAND and not self._outset.hovers
        fate = "a landing does not turn back" if is_final else "the vehicle will turn back"
        room_m = self._room.at(places[-1]) - self._circle_m(visit.item)
        if room_m < 0:
            return f"It reaches {show(-room_m, 'm')} outside the fence: {fate}."
        way_m = min(self._room.along(*line) for line in pairwise(places))
        start_m = self._room.at(places[0])
        if way_m <= 0 < start_m:
            return f"The way to it crosses the fence: {fate}."
        wanted_m, where = turn_room_m(self._params, visit.level_mps, self._count), "passes"
        if not self._outset.hovers and _turns_round(visit, onward) and room_m < 2 * wanted_m:
            wanted_m, where = 2 * wanted_m, "turns round"  # which takes twice the room downwind
        elif 0 < way_m < start_m:  # else the item before has been named for it
            room_m = min(room_m, way_m)
        if room_m < wanted_m and visit.item.command != LAND:
            return (
                f"It {where} {show(room_m, 'm')} from the fence. With less than "
                f"{show(wanted_m, 'm')} the vehicle may turn back."
            )
        return ""

    def _circle_m(self, item: MissionItem) -> float:
        circle_m = radius_m(item)
        if circle_m is None:
            return 0.0
        if self._outset.hovers:
            return abs(circle_m) if item.command == mavlink.MAV_CMD_NAV_LOITER_TURNS else 0.0
        return abs(circle_m or self._params.get("LOITER_RADIUS", 0.0))


def _turns_round(visit: Visit, onward: Visit | None) -> bool:
    """Whether a waypoint is more than a corner, or ends the route."""
    if visit.item.command != WAYPOINT:
        return False
    if onward is None or onward.item.command == RETURN:
        return True
    arriving, leaving = (each.points[0].offset_to(each.points[-1]) for each in (visit, onward))
    return not (arriving and leaving) or abs(cmath.phase(leaving / arriving)) > _CORNER
