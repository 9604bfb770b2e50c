"""Where a plane stands when it starts at a named place of an airfield."""

from groundstation.client.airfield import Airfield, Direction
from groundstation.client.airfield.layout import Stand
from hil.scenario.start import Start

_SHORT_OF_HOLD_M = 25.0


def start_at(airfield: Airfield, name: str, past_threshold_m: float) -> Start:
    """At rest on a stand, short of a hold and facing its runway, or lined up on a runway."""
    place = airfield.place(name)
    if isinstance(place, Direction):
        nose = place.centreline.direction
        point = place.centreline.start + nose * past_threshold_m
    elif isinstance(place, Stand):
        point, nose = complex(*place.at), place.segments[1].direction
    else:
        hold = complex(*place.at)
        lanes = (segment for taxiway in airfield.taxiways for segment in taxiway.segments)
        nose = min(lanes, key=lambda lane: lane.distance_m(hold)).direction
        nose *= 1 if airfield.nears_runway(hold, nose) else -1
        point = hold - nose * _SHORT_OF_HOLD_M
    heading_deg = airfield.heading_deg(nose)
    return Start(*airfield.position(point), airfield.elevation_m, 0.0, heading_deg, 0.0)
