"""The open loop's frequency response, measured with the loop closed.

A chirp x is added to the controller's part c, so that u = c + x drives the plant, and the loop's
transfer is L = -C/U. Turbulence and noise circulate in both c and u, and would pull a direct
ratio towards -1. They do not correlate with x, so L is taken from cross-spectra with x.

The record is transformed whole, since a slow chirp has too few cycles to cut into segments.
Spectra are averaged over neighbouring frequencies instead, with L free to curve among them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from groundstation.errors import InputError
from groundstation.tuning.samples import Complexes, Floats, Record, Samples, in_order

_POINTS, _PLANT_POINTS = 160, 80
_NARROW, _WIDE = 0.3, 0.7  # half a window's width, as a part of its centre frequency
_MIN_HALF_WIDTH_BINS = 5.5
_POWERS = np.array([-2, -1, 0, 1])  # of frequency: within a window, L is a sum of these
_SPLINED_GAP_TICKS = 4
_HIDING_GAP_CYCLES = 0.35


@dataclass(frozen=True)
class Chirp:
    """A sine whose frequency rises by the same factor each second."""

    start_hz: float
    end_hz: float
    duration_s: float

    def frequency_hz(self, elapsed_s: Floats) -> Floats:
        part = np.clip(elapsed_s / self.duration_s, 0, 1)
        return self.start_hz * np.power(self.end_hz / self.start_hz, part)


@dataclass(frozen=True)
class FrequencyResponse:
    """A Bode plot of the open loop, at frequencies evenly spaced on a logarithmic axis."""

    frequency_hz: Floats
    gain_db: Floats
    phase_deg: Floats
    """Unwrapped, and between -360 and 0 where the measurement is best."""
    coherence: Floats
    """The part of the signals' power that the chirp explains, 0 to 1: the lower of u's and c's."""
    error: Floats
    """The standard error of the phase in radians, and equally of the gain as a part of itself."""
    caution: str = ""
    """A sentence to show beside the plot, if something makes it less than it seems."""

    @property
    def ratio(self) -> Complexes:
        """Gain and phase as one number."""
        return np.power(10.0, self.gain_db / 20) * np.exp(1j * np.radians(self.phase_deg))


class _Fit(NamedTuple):
    ratio: complex
    coherence: float
    error: float


def frequency_response(samples: Samples, chirp: Chirp) -> FrequencyResponse:
    """The response to a chirp on the loop's output, as far up as the chirp got.

    The samples should run from the chirp's start to the end of the quiet time after it.
    """
    record = in_order(samples)
    return _response(record, chirp, record.injection - record.output, _POINTS)


def plant_response(samples: Samples, chirp: Chirp) -> FrequencyResponse:
    """Likewise, but from the loop's output to its measurement: what the loop has to control."""
    record = in_order(samples)
    return _response(record, chirp, record.measurement, _PLANT_POINTS)


def _response(record: Record, chirp: Chirp, answer: Floats, points: int) -> FrequencyResponse:
    """From the output to `answer`."""
    if not (0 < chirp.start_hz < chirp.end_hz < np.inf and 0 < chirp.duration_s < np.inf):
        raise InputError("a chirp must rise from above 0 Hz, over more than 0 s")
    active = record.tick[record.injection != 0]
    swept_hz = chirp.frequency_hz((np.arange(record.tick[-1] + 1) - active[0]) * record.dt_s)
    bins_hz = np.fft.rfftfreq(record.tick[-1] + 1, record.dt_s)[1:].astype(np.float64)
    lowest = max(chirp.start_hz, bins_hz[0])
    highest = min(swept_hz[active[-1]], 0.9 * bins_hz[-1])
    if highest < 1.5 * lowest or highest < 8 * bins_hz[0]:
        raise InputError("the chirp ended too early to measure a response")
    if np.ptp(answer) <= 1e-6 * np.abs(record.output).max():
        raise InputError("the controller did not react to the chirp: is the loop in use?")

    frequency_hz = np.geomspace(lowest, highest, points)
    signals = _every_tick(record, swept_hz, (record.injection, record.output, answer))
    # Gusts and drift grow towards 0 Hz. Differencing evens them out, and takes away the jump that
    # the transform would see between the ends of a record that has drifted.
    x, u, y = np.fft.rfft(np.diff(signals, axis=0, prepend=signals[:1]), axis=0)[1:].T
    fits = [_estimate(centre, bins_hz, x, u, y) for centre in frequency_hz]
    ratio, coherence, error = (np.array(column) for column in zip(*fits, strict=True))
    coherence *= _share_heard(record, swept_hz[record.tick], frequency_hz)
    phase_deg = np.degrees(np.unwrap(np.angle(ratio)))
    phase_deg -= 360 * np.ceil(np.median(phase_deg[coherence >= np.median(coherence)]) / 360)
    gain_db = 20 * np.log10(abs(ratio))
    return FrequencyResponse(frequency_hz, gain_db, phase_deg, coherence, error, _caution(record))


