"""Airspeed, sideslip and wind.

The wind is what is left of the ground velocity once the air velocity is taken away. Once it is
known, the same triangle gives an airspeed to check the pitot against, and to stand in for it.
"""

from math import cos, sin, sqrt, tan

from firmware.control.maths import clamp
from firmware.estimation import health
from firmware.estimation.health import Health
from firmware.params import declare
from firmware.records import GRAVITY, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

PITOT_ERR_MAX = declare.param(
    "PITOT_ERR_MAX",
    8,
    1,
    100,
    "m/s",
    "Distrust the pitot when it differs this much from GPS speed and wind.",
)
SLIP_FORCE = declare.param(
    "SLIP_FORCE", 0.0045, 1e-5, 1, "1/m", "Side acceleration per radian of slip and airspeed²."
)

_MPS_PER_ROOT_HPA = 12.7775  # sqrt(200 / 1.225)
_FLYING_MPS = 8.0  # any slower, and air data says little
_TURNING = 0.15  # rad of bank
_STEEP_BANK, _STEEP_PITCH = 1.25, 0.5  # rad: beyond these, heading is no guide to the air's path
_WIND_MEMORY_S = 25.0
_HEADING_WEIGHT = 0.1  # beside the pitot's: a degree of heading is a knot or two of wind


class AirData:
    def __init__(self, state: State, param: "array[float]") -> None:
        self._state = state
        self._param = param
        self.health = Health(health.PITOT, 1.5)
        self.true_ratio = 1.0
        self.along_error_mps = self.cross_error_mps = 0.0  # ground velocity less air and wind
        self.direction_north, self.direction_east = 1.0, 0.0
        self._reckoned_mps = 0.0
        self._gate_mps = 1e3
        self._slip_force = 1.0
        self._learned_s = 0.0
        self._nn = self._ee = 0.01  # the wind's information matrix
        self._ne = 0.0

    def update(self, dynamic_hpa: "float | None", side_force: float, dt: float) -> None:
        """Carry airspeed and sideslip on by inertia, and pull them to what is measured."""
        state = self._state
        measured = self._reckoned_mps
        if self.health.is_new(dynamic_hpa) and dynamic_hpa is not None and dynamic_hpa < 1e4:
            pitot = sqrt(max(dynamic_hpa, 0.0)) * _MPS_PER_ROOT_HPA
            if abs(pitot - measured) < self._gate_mps:
                self.health.doubted_s = 0.0
                if not self.health.failed:
                    measured = pitot
        speed = state.airspeed_mps
        speed += (state.acceleration_mps2 + (measured - speed) * 1.5) * dt
        state.airspeed_mps = speed = max(speed, 0.0)
        state.true_airspeed_mps = true = speed * self.true_ratio
        if state.on_ground or speed < _FLYING_MPS:
            state.sideslip = 0.0
            return
        p, _, r = state.body_rates
        rate = (side_force + GRAVITY * state.sin_roll) / true + p * state.angle_of_attack - r
        error = -side_force / (self._slip_force * speed * speed) - state.sideslip
        state.sideslip = clamp(state.sideslip + (rate + error) * dt, -0.5, 0.5)

    def seed(self, dynamic_hpa: "float | None") -> None:
        if dynamic_hpa is not None and 0 < dynamic_hpa < 1e4:
            self._state.airspeed_mps = self._reckoned_mps = sqrt(dynamic_hpa) * _MPS_PER_ROOT_HPA
            self._state.true_airspeed_mps = self._reckoned_mps * self.true_ratio

    def compare(self) -> None:
        """Close the wind triangle."""
        state = self._state
        direction = state.heading + state.sideslip
        direction -= state.angle_of_attack * tan(clamp(state.roll, -1.0, 1.0))
        self.direction_north, self.direction_east = un, ue = cos(direction), sin(direction)
        north = state.north_mps - state.wind_north_mps
        east = state.east_mps - state.wind_east_mps
        along, climb = north * un + east * ue, state.climb_mps
        true = state.true_airspeed_mps
        self.along_error_mps = along - sqrt(max(true * true - climb * climb, 0.0))
        self.cross_error_mps = east * un - north * ue
        self._reckoned_mps = sqrt(along * along + climb * climb) / self.true_ratio
        self._gate_mps = self._param[PITOT_ERR_MAX] + 60 / (1 + self._learned_s * self._learned_s)
        # Rolling slowly through the air, the wind across the pitot counts for as much as the speed.
        if state.on_ground and min(state.ground_speed_mps, along / 2) < _FLYING_MPS:
            self._learned_s = 0.0
        self._slip_force = self._param[SLIP_FORCE]

    def learn_wind(self, trust_heading: bool, dt: float) -> None:
        """Least squares with a fading memory: the pitot tells along the path, heading across it."""
        state = self._state
        if state.on_ground and state.ground_speed_mps < _FLYING_MPS:
            return
        if abs(state.roll) > _STEEP_BANK or abs(state.pitch) > _STEEP_PITCH:
            if not self.health.failed:  # widen the pitot's gate, until the triangle closes again
                self._learned_s = 0.0
            return
        un, ue = self.direction_north, self.direction_east
        along = 0.0 if self.health.failed or self.health.doubted_s > 0.3 else 1.0
        cross = _HEADING_WEIGHT if trust_heading and not state.on_ground else 0.0
        if not along and abs(state.roll) > _TURNING:  # nothing checks the heading's errors
            return
        keep = 1 - dt / _WIND_MEMORY_S
        self._nn = nn = self._nn * keep + along * un * un + cross * ue * ue + 0.002
        self._ee = ee = self._ee * keep + along * ue * ue + cross * un * un + 0.002
        self._ne = ne = self._ne * keep + (along - cross) * un * ue
        self._learned_s += dt * along
        along *= self.along_error_mps
        cross *= self.cross_error_mps
        north, east = along * un - cross * ue, along * ue + cross * un
        determinant = nn * ee - ne * ne
        state.wind_north_mps += (ee * north - ne * east) / determinant
        state.wind_east_mps += (nn * east - ne * north) / determinant
