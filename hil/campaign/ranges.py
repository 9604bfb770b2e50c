"""A number that varies from run to run."""

from statistics import NormalDist
from typing import Any, Self

from pydantic import Field, model_validator

from groundstation.client.files.datafile import Table

_FORMS = "a number, [min, max], {mean, sigma, min, max} or {choices}"
_LARGEST = 1e30
_TAIL = 1e-15  # the inverse of the normal distribution has no value at 0 or 1


def rounded(value: float) -> float:
    """Few enough digits to read in the command that repeats a run."""
    return float(f"{value:.6g}")


class Range(Table):
    """Also written as a number, as `[min, max]`, or in a flag as `MIN..MAX`."""

    min: float = Field(0, ge=-_LARGEST, le=_LARGEST, description="The least that is drawn.")
    max: float = Field(0, ge=-_LARGEST, le=_LARGEST, description="The most.")
    mean: float | None = Field(None, description="With `sigma`: normal, in place of uniform.")
    sigma: float | None = Field(None, gt=0, description="Its standard deviation.")
    choices: list[float] = Field([], description="In place of the rest: one of these.")

    @model_validator(mode="before")
    @classmethod
    def _from_short_forms(cls, given: Any) -> Any:
        if isinstance(given, str):
            if "..." in given:
                raise ValueError(f"{given!r} can be read two ways: write 0..5, or 0..0.5")
            try:
                ends = [float(end) for end in given.split("..", 1)]
            except ValueError:
                raise ValueError(f"{given!r} should look like 5 or -5..10") from None
            given = [ends[0], ends[-1]]
        if isinstance(given, int | float):
            given = [given, given]
        if isinstance(given, list) and len(given) == 2:
            return {"min": given[0], "max": given[1]}
        if not isinstance(given, dict | Range):
            raise ValueError(f"give {_FORMS}")
        return given

    @model_validator(mode="after")
    def _is_one_form(self) -> Self:
        ends = {"min", "max"}
        form = {"choices"} if self.choices else ends | {"mean", "sigma"} if self.sigma else ends
        if self.model_fields_set != form:
            raise ValueError(f"give {_FORMS}")
        if self.min > self.max:
            raise ValueError("a range goes from the smaller number to the larger")
        if self.mean is not None and not self.min <= self.mean <= self.max:
            raise ValueError("'mean' must lie between 'min' and 'max'")
        return self

    @property
    def ends(self) -> tuple[float, float]:
        return (min(self.choices), max(self.choices)) if self.choices else (self.min, self.max)

    def at(self, share: float) -> float:
        """The value that this share of all draws lies below."""
        if self.choices:
            return sorted(self.choices)[min(int(share * len(self.choices)), len(self.choices) - 1)]
        if share in (0, 1):
            return self.max if share else self.min
        value = self.min + (self.max - self.min) * share
        if self.mean is not None and self.sigma:
            normal = NormalDist(self.mean, self.sigma)
            low, high = normal.cdf(self.min), normal.cdf(self.max)
            value = normal.inv_cdf(min(max(low + (high - low) * share, _TAIL), 1 - _TAIL))
        return min(max(rounded(value), self.min), self.max)

    def __str__(self) -> str:
        if self.choices:
            return "one of " + ", ".join(f"{choice:g}" for choice in self.choices)
        span = f"{self.min:g}" if self.min == self.max else f"{self.min:g} to {self.max:g}"
        return f"{self.mean:g} ± {self.sigma:g}, within {span}" if self.sigma else span
