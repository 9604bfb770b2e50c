"""The pilot's sticks and switches, and the interlock without which the motor never runs."""

from firmware.field import settings as setting
from firmware.field.receiver import Receiver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.io.board import Board

_LOW_US, _HIGH_US = 1300, 1700  # of a switch
_CLOSED = 0.04  # of the throttle


class Pilot:
    """With no signal the sticks are centred and the throttle closed, and the switches stay."""

    def __init__(self, board: "Board", setup: "array[float]") -> None:
        self.receiver = Receiver(board)
        self._setup = setup
        self.roll = self.pitch = self.yaw = self.throttle = 0.0
        self.flaps = self.switch_is_on = False
        self.position = 0  # of the mode switch, from 0 to 2
        self.has_signal = False
        self.frees_motor = False  # the switch is on, and went on with the throttle closed
        self.has_switched_on = False  # since someone last cleared this
        self._was_off = False
        self._switches = -1
        self.retune()

    def retune(self) -> None:
        """Follow the parameters. As integers, they cost a tick less."""
        self._setting = [round(value) for value in self._setup[: setting.RC_MODES]]

    def poll(self) -> None:
        receiver, known = self.receiver, self._setting
        if receiver.poll():
            pulses, low = receiver.pulses_us, known[setting.RC_THR_LOW]
            self.roll = _stick(pulses, known, setting.RC_ROLL)
            self.pitch = _stick(pulses, known, setting.RC_PITCH)
            self.yaw = _stick(pulses, known, setting.RC_YAW)
            span = known[setting.RC_THR_HIGH] - low
            throttle = (pulses[known[setting.RC_THR_CH] - 1] - low) / span if span else 0.0
            self.throttle = min(throttle, 1.0) if throttle > _CLOSED else 0.0
            self._take_switches(pulses, known)
        elif not receiver.has_signal:
            self.roll = self.pitch = self.yaw = self.throttle = 0.0
            self.has_signal = self._was_off = False
            self._switches = -1

    def _take_switches(self, pulses: "array[int]", known: "list[int]") -> None:
        """They count when two looks agree, since a damaged SBUS frame can pass for a good one."""
        is_on = pulses[known[setting.RC_ARM_CH] - 1] > _HIGH_US
        mode_us, flaps = pulses[known[setting.RC_MODE_CH] - 1], known[setting.RC_FLAPS_CH]
        position = (mode_us >= _LOW_US) + (mode_us > _HIGH_US)
        before, self._switches = self._switches, position * 2 + is_on
        if before != self._switches:
            return
        self.has_signal, self.switch_is_on, self.position = True, is_on, position
        self.flaps = flaps > 0 and pulses[flaps - 1] > _HIGH_US
        if not is_on:
            self.frees_motor = self.has_switched_on = False
        elif self._was_off:
            self.frees_motor, self.has_switched_on = not self.throttle, True
        self._was_off = not is_on


def _stick(pulses: "array[int]", known: "list[int]", at: int) -> float:
    """It is limited as an integer, which costs a board less."""
    mid = known[at + 2]
    moved, span = pulses[known[at] - 1] - mid, known[at + 3] - mid
    if moved * span <= 0:
        span = mid - known[at + 1]
    if moved * moved < span * span:
        return moved / span
    return 1.0 if moved * span > 0 else -1.0 if moved * span else 0.0
