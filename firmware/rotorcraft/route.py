"""The manoeuvre for each mission item."""

from firmware.link import mavlink as mav
from firmware.mission.item import Item
from firmware.mission.rows import Mission
from firmware.mission.runner import COMMANDS, Runner
from firmware.rotorcraft.ground import come_home, land, take_off
from firmware.rotorcraft.guidance import WP_RADIUS, Guide
from firmware.rotorcraft.legs import FOREVER, curve_to, fly_to, hover, orbit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from firmware.rotorcraft.legs import Manoeuvre

MISSION_COMMANDS = COMMANDS + (
    mav.CMD_NAV_LOITER_TURNS,
    mav.CMD_NAV_LAND,
    mav.CMD_NAV_LOITER_TO_ALT,
    mav.CMD_NAV_SPLINE_WAYPOINT,
    mav.CMD_NAV_DELAY,
    mav.CMD_CONDITION_YAW,
    mav.CMD_DO_SET_ROI,
    mav.CMD_DO_SET_ROI_LOCATION,
    mav.CMD_DO_SET_ROI_NONE,
)
_WAYPOINTS = (mav.CMD_NAV_WAYPOINT, mav.CMD_NAV_SPLINE_WAYPOINT)
_ORBIT_RADII = 10  # for an orbit that names no radius


class Route(Runner):
    def __init__(self, guide: Guide, is_ready: "Callable[[], bool]", mission: Mission) -> None:
        super().__init__(mission, guide.obey)
        self._guide = guide
        self._rotor_is_ready = is_ready
        self._passing = 0j  # the direction through the last waypoint, if it did not stop there

    def fly(self) -> "Manoeuvre":
        """To a landing that no takeoff follows. A mission without one ends in a hover."""
        mission, self._passing = self.mission, 0j
        while not self.is_over():
            item = self.take_up()
            if not item:
                yield from hover(self._guide, 0.0)
                continue
            yield from self._steer(item)
            is_last = item.command == mav.CMD_NAV_RETURN_TO_LAUNCH
            if item.command == mav.CMD_NAV_LAND:
                after = self.following(mav.CMD_NAV_DELAY)
                may_go_on = mission.version > 1 and mission.continues(mission.current)
                is_last = not (may_go_on and after and after.command == mav.CMD_NAV_TAKEOFF)
            self.reach()
            if is_last:
                self.note_the_rest(mission.current)
                return
        mission.say(mav.SEVERITY_NOTICE, "Mission complete")
        yield from hover(self._guide, FOREVER)

    def _steer(self, item: Item) -> "Manoeuvre":
        guide, command = self._guide, item.command
        place = self.place_of(item, guide.place())
        passing, self._passing = self._passing, 0j
        if command == mav.CMD_NAV_DELAY:
            yield from hover(guide, item.number(1))
        elif command == mav.CMD_NAV_RETURN_TO_LAUNCH:
            yield from come_home(guide)
        elif command == mav.CMD_NAV_LAND:
            yield from land(guide, place if item.has_position() else None)
        elif command == mav.CMD_NAV_TAKEOFF:
            yield from take_off(guide, self._rotor_is_ready, place.altitude_m)
            yield from hover(guide, 0.0)
        else:
            if guide.loops.demand.grounded:
                yield from take_off(guide, self._rotor_is_ready, place.altitude_m)
            guide.item_heading = item.yaw()
            yield from self._visit(item, passing)
            guide.item_heading = None

    def _visit(self, item: Item, passing: complex) -> "Manoeuvre":
        guide, command, amount = self._guide, item.command, max(item.number(1), 0.0)
        here = guide.place()
        place = self.place_of(item, here)
        if command == mav.CMD_NAV_LOITER_TURNS and amount:
            radius_m = item.number(3)
            if abs(radius_m) < guide.param[WP_RADIUS]:
                radius_m = guide.param[WP_RADIUS] * _ORBIT_RADII
            yield from orbit(guide, place, radius_m, amount)
            return
        after = self.following() if command in _WAYPOINTS and not amount else None
        onward = self.place_of(after, place) if after and after.command in _WAYPOINTS else None
        arriving = chord = complex(*here.offset(place.lat, place.lon))
        if command == mav.CMD_NAV_SPLINE_WAYPOINT:
            if after and onward:
                origin = here if after.command == command else place
                arriving = complex(*origin.offset(onward.lat, onward.lon))
            yield from curve_to(guide, place, passing or chord, arriving or chord)
        yield from fly_to(guide, place, onward)
        if onward and abs(chord) > guide.param[WP_RADIUS]:
            self._passing = arriving
        elif command == mav.CMD_NAV_LOITER_UNLIM:
            yield from hover(guide, FOREVER)
        else:  # for a step at least, which bounds a tick
            yield from hover(guide, amount * (command != mav.CMD_NAV_LOITER_TO_ALT))
