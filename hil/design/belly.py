"""The gains with which an aircraft holds its sink most steadily in the gusts near the ground."""

import itertools
import math

import numpy as np

from hil.design.linear import FREQUENCY_HZ, INNER_DELAY_S, PITCH, Point, Q, U, W
from hil.design.tunnel import ELEVATOR
from hil.scenario.weather import Weather

_TRIM_S = 2.5  # as in the firmware
_LEAST_DISTANCE = 0.4  # of the loop's response from -1
_MOST_ELEVATOR = 0.25  # rms
_SLOWEST = 1.0  # rad/s: any slower motion has no time to grow
_NAMES = ("BELLY_SINK_P", "BELLY_SINK_D", "BELLY_PITCH_P", "BELLY_PITCH_D")


def belly_gains(points: list[Point]) -> dict[str, float]:
    """The first point is at `SPEED_SCALING`. All are 0 if no gains keep the loop's margin."""
    power = points[0].by_control[Q, ELEVATOR]
    ranges = (
        np.geomspace(4, 35, 8),
        (0.25, 0.45, 0.7),
        (0, 20, 40, 70, 110),
        np.geomspace(3, 22, 9),
    )
    gains = np.array(list(itertools.product(*ranges))) / max(power, 1e-3)
    scales = [(points[0].speed_mps / point.speed_mps) ** 2 for point in points]
    sinks = sum(_rms_sink_mps(p, gains * scale) for p, scale in zip(points, scales, strict=True))
    best = gains[np.argmin(sinks)] * np.isfinite(np.min(sinks))
    return dict(zip(_NAMES, np.minimum(best, (5, 1, 20, 5)).tolist(), strict=True))


def _rms_sink_mps(point: Point, gains: np.ndarray) -> np.ndarray:
    """In light turbulence, for each row of gains. Infinite for those that are unsafe."""
    speed_mps, rates = point.speed_mps, math.tau * FREQUENCY_HZ[FREQUENCY_HZ > 0.03]
    s = 1j * rates
    system = np.vstack([point.by_state[np.ix_((U, W, Q), (U, W, Q, PITCH))], [0, 0, 1, 0]])
    inputs = np.zeros((4, 3))  # the elevator, a gust along the path, and one from below
    inputs[:3] = np.column_stack([point.by_control[[U, W, Q], ELEVATOR], -system[:3, :2]])
    u, w, q, pitch = np.linalg.solve(
        s[:, None, None] * np.eye(4) - system, inputs[None]
    ).T.swapaxes(0, 1)
    climb = u * math.sin(point.alpha) - w * math.cos(point.alpha) + speed_mps * pitch
    servo = np.exp(-INNER_DELAY_S * s) / (1 + point.servo_lag_s * s)
    terms = (
        np.array([climb * (1 + 1 / (_TRIM_S * s)), climb * s, pitch * s / (s + 1 / _TRIM_S), q])
        * servo
    )
    fed_back = np.tensordot(gains, terms, 1)
    distance = 1 + fed_back[:, 0]
    elevator = -fed_back[:, 1:] / distance[:, None]

    gusts = Weather(turbulence="light").gusts(0.0)
    along, up = gusts.level_m / speed_mps, gusts.vertical_m / speed_mps
    spectra = np.array([
        gusts.level_mps**2 * 2 * along / (1 + (along * rates) ** 2),
        gusts.vertical_mps**2 * up * (1 + 3 * (up * rates) ** 2) / (1 + (up * rates) ** 2) ** 2,
    ]) / math.pi  # fmt: skip

    def rms(response: np.ndarray) -> np.ndarray:
        return np.asarray(np.sqrt(np.trapezoid((abs(response) ** 2 * spectra).sum(axis=1), rates)))

    quick = distance[:, rates > _SLOWEST]
    is_stable = abs(np.unwrap(np.angle(quick))[:, -1]) < math.pi
    is_safe = is_stable & (abs(quick).min(axis=1) > _LEAST_DISTANCE)
    is_safe &= rms(elevator) < _MOST_ELEVATOR
    return np.where(is_safe, rms(climb[1:] + climb[0] * elevator), math.inf)
