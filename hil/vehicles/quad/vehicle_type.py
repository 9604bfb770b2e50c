"""A quad, as the rig sees it."""

from typing import ClassVar, cast

from hil.judging.signals import Probe
from hil.rig.aircraft import RiggedAircraft
from hil.vehicles.hovering.vehicle_type import HoveringType
from hil.vehicles.quad.plant import Quad
from hil.vehicles.quad.sensors import QuadSensors
from hil.vehicles.quad.tables import Quadcopter, Setup


def _quad(rigged: RiggedAircraft) -> Quad:
    return cast(Quad, rigged.plant)


def _spread(rigged: RiggedAircraft) -> float:
    motors = rigged.rig.outputs[:4]
    return max(motors) - min(motors)


class QuadType(HoveringType[Quadcopter, Setup]):
    airframe = Quadcopter
    plant_table = Setup
    rates_hz = range(100, 1001)
    signals: ClassVar = {
        **HoveringType.signals,
        "battery_volts": Probe(lambda rigged: _quad(rigged).battery.volts, "Under its load."),
        "battery_charge": Probe(lambda rigged: _quad(rigged).battery.charge, "1 full, 0 empty."),
        "motor_spread": Probe(_spread, "The highest motor's output less the lowest's."),
    }

    def configuration(self) -> dict[str, float]:
        return super().configuration() | {"GEAR_HEIGHT": self.aircraft.frame.leg_m}

    def plant(self) -> Quad:
        return Quad(self.aircraft, self.setup)

    def sensors(self, rigged: RiggedAircraft) -> QuadSensors:
        plan = self.plan
        site = (plan.sensors, plan.runway.elevation_m)
        return QuadSensors(_quad(rigged), plan.is_ideal, *site, plan.seed, plan.tick_us)
