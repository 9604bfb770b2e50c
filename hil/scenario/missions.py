"""Missions laid out from a runway, and runways laid out from a mission."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from groundstation.client.files.missions import read_contents, read_mission
from groundstation.client.geo import displace, offset_m
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import SEA_LEVEL_FRAMES, MissionItem
from hil.airfield import Runway
from hil.scenario.aircraft import Circuit
from hil.scenario.scenario import Waypoint

_COMMANDS = {
    "takeoff": mavlink.MAV_CMD_NAV_TAKEOFF,
    "waypoint": mavlink.MAV_CMD_NAV_WAYPOINT,
    "loiter": mavlink.MAV_CMD_NAV_LOITER_UNLIM,
    "land_start": mavlink.MAV_CMD_DO_LAND_START,
    "land": mavlink.MAV_CMD_NAV_LAND,
}


def mission_in(path: Path) -> list[MissionItem]:
    """Its fence is flown too, so nothing is said of leaving that out."""
    return list(read_contents(path).mission or read_mission(path))


def circuit_waypoints(size: Circuit) -> list[Waypoint]:
    """A left-hand circuit. All of it is the landing sequence, so a go-around flies it again."""
    left, height = -size.width_m, size.height_m
    return [
        Waypoint(command="takeoff", along_m=size.upwind_m, height_m=height * 0.4),
        Waypoint(command="land_start"),
        Waypoint(along_m=size.upwind_m, height_m=height * 0.7),
        Waypoint(along_m=size.upwind_m, right_m=left, height_m=height),
        Waypoint(along_m=-size.final_m, right_m=left, height_m=height),
        Waypoint(along_m=-size.final_m, height_m=size.final_height_m),
        Waypoint(command="land", along_m=size.touchdown_m),
    ]


def mission_at(runway: Runway, waypoints: Sequence[Waypoint]) -> list[MissionItem]:
    """The mission, with the threshold as its home row."""
    home = (runway.lat_deg, runway.lon_deg, runway.elevation_m)
    items = [MissionItem(mavlink.MAV_CMD_NAV_WAYPOINT, mavlink.MAV_FRAME_GLOBAL, *home)]
    for point in waypoints:
        place = (*runway.place(point.along_m, point.right_m), point.height_m)
        frame = mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT
        items.append(MissionItem(_COMMANDS[point.command], frame, *place))
    return items


def runway_for(items: Sequence[MissionItem], like: Runway, touchdown_m: float) -> Runway:
    """A runway under the mission's land item and along the leg into it.

    With no land item it lies at home, and points at the first waypoint.
    """
    home = items[0]
    placed = [i for i in items if i.command <= mavlink.MAV_CMD_NAV_LAST and is_placed(i)]
    if not placed:
        return like
    land = next((i for i in items if i.command == mavlink.MAV_CMD_NAV_LAND), None)
    if land:
        spot = land if is_placed(land) else placed[0]
        earlier = [i for i in items[1 : items.index(land)] if i in placed]
        heading = _bearing(spot, reversed(earlier), like.heading_deg + 180) + 180
    else:
        spot = placed[0]
        heading = _bearing(spot, placed, like.heading_deg)
    elevation_m = home.alt_m if is_placed(home) else like.elevation_m
    if land and land.frame in SEA_LEVEL_FRAMES and not is_placed(home):
        elevation_m = land.alt_m
    back = (-touchdown_m * f(math.radians(heading)) for f in (math.cos, math.sin))
    lat, lon = displace(spot.lat_deg, spot.lon_deg, *back)
    place = {"lat_deg": lat, "lon_deg": lon, "elevation_m": elevation_m}
    return Runway.model_validate({**like.model_dump(), **place, "heading_deg": heading % 360})


def is_placed(item: MissionItem) -> bool:
    """Zero for both latitude and longitude means wherever the vehicle is."""
    return abs(item.lat_deg) + abs(item.lon_deg) > 0


def _bearing(spot: MissionItem, others: Iterable[MissionItem], otherwise: float) -> float:
    """From the spot to the first of the others that lies apart from it."""
    for other in others:
        north, east = offset_m(spot.lat_deg, spot.lon_deg, other.lat_deg, other.lon_deg)
        if math.hypot(north, east) > 1:
            return math.degrees(math.atan2(east, north))
    return otherwise
