"""A linear model of what one loop controls, fitted to a chirp.

The loop's output u moves its measurement and the rate that D acts on, and through the loops around
it, its target and feed-forward. With a transfer function for each, L is known for any gains:

    L = (P + I/s)(measurement - target) + D rate - feed_forward
"""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import tau
from typing import NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval

from groundstation.client.commanding.vehicle_view import LoopSample
from groundstation.errors import InputError
from groundstation.tuning.frequency import Chirp, FrequencyResponse, plant_response
from groundstation.tuning.samples import Complexes, Floats, Samples
from groundstation.tuning.stability import sound_points

_MOST_POLES = 7
_REFITS = 8
_LEAST_ERROR = 0.02  # no airframe is more linear than this
_WORTH_A_POLE = 0.85  # another pole must cut the misfit to this share
_LEAST_SOUND_POINTS = 12
_STILL = 0.01  # of the chirp: a term that moves less is left out


class Gains(NamedTuple):
    p: float
    i: float
    d: float

    def times(self, factor: float) -> "Gains":
        return Gains(*(gain * factor for gain in self))

    def halfway_to(self, other: "Gains") -> "Gains":
        """On a logarithmic scale."""
        return Gains(*(float(f"{(a * b) ** 0.5:.3g}") for a, b in zip(self, other, strict=True)))


@dataclass(frozen=True)
class Transfer:
    """A ratio of polynomials in s, lowest power first. Delay shows as poles and zeros."""

    numerator: Floats
    denominator: Floats
    centre_hz: float
    """s is 1j here, which keeps the powers of s near 1."""
    top_hz: float
    """The highest frequency at which the chirp was heard above the noise."""
    gaps_hz: tuple[float, ...] = ()
    """Those of the response's frequencies below that at which it was not. There it is a guess."""
    foot_hz: float = 0.0
    """The lowest at which it was heard."""

    def at(self, frequency_hz: Floats) -> Complexes:
        s = 1j * frequency_hz / self.centre_hz
        return np.asarray(polyval(s, self.numerator) / polyval(s, self.denominator), complex)

    @staticmethod
    def fit(response: FrequencyResponse) -> "Transfer":
        """With the fewest poles that do the response justice."""
        sound = sound_points(response)
        if len(sound) < _LEAST_SOUND_POINTS:
            raise InputError("the answer to the chirp is lost in noise or turbulence")
        frequency_hz, measured = response.frequency_hz[sound], response.ratio[sound]
        error = np.hypot(response.error[sound], _LEAST_ERROR)
        fits = [_fit(frequency_hz, measured, error, poles) for poles in range(1, _MOST_POLES + 1)]
        misfits = [_rms(np.log(fit.at(frequency_hz) / measured) / error) for fit in fits]
        best = fits[np.argmin(np.maximum(misfits, 0.7) / _WORTH_A_POLE ** np.arange(len(fits)))]
        gaps_hz = np.setdiff1d(response.frequency_hz[: sound[-1]], frequency_hz)
        return replace(best, gaps_hz=tuple(gaps_hz), foot_hz=float(frequency_hz[0]))


def _fit(frequency_hz: Floats, measured: Complexes, error: Floats, poles: int) -> Transfer:
    """Sanathanan and Koerner's iteration: least squares, weighted by the last denominator."""
    centre_hz = float(np.sqrt(frequency_hz[0] * frequency_hz[-1]))
    s = 1j * frequency_hz / centre_hz
    powers = s[:, None] ** np.arange(poles + 1)
    last = (1 + s) ** poles
    for _ in range(_REFITS):
        weight = 1 / (abs(measured * last) * error)
        terms = np.hstack((powers[:, :-1], -measured[:, None] * powers[:, :-1])) * weight[:, None]
        wanted = measured * powers[:, -1] * weight
        sizes = np.linalg.norm(terms, axis=0)
        rows = np.vstack((terms.real, terms.imag)) / sizes
        found = np.linalg.lstsq(rows, np.append(wanted.real, wanted.imag))[0] / sizes
        numerator, denominator = found[:poles], np.append(found[poles:], 1.0)
        last = powers @ denominator
    return Transfer(numerator, denominator, centre_hz, float(frequency_hz[-1]))


