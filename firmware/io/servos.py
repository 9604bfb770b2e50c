"""Servos and the motor's speed controller, by PWM. A pin sends no pulse until it is given one."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.io.board import Board

_PULSES_HZ = 50  # which every servo takes


class Servos:
    """Slot by slot, `outputs` has each pin's channel, and `lows` that channel's least value."""

    def __init__(self, board: "Board") -> None:
        machine, wired = board.machine, board.wiring["servos"]
        self.outputs = [servo[0] for servo in wired]
        self.lows = [servo[1] for servo in wired]
        self._setters = [
            machine.PWM(machine.Pin(servo[2]), freq=_PULSES_HZ, duty_ns=0).duty_ns
            for servo in wired
        ]

    def pulse(self, slot: int, width_us: int) -> None:
        self._setters[slot](width_us * 1000)

    def write(self, outputs: "array[float]") -> None:
        """Each channel's range becomes 1000 to 2000 microseconds."""
        for slot, output in enumerate(self.outputs):
            value = outputs[output]
            width_us = int(value * 500 + 1500.5 if self.lows[slot] else value * 1000 + 1000.5)
            self.pulse(slot, max(1000, min(width_us, 2000)))
