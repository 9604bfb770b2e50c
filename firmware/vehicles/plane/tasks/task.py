"""A task is one job of flying, such as a takeoff or a leg. Modes are made of tasks."""

from math import cos, sin, sqrt

from firmware.control.maths import approach, clamp
from firmware.control.pid import Pid
from firmware.mission.targets import Speeds
from firmware.records import State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.control.cascade import Cascade
from firmware.vehicles.plane.control.gale import Gale
from firmware.vehicles.plane.control.guidance import Guidance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable

    from firmware.params import Params

# fmt: off
TAXI = declare.loop(
    "TAXI", "Ground speed to throttle, or below zero to brakes; feeds acceleration forward",
    (0.25, 0.04, 0.0, 0.15), ("m/s", ""), "throttle", step=1.0, chirp=(0.11, 0.02, 3.0, 300))
# fmt: on

TAXI_SPEED = declare.param("TAXI_SPEED", 8, 0.5, 15, "m/s", "Ground speed on a straight taxiway.")
TAXI_THROTTLE = declare.param("TAXI_THROTTLE", 0.6, 0.05, 1, "", "Most throttle while taxiing.")

# What a step returns in place of the next phase.
DONE = -1  # go on to whatever follows
STOPPED = -2  # at rest on the ground: the flight is over

_LEVEL = 0.06  # rad of bank
_NOSING_OVER = 0.1  # rad below both level and its command, as a tail-dragger's brakes tip it
_STEADY_MPS2 = 0.1
_STALL_MARGIN = 1.2


class Controls:
    """What every task flies with."""

    def __init__(
        self, cascade: Cascade, params: "Params", say: "Callable[[int, str], None]"
    ) -> None:
        self.params = params
        self.cascade = cascade
        self.gale = Gale(cascade, say)
        self.guidance = Guidance(cascade, self.gale)
        self.say = say
        self.speeds = Speeds()  # the operator's or the mission's
        self.go_arounds = 0  # since the flight began, or a landing was given up
        self.ground_error_m = 0.0  # how much higher a landing with no rangefinder has found it
        self.taxi = Pid(TAXI, -1.0, 1.0, 5.0)
        cascade.loops.append(self.taxi)

    def cruise_speed(self) -> float:
        param, speed_mps = self.cascade.param, self.speeds.level_mps
        if speed_mps:
            return clamp(speed_mps, param[air.SPEED_MIN], param[air.SPEED_MAX])
        return param[air.SPEED_CRUISE]

    def tightest_circle_m(self, state: State) -> float:
        """The radius that can be held at the cruise speed, also downwind, with bank to spare."""
        true_mps = self.cruise_speed() * (state.true_airspeed_mps + 1) / (state.airspeed_mps + 1)
        return self.cascade.turn_radius_m(true_mps) * 1.3

    def cruise_at(self, altitude_m: float, climb_mps: float, state: State, dt: float) -> None:
        """Hold an altitude away from the runway, within any climb or descent that was ordered."""
        loop, speeds = self.cascade.altitude, self.speeds
        if speeds.climb_mps or speeds.sink_mps:
            low, high = loop.low, loop.high
            loop.low, loop.high = -speeds.vertical(False, -low), speeds.vertical(True, high)
            self.cascade.hold_altitude(altitude_m, climb_mps, state, dt)
            loop.low, loop.high = low, high  # a landing needs them whole
        else:
            self.cascade.hold_altitude(altitude_m, climb_mps, state, dt)

    def _airspeed_for(self, ground_mps: float, state: State) -> float:
        """On the present course. It keeps well clear of the stall, whatever the tailwind."""
        param, course = self.cascade.param, state.course
        north = ground_mps * cos(course) - state.wind_north_mps
        east = ground_mps * sin(course) - state.wind_east_mps
        indicated = (state.airspeed_mps + 1) / (state.true_airspeed_mps + 1)
        least_mps = min(param[air.SPEED_MIN] * _STALL_MARGIN, param[air.SPEED_CRUISE])
        return clamp(sqrt(north * north + east * east) * indicated, least_mps, param[air.SPEED_MAX])

    def cruise(self, state: State, dt: float) -> None:
        """What all phases share away from the runway: speed held, ball centred, gear up."""
        cascade = self.cascade
        if self.speeds.is_over_ground:
            cascade.hold_speed(self._airspeed_for(self.speeds.level_mps, state), state, dt)
        else:
            cascade.hold_speed(self.cruise_speed(), state, dt)
        cascade.hold_sideslip(0.0, state, dt)
        cascade.clean_up(state, dt)

    def hold_ground_speed(
        self, speed_mps: float, accel_mps2: float, state: State, dt: float
    ) -> None:
        """On the wheels, with throttle or brakes. `accel_mps2` is how fast the target changes."""
        loop, outputs, param = self.taxi, self.cascade.outputs, self.cascade.param
        if not loop.active:
            loop.limit(-param[air.BRAKE_MAX], param[TAXI_THROTTLE])
            loop.engage(outputs[air.THROTTLE] - min(outputs[air.WHEEL_BRAKE], -loop.low))
        # The integrator is the throttle's trim, to which speeding up and braking are no guide.
        loop.integrating = accel_mps2 < _STEADY_MPS2
        if loop.i < 0:
            loop.i = 0.0
        power = loop.update(
            speed_mps, state.ground_speed_mps, dt, rate=state.acceleration_mps2, ahead=accel_mps2
        )
        outputs[air.THROTTLE] = max(power, 0.0)
        outputs[air.WHEEL_BRAKE] = max(-power, 0.0)


class Task:
    """Has a step for each of its phases. A step flies one tick, and returns the next phase."""

    def __init__(self, controls: Controls, phase: int) -> None:
        self.controls = controls
        self.cascade = controls.cascade
        self.guidance = controls.guidance
        self.param = controls.cascade.param
        self.outputs = controls.cascade.outputs
        self.phase = phase
        self.steps: "dict[int, Callable[[State, float], int]]" = {}

    def update(self, state: State, dt: float) -> int:
        self.controls.gale.update(state, dt)
        following = self.steps[self.phase](state, dt)
        if following >= 0 and following != self.phase:
            self.phase = following
            self.cascade.smooth_next()
        return following

    def keep_above(self, altitude_m: float) -> None:
        """It was begun near the ground: if it holds that altitude, hold this one instead."""

    def begin_here(self, state: State) -> None:
        """It was begun in an upset: if it holds what it found there, hold this instead."""

    def report(self, state: State, readouts: "array[float]") -> None:
        """Fill in this task's readouts."""

    def brake_to_rest(self, bank: float, state: State, dt: float) -> bool:
        """Throttle closed, wings at this bank, brakes on. True once at rest."""
        outputs = self.outputs
        outputs[air.THROTTLE] = outputs[air.FLAPS] = 0.0
        outputs[air.SPEED_BRAKE] = 1.0
        # Braking with a main wheel in the air would tip the aircraft over the other.
        settled = state.on_ground and (abs(state.roll) < _LEVEL or state.ground_speed_mps < 10)
        lowest = min(self.cascade.pitch.target, 0.0) - _NOSING_OVER
        if state.pitch < lowest and not state.gyro_gap_s:
            settled, outputs[air.WHEEL_BRAKE] = False, 0.0
        brake = self.param[air.BRAKE_MAX] if settled else 0.0
        outputs[air.WHEEL_BRAKE] = approach(outputs[air.WHEEL_BRAKE], brake, dt * 0.5)
        self.cascade.hold_roll(bank, state, dt)
        return state.on_ground and state.ground_speed_mps < 0.6  # the estimate is never quite still
