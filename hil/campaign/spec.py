"""The campaign file: what to fly, what varies, and what the runs together must meet."""

import difflib
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, ValidationInfo, field_validator, model_validator

from groundstation.client.files.datafile import DataFile, Table, Where, complaint, unknown
from groundstation.errors import InputError
from hil.built_in import built_in
from hil.campaign.ranges import Range
from hil.scenario.faults import SENSOR_FAULTS
from hil.scenario.fitting import GpsGradeName, Without
from hil.scenario.options import HomeOption
from hil.scenario.weather import STRONGEST_GUST_KT, Turbulence

MOST_RUNS = 1_000_000
FILE_KEYS = ("scenario", "aircraft", "mission", "params", "controller")

_FOLDERS = {"scenario": "scenarios", "aircraft": "aircraft"}
_WIND_FLAGS = {"head_kt": "headwind", "cross_kt": "crosswind"}


class Wind(Table):
    """Either along and across the runway, or by direction and speed. Left out, the scenario's."""

    head_kt: Range | None = Field(None, description="Along the runway; negative from behind.")
    cross_kt: Range | None = Field(None, description="Across it; negative from the left.")
    from_deg: Range | None = Field(None, description="True direction it blows from.")
    speed_kt: Range | None = Field(None, description="Its speed.")

    @model_validator(mode="after")
    def _is_one_way(self) -> Self:
        if (self.head_kt or self.cross_kt) and (self.from_deg or self.speed_kt):
            raise ValueError("give the wind along and across the runway, or by direction: not both")
        if bool(self.from_deg) != bool(self.speed_kt):
            raise ValueError("'from_deg' and 'speed_kt' go together")
        return self

    def ranges(self) -> dict[str, Range]:
        return {f"wind.{key}": each for key, each in self if each}


class Hazard(Table):
    """One aircraft among a campaign's hazards."""

    aircraft: str = Field(description="A built-in name. `--aircraft` takes a file.")
    wind: Wind = Field(Wind(), description="As the campaign's, which takes its place if given.")
    hand_back_pct: float = Field(
        50, ge=0, le=100, description="The share of its runs that are hand-backs, and not faults."
    )
    hand_back_m: float = Field(gt=0, le=15000, description="The height of a hand-back.")
    longest_s: dict[str, Annotated[float, Field(ge=0.02, le=1e6)]] = Field(
        {}, description="The longest fault, by sensor."
    )

    @field_validator("aircraft")
    @classmethod
    def _is_built_in(cls, name: str) -> str:
        if name not in (known := built_in("aircraft")):
            raise ValueError(unknown("built-in aircraft", name, known))
        return name

    @field_validator("longest_s")
    @classmethod
    def _names_sensors(cls, longest_s: dict[str, float]) -> dict[str, float]:
        for name in longest_s:
            if name not in SENSOR_FAULTS:
                raise ValueError(unknown("sensor", name, SENSOR_FAULTS))
        return longest_s

    def __str__(self) -> str:
        parts = [f"{name} {each}" for name, each in self.wind.ranges().items()]
        parts.append(f"{self.hand_back_pct:g}% hand-backs at {self.hand_back_m:g} m")
        parts += [f"{name} for {most:g} s at most" for name, most in self.longest_s.items()]
        return "; ".join(parts)


