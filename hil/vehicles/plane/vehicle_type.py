"""A plane: a JSBSim model, with a circuit to fly and a runway to be judged on."""

import math
from pathlib import Path
from typing import cast

from pydantic import ValidationError

from groundstation.client.airfield import airfield_packets
from groundstation.client.commanding.client import Client
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.protocol.runway import Runway as ShownRunway
from groundstation.client.protocol.shape import Shape
from groundstation.errors import InputError
from hil.airfield import Runway, runway_of
from hil.design.aircraft import read_plane
from hil.design.geometry import Geometry
from hil.plants.belly import BellyLander, HandLaunched, Sailplane
from hil.plants.fixed_wing import FixedWing
from hil.plants.loading import Loading
from hil.result import CheckResult
from hil.rig.aircraft import RiggedAircraft
from hil.rig.preflight import Preflight
from hil.scenario.aircraft import Aircraft, LandingLimits
from hil.scenario.faults import COMMON_FAULTS, Faults
from hil.scenario.missions import circuit_waypoints, mission_at, mission_in, runway_for
from hil.scenario.scenario import Step
from hil.scenario.start import Start
from hil.sensors.suite import Sensors, Suite
from hil.units import FOOT_M, KNOT_MPS
from hil.vehicles.plane import adsb
from hil.vehicles.plane.actions import ACTIONS, HAND_ACTIONS
from hil.vehicles.plane.battery import WithBattery
from hil.vehicles.plane.field_judge import FieldJudge
from hil.vehicles.plane.ground_judge import GroundJudge
from hil.vehicles.plane.judge import PlaneJudge
from hil.vehicles.plane.places import start_at
from hil.vehicles.plane.signals import AIRFIELD_SIGNALS, SIGNALS
from hil.vehicles.plane.thrower import Thrower, into_wind_deg
from hil.vehicles.vehicle_type import VehicleType

# Actions, and names of modes.
_AIRFIELD_ORDERS = {"cleared_to_land", "taxi", "hold", "continue", "take_off", "intercept"}

_RELEASE = 3.0  # where a glider starts, in the heights of its circuit
_FASTEST_TOUCHDOWN = 1.25  # times LAND_SPEED, to which weight and headwind add a fifth at most


