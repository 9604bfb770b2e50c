"""What the common mission commands are called, and what their fields mean."""

import math
from typing import NamedTuple

from groundstation.client.commanding.requests import enum_name
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.tracking.situation import is_placed

WAYPOINT: int = mavlink.MAV_CMD_NAV_WAYPOINT
TAKEOFF: int = mavlink.MAV_CMD_NAV_TAKEOFF
LAND: int = mavlink.MAV_CMD_NAV_LAND
RETURN: int = mavlink.MAV_CMD_NAV_RETURN_TO_LAUNCH
SPLINE: int = mavlink.MAV_CMD_NAV_SPLINE_WAYPOINT
DELAY: int = mavlink.MAV_CMD_NAV_DELAY
LAND_START: int = mavlink.MAV_CMD_DO_LAND_START
JUMP: int = mavlink.MAV_CMD_DO_JUMP
CHANGE_SPEED: int = mavlink.MAV_CMD_DO_CHANGE_SPEED

FRAMES = {
    mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT: "home",
    mavlink.MAV_FRAME_GLOBAL: "sea",
    mavlink.MAV_FRAME_GLOBAL_TERRAIN_ALT: "terrain",
    mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT_INT: "home",
    mavlink.MAV_FRAME_GLOBAL_INT: "sea",
    mavlink.MAV_FRAME_GLOBAL_TERRAIN_ALT_INT: "terrain",
}
"""What an altitude is measured from."""


class Setting(NamedTuple):
    """One of an item's four parameters."""

    slot: int
    label: str
    help: str
    unit: str = ""
    brief: str = ""
    """How its value reads after the command's name, if at all."""
    default: float = 0.0


class CommandInfo(NamedTuple):
    name: str
    settings: tuple[Setting, ...] = ()


_RADIUS = Setting(2, "Radius", "Negative is anticlockwise, and 0 is the vehicle's own", "m")
_TURNS = Setting(0, "Turns", "How often to go round", brief="×{}", default=1)
_TIME = Setting(0, "Time", "How long to circle", "s", "{}", 60)
_AIRSPEED = Setting(
    1,
    "Speed",
    "For the legs that follow: a plane's airspeed. Blank changes nothing",
    "m/s",
    "{}",
    -1,
)
_TARGET = Setting(0, "To item", "It follows that item when rows move", brief="to {}", default=1)
_REPEATS = Setting(1, "Times", "How often to jump; -1 is for ever", brief="×{}", default=1)
COMMANDS = {
    WAYPOINT: CommandInfo("Waypoint"),
    TAKEOFF: CommandInfo("Takeoff"),
    LAND: CommandInfo("Land"),
    LAND_START: CommandInfo("Landing starts"),
    mavlink.MAV_CMD_NAV_LOITER_UNLIM: CommandInfo("Circle for ever", (_RADIUS,)),
    mavlink.MAV_CMD_NAV_LOITER_TURNS: CommandInfo("Circle turns", (_TURNS, _RADIUS)),
    mavlink.MAV_CMD_NAV_LOITER_TIME: CommandInfo("Circle a while", (_TIME, _RADIUS)),
    mavlink.MAV_CMD_NAV_LOITER_TO_ALT: CommandInfo("Circle to height", (_RADIUS._replace(slot=1),)),
    RETURN: CommandInfo("Return"),
    CHANGE_SPEED: CommandInfo("Speed", (_AIRSPEED,)),
    JUMP: CommandInfo("Jump", (_TARGET, _REPEATS)),
}


def command_info(command: int) -> CommandInfo:
    """Any other command goes by its standard name, with all four parameters."""
    if command in COMMANDS:
        return COMMANDS[command]
    settings = tuple(Setting(slot, f"P{slot + 1}", "As MAVLink defines it") for slot in range(4))
    return CommandInfo(enum_name("MAV_CMD", command).capitalize(), settings)


def steers(command: int) -> bool:
    """Whether the mission waits for the command to be flown."""
    return bool(command <= mavlink.MAV_CMD_NAV_LAST)


def has_height(item: MissionItem) -> bool:
    """An altitude of 0, or none, means whatever height the vehicle then has."""
    return 0 < abs(item.alt_m) < math.inf


def takes_place(command: int) -> bool:
    """Whether the command steers to a position and an altitude."""
    return steers(command) and command not in (RETURN, DELAY)


def has_place(item: MissionItem) -> bool:
    """Latitude and longitude both 0, or unset, mean wherever the vehicle then is."""
    return takes_place(item.command) and is_placed(item)


def radius_m(item: MissionItem) -> float | None:
    """Of a circle: negative is anticlockwise, and 0 leaves it to the vehicle. Else None."""
    for setting in command_info(item.command).settings:
        if setting.label == _RADIUS.label:
            radius = item.params[setting.slot]
            return radius if math.isfinite(radius) else 0.0
    return None
