"""What the rig asks of a vehicle. Each folder beside this file has a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from groundstation.client.commanding.client import Client
from groundstation.client.files.datafile import Table
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.protocol.obstacles import Box
from groundstation.client.protocol.runway import Runway as ShownRunway
from groundstation.client.protocol.shape import Shape
from hil.airfield import Runway
from hil.judging.signals import Probe
from hil.plants.plant import Plant
from hil.result import CheckResult
from hil.rig.aircraft import Judge, RiggedAircraft
from hil.rig.preflight import Preflight
from hil.scenario.aircraft import Airframe
from hil.scenario.faults import COMMON_FAULTS, Faults
from hil.scenario.plan import AircraftPlan
from hil.scenario.scenario import Step
from hil.scenario.start import Start
from hil.sensors.suite import Suite
from hil.timeline.actions import Action
from hil.units import KNOT_MPS

A = TypeVar("A", bound=Airframe)
S = TypeVar("S", bound=Table)


class VehicleType(ABC, Generic[A, S]):
    """It belongs to a plan, which may be flown again, so it keeps none of a flight's state."""

    airframe: type[A]
    """The model of its aircraft files."""
    plant_table: type[S]
    """The model of a scenario's `plant` table."""
    rates_hz: ClassVar[range] = range(50, 51)
    """The tick rates that it offers. The lowest is the usual one."""
    flying_mode: ClassVar[str]
    """The mode of a start in the air."""
    has_circuit: ClassVar[bool] = True
    """It takes off, flies the scenario `circuit`, and lands."""
    signals: ClassVar[Mapping[str, Probe]] = {}
    """Beside those that every vehicle has."""
    actions: ClassVar[Mapping[str, Action]] = {}
    """Likewise."""

    def __init__(self, plan: AircraftPlan, aircraft: A, setup: S) -> None:
        """The plan has its `part`, `scenario`, `options`, `weather` and tick by now."""
        self.plan = plan
        self.aircraft = aircraft
        self.setup = setup

    @classmethod
    def read_aircraft(cls, path: Path) -> A:
        return cls.airframe.read(path)

    @abstractmethod
    def mission_and_runway(self) -> tuple[list[MissionItem], Runway]:
        """The runway gives the ground's elevation and the scenario's axes, if nothing else."""

    @abstractmethod
    def aloft_m(self) -> float:
        """The height of a start in the air, where the scenario gives none."""

    def start(self) -> Start:
        start, runway = self.plan.part.start, self.plan.runway
        if start.at is not None:
            raise self.plan.error(["start", "at"], "this vehicle has no named places")
        return Start(
            *runway.place(start.along_m or 0.0, start.right_m),
            runway.elevation_m,
            start.height_m,
            runway.heading_deg if start.heading_deg is None else start.heading_deg % 360,
            (start.airspeed_kt or 0.0) * KNOT_MPS,
            start.bank_deg,
            start.pitch_deg,
            start.rates_dps,
        )

    def configuration(self) -> dict[str, float]:
        """Parameters that follow from the aircraft or its world. The scenario's come after."""
        return {"MAG_DECLINATION": self.plan.scenario.sensors.declination_deg}

    def firmware_parts(self) -> tuple[str, ...]:
        """The firmware's optional parts that this flight cannot do without."""
        return ()

    def shape(self) -> Shape | None:
        """For the ground station to draw, where the aircraft's file gives its dimensions."""
        return None

    def check_step(self, step: Step) -> None:
        """Raises `ValueError` for one of the vehicle's actions that this aircraft cannot take."""
        return

    def shown_runway(self) -> ShownRunway | None:
        """For the ground station to draw."""
        return None

    def obstacles(self) -> list[Box]:
        return []

    def faults(self) -> Faults:
        return COMMON_FAULTS

    @abstractmethod
    def plant(self) -> Plant:
        """A new one, which the rig will reset."""

    @abstractmethod
    def sensors(self, rigged: RiggedAircraft) -> Suite:
        """The aircraft has its `plant` and its `fleet`, which is not yet complete."""

    @abstractmethod
    def judge(self, rigged: RiggedAircraft) -> Judge:
        """The aircraft also has its `rig` and `vehicle`."""

    @abstractmethod
    def checks(self, rigged: RiggedAircraft) -> list[CheckResult]:
        """The judge's, which hold in any scenario."""

    def fail(self, rigged: RiggedAircraft, what: str, manner: str | None) -> None:
        """Break a part that the rig does not know, or with no manner mend it."""
        return

    def launch(self, preflight: Preflight, vehicle: Client) -> None:
        """The last of the preparation, after parameters and mission."""
        if self.plan.start.height_m:
            runway = self.plan.runway
            preflight.insist(vehicle.set_home(runway.lat_deg, runway.lon_deg, runway.elevation_m))
            preflight.insist(vehicle.set_mode(self.flying_mode))
            preflight.insist(vehicle.arm(force=True))
            if "mag" in self.faults():  # a compass takes in its declination only with the next tick
                preflight.insist(vehicle.set_heading(self.plan.start.heading_deg))
