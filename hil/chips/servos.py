"""Servos and a speed controller, which turn pulses back into the plant's commands."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from hil.plants.plane_outputs import GEAR, THROTTLE

_PERIODS_US, _WIDTHS_US = (2500, 25_000), (800, 2200)  # that they follow


class Pulse(NamedTuple):
    at_us: int
    output: int
    width_us: float | None
    """None if the pin has stopped sending any that a servo would follow."""


class ServoBank:
    """With no pulses a surface stays where it is, and the motor stops."""

    def __init__(self, wired: Sequence[tuple[int, int, str]]) -> None:
        self.reversed: set[int] = set()
        """The outputs whose servos turn the wrong way."""
        self.widths_us: dict[int, float | None] = {output: None for output, _, _ in wired}
        """As of the last `commands`."""
        self.on_pulse: Callable[[Pulse], None] = lambda pulse: None
        """Gets each change as the board makes it."""
        self._outputs = {pin: output for output, _, pin in wired}
        self._lows = {output: low for output, low, _ in wired}
        self._coming: deque[Pulse] = deque()
        self._commands = [float(output == GEAR) for output in range(16)]

    def pulse(self, pin: str, period_us: float, width_us: float, at_us: int) -> None:
        if pin in self._outputs:
            is_good = _PERIODS_US[0] <= period_us <= _PERIODS_US[1]
            is_good &= _WIDTHS_US[0] <= width_us <= _WIDTHS_US[1]
            self._coming.append(Pulse(at_us, self._outputs[pin], width_us if is_good else None))
            self.on_pulse(self._coming[-1])

    def release(self, at_us: int) -> None:
        for pin in self._outputs:
            self.pulse(pin, 0, 0, at_us)

    def commands(self, now_us: int) -> list[float]:
        """Each servo takes one pulse a tick, as it does one in each 20 ms."""
        while self._coming and self._coming[0].at_us <= now_us:
            _, output, width_us = self._coming.popleft()
            self.widths_us[output] = width_us
        for output, width_us in self.widths_us.items():
            if width_us is not None:
                share = min(max(width_us / 1000 - 1, 0.0), 1.0)
                share, low = 1 - share if output in self.reversed else share, self._lows[output]
                self._commands[output] = low + (1 - low) * share
            elif output == THROTTLE:
                self._commands[output] = 0.0
        return list(self._commands)