def _caution(record: Record) -> str:
    output = record.output[record.injection != 0]
    limited = np.mean((output == output.min()) | (output == output.max()))
    if limited > 0.01 + 2 / len(output):
        return f"The output was at its limit for {limited:.0%} of the chirp. Use a smaller one."
    return ""


def _every_tick(record: Record, swept_hz: Floats, signals: tuple[Floats, ...]) -> Floats:
    """The signals in columns, with the missing ticks filled in."""
    known = np.column_stack(signals)
    filled: Floats = CubicSpline(record.tick, known)(np.arange(record.tick[-1] + 1))
    # Across a longer gap a spline may swing wide, so the oscillation on both sides is continued.
    for before in np.flatnonzero(np.diff(record.tick) > _SPLINED_GAP_TICKS):
        first, last = record.tick[before : before + 2]
        reach = round(min(4 * (last - first), 1 / (swept_hz[first] * record.dt_s))) + last - first
        ticks = np.arange(max(first - reach, 0), min(last + reach + 1, len(filled)))
        rows = slice(*np.searchsorted(record.tick, (ticks[0], ticks[-1] + 1)))
        phase = 2 * np.pi * record.dt_s * np.cumsum(swept_hz[ticks])
        waves = np.column_stack((np.ones(len(ticks)), np.sin(phase), np.cos(phase)))
        waves = np.hstack((waves, waves * np.linspace(-1, 1, len(ticks))[:, None]))
        amounts = np.linalg.lstsq(waves[record.tick[rows] - ticks[0]], known[rows], rcond=1e-3)[0]
        filled[first + 1 : last] = waves[first + 1 - ticks[0] : last - ticks[0]] @ amounts
    return filled


def _share_heard(record: Record, swept_hz: Floats, frequency_hz: Floats) -> Floats:
    """The part of the sweep around each frequency that no dropout hid.

    A dropout blanks the chirp and the answer alike, so the spectra alone do not show it.
    """
    hidden = np.diff(record.tick) * record.dt_s * swept_hz[1:] > _HIDING_GAP_CYCLES
    centre = np.log(frequency_hz)[:, None]
    begins, ends = (
        np.clip(np.log(edge[hidden]) - centre, -_NARROW / 2, _NARROW / 2)
        for edge in (swept_hz[:-1], swept_hz[1:])
    )
    share: Floats = 1 - (ends - begins).sum(axis=1) / _NARROW
    return share.clip(0, 1)


def _estimate(centre_hz: float, bins_hz: Floats, x: Complexes, u: Complexes, y: Complexes) -> _Fit:
    """A wide window averages more noise away, and a narrow one follows a resonance."""
    narrow, wide = (_fit_near(centre_hz, width, bins_hz, x, u, y) for width in (_NARROW, _WIDE))
    disagreement = abs(wide.ratio / narrow.ratio - 1) / max(narrow.error, 1e-12)
    trust = 1 / (1 + (disagreement / 2) ** 4 + (wide.error / max(narrow.error, 1e-12)) ** 8 / 2)
    return _Fit(
        narrow.ratio + trust * (wide.ratio - narrow.ratio),
        narrow.coherence,
        narrow.error + trust * (wide.error - narrow.error),
    )


def _fit_near(
    centre_hz: float, width: float, bins_hz: Floats, x: Complexes, u: Complexes, y: Complexes
) -> _Fit:
    half_width = max(width * centre_hz, _MIN_HALF_WIDTH_BINS * bins_hz[0])
    middle = np.clip(centre_hz, half_width, bins_hz[-1] - half_width / 2)
    near = slice(*np.searchsorted(bins_hz, (middle - half_width, middle + half_width)))
    x, u, y = x[near], u[near], y[near]
    weight = 1 - ((bins_hz[near] - middle) / half_width) ** 2
    shapes = (bins_hz[near, None] / centre_hz) ** _POWERS

    correlate = (shapes * (weight * x.conj())[:, None]).T  # gives cross-spectra with x
    solve = np.linalg.pinv(correlate @ (shapes * u[:, None])) @ correlate
    ratio = (solve @ y).sum()  # every shape is 1 at the centre

    explain = np.linalg.pinv(correlate @ (shapes * x[:, None])) @ correlate
    # A fit to few bins explains some pure noise too; this is the weight left to show noise.
    free = (weight * (1 - np.einsum("ij,ji->i", shapes * x[:, None], explain).real)).sum()

    def noise_power(residual: Complexes) -> float:
        return float(weight @ abs(residual) ** 2 / free)

    def coherence(signal: Complexes) -> float:
        unexplained = noise_power(signal - x * (shapes @ (explain @ signal)))
        return max(0.0, 1 - unexplained / float(np.average(abs(signal) ** 2, weights=weight)))

    variance = noise_power(y - u * (shapes @ (solve @ y))) * (abs(solve.sum(axis=0)) ** 2).sum()
    return _Fit(ratio, min(coherence(u), coherence(y)), np.sqrt(variance / 2) / abs(ratio))
