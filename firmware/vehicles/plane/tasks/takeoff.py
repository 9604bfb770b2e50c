"""The takeoff: roll, rotate, climb out. Below the decision speed it can be rejected."""

from math import radians

from firmware.control.maths import approach, wrap
from firmware.estimation import health
from firmware.geo import Line, Place
from firmware.link import mavlink as mav
from firmware.records import Refused, State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.tasks.climb_out import TAKEOFF_CLIMB, ClimbOut
from firmware.vehicles.plane.tasks.task import STOPPED, Controls, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

TAKEOFF_IDLE = declare.phase("takeoff.idle", "Waiting on the brakes; arming starts the roll.")
TAKEOFF_ROLL = declare.phase("takeoff.roll", "Full power, steering on the centreline.")
ROTATE = declare.phase("takeoff.rotate", "Raising the nose until the wheels leave the ground.")
REJECT = declare.phase("takeoff.reject", "Braking to a stop on the centreline.")

TKOFF_DECIDE = declare.param(
    "TKOFF_DECIDE",
    26,
    1,
    150,
    "m/s",
    "Decision speed: above it, only a dead engine ends a takeoff.",
)
TKOFF_ROTATE = declare.param("TKOFF_ROTATE", 29, 1, 150, "m/s", "Airspeed to raise the nose at.")
TKOFF_PITCH = declare.param("TKOFF_PITCH", 8, 1, 25, "deg", "Pitch to rotate to.")
TKOFF_RUN_MAX = declare.param(
    "TKOFF_RUN_MAX",
    600,
    5,
    5000,
    "m",
    "Reject the takeoff if TKOFF_DECIDE is not reached in this distance.",
)
TKOFF_CROSS_MAX = declare.param(
    "TKOFF_CROSS_MAX", 10, 0.5, 100, "m", "Reject the takeoff if this far off the centreline."
)

ROLL_RUN = declare.readout("TKOFF_RUN", "m", "Distance from the start of the roll.")
ROLL_CROSS = declare.readout("TKOFF_CROSS", "m", "Distance right of the centreline.")

_NEARLY_AHEAD = 0.1  # rad
_ALONG_THE_RUNWAY = 0.35  # rad: more than a working compass is out
_ROTATION_RATE = 0.06  # rad/s
_STALLED_S = 6.0  # a roll that gains no speed for this long has lost its engine
_AIRBORNE_M = 0.5
_TIPPING = 0.4  # rad


