"""With ideal sensors the simulator sends the state itself, and the firmware takes its word."""

from math import radians

from firmware.estimation.inertial import Inertial
from firmware.geo import on_earth
from firmware.records import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def take_ideal_state(
    state: State, inertial: Inertial, fields: "tuple[Any, ...]", sideslip_deg: float
) -> bool:
    """Copy in a HIL_STATE_QUATERNION. False if it is nonsense."""
    _, w, x, y, z, p, q, r, lat, lon, up, north, east, down, indicated, true, _, _, _ = fields
    altitude_m = up * 0.001
    a, b = complex(w, z), complex(x, y)
    size = abs(p) + abs(q) + abs(r) + abs(sideslip_deg)
    if not (0.9 < abs(a) + abs(b) < 1.5 and size < 300 and on_earth(lat, lon, altitude_m)):
        return False
    inertial.point(a, b)
    state.body_rates = (p, q, r)
    state.lat = lat
    state.lon = lon
    state.altitude_m = altitude_m
    state.north_mps = north * 0.01
    state.east_mps = east * 0.01
    state.climb_mps = down * -0.01
    state.airspeed_mps = indicated * 0.01
    state.true_airspeed_mps = true * 0.01
    state.sideslip = radians(sideslip_deg)
    return True
