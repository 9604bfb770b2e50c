"""One loop's samples during a test, as they arrived."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from groundstation.errors import InputError

Floats = NDArray[np.float64]
Complexes = NDArray[np.complex128]

MIN_SAMPLES = 10
MAX_TICKS = 2_000_000


@dataclass(frozen=True)
class Samples:
    """Equally long sequences, one entry for each tick of a loop that runs at a fixed rate.

    Ticks may be missing, repeated or out of order, and one that holds NaN counts as missing.
    Give one test at a time, with a second or so from before it where there is any.
    """

    t_s: ArrayLike
    target: ArrayLike
    measurement: ArrayLike
    output: ArrayLike
    """What the loop passed on, a chirp included."""
    injection: ArrayLike
    """The test signal alone: exactly 0 before and after it."""


@dataclass(frozen=True)
class Record:
    """Samples in order and each once, with the number of its tick from the first."""

    dt_s: float
    tick: NDArray[np.int64]
    target: Floats
    measurement: Floats
    output: Floats
    injection: Floats


def in_order(samples: Samples) -> Record:
    given = (samples.t_s, samples.target, samples.measurement, samples.output, samples.injection)
    columns = [np.asarray(column, np.float64) for column in given]
    if any(column.shape != (columns[0].size,) for column in columns):
        raise InputError("the samples' columns must be flat and equally long")
    table = np.array(columns)
    table = table[:, np.isfinite(table).all(axis=0)]
    t_s, firsts = np.unique(table[0], return_index=True)
    if len(t_s) < MIN_SAMPLES:
        raise InputError(f"only {len(t_s)} samples arrived; a test needs {MIN_SAMPLES} or more")

    # Losses only lengthen intervals, so the short ones give the rate. Counting each interval
    # on its own keeps jitter in the stamps from adding up.
    intervals = np.diff(t_s)
    single = intervals[intervals < 1.5 * np.quantile(intervals, 0.1)].mean()
    ticks = np.append(0, np.cumsum(np.maximum(1, np.rint(intervals / single))))
    if ticks[-1] > MAX_TICKS:
        raise InputError(f"the samples span over {MAX_TICKS} ticks; give one test at a time")
    record = Record((t_s[-1] - t_s[0]) / ticks[-1], ticks.astype(np.int64), *table[1:, firsts])
    if not record.injection.any():
        raise InputError("the samples hold no injected signal")
    return record
