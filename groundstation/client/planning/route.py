"""The path that a mission asks for: the places it passes, in order."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from groundstation.client.geo import displace, offset_m
from groundstation.client.planning.commands import (
    CHANGE_SPEED,
    JUMP,
    LAND,
    RETURN,
    TAKEOFF,
    has_height,
    has_place,
    takes_place,
)
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.tracking.situation import height_of

_ENDS = (LAND, RETURN, mavlink.MAV_CMD_NAV_LOITER_UNLIM)
_USUAL_SPEED = -2  # in DO_CHANGE_SPEED
_MOST_PASSES = 4  # over the mission's length, when jumps are followed


class Stop(NamedTuple):
    """A place on the route, and the leg that leads to it."""

    row: int
    lat_deg: float
    lon_deg: float
    height_m: float
    """Above home."""
    joined: bool
    """False if no leg leads here from the stop before, as after a landing."""
    length_m: float
    course: float
    speed_mps: float | None
    """If the mission has set one."""


def route(items: Sequence[MissionItem], follow_jumps: bool = False) -> list[Stop]:
    """From home on. A takeoff item gives only a direction, so it is no stop."""
    home = items[0]
    stops = [Stop(0, home.lat_deg, home.lon_deg, 0, False, 0, 0, None)] if has_place(home) else []
    joined, speed_mps = bool(stops), None
    present_m = 0.0
    for row, flows_on in _rows(items, follow_jumps):
        item = items[row]
        is_level_speed = item.command == CHANGE_SPEED and item.params[0] in (0, 1)
        if is_level_speed and (item.params[1] > 0 or item.params[1] == _USUAL_SPEED):
            speed_mps = item.params[1] if item.params[1] > 0 else None
        if takes_place(item.command) and item.command != TAKEOFF and (has_place(item) or stops):
            unplaced = home if item.command == LAND and has_place(home) else None
            spot = item if has_place(item) else unplaced or stops[-1]
            last = stops[-1] if joined else spot
            north, east = offset_m(last.lat_deg, last.lon_deg, spot.lat_deg, spot.lon_deg)
            height_m = height_of(item, home.alt_m)
            if not (has_height(item) and math.isfinite(height_m)):
                height_m = 0.0 if item.command == LAND else present_m
            present_m = height_m
            leg = (joined, math.hypot(north, east), math.atan2(east, north), speed_mps)
            stops.append(Stop(row, spot.lat_deg, spot.lon_deg, height_m, *leg))
            joined = True
        elif item.command == TAKEOFF and has_height(item):
            present_m = max(present_m, height_of(item, home.alt_m))
        joined = joined and flows_on
    return stops


def duration_s(stops: Sequence[Stop], usual_mps: float) -> float | None:
    """Of the legs alone, in still air. None if the usual speed is not known."""
    if not (usual_mps > 0 and any(stop.length_m for stop in stops)):
        return None
    return sum(stop.length_m / (stop.speed_mps or usual_mps) for stop in stops)


def place_after(stops: Sequence[Stop], row: int, ahead_m: float) -> tuple[float, float] | None:
    """For a new waypoint after that row: halfway along the next leg, or else straight ahead."""
    before = next((stop for stop in reversed(stops) if stop.row <= row), None)
    after = next((stop for stop in stops if stop.row > row and stop.joined), None)
    if before is None:
        return None
    metres, course = (after.length_m / 2, after.course) if after else (ahead_m, before.course)
    north_m, east_m = metres * math.cos(course), metres * math.sin(course)
    return displace(before.lat_deg, before.lon_deg, north_m, east_m)


def jump_target(item: MissionItem, count: int) -> int | None:
    """The row that the item jumps to, if it is a jump within a mission of that many rows."""
    return int(item.params[0]) if item.command == JUMP and 0 <= item.params[0] < count else None


def _rows(items: Sequence[MissionItem], follow_jumps: bool) -> Iterator[tuple[int, bool]]:
    """Each row as it comes, and whether the flight goes on from it. A jump is followed once."""
    followed = set()
    row = 1
    for _ in range(_MOST_PASSES * len(items)):
        if row >= len(items):
            return
        item = items[row]
        target = jump_target(item, len(items))
        if follow_jumps and target is not None and item.params[1] and row not in followed:
            followed.add(row)
            row = max(target, 1)
        else:
            endless = target is not None and item.params[1] < 0
            yield row, not (endless or item.command in _ENDS)
            row += 1
