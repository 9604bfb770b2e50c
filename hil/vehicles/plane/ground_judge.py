"""Judges a plane on an airfield, on the truth alone: the pavement, others, and its ending."""

import math

from groundstation.client.airfield import Airfield
from groundstation.client.airfield.geometry import Segment, turn
from hil.airfield import runway_of
from hil.judging.checks import at_least
from hil.plants.fixed_wing import FixedWing
from hil.plants.plant import Contact, Truth
from hil.result import CheckResult
from hil.rig.aircraft import RiggedAircraft
from hil.scenario.aircraft import LandingLimits
from hil.vehicles.plane.judge import PlaneJudge

_AT_REST_MPS = 0.2
_MOVING_MPS = 1.0
_TAKEOFF_ROLL_MPS = 10.0
_ON_STAND_M = 3.0
_GAPS_EVERY_US = 100_000


class GroundJudge(PlaneJudge):
    """An aircraft stops often here, so only the ending that the scenario wants counts as one."""

    def __init__(
        self, rigged: RiggedAircraft, plant: FixedWing, airfield: Airfield, radius_m: float
    ) -> None:
        super().__init__(rigged, plant)
        self._airfield = airfield
        self._pieces = [(s, p.width_m / 2) for p in airfield.pavements for s in p.segments]
        self._last_piece = self._pieces[0]
        self._fastest_mps = 0.0
        self.radius_m = radius_m
        """Of the sphere about the centre of gravity that holds the airframe."""
        self.point = self._locate(rigged.truth)
        """On the airfield's grid."""
        self.altitude_m = rigged.truth.altitude_m
        self.gap_m = math.inf
        """To the nearest other plane's sphere."""
        self.margin_m: float | None = None
        """The least that any wheel has been inside the pavement's edge."""

    def watch(self, t_s: float, dt: float) -> None:
        super().watch(t_s, dt)
        if self._rigged.world.is_due(_GAPS_EVERY_US):
            truth = self._plant.truth
            self.point, self.altitude_m = self._locate(truth), truth.altitude_m
            self._watch_others()

    def checks(self, limits: LandingLimits | None) -> list[CheckResult]:
        results = super().checks(limits)
        if self.margin_m is not None:
            results.append(at_least("wheels inside the pavement (m)", self.margin_m, 0))
        return results

    def _on_contact(self, contact: Contact, t_s: float) -> None:
        """A touchdown is measured from the runway that it is made on."""
        if self._in_flight:
            here, nose = self._locate(contact.truth), self._nose(contact.truth)
            used = min(
                self._airfield.directions,
                key=lambda r: (
                    turn(r.centreline.direction, nose) > 1,
                    r.centreline.distance_m(here),
                ),
            )
            self._runway = runway_of(self._airfield, used)
        super()._on_contact(contact, t_s)

    def _on_wheels(self, truth: Truth) -> None:
        if not self._rigged.world.is_due(_GAPS_EVERY_US):
            return
        here, nose = self._locate(truth), self._nose(truth)
        for wheel in self._plant.wheels:
            self._watch_wheel(here + nose * complex(*wheel))
        speed_mps = math.hypot(truth.north_mps, truth.east_mps)
        self._fastest_mps = max(self._fastest_mps, speed_mps)
        if self.outcome != "crashed":
            self.outcome = self._ending(here) if speed_mps < _AT_REST_MPS else ""

    def _ending(self, here: complex) -> str:
        wanted = self._rigged.plan.outcome or "parked"
        if wanted == "parked" and self._fastest_mps > _MOVING_MPS:
            stands = (complex(*stand.at) for stand in self._airfield.stands)
            return wanted if any(abs(stand - here) < _ON_STAND_M for stand in stands) else ""
        has_rejected = not self._flown and self._fastest_mps > _TAKEOFF_ROLL_MPS
        return wanted if {"landed": self._flown, "rejected": has_rejected}.get(wanted) else ""

    def _watch_wheel(self, wheel: complex) -> None:
        def inside_m(piece: tuple[Segment, float]) -> float:
            return piece[1] - piece[0].distance_m(wheel)

        least_m = math.inf if self.margin_m is None else self.margin_m
        if inside_m(self._last_piece) < least_m:  # else it cannot be a new least
            self._last_piece = max(self._pieces, key=inside_m)
            self.margin_m = min(least_m, inside_m(self._last_piece))

    def _watch_others(self) -> None:
        """Each pair is measured once, by the later of the two, when both points are fresh."""
        self.gap_m = math.inf
        point, altitude_m, radius_m = self.point, self.altitude_m, self.radius_m
        for other in self._rigged.fleet:
            judge = other.judge
            if judge is self:
                break
            if isinstance(judge, GroundJudge):
                apart_m = math.hypot(abs(judge.point - point), judge.altitude_m - altitude_m)
                gap_m = apart_m - radius_m - judge.radius_m
                if gap_m < self.gap_m:
                    self.gap_m = gap_m
                if gap_m < judge.gap_m:
                    judge.gap_m = gap_m
                if gap_m < 0:
                    self._crash(f"it collided with {other.plan.name}")

    def _locate(self, truth: Truth) -> complex:
        return self._airfield.locate(truth.lat_deg, truth.lon_deg)

    def _nose(self, truth: Truth) -> complex:
        return self._airfield.direction(math.degrees(truth.heading))
