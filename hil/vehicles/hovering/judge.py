"""Judges a hovering vehicle on the plant's truth alone."""

import math
from collections.abc import Sequence

from groundstation.client.protocol.mission_item import MissionItem
from hil.airfield import Runway
from hil.judging.checks import CRASH_SINK_MPS, at_most
from hil.plants.plant import Contact, Plant, Truth
from hil.plants.rigid_plant import RigidPlant
from hil.plants.vectors import Vector
from hil.result import CheckResult
from hil.rig.aircraft import Judge
from hil.vehicles.hovering.route import Route
from hil.vehicles.hovering.tables import PadLimits

_FLYING_M = 0.3  # any lower, and a contact is a skip and not a landing
_AT_REST_MPS = 0.2
_LANDED_AFTER_S = 2.0
_NEW_HIT_AFTER_S = 0.5


class HoverJudge(Judge):
    """A crash is any contact with a floor but on the feet, or with anything at over 3.05 m/s.

    Only the speed into a surface counts, so a vehicle may glance off a wall at any speed along it.
    """

    def __init__(self, plant: Plant, pad: Runway, mission: Sequence[MissionItem]) -> None:
        super().__init__()
        self._plant = plant
        self._pad = pad
        self.place = self.spot = self._locate(plant.truth)
        """Metres along the pad's axis, to its right, and of the feet above the ground."""
        along_m, right_m, height_m = self.place
        start = (along_m, right_m, 0.0 if plant.truth.on_ground else height_m)
        self.route = Route(mission, pad, start)
        self.mark = self.route.mark or start[:2]
        self.wall_hits = 0
        self.rolled_deg = self.pitched_deg = 0.0
        self._in_flight = not plant.truth.on_ground
        self._floor_m = start[2] * plant.truth.on_ground
        self._rested_s = 0.0
        self._on_wall_s = -math.inf

    def watch(self, t_s: float, dt: float) -> None:
        plant = self._plant
        truth = plant.truth
        self.place = self._locate(truth)
        self.route.visit(self._centre())
        self.rolled_deg += math.degrees(truth.p) * dt
        self.pitched_deg += math.degrees(truth.q) * dt
        if plant.contact:
            self._on_contact(plant.contact, t_s - dt + plant.contact.after_s)
        if isinstance(plant, RigidPlant):
            for touch in plant.touches:
                if not touch.is_floor:
                    self._on_wall(touch.speed_mps, t_s)
        if truth.on_ground:
            self._floor_m = self.place[2]
        elif abs(self.place[2] - self._floor_m) > _FLYING_M:
            self._in_flight = True
        speed_mps = math.hypot(truth.north_mps, truth.east_mps, truth.down_mps)
        self._rested_s = self._rested_s + dt if truth.on_ground and speed_mps < _AT_REST_MPS else 0
        if self.outcome != "crashed":
            self.outcome = "landed" if self._touchdowns and self._rested_s > _LANDED_AFTER_S else ""

    def off_route_m(self) -> float:
        return self.route.distance_m(self._centre())

    def checks(self, limits: PadLimits, on_the_mark: bool) -> list[CheckResult]:
        """Those of a landing: the worst sink, and the place of the last touchdown."""
        sink_mps = max((touchdown.sink_mps for touchdown in self._touchdowns), default=None)
        results = [at_most("touchdown sink (m/s)", sink_mps, limits.sink_mps)]
        if on_the_mark and self.route.mark:
            places = [(t.past_threshold_m, t.lateral_m) for t in self._touchdowns]
            apart_m = math.dist(places[-1], self.mark) if places else None
            results.append(at_most("touchdown from the mark (m)", apart_m, limits.from_mark_m))
        return results

    def _locate(self, truth: Truth) -> Vector:
        height_m = truth.altitude_m - self._pad.elevation_m - self._plant.rest_height_m
        return (*self._pad.locate(truth.lat_deg, truth.lon_deg), height_m)

    def _centre(self) -> Vector:
        """A mission's heights are those of the centre of gravity."""
        along_m, right_m, height_m = self.place
        return along_m, right_m, height_m + self._plant.rest_height_m

    def _on_contact(self, contact: Contact, t_s: float) -> None:
        truth = contact.truth
        if self._in_flight:
            self._in_flight = False
            self._floor_m = self._locate(truth)[2]
            self._touch_down(t_s, truth, self._pad)
        if truth.down_mps > CRASH_SINK_MPS:
            self._crash(f"it hit the ground at {truth.down_mps:.1f} m/s")
        elif not contact.on_gear:
            self._crash("the airframe touched the ground")

    def _on_wall(self, speed_mps: float, t_s: float) -> None:
        self.wall_hits += t_s - self._on_wall_s > _NEW_HIT_AFTER_S
        self._on_wall_s = t_s
        if speed_mps > CRASH_SINK_MPS:
            self._crash(f"it hit an obstacle at {speed_mps:.1f} m/s")
