"""The operator's commands to a vehicle that hovers."""

from firmware.geo import Place
from firmware.link import mavlink as mav
from firmware.mission.item import Item
from firmware.records import Refused
from firmware.rotorcraft import modes as mode
from firmware.rotorcraft.guidance import Guide
from firmware.rotorcraft.loops import SPEED_MAX

MODE_COMMANDS = {
    mav.CMD_NAV_TAKEOFF: mode.TAKEOFF,
    mav.CMD_NAV_RETURN_TO_LAUNCH: mode.RETURN,
    mav.CMD_NAV_LOITER_UNLIM: mode.POSITION_HOLD,
    mav.CMD_MISSION_START: mode.MISSION,
    mav.CMD_NAV_LAND: mode.LAND,
    mav.CMD_DO_LAND_START: mode.LAND,
}
_LOWEST_M = 0.5
_CEILING_M = 10000


def carry_out(item: Item, modes: mode.Modes, guide: Guide) -> bool:
    """False if the command is not one of these."""
    command = item.command
    if command == mav.CMD_NAV_TAKEOFF:
        _take_off(item, modes, guide)
    elif command in MODE_COMMANDS:
        modes.select(MODE_COMMANDS[command])
    elif command == mav.CMD_DO_PAUSE_CONTINUE:
        modes.select(mode.MISSION if item.number(1) else mode.POSITION_HOLD)
    elif command == mav.CMD_DO_REPOSITION:
        if not item.is_placeable():
            raise Refused("Guided refused: position or frame out of range")
        here = _here(modes, guide)
        _go_to(item.place(guide.state.home or here, here), modes, guide)
        if item.number(1) > 0:
            guide.speeds.level_mps = item.number(1)
    elif command == mav.CMD_DO_CHANGE_ALTITUDE:
        here = modes.goal or _here(modes, guide)
        if not item.params[0]:  # which an item would take for the present one
            _check_height(0.0)
        order = Item(command, (), 0, 0, item.params[0], int(item.number(2)))
        _go_to(order.place(guide.state.home or here, here), modes, guide)
    elif command == mav.CMD_DO_CHANGE_SPEED:
        guide.speeds.command(item, 0, guide.param[SPEED_MAX])
    else:
        return guide.obey(item)
    return True


def _take_off(item: Item, modes: mode.Modes, guide: Guide) -> None:
    """As in ArduCopter, the altitude is a height above home whatever the frame."""
    home, height_m = guide.state.home, item.altitude_m
    if home and height_m and height_m == height_m:
        _check_height(height_m)
        modes.take_off_to(home.altitude_m + height_m)
    else:
        modes.select(mode.TAKEOFF)


def _here(modes: mode.Modes, guide: Guide) -> Place:
    if not modes.flying:
        raise Refused("Guided refused: not armed")
    state = guide.state
    return Place(state.lat, state.lon, state.altitude_m)


def _go_to(place: Place, modes: mode.Modes, guide: Guide) -> None:
    _check_height(place.altitude_m - (guide.state.home or place).altitude_m)
    modes.go_to(place)


def _check_height(height_m: float) -> None:
    if not _LOWEST_M <= height_m <= _CEILING_M:
        raise Refused("Height above home must be %g to %g" % (_LOWEST_M, _CEILING_M))
