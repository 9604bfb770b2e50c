"""Measures a scenario's checks as the flight goes, in constant memory."""

from groundstation.client.geo import wrap_deg
from hil.result import CheckResult
from hil.scenario.scenario import Check

CRASH_SINK_MPS = 3.05


def at_most(name: str, value: float | None, limit: float) -> CheckResult:
    return CheckResult(
        name=name, value=value, limit=limit, passed=value is not None and value <= limit
    )


def at_least(name: str, value: float | None, limit: float) -> CheckResult:
    passed = value is not None and value >= limit
    return CheckResult(name=name, value=value, limit=limit, passed=passed, bound="min")


def equal(name: str, value: str, wanted: str) -> CheckResult:
    return CheckResult(name=name, value=value, limit=wanted, passed=value == wanted, bound="equal")


class Measure:
    def __init__(self, check: Check, circular: bool) -> None:
        self.check = check
        self._circular = circular
        self._began_s: float | None = None
        self._direction = 1.0
        self._value: float | None = None
        self._settled = True

    def sample(self, value: float, t_s: float) -> None:
        check = self.check
        error = wrap_deg(value - check.target) if self._circular else value - check.target
        if self._began_s is None:
            self._began_s = t_s
            self._direction = 1.0 if error < 0 else -1.0
        so_far = self._value
        if check.measure == "final":
            self._value = value
        elif check.measure == "min":
            self._value = value if so_far is None else min(so_far, value)
        elif check.measure == "max":
            self._value = value if so_far is None else max(so_far, value)
        elif check.measure == "deviation":
            self._value = max(so_far or 0.0, abs(error))
        elif check.measure == "overshoot":
            self._value = max(so_far or 0.0, error * self._direction)
        else:
            self._settled = abs(error) <= check.band
            self._value = (so_far or 0.0) if self._settled else t_s - self._began_s

    def results(self) -> list[CheckResult]:
        check = self.check
        value = self._value if self._settled else None
        lower = [] if check.min is None else [at_least(check.name, value, check.min)]
        return lower + ([] if check.max is None else [at_most(check.name, value, check.max)])
