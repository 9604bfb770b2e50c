"""What all mission formats share: the home row, the checks on an item, and jump targets."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

from groundstation.client.files.rows import FLOAT32_MAX
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.errors import InputError

Note = Callable[[str], None]
"""Receives a sentence on something in a file that a reader had to leave out or decide."""

MAX_ITEMS = 65535  # MISSION_COUNT's field has 16 bits

WAYPOINT = 16
JUMP = 177
FRAME_ABSOLUTE = 0
FRAME_MISSION = 2
FRAME_RELATIVE = 3

_LAST_NAVIGATION_COMMAND = 85  # later commands may keep other things in the position's fields
_GLOBAL_FRAMES = (0, 3, 5, 6, 10, 11)
_FENCE_COMMANDS = range(5000, 5006)
_RALLY_POINT = 5100


def home_row(lat_deg: float = 0.0, lon_deg: float = 0.0, alt_m: float = 0.0) -> MissionItem:
    """Row 0 of a mission. A home that is not known is at latitude and longitude 0."""
    if math.isnan(lat_deg) or math.isnan(lon_deg):
        lat_deg = lon_deg = 0.0
    alt_m = 0.0 if math.isnan(alt_m) else alt_m
    return checked(MissionItem(WAYPOINT, FRAME_ABSOLUTE, lat_deg, lon_deg, alt_m))


def checked(item: MissionItem) -> MissionItem:
    """The item, if MAVLink can carry it as part of a mission."""
    if item.command in _FENCE_COMMANDS:
        raise InputError(f"this is a geofence (command {item.command}), not a mission")
    if item.command == _RALLY_POINT:
        raise InputError(f"this is a rally point (command {item.command}), not a mission")
    if not 0 <= item.command <= 65535:
        raise InputError(f"command {item.command} is outside 0 to 65535")
    if not 0 <= item.frame <= 255:
        raise InputError(f"frame {item.frame} is outside 0 to 255")
    for value in (*item.params, item.lat_deg, item.lon_deg, item.alt_m):
        if abs(value) > FLOAT32_MAX:
            raise InputError(f"{value} is too large for a 32-bit float")
    if item.frame in _GLOBAL_FRAMES and item.command <= _LAST_NAVIGATION_COMMAND:
        if math.isnan(item.lat_deg) != math.isnan(item.lon_deg):
            raise InputError("only one of latitude and longitude is set")
        if abs(item.lat_deg) > 90:
            raise InputError(f"latitude {item.lat_deg} is outside -90 to 90 degrees")
        if abs(item.lon_deg) > 180:
            raise InputError(f"longitude {item.lon_deg} is outside -180 to 180 degrees")
    return item


def check_count(count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(f"a mission holds at most {MAX_ITEMS} items")


def retargeted(item: MissionItem, rows_by_label: Mapping[float, list[int]]) -> MissionItem:
    """The item, with a jump's target turned from a file's own label into a row from home."""
    if item.command != JUMP:
        return item
    label, *others = item.params
    found = rows_by_label.get(label, [])
    if len(found) != 1:
        reason = f"{len(found)} items have that number" if found else "there is no such item"
        raise InputError(f"the jump goes to item {label:g}, but {reason}")
    return replace(item, params=(float(found[0]), others[0], others[1], others[2]))
