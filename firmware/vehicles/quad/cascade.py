"""The inner loops: attitude ▶ body rates ▶ torques ▶ motors."""

from math import atan2, sqrt

from firmware.control.pid import Pid
from firmware.records import State
from firmware.rotorcraft.loops import UPRIGHT
from firmware.speed import native
from firmware.vehicles.quad import declare
from firmware.vehicles.quad.gyro import GyroFilter
from firmware.vehicles.quad.mixer import mix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

ROLL_RATE = declare.loop(
    "ROLL_RATE",
    "Roll rate",
    gains=(0.048, 0.08, 0.0011, 0),
    units=("rad/s", ""),
    feeds="roll torque",
    step=0.7,
    chirp=(0.05, 1, 35, 8),
    most=1,
)
PITCH_RATE = declare.loop(
    "PITCH_RATE",
    "Pitch rate",
    gains=(0.054, 0.09, 0.00125, 0),
    units=("rad/s", ""),
    feeds="pitch torque",
    step=0.7,
    chirp=(0.05, 1, 35, 8),
    most=1,
)
YAW_RATE = declare.loop(
    "YAW_RATE",
    "Yaw rate",
    gains=(0.15, 0.3, 0, 0),
    units=("rad/s", ""),
    feeds="yaw torque",
    step=0.5,
    chirp=(0.04, 0.5, 38, 10),
    most=2,
)
ROLL = declare.loop(
    "ROLL",
    "Roll",
    gains=(7, 0, 0, 0),
    units=("rad", "rad/s"),
    feeds="ROLL_RATE",
    step=0.2,
    chirp=(0.5, 0.3, 10, 14),
)
PITCH = declare.loop(
    "PITCH",
    "Pitch",
    gains=(7, 0, 0, 0),
    units=("rad", "rad/s"),
    feeds="PITCH_RATE",
    step=0.2,
    chirp=(0.5, 0.3, 10, 14),
)
HEADING = declare.loop(
    "HEADING",
    "Heading",
    gains=(4, 0, 0, 1),
    units=("rad", "rad/s"),
    feeds="YAW_RATE",
    step=0.3,
    chirp=(0.4, 0.15, 15, 25),
)

MOTOR_IDLE = declare.param("MOTOR_IDLE", 0.1, 0.02, 0.4, "", "The least motor output while armed.")

_FASTEST_TILT = 7.0  # rad/s
_FASTEST_TURN = 3.5
_CHASING = 1.0  # an error in the rates that comes from the sticks, and not from the trim


@native
def tilt_of(down: "tuple[float, ...]") -> "tuple[float, float]":
    """The shortest turn from level to this attitude, as its parts about the nose and the wing.

    Near level they are roll and pitch. Unlike those, they lead back to level from anywhere.
    """
    ahead, right, below = down
    lean = sqrt(ahead * ahead + right * right)
    if lean < 1e-4:  # upside down, any way is as short
        return atan2(right, below), -ahead
    scale = atan2(lean, below) / lean
    return right * scale, -ahead * scale


class Cascade:
    def __init__(self, state: State, param: "array[float]", outputs: "array[float]") -> None:
        self._state = state
        self._param = param
        self._outputs = outputs
        self.gyro = GyroFilter(param)
        self.roll_rate = Pid(ROLL_RATE, -0.4, 0.4, 7.0)
        self.pitch_rate = Pid(PITCH_RATE, -0.4, 0.4, 7.0)
        self.yaw_rate = Pid(YAW_RATE, -0.2, 0.2, 3.5)
        self.roll = Pid(ROLL, -_FASTEST_TILT, _FASTEST_TILT, 0.6)
        self.pitch = Pid(PITCH, -_FASTEST_TILT, _FASTEST_TILT, 0.6)
        self.heading = Pid(HEADING, -_FASTEST_TURN, _FASTEST_TURN, 0.7, circular=True)
        self.pids = [
            self.roll_rate,
            self.pitch_rate,
            self.yaw_rate,
            self.roll,
            self.pitch,
            self.heading,
        ]
        self.turn_rate = 0.0  # about the vertical
        self.rates = (0.0, 0.0, 0.0)  # the targets, about the body's axes
        self.aerobatic = False
        self._integrating = True
        self.retune()

    def retune(self) -> None:
        self._idle = self._param[MOTOR_IDLE] ** 2

    def hold_heading(self, heading: float, turn_rate: float, dt: float) -> None:
        state = self._state
        if state.down[2] > UPRIGHT:
            turning = state.body_rates[2]
            self.turn_rate = self.heading.update(
                heading, state.heading, dt, rate=turning, ahead=turn_rate
            )
        else:  # the motors have better things to do
            self.turn_rate = 0.0

    @native
    def hold_tilt(self, roll: float, pitch: float, dt: float) -> None:
        down, rates, turn = self._state.down, self._state.body_rates, self.turn_rate
        about_nose, about_wing = tilt_of(down)
        self.rates = (
            self.roll.update(roll, about_nose, dt, rate=rates[0]) + turn * down[0],
            self.pitch.update(pitch, about_wing, dt, rate=rates[1]) + turn * down[1],
            turn * down[2],
        )

    @native
    def hold_rates(self, thrust: float, dt: float, yaw_dt: float) -> None:
        """Yaw is the slowest axis, and sits out a tick in which `yaw_dt` is zero."""
        state = self._state
        p, q, r, p_dot, q_dot = self.gyro.update(state.body_rates, state.rotor_rpm, dt)
        # With no gyro nothing would end a torque, so it coasts on its trim.
        to_p, to_q, to_r = (p, q, r) if state.gyro_gap_s else self.rates
        roll = self.roll_rate.update(to_p, p, dt, rate=p_dot, ahead=to_p)
        pitch = self.pitch_rate.update(to_q, q, dt, rate=q_dot, ahead=to_q)
        yaw_rate = self.yaw_rate
        yaw = yaw_rate.update(to_r, r, yaw_dt, ahead=to_r) if yaw_dt else yaw_rate.output
        free = mix(self._outputs, thrust, roll, pitch, yaw, self._idle) and not state.on_ground
        if self.aerobatic and abs(to_p - p) + abs(to_q - q) > _CHASING:
            free = False  # what the integrators gathered now would come back as overshoot
        if free != self._integrating:
            self._integrating = free
            self.roll_rate.integrating = self.pitch_rate.integrating = free
            yaw_rate.integrating = free

    def rest(self, thrust: float) -> None:
        """On the ground, where a loop could only tip it over."""
        self.roll_rate.i = self.pitch_rate.i = self.yaw_rate.i = self.turn_rate = 0.0
        self.rates, self.yaw_rate.output = (0.0, 0.0, 0.0), 0.0
        self.gyro.restart(self._state.body_rates)
        mix(self._outputs, thrust, 0.0, 0.0, 0.0, self._idle)
