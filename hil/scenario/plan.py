"""What is settled about one aircraft of a flight before it starts."""

import contextlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from groundstation.client.airfield import Airfield
from groundstation.client.commanding.requests import single
from groundstation.client.files.datafile import Where, unknown
from groundstation.client.protocol.description import Description
from groundstation.client.protocol.fence import Fence
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.protocol.obstacles import Box
from groundstation.errors import InputError
from hil.airfield import Runway, load_airfield
from hil.scenario.aircraft import Airframe
from hil.scenario.faults import Faults
from hil.scenario.fitting import SensorChoice
from hil.scenario.home import check_may_turn, moved_airfield, moved_scenario
from hil.scenario.options import Options
from hil.scenario.scenario import Outcome, Part, Scenario
from hil.scenario.start import Start
from hil.scenario.weather import Weather

_SEEDS = 2**31 - 2
_SEED_STRIDE = 1_000_003  # between the aircraft of one flight


class Setting(NamedTuple):
    value: float
    source: str
    """Where it was written, for errors."""


class AircraftPlan:
    """`hil.flight.plan.Plan` works out these fields, which depend on the vehicle's type."""

    aircraft: Airframe
    sensors: SensorChoice
    rate_hz: int
    tick_us: int
    faults: Faults
    mission: list[MissionItem]
    fence: Fence
    runway: Runway
    start: Start
    obstacles: list[Box]
    aircraft_params: dict[str, Setting]
    params: dict[str, Setting]

    def __init__(self, scenario: Scenario, options: Options, number: int) -> None:
        if options.home and number == 1:  # the others are given the first one's runway
            if options.scripted and options.home.heading_deg is not None:
                check_may_turn(scenario)
            scenario = moved_scenario(scenario, options.home)
        self.scenario = scenario
        self.options = options
        self.number = number
        """The aircraft's, from 1."""
        other = scenario.others[number - 2] if number > 1 else None
        self.part: Part = other or scenario
        if options.start_height is not None:
            start = self.part.start.model_copy(update={"height_m": options.start_height})
            self.part = self.part.model_copy(update={"start": start})
        self.name = (other and other.name) or f"aircraft {number}"
        self.outcome: Outcome | None = (other or scenario).outcome
        self.seed = (options.seed + (number - 1) * _SEED_STRIDE) % _SEEDS
        self.is_ideal = options.sensors == "ideal"
        self.takes_any_order = options.gcs is not None
        """Whether a ground station or a program may give orders that the timeline does not show."""
        self.folder = scenario.file.path.parent
        self.weather = self._weather()
        if options.home and self.mission_file and scenario.airfield is None:
            raise InputError(f"--home: the mission {self.mission_file} says where the runway is")

    @cached_property
    def airfield(self) -> Airfield | None:
        scenario = self.scenario
        if scenario.airfield is None:
            return None
        try:
            airfield = load_airfield(scenario.airfield, self.folder)
        except InputError as error:
            raise scenario.file.error(["airfield"], str(error)) from None
        return moved_airfield(airfield, self.options.home) if self.options.home else airfield

    @property
    def mission_file(self) -> Path | None:
        """None for a mission that is laid out from the runway."""
        if self.options.mission is not None:
            return Path(self.options.mission)
        is_laid_out = self.part.waypoints or self.part.mission == "circuit"
        return None if is_laid_out else self.folder / self.part.mission

    def source(self, where: Where) -> str:
        """The file and line of a key in this aircraft's part."""
        inside = ("others", self.number - 2) if self.number > 1 else ()
        return self.scenario.file.name_of([*inside, *where])

    def error(self, where: Where, reason: str) -> InputError:
        return InputError(f"{self.source(where)}: {reason}")

    def check_against(self, description: Description) -> None:
        """Refuse parameters and modes that this firmware does not have."""
        settings = [*self.aircraft_params.items(), *self.params.items()]
        modes = [mode.name for mode in description.modes]
        for index, step in enumerate(self.part.timeline):
            where = ("timeline", index, "name")
            if step.do == "set" and not step.refused:
                settings.append((step.name or "", Setting(step.value or 0.0, self.source(where))))
            elif step.do == "mode" and step.name not in modes:
                raise self.error(where, unknown("mode", step.name or "", modes))
        check_settings(settings, description)

    @contextlib.contextmanager
    def blaming(self, *where: str | int) -> Iterator[None]:
        """Turns a `ValueError` into bad input at that key."""
        try:
            yield
        except ValueError as error:
            raise self.error(where, str(error)) from None

    def _weather(self) -> Weather:
        weather = self.scenario.weather.model_dump()
        if self.options.wind:
            weather["wind_from_deg"], weather["wind_kt"] = self.options.wind
        options = self.options
        flags = {"turbulence": options.turbulence, "shear": options.shear, "gust_kt": options.gusts}
        weather |= {key: value for key, value in flags.items() if value is not None}
        return Weather.model_validate(weather)


def check_settings(settings: Iterable[tuple[str, Setting]], description: Description) -> None:
    known = {param.name: param for param in description.params}
    for name, (value, source) in settings:
        if name not in known:
            raise InputError(f"{source}: {unknown('parameter', name, known)}")
        low, high = known[name].min, known[name].max
        if not (abs(value) < 1e30 and single(low) <= single(value) <= single(high)):
            raise InputError(f"{source}: {name} must be {low:g} to {high:g}, not {value:g}")
