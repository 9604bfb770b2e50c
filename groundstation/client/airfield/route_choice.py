"""A taxi route as someone picks it on a map: from the aircraft, or between any two places."""

import math
from itertools import pairwise

from groundstation.client.airfield import (
    Airfield,
    LatLon,
    NoRouteError,
    RoutePoint,
    Tower,
    find_route,
)
from groundstation.client.airfield.layout import Direction
from groundstation.client.commanding.client import Client
from groundstation.client.geo import offset_m

Spot = str | LatLon
"""A place by its name, or any position."""


def position_of(airfield: Airfield, spot: Spot) -> LatLon:
    """A runway's is its threshold."""
    if not isinstance(spot, str):
        return spot
    place = airfield.place(spot)
    return airfield.position(place.centreline.start if isinstance(place, Direction) else place.at)


def spot_at(airfield: Airfield, position: LatLon, reach_m: float) -> Spot | None:
    """The named place within reach, or else the nearest centreline's point if on the pavement."""
    away_m = {
        name: math.hypot(*offset_m(*position, *position_of(airfield, name)))
        for name in airfield.places
    }
    name = min(away_m, key=away_m.__getitem__)
    if away_m[name] <= reach_m:
        return name
    point = airfield.locate(*position)
    near = [
        segment.nearest(point)
        for pavement in airfield.pavements
        for segment in pavement.segments
        if segment.distance_m(point) <= max(reach_m, pavement.width_m / 2)
    ]
    return airfield.position(min(near, key=lambda at: abs(at - point))) if near else None


def spot_name(spot: Spot) -> str:
    return spot if isinstance(spot, str) else "the marked place"


class RouteChoice:
    def __init__(self) -> None:
        self.between_places = False
        """Clicks pick a start and a goal in turn. Otherwise each is a goal for the aircraft."""
        self.clear()

    def clear(self) -> None:
        self.start: Spot | None = None
        self.goal: Spot | None = None
        self.route: list[RoutePoint] = []
        self.problem = ""

    @property
    def length_m(self) -> float:
        return sum(math.hypot(*offset_m(*a[:2], *b[:2])) for a, b in pairwise(self.route))

    def pick(self, spot: Spot, airfield: Airfield, aircraft: Client) -> None:
        if self.between_places and (self.start is None or self.goal is not None):
            self.clear()
            self.start = spot
            return
        self.goal, self.route, self.problem = spot, [], ""
        try:
            if self.start is None:
                self.route = Tower(aircraft, airfield).route_to(spot)
            else:
                self.route = find_route(airfield, self.start, spot)
        except NoRouteError as error:
            self.problem = str(error)