class Failure(Table):
    what: list[str] = Field(min_length=1, description="A fault, or several to draw one from.")
    at_s: Range = Field(description="When it begins.")
    duration_s: Range | None = Field(None, description="Left out, it is for good.")
    runs_pct: float = Field(100, gt=0, le=100, description="The share of runs that have it.")

    @field_validator("what", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        return [name.strip() for name in given.split(",")] if isinstance(given, str) else given


class Risk(Table):
    """A limit on one figure, and how likely a run may be to pass it."""

    name: str = Field(description="What the report calls it.")
    figure: str = Field(description="Of the touchdown, such as `sink_mps`, or a check's name.")
    min: float | None = Field(None, description="The least that is safe.")
    max: float | None = Field(None, description="The most that is safe.")
    under: float = Field(gt=0, le=1, description="The chance of a run beyond them that is allowed.")

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("a risk needs 'min' or 'max'")
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError("'min' must be less than 'max'")
        return self

    @property
    def ends(self) -> list[tuple[int, float]]:
        """Each limit, after the direction in which it is broken."""
        return [(sign, end) for sign, end in ((-1, self.min), (1, self.max)) if end is not None]

    def excess(self, value: float) -> float:
        """How far beyond the nearer limit; negative inside."""
        return max(sign * (value - end) for sign, end in self.ends)


class Allowed(Table):
    """The shares of the runs that may end badly."""

    crashed_pct: float = Field(0, ge=0, le=100, description="In a crash.")
    go_around_pct: float | None = Field(
        None, ge=0, le=100, description="If given, go-arounds count here and not as failed."
    )
    failed_pct: float = Field(0, ge=0, le=100, description="With any other check failed.")


class Campaign(Table):
    format: Literal[1] = Field(1, description="The file format's version.")
    description: str = Field("", description="One line.")
    scenario: str = Field(description="A built-in name, or a file beside this one.")
    runs: int = Field(100, ge=1, le=MOST_RUNS, description="How many flights.")
    seed: int = Field(0, ge=0, le=2_000_000_000, description="Of the first; each takes the next.")
    aircraft: str | None = Field(None, description="As the flag of `hilpilot fly`.")
    target: str | None = Field(None, description="As the flag of `fly`.")
    sensors: Literal["ideal", "real"] | None = Field(None, description="As the flag of `fly`.")
    gps: GpsGradeName | None = Field(None, description="As the flag of `fly`.")
    without: Without = Field([], description="As the flag of `fly`, as a list.")
    home: HomeOption | None = Field(None, description="As the flag of `fly`, as text or a list.")
    turbulence: Turbulence | None = Field(None, description="As the flag of `fly`.")
    shear: bool | None = Field(None, description="As the flag of `fly`.")
    gusts: float | None = Field(
        None, ge=0, le=STRONGEST_GUST_KT, description="As the flag of `fly`."
    )
    rate: int | None = Field(None, description="As the flag of `fly`.")
    mission: str | None = Field(None, description="As the flag of `fly`: a file beside this one.")
    params: str | None = Field(None, description="As the flag of `fly`.")
    controller: str | None = Field(None, description="As the flag of `fly`.")
    wind: Wind = Field(Wind(), description="See below.")
    plant: dict[str, Range] = Field({}, description="Keys of the scenario's `plant` table.")
    set: dict[str, Range] = Field({}, description="Parameters, by name.")
    faults: list[Failure] = Field([], description="See below.")
    hazards: list[Hazard] = Field([], description="In place of `faults`; see below.")
    risks: list[Risk] = Field([], description="See below.")
    allowed: Allowed = Field(Allowed(), description="See below.")

    @field_validator("hazards")
    @classmethod
    def _stand_alone(cls, hazards: list[Hazard], known: ValidationInfo) -> list[Hazard]:
        if hazards and known.data.get("faults"):
            raise ValueError("hazards draw their own faults: leave out --fail and 'faults'")
        if len({each.aircraft for each in hazards}) < len(hazards):
            raise ValueError("an aircraft is listed twice")
        return hazards

    def ranges(self) -> dict[str, Range]:
        """Each by the name of its column in the table of runs."""
        found = self.wind.ranges()
        found |= {f"plant.{key}": each for key, each in self.plant.items()}
        found |= {f"set.{key}": each for key, each in self.set.items()}
        for number, fault in enumerate(self.faults, 1):
            found[f"fault{number}.at_s"] = fault.at_s
            if fault.duration_s:
                found[f"fault{number}.duration_s"] = fault.duration_s
        return found

    def flags(self) -> dict[str, Any]:
        """Those of `hilpilot fly` that are the same in every run."""
        keys = (*FILE_KEYS, "target", "sensors", "gps", "turbulence", "gusts", "rate")
        flags = {key: getattr(self, key) for key in keys}
        flags["shear"] = None if self.shear is None else "on" if self.shear else "off"
        flags["home"] = self.home and str(self.home)
        flags["without"] = ",".join(self.without) or None
        return {key: value for key, value in flags.items() if value is not None}

    def settings(self) -> dict[str, str]:
        """In words, all that decides what is flown."""
        told = {key: str(value) for key, value in self.flags().items()} | {"seed": str(self.seed)}
        for number, fault in enumerate(self.faults, 1):
            told[f"fault{number}"] = f"{' or '.join(fault.what)}, in {fault.runs_pct:g}% of runs"
        told |= {f"hazards of {each.aircraft}": str(each) for each in self.hazards}
        return told | {key: str(each) for key, each in self.ranges().items()}


class Request:
    """A campaign or a scenario, by name or path, and the flags that change it."""

    def __init__(self, name: str, **flags: Any) -> None:
        campaigns, path = built_in("campaigns"), Path(name)
        known = campaigns | built_in("scenarios")
        if name not in known and not (path.suffix or len(path.parts) > 1 or path.is_file()):
            raise InputError(unknown("campaign or scenario", name, known))
        self.name = path.stem
        self._file = DataFile(campaigns.get(name) or known.get(name, path))
        given: dict[str, Any] = _anchored({"scenario": name}, Path())
        self._flags = _anchored(_from_flags(flags), Path())
        self._own_files: list[str] = []
        if _is_campaign(self._file.load()):
            written = self._file.parse(Campaign).model_dump(exclude_unset=True)
            given = _anchored(written, self._file.path.parent)
            self._own_files = [key for key in FILE_KEYS if key in given and key not in self._flags]
        if self._flags.get("wind", {}).keys() & _WIND_FLAGS:
            given["wind"] = {k: v for k, v in given.get("wind", {}).items() if k in _WIND_FLAGS}
        elif "wind" in self._flags:
            given["wind"] = {}
        for key, value in self._flags.items():
            given[key] = given.get(key, {}) | value if isinstance(value, dict) else value
        try:
            self.campaign = Campaign.model_validate(given)
        except ValidationError as error:
            raise self.error(*complaint(Campaign, error)) from None

    def error(self, where: Where, reason: str) -> InputError:
        """At that key of the file, or at the flag that took its place."""
        key, inner = str(where[0]), str(where[1]) if len(where) > 1 else ""
        flagged = self._flags.get(key)
        if flagged is None or (inner and isinstance(flagged, dict) and inner not in flagged):
            return self._file.error(where, reason)
        flags = {"faults": "fail", "wind": _WIND_FLAGS.get(inner, "wind")}
        flag = f"{key} {inner}" if key in ("plant", "set") else flags.get(key, key)
        return InputError(f"--{flag}: {reason}")

    def check_files(self) -> None:
        """Refuse, at its line, whatever the campaign file names that is not there."""
        for key in self._own_files:
            name = getattr(self.campaign, key)
            if not Path(name).is_absolute():
                if name not in (known := built_in(_FOLDERS[key])):
                    raise self.error([key], unknown(key, name, known))
            elif not os.path.isfile(name):
                raise self.error([key], f"there is no file {name}")


def _is_campaign(table: dict[str, Any]) -> bool:
    """Rather than a scenario. A misspelt `scenario` counts, so that it gets the right hint."""
    return "runs" in table or bool(difflib.get_close_matches("scenario", table, 1, 0.8))


def _anchored(given: dict[str, Any], folder: Path) -> dict[str, Any]:
    """With every file by its full path, so that a run's command works from any folder."""
    for key in given.keys() & FILE_KEYS:
        name = str(given[key])
        is_built_in = key in _FOLDERS and name in built_in(_FOLDERS[key])
        is_misspelt = key in _FOLDERS and name == Path(name).stem and not (folder / name).exists()
        given[key] = name if is_built_in or is_misspelt else os.path.abspath(folder / name)
    return given


def _from_flags(flags: dict[str, Any]) -> dict[str, Any]:
    """The keys of a campaign file that the flags stand for."""
    given = {key: value for key, value in flags.items() if value not in (None, ())}
    wind = {key: given.pop(flag) for key, flag in _WIND_FLAGS.items() if flag in given}
    if "wind" in given:
        wind |= _fields("wind", "(?P<from_deg>.+)/(?P<speed_kt>.+)", given["wind"], "0..360/5..15")
    if wind:
        given["wind"] = wind
    for flag in given.keys() & {"plant", "set"}:
        pairs = [_fields(flag, "(?P<k>[^=]+)=(?P<v>.+)", text, "NAME=1..2") for text in given[flag]]
        given[flag] = {pair["k"].strip(): pair["v"] for pair in pairs}
    if "fail" in given:
        pattern = r"(?P<what>.+)@(?P<at_s>[^+]+)(?:\+(?P<duration_s>.+))?"
        texts = given.pop("fail")
        given["faults"] = [_fields("fail", pattern, text, "gps@60..120+30") for text in texts]
    return given


def _fields(flag: str, pattern: str, text: str, example: str) -> dict[str, str]:
    match = re.fullmatch(pattern, text)
    if not match:
        raise InputError(f"--{flag}: {text!r} should look like {example}")
    return {key: value for key, value in match.groupdict().items() if value is not None}
