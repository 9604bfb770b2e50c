"""A summary's numbers in words, the same on the terminal, in the report and in the XML."""

from typing import NamedTuple

from hil.campaign.spec import Risk
from hil.campaign.summary import Count, Finding, RiskResult, Spread, Summary
from hil.campaign.tail import CONFIDENCE, REACH

_BOUND = f"{CONFIDENCE:.0%} bound"
LIMIT_HEADINGS = ("Limit", "Counted", _BOUND, "Tail fit", _BOUND, "Allowed")
SPREAD_HEADINGS = ("Figure", "Runs", "Mean", "Sigma", "Least", "Most")


class LimitRow(NamedTuple):
    name: str
    counted: str
    bound: str
    fitted: str
    fitted_bound: str
    allowed: str
    finding: Finding

    @property
    def evidence(self) -> str:
        fit = f"; tail fit {self.fitted} (at most {self.fitted_bound})" if self.fitted_bound else ""
        return f"{self.counted} (at most {self.bound}){fit}"


def chance(value: float) -> str:
    return f"{value:.2g}" if value >= 0.01 else f"{value:.1e}".replace("e-0", "e-")


def number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def safe_span(risk: Risk) -> str:
    if risk.min is None:
        return f"{risk.figure} over {risk.max:g}"
    if risk.max is None:
        return f"{risk.figure} under {risk.min:g}"
    return f"{risk.figure} outside {risk.min:g} to {risk.max:g}"


def risk_name(risk: Risk) -> str:
    return f"{risk.name} ({safe_span(risk)})"


def count_row(count: Count) -> LimitRow:
    counted, allowed = f"{count.count} of {count.of}", f"{count.allowed * 100:g}%"
    finding: Finding = "pass" if count.passed else "FAIL"
    return LimitRow(count.name, counted, chance(count.bound), "", "", allowed, finding)


def risk_row(result: RiskResult) -> LimitRow:
    fit = ("none", "")
    if result.fitted is not None and result.fitted_bound is not None:
        is_out_of_reach = result.fitted <= 1 / (REACH * result.of)
        fit = ("< " * is_out_of_reach + chance(result.fitted), chance(result.fitted_bound))
    return LimitRow(
        risk_name(result.risk),
        f"{result.count} of {result.of}",
        chance(result.bound),
        *fit,
        chance(result.risk.under),
        result.finding,
    )


def limit_rows(summary: Summary) -> list[LimitRow]:
    return [*map(risk_row, summary.risks), *map(count_row, summary.counts)]


def spread_row(name: str, spread: Spread) -> tuple[str, ...]:
    numbers = (spread.mean, spread.sigma, spread.min, spread.max)
    return (name, str(spread.runs), *map(number, numbers))


def conclusion(summary: Summary) -> str:
    if summary.runs < summary.planned:
        return "Not finished"
    if not summary.passed:
        return "Failed"
    unshown = sum(risk.finding == "not shown" for risk in summary.risks)
    return f"Passed, with {unshown} risk{'s' * (unshown > 1)} not shown" if unshown else "Passed"
