"""Whether the battery has only enough left to get home and land."""

from math import cos, sin

from firmware.records import State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.tasks.descent import LAND_GATE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

BATT_LOW = declare.param(
    "BATT_LOW", 20, 0, 90, "%", "Go home in time to land with this much charge; 0 is never."
)

_LANDING_GATES = 20.0  # the way flown from over home to the ground, in LAND_GATE distances
_EVERY_S = 0.95
_FIRST_S = 60.0  # the climb after takeoff is no guide to the drain


class Battery:
    """One flight's. It takes the drain so far to go on."""

    def __init__(self, state: State, param: "array[float]") -> None:
        self._state = state
        self._param = param
        self._flown_s = self._next_s = self._first = 0.0
        self.is_answered = False

    def is_low_at_rest(self) -> bool:
        battery = self._state.battery
        return battery is not None and 0 <= battery[2] * 100 < self._param[BATT_LOW]

    def is_low(self, dt: float) -> bool:
        """After `dt` more of flight. It works that out only once a second."""
        state, param, home = self._state, self._param, self._state.home
        if not (state.battery and home and param[BATT_LOW]) or state.battery[2] < 0:
            return False
        share, speed_mps = state.battery[2], param[air.SPEED_CRUISE]
        self._first = max(self._first, share)
        self._flown_s += dt
        if self._flown_s < self._next_s:
            return False
        self._next_s = self._flown_s + _EVERY_S
        bearing, distance_m = home.approach_from(state.lat, state.lon)
        wind = complex(state.wind_north_mps, state.wind_east_mps)
        wind /= complex(cos(bearing), sin(bearing))
        homeward_mps = max(speed_mps + min(wind.real, 0.0) - abs(wind.imag) / 3, speed_mps / 5)
        needed_s = distance_m / homeward_mps + _LANDING_GATES * param[LAND_GATE] / speed_mps
        needed = needed_s * (self._first - share) / max(self._flown_s, _FIRST_S)
        return (share - needed) * 100 < param[BATT_LOW]
