"""The plots of one campaign, or of two laid over each other."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from hil.campaign.spec import Risk
from hil.campaign.summary import Tally
from hil.campaign.tail import REACH, fit_tail
from hil.report import drawing as draw
from hil.report.drawing import BLUE, HALF, ORANGE, PAVEMENT, RED, WIDE

_COLOURS = (BLUE, ORANGE)
_NAMES = ("first", "second")
_FAR_SIGMAS = 12  # a limit further out than this would squeeze the plot to a line


def scatter(tallies: Sequence[Tally]) -> Figure:
    """Where each run touched down, seen from above."""
    figure, (axes,) = draw.stack(WIDE, [2.8])
    axes.axhline(0, color=PAVEMENT, linestyle="--")
    for tally, colour, name in zip(tallies, _COLOURS, _NAMES, strict=False):
        along, right = tally.values("past_threshold_m"), tally.values("lateral_m")
        size = 3 if len(along) > 300 else 6
        (dots,) = axes.plot(along, right, "o", label=name, rasterized=len(along) > 3000)
        dots.set(color=colour, alpha=0.5, markersize=size, markeredgewidth=0)
    for limit in _limits(tallies, "past_threshold_m"):
        axes.axvline(limit, color=RED)
    for limit in _limits(tallies, "lateral_m"):
        axes.axhline(limit, color=RED)
    axes.invert_yaxis()
    axes.set(xlabel="past the threshold (m)", ylabel="right of the centreline (m)")
    if len(tallies) > 1:
        draw.legend(axes)
    return figure


def distribution(tallies: Sequence[Tally], name: str) -> Figure:
    """The share of runs in each bin. On a log scale, tails show."""
    figure, (axes,) = draw.stack(HALF, [1.7])
    everything = np.concatenate([tally.values(name) for tally in tallies])
    bins = min(max(round(math.sqrt(len(everything))), 5), 40)
    edges = np.histogram_bin_edges(everything, bins)
    for tally, colour in zip(tallies, _COLOURS, strict=False):
        spread = tally.summary.figures[name]
        shares = np.histogram(tally.values(name), edges)[0] / spread.runs
        axes.stairs(shares, edges, fill=True, color=colour, alpha=0.35)
    for limit in _limits(tallies, name):
        if abs(limit - everything.mean()) < _FAR_SIGMAS * everything.std():
            axes.axvline(limit, color=RED)
    axes.set(yscale="log", ylim=(0.3 / len(everything), 1), ylabel="share of runs")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    return figure


def tail(tallies: Sequence[Tally], risk: Risk, sign: int, limit: float) -> Figure:
    """The share of runs beyond each value on the way to one limit, and the fit to it."""
    figure, (axes,) = draw.stack(HALF, [1.7])
    for tally, colour in zip(tallies, _COLOURS, strict=False):
        values = np.sort(sign * tally.values(risk.figure))[::-1]
        ranks = np.unique(np.geomspace(1, len(values) / 2 + 1, 100).astype(int))
        axes.plot(sign * values[ranks - 1], ranks / len(values), ".", color=colour)
        if fit := fit_tail(values):
            places = np.linspace(fit.threshold, max(sign * limit, values[0]), 40)
            likeliest, most = np.transpose([fit.chance_above(place) for place in places])
            least = 1 / (REACH * len(values))
            axes.plot(sign * places, np.where(likeliest < least, np.nan, likeliest), color=colour)
            shade = np.maximum([likeliest, most], least)
            axes.fill_between(sign * places, *shade, color=colour, alpha=0.2, linewidth=0)
    axes.plot(limit, risk.under, "x", color=RED)
    axes.set(yscale="log", ylabel="share beyond")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    return figure


def _limits(tallies: Sequence[Tally], name: str) -> set[float]:
    risks = [risk for tally in tallies for risk in tally.campaign.risks if risk.figure == name]
    return {limit for risk in risks for limit in (risk.min, risk.max) if limit is not None}
