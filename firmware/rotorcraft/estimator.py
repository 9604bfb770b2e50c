"""What a rotorcraft adds to the estimator.

Its tick is fast, and only sums the gyro and the accelerometer. The state says whether a tick
renewed the attitude or the motion, and each loop runs when its measurement is new.
"""

from math import cos, sin

from firmware.estimation.estimator import Estimator as Core
from firmware.estimation.health import WOW
from firmware.records import GRAVITY
from firmware.rotorcraft.loops import HOVER_THRUST
from firmware.speed import native

_MOST = 100.0  # rad/s: more is no reading
_LARGEST_FORCE = 1e4  # m/s2: a knock lasts only a tick
_NOTHING = (0.0, 0.0, 0.0, 0)
_LIGHT = 0.65  # of the thrust that it has needed to hover
_LANDED_S = 0.35


class Estimator(Core):
    _rate_sums = _force_sums = _NOTHING  # each with its count
    _hover = _landed_s = 0.0

    @native
    def update(self, dt: float) -> None:
        state, readings = self._state, self._readings
        state.attitude_dt = state.motion_dt = 0.0
        if state.fitted & WOW:
            state.on_ground = bool(readings.weight_on_wheels)
        if readings.ideal_state or not self._is_aided:
            if not self._start(state, readings):
                return
        else:
            gyro = readings.gyro
            if gyro and gyro != self._gyro:  # a live gyro seldom repeats itself
                self._gyro = p, q, r = gyro
                if -_MOST < p < _MOST and -_MOST < q < _MOST and -_MOST < r < _MOST:
                    x, y, z = self._inertial.gyro_bias
                    state.body_rates = p, q, r = p - x, q - y, r - z
                    x, y, z, count = self._rate_sums
                    self._rate_sums = (x + p, y + q, z + r, count + 1) if count else (p, q, r, 1)
        force = readings.force
        if force:
            x, y, z, count = self._force_sums
            self._force_sums = (x + force[0], y + force[1], z + force[2], count + 1)
        self._attitude_s += dt
        self._motion_s += dt

    def renew_attitude(self, _: float) -> None:
        state, dt = self._state, self._attitude_s
        if not dt:
            return
        state.attitude_dt, state.rotor_rpm = dt, self._readings.rotor_rpm
        p, q, r, count = self._rate_sums
        self._attitude_s, self._rate_sums = 0.0, _NOTHING
        if self._is_ideal:
            level = cos(state.pitch)
            state.down = (-sin(state.pitch), level * sin(state.roll), level * cos(state.roll))
        else:
            self._turn((p / count, q / count, r / count) if count else None, dt)
            matrix = self._inertial.half_matrix
            state.down = (2.0 * matrix[6], 2.0 * matrix[7], 2.0 * matrix[8])

    def renew_motion(self, _: float) -> None:
        state, dt = self._state, self._motion_s
        if not dt:
            return
        state.motion_dt, state.battery = dt, self._readings.battery
        x, y, z, count = self._force_sums
        self._motion_s, self._force_sums = 0.0, _NOTHING
        if abs(x) + abs(y) + abs(z) < _LARGEST_FORCE * count:
            state.force = (x / count, y / count, z / count)
        if not self._is_ideal:
            # The mean belongs to the middle of the step, since when the rotor's axis has turned.
            (x, y, z), (p, q, _) = state.force, state.body_rates
            lean = z * (dt * 0.5 - self._attitude_s)
            self._move(x - q * lean, y + p * lean, z, dt)

    def use_heights(self, dt: float) -> None:
        self._state.cos_roll = cos(self._state.roll)
        self.use_barometer(dt)
        self.use_rangefinder(dt)

    def _reckon(self) -> "tuple[complex, float]":
        """In the long run it goes nowhere, which keeps the horizon."""
        return -self._inertial.velocity, 0.5 if self._state.on_ground else 30.0

    def _is_on_ground(self, dt: float) -> bool:
        """Something other than the rotors holds it up, level and still.

        A gale may lessen the thrust that a hover needs, but then it leans, and has needed less for
        a while.
        """
        state = self._state
        hover, load = self._hover or self._param[HOVER_THRUST], -state.force[2] / GRAVITY
        climb = abs(state.climb_mps)
        if state.on_ground:
            return climb < (0.25 if state.throttle > hover * _LIGHT else 1.5) and (
                state.throttle < hover * 0.95 and state.ground_speed_mps < 3
            )
        is_held = state.throttle < hover * _LIGHT and 0.85 < load < 1.15
        if is_held and climb < 0.3 and state.ground_speed_mps < 1.5 and state.down[2] > 0.95:
            self._landed_s += dt
        else:
            self._landed_s = 0.0
            if load > 0.7 and climb < 1 and state.throttle:
                self._hover = hover + (state.throttle / load - hover) * dt * 0.05
        return self._landed_s > _LANDED_S
