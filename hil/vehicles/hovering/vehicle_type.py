"""The part of a `VehicleType` that all hovering vehicles share."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import ValidationError

from groundstation.client.geo import displace
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.protocol.obstacles import Box, obstacle_packets
from groundstation.errors import InputError
from hil.airfield import Runway
from hil.result import CheckResult
from hil.rig import console
from hil.rig.aircraft import RiggedAircraft
from hil.scenario.faults import Faults
from hil.scenario.missions import is_placed, mission_at, mission_in
from hil.scenario.scenario import Waypoint
from hil.scenario.start import Start
from hil.sensors.suite import Sensors, Suite
from hil.vehicles.hovering.judge import HoverJudge
from hil.vehicles.hovering.signals import ACTIONS, SIGNALS, judge_of
from hil.vehicles.hovering.tables import HoveringAirframe, Square, Surroundings
from hil.vehicles.vehicle_type import VehicleType

A = TypeVar("A", bound=HoveringAirframe)
S = TypeVar("S", bound=Surroundings)

_PAD = {"heading_deg": 0, "length_m": 10, "width_m": 10}


class HoveringType(VehicleType[A, S]):
    """Its runway is a pad that points north, so `along_m` is north and `right_m` east."""

    flying_mode = "position_hold"
    signals = SIGNALS
    actions = ACTIONS

    def mission_and_runway(self) -> tuple[list[MissionItem], Runway]:
        plan = self.plan
        pad = _PAD | plan.scenario.runway.model_dump(exclude_unset=True)
        if plan.mission_file is None:
            runway = Runway.model_validate(pad)
            return mission_at(runway, plan.part.waypoints or self._square()), runway
        items = mission_in(plan.mission_file)
        try:
            return items, Runway.model_validate(pad | _home_of(items))
        except ValidationError as error:
            fault = error.errors()[0]
            reason = f"its home will not do: {fault['loc'][0]}: {fault['msg']}"
            raise InputError(f"{plan.mission_file}: {reason}") from None

    def aloft_m(self) -> float:
        return 2 * self.aircraft.circuit.height_m

    def start(self) -> Start:
        given = self.plan.part.start
        if not given.height_m:
            moving = {"bank_deg", "pitch_deg", "rates_dps", "airspeed_kt"}
            for key in sorted(moving & given.model_fields_set):
                raise self.plan.error(["start", key], "this needs a 'height_m' too")
        for index, obstacle in enumerate(self.setup.obstacles):
            if obstacle.clearance((0.0, 0.0, -given.height_m))[0] <= 0:
                raise self.plan.error(["plant", "obstacles", index], "the start lies inside it")
        return super().start()

    def sensors(self, rigged: RiggedAircraft) -> Suite:
        plan = self.plan
        ground_m = plan.runway.elevation_m
        sensors = Sensors(plan.is_ideal, plan.sensors, ground_m, plan.seed, plan.tick_us)
        sensors.has_pitot = False
        return sensors

    def faults(self) -> Faults:
        return {name: manners for name, manners in super().faults().items() if name != "pitot"}

    def judge(self, rigged: RiggedAircraft) -> HoverJudge:
        self._show_obstacles(rigged)
        plan = self.plan
        judge = HoverJudge(rigged.plant, plan.runway, plan.mission)
        if plan.options.scripted and plan.outcome == "landed" and not judge.route.mark:
            rigged.before_tick.append(lambda _: _call_home(rigged))
            return_item = MissionItem(mavlink.MAV_CMD_NAV_RETURN_TO_LAUNCH)
            return HoverJudge(rigged.plant, plan.runway, [*plan.mission, return_item])
        return judge

    def checks(self, rigged: RiggedAircraft) -> list[CheckResult]:
        """The mark counts where the mission is left to land: with no fault, and no later mode."""
        if self.plan.outcome != "landed":
            return []
        modes = [step.name for step in self.plan.part.timeline if step.do == "mode"]
        on_the_mark = modes[-1:] == ["mission"] and not rigged.rig.had_fault
        return judge_of(rigged).checks(self.aircraft.landing, on_the_mark)

    def obstacles(self) -> list[Box]:
        start = self.plan.start
        return [
            Box(
                *displace(start.lat_deg, start.lon_deg, box.north_m, box.east_m),
                *(box.heading_deg, box.length_m, box.width_m, box.height_m, box.base_m),
            )
            for box in self.setup.obstacles
        ]

    def _show_obstacles(self, rigged: RiggedAircraft) -> None:
        """To the ground station, which draws those of the first aircraft."""
        if all(each is rigged for each in rigged.fleet):
            rigged.world.ground.announce(obstacle_packets(self.obstacles(), console.COMPONENT))

    def _square(self) -> list[Waypoint]:
        start = self.plan.part.start
        return square_waypoints(self.aircraft.circuit, start.along_m or 0.0, start.right_m)


def square_waypoints(size: Square, along_m: float, right_m: float) -> list[Waypoint]:
    """Up from that place, round to the left, and down on it again."""
    side_m, height_m = size.side_m, size.height_m
    corners = [(side_m, 0.0), (side_m, -side_m), (0.0, -side_m), (0.0, 0.0)]
    return [
        Waypoint(command="takeoff", along_m=along_m, right_m=right_m, height_m=height_m),
        *(
            Waypoint(along_m=along_m + x, right_m=right_m + y, height_m=height_m)
            for x, y in corners
        ),
        Waypoint(command="land", along_m=along_m, right_m=right_m),
    ]


def _call_home(rigged: RiggedAircraft) -> None:
    """A mission with no landing ends in a hover, from which the operator orders a return."""
    vehicle = rigged.vehicle
    progress = vehicle.latest("MISSION_CURRENT")
    is_over = progress and progress.mission_state == mavlink.MISSION_STATE_COMPLETE
    if is_over and vehicle.mode_name == "mission" and not rigged.steps_left:
        vehicle.set_mode("return")


def _home_of(items: Sequence[MissionItem]) -> dict[str, float]:
    """The mission's home row or, if that is blank, the ground under its first place."""
    placed = [i for i in items if i.command <= mavlink.MAV_CMD_NAV_LAST and is_placed(i)]
    if not placed:
        return {}
    home = {"lat_deg": placed[0].lat_deg, "lon_deg": placed[0].lon_deg}
    return home | ({"elevation_m": items[0].alt_m} if is_placed(items[0]) else {})
