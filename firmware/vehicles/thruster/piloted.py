"""The manual mode: from the pilot's six inputs to the virtual frame's goals, through the aids."""

from math import atan2, cos, radians, sin

from firmware.control.maths import clamp
from firmware.vehicles.thruster import declare
from firmware.vehicles.thruster import translation as linear
from firmware.vehicles.thruster.spatial import (
    ZERO,
    add,
    apply_transposed,
    at_most,
    cross,
    length,
    scale,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.records import State, Sticks
    from firmware.vehicles.thruster.capability import Capability
    from firmware.vehicles.thruster.estimator import Estimator
    from firmware.vehicles.thruster.frame import Frame
    from firmware.vehicles.thruster.spatial import Vector
    from firmware.vehicles.thruster.translation import Translation

COUPLED = declare.phase("manual.coupled", "The velocity follows the nose.")
DECOUPLED = declare.phase("manual.decoupled", "The craft turns, and its velocity stays as it is.")

AID_COUPLED = declare.param(
    "AID_COUPLED", 1, 0, 1, "", "With 1 the sticks ask for a velocity, and with 0 for a push."
)
AID_TURN = declare.param("AID_TURN", 1, 0, 1, "", "1 slows and banks for a coupled turn.")
G_LIMIT_BY = declare.param(
    "G_LIMIT_BY", 0, 0, 1, "", "What the g limit lowers in a turn: 0 the speed, 1 the turn rate."
)
SPEED_LIMIT = declare.param("SPEED_LIMIT", 60, 0.1, 300, "m/s", "The speed at full stick.")
STIFFNESS = declare.param(
    "STIFFNESS",
    1,
    0.3,
    2,
    "",
    "How sharply the loops answer a small input; a full input doubles it.",
)
ROLL_RATE_MAX = declare.param("ROLL_RATE_MAX", 90, 1, 360, "deg/s", "The roll rate at full stick.")
TURN_RATE_MAX = declare.param(
    "TURN_RATE_MAX", 45, 1, 360, "deg/s", "The pitch and yaw rate at full stick."
)
TURN_BANK_MAX = declare.param("TURN_BANK_MAX", 70, 0, 85, "deg", "Turn control's steepest bank.")

_TURN_SHARE = 0.85  # of the force, so that some is left to stop a slide
_BANKING = 2.5  # a second
_LEAST_WEIGHT_MPS2 = 3.0  # with less, it banks as if there were this much


def strafe(sticks: "Sticks") -> "Vector":
    """Ahead, right and down, each from -1 to 1."""
    aux = sticks.aux
    return min(aux[0] + sticks.throttle, 1.0), aux[1], -aux[2]


class Piloted:
    """`fly` sets `rates`, `acceleration` and `stiffness`."""

    def __init__(
        self,
        state: "State",
        sticks: "Sticks",
        param: "array[float]",
        frame: "Frame",
        translation: "Translation",
    ) -> None:
        self._estimate: "Estimator" = state.own
        self._sticks = sticks
        self._param = param
        self._frame = frame
        self._translation = translation
        self.rates: "Vector" = ZERO
        self.acceleration: "Vector" = ZERO
        self.stiffness = 1.0
        self.begin()

    def begin(self) -> None:
        self._bank = self._bank_rate = 0.0  # turn control's, on top of the pilot's own roll
        self._kept: "Vector | None" = None  # the velocity to keep while decoupled

    @property
    def phase(self) -> int:
        return COUPLED if self._param[AID_COUPLED] else DECOUPLED

    def fly(self, able: "Capability", dt: float) -> None:
        sticks, param = self._sticks, self._param
        push = strafe(sticks)
        turning = max(abs(sticks.roll), abs(sticks.pitch), abs(sticks.yaw))
        self.stiffness = param[STIFFNESS] * (1 + turning)
        stiffness = param[STIFFNESS] * (1 + max(max(push), -min(push)))
        full = radians(param[TURN_RATE_MAX])
        pitch, yaw = sticks.pitch * full, sticks.yaw * full
        if self._bank:
            sine, cosine = sin(self._bank), cos(self._bank)
            pitch, yaw = pitch * cosine + yaw * sine, yaw * cosine - pitch * sine

        if param[AID_COUPLED]:
            self._kept = None
            goal, share = self._for_the_turn(at_most(push, 1.0), pitch, yaw, able)
            goal = add(goal, cross(goal, self._frame.error), 1.0)  # from the frame's axes
            ahead = cross(self._frame.rates, self._translation.velocity)
        else:
            goal, share, ahead = self._decoupled(push, stiffness, able), 1.0, ZERO
        roll = sticks.roll * radians(param[ROLL_RATE_MAX])
        roll += self._banking(sticks.yaw * full * share, able, dt)
        self.rates = (roll, pitch * share, yaw * share)
        self.acceleration = self._translation.follow(goal, ahead, stiffness, dt)

    def _for_the_turn(
        self, push: "Vector", pitch: float, yaw: float, able: "Capability"
    ) -> "tuple[Vector, float]":
        """The goal velocity, and the share of the turn rate, that the aids allow."""
        param = self._param
        speed, share = param[SPEED_LIMIT], 1.0
        if not (pitch or yaw):
            return scale(push, speed), share
        forward, moving = push[0] * speed, self._translation.velocity[0]
        if (forward or moving) < 0:  # going backwards, a turn needs the opposite force
            pitch, yaw = -pitch, -yaw
        fastest = speed
        if param[AID_TURN]:
            fastest = self._fastest(pitch, yaw, able.reach[2:])
        if param[linear.AID_G_LIMIT]:
            side, up = (
                param[linear.G_HORIZONTAL] * linear.PER_G,
                param[linear.G_VERTICAL] * linear.PER_G,
            )
            allowed = self._fastest(pitch, yaw, [side, side, up, up])
            if not param[G_LIMIT_BY]:
                fastest = min(fastest, allowed)
            elif abs(moving) > allowed:
                share = max(allowed / abs(moving), 0.02)
                fastest /= share
        return (clamp(forward, -fastest, fastest), push[1] * speed, push[2] * speed), share

    def _fastest(self, pitch: float, yaw: float, most: "list[float]") -> float:
        """The speed that these rates can turn, given the most force right, left, down and up."""
        _, right, down = self._translation.holding if self._param[linear.AID_ANTI_GRAVITY] else ZERO
        across = most[0] - right if yaw > 0 else most[1] + right
        along = most[3] + down if pitch > 0 else most[2] - down
        return max(min(across / (abs(yaw) + 1e-6), along / (abs(pitch) + 1e-6)), 0.0) * _TURN_SHARE

    def _banking(self, yaw: float, able: "Capability", dt: float) -> float:
        """The roll rate that brings the thrusters under the craft to bear on a turn."""
        param, goal = self._param, 0.0
        if yaw and param[AID_TURN] and param[AID_COUPLED] and able.reach[5] > able.reach[2]:
            weight = max(length(self._estimate.gravity), _LEAST_WEIGHT_MPS2)
            most = radians(param[TURN_BANK_MAX])
            goal = clamp(atan2(self._translation.velocity[0] * yaw, weight), -most, most)
        if not goal and abs(self._bank) < 1e-3:
            self._bank = self._bank_rate = 0.0
            return 0.0
        # Within the frame's agility, or the frame would not roll by just what is counted here.
        gap, most = goal - self._bank, 0.5 * able.agility[0]
        top = min(radians(param[ROLL_RATE_MAX]), able.top_rates[0], (most * abs(gap)) ** 0.5)
        change = clamp(gap * _BANKING, -top, top) - self._bank_rate
        self._bank_rate += clamp(change, -most * dt, most * dt)
        self._bank += self._bank_rate * dt
        return self._bank_rate

    def _decoupled(self, push: "Vector", stiffness: float, able: "Capability") -> "Vector":
        """A goal just far enough from the velocity that the loops give the push asked for."""
        param, estimate, velocity = self._param, self._estimate, self._translation.velocity
        if any(push) or not param[linear.AID_ANTI_GRAVITY]:
            self._kept = None
            leads = [
                push[axis]
                * able.reach[2 * axis + (push[axis] < 0)]
                / (stiffness * param[linear.SURGE + 4 * axis] + 0.01)
                for axis in range(3)
            ]
            return at_most(add(velocity, tuple(leads), 1.0), param[SPEED_LIMIT])
        self._kept = at_most(self._kept or estimate.velocity, param[SPEED_LIMIT])
        return apply_transposed(estimate.rotation, self._kept)
