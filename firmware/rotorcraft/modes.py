"""The modes, under ArduCopter's numbers, and the manoeuvre that each one flies."""

from firmware.estimation import health
from firmware.geo import Place
from firmware.records import Refused, Sticks
from firmware.rotorcraft import declare
from firmware.rotorcraft.ground import come_home, land, take_off
from firmware.rotorcraft.guidance import Guide
from firmware.rotorcraft.legs import FOREVER, fly_to, hover
from firmware.rotorcraft.loops import HOVER_THRUST
from firmware.rotorcraft.piloted import HOLD_ALTITUDE, HOLD_POSITION, hold
from firmware.rotorcraft.route import Route

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from firmware.rotorcraft.legs import Manoeuvre

ALTITUDE_HOLD = declare.mode(2, "altitude_hold", "The sticks set the lean and the climb rate.")
MISSION = declare.mode(3, "mission", "Flies the mission, taking off first if need be.")
GUIDED = declare.mode(4, "guided", "Flies to the place that it is given, and hovers there.")
POSITION_HOLD = declare.mode(5, "position_hold", "The sticks set the velocity and the climb rate.")
RETURN = declare.mode(6, "return", "Flies home, and lands.")
LAND = declare.mode(9, "land", "Lands where it is.")
TAKEOFF = declare.mode(12, "takeoff", "Climbs straight up, and then waits in the guided mode.")

IDLE = declare.phase("idle", "Disarmed.")
BY_HAND = declare.phase("hand", "The pilot has the thrust, and no outer loop runs.")

NEED_GPS = (MISSION, GUIDED, POSITION_HOLD, RETURN, TAKEOFF)
_FALLING_MPS, _FALLING_MPS2 = 1.0, 8.0  # the least sink, and the most lift that it feels
_NO_ALTITUDE_M = -1e6


class Modes:
    """`hand_modes` are the vehicle's own, in which no manoeuvre is flown."""

    def __init__(
        self,
        guide: Guide,
        sticks: Sticks,
        route: Route,
        hand_modes: "tuple[int, ...]",
        rotor_is_ready: "Callable[[], bool]",
    ) -> None:
        self._guide = guide
        self._sticks = sticks
        self._route = route
        self._hand_modes = hand_modes
        self._rotor_is_ready = rotor_is_ready
        self._manoeuvre: "Manoeuvre | None" = None
        self.mode = POSITION_HOLD
        self.end_flight()

    def begin_flight(self) -> None:
        guide = self._guide
        self._check(self.mode)
        self.flying, guide.state.swung = True, 0.0
        guide.loops.rest(guide.loops.demand.thrust)
        self._begin()

    def end_flight(self) -> None:
        if self.mode in (RETURN, LAND, TAKEOFF):
            self.mode = POSITION_HOLD
        self.flying = self.finished = False
        self.phase = IDLE
        self.goal: "Place | None" = None  # of the guided mode
        self._takeoff_altitude_m = _NO_ALTITUDE_M
        self._manoeuvre = None
        self._guide.forget_orders()

    def select(self, mode: int) -> None:
        """The mode that is being flown goes on undisturbed."""
        if mode != self.mode:
            self._switch(mode, None)

    def begin_again(self) -> None:
        self._begin()

    def take_off_to(self, altitude_m: float) -> None:
        self._check(TAKEOFF)
        self._takeoff_altitude_m = altitude_m
        self._switch(TAKEOFF, None)

    def go_to(self, place: Place) -> None:
        self._switch(GUIDED, place)

    def step(self, dt: float) -> None:
        """One step of the outer loops."""
        if self.mode == MISSION and self._route.has_changed():
            self._begin()
        if self._manoeuvre:
            if self._guide.loops.demand.grounded:
                self._catch_a_fall()
            self._guide.loops.begin_step(dt)
            try:
                self.phase = next(self._manoeuvre)
            except StopIteration:  # only a landing ends
                self.finished = True

    def _catch_a_fall(self) -> None:
        """What it took for the ground was none: with no switch, a start in a hover looks alike."""
        guide, state = self._guide, self._guide.state
        if (
            not state.on_ground
            and state.climb_mps < -_FALLING_MPS
            and -state.force[2] < _FALLING_MPS2
        ):
            guide.loops.demand.thrust = guide.param[HOVER_THRUST]
            self._begin()

    def _switch(self, mode: int, goal: "Place | None") -> None:
        self._check(mode)
        guide = self._guide
        if mode != self.mode:
            guide.free_the_nose()
        if mode in (RETURN, LAND):  # which a slow descent must not draw out
            guide.speeds.climb_mps = guide.speeds.sink_mps = 0.0
        if self.mode == ALTITUDE_HOLD and self.flying:
            guide.join()
        self.mode, self.goal = mode, goal
        if self.flying:
            self._begin()

    def _check(self, mode: int) -> None:
        if mode not in NEED_GPS + (ALTITUDE_HOLD, LAND) + self._hand_modes:
            raise Refused("Mode refused: there is no mode %d" % mode)
        if mode in NEED_GPS and self.flying and self._guide.state.faults & health.GPS:
            raise Refused("Mode refused: it needs GPS")
        if mode == MISSION:
            self._route.check()

    def _begin(self) -> None:
        guide = self._guide
        self.finished = False
        if self.mode in self._hand_modes:
            self.phase, self._manoeuvre = BY_HAND, None
            return
        if not self._manoeuvre or guide.loops.demand.grounded:
            guide.take_over()
            guide.loops.demand.grounded = guide.state.on_ground
        self._manoeuvre = self._manoeuvre_of(self.mode)

    def _manoeuvre_of(self, mode: int) -> "Manoeuvre":
        guide = self._guide
        guide.item_heading = None
        if mode == MISSION:
            self._route.begin()
            return self._route.fly()
        if mode == RETURN:
            return come_home(guide)
        if mode == LAND:
            return land(guide, None)
        if mode in (GUIDED, TAKEOFF):
            return self._guided(self.goal)
        phase = HOLD_POSITION if mode == POSITION_HOLD else HOLD_ALTITUDE
        return hold(guide, self._rotor_is_ready, self._sticks, phase)

    def _guided(self, goal: "Place | None") -> "Manoeuvre":
        guide = self._guide
        if self.mode == TAKEOFF:
            yield from take_off(guide, self._rotor_is_ready, self._takeoff_altitude_m)
            self.mode = GUIDED
        if goal:
            if guide.loops.demand.grounded:
                yield from take_off(guide, self._rotor_is_ready, goal.altitude_m)
            yield from fly_to(guide, goal)
        yield from hover(guide, FOREVER)
