"""A flight's plan: its scenario and options, with every file read and checked."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from groundstation.client.files.datafile import Table, complaint, unknown
from groundstation.client.files.params import read_param_lines
from groundstation.errors import InputError
from hil.flight.wired import plan_wiring
from hil.judging.signals import PROBES, condition, probe
from hil.rig.wired import FAULTS as WIRED_FAULTS
from hil.scenario.aircraft import Airframe
from hil.scenario.faults import SENSOR_FAULTS, Faults, parse_fault
from hil.scenario.fences import fence_of
from hil.scenario.options import Options
from hil.scenario.plan import AircraftPlan, Setting
from hil.scenario.scenario import Scenario, Start, Step, load_scenario
from hil.timeline.actions import ACTIONS
from hil.vehicles.lookup import load_aircraft, vehicle_type
from hil.vehicles.vehicle_type import VehicleType

_SHARED_OPTIONS = {
    "sensors",
    "wind",
    "turbulence",
    "shear",
    "gusts",
    "seed",
    "clock",
    "serial_loss",
    "scripted",
}


class Plan(AircraftPlan):
    """It is the first aircraft's, and `others` has one for each further aircraft."""

    def __init__(self, scenario: str | Path | Scenario, options: Options, number: int = 1) -> None:
        loaded = scenario if isinstance(scenario, Scenario) else load_scenario(scenario)
        super().__init__(loaded, options, number)
        self.aircraft = self._aircraft()
        self.wired = plan_wiring(self, self.aircraft.vehicle)
        fitting = self.aircraft.sensors
        if self.wired:  # which says what is fitted, whatever the aircraft usually has
            fitting = fitting.model_copy(update={"without": self.wired.lacks})
        self.sensors = self.scenario.sensors.between(fitting, options.gps, options.without)
        found = vehicle_type(self.aircraft.vehicle)
        self.rate_hz = self._rate_hz(found.rates_hz)
        self.tick_us = round(1e6 / self.rate_hz)
        self.vehicle_type: VehicleType[Any, Any] = found(
            self, self.aircraft, self._setup(found.plant_table)
        )
        self._choose_the_start()
        self.signals = {**PROBES, **found.signals}
        self.actions = {**ACTIONS, **found.actions}
        faults = {**self.vehicle_type.faults(), **(WIRED_FAULTS if self.wired else {})}
        self._check_fitting(faults)
        self.faults = {name: faults[name] for name in faults if name not in self.sensors.without}
        self.mission, self.runway = self.vehicle_type.mission_and_runway()
        self.fence = fence_of(self)
        self.start = self.vehicle_type.start()
        self.obstacles = self.vehicle_type.obstacles()
        self.aircraft_params = own_params(self.aircraft)
        self.params = self._params()
        self._check_script()
        self.others = self._others() if number == 1 else []

    def check_step(self, step: Step) -> None:
        """Raises `ValueError` if its action, a known one, cannot take what it gives."""
        self.actions[step.do].check(step)
        self.vehicle_type.check_step(step)
        if step.do in ("fail", "repair"):
            self._check_fault(step.name or "")

    def _choose_the_start(self) -> None:
        """The scenario's own stays, if it is of the kind that was asked for."""
        is_aloft = self.options.start == "air"
        if self.options.start and is_aloft != bool(self.part.start.height_m):
            start = Start(height_m=self.vehicle_type.aloft_m() if is_aloft else 0)
            self.part = self.part.model_copy(update={"start": start})

    def _check_script(self) -> None:
        for fault in self.options.fail:
            try:
                self._check_fault(fault.what)
            except ValueError as error:
                raise InputError(f"--fail: {error}") from None
        for index, step in enumerate(self.part.timeline):
            if step.do not in self.actions:
                raise self.error(
                    ["timeline", index, "do"], unknown("action", step.do, self.actions)
                )
            with self.blaming("timeline", index, "when"):
                if step.when is not None:
                    condition(step.when, self.signals)
            with self.blaming("timeline", index):
                self.check_step(step)
        for index, check in enumerate(self.part.checks):
            with self.blaming("checks", index, "signal"):
                probe(check.signal, self.signals)

    def _check_fitting(self, faults: Faults) -> None:
        """A flag that could change nothing is a mistake."""
        options = self.options
        for flag, given in (("gps", options.gps), ("without", options.without)):
            if given and "baro" not in faults:
                raise InputError(f"--{flag}: a {self.aircraft.vehicle} has no such sensors")
            if given and self.is_ideal and given != ["wow"]:
                raise InputError(f"--{flag} needs --sensors real")

    def _check_fault(self, what: str) -> None:
        if (name := what.partition(":")[0]) in self.sensors.without and name != "wow":
            raise ValueError(f"{name} cannot fail, since it is not fitted")
        name, _ = parse_fault(what, self.faults)
        if self.is_ideal and name in SENSOR_FAULTS and what != "gps":
            raise ValueError(f"{what} needs --sensors real")

    def _aircraft(self) -> Airframe:
        if self.options.aircraft is not None:
            return load_aircraft(self.options.aircraft)
        part = self.part if "aircraft" in self.part.model_fields_set else self.scenario
        try:
            return load_aircraft(part.aircraft, self.folder)
        except InputError as error:
            raise self.error(["aircraft"], str(error)) from None

    def _rate_hz(self, offered: range) -> int:
        asked = self.scenario.rate_hz if self.options.rate is None else self.options.rate
        if asked is None or asked in offered:
            return asked or offered[0]
        span = f"{offered[0]} to {offered[-1]}" if len(offered) > 1 else offered[0]
        reason = f"a {self.aircraft.vehicle} runs at {span} Hz, not {asked}"
        if self.number > 1:
            raise self.error(["aircraft"], f"{reason}, and all aircraft share one rate")
        if self.options.rate is None:
            raise self.error(["rate_hz"], reason)
        raise InputError(f"--rate: {reason}")

    def _setup(self, model: type[Table]) -> Table:
        try:
            return model.model_validate(self.part.plant | self.options.plant)
        except ValidationError as error:
            where, reason = complaint(model, error)
            if where and where[0] in self.options.plant:
                raise InputError(f"--plant {where[0]}: {reason}") from None
            raise self.error(["plant", *where], reason) from None

    def _params(self) -> dict[str, Setting]:
        source, options = str(self.aircraft.file.path), self.options
        params = {
            name: Setting(value, source)
            for name, value in self.vehicle_type.configuration().items()
        }
        params |= {
            name: Setting(value, self.source(["params", name]))
            for name, value in self.part.params.items()
        }
        if options.params is not None:
            params |= read_settings(Path(options.params))
        return params | {name: Setting(value, "--set") for name, value in options.set.items()}

    def _others(self) -> list["Plan"]:
        """They share this one's runway and rate."""
        scenario = self.scenario.model_copy(update={"runway": self.runway})
        shared = self.options.model_dump(include=_SHARED_OPTIONS)
        return [
            Plan(
                scenario,
                Options(**shared, home=self.options.home, rate=self.rate_hz, target=other.target),
                number,
            )
            for number, other in enumerate(scenario.others, 2)
        ]


def own_params(aircraft: Airframe) -> dict[str, Setting]:
    """Those worked out from its model, and over them those of its parameter file."""
    path = aircraft.file.path
    source = f"{path}, as worked out from its model"
    derived = {name: Setting(value, source) for name, value in aircraft.derived_params.items()}
    return derived | (read_settings(path.parent / aircraft.params) if aircraft.params else {})


def read_settings(path: Path) -> dict[str, Setting]:
    lines = read_param_lines(path)
    return {name: Setting(value, f"{path}, line {line}") for name, (value, line) in lines.items()}
