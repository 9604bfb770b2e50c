"""Servos and the motor's speed controller, by PWM. A pin sends no pulse until it is given one."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from typing import Any

    from firmware.io.board import Board

_PULSES_HZ = 50  # which every servo takes
_SHORTEST_NS, _LONGEST_NS = 1_000_000, 2_000_000


class Servos:
    def __init__(self, board: "Board") -> None:
        machine = board.machine
        # Each one's channel, its last command, its nanoseconds for 1 and at 0, and its setter.
        self._servos: "list[list[Any]]" = [
            [
                output,
                None,
                500_000.0 if low else 1_000_000.0,
                1_500_000 if low else _SHORTEST_NS,
                machine.PWM(machine.Pin(pin), freq=_PULSES_HZ, duty_ns=0).duty_ns,
            ]
            for output, low, pin in board.wiring["servos"]
        ]

    def write(self, outputs: "array[float]") -> None:
        """Each channel's range becomes 1000 to 2000 microseconds."""
        for servo in self._servos:
            value = outputs[servo[0]]
            if value != servo[1]:
                servo[1] = value
                value *= servo[2]  # apart, which keeps its frame off a board's heap
                value = int(value) + servo[3]
                if not _SHORTEST_NS <= value <= _LONGEST_NS:
                    value = _SHORTEST_NS if value < _SHORTEST_NS else _LONGEST_NS
                servo[4](value)
