"""Rise time, overshoot, settling time and steady error of a step, or a doublet's first half."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import savgol_filter

from groundstation.errors import InputError
from groundstation.tuning.samples import MIN_SAMPLES, Floats, Samples, in_order

SETTLING_BAND = 0.05

_BASELINE_S = 0.5
_LEAST_RESPONSE = 0.1  # these four are parts of the step
_QUIET = 0.002
_TARGET_WANDER = 0.2
_UNREST = 0.3


@dataclass(frozen=True)
class Figure:
    """A number, or None and a sentence that says why there is none."""

    value: float | None = None
    reason: str = ""


@dataclass(frozen=True)
class StepResponse:
    """Figures refer to the target, wherever the response came to rest.

    The curves cover the whole test. They are scaled so that tries overlay: time is 0 at the step,
    and the target goes from 0 to 1, whatever its size and sign.
    """

    t_s: Floats
    target: Floats
    response: Floats
    rise_time_s: Figure
    """From 10% to 90%."""
    overshoot_pct: Figure
    settling_time_s: Figure
    """From the step until the response stays within 5% of the target."""
    steady_error_pct: Figure
    """How far short of the target the response came to rest. Negative if beyond it."""
    caution: str = ""
    """A sentence to show beside the figures, if something makes them less than they seem."""


def step_response(samples: Samples, period: float | None = None) -> StepResponse:
    """The response to a step or a doublet on the loop's target.

    For a loop on an angle that wraps, such as a heading, `period` is a full turn.
    """
    record = in_order(samples)
    first = int(np.flatnonzero(record.injection)[0])
    same_sign = np.append(record.injection[first:] * record.injection[first] > 0, False)
    held = slice(first, first + int(np.argmin(same_sign)))
    if held.stop - first < MIN_SAMPLES:
        raise InputError(f"the step lasted under {MIN_SAMPLES} samples; hold it for longer")
    size = np.median(record.injection[held])
    t_s = (record.tick - record.tick[first]) * record.dt_s

    # At its first tick the step has not yet reached the measurement.
    before = (t_s >= -_BASELINE_S) & (t_s <= 0)
    measurement, target = (
        signal if period is None else np.unwrap(signal, period=period)
        for signal in (record.measurement, record.target)
    )
    level = target[first] - record.injection[first]
    if period is not None:
        measurement = measurement - period * round((measurement[first] - level) / period)
    response, target = (measurement - level) / size, (target - level) / size

    caution = ""
    gap_s = np.diff(t_s[max(first - 1, 0) : held.stop]).max() - record.dt_s
    if (wander := np.ptp(target[held])) > _TARGET_WANDER:
        caution = f"The target itself moved by {wander:.0%} of the step, which colours the figures."
    elif (unrest := np.ptp(response[before])) > _UNREST:
        caution = f"The loop was moving by {unrest:.0%} of the step before it. Let it come to rest."
    elif (off := abs(response[before].mean())) > _UNREST:
        caution = f"The loop was {off:.0%} of the step off its target before it. Use a larger step."
    elif gap_s > 0.1 * t_s[held][-1]:
        caution = f"Samples are missing for {gap_s:.2g} s, which may hide part of the response."
    even_t_s = np.arange(record.tick[held][-1] - record.tick[first] + 1) * record.dt_s
    curve = _smoothed(np.interp(even_t_s, t_s, response))
    return StepResponse(t_s, target, response, *_figures(even_t_s, curve), caution)


def _smoothed(curve: Floats) -> Floats:
    """Takes out sensor noise, whose peaks would pass for overshoot, but not the rise's shape."""
    noise = np.median(abs(np.diff(curve, 2))) / 1.65  # the deviation of white noise
    if noise < _QUIET:
        return curve
    rise_ticks = int(np.argmax(curve >= 0.7 * np.quantile(curve, 0.9)))
    window = min(rise_ticks, len(curve) // 4) | 1
    smooth: Floats = savgol_filter(curve, window, 2) if window >= 5 else curve
    return smooth


def _figures(t_s: Floats, curve: Floats) -> tuple[Figure, Figure, Figure, Figure]:
    if curve.max() - curve[0] < _LEAST_RESPONSE:
        nothing = Figure(reason="The measurement did not follow the step.")
        return nothing, nothing, nothing, nothing
    tail = curve[-max(4, len(curve) // 4) :]
    level = float(tail.mean())
    drift = np.polyfit(np.linspace(0, 1, len(tail)), tail, 1)[0]
    at_rest = abs(tail - level).max() <= SETTLING_BAND and abs(drift) <= SETTLING_BAND / 2
    outside = abs(curve - 1) > SETTLING_BAND
    if not at_rest:
        error = Figure(reason="The response was not at rest. Use a longer or larger step.")
        settling = Figure(reason=f"It did not settle in {t_s[-1]:.2g} s.")
    elif outside[-len(tail) :].any():
        error = Figure(100 * (1 - level))
        settling = Figure(reason=f"It did not settle within {SETTLING_BAND:.0%} of the target.")
    else:
        last = len(curve) - np.argmax(outside[::-1]) if outside.any() else 0
        settling, error = Figure(float(t_s[last])), Figure(100 * (1 - level))
    peak = int(np.argmax(curve))
    if curve[peak] >= 0.9 + 0.1 * curve[0]:
        low, high = (
            _first_reaches(share + (1 - share) * curve[0], t_s, curve) for share in (0.1, 0.9)
        )
        rise = Figure(high - low)
    else:
        rise = Figure(reason=f"The response reached only {curve[peak]:.0%} of the step.")
    if at_rest or peak < len(curve) - len(tail) // 2:
        overshoot = Figure(100 * max(0.0, float(curve[peak]) - 1))
    else:
        overshoot = Figure(reason="The response was still rising when the step ended.")
    return rise, overshoot, settling, error


def _first_reaches(level: float, t_s: Floats, curve: Floats) -> float:
    after = int(np.argmax(curve >= level))
    pair = slice(max(after - 1, 0), after + 1)
    return float(np.interp(level, curve[pair], t_s[pair]))
