"""With ideal sensors the simulator sends the state itself, and the firmware takes its word."""

from math import radians

from firmware.control.maths import angles_of, half_matrix_of
from firmware.geo import on_earth
from firmware.records import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def take_ideal_state(state: State, fields: "tuple[Any, ...]", sideslip_deg: float) -> bool:
    """Copy in a HIL_STATE_QUATERNION. False if it is nonsense."""
    _, w, x, y, z, p, q, r, lat, lon, up, north, east, down, indicated, true, _, _, _ = fields
    altitude_m = up * 0.001
    size = abs(w) + abs(x) + abs(y) + abs(z) + abs(p) + abs(q) + abs(r) + abs(sideslip_deg)
    if not (size < 300 and on_earth(lat, lon, altitude_m)):
        return False
    state.roll, state.pitch, state.heading = angles_of(half_matrix_of(w, x, y, z), 2.0)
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
