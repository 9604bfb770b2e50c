"""What a campaign's runs add up to: counts, spreads, fitted risks and a verdict."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from hil.campaign.journal import Journal
from hil.campaign.run import Run
from hil.campaign.spec import Allowed, Risk
from hil.campaign.tail import REACH, Values, fit_tail, upper_bound

_WORST = 20  # runs that did not pass

Verdict = Literal["passed", "went around", "failed", "crashed", "broken"]
Finding = Literal["pass", "pass by fit", "not shown", "FAIL"]


def verdict_of(run: Run, allowed: Allowed) -> Verdict:
    if run.outcome == "broken":
        return "broken"
    if run.outcome == "crashed":
        return "crashed"
    if run.went_around and allowed.go_around_pct is not None:
        return "went around"
    return "passed" if run.passed else "failed"


class Spread(BaseModel):
    runs: int
    mean: float
    sigma: float
    min: float
    max: float

    @staticmethod
    def of(values: Values) -> "Spread":
        sigma = values.std(ddof=1) if values.max() > values.min() else 0.0
        return Spread(
            runs=len(values), mean=values.mean(), sigma=sigma, min=values.min(), max=values.max()
        )


class Count(BaseModel):
    name: str
    count: int
    of: int
    bound: float
    allowed: float
    """A share, as `bound` is."""
    passed: bool


class RiskResult(BaseModel):
    risk: Risk
    fitted: float | None
    """By a fit to the tail, and no less than such a fit can tell. None if the runs allow none."""
    fitted_bound: float | None
    count: int
    of: int
    bound: float
    """By the count alone."""
    finding: Finding
    passed: bool
    """It does not fail the campaign, whether or not it is shown."""

    @staticmethod
    def of_values(risk: Risk, values: Values) -> "RiskResult":
        runs = len(values)
        count = sum(int(np.count_nonzero(sign * values > sign * end)) for sign, end in risk.ends)
        bound = upper_bound(count, runs)
        fitted, fitted_bound = _fitted_risk(risk, values, count)
        finding: Finding = "not shown"
        if not runs or count / runs >= risk.under:
            finding = "FAIL"
        elif bound < risk.under:
            finding = "pass"
        elif fitted_bound is not None and fitted_bound < risk.under:
            finding = "pass by fit"
        return RiskResult(
            risk=risk,
            fitted=fitted,
            fitted_bound=fitted_bound,
            count=count,
            of=runs,
            bound=bound,
            finding=finding,
            passed=finding != "FAIL",
        )


def _fitted_risk(risk: Risk, values: Values, count: int) -> tuple[float, float] | tuple[None, None]:
    """The likeliest and the most. A limit that is not out in the tail is left to the count."""
    likeliest = most = 0.0
    for sign, end in risk.ends:
        tail = fit_tail(sign * values)
        if tail is None or sign * end < tail.threshold:
            return None, None
        chances = tail.chance_above(sign * end)
        likeliest, most = likeliest + chances[0], most + chances[1]
    if count:  # those runs may have a cause of their own, of which the rest tell nothing
        most = max(most, upper_bound(count, len(values)))
    least = 1 / (REACH * len(values))
    return max(likeliest, least), max(most, least)


class Worst(BaseModel):
    why: str
    run: Run


class Summary(BaseModel):
    """summary.json"""

    format: Literal[1] = 1
    name: str
    runs: int
    planned: int
    passed: bool
    verdicts: dict[Verdict, int]
    counts: list[Count]
    risks: list[RiskResult]
    figures: dict[str, Spread]
    worst: list[Worst]


class Tally:
    """One pass over a journal. Of each run it keeps only the numbers."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.campaign = journal.heading.campaign
        self.verdicts: Counter[Verdict] = Counter()
        self.drawn: dict[str, None] = {}
        """The names of what was drawn, in order."""
        self._seeds: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._values: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self._bad: dict[Verdict, list[int]] = defaultdict(list)
        for run in journal.runs():
            self._take(run)
        self.summary = self._sum_up()

    def values(self, figure: str) -> Values:
        return np.array(self._values.get(figure, []), dtype=float)

    def seeds(self, figure: str) -> NDArray[np.int64]:
        """Of the runs that gave those values."""
        return np.array(self._seeds.get(figure, []), dtype=np.int64)

    def _take(self, run: Run) -> None:
        verdict = verdict_of(run, self.campaign.allowed)
        self.verdicts[verdict] += 1
        if verdict != "passed" and len(self._bad[verdict]) < _WORST:
            self._bad[verdict].append(run.seed)
        self.drawn |= dict.fromkeys(run.drawn)
        for name, value in run.figures.items():
            self._seeds[name].append(run.seed)
            self._values[name].append(value)

    def _sum_up(self) -> Summary:
        campaign, allowed, runs = self.campaign, self.campaign.allowed, self.verdicts.total()
        shares: dict[Verdict, float | None] = {
            "crashed": allowed.crashed_pct,
            "went around": allowed.go_around_pct,
            "failed": allowed.failed_pct,
            "broken": 0.0 if self.verdicts["broken"] else None,
        }
        counts = [
            Count(
                name=name,
                count=self.verdicts[name],
                of=runs,
                bound=upper_bound(self.verdicts[name], runs),
                allowed=percent / 100,
                passed=self.verdicts[name] * 100 <= round(percent * runs, 6),
            )
            for name, percent in shares.items()
            if percent is not None
        ]
        risks = [RiskResult.of_values(risk, self.values(risk.figure)) for risk in campaign.risks]
        holds = all(count.passed for count in counts) and all(risk.passed for risk in risks)
        return Summary(
            name=self.journal.heading.name,
            runs=runs,
            planned=campaign.runs,
            passed=holds and runs == campaign.runs,
            verdicts=dict(self.verdicts.most_common()),
            counts=counts,
            risks=risks,
            figures={name: Spread.of(self.values(name)) for name in self._values},
            worst=self._worst(),
        )

    def _worst(self) -> list[Worst]:
        """Those that did not pass, gravest first, and then the nearest to each limit."""
        order: tuple[Verdict, ...] = ("crashed", "broken", "failed", "went around")
        bad = [(seed, str(verdict)) for verdict in order for seed in self._bad[verdict]]
        chosen = {seed: [why] for seed, why in bad[:_WORST]}
        limits: list[tuple[str, Callable[[float], float]]]
        limits = [(risk.figure, risk.excess) for risk in self.campaign.risks]
        for figure, excess in limits or [("sink_mps", abs), ("lateral_m", abs)]:
            values = self.values(figure)
            if len(values):
                index = int(np.argmax([excess(value) for value in values]))
                why = f"{figure} {values[index]:.4g}"
                chosen.setdefault(int(self.seeds(figure)[index]), []).append(why)
        return [
            Worst(why=", ".join(reasons), run=self.journal.run(seed))
            for seed, reasons in chosen.items()
        ]
