"""The checks of a plan, for the Plan page and the simulator alike: `concerns` makes them all.

Those of a plane's legs and turns are here, and `hazards` and `fence_checks` have the rest.
The air is taken to be still. A check whose parameters the vehicle lacks is left out.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from firmware.link import wire
from firmware.records import GRAVITY
from groundstation.client.planning.commands import (
    CHANGE_SPEED,
    JUMP,
    LAND,
    TAKEOFF,
    WAYPOINT,
    radius_m,
)
from groundstation.client.planning.fence_checks import FenceChecks
from groundstation.client.planning.hazards import Concern, Hazards, Known, Show
from groundstation.client.planning.route import Stop, jump_target, route
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.tracking.situation import height_of

_SHARPEST_CUT = 1.75  # rad. What a turn has beyond this is flown after the waypoint.
_LEVEL_M = 1.0
_STEEPEST_FINAL = 2.0  # times the glide slope


def _in_si(value: float, unit: str) -> str:
    return f"{value:.1f} {unit}" if unit == "m/s" else f"{value:.0f} {unit}"


def can_check(params: Mapping[str, float]) -> bool:
    """Whether the vehicle has the limits that legs and turns are checked against."""
    return {"BANK_MAX", "SPEED_CRUISE", "CLIMB_MAX", "SINK_MAX"} <= params.keys()


def concerns(
    items: Sequence[MissionItem],
    params: Mapping[str, float],
    show: Show = _in_si,
    known: Known | None = None,
) -> list[Concern]:
    """In the order of the rows."""
    checks = _Checks(items, params if "BANK_MAX" in params else {}, show)
    stops = route(items, follow_jumps=True)
    is_aloft = known and known.start and known.start.height_m > 0  # so no leg leads from home
    found = [*Hazards(items, params, known or Known(), show), *checks.rows()]
    if known and known.fence.shapes:
        found += FenceChecks(items, params, known, show)
    for (before, stop), after in zip(pairwise(stops), [*stops[2:], None], strict=False):
        if stop.joined and (before.row or not is_aloft):
            found += [Concern(stop.row, text) for text in checks.leg(before, stop, after)]
    return sorted(dict.fromkeys(found), key=lambda concern: concern.row)


class _Checks:
    """A parameter that is missing reads as NaN, with which no comparison holds."""

    def __init__(self, items: Sequence[MissionItem], params: Mapping[str, float], show: Show):
        self._items = items
        self._params = params
        self._show = show
        takeoffs = (height_of(item, items[0].alt_m) for item in items if item.command == TAKEOFF)
        self._takeoff_m = next(takeoffs, 0.0)

    def rows(self) -> Iterator[Concern]:
        items, show = self._items, self._show
        if len(items) > wire.MAX_MISSION_ITEMS:
            text = f"The vehicle holds only {wire.MAX_MISSION_ITEMS} items, home among them."
            yield Concern(wire.MAX_MISSION_ITEMS, text)
        slowest, fastest = self._param("SPEED_MIN"), self._param("SPEED_MAX")
        for row, item in enumerate(items):
            if item.command == JUMP and jump_target(item, len(items)) is None:
                yield Concern(row, f"It jumps to item {item.params[0]:g}, which is not there.")
            speed = item.params[1]
            is_airspeed = item.command == CHANGE_SPEED and item.params[0] == 0
            if is_airspeed and (0 < speed < slowest or speed > fastest):
                limits = f"{show(slowest, 'm/s')} to {show(fastest, 'm/s')}"
                text = (
                    f"The speed, {show(speed, 'm/s')}, is outside SPEED_MIN to SPEED_MAX, {limits}."
                )
                yield Concern(row, text)

    def leg(self, before: Stop, stop: Stop, after: Stop | None) -> Iterator[str]:
        item, show = self._items[stop.row], self._show
        radius, tightest = radius_m(item), self._turn_radius_m(stop)
        if radius and abs(radius) < tightest:
            yield (
                f"The circle's radius is {show(abs(radius), 'm')}, "
                f"and BANK_MAX allows no less than {show(tightest, 'm')}."
            )
        if item.command == LAND:
            yield from self._final(before, stop)
        elif item.command == WAYPOINT and stop.height_m > 0:
            yield from self._gradient(before, stop)
        needed_m = self._turn_m(stop, after)[0] + self._turn_m(before, stop)[1]
        if _LEVEL_M < stop.length_m < needed_m:
            yield (
                f"The leg from item {before.row} is {show(stop.length_m, 'm')} long, "
                f"and its turns need {show(needed_m, 'm')} at BANK_MAX."
            )

    def _gradient(self, before: Stop, stop: Stop) -> Iterator[str]:
        rise_m = stop.height_m - before.height_m
        if abs(rise_m) < _LEVEL_M or (before.row == 0 and stop.height_m <= self._takeoff_m):
            return
        verb, name = ("climbs", "CLIMB_MAX") if rise_m > 0 else ("descends", "SINK_MAX")
        needed_m = abs(rise_m) / self._param(name) * self._speed_mps(stop)
        if stop.length_m < needed_m:
            show = self._show
            yield (
                f"The leg from item {before.row} {verb} {show(abs(rise_m), 'm')} in "
                f"{show(stop.length_m, 'm')}. At {name} that takes {show(needed_m, 'm')}."
            )

    def _final(self, before: Stop, stop: Stop) -> Iterator[str]:
        slope_deg, gate_m = self._param("LAND_SLOPE"), self._param("LAND_GATE")
        final_deg = math.degrees(math.atan2(before.height_m - stop.height_m, stop.length_m))
        if stop.length_m < gate_m:
            yield (
                f"The final leg is {self._show(stop.length_m, 'm')} long, and the aircraft must "
                f"be lined up by LAND_GATE, {self._show(gate_m, 'm')} out."
            )
        elif final_deg > _STEEPEST_FINAL * slope_deg:
            yield f"The final leg is {final_deg:.1f}° steep, and LAND_SLOPE is {slope_deg:.1f}°."

    def _turn_m(self, stop: Stop, after: Stop | None) -> tuple[float, float]:
        """How much of the legs before and after a waypoint the turn at it takes up."""
        is_corner = stop.joined and self._items[stop.row].command == WAYPOINT
        if not (is_corner and after and after.joined) or min(stop.length_m, after.length_m) < 1:
            return 0.0, 0.0
        turn = abs(math.remainder(after.course - stop.course, math.tau))
        radius = self._turn_radius_m(stop)
        cut_m = radius * math.tan(min(turn, _SHARPEST_CUT) / 2)
        return cut_m, cut_m + radius * max(turn - _SHARPEST_CUT, 0.0)

    def _turn_radius_m(self, stop: Stop) -> float:
        bank = math.radians(self._param("BANK_MAX"))
        return self._speed_mps(stop) ** 2 / (GRAVITY * math.tan(bank))

    def _speed_mps(self, stop: Stop) -> float:
        if stop.speed_mps is None:
            return self._param("SPEED_CRUISE")
        return min(max(stop.speed_mps, self._param("SPEED_MIN")), self._param("SPEED_MAX"))

    def _param(self, name: str) -> float:
        value = self._params.get(name, math.nan)
        return value if 0 < value < math.inf else math.nan
