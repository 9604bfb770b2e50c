"""A flight's options: the flags of `hilpilot fly`, and the keywords of the Python API."""

import math
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from groundstation.client.files.datafile import Table, unknown
from groundstation.errors import InputError
from hil.scenario.faults import Fault
from hil.scenario.fitting import GpsGradeName, Without
from hil.scenario.home import Home
from hil.scenario.weather import STRONGEST_GUST_KT, STRONGEST_WIND_KT, Turbulence

SLOWEST, FASTEST = 0.01, 1000
"""Of `speed`, in times real time."""


def _number(given: Any, what: str, low: float, high: float) -> float:
    try:
        value = float(given)
    except (TypeError, ValueError):
        value = math.nan
    if not low <= value <= high:
        raise ValueError(f"{what} must be a number from {low:g} to {high:g}, not {given!r}")
    return value


def _parts(pattern: str, given: Any, example: str) -> tuple[Any, ...]:
    """The fields of a flag's text, or of the sequence that stands for it."""
    count = re.compile(pattern).groups
    if isinstance(given, tuple | list) and len(given) == count:
        return tuple(given)
    match = re.fullmatch(pattern, given) if isinstance(given, str) else None
    if not match:
        raise ValueError(f"{given!r} should look like {example}")
    return match.groups()


def _wind(given: Any) -> tuple[float, float]:
    source, speed = _parts("(.+)/(.+)", given, "80/15, for 15 kt from 80 degrees")
    return _number(source, "the direction", 0, 360), _number(
        speed, "the speed", 0, STRONGEST_WIND_KT
    )


def _gusts(given: Any) -> float:
    return _number(given, "the speed", 0, STRONGEST_GUST_KT)


def _pairs(given: Any, example: str) -> dict[str, Any]:
    pairs = (
        given.items() if isinstance(given, dict) else [given] if isinstance(given, str) else given
    )
    settings = (_parts("([^=]+)=(.+)", pair, example) for pair in pairs)
    return {str(name).strip(): value for name, value in settings}


def _settings(given: Any) -> dict[str, float]:
    settings = _pairs(given, "ROLL_P=2.5").items()
    return {name: _number(value, name, -1e30, 1e30) for name, value in settings}


def _plant_keys(given: Any) -> dict[str, float | str]:
    """A word stays one, for the vehicle's table to judge."""
    return {
        name: value if str(value).isidentifier() else _number(value, name, -1e30, 1e30)
        for name, value in _pairs(given, "mass_pct=10").items()
    }


def _fault(given: Any) -> Fault:
    what, start, duration = _parts(r"(.+)@([^+]+)(?:\+(.+))?", given, "gps@120 or gps@120+30")
    lasting = None if duration is None else _number(duration, "the duration", 0.02, 1e6)
    return Fault(what, _number(start, "the time", 0, 1e6), lasting)


def _speed(given: Any) -> float:
    if given in ("max", 0):
        return 0.0
    return _number(given, "the speed, unless 'max',", SLOWEST, FASTEST)


def _share(given: Any) -> float:
    return _number(given, "the share", 0, 0.5)


def _home(given: Any) -> Home:
    parts = given.split(",") if isinstance(given, str) else given
    if not (isinstance(parts, tuple | list) and 2 <= len(parts) <= 4):
        raise ValueError(f"{given!r} should look like 47.3977,8.5456 or 47.3977,8.5456,488,270")
    lat, lon, elevation, heading = (*parts, None, None)[:4]
    return Home(
        _number(lat, "the latitude", -85, 85),
        _number(lon, "the longitude", -180, 180),
        None if elevation in (None, "") else _number(elevation, "the elevation", -400, 5000),
        None if heading in (None, "") else _number(heading, "the heading", 0, 360),
    )


HomeOption = Annotated[Home, BeforeValidator(_home)]


def _address(given: Any) -> tuple[str, int]:
    host, port = _parts(r"([^:]+):([0-9]{1,5})", given, "127.0.0.1:14550")
    return host, int(_number(port, "the port", 1, 65535))


class Options(Table):
    """Each takes its flag's text too. None leaves the choice to the scenario.

    Among several aircraft, those that concern one are the first's.
    """

    aircraft: Annotated[str, BeforeValidator(str)] | None = None
    target: str = "python"
    sensors: Literal["ideal", "real"] = "real"
    gps: GpsGradeName | None = None
    without: Without = Field([])
    """Sensors that are not fitted, beside those that the aircraft and the scenario leave out."""
    start_height: float | None = Field(None, gt=0, le=15000)
    """Metres above the ground."""
    home: HomeOption | None = None
    start: Literal["ground", "air"] | None = None
    mission: Path | None = None
    params: Path | None = None
    set: Annotated[dict[str, float], BeforeValidator(_settings)] = Field({})
    plant: Annotated[dict[str, float | str], BeforeValidator(_plant_keys)] = Field({})
    """In place of those in the scenario's `plant` table."""
    controller: Path | None = None
    wiring: Annotated[str, BeforeValidator(str)] | None = None
    """The firmware then runs its drivers, against models of these chips."""
    radio: bool = False
    """With a wiring: ground stations reach it through a model of its telemetry radio."""
    rate: int | None = None
    """Ticks a second."""
    wind: Annotated[tuple[float, float], BeforeValidator(_wind)] | None = None
    """From degrees true, and knots."""
    turbulence: Turbulence | None = None
    shear: bool | None = None
    gusts: Annotated[float, BeforeValidator(_gusts)] | None = None
    """The most that a single gust adds, in knots."""
    seed: int = Field(0, ge=0, le=2**31 - 3)
    fail: list[Annotated[Fault, BeforeValidator(_fault)]] = Field([])
    clock: Literal["lockstep", "free"] = "lockstep"
    speed: Annotated[float, BeforeValidator(_speed)] = 0.0
    """Times real time; 0 is as fast as it goes."""
    gcs: Annotated[tuple[str, int], BeforeValidator(_address)] | None = None
    serial_loss: Annotated[float, BeforeValidator(_share)] = 0.0
    gcs_loss: Annotated[float, BeforeValidator(_share)] = 0.0
    storage: Path | None = None
    out: Path | None = None
    log: bool = True
    """False saves the time that the log takes, unless `out` asks for it."""
    scripted: bool = True
    """False leaves out the scenario's timeline and checks, for someone else to command."""

    @staticmethod
    def of(**given: Any) -> "Options":
        """Raises `InputError`, which names the flag."""
        try:
            return Options(**given)
        except ValidationError as error:
            fault = error.errors()[0]
            name, reason = str(fault["loc"][0]), fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "extra_forbidden":
                raise InputError(unknown("option", name, Options.model_fields)) from None
            raise InputError(f"--{name.replace('_', '-')}: {reason}") from None
