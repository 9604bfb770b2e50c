"""The chance of a value beyond a limit, from a generalised Pareto fit to the largest values."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtri

CONFIDENCE = 0.95
FEWEST_RUNS = 100
REACH = 100  # a fit speaks of chances down to one in so many times the number of runs

# How far below the best a fit's log likelihood may lie. With 0.95, heavy tails escape.
_PLAUSIBLE = ndtri(0.99) ** 2 / 2
# A shape below 0 would claim a value that can never be passed, which no number of runs shows.
_SHAPES = np.linspace(1e-4, 1.25, 51)[:, None] ** 2
_SCALES = np.geomspace(0.25, 4, 121)  # in medians of the excess over the threshold

Values = NDArray[np.float64]


def upper_bound(count: int, of: int) -> float:
    """The most that a chance can be, with `CONFIDENCE`, when so many of so many showed it.

    It is Clopper and Pearson's, one-sided.
    """
    return float(betaincinv(count + 1, of - count, CONFIDENCE)) if count < of else 1.0


class Tail(NamedTuple):
    threshold: float
    share: float
    """Of the values above the threshold."""
    share_bound: float
    shapes: Values
    scales: Values
    """The pairs that the values do not rule out, by their likelihood. The likeliest is first."""

    def chance_above(self, limit: float) -> tuple[float, float]:
        """The likeliest and, with `CONFIDENCE`, the most. The limit is not below the threshold."""
        chances = np.exp(-_hazard((limit - self.threshold) / self.scales, self.shapes))
        return self.share * float(chances[0]), self.share_bound * float(chances.max())


def fit_tail(values: Values) -> Tail | None:
    """None if the values are too few, or their largest too often the same, to have a shape."""
    if len(values) < FEWEST_RUNS:
        return None
    largest = round(1.2 * math.sqrt(len(values)))
    threshold = float(np.sort(values)[-largest - 1])
    excess = values[values > threshold] - threshold
    if len(np.unique(excess)) < math.sqrt(FEWEST_RUNS):
        return None
    shapes, scales = np.broadcast_arrays(_SHAPES, _SCALES * np.median(excess))
    hazards = _hazard(excess / scales[..., None], shapes[..., None]).sum(axis=-1)
    log_likelihood = -(1 + shapes) * hazards - len(excess) * np.log(scales)
    shortfall = (log_likelihood.max() - log_likelihood).ravel()
    kept = np.argsort(shortfall)[: np.count_nonzero(shortfall <= _PLAUSIBLE)]
    shares = len(excess) / len(values), upper_bound(len(excess), len(values))
    return Tail(threshold, *shares, shapes.ravel()[kept], scales.ravel()[kept])


def _hazard(excess: Values, shape: Values) -> Values:
    """Minus the logarithm of the chance of a greater excess, which is given in scales."""
    return np.asarray(np.log1p(shape * excess) / shape, float)
