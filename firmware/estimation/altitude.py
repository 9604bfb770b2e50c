"""The altitude, from the barometer and GPS.

A corrected GPS holds it, and the barometer is kept in step to stand in. A plain GPS wanders by
metres, so there the barometer holds it, and GPS only takes out the weather, slowly.
"""

from firmware.control.maths import clamp
from firmware.estimation import health
from firmware.estimation.health import Health
from firmware.estimation.inertial import Inertial
from firmware.records import GRAVITY, State

_GATE_M = 15.0
# A slow aircraft flies low, so its barometer's gate is only so much flight, or so many metres.
_LIE_S, _LIE_M = 0.5, 9.0
_PULL_M = 1.2  # a larger error pulls no harder unless GPS agrees, so propeller wash does little
_FLARE_PULL_M, _TAKEOFF_PULL_M = 0.5, 0.3  # where wash is expected, and would seem a descent
_WASHED_PULL_M = 0.25  # downwards in a flare on power, which would else stop short of the ground
_TELLING_HEAD_M = 40.0  # beside which the wash is nothing: a jet must learn on its takeoff roll
_FOLLOW_S = 4.0
_PACE = 0.5  # rad/s, at which the barometer corrects the climb rate of a noisy GPS
_WANDER_S, _WEATHER_S = 200.0, 900.0  # in which each follows GPS
_SETTLED_S = 600.0  # of flight, after which all is blamed on the weather
_MEMORY_S = 30.0
_STATIC_NOISE = 200.0  # m2, of one among many readings that share their error
_THROWN_S, _THROWN_NOISE = 1.8, 20.0  # so soon after a throw, inertia alone knows the height


class Altitude:
    def __init__(self, state: State, inertial: Inertial) -> None:
        self._state = state
        self._inertial = inertial
        self.health = Health(health.BARO, 1.8)
        self._offset_m: "float | None" = None
        self._gps_holds = False
        self._pulled_m = self._gps_error_m = self._first_error_m = self._weather = 0.0
        # A static port errs by a share of the dynamic pressure, here as a height of air.
        self._static, self._static_variance = 0.0, 0.25**2
        self._first_head_m = self._mean_head_m = self._mean_apart_m = self._thrown_s = 0.0

    def use_gps(self, error_m: float, climb_error: float, is_corrected: bool, dt: float) -> None:
        state, is_near = self._state, abs(error_m) < _GATE_M
        self._gps_error_m = error_m
        self._gps_holds = self.health.failed or (is_corrected and is_near)
        if self._gps_holds:
            state.altitude_m += clamp(error_m, -_GATE_M, _GATE_M) * dt * 0.2
            return
        self._pulled_m -= climb_error * dt  # the barometer's doing, through the climb rate
        if is_near or state.is_armed or not state.on_ground:  # else the first fix was a poor one
            # At first their difference is that of the first fix. Only later is it the weather's.
            weather = 0.0 if state.on_ground else min(self._weather + dt / _SETTLED_S, 1.0)
            error_m = (clamp(error_m, -_GATE_M, _GATE_M) - self._first_error_m) * dt
            self._first_error_m += error_m * (1 - weather) / _WANDER_S
            self._weather, error_m = weather, error_m * weather / _WEATHER_S
        state.altitude_m += error_m
        if self._offset_m is not None:
            self._offset_m -= error_m

    def use_barometer(self, altitude_m: float, has_gps: bool, lag_s: float, dt: float) -> None:
        """`has_gps` is whether GPS is correcting the climb rate, and `lag_s` how slowly."""
        state = self._state
        is_parked = state.on_ground and state.ground_speed_mps < 3
        if is_parked:
            head_m, self._thrown_s = 0.0, 0.0 if state.throttle else _THROWN_S
        else:
            head_m = state.true_airspeed_mps**2 * (0.5 / GRAVITY)
            self._thrown_s -= dt
        if self._offset_m is None:
            self._offset_m, self._first_head_m = altitude_m - state.altitude_m, head_m
        head_m -= self._first_head_m
        error_m = altitude_m - self._offset_m - self._static * head_m - state.altitude_m
        gate_m = clamp(state.true_airspeed_mps * _LIE_S, _LIE_M, _GATE_M)
        gate_m += abs(state.climb_mps) + min(abs(head_m) * 0.4, _GATE_M)
        # Both the climb rate and the altitude of GPS must contradict it.
        if abs(error_m + self._pulled_m) > gate_m and (
            abs(error_m - self._gps_error_m) > gate_m or not has_gps
        ):
            if self.health.failed:  # give back what it has spoiled
                self._offset_m += self._pull(-self._pulled_m)
            return
        self.health.doubted_s = 0.0
        if not has_gps:
            self._pulled_m = self._gps_error_m = 0.0
            if not self.health.failed:
                state.altitude_m += error_m * dt * 0.6
                self._inertial.correct_climb(error_m * dt * 0.12, 0.06)
        elif not self.health.failed:
            is_washed = state.expects_ground or (state.on_ground and state.throttle)
            is_telling = not is_washed or (head_m > _TELLING_HEAD_M and not state.expects_ground)
            if state.true_airspeed_mps and is_telling:
                seen_m = self._gps_error_m
                if not self._gps_holds:  # its height and its climb rate err alike, but apart
                    seen_m = (seen_m - self._pulled_m) * 0.5
                apart_m = error_m + self._static * head_m
                if self._thrown_s > 0 and not state.on_ground:
                    self._mean_apart_m, self._mean_head_m = apart_m - seen_m, head_m
                    self._learn_static(apart_m, head_m, _THROWN_NOISE, dt)
                    return
                apart_m, head_m = apart_m - seen_m - self._mean_apart_m, head_m - self._mean_head_m
                self._mean_apart_m += apart_m * dt * 0.1
                self._mean_head_m += head_m * dt * 0.1
                self._learn_static(apart_m, head_m, _STATIC_NOISE, dt)
            pace = 0.0 if self._gps_holds else min((lag_s - 0.7) * 0.2, _PACE)
            self._pulled_m *= 1 - dt / _MEMORY_S
            low, high = min(self._gps_error_m, 0.0) - _PULL_M, max(self._gps_error_m, 0.0) + _PULL_M
            if is_washed:
                high = _FLARE_PULL_M if state.expects_ground else _TAKEOFF_PULL_M
                low = -_WASHED_PULL_M if state.expects_ground and state.throttle else -high
            error_m = clamp(error_m, low, high)
            self._offset_m += self._pull(error_m * max(1 / _FOLLOW_S, pace * 1.7) * dt)
            self._inertial.correct_climb(error_m * pace * pace * dt, 0.06)

    def _learn_static(self, apart_m: float, head_m: float, noise: float, dt: float) -> None:
        """From how the barometer has parted from the others of late, as the airspeed changed."""
        gain = self._static_variance / (self._static_variance * head_m * head_m + noise)
        self._static_variance = gain * noise + 1e-5 * dt
        change = gain * head_m * (apart_m - self._static * head_m)
        self._static = clamp(self._static + change, -0.7, 0.7)

    def _pull(self, metres: float) -> float:
        """Move the altitude, or else give what the barometer's offset must move by."""
        self._pulled_m += metres
        if self._gps_holds:
            return metres
        self._state.altitude_m += metres
        return 0.0
