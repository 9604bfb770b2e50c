"""Judges a plane that lands on its belly, on a field: its launch, contact and stop."""

import math

from groundstation.client.geo import offset_m
from groundstation.client.protocol.framing import mavlink
from hil.judging.checks import at_least, at_most
from hil.plants.belly import BellyLander, HandLaunched
from hil.plants.plane_outputs import THROTTLE
from hil.plants.plant import Contact, Truth
from hil.result import CheckResult
from hil.rig.aircraft import RiggedAircraft
from hil.scenario.aircraft import LandingLimits
from hil.scenario.missions import is_placed
from hil.vehicles.plane.judge import PILOTED, PlaneJudge

_FLOWN_M = 4.0  # any lower, and it was only a throw
_CLEAR_M = 1.5  # of the hand, before the motor may start
_FROM_THE_MARK_M = 100.0
_MOST_BANK, _MOST_DIVE = math.radians(35), math.radians(25)  # at contact: more is a cartwheel


class FieldJudge(PlaneJudge):
    """The mark is the mission's land item. With none it is home, and the line lies any way."""

    def __init__(self, rigged: RiggedAircraft, plant: BellyLander) -> None:
        plan = rigged.plan
        super().__init__(rigged, plant)
        self._hand = plant.hand if isinstance(plant, HandLaunched) else None
        self._land = next((i for i in plan.mission if i.command == mavlink.MAV_CMD_NAV_LAND), None)
        self._held: Truth | None = None  # when it last was, until the motor starts
        self._motor_starts_m: list[float] = []
        self._contact_throttles: list[float] = []
        self._is_thrown = False  # and not yet flying

    def watch(self, t_s: float, dt: float) -> None:
        rigged, truth = self._rigged, self._plant.truth
        if self._hand and self._hand.holds:
            self._held, self._is_thrown, self.outcome = truth, True, ""
            self._flown = self._in_flight = False
        else:
            self._is_thrown &= truth.altitude_m < self._runway.elevation_m + _FLOWN_M
            super().watch(t_s, dt)
            self._flown &= not self._is_thrown
            self._in_flight &= not self._is_thrown
        if self._held and rigged.rig.outputs[THROTTLE] > 0:
            if rigged.vehicle.mode_name not in PILOTED:
                self._motor_starts_m.append(self._apart_m(self._held.lat_deg, self._held.lon_deg))
            self._held = None

    def checks(self, limits: LandingLimits | None) -> list[CheckResult]:
        results = []
        if self._motor_starts_m:
            name = "motor's start from the hand (m)"
            results.append(at_least(name, min(self._motor_starts_m), _CLEAR_M))
        if not limits:
            return results
        touchdowns = self._touchdowns
        sink_mps = max((touchdown.sink_mps for touchdown in touchdowns), default=None)
        results.append(at_most("touchdown sink (m/s)", sink_mps, limits.sink_mps))
        if self._contact_throttles:
            results.append(at_most("throttle at contact", max(self._contact_throttles), 0))
        if self._land:
            off_m = max((abs(touchdown.lateral_m) for touchdown in touchdowns), default=None)
            results.append(at_most("touchdown off the centreline (m)", off_m, limits.lateral_m))
        mark = self._rigged.vehicle.home
        if self._land and is_placed(self._land):
            mark = (self._land.lat_deg, self._land.lon_deg, 0.0)
        apart_m = self._apart_m(*mark[:2]) if mark else None
        most_m = _FROM_THE_MARK_M
        return [*results, at_most("at rest from the mark (m)", apart_m, most_m)]

    def _on_contact(self, contact: Contact, t_s: float) -> None:
        truth = contact.truth
        if self._in_flight:
            self._contact_throttles.append(self._rigged.rig.outputs[THROTTLE])
        super()._on_contact(contact, t_s)
        if abs(truth.roll) > _MOST_BANK or truth.pitch < -_MOST_DIVE:
            self._crash("it met the ground with a wing tip or the nose")

    def _apart_m(self, lat_deg: float, lon_deg: float) -> float:
        truth = self._plant.truth
        return math.hypot(*offset_m(lat_deg, lon_deg, truth.lat_deg, truth.lon_deg))
