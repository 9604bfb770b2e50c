"""The outer loops, from where the vehicle should be to how it must lean and lift.

position ▶ velocity ▶ acceleration ▶ roll and pitch
altitude ▶ climb rate ▶ acceleration ▶ thrust
"""

from math import atan, cos, radians, sin, sqrt, tan

from firmware.control.maths import clamp, wrap
from firmware.control.pid import Pid
from firmware.records import GRAVITY, State
from firmware.rotorcraft import declare
from firmware.rotorcraft.bumper import Bumper
from firmware.speed import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

POS_FWD = declare.loop(
    "POS_FWD",
    "Position along the nose",
    gains=(1.3, 0, 0, 1),
    units=("m", "m/s"),
    feeds="VEL_FWD",
    step=1.0,
    chirp=(0.4, 0.05, 1.5, 40),
)
POS_RIGHT = declare.loop(
    "POS_RIGHT",
    "Position across the nose",
    gains=(1.3, 0, 0, 1),
    units=("m", "m/s"),
    feeds="VEL_RIGHT",
    step=1.0,
    chirp=(0.4, 0.05, 1.5, 40),
)
ALTITUDE = declare.loop(
    "ALTITUDE",
    "Altitude",
    gains=(1.5, 0, 0, 1),
    units=("m", "m/s"),
    feeds="CLIMB",
    step=1.0,
    chirp=(0.4, 0.05, 4, 40),
)
VEL_FWD = declare.loop(
    "VEL_FWD",
    "Velocity along the nose",
    gains=(2.9, 1.2, 0.1, 1),
    units=("m/s", "m/s2"),
    feeds="PITCH",
    step=1.0,
    chirp=(1.0, 0.1, 3, 30),
)
VEL_RIGHT = declare.loop(
    "VEL_RIGHT",
    "Velocity across the nose",
    gains=(2.9, 1.2, 0.1, 1),
    units=("m/s", "m/s2"),
    feeds="ROLL",
    step=1.0,
    chirp=(1.0, 0.1, 3, 30),
)
CLIMB = declare.loop(
    "CLIMB",
    "Climb rate",
    gains=(6, 4, 0, 1),
    units=("m/s", "m/s2"),
    feeds="thrust",
    step=0.7,
    chirp=(1.5, 0.2, 8, 25),
)

HOVER_THRUST = declare.param("HOVER_THRUST", 0.22, 0.05, 0.95, "", "The thrust that holds height.")
THRUST_MIN = declare.param(
    "THRUST_MIN", 0.04, 0, 0.9, "", "The least thrust that the loops ask for."
)
THRUST_MAX = declare.param("THRUST_MAX", 0.9, 0.1, 1, "", "The most thrust that the loops ask for.")
TILT_MAX = declare.param("TILT_MAX", 42, 2, 55, "deg", "The steepest lean, except in aerobatics.")
TRIM_ROLL = declare.param("TRIM_ROLL", 0, -20, 20, "deg", "The bank of a hover in calm air.")
TRIM_PITCH = declare.param("TRIM_PITCH", 0, -20, 20, "deg", "The pitch of a hover in calm air.")
DRAG = declare.param(
    "DRAG", 0.3, 0, 5, "1/s", "Deceleration by drag for each m/s of speed, which is fed forward."
)
SPEED_MAX = declare.param("SPEED_MAX", 12, 0.5, 60, "m/s", "The fastest speed over the ground.")
CLIMB_MAX = declare.param("CLIMB_MAX", 3, 0.2, 20, "m/s", "The fastest climb.")
SINK_MAX = declare.param("SINK_MAX", 2, 0.2, 20, "m/s", "The fastest descent.")
TURN_RATE = declare.param("TURN_RATE", 90, 1, 360, "deg/s", "The fastest turn of the nose.")

UPRIGHT = 0.5  # the cosine of the tilt beyond which the rotors cannot hold the height
_CATCH_UP = 1.3  # a loop may ask for this much more speed than a plan may
_PLANNED_PUSH = 0.7  # of the most that the tilt allows
_HEADING_LEASH = 0.8  # rad


