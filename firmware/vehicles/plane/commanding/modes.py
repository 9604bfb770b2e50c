"""The plane's modes, under ArduPlane's numbers, and which task each of them flies."""

from math import atan2, radians, tan

from firmware.geo import Line, Place
from firmware.link import clearances
from firmware.link import mavlink as mav
from firmware.mission.rows import Mission
from firmware.records import Refused, State, Sticks
from firmware.supervisor import under_fence
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.commanding.route import Route
from firmware.vehicles.plane.tasks.climb_out import TAKEOFF_CLIMB, TKOFF_HEIGHT, ClimbOut
from firmware.vehicles.plane.tasks.descent import LAND_GATE, LAND_SLOPE
from firmware.vehicles.plane.tasks.glide import Glide
from firmware.vehicles.plane.tasks.hand_launch import IN_HAND, THROWN, new_takeoff
from firmware.vehicles.plane.tasks.landing import Landing
from firmware.vehicles.plane.tasks.loiter import Loiter
from firmware.vehicles.plane.tasks.navigate import Navigate
from firmware.vehicles.plane.tasks.piloted import MANUAL, STABILISED, Piloted
from firmware.vehicles.plane.tasks.recovery import RECOVER, Recovery, is_upset
from firmware.vehicles.plane.tasks.runway import beside_final, check_capture, find_runway
from firmware.vehicles.plane.tasks.takeoff import TKOFF_RUN_MAX, Takeoff
from firmware.vehicles.plane.tasks.task import DONE, STOPPED, Controls, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.link.link import Link

MODE_MANUAL = declare.mode(0, "manual", "The sticks move the surfaces.")
MODE_STABILISED = declare.mode(5, "stabilised", "The sticks set bank and pitch.")
MODE_NAVIGATE = declare.mode(7, "navigate", "Hold a speed, a heading and a vertical target.")
MODE_MISSION = declare.mode(10, "mission", "Fly the mission, taking off first if on the ground.")
MODE_RETURN = declare.mode(11, "return", "Fly home and circle there.")
MODE_LOITER = declare.mode(12, "loiter", "Circle here.")
MODE_TAKEOFF = declare.mode(13, "takeoff", "Take off straight ahead, then navigate.")
MODE_GUIDED = declare.mode(15, "guided", "Fly to a place that the operator gives, and circle it.")
MODE_LAND = declare.mode(26, "land", "Land on the mission's runway, if it can be captured.")
MODE_TAXI = declare.mode(clearances.MODE_TAXI, "taxi", "Follow a taxi route, among other aircraft.")
MODE_INTERCEPT = declare.mode(51, "intercept", "Hold the heading, join the localizer, and land.")

RETURN_HEIGHT = declare.param(
    "RETURN_HEIGHT", 150, 5, 5000, "m", "Height above home to return and circle at."
)
LAND_RETRIES = declare.param(
    "LAND_RETRIES", 2, 0, 10, "", "How often a mission flies its landing again after a go-around."
)

NO_AIRFIELD = "Refused: it needs flash --part airfield"

_TOUCHDOWN_ZONE_M = 400.0  # at most, past where the takeoff began
_FINAL_GATES = 4.0  # the length of a final of the firmware's own, in LAND_GATE distances
_PILOTED = (MODE_MANUAL, MODE_STABILISED)
_GROUND_MODES = (MODE_MANUAL, MODE_STABILISED, MODE_MISSION, MODE_TAKEOFF, MODE_TAXI)
_AIR_MODES = (MODE_NAVIGATE, MODE_RETURN, MODE_LOITER, MODE_GUIDED, MODE_LAND, MODE_INTERCEPT)


