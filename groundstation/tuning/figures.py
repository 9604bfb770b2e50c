"""The margins of many open loops at once, read off their modelled responses."""

from math import inf
from typing import NamedTuple

import numpy as np

from groundstation.tuning.samples import Complexes, Floats


class Figures(NamedTuple):
    """One entry for each open loop."""

    phase_deg: Floats
    gain_db: Floats
    crossover_hz: Floats
    """The highest. Zero if the gain stays below 1."""


def figures(loops: Complexes, frequency_hz: Floats) -> Figures:
    """Margins of the open loops in the rows. What lies above the band is taken at its worst."""
    gain_db, lead_deg = 20 * np.log10(abs(loops)), np.degrees(np.angle(-loops))

    def where_zero(curve: Floats, of: Floats, otherwise: float) -> Floats:
        step = np.diff(curve)
        crosses = np.diff(curve > 0) & (abs(step) < 180)
        part = -curve[..., :-1] / np.where(crosses, step, 1.0)
        return np.where(crosses, of[..., :-1] + part * np.diff(of), otherwise)

    opposed_db = abs(where_zero(lead_deg, gain_db, inf)).min(axis=-1)
    return Figures(
        where_zero(gain_db, abs(lead_deg), inf).min(axis=-1),
        np.minimum(opposed_db, -gain_db[..., -1]),
        where_zero(gain_db, frequency_hz, 0.0).max(axis=-1),
    )
