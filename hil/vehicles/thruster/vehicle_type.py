"""The thruster craft, as the rig sees it."""

import math

from pydantic import ValidationError

from groundstation.client.files.datafile import complaint
from hil.rig.aircraft import RiggedAircraft
from hil.scenario.faults import Faults
from hil.scenario.plan import AircraftPlan
from hil.scenario.scenario import Waypoint
from hil.scenario.start import Start
from hil.vehicles.hovering.vehicle_type import HoveringType
from hil.vehicles.thruster import damage, judge
from hil.vehicles.thruster.plant import ThrusterCraft
from hil.vehicles.thruster.sensors import PoseSensors
from hil.vehicles.thruster.tables import Craft, Space

_USUAL_HEIGHT_M = 200.0


class ThrusterType(HoveringType[Craft, Space]):
    airframe = Craft
    plant_table = Space
    signals = {**HoveringType.signals, **judge.SIGNALS}  # noqa: RUF012
    actions = {**HoveringType.actions, **judge.ACTIONS, **damage.ACTIONS}  # noqa: RUF012
    has_circuit = False

    def __init__(self, plan: AircraftPlan, aircraft: Craft, setup: Space) -> None:
        super().__init__(plan, aircraft, setup)
        if plan.options.scripted and plan.outcome not in (None, "completed"):
            reason = "a thruster craft cannot land or taxi: try the scenario 'thruster-course'"
            raise plan.error(["outcome"], reason)
        for index, step in enumerate(plan.part.timeline):
            if step.do in damage.VALUES and step.values is not None:
                self._check_values(index, step.do, step.values)

    def start(self) -> Start:
        """Always in the air."""
        start = super().start()
        return start._replace(height_m=start.height_m or _USUAL_HEIGHT_M)

    def configuration(self) -> dict[str, float]:
        return layout_params(self.aircraft)

    def faults(self) -> Faults:
        return damage.faults(self.aircraft)

    def fail(self, rigged: RiggedAircraft, what: str, manner: str | None) -> None:
        damage.fail(damage.plant_of(rigged), what, manner)

    def plant(self) -> ThrusterCraft:
        return ThrusterCraft(self.aircraft, self.setup)

    def sensors(self, rigged: RiggedAircraft) -> PoseSensors:
        plan = self.plan
        return PoseSensors(damage.plant_of(rigged), plan.start, plan.is_ideal, plan.seed)

    def judge(self, rigged: RiggedAircraft) -> judge.ThrusterJudge:
        return judge.ThrusterJudge(damage.plant_of(rigged), self.plan.runway, self.plan.mission)

    def _square(self) -> list[Waypoint]:
        """At the height of the start, since it neither takes off nor lands."""
        height_m = self.plan.part.start.height_m or _USUAL_HEIGHT_M
        corners = [point for point in super()._square() if point.command == "waypoint"]
        return [corner.model_copy(update={"height_m": height_m}) for corner in corners]

    def _check_values(self, index: int, action: str, values: dict[str, float]) -> None:
        where, model = ("timeline", index, "values"), damage.VALUES[action]
        try:
            model.model_validate(values)
        except ValidationError as error:
            key, reason = complaint(model, error)
            raise self.plan.error([*where, *key], reason) from None
        if values.get("thruster", 0) > (count := len(self.aircraft.thrusters)):
            raise self.plan.error([*where, "thruster"], f"this craft has only {count} thrusters")


def layout_params(craft: Craft) -> dict[str, float]:
    """The undamaged craft, as the firmware is told of it."""
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = craft.inertia_kgm2
    inertia = {"XX": xx, "YY": yy, "ZZ": zz, "XY": xy, "XZ": xz, "YZ": yz}
    params = {
        "MASS": craft.mass_kg,
        **{f"INERTIA_{entry}": value for entry, value in inertia.items()},
        "GYRO_TORQUE": craft.gyros.torque_nm,
        "GYRO_MOMENTUM": craft.gyros.momentum_nms,
        "GYRO_LAG": craft.gyros.response_s,
        "THR_TOTAL": craft.supply.most_thrust_n,
        "THR_SUSTAINED": craft.supply.sustained,
        "THR_COUNT": len(craft.thrusters),
    }
    for number, thruster in enumerate(craft.thrusters, 1):
        ahead, right, down = thruster.direction
        azimuth, elevation = math.atan2(right, ahead), math.atan2(-down, math.hypot(ahead, right))
        row = dict(zip("XYZ", thruster.place_m, strict=True))
        row |= {"AZ": math.degrees(azimuth), "EL": math.degrees(elevation)}
        row |= {"MAX": thruster.most_n, "LAG": thruster.response_s}
        params |= {f"THR{number}_{column}": value for column, value in row.items()}
    return params
