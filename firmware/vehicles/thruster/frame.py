"""The virtual frame's attitude, and the loops that make the craft follow it.

The pilot turns the frame, as a perfect craft would turn. Primary control gives the craft the
frame's rates, and reaction control closes whatever gap is left between the two attitudes.
"""

from math import radians, sqrt

from firmware.control.maths import clamp
from firmware.control.pid import Pid
from firmware.link import mavlink as mav
from firmware.vehicles.thruster import declare
from firmware.vehicles.thruster.spatial import ZERO, add, length, normalised, turn_between, turned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable

    from firmware.records import State
    from firmware.vehicles.thruster.capability import Capability
    from firmware.vehicles.thruster.spatial import Vector

_RATE = ((4.0, 0.0, 0.0, 1.0), ("rad/s", "rad/s2"), "thrusters", 0.2, (0.5, 0.2, 8.0, 20.0))
_ANGLE = ((18.0, 0.0, 4.0, 0.0), ("rad", "rad/s2"), "thrusters", 0.1, (0.5, 0.2, 8.0, 20.0))
ROLL_RATE = declare.loop("ROLL_RATE", "Primary control of the roll rate", *_RATE)
PITCH_RATE = declare.loop("PITCH_RATE", "Primary control of the pitch rate", *_RATE)
YAW_RATE = declare.loop("YAW_RATE", "Primary control of the yaw rate", *_RATE)
ROLL = declare.loop("ROLL", "Reaction control of the roll from the virtual frame", *_ANGLE)
PITCH = declare.loop("PITCH", "Reaction control of the pitch from the virtual frame", *_ANGLE)
YAW = declare.loop("YAW", "Reaction control of the yaw from the virtual frame", *_ANGLE)

AID_REACTION = declare.param(
    "AID_REACTION", 1, 0, 1, "", "1 drives the craft to the virtual frame's attitude."
)
FRAME_RESPONSE = declare.param(
    "FRAME_RESPONSE",
    4,
    0.1,
    8,
    "1/s",
    "Time for the virtual frame to take up a rate, at a STIFFNESS of 1.",
)
FRAME_RESET_DEG = declare.param(
    "FRAME_RESET_DEG",
    20,
    1,
    120,
    "deg",
    "Reset the virtual frame if the craft stays this far off it for FRAME_RESET_S.",
)
FRAME_RESET_S = declare.param(
    "FRAME_RESET_S",
    3,
    0.1,
    600,
    "s",
    "Reset the virtual frame if the craft stays FRAME_RESET_DEG off it this long.",
)

_MOST = 20.0  # rad/s2
_QUICKEST = 10.0  # a second: with more, the frame would overshoot between two runs of the loops


class Frame:
    def __init__(
        self, state: "State", param: "array[float]", say: "Callable[[int, str], None]"
    ) -> None:
        self._state = state
        self._param = param
        self._say = say
        self._rate_loops = [
            Pid(loop, -_MOST, _MOST, 1.0) for loop in (ROLL_RATE, PITCH_RATE, YAW_RATE)
        ]
        self._angle_loops = [Pid(loop, -_MOST, _MOST, 0.3) for loop in (ROLL, PITCH, YAW)]
        self.loops = self._rate_loops + self._angle_loops
        self.reaction: "Vector" = ZERO
        self.rotation: "Vector" = ZERO
        self.begin()

    def begin(self) -> None:
        """At rest, in the craft's attitude."""
        self.rates: "Vector" = ZERO
        self._changes: "Vector" = ZERO
        self.reset()

    def reset(self) -> None:
        self.attitude = self._state.quaternion
        self.error: "Vector" = ZERO  # the craft's turn away from the frame
        self.error_rad = self._astray_s = 0.0

    def move(self, dt: float) -> None:
        """Turn on at the present rates, and see how far the craft is from following."""
        param, rates = self._param, self.rates
        self.rates = add(rates, self._changes, dt)
        if not param[AID_REACTION]:
            self.reset()
            return
        self.attitude = normalised(turned(self.attitude, rates, dt))
        self.error = turn_between(self.attitude, self._state.quaternion)
        self.error_rad = length(self.error)
        is_astray = self.error_rad > radians(param[FRAME_RESET_DEG])
        self._astray_s = self._astray_s + dt if is_astray else 0.0
        if self._astray_s > param[FRAME_RESET_S]:
            self.reset()
            self._say(mav.SEVERITY_WARNING, "Virtual frame reset")

    def follow(self, goal: "Vector", stiffness: float, able: "Capability", dt: float) -> None:
        """Ease the frame's rates towards the goal, and work out the two angular accelerations."""
        param, real = self._param, self._state.body_rates
        response = min(param[FRAME_RESPONSE] * stiffness, _QUICKEST)
        firmness = sqrt(stiffness)  # the thrusters' lag would not bear the whole of it
        rates, changes, rotation, reaction = [], [], [], []
        for axis in range(3):
            most, top, rate = able.agility[axis], able.top_rates[axis], self.rates[axis]
            change = clamp((clamp(goal[axis], -top, top) - rate) * response, -most, most)
            loop = self._rate_loops[axis]
            rotation.append(loop.update(rate, real[axis], dt, ahead=change, scale=firmness))
            rate = loop.target  # a test signal moves the frame too
            rates.append(rate)
            changes.append(change)
            if param[AID_REACTION]:
                error, loop = self.error[axis], self._angle_loops[axis]
                halfway = self._halfway(error, most, loop.id)
                reaction.append(loop.update(halfway, error, dt, rate=real[axis] - rate))
        self.rates, self._changes, self.rotation = tuple(rates), tuple(changes), tuple(rotation)
        self.reaction = tuple(reaction) or ZERO

    def _halfway(self, error: float, most: float, loop_id: int) -> float:
        """A target short of the frame, if heading for the frame would leave no room to brake."""
        size = abs(error)
        if size * 16 < most:
            return 0.0
        param = self._param
        closing = param[loop_id] / (param[loop_id + 2] + param[loop_id - ROLL + ROLL_RATE] + 0.01)
        near = most / (closing * closing + 0.01)
        return error * (1 - sqrt(near * (2 * size - near)) / size) if size > near else 0.0