def _rms(values: Complexes | Floats) -> float:
    return float(np.sqrt(np.mean(abs(values) ** 2)))


@dataclass(frozen=True)
class LoopModel:
    """Each transfer is from the output. It is None if the chirp did not move that signal."""

    flown: Gains
    """The gains during the chirp, with which the loop was stable."""
    measurement: Transfer
    rate: Transfer | None
    target: Transfer | None
    feed_forward: Transfer | None
    band_hz: tuple[float, float]
    """In which the model holds."""
    scale: float
    """What the vehicle multiplied the gains by, for its speed. The transfers include it."""
    noise: tuple[float, float]
    """The rms that sensor noise puts into the output, for a P of 1 and for a D of 1."""
    span: float
    """From the output's lowest to its highest."""

    def own_terms(self, frequency_hz: Floats) -> Complexes:
        """L with the target held, for a P, an I and a D of 1, in three rows."""
        within = np.clip(frequency_hz, *self.band_hz)
        measurement = self.measurement.at(within)
        rate = self.rate.at(within) if self.rate else 0 * measurement
        terms = np.array([measurement, measurement / (1j * tau * within), rate])
        return np.asarray(terms * _falling(within, frequency_hz), complex)

    def outer_terms(self, frequency_hz: Floats) -> Complexes:
        """What the loops around it add to L: for a P and an I of 1, and by the feed-forward."""
        above = np.maximum(frequency_hz, self.band_hz[0])

        def of(transfer: Transfer | None) -> Complexes:
            if transfer is None:
                return np.zeros_like(above, complex)
            within = np.minimum(above, transfer.top_hz)
            return -transfer.at(within) * _falling(within, above)

        return np.array(
            [of(self.target), of(self.target) / (1j * tau * above), of(self.feed_forward)]
        )


def _falling(within: Floats, frequency_hz: Floats) -> Floats:
    """Above what was measured, a response is taken to fall by 40 dB a decade."""
    return np.minimum(within / frequency_hz, 1) ** 2


def identify(
    samples: Sequence[LoopSample], chirp: Chirp, flown: Gains, span: float, circular: bool
) -> LoopModel:
    """Raises InputError if the chirp does not support a model."""
    column = dict(zip(LoopSample._fields, np.array(samples).T, strict=True))
    target, measured = column["target"], column["measured"]
    off = target - measured
    if circular:
        measured, off = np.unwrap(measured), (off + tau / 2) % tau - tau / 2
    if not np.ptp(measured):
        raise InputError("the chirp did not move the measurement")
    scale = float(column["p"] @ off / (off @ off) / flown.p)

    def fitted(signal: Floats) -> Transfer:
        record = Samples(column["t_s"], target, signal, column["output"], column["injected"])
        return Transfer.fit(plant_response(record, chirp))

    def fitted_if_moved(signal: Floats, gain: float) -> Transfer | None:
        if np.ptp(signal) * gain > _STILL * np.ptp(column["injected"]):
            with contextlib.suppress(InputError):
                return fitted(signal)
        return None

    measurement = fitted(measured * scale)
    rate = fitted(-column["d"] / flown.d) if flown.d else None
    return LoopModel(
        flown,
        measurement,
        rate,
        fitted_if_moved((measured + off) * scale, flown.p),
        fitted_if_moved(column["ff"], 1.0),
        (measurement.foot_hz, max(measurement.top_hz, rate.top_hz if rate else 0.0)),
        scale,
        (_hiss(measured) * scale, _hiss(column["d"]) / flown.d if flown.d else 0.0),
        span,
    )


def _hiss(signal: Floats) -> float:
    """The rms of white noise as rough as the signal is while the chirp is still slow."""
    return _rms(np.diff(signal[: len(signal) // 3], 2)) / 6**0.5