class PlaneType(VehicleType[Aircraft, Loading]):
    airframe = Aircraft
    plant_table = Loading
    flying_mode = "navigate"
    actions = ACTIONS | HAND_ACTIONS
    signals = SIGNALS

    @classmethod
    def read_aircraft(cls, path: Path) -> Aircraft:
        return read_plane(path)

    def mission_and_runway(self) -> tuple[list[MissionItem], Runway]:
        plan, circuit = self.plan, self.aircraft.circuit
        size = self.aircraft.runway.model_dump(exclude={"start_m"})
        runway = Runway.model_validate(size | plan.scenario.runway.model_dump(exclude_unset=True))
        self._check_places()
        if plan.airfield and self.aircraft.launch != "wheels":
            raise plan.error(["airfield"], f"{self.aircraft.name} has no wheels to taxi on")
        if "charge" in self.setup.model_fields_set and not self.aircraft.battery:
            raise InputError(f"charge: {self.aircraft.name} has no battery")
        if self.plan.airfield:
            runway = runway_of(self.plan.airfield, self.plan.airfield.directions[0])
        if plan.mission_file is None:
            return mission_at(runway, plan.part.waypoints or circuit_waypoints(circuit)), runway
        items = mission_in(plan.mission_file)
        if self.plan.airfield:
            return items, runway
        try:
            return items, runway_for(items, runway, circuit.touchdown_m)
        except ValidationError as error:
            fault = error.errors()[0]
            reason = f"no runway fits: {fault['loc'][0]}: {fault['msg']}"
            raise InputError(f"{plan.mission_file}: {reason}") from None

    def aloft_m(self) -> float:
        return 2 * self.aircraft.circuit.height_m

    def start(self) -> Start:
        given = self.plan.part.start
        if given.at is not None and self.plan.airfield:
            for key in sorted(given.model_fields_set - {"at"}):
                raise self.plan.error(["start", key], "'at' gives the whole start")
            with self.plan.blaming("start", "at"):
                return start_at(self.plan.airfield, given.at, self.aircraft.runway.start_m)
        start = super().start()
        for key in {"bank_deg", "pitch_deg", "rates_dps"} & given.model_fields_set:
            raise self.plan.error(["start", key], "a plane starts level and steady")
        along_m = self.aircraft.runway.start_m if given.along_m is None else given.along_m
        lat_deg, lon_deg = self.plan.runway.place(along_m, given.right_m)
        airspeed_mps = start.airspeed_mps or self.aircraft.cruise_kt * KNOT_MPS
        if self.aircraft.launch == "hand" and not start.height_m and given.heading_deg is None:
            start = start._replace(heading_deg=into_wind_deg(self.plan.weather, start.heading_deg))
        if self.aircraft.launch == "air" and not start.height_m:
            start = start._replace(height_m=_RELEASE * self.aircraft.circuit.height_m)
        return start._replace(lat_deg=lat_deg, lon_deg=lon_deg, airspeed_mps=airspeed_mps)

    def check_step(self, step: Step) -> None:
        if step.do in HAND_ACTIONS and self.aircraft.launch != "hand":
            raise ValueError(f"{self.aircraft.name} is not launched by hand")

    def shown_runway(self) -> ShownRunway:
        size = self.plan.runway.model_dump(include=set(ShownRunway._fields))
        return ShownRunway(**size, touchdown_m=self.aircraft.circuit.touchdown_m)

    def plant(self) -> FixedWing:
        kind = {"wheels": FixedWing, "hand": HandLaunched, "air": Sailplane}[self.aircraft.launch]
        on_belly = self.plan.aircraft_params.get("LAND_BELLY")
        if kind is Sailplane and on_belly and on_belly.value:
            kind = BellyLander
        return kind(self.aircraft, self.setup)

    def firmware_parts(self) -> tuple[str, ...]:
        orders = {s.name if s.do == "mode" else s.do for s in self.plan.part.timeline}
        needs = {
            "airfield": self.plan.scenario.others or orders & _AIRFIELD_ORDERS,
            "fence": self.plan.fence,
        }
        return tuple(part for part, is_needed in needs.items() if is_needed)

    def shape(self) -> Shape | None:
        return Geometry(self.aircraft.build).shape() if self.aircraft.build else None

    def faults(self) -> Faults:
        return {**COMMON_FAULTS, **adsb.FAULTS} if self.plan.scenario.others else COMMON_FAULTS

    def sensors(self, rigged: RiggedAircraft) -> Suite:
        plan = self.plan
        ground_m, cruise_mps = plan.runway.elevation_m, self.aircraft.cruise_kt * KNOT_MPS
        own: Suite = Sensors(
            plan.is_ideal, plan.sensors, ground_m, plan.seed, cruise_mps=cruise_mps
        )
        if self.aircraft.battery:
            own = WithBattery(own, cast(FixedWing, rigged.plant))
        return adsb.WithTraffic(own, rigged) if plan.scenario.others else own

    def judge(self, rigged: RiggedAircraft) -> PlaneJudge:
        plant = cast(FixedWing, rigged.plant)
        if isinstance(plant, HandLaunched):
            rigged.before_tick.append(thrower := Thrower(rigged))
            if self.plan.number == 1:
                rigged.world.ground.console.knobs |= thrower.knobs
        if isinstance(plant, BellyLander):
            return FieldJudge(rigged, plant)
        if not self.plan.airfield:
            return PlaneJudge(rigged, plant)
        if not any(isinstance(other.judge, GroundJudge) for other in rigged.fleet):
            rig_itself = mavlink.MAV_COMP_ID_ONBOARD_COMPUTER
            rigged.world.ground.announce(airfield_packets(self.plan.airfield, rig_itself))
        return GroundJudge(rigged, plant, self.plan.airfield, self._radius_m(plant))

    def checks(self, rigged: RiggedAircraft) -> list[CheckResult]:
        aircraft, rig = self.aircraft, rigged.rig
        limits = aircraft.windy
        sensors = self.plan.sensors
        if aircraft.coarse and (sensors.gps == "plain" or "rangefinder" in sensors.without):
            limits = aircraft.coarse
        elif rig.had_fault:
            limits = aircraft.faulted or limits
        elif self.plan.weather.is_calm and rig.world.weather.is_calm:
            limits = aircraft.calm
        judge = cast(PlaneJudge, rigged.judge)
        lands = self.plan.outcome == "landed" or (self.plan.airfield and judge.touchdown)
        return judge.checks(self._with_airspeed(limits, rigged) if lands else None)

    def launch(self, preflight: Preflight, vehicle: Client) -> None:
        super().launch(preflight, vehicle)
        if self.plan.start.height_m:
            speed = vehicle.set_speed(self.plan.start.airspeed_mps)
            preflight.converse(speed)
            if speed.error:
                raise self.plan.error(["start", "airspeed_kt"], f"{speed.error} m/s")

    def _with_airspeed(self, limits: LandingLimits, rigged: RiggedAircraft) -> LandingLimits:
        """The limit is the aircraft's, so no setting of this flight moves it."""
        if limits.airspeed_kt is not None:
            return limits
        own = self.plan.aircraft_params.get("LAND_SPEED")
        most_kt = own.value * _FASTEST_TOUCHDOWN / KNOT_MPS if own else self.aircraft.cruise_kt
        gusts_kt = 2 * rigged.rig.world.weather.gusts(0).level_mps / KNOT_MPS
        return limits.model_copy(update={"airspeed_kt": most_kt + gusts_kt})

    def _radius_m(self, plant: FixedWing) -> float:
        """Half the span, or the distance to whatever part is known to stick out further."""
        parts = [*plant.wheels, *((p.ahead_m, p.right_m) for p in self.aircraft.strike_points)]
        half_span_m: float = plant.fdm["metrics/bw-ft"] * FOOT_M / 2
        return max(half_span_m, *(math.hypot(*part) for part in parts))

    def _check_places(self) -> None:
        """What only an airfield gives a meaning to, and what it leaves none."""
        plan, airfield = self.plan, self.plan.airfield
        if airfield and plan.number == 1 and "runway" in plan.scenario.model_fields_set:
            raise plan.error(["runway"], "the airfield has the runways: leave this table out")
        named: dict[tuple[str | int, ...], str | None] = {
            ("timeline", n, "name"): s.name
            for n, s in enumerate(plan.part.timeline)
            if s.do == "taxi"
        }
        for where, name in {("start", "at"): plan.part.start.at, **named}.items():
            if name is not None:
                with plan.blaming(*where):
                    if not airfield:
                        raise ValueError("a named place needs the scenario to give an 'airfield'")
                    airfield.place(name)
        for index, check in enumerate(plan.part.checks):
            if check.signal in AIRFIELD_SIGNALS and not airfield:
                reason = f"{check.signal!r} needs the scenario to give an 'airfield'"
                raise plan.error(["checks", index, "signal"], reason)
