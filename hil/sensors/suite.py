"""All of a vehicle's sensors: which of them is due in a tick, and what it sends."""

from collections.abc import Sequence
from typing import Protocol

from groundstation.client.protocol.framing import Packet
from hil.noise import white_noise
from hil.plants.plant import Truth
from hil.scenario.fitting import SensorChoice
from hil.sensors import frames, models
from hil.sensors.failing import Failures
from hil.sensors.frames import Vector

_SLOW_US = 100_000
# The slow sensors take turns, so that no tick on a board has to digest them all.
_MAG_AT_US, _BARO_AT_US, _GPS_AT_US = 20_000, 60_000, 40_000


class Suite(Protocol):
    """What the rig needs from a vehicle's sensors."""

    failures: Failures

    def sense(
        self, truth: Truth, outputs: Sequence[float], time_us: int, reset: bool
    ) -> list[Packet]:
        """The tick's packets, with HIL_SENSOR last."""


class _Model(Protocol):
    def read(self, truth: Truth, /) -> Vector: ...


class Sensors:
    """With `ideal`, the firmware is handed the truth.

    Failing `gps` then takes that away, and leaves it the other sensors with no bias.
    """

    has_pitot = True
    contact_every_us = 200_000
    range_every_us = 40_000
    throttle_output = 3
    """The output that shakes the IMU."""

    def __init__(
        self,
        ideal: bool,
        choice: SensorChoice,
        ground_m: float,
        seed: int,
        tick_us: int = 20_000,
    ) -> None:
        self._ideal = ideal
        self.tick_us = tick_us
        self.failures = Failures(seed)
        noise = [white_noise(seed, sensor) for sensor in range(6)]
        bias = 0.0 if ideal else 1.0
        self._grade = models.GPS_GRADES[choice.gps]
        self._imu = models.Imu(noise[0], bias, tick_us / 1e6)
        self._gps = models.Gps(noise[1], self._grade, tick_us / 1e6)
        self._models: dict[str, _Model] = {
            "gps": self._gps,
            "mag": models.Magnetometer(noise[2], bias, choice.declination_deg),
            "baro": models.Barometer(noise[3], bias, _SLOW_US / 1e6),
            "pitot": models.Pitot(noise[4], bias),
            "rangefinder": models.Rangefinder(noise[5], ground_m),
        }
        self._models = {k: model for k, model in self._models.items() if k not in choice.without}
        self._has_switch = "wow" not in choice.without
        self._on_ground = True
        self._read_us = 0
        self._span_us = tick_us
        self._in_reach_m = ground_m + models.RANGE_REACH_M

    def sense(
        self, truth: Truth, outputs: Sequence[float], time_us: int, reset: bool
    ) -> list[Packet]:
        return self.read(truth, outputs[self.throttle_output], time_us, reset)

    def is_due(self, every_us: int, at_us: int = 0) -> bool:
        """In the latest `read`. A reading waits through the ticks that a busy firmware misses."""
        return (self._read_us - at_us) % every_us < self._span_us

    def read(self, truth: Truth, throttle: float, time_us: int, reset: bool) -> list[Packet]:
        """The tick's packets. In the first tick, every sensor speaks."""
        packets = []
        self._span_us = time_us - self._read_us if 0 < self._read_us < time_us else self.tick_us
        self._read_us = time_us
        is_due = truth.on_ground != self._on_ground or self.is_due(self.contact_every_us)
        if is_due and self._has_switch:
            self._on_ground = truth.on_ground
            packets.append(frames.weight_on_wheels(time_us, truth.on_ground))
        if self._ideal and "gps" not in self.failures:
            force = (truth.accel_x, truth.accel_y, truth.accel_z)
            rates = (truth.p, truth.q, truth.r)
            closing = frames.closing(time_us, force, rates, None, None, None, reset)
            return [*packets, *frames.ideal_state(truth, time_us), closing]

        sample, t_s = self._sample, time_us / 1e6
        if self.is_due(1_000_000):
            self._imu.drift()
        for _ in range(self._span_us // self.tick_us):
            self._gps.remember(truth)
        is_due = reset or self.is_due(self._grade.every_us, _GPS_AT_US)
        if is_due and (fix := sample("gps", truth, t_s)):
            packets.append(frames.gps(time_us, fix, self._grade.fix_type))
        is_in_reach = truth.altitude_m < self._in_reach_m
        is_due = reset or self.is_due(self.range_every_us if is_in_reach else 2 * _SLOW_US)
        if is_due and (distance := sample("rangefinder", truth, t_s)):
            packets.append(frames.distance(time_us, distance[0], models.RANGE_REACH_M))
        gyro, shaken = self._imu.read(truth, throttle)
        is_due = reset or self.is_due(_SLOW_US, _BARO_AT_US)
        static = sample("baro", truth, t_s) if is_due else None
        dynamic = sample("pitot", truth, t_s) if self.has_pitot else None
        turning = self.failures.apply("gyro", gyro, t_s)
        is_due = reset or self.is_due(_SLOW_US, _MAG_AT_US)
        field = sample("mag", truth, t_s) if is_due else None
        air = (static[0] if static else None, dynamic[0] if dynamic else None)
        packets.append(frames.closing(time_us, shaken, turning, field, *air, reset))
        return packets

    def _sample(self, sensor: str, truth: Truth, t_s: float) -> Vector | None:
        model = self._models.get(sensor)
        return self.failures.apply(sensor, model.read(truth), t_s) if model else None
