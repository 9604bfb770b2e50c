"""A taxi route, and where the aircraft is on it.

A point on the ground is a complex number: metres north of the route's start, plus i times east.
Dividing by a direction then gives the distance along it, and to the right of it.
"""

from math import atan2, cos, sin

from firmware.geo import Place
from firmware.link import clearances
from firmware.mission.item import Item
from firmware.records import Refused, State

CLEAR_M = 1e9
"""In place of a distance: there is no such thing ahead."""

_TURNING = 0.5  # rad
_ROLLING_MPS = 2
_SHORTEST_M = 0.3
_LONGEST_M = 30000
_SHARPEST = 2.1  # rad


def refusal(what: str, reason: str) -> Refused:
    return Refused(what + " refused: " + reason)


def direction_of(heading: float) -> complex:
    return complex(cos(heading), sin(heading))


def angle_of(direction: complex) -> float:
    return atan2(direction.imag, direction.real)


class TaxiLeg:
    """It begins with a `turn`, and ends `end_m` into the route, at a point of that `kind`."""

    def __init__(self, start: complex, end: complex, before: "TaxiLeg | None", kind: int) -> None:
        self.length_m = abs(end - start)
        if not _SHORTEST_M < self.length_m < _LONGEST_M:
            raise refusal("Taxi", "a leg of %.1f m" % self.length_m)
        self.start = start
        self.direction = (end - start) / self.length_m
        self.turn = abs(angle_of(self.direction / before.direction)) if before else 0.0
        if self.turn > _SHARPEST:
            raise refusal("Taxi", "the route turns back")
        self.begin_m: float = before.end_m if before else 0.0
        self.end_m: float = self.begin_m + self.length_m
        self.kind = kind


class TaxiRoute:
    def __init__(self, first: Item) -> None:
        """Its points come one by one, each with its index, the count, its kind and a serial."""
        self.count = int(first.number(2))
        if not 2 <= self.count <= clearances.MAX_TAXI_POINTS:
            raise refusal("Taxi", "2 to %d points" % clearances.MAX_TAXI_POINTS)
        self.serial = first.number(4)
        self.origin = Place(first.lat, first.lon, 0.0)
        self.legs: "list[TaxiLeg]" = []
        self.index = 0  # of the leg that the aircraft is on
        self.here = self._end = 0j
        self.nose = 1 + 0j
        self.gone_m = self.off_m = 0.0  # along the route, and to the right of it

    def add(self, item: Item) -> None:
        legs, kind = self.legs, int(item.number(3))
        is_last = len(legs) + 2 == self.count
        if not 0 <= kind <= (clearances.TAKE_OFF if is_last else clearances.HOLD_SHORT):
            raise refusal("Taxi", "a point of kind %d" % kind)
        end = self.point(item.lat, item.lon)
        legs.append(TaxiLeg(self._end, end, legs[-1] if legs else None, kind))
        self._end = end

    def point(self, lat: int, lon: int) -> complex:
        north, east = self.origin.offset(lat, lon)
        return complex(north, east)

    def locate(self, state: State) -> TaxiLeg:
        """The aircraft is on the next leg once it is past the line that halves the corner."""
        self.here = here = self.point(state.lat, state.lon)
        # Steering by a compass that is 3° out would hold it over a metre beside the line.
        is_rolling = state.ground_speed_mps > _ROLLING_MPS
        self.nose = direction_of(state.course if is_rolling else state.heading)
        legs = self.legs
        leg = legs[self.index]
        while self.index + 1 < len(legs):
            following = legs[self.index + 1]
            if ((here - following.start) / (leg.direction + following.direction)).real < 0:
                break
            self.index += 1
            leg = following
        on_leg = (here - leg.start) / leg.direction
        self.gone_m = leg.begin_m + on_leg.real
        self.off_m = on_leg.imag
        return leg

    def ahead(self, reach_m: float) -> "list[TaxiLeg]":
        """This leg, and those that begin within that distance."""
        legs, last, end_m = self.legs, self.index + 1, self.gone_m + reach_m
        while last < len(legs) and legs[last].begin_m < end_m:
            last += 1
        return legs[self.index : last]

    def to_turning_m(self, reach_m: float) -> float:
        """The distance to the next sharp turn, if it is within reach."""
        for leg in self.ahead(reach_m)[1:]:
            if leg.turn > _TURNING:
                return leg.begin_m - self.gone_m
        return CLEAR_M

    def curvature(self, aim_m: float) -> float:
        """Of the arc from the aircraft to the route that far ahead; positive to the right."""
        leg = self.ahead(aim_m)[-1]
        aim = leg.start + leg.direction * (self.gone_m + aim_m - leg.begin_m)
        seen = (aim - self.here) / self.nose
        return 2 * seen.imag / (abs(seen) ** 2 + 0.01)
