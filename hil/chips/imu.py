"""What the IMUs' models share: sampling through their filters, with the propeller's vibration."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from hil.chips.registers import RegisterChip, counts

_GRAVITY = 9.80665
# At full throttle, and in proportion below it. The sensor models have only its broad part.
_SHAKE_MPS2, _SHAKE_RAD_S = 8.0, 0.3
# Of each sample: 0.0028 degrees a second per root hertz, over 60 Hz. The sensor models give only a
# tick's mean, which alone can round to the same counts for a second.
_NOISE_RAD_S = 0.0004
_IDLE_HZ, _FULL_HZ = 50.0, 190.0
_MOST_AT_ONCE = 200  # samples, which overflow any FIFO
_BUTTERWORTH_DELAY = {1: 1.0, 2: 1.414, 3: 2.0}  # in units of 1 / (2π × the corner)


class LowPass(NamedTuple):
    corner_hz: float
    order: int


class Channel(NamedTuple):
    """The gyro or the accelerometer, as it is set."""

    counts_a_unit: float
    """For a g, or a degree a second."""
    filters: Sequence[LowPass]

    def gain(self, hz: float) -> float:
        return math.prod((1 + (hz / f) ** (2 * order)) ** -0.5 for f, order in self.filters)

    @property
    def delay_us(self) -> float:
        return sum(_BUTTERWORTH_DELAY[order] / math.tau / f for f, order in self.filters) * 1e6


class Imu(RegisterChip):
    CLOCK_ERROR = 1.004
    """Its oscillator is not the board's, so a tick now and then finds a sample more."""

    def power_up(self, now_us: int) -> None:
        super().power_up(now_us)
        self.fifo = bytearray()
        self._sampled_us = float(now_us)
        self._phase = 0.0

    def sample(self, rate_hz: float, force: Channel, rates: Channel) -> list[list[int]]:
        """Those due since the last call, each with three forces and three rates, in counts."""
        period_us = 1e6 / rate_hz / self.CLOCK_ERROR
        due = int((self.now_us - self._sampled_us) / period_us)
        if not due:
            return []
        self._sampled_us += due * period_us
        surroundings, throttle = self.surroundings, self.surroundings.throttle
        shake_hz = _IDLE_HZ + (_FULL_HZ - _IDLE_HZ) * throttle
        shake = _SHAKE_MPS2 * throttle * force.gain(shake_hz)
        wobble = _SHAKE_RAD_S * throttle * rates.gain(shake_hz)
        per_mps2, per_rad_s = force.counts_a_unit / _GRAVITY, math.degrees(rates.counts_a_unit)
        first_us, samples = self._sampled_us - rates.delay_us, []
        noise, hiss = surroundings.gyro_noise, _NOISE_RAD_S * surroundings.gyro_is_live
        for back in range(min(due, _MOST_AT_ONCE) - 1, -1, -1):
            x, y, z, p, q, r = surroundings.motion(first_us - back * period_us)
            p, q, r = p + hiss * noise(), q + hiss * noise(), r + hiss * noise()
            self._phase += math.tau * shake_hz * period_us * 1e-6
            sin, cos = math.sin(self._phase), math.cos(self._phase)
            a = self.in_chip_axes((x, y + shake * cos, z + shake * sin))
            g = self.in_chip_axes((p, q + wobble * sin, r + wobble * cos))
            samples.append([counts(v * per_mps2) for v in a] + [counts(v * per_rad_s) for v in g])
        return samples

    def skip_samples(self) -> None:
        self._sampled_us = self.now_us

    def read_stream(self, count: int) -> bytes:
        data = bytes(self.fifo[:count])
        del self.fifo[:count]
        return data.ljust(count, b"\xff")
