"""Two campaigns side by side. Runs with the same seed met the same luck, so they are paired."""

import math
from typing import Literal

import numpy as np
from pydantic import BaseModel
from scipy.special import stdtrit

from hil.campaign.summary import Spread, Summary, Tally
from hil.campaign.tail import CONFIDENCE
from hil.campaign.wording import LimitRow, limit_rows, number

CHANGE_HEADINGS = ("Figure", "First", "Second", f"Change in the mean, {CONFIDENCE:.0%}", "")


class Change(BaseModel):
    """From the first campaign to the second."""

    figure: str
    first: Spread
    second: Spread
    paired: bool
    change: float
    margin: float | None
    """Half the confidence interval. None with too few runs."""

    def row(self) -> tuple[str, ...]:
        spreads = (f"{number(s.mean)} ± {number(s.sigma)}" for s in (self.first, self.second))
        if self.margin is None:
            return (self.figure, *spreads, number(self.change), "")
        verdict = "" if abs(self.change) <= self.margin else "up" if self.change > 0 else "down"
        return (self.figure, *spreads, f"{number(self.change)} ± {number(self.margin)}", verdict)


class Comparison(BaseModel):
    format: Literal[1] = 1
    first: Summary
    second: Summary
    differences: list[tuple[str, str, str]]
    """Each input that differs, with its two values."""
    shared_seeds: int
    same_traces: int
    changes: list[Change]

    def limits(self) -> list[tuple[str, str, str]]:
        """Each limit of either, and how each campaign fared."""
        first, second = ({r.name: r for r in limit_rows(s)} for s in (self.first, self.second))
        return [
            (name, _fared(first.get(name)), _fared(second.get(name))) for name in first | second
        ]


def compare(first: Tally, second: Tally) -> Comparison:
    traces = {run.seed: hash(run.trace_sha256) for run in first.journal.runs() if run.trace_sha256}
    same = [
        traces[run.seed] == hash(run.trace_sha256)
        for run in second.journal.runs()
        if run.seed in traces
    ]
    figures = [name for name in first.summary.figures if name in second.summary.figures]
    return Comparison(
        first=first.summary,
        second=second.summary,
        differences=first.journal.heading.differences(second.journal.heading),
        shared_seeds=len(same),
        same_traces=sum(same),
        changes=[_change(name, first, second) for name in figures],
    )


def _change(figure: str, first: Tally, second: Tally) -> Change:
    before, after = first.summary.figures[figure], second.summary.figures[figure]
    _, here, there = np.intersect1d(first.seeds(figure), second.seeds(figure), return_indices=True)
    runs = min(before.runs, after.runs)
    paired = len(here) * 2 > runs
    if paired:
        moves = Spread.of(second.values(figure)[there] - first.values(figure)[here])
        runs, change, variance = moves.runs, moves.mean, moves.sigma**2 / moves.runs
    else:
        change = after.mean - before.mean
        variance = before.sigma**2 / before.runs + after.sigma**2 / after.runs
    margin = stdtrit(runs - 1, (1 + CONFIDENCE) / 2) * math.sqrt(variance) if runs > 1 else None
    return Change(
        figure=figure, first=before, second=after, paired=paired, change=change, margin=margin
    )


def _fared(row: LimitRow | None) -> str:
    return f"{row.finding}: {row.evidence}" if row else ""