class Demand:
    """What the outer loops ask of a vehicle's own."""

    def __init__(self) -> None:
        self.roll = self.pitch = self.heading = 0.0
        self.turn_rate = 0.0  # of that heading
        self.thrust = 0.0  # 0 to 1
        self.grounded = True  # the ground holds the vehicle, and no loop should fight it


class OuterLoops:
    """After `begin_step`, enter each chain once, at any level."""

    def __init__(self, state: State, param: "array[float]") -> None:
        self._state = state
        self._param = param
        self.demand = Demand()
        self.pos_fwd = Pid(POS_FWD, 0.0, 0.0, 5.0)
        self.pos_right = Pid(POS_RIGHT, 0.0, 0.0, 5.0)
        self.altitude = Pid(ALTITUDE, 0.0, 0.0, 5.0)
        self.vel_fwd = Pid(VEL_FWD, 0.0, 0.0, 3.0)
        self.vel_right = Pid(VEL_RIGHT, 0.0, 0.0, 3.0)
        self.climb = Pid(CLIMB, 0.0, 0.0, 2.0)
        self.pids = [
            self.pos_fwd,
            self.pos_right,
            self.altitude,
            self.vel_fwd,
            self.vel_right,
            self.climb,
        ]
        self.dt = 0.0
        self.contact = 0.0  # 0 to 1: how far a descent has eased off, for ground that it feels
        self.nose = self._to_nose = 1 + 0j
        self._velocity = 0j
        self._gained = 0j  # velocity, since the last step
        self._bumper = Bumper(state)
        self._knock = self._wind = 0j
        self._climb_mps = self._last_climb_mps = 0.0
        self.retune()

    def retune(self) -> None:
        param = self._param
        self._trim = complex(-radians(param[TRIM_PITCH]), radians(param[TRIM_ROLL]))
        self.tilt_max = radians(param[TILT_MAX])
        self.turn_rate_max = radians(param[TURN_RATE])
        speed, push = param[SPEED_MAX] * _CATCH_UP, GRAVITY * tan(self.tilt_max)
        self.pos_fwd.limit(-speed, speed)
        self.pos_right.limit(-speed, speed)
        self.vel_fwd.limit(-push, push)
        self.vel_right.limit(-push, push)
        self.altitude.limit(-param[SINK_MAX] * _CATCH_UP, param[CLIMB_MAX] * _CATCH_UP)
        self._thrust_per_mps2 = scale = param[HOVER_THRUST] / GRAVITY
        low, high = param[THRUST_MIN] / scale - GRAVITY, param[THRUST_MAX] / scale - GRAVITY
        self.climb.limit(min(low, 0.0), max(high, 0.0))

    @native
    def begin_step(self, dt: float) -> None:
        state, forward, right = self._state, self.vel_fwd, self.vel_right
        self.dt = dt
        nose = complex(cos(state.heading), sin(state.heading))
        # The integrators hold the lean into the wind, which does not turn with the nose.
        self._to_nose = to_nose = 1.0 / nose
        self._wind = wind = complex(forward.i, right.i) * self.nose
        wind *= to_nose
        forward.i, right.i = wind.real, wind.imag
        self.nose = nose
        self._knock = self._bumper.knock(nose, dt)
        velocity = complex(state.north_mps, state.east_mps)
        self._gained, self._velocity = velocity - self._velocity, velocity
        self._last_climb_mps, self._climb_mps = self._climb_mps, state.climb_mps
        self.climb.integrating = upright = state.down[2] > UPRIGHT
        forward.integrating = right.integrating = upright and not state.on_ground
        if not upright:  # the shortest way back to level decides the heading
            self.demand.heading = state.heading

    def follow_swing(self) -> None:
        """The heading was found or put right. The nose and the lean stay as they really are."""
        angle, self._state.swung = self._state.swung, 0.0
        self.demand.heading = wrap(self.demand.heading + angle)
        self.nose *= complex(cos(angle), sin(angle))

    def take_over(self) -> None:
        """Go on from the present heading, and from the thrust that the demand holds."""
        state, climb = self._state, self.climb
        self.demand.heading = state.heading
        self.demand.grounded, self.contact = False, 0.0
        self._bumper.forget()
        self._velocity = complex(state.north_mps, state.east_mps)
        self._climb_mps = state.climb_mps
        if state.down[2] > UPRIGHT:
            climb.resume(self.demand.thrust * state.down[2] / self._thrust_per_mps2 - GRAVITY)

    def rest(self, thrust: float) -> None:
        """On the ground: no loop runs, and none keeps anything for the next flight."""
        demand = self.demand
        demand.grounded = True
        demand.thrust = thrust
        demand.heading, demand.turn_rate = self._state.heading, 0.0
        self.lean(0j)
        for pid in self.pids:
            pid.i = 0.0

    @native
    def hold_position(
        self, target: complex, here: complex, velocity: complex, push: complex
    ) -> None:
        """`velocity` and the acceleration `push` are the target's own."""
        to_nose, dt = self._to_nose, self.dt
        push = (push + velocity * self._param[DRAG]) * to_nose
        target, here, velocity = target * to_nose, here * to_nose, velocity * to_nose
        moving = self._velocity * to_nose
        gaining = self._gained * to_nose / dt
        ahead, aside = moving.real, moving.imag
        forward = self.pos_fwd.update(target.real, here.real, dt, rate=ahead, ahead=velocity.real)
        right = self.pos_right.update(target.imag, here.imag, dt, rate=aside, ahead=velocity.imag)
        forward = self.vel_fwd.update(forward, ahead, dt, rate=gaining.real, ahead=push.real)
        right = self.vel_right.update(right, aside, dt, rate=gaining.imag, ahead=push.imag)
        push = complex(forward, right)
        size = abs(push) + 1e-6
        self.lean(push * (min(atan(size / GRAVITY), self.tilt_max) / size))

    def way_off_a_wall(self, here: complex, lag_m: float) -> complex:
        """A unit vector, or zero where none is felt. The integrators stop leaning on it."""
        pressure = self._bumper.pressure(here, lag_m, self._wind)
        if pressure:
            wind = (self._wind + pressure) * self._to_nose
            self.vel_fwd.i, self.vel_right.i = wind.real, wind.imag
        push = self._knock or pressure
        return push and push / abs(push)

    def spare_push(self, direction: complex, velocity: complex) -> float:
        """The acceleration that way which the wind and the drag leave, less a reserve for gusts."""
        taken = (self._wind + velocity * self._param[DRAG]) / direction
        most = self.vel_fwd.high * _PLANNED_PUSH
        return sqrt(max(most * most - taken.imag * taken.imag, 0.0)) - taken.real

    def lean(self, angle: complex) -> None:
        """Forward and to the right, from the attitude of a hover."""
        angle += self._trim
        self.demand.pitch, self.demand.roll = -angle.real, angle.imag

    @native
    def hold_altitude(self, altitude_m: float, climb_mps: float, push: float) -> None:
        state, dt, climbing = self._state, self.dt, self._climb_mps
        climb_mps = self.altitude.update(
            altitude_m, state.altitude_m, dt, rate=climbing, ahead=climb_mps
        )
        gaining = (climbing - self._last_climb_mps) / dt
        lift = GRAVITY + self.climb.update(climb_mps, climbing, dt, rate=gaining, ahead=push)
        # Only a share of the thrust points up. Past a steep tilt it does more harm than good.
        up = state.down[2]
        lift = lift / up if up > UPRIGHT else lift * up / (UPRIGHT * UPRIGHT)
        param = self._param
        self.demand.thrust = clamp(
            lift * self._thrust_per_mps2, param[THRUST_MIN], param[THRUST_MAX]
        )

    def turn_to(self, heading: float) -> None:
        most = self.turn_rate_max
        self.turn(clamp(2 * wrap(heading - self.demand.heading), -most, most))

    def turn(self, rate: float) -> None:
        demand, heading = self.demand, self._state.heading
        demand.turn_rate = rate
        if rate or abs(demand.heading - heading) > _HEADING_LEASH:
            ahead = wrap(demand.heading + rate * self.dt - heading)
            demand.heading = wrap(heading + clamp(ahead, -_HEADING_LEASH, _HEADING_LEASH))