class Takeoff(Task):
    def __init__(
        self,
        controls: Controls,
        state: State,
        runway: "Line | None",
        towards: "Place | None",
        height_m: float,
    ) -> None:
        super().__init__(controls, TAKEOFF_ROLL)
        self._planned, self._towards = runway, towards
        here = Place(state.lat, state.lon, state.altitude_m - self.param[air.GEAR_HEIGHT])
        self.runway = Line(here, self._course(state.heading, _NEARLY_AHEAD, state))
        knows_the_way = state.fitted & health.MAG and self.runway.course != state.heading
        self._swung: "float | None" = None if knows_the_way else 0.0  # since the start
        self.climb_out = ClimbOut(controls, TAKEOFF_CLIMB, self.runway, height_m)
        self.steps = {
            TAKEOFF_ROLL: self.roll,
            ROTATE: self.rotate,
            TAKEOFF_CLIMB: self.climb_out.climb,
            REJECT: self.stop,
        }
        self._pitch = state.pitch
        self._best_speed_mps = self._stalled_s = 0.0
        self._committed = False
        self.outputs[air.FLAPS] = self.param[air.TKOFF_FLAPS]
        self.outputs[air.GEAR] = 1.0
        self.outputs[air.WHEEL_BRAKE] = 0.0

    def reject(self, reason: str) -> None:
        if self._committed:
            raise Refused("Too late to reject: past the decision speed")
        if self.phase != REJECT:
            self.controls.say(mav.SEVERITY_WARNING, "Takeoff rejected: " + reason)
            self.phase = REJECT

    def roll(self, state: State, dt: float) -> int:
        self._accelerate(state, dt)
        if state.airspeed_mps >= min(self.param[TKOFF_DECIDE], self.param[TKOFF_ROTATE]):
            self._committed = True
        if self._has_no_power(state, dt):
            return REJECT
        if not self._committed:
            self._check_the_run(state)
        fast_enough = self._committed and state.airspeed_mps >= self.param[TKOFF_ROTATE]
        return ROTATE if fast_enough else self.phase

    def rotate(self, state: State, dt: float) -> int:
        self._pitch = approach(self._pitch, radians(self.param[TKOFF_PITCH]), _ROTATION_RATE * dt)
        self._accelerate(state, dt)
        if self._has_no_power(state, dt):
            return REJECT
        height_m = state.altitude_m - self.runway.place.altitude_m - self.param[air.GEAR_HEIGHT]
        return TAKEOFF_CLIMB if not state.on_ground and height_m > _AIRBORNE_M else ROTATE

    def stop(self, state: State, dt: float) -> int:
        self._steer(state, dt)
        self.cascade.hold_pitch(0.0, state, dt)
        return STOPPED if self.brake_to_rest(0.0, state, dt) else REJECT

    def report(self, state: State, readouts: "array[float]") -> None:
        self.runway.locate(state.lat, state.lon)
        readouts[ROLL_RUN] = -self.runway.to_go_m
        readouts[ROLL_CROSS] = self.runway.cross_track_m

    def _accelerate(self, state: State, dt: float) -> None:
        self.cascade.move_throttle(1.0, dt)
        self.cascade.hold_pitch(self._pitch, state, dt)
        self.cascade.hold_roll(0.0, state, dt)
        self._steer(state, dt)

    def _course(self, heading: float, within: float, state: State) -> float:
        """A compass is some degrees out, so prefer the direction of the mission's runway if the
        aircraft is lined up on it, or else that to a place which lies nearly ahead."""
        runway = self._planned
        if runway and abs(wrap(runway.course - heading)) < _ALONG_THE_RUNWAY:
            runway.locate(state.lat, state.lon)
            if abs(runway.cross_track_m) < self.param[TKOFF_CROSS_MAX] * 2:
                return runway.course
        if self._towards:
            bearing, distance_m = self._towards.approach_from(state.lat, state.lon)
            if distance_m > 100 and abs(wrap(bearing - heading)) < within:
                return bearing
        return heading

    def _steer(self, state: State, dt: float) -> None:
        if self._swung is not None:  # the gyro keeps it straight until GPS has shown the way
            self._swung += state.heading_rate * dt
            course = state.heading - self._swung - self.guidance.skid
            if state.ground_speed_mps > self.param[TKOFF_ROTATE] * 0.6:
                course, self._swung = self._course(course, _NEARLY_AHEAD * 2, state), None
            here = Place(state.lat, state.lon, self.runway.place.altitude_m)
            self.runway = self.climb_out.runway = Line(here, course)
        self.runway.locate(state.lat, state.lon)
        self.guidance.roll_along(self.runway, state, dt)

    def _has_no_power(self, state: State, dt: float) -> bool:
        """An aircraft that cannot gain speed must stop, even past the decision speed."""
        self._stalled_s += dt
        if state.ground_speed_mps > self._best_speed_mps + 0.5:
            self._best_speed_mps = state.ground_speed_mps
            self._stalled_s = 0.0
        if self._stalled_s > _STALLED_S and state.on_ground:
            self._committed = False
            self.reject("not accelerating")
        return self.phase == REJECT

    def _check_the_run(self, state: State) -> None:
        if state.on_ground and abs(state.roll) > _TIPPING:  # more speed would only roll it over
            self.reject("tipping over")
        elif abs(self.runway.cross_track_m) > self.param[TKOFF_CROSS_MAX]:
            self.reject("off the centreline")
        elif -self.runway.to_go_m > self.param[TKOFF_RUN_MAX]:
            self.reject("the run is too long")
