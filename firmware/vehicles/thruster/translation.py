"""The velocity loops, anti-gravity, and the g limit's last word on the force."""

from math import copysign, sqrt

from firmware.control.maths import clamp
from firmware.control.pid import Pid
from firmware.records import GRAVITY
from firmware.vehicles.thruster import declare
from firmware.vehicles.thruster.spatial import ZERO, add, apply_transposed, cross, scale

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.records import State
    from firmware.vehicles.thruster.estimator import Estimator
    from firmware.vehicles.thruster.spatial import Vector

_SPEED = ((1.5, 0.0, 0.0, 1.0), ("m/s", "m/s2"), "thrusters", 2.0, (1.0, 0.1, 5.0, 30.0))
SURGE = declare.loop("SURGE", "Primary control of the velocity ahead", *_SPEED)
SWAY = declare.loop("SWAY", "Primary control of the velocity to the right", *_SPEED)
HEAVE = declare.loop("HEAVE", "Primary control of the velocity downwards", *_SPEED)

AID_ANTI_GRAVITY = declare.param(
    "AID_ANTI_GRAVITY", 1, 0, 1, "", "1 cancels gravity and any other steady force."
)
AID_G_LIMIT = declare.param(
    "AID_G_LIMIT", 1, 0, 1, "", "1 keeps the load within G_VERTICAL and G_HORIZONTAL."
)
G_VERTICAL = declare.param("G_VERTICAL", 3, 0.1, 50, "g", "The most load up or down the craft.")
G_HORIZONTAL = declare.param(
    "G_HORIZONTAL", 2, 0.1, 50, "g", "The most load ahead, astern or sideways."
)

PER_G = GRAVITY * 0.97  # the thrusters are not quite as rated

_MOST = 100.0  # m/s2
_SLACK = 1.06  # on the limit's square: just what `PER_G` keeps back


class Translation:
    """All its vectors are in body axes."""

    def __init__(self, state: "State", param: "array[float]") -> None:
        self._state = state
        self._param = param
        self._estimate: "Estimator" = state.own
        self.loops = [Pid(loop, -_MOST, _MOST, 10.0) for loop in (SURGE, SWAY, HEAVE)]
        self.velocity: "Vector" = ZERO
        self.holding: "Vector" = ZERO  # the force that would cancel gravity
        self.goal: "Vector" = ZERO

    def look(self, lead_s: float) -> None:
        """The thrust comes `lead_s` late, and by then a turning craft finds gravity elsewhere."""
        estimate = self._estimate
        self.velocity = apply_transposed(estimate.rotation, estimate.velocity)
        gravity = apply_transposed(estimate.rotation, estimate.gravity)
        self.holding = scale(add(gravity, cross(gravity, self._state.body_rates), lead_s), -1.0)

    def follow(self, goal: "Vector", ahead: "Vector", stiffness: float, dt: float) -> "Vector":
        """The acceleration that takes up the goal velocity. `ahead` is fed forward."""
        self.goal = goal
        (surge, sway, heave), velocity = self.loops, self.velocity
        return (
            surge.update(goal[0], velocity[0], dt, ahead=ahead[0], scale=stiffness),
            sway.update(goal[1], velocity[1], dt, ahead=ahead[1], scale=stiffness),
            heave.update(goal[2], velocity[2], dt, ahead=ahead[2], scale=stiffness),
        )

    def within_g_limit(self, steady: "Vector", wanted: "Vector") -> "tuple[Vector, Vector]":
        """How much of a steady load is allowed, and what may be added to that."""
        vertical, horizontal = self._param[G_VERTICAL] * PER_G, self._param[G_HORIZONTAL] * PER_G
        x, y, z = _within(add(steady, wanted, 1.0), vertical, horizontal)
        steady = _within(steady, vertical, horizontal)
        # A slow thruster still pushes when a quick one has begun, so each waits for the other.
        felt_x, felt_y, _ = self._state.force
        x, y = _beside(x, felt_y, horizontal), _beside(y, felt_x, horizontal)
        return steady, add((x, y, z), steady, -1.0)


def _within(load: "Vector", vertical: float, horizontal: float) -> "Vector":
    x, y, z = load
    across = sqrt(x * x + y * y)
    if across > horizontal:
        x, y = x * horizontal / across, y * horizontal / across
    return x, y, clamp(z, -vertical, vertical)


def _beside(part: float, other: float, most: float) -> float:
    """As much of one horizontal part as the other leaves room for."""
    room = most * most * _SLACK - other * other
    if part * part <= room:
        return part
    return copysign(sqrt(max(room, 0.0)), part)
