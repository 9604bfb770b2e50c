"""The inner loops, from an attitude to three torques.

The nose turns about the world's vertical and not the mast, so that a turn leaves the lean alone.
"""

from firmware.control.maths import clamp
from firmware.control.pid import Pid
from firmware.records import State
from firmware.vehicles.heli import declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.rotorcraft.loops import Demand

ROLL_TORQUE = declare.output("roll_torque", -1, 1, "Lateral cyclic. Positive rolls right.")
PITCH_TORQUE = declare.output("pitch_torque", -1, 1, "Fore and aft cyclic. Positive is nose up.")
YAW_TORQUE = declare.output("yaw_torque", -1, 1, "The tail rotor. Positive is nose right.")

ROLL = declare.loop(
    "ROLL",
    "Bank",
    gains=(4.5, 1, 0.9, 0),
    units=("rad", ""),
    feeds="roll_torque",
    step=0.1,
    chirp=(0.28, 0.15, 15, 30),
)
PITCH = declare.loop(
    "PITCH",
    "Pitch",
    gains=(6, 1.3, 1.2, 0),
    units=("rad", ""),
    feeds="pitch_torque",
    step=0.1,
    chirp=(0.28, 0.15, 15, 30),
)
HEADING = declare.loop(
    "HEADING",
    "Heading, a spring about the world's vertical",
    gains=(6.5, 0.4, 1.3, 1),
    units=("rad", ""),
    feeds="yaw_torque",
    step=0.1,
    chirp=(0.28, 0.15, 15, 30),
)
YAW_MIX_ROLL = declare.param(
    "YAW_MIX_ROLL", 1, 0, 10, "", "The roll torque that turns it as briskly as full yaw torque."
)
YAW_MIX_PITCH = declare.param(
    "YAW_MIX_PITCH",
    1.33,
    0,
    10,
    "",
    "The pitch torque that turns it as briskly as full yaw torque.",
)

_STEEP = 0.25  # the square of the pitch's cosine, below which the heading loses its meaning


class Attitude:
    """Each tick: `sense`, then `hold` or `apply`."""

    def __init__(self, state: State, param: "array[float]", outputs: "array[float]") -> None:
        self._state = state
        self._param = param
        self._outputs = outputs
        self.roll = Pid(ROLL, -1.0, 1.0, 0.35)
        self.pitch = Pid(PITCH, -1.0, 1.0, 0.35)
        self.heading = Pid(HEADING, -1.0, 1.0, 1.6, circular=True)
        self.roll_rate = self.pitch_rate = 0.0  # about the body's axes, without the turn's share
        self._turn_rate = 0.0
        self._grip = 1.0

    def sense(self) -> None:
        state = self._state
        p, q, r = state.body_rates
        x, y, z = state.down
        level, self._grip = y * y + z * z, 1.0
        if level < _STEEP:
            level, self._grip = _STEEP, level / _STEEP
        self._turn_rate = turn_rate = (q * y + r * z) / level
        self.roll_rate = p - turn_rate * x
        self.pitch_rate = q - turn_rate * y
        flying = not state.on_ground
        self.roll.integrating = self.pitch.integrating = self.heading.integrating = flying

    def hold(self, demand: "Demand", dt: float) -> None:
        """Fly the demand's attitude. On the ground keep it level, lest it roll over a skid."""
        state = self._state
        roll, pitch = demand.roll, demand.pitch
        if demand.grounded and state.on_ground:
            roll = pitch = 0.0
            self.roll.i = self.pitch.i = self.heading.i = 0.0
        roll = self.roll.update(roll, state.roll, dt, rate=self.roll_rate)
        pitch = self.pitch.update(pitch, state.pitch, dt, rate=self.pitch_rate)
        self.apply(roll, pitch, demand, dt)

    def apply(self, roll: float, pitch: float, demand: "Demand", dt: float) -> None:
        """These two torques, and the one that brings the nose to the demand's heading."""
        state, param, outputs = self._state, self._param, self._outputs
        turn = self._grip * self.heading.update(
            demand.heading, state.heading, dt, rate=self._turn_rate, ahead=demand.turn_rate
        )
        x, y, z = state.down
        outputs[ROLL_TORQUE] = clamp(roll + turn * x * param[YAW_MIX_ROLL], -1.0, 1.0)
        outputs[PITCH_TORQUE] = clamp(pitch + turn * y * param[YAW_MIX_PITCH], -1.0, 1.0)
        outputs[YAW_TORQUE] = turn * z
