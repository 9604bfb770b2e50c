"""What lies between one of the firmware's outputs and one property of a JSBSim model."""

import math
from collections.abc import Callable, Sequence

from hil.plants.jsbsim_model import STEP_S
from hil.plants.plane_outputs import STEERING
from hil.scenario.aircraft import Actuator

Motion = tuple[Callable[[float], object], Sequence[float]]
"""How to write a servo's property, and what to write before each step."""


class Servo:
    """A first-order lag with a rate limit, or a gate."""

    __slots__ = ("_actuator", "channel", "gain", "most", "offset", "position", "share", "write")

    def __init__(self, actuator: Actuator, write: Callable[[float], object]) -> None:
        self._actuator = actuator
        self.channel = actuator.channel
        self.write = write
        self.gain = float(actuator.gain)  # arithmetic that mixes in an int takes twice as long
        self.offset = float(actuator.offset)
        self.share = 1 - math.exp(-STEP_S / actuator.lag_s) if actuator.lag_s else 1.0
        self.most = actuator.rate * STEP_S
        self.position = 0.0

    def gate(self, outputs: Sequence[float], on_ground: bool) -> None:
        """Pass its output on, by the actuator's `steering`, `switch` and `ground_only`."""
        output, switch = outputs[self.channel], self._actuator.switch
        if self._actuator.steering:
            output = min(max(output + outputs[STEERING] * self._actuator.steering, 0.0), 1.0)
        if self._actuator.ground_only and not on_ground:
            self.position = 0.0
        elif switch:
            self.position = float(output > switch[0 if self.position else 1])
        else:
            self.position = output
        self.write(self.position * self.gain + self.offset)


def follow(servos: list[Servo], outputs: Sequence[float], steps: int) -> list[Motion]:
    """Move each towards its output, through so many steps of JSBSim. One at rest is written now."""
    moving: list[Motion] = []
    for servo in servos:
        output, position, share = outputs[servo.channel], servo.position, servo.share
        gain, offset, most = servo.gain, servo.offset, servo.most
        move = (output - position) * share
        a = position + move
        if a == position:  # as near as it gets
            write = servo.write
            write(position * gain + offset)
        elif steps == 4 and -most <= move <= most:  # as usual, and each later move is less
            b = a + (output - a) * share
            c = b + (output - b) * share
            servo.position = d = c + (output - c) * share
            four = (a * gain + offset, b * gain + offset, c * gain + offset, d * gain + offset)
            moving.append((servo.write, four))
        else:
            path = []
            for _ in range(steps):
                move = (output - position) * share
                position += most if move > most else -most if move < -most else move
                path.append(position * gain + offset)
            servo.position = position
            moving.append((servo.write, path))
    return moving
