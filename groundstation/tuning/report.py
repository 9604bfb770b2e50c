"""What automatic tuning found for each loop, and its words for the terminal and the window."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from math import floor, isfinite
from typing import NamedTuple, Self

from groundstation.tuning.experiment import ChirpResult
from groundstation.tuning.figures import Figures
from groundstation.tuning.loops import TERMS
from groundstation.tuning.model import Gains

COLUMNS = ("Loop", "P", "I", "D", "Phase margin", "Gain margin", "Crossover", "Flight", "Result")
PASSED = "passed"

_FADED_POINTS = 8


@dataclass(frozen=True)
class Stability:
    """A loop's margins. None where they could not be told."""

    phase_deg: float | None = None
    gain_db: float | None = None
    crossover_hz: float | None = None
    gain_is_bound: bool = False
    """The gain margin is at least this, and its crossing out of sight."""

    @classmethod
    def measured(cls, result: ChirpResult) -> Self:
        found, response = result.margins, result.response
        phase, rise = found.phase_deg, found.gain_db
        gain_db = rise.at_least if rise.value is None else rise.value
        if gain_db is None and phase.frequency_hz is not None:
            beyond = response.frequency_hz > phase.frequency_hz
            if (response.ratio.imag[beyond] < 0).all():  # the phase reaches -180° above the band
                gain_db = float(floor(-response.gain_db[-_FADED_POINTS:].max()))
        is_bound = rise.value is None
        fall_db = found.gain_reduction_db.value
        if gain_db is not None and fall_db is not None and fall_db < gain_db:
            gain_db, is_bound = fall_db, False
        phase_deg = None if phase.value is None else abs(phase.value)
        return cls(phase_deg, gain_db, phase.frequency_hz, is_bound)

    @classmethod
    def predicted(cls, figures: Figures) -> Self:
        phase_deg, gain_db, crossover_hz = (float(each) for each in figures)
        return cls(phase_deg if isfinite(phase_deg) else None, gain_db, crossover_hz or None)

    def shortfall(self, least_deg: float, least_db: float) -> tuple[float, float] | None:
        """In degrees and dB, or None if a margin is unknown."""
        if self.phase_deg is None or self.gain_db is None:
            return None
        if self.gain_is_bound and self.gain_db < least_db:
            return None
        return max(least_deg - self.phase_deg, 0.0), max(least_db - self.gain_db, 0.0)

    def cells(self) -> tuple[str, str, str]:
        at_least = "≥" * self.gain_is_bound
        return (
            "?" if self.phase_deg is None else f"{self.phase_deg:.0f}°",
            "?" if self.gain_db is None else f"{at_least}{self.gain_db:.1f} dB",
            "?" if self.crossover_hz is None else f"{self.crossover_hz:.2g} Hz",
        )


@dataclass
class LoopReport:
    name: str
    old_gains: Gains
    cascade: str = ""
    """The innermost loop of those whose gains are chosen together with its own."""
    new_gains: Gains | None = None
    before: Stability | None = None
    """By the model, on the old gains."""
    after: Stability | None = None
    """By the check."""
    result: str = ""
    """`PASSED`, or why the loop keeps its old gains. Empty until that is known."""
    is_left_out: bool = False
    """It could not be run here."""
    flown_s: float = 0.0
    airspeeds_mps: tuple[float, float] | None = None
    """The least and the most during its tests."""
    first_chirp: ChirpResult | None = None
    check: ChirpResult | None = None

    @property
    def changes(self) -> dict[str, float]:
        if self.result != PASSED or not self.new_gains:
            return {}
        return {f"{self.name}_{t}": gain for t, gain in zip(TERMS, self.new_gains, strict=False)}

    def cells(self) -> tuple[str, ...]:
        """One for each of `COLUMNS`."""
        old = [f"{gain:.3g}" for gain in self.old_gains]
        new = [f"{gain:.3g}" for gain in self.new_gains or self.old_gains]
        gains = [was if was == now else f"{was} → {now}" for was, now in zip(old, new, strict=True)]
        known = [each.cells() for each in (self.before, self.after) if each]
        margins = [" → ".join(cells[column] for cells in known) for column in range(3)]
        flight = f"{self.flown_s:.0f} s" if self.flown_s else ""
        return (self.name, *gains, *margins, flight, self.result)

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "result": self.result,
            "old_gains": self.old_gains._asdict(),
            "new_gains": self.new_gains and self.new_gains._asdict(),
            "before": self.before and vars(self.before),
            "after": self.after and vars(self.after),
            "flown_s": round(self.flown_s, 2),
            "airspeeds_mps": self.airspeeds_mps,
        }


class Landings(NamedTuple):
    """Circuits on the old gains, and on the new."""

    flown: tuple[int, int]
    passed: tuple[int, int]
    worst: dict[str, tuple[float, float, float]]
    """By check: on the old gains, on the new, and its limit."""


class Outcome(NamedTuple):
    reports: list[LoopReport]
    error: str = ""
    """Why the tuning broke off."""
    landings: Landings | None = None

    def without(self, cascades: Collection[str], reason: str) -> "Outcome":
        """With these back on their old gains."""
        reports = [
            replace(report, result=reason)
            if report.changes and report.cascade in cascades
            else report
            for report in self.reports
        ]
        return self._replace(reports=reports)

    @property
    def coverage(self) -> str:
        """Where the new gains have been tested. Empty if there are none."""
        if not self.changes:
            return ""
        speeds = [
            each.airspeeds_mps for each in self.reports if each.changes and each.airspeeds_mps
        ]
        span = f" at {_in_words(speeds)} m/s" if speeds else ""
        if not self.landings:
            return f"Tested{span} only, and in no takeoff or landing."
        flown, passed, _ = self.landings
        return (
            f"Tested{span}, and in {flown[1]} circuits: {passed[1]} pass on the new gains, "
            f"and {passed[0]} on the old."
        )

    @property
    def changes(self) -> dict[str, float]:
        """The parameters that accepting sets."""
        pairs = (pair for report in self.reports for pair in report.changes.items())
        return {} if self.error else dict(pairs)

    @property
    def passed(self) -> bool:
        """Some loop was tuned, and all that could be run passed their check."""
        results = {report.result for report in self.reports if not report.is_left_out}
        return results == {PASSED} and not self.error

    @property
    def summary(self) -> str:
        if self.error:
            return f"Tuning stopped: {self.error}. The gains are as they were."
        passed = sum(report.result == PASSED for report in self.reports)
        flown_s = sum(report.flown_s for report in self.reports)
        return f"{passed} of {len(self.reports)} loops tuned, in {flown_s:.0f} s of flight."


def _in_words(spans: Collection[tuple[float, float]]) -> str:
    """Spans that do not meet stay apart, since nothing between them was tested."""
    joined: list[tuple[int, int]] = []
    for low, high in sorted((round(low), round(high)) for low, high in spans):
        if joined and low <= joined[-1][1] + 1:
            low, high = joined[-1][0], max(high, joined.pop()[1])
        joined.append((low, high))
    return " and ".join(f"{low}" if low == high else f"{low} to {high}" for low, high in joined)
