"""Fly to a place and circle it: the loiter, return and guided modes, and a mission's holds."""

from math import pi

from firmware.control.maths import wrap
from firmware.geo import Place
from firmware.link import mavlink as mav
from firmware.records import State
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.tasks.task import DONE, Controls, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable

TRANSIT = declare.phase("loiter.transit", "On the way to the circle.")
CIRCLE = declare.phase("loiter.circle", "Circling.")

LOITER_RADIUS = declare.param(
    "LOITER_RADIUS", 600, -20000, 20000, "m", "Radius of a circle; negative is anticlockwise."
)

LOITER_DIST = declare.readout("LOITER_DIST", "m", "Distance to the circle's centre.")

_AT_ALTITUDE_M = 5.0


class Loiter(Task):
    """It circles for ever, or until the ends that are set are met. It leaves on `exit_course`."""

    def __init__(self, controls: Controls, centre: Place, radius_m: float = 0.0) -> None:
        super().__init__(controls, TRANSIT)
        self.steps = {TRANSIT: self.transit, CIRCLE: self.circle}
        self.centre = centre
        self._radius_m = radius_m
        self.seconds: "float | None" = None
        self.turns: "float | None" = None
        self.ends_at_altitude = False
        self.exit_course: "Callable[[State], float] | None" = None
        self.roll_in_s = 0.0  # for which it first banks fully, whatever the circle asks
        self._waited = 0.0  # turns
        self._nearest_m, self._fruitless = 1e9, 0.0  # to its altitude, and the turns since

    def move_to(self, centre: Place, radius_m: float) -> None:
        self.centre = centre
        self._radius_m = radius_m
        self.phase = TRANSIT

    def keep_above(self, altitude_m: float) -> None:
        self.centre.altitude_m = max(self.centre.altitude_m, altitude_m)

    def transit(self, state: State, dt: float) -> int:
        radius_m = self._radius(state)
        if self.roll_in_s > 0:
            self.roll_in_s -= dt
            bank = self.cascade.heading.high
            self.controls.cruise_at(self.centre.altitude_m, 0.0, state, dt)
            self.cascade.hold_roll(bank if radius_m > 0 else -bank, state, dt)
            self.controls.cruise(state, dt)
            return TRANSIT
        return CIRCLE if self._fly(radius_m, state, dt) < abs(radius_m) * 0.2 else TRANSIT

    def circle(self, state: State, dt: float) -> int:
        radius_m = self._radius(state)
        self._fly(radius_m, state, dt)
        hovers = self.controls.gale.blows  # then a turn counts by the way through the air
        speed_mps = state.true_airspeed_mps if hovers else state.ground_speed_mps
        turned = speed_mps * dt / (2 * pi * abs(radius_m))
        if self.seconds is not None:
            self.seconds -= dt
            is_over = self.seconds <= 0
        elif self.turns is not None:
            self.turns -= turned
            is_over = self.turns <= 0
        else:
            is_over = self.ends_at_altitude
        if is_over and self.ends_at_altitude and not self._waited:
            is_over = self._is_done_climbing(state, turned)
        if is_over and self.exit_course:
            self._waited += turned  # a place inside the circle never comes ahead
            is_over = abs(wrap(self.exit_course(state) - state.course)) < 0.2 or self._waited > 1.2
        return DONE if is_over else CIRCLE

    def report(self, state: State, readouts: "array[float]") -> None:
        readouts[LOITER_DIST] = self.centre.approach_from(state.lat, state.lon)[1]

    def _is_done_climbing(self, state: State, turned: float) -> bool:
        """It is at its altitude, or two turns have brought it no nearer."""
        off_m = abs(state.altitude_m - self.centre.altitude_m)
        self._fruitless += turned
        if off_m < self._nearest_m - 1:
            self._nearest_m, self._fruitless = off_m, 0.0
        if self._fruitless > 2:
            self.controls.say(mav.SEVERITY_WARNING, "Height given up: %.0f m off" % off_m)
        return off_m < _AT_ALTITUDE_M or self._fruitless > 2

    def _radius(self, state: State) -> float:
        radius_m = self._radius_m or self.param[LOITER_RADIUS]
        least_m = self.controls.tightest_circle_m(state)
        return max(radius_m, least_m) if radius_m >= 0 else min(radius_m, -least_m)

    def _fly(self, radius_m: float, state: State, dt: float) -> float:
        self.controls.cruise_at(self.centre.altitude_m, 0.0, state, dt)
        outside_m = self.guidance.circle(self.centre, radius_m, state, dt)
        self.controls.cruise(state, dt)
        return outside_m