class TaskQueue:
    """The task that flies now, and those that wait for it. A recovery goes before them all."""

    def __init__(self, controls: Controls, state: State) -> None:
        self._controls = controls
        self._state = state
        self.task: "Task | None" = None  # None while disarmed
        self.waiting: "tuple[Task, ...]" = ()
        self.recovery: "Recovery | None" = None
        self._from_a_pilot = False  # the task has yet to fly its first tick after one in the air

    def recover(self, task: Task, dt: float) -> bool:
        """Fly this tick in the task's place, if the aircraft is upset. True if so."""
        state, controls = self._state, self._controls
        if task.phase in (IN_HAND, THROWN):  # no power in the hand, however it is held
            return False
        if not self.recovery:
            if isinstance(task, Piloted) or not is_upset(state, controls, self._from_a_pilot):
                self._from_a_pilot = False
                return False
            self.recovery = Recovery(controls, state)
        if self.recovery.update(state, dt) == RECOVER:
            return True
        if self._from_a_pilot:
            task.begin_here(state)
        self.recovery, self._from_a_pilot = None, False
        controls.cascade.let_go()
        return False

    def fly(self, task: "Task | None", *waiting: Task) -> None:
        """Change at once."""
        if isinstance(self.task, Piloted):
            self._from_a_pilot = not self._state.on_ground
            self._controls.cascade.let_go()
        if self.recovery and (not task or isinstance(task, Piloted)):
            self.recovery = None
            self._controls.cascade.let_go()
        self.task = task
        self.waiting = waiting
        self._controls.cascade.smooth_next()

    def hand_over(self, first: Task, *rest: Task) -> None:
        """Change to tasks that may turn: close to the ground, only after climbing away from it."""
        present = self.task
        climb_out = self._climb_out()
        if not (climb_out and climb_out.is_low(self._state)):
            self.fly(first, *rest)
            return
        if isinstance(present, Landing):
            present.go_around("the mode changed")
        first.keep_above(climb_out.altitude_m)
        self.fly(climb_out if isinstance(present, Piloted) else present, first, *rest)

    def _climb_out(self) -> "ClimbOut | None":
        """How the present task would climb away, if it is one that goes near the ground."""
        present, state = self.task, self._state
        if isinstance(present, (Takeoff, Landing)):
            return present.climb_out
        if isinstance(present, Piloted) and state.home:
            ground_m = state.home.altitude_m if state.ground_m is None else state.ground_m
            ahead = Line(Place(state.lat, state.lon, ground_m), state.course)
            return ClimbOut(self._controls, TAKEOFF_CLIMB, ahead, 0.0)
        return present if isinstance(present, ClimbOut) else None


