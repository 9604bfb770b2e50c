"""From a tick's readings to the state. Inertia carries it on, and each sensor corrects its part."""

from math import atan2, cos, sin, sqrt

from firmware.control.maths import clamp, is_within, wrap
from firmware.estimation import health
from firmware.estimation.aiding import Barometer, Compass, Gps, HardIron, turned_since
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

_LARGEST_FORCE = 150.0  # m/s2 on any axis: more is no reading
_LARGEST_RATE = 20.0  # rad/s
_SETTLE_S = 2.0
_RECKONING_PACE = 0.1  # gusts make the air a poor guide to the ground
_AT_REST_MPS = 0.3


class Estimator:
    """`update` is for every tick. The other public methods are tasks for a schedule."""

    sensors = (
        mav.SYS_STATUS_SENSOR_3D_GYRO
        | mav.SYS_STATUS_SENSOR_3D_ACCEL
        | mav.SYS_STATUS_SENSOR_3D_MAG
        | mav.SYS_STATUS_SENSOR_ABSOLUTE_PRESSURE
        | mav.SYS_STATUS_SENSOR_DIFFERENTIAL_PRESSURE
        | mav.SYS_STATUS_SENSOR_GPS
        | mav.SYS_STATUS_SENSOR_LASER_POSITION
    )

    def __init__(self, state: State, readings: Readings, param: "array[float]") -> None:
        self._state = state
        self._readings = readings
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
        self._running_s = 0.0
        self._is_ideal = self._is_aided = False

    def update(self, dt: float) -> None:
        state, readings = self._state, self._readings
        state.on_ground = readings.weight_on_wheels
        force = readings.force
        if force and is_within(force, -_LARGEST_FORCE, _LARGEST_FORCE):
            state.force = force
        was_known, ideal = state.is_known, readings.ideal_state
        if ideal and take_ideal_state(state, ideal, readings.ideal_sideslip_deg):
            self._is_ideal = state.is_known = state.is_settled = True
            self._is_aided = False
            self._gps.since_s = 0.0
        elif was_known:
            self._carry_on(readings, dt)
        elif not self._align(readings):
            return
        self._derive_rates(state)
        if not was_known:
            self.derive_path(dt)

    def use_gps(self, dt: float) -> None:
        readings, gps = self._readings, self._gps
        fix = readings.fix
        if fix and self._is_aided and gps.anchor:
            readings.fix = None
            if gps.is_usable(fix):
                gps.correct(fix, readings.age_s(readings.fix_us), gps.anchor, self._pace())

    def use_compass(self, dt: float) -> None:
        """In a bank the force can lie along the field, which blinds the compass, but not GPS."""
        state, readings = self._state, self._readings
        field = readings.field
        if field and self._is_aided and field != self._field:  # a new offset would hide a repeat
            self._field, readings.field = field, None
            field = self._hard_iron.remove(field)
            field = turned_since(field, readings.age_s(readings.field_us), state)
            has_gps = self._gps.since_s < 1.0
            trust = state.cos_roll**8 if has_gps else 1.0
            self._compass.correct(field, self._pace() * trust, has_gps)

    def use_barometer(self, dt: float) -> None:
        readings = self._readings
        altitude_m, readings.pressure_altitude_m = readings.pressure_altitude_m, None
        if altitude_m is not None and self._is_aided:
            risen_m = self._state.climb_mps * readings.age_s(readings.pressure_us)
            self._barometer.correct(altitude_m, risen_m, self._gps.since_s < 1.0)

    def use_rangefinder(self, dt: float) -> None:
        readings = self._readings
        range_m, readings.range_m = readings.range_m, None
        if range_m is not None and self._is_aided:
            risen_m = self._state.climb_mps * readings.age_s(readings.range_us)
            self._terrain.update(range_m, readings.reach_m, risen_m)

    def derive_path(self, dt: float) -> None:
        """What only the outer loops need."""
        state = self._state
        north, east = state.north_mps, state.east_mps
        state.ground_speed_mps = speed = sqrt(north * north + east * east)
        state.course = atan2(east, north) if speed > 0.5 else state.heading
        state.climb_angle = state.climb_mps / max(state.true_airspeed_mps, 5.0)
        state.angle_of_attack = alpha = clamp(state.pitch - state.climb_angle, -0.5, 0.5)
        x, _, z = state.force
        along = x - GRAVITY * sin(state.pitch) + (z + GRAVITY * state.cos_roll) * alpha
        state.acceleration_mps2 += (along - state.acceleration_mps2) * dt / (dt + 0.2)

    def learn_and_judge(self, dt: float) -> None:
        """The wind, the gyro's bias at rest, and each sensor's health."""
        state, air, compass = self._state, self._air, self._compass
        if not state.is_known:
            return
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

    def _align(self, readings: Readings) -> bool:
        """Begin from a first fix, taking the vehicle to be at rest or in steady flight."""
        state, fix = self._state, readings.fix
        if not (fix and readings.field and self._gps.is_usable(fix)):
            return False
        x, y, z = state.force
        state.roll = atan2(-y, -z)
        state.pitch = atan2(x, sqrt(y * y + z * z))
        state.heading = 0.0
        self._inertial.adopt_attitude()
        heading = self._compass.heading_error(readings.field)
        if heading is None:
            return False
        state.heading = heading
        self._inertial.adopt_attitude()
        self._gps.start(fix, readings.age_s(readings.fix_us))
        readings.fix = readings.field = None
        self._note_air_density()
        self._air.seed(readings.dynamic_pressure_hpa)
        self._is_aided = state.is_known = True
        return True

    def _carry_on(self, readings: Readings, dt: float) -> None:
        state, inertial, gps = self._state, self._inertial, self._gps
        if self._is_ideal:  # the simulator's word has stopped coming
            self._is_ideal, self._is_aided = False, True
            self._running_s = 100.0
            inertial.adopt_attitude()
            gps.drop_anchor()
        gyro = readings.gyro
        if gyro and self._imu.is_new(gyro) and is_within(gyro, -_LARGEST_RATE, _LARGEST_RATE):
            self._imu.doubted_s = 0.0
            self._gyro = gyro
        elif self._imu.failed:
            self._gyro = inertial.gyro_bias
        inertial.rotate(self._gyro, dt)
        inertial.accelerate(state.force, dt)
        gps.since_s += dt
        self._air.update(readings.dynamic_pressure_hpa, state.force[1], dt)
        if gps.anchor:
            state.lat, state.lon = gps.anchor.shifted(inertial.north_m, inertial.east_m)

    def _pace(self) -> float:
        """Brisk at first, while the gyro's bias is unknown."""
        return 1 + 4 / (2 + self._running_s)

    def _derive_rates(self, state: State) -> None:
        p, q, r = state.body_rates
        state.sin_roll = sin_roll = sin(state.roll)
        state.cos_roll = cos_roll = cos(state.roll)
        state.pitch_rate = q * cos_roll - r * sin_roll
        state.heading_rate = (q * sin_roll + r * cos_roll) / max(cos(state.pitch), 0.1)
        state.roll_rate = p + state.heading_rate * sin(state.pitch)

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
