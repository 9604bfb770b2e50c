"""From a tick's readings to the state. Inertia carries it on, and each sensor corrects its part."""

from math import atan2, cos, sin, sqrt

from firmware.control.maths import clamp, wrap
from firmware.estimation import health
from firmware.estimation.aiding import Barometer, Compass, Gps, HardIron
from firmware.estimation.air import AirData
from firmware.estimation.health import Health
from firmware.estimation.ideal import take_ideal_state
from firmware.estimation.inertial import LARGEST_BIAS, Inertial
from firmware.estimation.terrain import Terrain
from firmware.link import mavlink as mav
from firmware.records import GRAVITY, Readings, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

_SLOW_S = 0.099  # between two runs of the slow stage
_IDEAL_SLOW_S = 0.199  # with ideal sensors it only learns the wind
_PATH_S = 0.039
_REST_S = 0.099  # between two resting ticks
_SETTLE_S = 2.0
_RECKONING_PACE = 0.1  # gusts make the air a poor guide to the ground
_AT_REST_MPS = 0.3


class Estimator:
    sensors = (
        mav.SYS_STATUS_SENSOR_3D_GYRO
        | mav.SYS_STATUS_SENSOR_3D_ACCEL
        | mav.SYS_STATUS_SENSOR_3D_MAG
        | mav.SYS_STATUS_SENSOR_ABSOLUTE_PRESSURE
        | mav.SYS_STATUS_SENSOR_DIFFERENTIAL_PRESSURE
        | mav.SYS_STATUS_SENSOR_GPS
        | mav.SYS_STATUS_SENSOR_LASER_POSITION
    )

    def __init__(self, state: State, param: "array[float]") -> None:
        self._state = state
        self._inertial = inertial = Inertial(state)
        self._imu = Health(health.GYRO, 0.3)
        self._gps = Gps(state, inertial, param)
        self._compass = Compass(inertial, param)
        self._hard_iron = HardIron()
        self._barometer = Barometer(state, inertial)
        self._air = AirData(state, param)
        self._terrain = Terrain(state)
        state.force = (0.0, 0.0, -GRAVITY)
        self._gyro: "tuple[float, ...]" = (0.0, 0.0, 0.0)
        self._field: "tuple[float, ...]" = ()
        self._running_s = self._slow_s = self._put_off_s = 0.0
        self._unrested_s = _REST_S
        self._path_s = _PATH_S
        self._is_ideal = False

    def update(self, readings: Readings, dt: float) -> None:
        state = self._state
        state.on_ground = readings.weight_on_wheels
        force = readings.force
        if force and abs(force[0]) + abs(force[1]) + abs(force[2]) < 200:
            state.force = force
        self._unrested_s += dt
        state.resting = (
            self._unrested_s >= _REST_S
            and state.may_rest
            and state.is_known
            and not (readings.fix or readings.field or readings.pressure_altitude_m)
        )
        ideal = readings.ideal_state
        if ideal and take_ideal_state(state, ideal, readings.ideal_sideslip_deg):
            self._is_ideal = state.is_known = state.is_settled = True
            self._gps.since_s = 0.0
        elif state.is_known:
            self._estimate(readings, dt)
        elif not self._align(readings):
            return
        self._derive_rates(state)
        self._path_s += dt
        self._slow_s += dt
        if state.resting:
            self._unrested_s = 0.0
            return
        if self._path_s >= _PATH_S:
            self._derive_path(state, self._path_s)
            self._path_s = 0.0
        if self._slow_s >= (_IDEAL_SLOW_S if self._is_ideal else _SLOW_S):
            self._slow_stage(state, self._slow_s)
            self._slow_s = 0.0

    def _align(self, readings: Readings) -> bool:
        """Begin from a first fix, taking the vehicle to be at rest or in steady flight."""
        state, fix = self._state, readings.fix
        if not (fix and self._gps.is_usable(fix)):
            return False
        x, y, z = state.force
        state.roll = atan2(-y, -z)
        state.pitch = atan2(x, sqrt(y * y + z * z))
        state.heading = 0.0
        self._inertial.adopt_attitude()
        heading = self._compass.heading_error(readings.field) if readings.field else None
        if heading is None:
            return False
        state.heading = heading
        self._inertial.adopt_attitude()
        self._gps.start(fix)
        self._note_air_density()
        self._air.seed(readings.dynamic_pressure_hpa)
        state.is_known = True
        return True

    def _estimate(self, readings: Readings, dt: float) -> None:
        state, inertial, gps = self._state, self._inertial, self._gps
        if self._is_ideal:  # the simulator's word has stopped coming
            self._is_ideal = False
            self._running_s = 100.0
            inertial.adopt_attitude()
            gps.drop_anchor()
        gyro = readings.gyro
        if gyro and self._imu.is_new(gyro) and abs(gyro[0]) + abs(gyro[1]) + abs(gyro[2]) < 30:
            self._imu.doubted_s = 0.0
            self._gyro = gyro
        elif self._imu.failed:
            self._gyro = inertial.gyro_bias
        inertial.rotate(self._gyro, dt)
        dt += self._put_off_s
        if state.resting:  # the inner loops need only the attitude
            self._put_off_s = dt
            if readings.range_m is not None and state.ground_m is None:  # or more will come
                self._terrain.update(readings.range_m, readings.reach_m)
            return
        self._put_off_s = 0.0
        inertial.accelerate(state.force, dt)

        gps.since_s += dt
        if readings.fix and gps.anchor and gps.is_usable(readings.fix):
            gps.correct(readings.fix, gps.anchor, self._pace())
        if readings.field and readings.field != self._field:  # a new offset would hide a repeat
            self._field = readings.field
            self._correct_heading(self._hard_iron.remove(readings.field), gps.since_s < 1.0)
        if readings.pressure_altitude_m is not None:
            self._barometer.correct(readings.pressure_altitude_m, gps.since_s < 1.0)
        if readings.range_m is not None:
            self._terrain.update(readings.range_m, readings.reach_m)
        self._air.update(readings.dynamic_pressure_hpa, state.force[1], dt)
        if gps.anchor:
            state.lat, state.lon = gps.anchor.shifted(inertial.north_m, inertial.east_m)

    def _correct_heading(self, field: "tuple[float, ...]", has_gps: bool) -> None:
        """In a bank the force can lie along the field, which blinds the compass, but not GPS."""
        trust = self._state.cos_roll**8 if has_gps else 1.0
        self._compass.correct(field, self._pace() * trust, has_gps)

    def _pace(self) -> float:
        """Brisk at first, while the gyro's bias is unknown."""
        return 1 + 4 / (2 + self._running_s)

    def _derive_rates(self, state: State) -> None:
        p, q, r = state.body_rates
        state.sin_roll, state.cos_roll = sin_roll, cos_roll = sin(state.roll), cos(state.roll)
        state.pitch_rate = q * cos_roll - r * sin_roll
        state.heading_rate = (q * sin_roll + r * cos_roll) / max(cos(state.pitch), 0.1)
        state.roll_rate = p + state.heading_rate * sin(state.pitch)

    def _derive_path(self, state: State, dt: float) -> None:
        """What only the outer loops need."""
        north, east = state.north_mps, state.east_mps
        state.ground_speed_mps = speed = sqrt(north * north + east * east)
        state.course = atan2(east, north) if speed > 0.5 else state.heading
        state.climb_angle = state.climb_mps / max(state.true_airspeed_mps, 5.0)
        state.angle_of_attack = alpha = clamp(state.pitch - state.climb_angle, -0.5, 0.5)
        x, _, z = state.force
        along = x - GRAVITY * sin(state.pitch) + (z + GRAVITY * state.cos_roll) * alpha
        state.acceleration_mps2 += (along - state.acceleration_mps2) * dt / (dt + 0.2)

    def _slow_stage(self, state: State, dt: float) -> None:
        air, compass = self._air, self._compass
        self._running_s += dt
        self._note_air_density()
        air.compare()
        # The first readings were turned by an attitude that had yet to settle, so forget them.
        # From then on a field that changes is a fault.
        compass.learning = 0.001 if state.is_settled else 0.15
        if self._gps.since_s < 1.0:
            air.learn_wind(not compass.health.failed, dt)
        else:
            self._reckon(state, dt)
        if self._is_ideal:
            state.faults = 0
            return
        if compass.health.failed and state.ground_speed_mps > 5:
            self._steady_heading(state, dt)
        if state.on_ground and state.ground_speed_mps < _AT_REST_MPS:
            self._learn_heading_bias(dt)
        state.is_settled = self._running_s >= _SETTLE_S
        if max(map(abs, self._inertial.gyro_bias)) >= LARGEST_BIAS:
            self._imu.doubted_s = 1.0
        state.faults = self._imu.judge(dt)
        for sensor in (self._gps, compass, self._barometer, air, self._terrain):
            state.faults |= sensor.health.judge(dt)

    def _note_air_density(self) -> None:
        """That of the standard atmosphere."""
        self._air.true_ratio = (1 - 2.25577e-5 * clamp(self._state.altitude_m, 0, 2e4)) ** -2.128

    def _reckon(self, state: State, dt: float) -> None:
        """Without GPS the aircraft moves with the air, or on the ground where its wheels point."""
        air = self._air
        along = 0.0 if air.health.failed or state.on_ground else air.along_error_mps
        cross, pace = air.cross_error_mps, _RECKONING_PACE
        un, ue = air.direction_north, air.direction_east
        if state.on_ground:
            cross, pace = state.east_mps * un - state.north_mps * ue, pace * 2
        self._inertial.correct_velocity(cross * ue - along * un, -cross * un - along * ue, pace, dt)

    def _steady_heading(self, state: State, dt: float) -> None:
        """Without a compass the nose points into the air, or on the ground along the track."""
        error = self._air.cross_error_mps / max(state.true_airspeed_mps, 5.0)
        if state.on_ground:
            error = wrap(state.course - state.heading)
        self._inertial.correct_attitude(0.0, 0.0, error * dt * 0.05, 0.01)

    def _learn_heading_bias(self, dt: float) -> None:
        """At rest the nose does not turn, so what the gyro says of that is its bias."""
        x, y, z = self._inertial.gyro_bias
        z += self._state.body_rates[2] * dt / min(self._running_s, 10.0)
        self._inertial.gyro_bias = (x, y, z)
