"""The task for each mission item."""

from firmware.geo import Place
from firmware.link import mavlink as mav
from firmware.mission.item import Item
from firmware.mission.rows import Mission
from firmware.mission.runner import COMMANDS, Runner
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane.tasks.hand_launch import new_takeoff
from firmware.vehicles.plane.tasks.landing import Landing
from firmware.vehicles.plane.tasks.leg import Leg
from firmware.vehicles.plane.tasks.loiter import Loiter
from firmware.vehicles.plane.tasks.runway import find_runway
from firmware.vehicles.plane.tasks.takeoff import Takeoff
from firmware.vehicles.plane.tasks.task import Controls, Task

MISSION_COMMANDS = COMMANDS + (
    mav.CMD_NAV_LOITER_TURNS,
    mav.CMD_NAV_LAND,
    mav.CMD_NAV_LOITER_TO_ALT,
)
_GROUND_LEVEL_M = 10.0  # no plane is meant to pass a waypoint lower


class Route(Runner):
    def __init__(self, controls: Controls, mission: Mission) -> None:
        super().__init__(mission, self._obey_item)
        mission.ground_level_m = _GROUND_LEVEL_M
        self._controls = controls
        self._from: "Place | None" = None
        self._reaching: "Task | None" = None  # the task that ends with the current item reached

    def start(self) -> "Task | None":
        """The task for the mission's current item, flown from where the aircraft is."""
        self.begin()
        self._from = None
        return self._next_task()

    def advance(self, done: Task) -> "Task | None":
        """The task after this one, or None at the mission's end."""
        mission = self.mission
        if self.has_changed():
            return self.start()
        if isinstance(done, Leg) and done.has_missed(mission.state):
            mission.say(mav.SEVERITY_INFO, "Item %d: circling to its height" % mission.current)
            self._reaching = loiter = self._circle(done.line.place, 0.0)
            loiter.ends_at_altitude = True
            return loiter
        if done is self._reaching:
            self.reach()
        return self._next_task()

    def _obey_item(self, item: Item) -> bool:
        return item.command == mav.CMD_DO_CHANGE_SPEED and self._controls.speeds.change(item)

    def _next_task(self) -> "Task | None":
        state, self._reaching = self.mission.state, None
        item = self.take_up()
        while state.on_ground and not (item or self.is_over()):  # where a long tick does no harm
            item = self.take_up()
        if item and state.on_ground:
            return self._takeoff(item)
        if item and item.command == mav.CMD_NAV_RETURN_TO_LAUNCH:
            self.note_the_rest(self.mission.current + 1)
            return None
        if item and item.command == mav.CMD_NAV_TAKEOFF:
            self.pass_over("in the air already")
        elif item:
            self._reaching = self._task_for(item)
            return self._reaching
        if self.is_over():
            return None
        pause = Loiter(self._controls, Place(state.lat, state.lon, state.altitude_m))
        pause.seconds = 0.0  # the walk goes on in a tick or two
        return pause

    def _takeoff(self, item: Item) -> Takeoff:
        """A mission with no takeoff item gets one all the same."""
        state, param, place = self.mission.state, self._controls.cascade.param, self.place_of(item)
        is_item = item.command == mav.CMD_NAV_TAKEOFF
        height_m = (place.altitude_m - state.altitude_m + param[air.GEAR_HEIGHT]) * is_item
        runway = find_runway(self.mission, state, param)
        takeoff = new_takeoff(self._controls, state, runway, place, height_m)
        self._reaching = takeoff if is_item else None
        return takeoff

    def _task_for(self, item: Item) -> "Task | None":
        controls, state, command = self._controls, self.mission.state, item.command
        place = self.place_of(item)
        if command == mav.CMD_NAV_LAND:
            runway = find_runway(self.mission, state, controls.cascade.param)
            return Landing(controls, runway, state) if runway else None
        if command == mav.CMD_NAV_WAYPOINT:
            start, self._from = self._from or Place(state.lat, state.lon, state.altitude_m), place
            return Leg(controls, start, place, self._onward(place))
        loiter = self._circle(place, item.number(2 if command == mav.CMD_NAV_LOITER_TO_ALT else 3))
        if command == mav.CMD_NAV_LOITER_TIME:
            loiter.seconds = item.number(1)
        elif command == mav.CMD_NAV_LOITER_TURNS:
            loiter.turns = item.number(1)
        loiter.ends_at_altitude = command != mav.CMD_NAV_LOITER_UNLIM
        return loiter

    def _circle(self, place: Place, radius_m: float) -> Loiter:
        loiter, onward = Loiter(self._controls, place, radius_m), self._onward(place)
        self._from = None
        if onward:
            loiter.exit_course = lambda state: onward.approach_from(state.lat, state.lon)[0]
        return loiter

    def _onward(self, place: Place) -> "Place | None":
        """Where the mission goes from there, if it goes elsewhere."""
        item = self.following(mav.CMD_NAV_TAKEOFF)
        onward = self.place_of(item, place) if item else place
        return onward if onward.approach_from(place.lat, place.lon)[1] > 1 else None
