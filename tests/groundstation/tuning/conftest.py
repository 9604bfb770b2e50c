"""Discrete closed loops whose margins and step figures python-control knows."""

from dataclasses import dataclass

import control
import numpy as np
import pytest
from scipy.signal import lfilter

from groundstation.tuning.frequency import Chirp
from groundstation.tuning.samples import Samples

s = control.tf("s")


def through(system, signal):
    numerator, denominator = system.num[0][0], system.den[0][0]
    return lfilter(np.pad(numerator, (len(denominator) - len(numerator), 0)), denominator, signal)


@dataclass
class Loop:
    """A PI controller, a tick of delay, and a plant behind a zero-order hold."""

    continuous_plant: control.TransferFunction
    p: float
    i: float
    chirp: Chirp
    dt_s: float = 0.02

    def __post_init__(self):
        z = control.tf([1, 0], [1], self.dt_s)
        self.plant = control.c2d(self.continuous_plant, self.dt_s) / z
        self.controller = self.p + self.i * self.dt_s * z / (z - 1) if self.i else self.p * z**0
        self.open = self.controller * self.plant

    def true_margins(self):
        """Gain margin in dB and its frequency in Hz, then phase margin and its frequency."""
        omega = 2 * np.pi * np.geomspace(self.chirp.start_hz, self.chirp.end_hz, 300)
        gain, phase, _, gain_w, phase_w, _ = control.stability_margins(
            control.frd(self.open, omega)
        )
        return 20 * np.log10(gain), gain_w / 2 / np.pi, phase, phase_w / 2 / np.pi

    def fly_chirp(self, noise=0.0, trim=0.0, seed=0, hiss=0.0):
        """`noise` is the rms of a gust at the plant's input, as a part of the chirp's amplitude.
        `hiss` is that of more sensor noise, at the controller's output."""
        chirp = self.chirp
        t_s = np.arange(-1, 1.08 * chirp.duration_s, self.dt_s)
        fade = np.clip(np.minimum(t_s, chirp.duration_s - t_s) / (0.05 * chirp.duration_s), 0, 1)
        x = fade * np.sin(2 * np.pi * np.cumsum(chirp.frequency_hz(t_s) * (t_s > 0)) * self.dt_s)

        # The air was already rough before the record starts.
        white = np.random.default_rng(seed).standard_normal((2, 2 * len(t_s)))
        gust = lfilter([1], [1, -np.exp(-self.dt_s * 10 * chirp.start_hz)], white[0])
        gust *= noise / gust.std()
        sensor = white[1] * (noise * 0.1 + hiss) / self.p
        disturbance = np.pad(x, (len(x), 0)) + gust
        y = through(control.feedback(self.plant, self.controller), disturbance)
        y += through(control.feedback(1, self.open), sensor)
        c = -through(self.controller, y)[len(x) :]
        level = np.full(len(x), 3 * trim)
        return Samples(t_s + 1234.5, level, level + y[len(x) :], c + x + trim, x)

    def fly_step(self, size=1.0, hold_s=6.0, doublet=False, trim=0.0, noise=0.0):
        t_s = np.arange(-50, round((2 * hold_s + 1) / self.dt_s)) * self.dt_s
        x = size * (1.0 * (t_s >= 0) - (1 + doublet) * (t_s >= hold_s))
        x[t_s >= 2 * hold_s] = 0
        y = through(control.feedback(self.open), x)
        y += noise * size * np.random.default_rng(0).standard_normal(len(x))
        return Samples(t_s + 50, trim + x, trim + y, through(self.controller, x - y), x)


FAST = Chirp(0.1, 8, 30)
LOOPS = {
    "roll rate": (8 / (0.25 * s + 1) / (0.06 * s + 1), 0.25, 0.6, FAST),
    "short chirp": (8 / (0.25 * s + 1) / (0.06 * s + 1), 0.25, 0.6, Chirp(0.1, 8, 20)),
    "barely damped": (8 / (0.25 * s + 1) / (0.06 * s + 1), 0.8, 1.5, FAST),
    "bank angle": (1 / s / (0.2 * s + 1) / (0.05 * s + 1), 2.5, 0.4, FAST),
    "pitch rate": (12 * (s + 1.5) / (s**2 + 3 * s + 16) / (0.08 * s + 1), 0.6, 1.5, FAST),
    "altitude": (1 / s / (1.5 * s + 1) / (0.6 * s + 1), 0.25, 0.01, Chirp(0.01, 0.5, 120)),
    "quad rate": (60 / (s + 0.5) / (0.02 * s + 1), 0.5, 1.0, Chirp(0.5, 60, 10), 0.001),
    "unstable plant": (6 / (s - 2) / (0.04 * s + 1), 1.2, 2.0, FAST),
    "proportional": (8 / (0.25 * s + 1) / (0.06 * s + 1), 0.25, 0.0, FAST),
}


@pytest.fixture
def make_loop():
    def make(name, **changes):
        fields = dict(zip(Loop.__dataclass_fields__, LOOPS[name], strict=False))
        return Loop(**fields | changes)

    return make


@pytest.fixture
def keep():
    """The samples that a lossy link lets through."""
    return lambda samples, rows: Samples(*(column[rows] for column in vars(samples).values()))
