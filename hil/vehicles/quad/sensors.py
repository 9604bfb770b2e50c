"""A quad's sensors: the common ones, shaken by its rotors, with its battery and its motors."""

import cmath
import math
import random
from collections.abc import Sequence

from groundstation.client.protocol.framing import Packet
from hil.plants.plant import Truth
from hil.scenario.fitting import SensorChoice
from hil.sensors import frames
from hil.sensors.suite import Sensors
from hil.vehicles.quad.plant import RPM, Quad

_BATTERY_EVERY_US, _BATTERY_AT_US = 500_000, 70_000
_ROTORS_EVERY_US = 5000
_ROTORS_LONGEST_TICK_US = 4000  # at lower rates no notch could use their speeds


class QuadSensors(Sensors):
    """The IMU gives its mean over the tick, as one with an averaging filter does.

    Each rotor is a little out of balance. That shakes the frame once a turn, and more with speed.
    """

    has_pitot = False
    contact_every_us = 1_000_000
    range_every_us = 100_000

    def __init__(
        self,
        plant: Quad,
        ideal: bool,
        choice: SensorChoice,
        ground_m: float,
        seed: int,
        tick_us: int,
    ) -> None:
        super().__init__(ideal, choice, ground_m, seed, tick_us)
        self._plant = plant
        self._is_shaken = not ideal
        luck = random.Random(f"rotors {seed}")
        self._angles = [luck.uniform(0, math.tau) for _ in range(4)]

    def sense(
        self, truth: Truth, outputs: Sequence[float], time_us: int, reset: bool
    ) -> list[Packet]:
        plant, tick_us = self._plant, self.tick_us
        if self._is_shaken and not reset:
            truth = self._as_felt(truth)
        packets = self.read(truth, sum(outputs[:4]) / 4, time_us, reset)
        if reset or (time_us - _BATTERY_AT_US) % _BATTERY_EVERY_US < tick_us:
            cells = plant.battery
            packets.insert(
                0, frames.battery(cells.volts, cells.amperes, cells.used_mah, cells.charge)
            )
        if tick_us <= _ROTORS_LONGEST_TICK_US and time_us % _ROTORS_EVERY_US < tick_us:
            packets.insert(0, frames.rotor_speeds(tuple(speed / RPM for speed in plant.speeds)))
        return packets

    def _as_felt(self, truth: Truth) -> Truth:
        plant, rotor = self._plant, self._plant.aircraft.rotor
        shake = self._shake()
        rocking, jolting = (
            shake * math.radians(rotor.gyro_shake_dps),
            shake * rotor.accel_shake_mps2,
        )
        p, q, r = plant.mean_rates
        return truth._replace(
            p=p + rocking.real,
            q=q + rocking.imag,
            r=r + rocking.real / 4,
            accel_x=truth.accel_x + jolting.real,
            accel_y=truth.accel_y + jolting.imag,
            accel_z=truth.accel_z + jolting.real / 2,
        )

    def _shake(self) -> complex:
        """The tick's mean sum of a vector that turns with each rotor, 1 long in a hover."""
        plant, total = self._plant, 0j
        for index, (speed, turned) in enumerate(zip(plant.speeds, plant.turned, strict=True)):
            if turned > 1e-6:
                half = turned / 2 if index > 1 else -turned / 2
                size = (speed / plant.hover_speed) ** 2 * math.sin(half) / half
                total += cmath.rect(size, self._angles[index] + half)
                self._angles[index] = (self._angles[index] + 2 * half) % math.tau
        return total
