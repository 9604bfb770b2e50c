"""The gains with which an aircraft holds its sink most steadily in the gusts near the ground."""

import itertools
import math

import numpy as np

from firmware.control.sink_terms import LEAD, MOST_SCALE, PITCH_MEMORY_S, RATE_LEAD, TRIM_S
from hil.design.linear import FREQUENCY_HZ, INNER_DELAY_S, PITCH, Point, Q, U, W
from hil.plants.plane_outputs import ELEVATOR
from hil.scenario.weather import Weather

_TICK_S = 0.02
_TWISTING = 0.6  # rad/s rms: the gusts differ from nose to tail, which pitches a model
_LEAST_DISTANCE = 0.55  # of the loop's response from -1: a servo at its top speed lags further
_MOST_ELEVATOR, _MOST_RATE = 0.4, 7.0  # rms, and a second: a servo that falls behind makes it hunt
_SLOWEST = 1.0  # rad/s: any slower motion has no time to grow
_FINER_STEPS = (0.15, 0.07, 0.0)  # of the gains' logarithms, round the best so far
_NAMES = ("BELLY_SINK_P", "BELLY_SINK_D", "BELLY_PITCH_P", "BELLY_PITCH_D")


def belly_gains(points: list[Point]) -> dict[str, float]:
    """The first point is at `SPEED_SCALING`. All are 0 if no gains keep the loop's margin."""
    power = points[0].by_control[Q, ELEVATOR]
    ranges = (
        np.geomspace(5, 50, 10),
        (0.15, 0.35, 0.6, 0.85),
        np.geomspace(25, 280, 7),
        np.geomspace(6, 40, 9),
    )
    gains = np.array(list(itertools.product(*ranges))) / max(power, 1e-3)
    scales = [min((points[0].speed_mps / each.speed_mps) ** 2, MOST_SCALE) for each in points]
    nearby = np.array(list(itertools.product((-1, 0, 1), (-3, 0, 3), (-1, 0, 1), (-1, 0, 1))))
    for step in _FINER_STEPS:
        sinks = sum(_rms_sink_mps(p, gains * s) for p, s in zip(points, scales, strict=True))
        best = gains[np.argmin(sinks)] * np.isfinite(np.min(sinks))
        gains = best * np.exp(nearby * step)
    return dict(zip(_NAMES, np.minimum(best, (5, 1, 20, 5)).tolist(), strict=True))


def _rms_sink_mps(point: Point, gains: np.ndarray) -> np.ndarray:
    """In light turbulence, for each row of gains. Infinite for those that are unsafe."""
    speed_mps, rates = point.speed_mps, math.tau * FREQUENCY_HZ[FREQUENCY_HZ > 0.03]
    s = 1j * rates
    system = np.vstack([point.by_state[np.ix_((U, W, Q), (U, W, Q, PITCH))], [0, 0, 1, 0]])
    inputs = np.zeros((4, 4))  # the elevator, and gusts: along the path, from below, and twisting
    inputs[:3, :3] = np.column_stack([point.by_control[[U, W, Q], ELEVATOR], -system[:3, :2]])
    inputs[2, 3] = point.by_state[Q, Q]
    u, w, q, pitch = np.linalg.solve(
        s[:, None, None] * np.eye(4) - system, inputs[None]
    ).T.swapaxes(0, 1)
    climb = u * math.sin(point.alpha) - w * math.cos(point.alpha) + speed_mps * pitch
    servo = np.exp(-INNER_DELAY_S * s) / (1 + point.servo_lag_s * s)
    late = np.exp(-_TICK_S * s)
    servo *= (1 + LEAD) / (1 + LEAD * late)
    q = q * (1 + RATE_LEAD * (1 - late))
    rising = climb * s * np.exp(-_TICK_S / 2 * s)  # the mean of a tick
    terms = [climb * (1 + 1 / (TRIM_S * s)), rising, pitch * s / (s + 1 / PITCH_MEMORY_S), q]
    fed_back = np.tensordot(gains, np.array(terms) * servo, 1)
    distance = 1 + fed_back[:, 0]
    elevator = -fed_back[:, 1:] / distance[:, None]

    gusts = Weather(turbulence="light").gusts(0.0)
    along, up = gusts.level_m / speed_mps, gusts.vertical_m / speed_mps
    kinds = ((gusts.level_mps, along), (gusts.vertical_mps, up / 2), (_TWISTING, up / 3))
    spectra = np.array([2 * size**2 * lag_s / (1 + (lag_s * rates) ** 2) for size, lag_s in kinds])
    spectra /= math.pi

    def rms(response: np.ndarray) -> np.ndarray:
        return np.asarray(np.sqrt(np.trapezoid((abs(response) ** 2 * spectra).sum(axis=1), rates)))

    quick = distance[:, rates > _SLOWEST]
    is_stable = abs(np.unwrap(np.angle(quick))[:, -1]) < math.pi
    is_safe = is_stable & (abs(quick).min(axis=1) > _LEAST_DISTANCE)
    is_safe &= (rms(elevator) < _MOST_ELEVATOR) & (rms(elevator * s) < _MOST_RATE)
    return np.where(is_safe, rms(climb[1:] + climb[0] * elevator), math.inf)
