"""What a plane adds to the estimator: the air data, and that it flies where its nose points."""

from math import asin, atan2, log, radians

from firmware.control.maths import clamp, wrap
from firmware.control.wing import alpha_from_lift
from firmware.estimation import health
from firmware.estimation.air import AirData
from firmware.estimation.compass import ROLLING_MPS
from firmware.estimation.estimator import Estimator as Core
from firmware.estimation.kalman import HEADING, TILT, YAW_BIAS
from firmware.records import GRAVITY, Readings, State
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.airframe import (
    ALPHA_MAX,
    GEAR_HEIGHT,
    SPEED_CRUISE,
    SPEED_MIN,
    TKOFF_THROW,
)
from firmware.vehicles.plane.control.cascade import SPEED
from firmware.vehicles.plane.tasks.belly import BELLY_SINK_P

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

USE_PITOT = declare.param("USE_PITOT", 1, 0, 2, "", "0 never, 1 if heard, 2 required.")

_MOST = 30.0  # rad/s: more is no reading
_LAG_S_PER_MPS = 0.006  # of the body's rates: a faster aircraft is a heavier one
_TRIM_MEMORY_S = 20.0  # of the pitch and throttle that a speed takes, for when GPS fails too
_MODEL_MPS = 16.0  # a faster aircraft's nose, and still more its throttle, say less of its speed
_DIVING = -0.15  # rad
_ROUGHNESS_M = 0.05  # of a field, over which the wind grows with the logarithm of the height
_SHEARED_M = (1.5, 40.0)  # any lower, the height is too unsure; any higher, the wind is learned
_MOST_TAILWIND, _MOST_HEADWIND = 0.4, -2.0  # of the ground speed, at a start in the air
_SURELY_FLYING = 1.25  # times SPEED_MIN
_THROWN_S, _MOST_CRAB = 2.0, 0.8  # and rad, so soon after
_CRABBED_S, _ANY_CRAB = 20.0, 0.5  # and rad: after a start in the air, until turns show the wind
_KNOWN_TILT = 0.05  # rad: with more doubt, a high nose may be no more than that
_WAGGING = 0.5  # rad/s of roll, at which a yaw rate is half believed to be a turn's
_NEAR_STALL = 0.85  # of ALPHA_MAX
_BLOW_MPS = 3.0  # of doubt from one knock, which is 6 g
_STRUCK_S, _STOPPED_MPS = 3.0, 2.0
_IDLE = 0.15  # of the throttle


