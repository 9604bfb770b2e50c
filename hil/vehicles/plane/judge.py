"""Judges a flight on the plant's truth alone: how it ended, and how it touched down."""

import math

from groundstation.client.geo import wrap_deg
from hil.judging.checks import CRASH_SINK_MPS, at_least, at_most
from hil.plants.fixed_wing import FixedWing
from hil.plants.plane_outputs import THROTTLE
from hil.plants.plant import Contact, Truth
from hil.result import CheckResult
from hil.rig.aircraft import Judge, RiggedAircraft
from hil.scenario.aircraft import LandingLimits
from hil.units import KNOT_MPS

_AT_REST_MPS = 0.2
_ROLLING_MPS = 2.0
_UPRIGHT = 0.15  # rad, a second from now
_FALLEN = math.radians(70)
PILOTED = ("manual", "stabilised")


class PlaneJudge(Judge):
    """Its outcome is landed, rejected or crashed, once the aircraft has come to rest."""

    def __init__(self, rigged: RiggedAircraft, plant: FixedWing) -> None:
        super().__init__()
        self._rigged = rigged
        self._plant = plant
        self._runway = runway = rigged.plan.runway
        # Any lower, and a contact is a skip on the takeoff roll and not a landing.
        self._flying_m = runway.elevation_m + 3 * plant.rest_height_m
        self._flown = self._in_flight = self._has_tried = False
        self._rolled: tuple[float, float] | None = None  # the least and most past the threshold
        self._nose_clearances_m: list[float] = []
        self._widest_m: float | None = None

    def watch(self, t_s: float, dt: float) -> None:
        truth, contact = self._plant.truth, self._plant.contact
        if contact:
            self._on_contact(contact, t_s - dt + contact.after_s)
        if truth.on_ground and abs(truth.roll) > _FALLEN:  # a model may have no wing tip to strike
            self._crash("it fell over")
        elif truth.on_ground:
            self._on_wheels(truth)
        elif truth.altitude_m > self._flying_m:
            self._flown = self._in_flight = True
        elif truth.altitude_m < self._runway.elevation_m:  # a model with no belly to hit
            self._crash("it hit the ground")

    def checks(self, limits: LandingLimits | None) -> list[CheckResult]:
        """Those that hold for any use of the runway, and with `limits` those of a landing."""
        runway = self._runway
        results = []
        if limits:
            results += self._landing_checks(limits)
        if self._widest_m is not None:
            name = "wheels from the centreline (m)"
            results.append(at_most(name, self._widest_m, runway.width_m / 2))
        if self._rolled:
            least_m, most_m = self._rolled
            results.append(at_least("rolling past the threshold (m)", least_m, 0))
            results.append(at_most("rolling before the runway's end (m)", most_m, runway.length_m))
        return results

    def _landing_checks(self, limits: LandingLimits) -> list[CheckResult]:
        """The worst of each figure, if it touched down more than once."""

        def figures(name: str) -> list[float]:
            return [getattr(touchdown, name) for touchdown in self._touchdowns]

        def largest(name: str) -> float | None:
            return max(map(abs, figures(name)), default=None)

        past_m = figures("past_threshold_m")
        shortest, longest = limits.past_threshold_m
        results = [
            at_most("touchdown off the centreline (m)", largest("lateral_m"), limits.lateral_m),
            at_most("touchdown sink (m/s)", largest("sink_mps"), limits.sink_mps),
            at_least("touchdown not short (m)", min(past_m, default=None), shortest),
            at_most("touchdown not long (m)", max(past_m, default=None), longest),
        ]
        if limits.airspeed_kt is not None:
            most_mps = limits.airspeed_kt * KNOT_MPS
            results.append(at_most("touchdown airspeed (m/s)", largest("airspeed_mps"), most_mps))
        if self._nose_clearances_m:
            name = "touchdown nose gear above the main gear (m)"
            results.append(at_least(name, min(self._nose_clearances_m), 0))
        if limits.crab_deg is not None:
            results.append(at_most("touchdown crab (deg)", largest("crab_deg"), limits.crab_deg))
        return results

    def _on_contact(self, contact: Contact, t_s: float) -> None:
        truth = contact.truth
        if self._in_flight:
            self._in_flight = False
            self._touch_down(t_s, truth, self._runway)
            if (clearance_m := self._plant.nose_wheel_clearance_m(truth)) is not None:
                self._nose_clearances_m.append(clearance_m)
        if not contact.on_gear:
            self._crash("the airframe touched the ground")
        elif truth.down_mps > CRASH_SINK_MPS:
            self._crash(f"it hit the ground at {truth.down_mps:.1f} m/s")

    def _on_wheels(self, truth: Truth) -> None:
        along_m, right_m = self._runway.locate(truth.lat_deg, truth.lon_deg)
        crab = math.radians(wrap_deg(math.degrees(truth.heading) - self._runway.heading_deg))
        sin, cos = math.sin(crab), math.cos(crab)
        for x, y in self._plant.wheels:
            out_m = abs(right_m + x * sin + y * cos)
            if self._widest_m is None or out_m > self._widest_m:
                self._widest_m = out_m
        speed_mps = math.hypot(truth.north_mps, truth.east_mps)
        if self._rolled or speed_mps > _ROLLING_MPS:
            least_m, most_m = self._rolled or (along_m, along_m)
            self._rolled = (min(least_m, along_m), max(most_m, along_m))
        if self.outcome != "crashed":
            at_rest = (self._rolled or self._has_given_up(truth)) and speed_mps < _AT_REST_MPS
            self.outcome = ("landed" if self._flown else "rejected") if at_rest else ""

    def _has_given_up(self, truth: Truth) -> bool:
        """The autopilot gave power and has disarmed again, and it is not falling over."""
        vehicle = self._rigged.vehicle
        if self._rigged.rig.outputs[THROTTLE] > 0 and vehicle.mode_name not in PILOTED:
            self._has_tried = True
        return self._has_tried and not vehicle.armed and abs(truth.roll) + abs(truth.p) < _UPRIGHT
