"""A helicopter: which plant flies, and what the firmware is told of it."""

from typing import cast

from hil.judging.signals import Probe
from hil.plants.plant import Plant
from hil.rig.aircraft import RiggedAircraft
from hil.scenario.plan import AircraftPlan
from hil.vehicles.heli import pilot
from hil.vehicles.heli.aircraft import Helicopter, Setup
from hil.vehicles.heli.modelled import ModelledHelicopter
from hil.vehicles.heli.simple import SimpleHelicopter
from hil.vehicles.hovering.signals import ACTIONS, SIGNALS
from hil.vehicles.hovering.vehicle_type import HoveringType


def _rotor_rpm(rigged: RiggedAircraft) -> float:
    return cast(SimpleHelicopter | ModelledHelicopter, rigged.plant).rotor_rpm


class HeliType(HoveringType[Helicopter, Setup]):
    airframe = Helicopter
    plant_table = Setup
    actions = ACTIONS | pilot.ACTIONS
    signals = SIGNALS | pilot.SIGNALS | {"rotor_rpm": Probe(_rotor_rpm, "Of the main rotor.")}

    def __init__(self, plan: AircraftPlan, aircraft: Helicopter, setup: Setup) -> None:
        super().__init__(plan, aircraft, setup)
        if aircraft.model and setup.model_fields_set:
            where = ["plant", min(setup.model_fields_set)]
            raise plan.error(where, "a helicopter in JSBSim does not take this")

    def plant(self) -> Plant:
        body = self.aircraft.body
        return SimpleHelicopter(body, self.setup) if body else ModelledHelicopter(self.aircraft)

    def configuration(self) -> dict[str, float]:
        aircraft, body = self.aircraft, self.aircraft.body
        if not body:
            hover = {"HOVER_THRUST": aircraft.hover_output, "TRIM_ROLL": aircraft.hover_bank_deg}
            return super().configuration() | hover
        return super().configuration() | {
            "HOVER_THRUST": body.hover_share,
            "ROTOR_IDLE": body.rotor.idle_rpm / body.rotor.max_rpm,
            "GEAR_HEIGHT": body.skids_m[2],
        }