class Estimator(Core):
    optional = Core.optional + ((health.PITOT, USE_PITOT),)

    def __init__(self, state: State, readings: Readings, param: "array[float]") -> None:
        Core.__init__(self, state, readings, param)
        self._air = AirData(state, param)
        self._judged.append(self._air.health)
        self._dynamic_hpa: "float | None" = None
        self._landed_s = self._level_pitch = self._risen = self._alpha_offset = 0.0
        self._cruise_throttle, self._struck_s = 0.5, 0.0
        self._thrown_s = self._alpha = self._crabbed_s = 0.0
        self._wind_share: "float | None" = None

    def update(self, dt: float) -> None:
        """Only the attitude is renewed in every tick, since the inner loops need no more."""
        state, readings = self._state, self._readings
        was_known = state.is_known
        if state.fitted & health.WOW:
            state.on_ground = readings.weight_on_wheels is True
        if readings.dynamic_pressure_hpa is not None:
            self._dynamic_hpa = readings.dynamic_pressure_hpa
        if readings.ideal_state or not self._is_aided:
            self._start(state, readings)
            if not state.is_known:
                return
        else:
            gyro, rates = readings.gyro, None
            if gyro and gyro != self._gyro:  # a live gyro seldom repeats itself
                self._gyro = p, q, r = gyro
                if -_MOST < p < _MOST and -_MOST < q < _MOST and -_MOST < r < _MOST:
                    x, y, z = self._inertial.gyro_bias
                    state.body_rates = rates = (p - x, q - y, r - z)
            self._turn(rates, dt)
        self._motion_s += dt
        force = readings.force
        if force:
            x, y, z, count = self._force_sums
            self._force_sums = (x + force[0], y + force[1], z + force[2], count + 1)
            if state.expects_ground and self._param[BELLY_SINK_P]:  # that flare steers by the sink
                Core.renew_motion(self, dt)
        (p, q, r), (ahead, right, down), level = state.body_rates, state.down, state.cos_pitch
        if level < 0.1:  # near the vertical, roll and heading are one
            level = 0.1
        state.sin_roll = sin_roll = right / level
        state.cos_roll = cos_roll = down / level
        # A guess at it comes so late that it would undo the damping.
        state.pitch_rate = 0.0 if state.gyro_gap_s else q * cos_roll - r * sin_roll
        state.heading_rate = turning = (q * sin_roll + r * cos_roll) / level
        state.roll_rate = p - turning * ahead
        if not was_known:
            self.derive_path(dt)

    def renew_motion(self, dt: float) -> None:
        Core.renew_motion(self, dt)
        if self._is_aided:
            side_force = self._state.force[1] - self._inertial.force_bias.imag
            self._air.update(self._take_pitot(), side_force, dt)

    def derive_path(self, dt: float) -> None:
        """What only the outer loops need."""
        state = self._state
        north, east = state.north_mps, state.east_mps
        state.ground_speed_mps = speed = abs(complex(north, east))
        state.course = atan2(east, north) if speed > 0.5 else state.heading
        state.climb_angle = state.climb_mps / max(state.true_airspeed_mps, 5.0)
        state.angle_of_attack = alpha = clamp(state.pitch - state.climb_angle, -0.5, 0.5)
        x, _, z = state.force
        along = x + GRAVITY * state.down[0] + (z + GRAVITY * state.cos_roll) * alpha
        state.acceleration_mps2 += (along - state.acceleration_mps2) * dt / (dt + 0.2)

    def learn_wind(self, dt: float) -> None:
        """And without a compass, keep the nose pointing into the air, or along the track."""
        state, air, kalman = self._state, self._air, self.kalman
        if not state.is_known:
            return
        doubt, state.fix_is_corrected = kalman.variance(HEADING), self._readings.fix_is_corrected
        if self._struck_s:  # the estimate may take seconds to believe such a stop
            self._struck_s = max(self._struck_s - dt, 0.0)
            state.has_crashed = bool(self._struck_s) and abs(self._gps.velocity) < _STOPPED_MPS
        if state.fitted & health.PITOT:
            self._wind_share = 0.0  # if it is switched off, the wind that it has shown stands
        else:
            self._guess_wind()
        air.compare(self._has_gps, dt)
        if not self._has_gps:
            return
        air.learn_wind(doubt, dt)
        if not (state.on_ground or state.gyro_gap_s or air.is_measured()):
            pitch, throttle = self._spare_pitch(), self._spare_throttle()
            self._alpha_offset += clamp(pitch, -0.05, 0.05) * dt / _TRIM_MEMORY_S
            self._cruise_throttle *= 1 + throttle * dt / _TRIM_MEMORY_S
            if self._param[SPEED_MIN] < _MODEL_MPS and kalman.variance(TILT) < _KNOWN_TILT**2:
                self._heed_the_nose(dt)
        slip = air.error.imag / max(state.true_airspeed_mps, 5.0)
        has_compass = state.fitted & ~state.faults & health.MAG
        is_steered = has_compass and state.on_ground and state.ground_speed_mps < ROLLING_MPS
        if state.gyro_gap_s > 0.3 and state.ground_speed_mps > 3 and not is_steered:
            error = wrap(state.course - state.heading) if state.on_ground else slip * 5
            self._inertial.correct_attitude(0j, error * dt)
            return
        # Before a throw it may be carried any way round, but not under power.
        seen = self._gps.velocity
        if has_compass or abs(seen) < (3 if state.throttle > 0.3 else 8) or self._is_ideal:
            return
        error, deviation = wrap(state.course - state.heading), 0.05
        # A throw shows the heading for one fix, which may be a poor one. But it left nose first.
        if not state.has_heading or (self._thrown_s > 0 and not state.on_ground):
            askew = wrap(atan2(seen.imag, seen.real) - state.heading)
            if abs(seen) > 5 and (abs(askew) > _MOST_CRAB or not state.has_heading):
                self._gps.swing(askew)
                kalman.doubt(HEADING, 0.1 * (self._running_s < self._crabbed_s))
                if self._thrown_s > 0:  # what it has learned of the wind is as wrong
                    state.wind_north_mps = state.wind_east_mps = 0.0
                return
            if not state.has_heading:
                return
        if not state.on_ground:
            error, deviation = slip, _ANY_CRAB if self._running_s < self._crabbed_s else 0.2
        elif self._thrown_s > 0 and not state.throttle:  # with no wheels, it may move tail first
            return
        if doubt > deviation * deviation:
            kalman.observe(HEADING, error, deviation * deviation * 4, 1 << HEADING | 1 << YAW_BIAS)

    def _feel_knock(self, unsure_mps: float) -> None:
        Core._feel_knock(self, unsure_mps)
        if unsure_mps > _BLOW_MPS and abs(self._gps.velocity) > 2 * _STOPPED_MPS:
            self._struck_s = 0.0 if self._state.on_ground else _STRUCK_S

    def _guess_wind(self) -> None:
        """With no pitot only a turn shows the wind, and on a straight final it dies away."""
        state, before, home = self._state, self._wind_share, self._state.home
        height_m = state.altitude_m - home.altitude_m if home else 0.0
        share = log(clamp(height_m, *_SHEARED_M) / _ROUGHNESS_M)
        if before is None and not state.on_ground:
            self._blame_the_wind()
        elif before and abs(share - before) < 0.5:  # else home has moved
            state.wind_north_mps *= share / before
            state.wind_east_mps *= share / before
        # After a reset in flight, home is no guide to the ground.
        self._wind_share = share if before or state.on_ground or height_m > _SHEARED_M[1] else 0.0

    def _heed_the_nose(self, dt: float) -> None:
        """One that stays near the stall at a brisk airspeed shows that the wind is wrong."""
        state, param = self._state, self._param
        self._alpha += (state.angle_of_attack - self._alpha) * dt
        excess = self._alpha - radians(param[ALPHA_MAX]) * _NEAR_STALL
        if excess > 0 and state.airspeed_mps > param[SPEED_MIN] * 1.3 and not state.expects_ground:
            change = self._air.direction * (excess * state.airspeed_mps * dt * 2)
            state.wind_north_mps += change.real
            state.wind_east_mps += change.imag

    def _blame_the_wind(self) -> None:
        """For an unlikely speed at a start in the air, or it would stall, or dive for speed."""
        state, param = self._state, self._param
        speed = max(state.airspeed_mps, 1.0)
        likely = clamp(speed, param[SPEED_MIN] * _SURELY_FLYING, param[SPEED_CRUISE])
        share = clamp(1 - likely / speed, _MOST_HEADWIND, _MOST_TAILWIND)
        state.wind_north_mps, state.wind_east_mps = state.north_mps * share, state.east_mps * share
        state.airspeed_mps *= 1 - share

    def _take_pitot(self) -> "float | None":
        reading, self._dynamic_hpa = self._dynamic_hpa, None
        return reading if reading is not None and self._hear(health.PITOT) else None

    def _align(self, state: State) -> None:
        Core._align(self, state)
        self._crabbed_s = 0.0 if state.on_ground else _CRABBED_S
        gyro = self._readings.gyro
        if gyro and abs(gyro[2]) < 2 and not state.on_ground:  # a turn's force hides the bank
            bank = asin(clamp(gyro[2] * state.ground_speed_mps / GRAVITY, -0.9, 0.9))
            # A wing that wags yaws with no turn. A compass read at a wrong bank is twice as wrong.
            self._inertial.turn(bank / (1 + (gyro[0] / _WAGGING) ** 2), 0.0, 0.0, 1.0)
            self.kalman.doubt(TILT, bank * bank)
        self._air.seed(self._take_pitot())

    def _spare_pitch(self) -> float:
        """How much further the nose is above the path than the lift needs at this airspeed."""
        state, param = self._state, self._param
        lift, speed = -state.force[2], state.airspeed_mps
        alpha = alpha_from_lift(lift, speed, param[SPEED_MIN], param[ALPHA_MAX])
        return state.pitch - state.climb_angle - (alpha + self._alpha_offset) * state.down[2]

    def _spare_throttle(self) -> float:
        """The share by which it is above what this airspeed and climb take, as on a propeller."""
        state, param = self._state, self._param
        if state.throttle < _IDLE:
            return 0.0
        gaining = state.climb_angle + state.acceleration_mps2 / GRAVITY
        level = (state.throttle - gaining * param[SPEED + 3]) / self._cruise_throttle
        return clamp(level * param[SPEED_CRUISE] / max(state.airspeed_mps, 5.0) - 1, -0.4, 0.4)

    def _guess_rates(self, dt: float) -> "tuple[float, float, float]":
        """The nose keeps above the path, which the force bends. It rolls as it is steered."""
        state = self._state
        (p, q, r), (_, y, z), (_, right, down) = state.body_rates, state.force, state.down
        if state.on_ground:
            p, q, steered = Core._guess_rates(self, dt)
            if state.ground_speed_mps > ROLLING_MPS:
                steered = r + ((y + GRAVITY * right) / state.ground_speed_mps - r) * dt / (dt + 0.1)
            return p, q, steered
        speed = max(state.true_airspeed_mps, 5.0)
        lag_s = speed * _LAG_S_PER_MPS
        share, pull = dt / (lag_s + dt), self._spare_pitch() * 0.35 / lag_s
        q += ((-z - GRAVITY * down) / speed - pull * down - q) * share
        r += ((y + GRAVITY * right) / speed + pull * right - r) * share
        return p + (state.steered_roll_rate - p) * share, q, r

    def _reckon(self) -> "tuple[complex, float]":
        """It moves with the air, or on the ground where its wheels point."""
        state, air = self._state, self._air
        if state.on_ground:
            return (self._inertial.velocity / air.direction).imag * air.direction * -1j, 1.0
        error = air.error
        if not air.is_measured() and state.pitch > _DIVING:
            # It is slower than it seems if its nose is high, and faster if its throttle is.
            slow = clamp(self._spare_pitch() / radians(self._param[ALPHA_MAX]), -0.2, 0.8)
            share = _MODEL_MPS / max(state.true_airspeed_mps, _MODEL_MPS)
            error += (slow * 0.5 - self._spare_throttle() * 0.7 * share) * share * _MODEL_MPS
        return -error * air.direction, 4.0

    def _is_on_ground(self, dt: float) -> bool:
        """It is up once it has climbed at speed. It is down when it is idle and no longer sinks,
        though its wing cannot be holding it up. A bump is no sign: gusts jolt a model as hard."""
        state, least = self._state, self._param[SPEED_MIN]
        speed, climb = max(state.airspeed_mps, state.ground_speed_mps * 0.7), state.climb_mps
        if state.on_ground:
            self._landed_s, self._thrown_s = 0.0, _THROWN_S if self._param[TKOFF_THROW] else 0.0
            self._risen = self._risen * (1 - dt * 0.5) + climb * dt if speed > least * 0.5 else 0.0
            return abs(self._risen) < 0.3 + speed * 0.015 and speed < least * 2
        self._risen, self._thrown_s = 0.0, self._thrown_s - dt
        unsure = 1.0 if speed < least * 0.7 else 0.4  # the barometer rises as the wash dies away
        is_level = state.throttle < _IDLE and abs(climb) < unsure and state.cos_roll > 0.9
        # A wing that slows down stays level only by raising its nose.
        if not is_level or state.pitch > self._level_pitch + 0.015:
            self._landed_s, self._level_pitch = 0.0, state.pitch
        elif state.expects_ground:
            ground_m, gear_m = state.ground_m, self._param[GEAR_HEIGHT]
            is_seen = ground_m is not None and state.altitude_m - ground_m < gear_m * 1.1 + 0.05
            self._landed_s += dt if is_seen or speed < least * 0.9 else dt * 0.3
        elif max(speed, state.ground_speed_mps) < least * 0.6:
            self._landed_s += dt
        return self._landed_s > 1
