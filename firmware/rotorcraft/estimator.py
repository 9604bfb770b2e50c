"""The estimator for a vehicle with a fast tick and no wings.

A tick only sums the gyro and the accelerometer. The schedule's tasks do the rest. The state says
whether a tick renewed the attitude or the motion, and each loop runs when its measurement is new.

A check of health counts all the time since the last check against a sensor, which is most of the
patience with the gyro or GPS. So a believed reading of theirs takes off the part that came before.
"""

from math import atan2, cos, sin, sqrt

from firmware.estimation import health
from firmware.estimation.aiding import Barometer, Compass, Gps, turned_since
from firmware.estimation.health import Health
from firmware.estimation.ideal import take_ideal_state
from firmware.estimation.terrain import Terrain
from firmware.link import mavlink as mav
from firmware.records import Readings, State
from firmware.rotorcraft.strapdown import Strapdown
from firmware.speed import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

_SETTLE_S = 2.0
_RECKONING_PACE = 0.05
_MOST = 100.0  # rad/s: more is no reading
_LARGEST_FORCE = 1e4  # m/s2: a knock lasts only a tick
_NOTHING = (0.0, 0.0, 0.0, 0)


class Estimator:
    sensors = (
        health.GYRO
        | mav.SYS_STATUS_SENSOR_3D_ACCEL
        | health.MAG
        | health.BARO
        | health.GPS
        | health.RANGEFINDER
    )

    def __init__(self, state: State, readings: Readings, param: "array[float]") -> None:
        self._state = state
        self._readings = readings
        self._inertial = inertial = Strapdown(state)
        self._imu = Health(health.GYRO, 0.3)
        self._gps = Gps(state, inertial, param)
        self._compass = Compass(inertial, param)
        self._compass.health.doubted_s = 0.1  # so that its first reading is used
        self._barometer = Barometer(state, inertial)
        self._terrain = Terrain(state)
        self._field: "tuple[float, ...]" = ()
        self._gyro: "tuple[float, ...] | None" = None
        self._rate_sums = self._force_sums = _NOTHING  # each with its count
        # Since the attitude and the motion were renewed, and health was checked.
        self._attitude_s = self._motion_s = self._health_s = 0.0
        self._running_s = 0.0
        self._pace = 3.0
        self._is_ideal = False

    @native
    def update(self, dt: float) -> None:
        state, readings = self._state, self._readings
        state.on_ground = readings.weight_on_wheels
        state.attitude_dt = state.motion_dt = 0.0
        if readings.ideal_state or self._is_ideal or not state.is_known:
            if not self._take_start(state, readings):
                return
        else:
            gyro = readings.gyro
            if gyro and gyro != self._gyro:  # a live gyro never repeats itself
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

    @native
    def renew_attitude(self, _: float) -> None:
        state, dt = self._state, self._attitude_s
        if not dt:
            return
        state.attitude_dt, state.rotor_rpm = dt, self._readings.rotor_rpm
        self._attitude_s = 0.0
        p, q, r, count = self._rate_sums
        self._rate_sums = _NOTHING
        if count:
            self._imu.doubted_s = -self._health_s
            half = dt / (count + count)
            self._inertial.turn(p * half, q * half, r * half)
        elif self._is_ideal:
            self._derive_down(state)
        elif self._imu.failed:
            state.body_rates = (0.0, 0.0, 0.0)

    @native
    def renew_motion(self, _: float) -> None:
        state, dt = self._state, self._motion_s
        if not dt:
            return
        state.motion_dt, state.battery = dt, self._readings.battery
        self._motion_s = 0.0
        self._health_s += dt
        gps, inertial = self._gps, self._inertial
        self._advance(state, dt)
        if gps.anchor and not self._is_ideal:
            gps.since_s += dt
            state.lat, state.lon = gps.anchor.shifted(inertial.north_m, inertial.east_m)

    def use_gps(self, dt: float) -> None:
        readings, gps = self._readings, self._gps
        fix = readings.fix
        if fix and gps.anchor and not self._is_ideal:
            readings.fix = None
            if gps.is_usable(fix):
                age_s = readings.age_s(readings.fix_us) - self._motion_s
                gps.correct(fix, age_s, gps.anchor, self._pace)
                if not gps.health.doubted_s:
                    gps.health.doubted_s = -self._health_s

    def use_compass(self, dt: float) -> None:
        state, readings = self._state, self._readings
        field = readings.field
        if field and state.is_known and field != self._field:  # turning it would hide a repeat
            self._field, readings.field = field, None
            field = turned_since(field, readings.age_s(readings.field_us) - self._attitude_s, state)
            self._compass.correct(field, self._pace, self._gps.since_s < 1.0)

    def use_heights(self, dt: float) -> None:
        state, readings = self._state, self._readings
        altitude_m, range_m = readings.pressure_altitude_m, readings.range_m
        readings.pressure_altitude_m = readings.range_m = None
        if altitude_m is not None and state.is_known:
            risen_m = state.climb_mps * (readings.age_s(readings.pressure_us) - self._motion_s)
            self._barometer.correct(altitude_m, risen_m, self._gps.since_s < 1.0)
        if range_m is not None and state.is_known:
            state.cos_roll = cos(state.roll)
            risen_m = state.climb_mps * (readings.age_s(readings.range_us) - self._motion_s)
            self._terrain.update(range_m, readings.reach_m, risen_m)

    @native
    def _advance(self, state: State, dt: float) -> None:
        x, y, z, count = self._force_sums
        self._force_sums = _NOTHING
        if abs(x) + abs(y) + abs(z) < _LARGEST_FORCE * count:
            state.force = x, y, z = x / count, y / count, z / count
            if self._is_ideal:
                return
            # The mean belongs to the middle of the step, since when the rotor's axis has turned.
            p, q, _ = state.body_rates
            lean = z * (dt * 0.5 - self._attitude_s)
            self._inertial.advance((x - q * lean, y + p * lean, z), dt)

    def check_health(self, _: float) -> None:
        state, dt = self._state, self._health_s
        if not dt:
            return
        self._health_s = 0.0
        north, east = state.north_mps, state.east_mps
        state.ground_speed_mps = sqrt(north * north + east * east)
        if self._is_ideal:
            state.faults = 0
            return
        self._running_s += dt
        self._pace = 1 + 4 / (2 + self._running_s)  # brisk at first, while the bias is unknown
        state.is_settled = self._running_s >= _SETTLE_S
        inertial = self._inertial
        if self._gps.since_s > 1.0:  # in the long run it goes nowhere, which keeps the horizon
            inertial.correct_velocity(
                -north, -east, 1.0 if state.on_ground else _RECKONING_PACE, dt
            )
        if not inertial.tidy():
            self._imu.doubted_s = 1.0
        faults = self._imu.judge(dt)
        for sensor in (self._gps, self._compass, self._barometer, self._terrain):
            faults |= sensor.health.judge(dt)
        state.faults = faults

    def _take_start(self, state: State, readings: Readings) -> bool:
        """From the simulator's word, or else from the first readings. False if there is none."""
        ideal = readings.ideal_state
        if ideal and take_ideal_state(state, ideal, 0.0):
            self._is_ideal = state.is_known = state.is_settled = True
        elif self._is_ideal:  # its word has stopped coming
            self._is_ideal = False
            self._running_s, self._pace = 100.0, 1.0
            self._inertial.adopt_attitude()
            self._gps.drop_anchor()
        elif not state.is_known:
            self._align(readings)
            return False
        return True

    def _align(self, readings: Readings) -> None:
        """Begin from a first fix, taking the vehicle to be at rest or in a steady hover."""
        state, fix, force = self._state, readings.fix, readings.force
        if force and abs(force[0]) + abs(force[1]) + abs(force[2]) < _LARGEST_FORCE:
            state.roll = atan2(-force[1], -force[2])
            state.pitch = atan2(force[0], abs(complex(force[1], force[2])))
        if fix and readings.field and self._gps.is_usable(fix):
            state.heading = 0.0
            self._inertial.adopt_attitude()
            heading = self._compass.heading_error(readings.field)
            if heading is not None:
                self._inertial.swing(heading)
                self._derive_down(state)
                self._gps.start(fix, readings.age_s(readings.fix_us))
                readings.fix = readings.field = None
                state.is_known = True

    def _derive_down(self, state: State) -> None:
        level = cos(state.pitch)
        state.down = (-sin(state.pitch), level * sin(state.roll), level * cos(state.roll))