class Modes(TaskQueue):
    """`airfield/modes.py` extends it, if that part is fitted."""

    has_airfield = False

    def __init__(self, controls: Controls, state: State, sticks: Sticks, mission: Mission) -> None:
        super().__init__(controls, state)
        self._param = controls.cascade.param
        self._sticks = sticks
        self._mission = mission
        self._route = Route(controls, mission)
        self.mode = MODE_MANUAL
        self.departure: "Line | None" = None  # the runway to come back to, if the mission has none
        self._lands_unaided = False
        self.is_coming_down = False  # from anywhere, until another mode is chosen

    def connect(self, link: "Link") -> None:
        """Listen for whatever the modes need."""

    def stop_taxiing(self, reason: str) -> None:
        """If it is."""

    def begin_flight(self) -> None:
        mission = self._mission
        at_landing = mission.current == mission.find(mav.CMD_NAV_LAND, mission.current)
        if mission.current >= mission.count or (at_landing and self._state.on_ground):
            mission.go_to(0)
        self._controls.go_arounds = 0
        self._enter(self.mode)

    def end_flight(self) -> None:
        """Back to manual, so that arming again starts nothing by itself."""
        self.fly(None)
        self.mode = MODE_MANUAL

    def select(self, mode: int) -> None:
        if mode not in _GROUND_MODES and mode not in _AIR_MODES:
            raise Refused("No mode %d" % mode)
        if mode in (MODE_TAXI, MODE_INTERCEPT) and not self.has_airfield:
            raise Refused(NO_AIRFIELD)
        if not self.task:
            self.mode = mode
        elif mode == MODE_LAND != self.mode and self.lands_at_home():
            self.land_from_anywhere()
        elif mode != self.mode:
            self._enter(mode)

    def land_from_anywhere(self) -> None:
        """By the mission's landing sequence, or else by a circle down to a final of its own."""
        if not self.task or self._state.on_ground:
            raise Refused("Landing refused: not in the air")
        self.insist_on_power()
        self.is_coming_down = True
        if self._start_landing_sequence():
            return
        runway = self.field()
        if not runway:
            self.is_coming_down = False
            raise Refused("Landing refused: no runway is known")
        self.mode = MODE_LAND
        self._lands_unaided = True
        self._rejoin(runway)

    def glide(self) -> None:
        self.mode = MODE_LAND
        self.fly(Glide(self._controls, self.field(), self._state))

    def field(self) -> "Line | None":
        """The mission's runway, or else home into the wind on a belly, or else the takeoff's."""
        state, runway = self._state, self._runway()
        if not runway and state.home and self._param[air.LAND_BELLY]:
            return Line(state.home, atan2(-state.wind_east_mps, -state.wind_north_mps))
        return runway or self.departure

    def steering_task(self) -> "Task | None":
        """The task that the operator's targets go to."""
        return self.waiting[0] if self.waiting else self.task

    def update(self, dt: float) -> bool:
        """Fly one tick. True when the flight is over."""
        task = self.task
        if not task or self.recover(task, dt):
            return False
        outcome = task.update(self._state, dt)
        self._follow_up(task, outcome)
        return outcome == STOPPED

    def _follow_up(self, task: Task, outcome: int) -> None:
        route, in_mission = self._route, self.mode == MODE_MISSION
        if outcome == DONE:
            self._go_on(task)
        elif outcome == STOPPED and in_mission and isinstance(task, Landing):
            route.reach()
            route.note_the_rest(self._mission.current)
        elif in_mission and route.has_changed() and not self._state.on_ground:
            self.hand_over(route.start() or self._homeward())
        if in_mission and self.mode == MODE_RETURN and self.lands_at_home():
            self.land_from_anywhere()

    def lands_at_home(self) -> bool:
        return bool(self._param[air.LAND_BELLY]) and not self._runway()

    def _enter(self, mode: int) -> None:
        if self._state.on_ground and mode not in _GROUND_MODES:
            raise Refused("Mode %d needs the aircraft in the air" % mode)
        task: Task
        if mode in _PILOTED:
            phase = MANUAL if mode == MODE_MANUAL else STABILISED
            task = Piloted(self._controls, phase, self._state, self._sticks)
        else:
            self.insist_on_power()
            self._insist_on_rest()
            task = self._automatic_task(mode)
        self.mode = mode
        self._lands_unaided = self.is_coming_down = False
        if isinstance(task, Takeoff):
            self._take_off(task)
        elif mode in _PILOTED or mode in (MODE_LAND, MODE_TAXI):
            self.fly(task)
        else:
            self.hand_over(task)

    def _take_off(self, takeoff: Takeoff) -> None:
        start = takeoff.runway
        ahead_m = min(self._param[TKOFF_RUN_MAX] / 2, _TOUCHDOWN_ZONE_M)
        self.departure = Line(start.point(ahead_m, 0.0, start.place.altitude_m), start.course)
        self.fly(takeoff)

    def insist_on_power(self) -> None:
        """Higher up, the operator may try the engine again."""
        if isinstance(self.task, Glide) and self.task.height_m < self._param[TKOFF_HEIGHT]:
            raise Refused("Mode refused: no engine, and too low")

    def _insist_on_rest(self) -> None:
        if self._state.on_ground and self.task and not isinstance(self.task, Piloted):
            raise Refused("Mode refused: rolling on the runway")

    def _automatic_task(self, mode: int) -> Task:
        controls, state = self._controls, self._state
        if mode == MODE_TAKEOFF:
            if not state.on_ground:
                raise Refused("Takeoff refused: already in the air")
            return new_takeoff(controls, state, self._runway(), None, 0.0)
        if mode == MODE_MISSION:
            task = None if self._route.is_over() else self._route.start()
            if not task:
                raise Refused("Mission refused: nothing left to fly")
            return task
        if mode == MODE_LAND:
            task = self.task
            if isinstance(task, Landing) and task.phase != task.climb_out.phase:
                return task
            return self._landing(self._mission_runway())
        if mode == MODE_NAVIGATE:
            return Navigate(controls, state)
        return self._return() if mode == MODE_RETURN else self._circle_here()

    def _landing(self, runway: Line) -> Landing:
        check_capture(runway, self._state, self._param)
        return Landing(self._controls, runway, self._state)

    def _mission_runway(self) -> Line:
        runway = self._runway()
        if not runway:
            raise Refused("Landing refused: the mission has no land item")
        return runway

    def _runway(self) -> "Line | None":
        return find_runway(self._mission, self._state, self._param)

    def _rejoin(self, runway: Line) -> None:
        controls = self._controls
        controls.speeds.forget()
        final_m = self._param[LAND_GATE] * _FINAL_GATES
        height_m = under_fence(final_m * tan(radians(self._param[LAND_SLOPE])), self._param)
        radius_m = controls.tightest_circle_m(self._state)
        circle = Loiter(controls, beside_final(runway, final_m, radius_m, height_m), -radius_m)
        circle.ends_at_altitude = True
        circle.exit_course = lambda state: runway.course
        self.hand_over(circle, Landing(controls, runway, self._state))

    def _start_landing_sequence(self) -> bool:
        """False if the mission has none that ends in a landing."""
        mission = self._mission
        row = mission.find(mav.CMD_DO_LAND_START)
        if row < 0 or mission.find(mav.CMD_NAV_LAND, row) < 0:
            return False
        mission.go_to(row)
        self.mode = MODE_MISSION
        self.hand_over(self._route.start() or self._homeward())
        return True

    def _after_go_around(self, runway: Line) -> None:
        may_retry = self.mode == MODE_MISSION or self._lands_unaided
        controls = self._controls
        if not may_retry or controls.go_arounds > self._param[LAND_RETRIES]:
            controls.say(mav.SEVERITY_WARNING, "Landing given up: circling")
            controls.go_arounds = 0
            self.mode = MODE_LOITER
            circle = self._circle_here()
            if may_retry:  # the wait may be long
                circle.keep_above(self._return().centre.altitude_m)
            self.fly(circle)
        elif controls.go_arounds > 1 or not self._start_landing_sequence():
            self._rejoin(runway)  # the mission's own approach may be the trouble

    def _return(self) -> Loiter:
        home = self._state.home or self._here()
        altitude_m = home.altitude_m + under_fence(self._param[RETURN_HEIGHT], self._param)
        self._controls.speeds.climb_mps = self._controls.speeds.sink_mps = 0.0
        return Loiter(self._controls, Place(home.lat, home.lon, altitude_m))

    def _homeward(self) -> Loiter:
        self._controls.say(mav.SEVERITY_NOTICE, "Mission complete: returning")
        self.mode = MODE_RETURN
        return self._return()

    def _circle_here(self) -> Loiter:
        return Loiter(self._controls, self._here())

    def _here(self) -> Place:
        return Place(self._state.lat, self._state.lon, self._state.altitude_m)

    def _go_on(self, done: Task) -> None:
        """A task is done: choose the next."""
        if self.waiting:
            self.fly(*self.waiting)
        elif isinstance(done, Landing):
            self._after_go_around(done.runway)
        elif self.mode == MODE_MISSION:
            self.fly(self._route.advance(done) or self._homeward())
        else:
            self.mode = MODE_NAVIGATE
            self.fly(Navigate(self._controls, self._state))
