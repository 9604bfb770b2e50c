"""Attitude, position and gravity, from a gyro, an accelerometer and fixes of the pose.

An accelerometer does not feel gravity. So gravity is whatever acceleration the fixes show beyond
the measured one, and nothing is assumed about its size or its direction.
"""

from math import asin, atan2, sqrt

from firmware.control.maths import clamp
from firmware.geo import Place, on_earth
from firmware.link import mavlink as mav
from firmware.records import Readings, State
from firmware.speed import native
from firmware.vehicles.thruster.spatial import (
    ZERO,
    add,
    apply,
    cross,
    normalised,
    rotation,
    turn_between,
    turned,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.vehicles.thruster.spatial import Vector

# The gains are those of a least-squares fit to all the fixes so far, up to these many.
_PLACE_FIXES = 40
_ATTITUDE_FIXES = 12
_SETTLED_FIXES = 5
_BIAS_GAIN = 0.02  # a second
_SENSORS = (
    mav.SYS_STATUS_SENSOR_3D_GYRO | mav.SYS_STATUS_SENSOR_3D_ACCEL | mav.SYS_STATUS_SENSOR_GPS
)
_FIX_LOST_S = 1.0
_STALEST_S = 0.03  # a fix is carried back to an estimate that is no older


class Estimator:
    """`place` and `velocity` are north, east and down from `origin`. It is the state's `own`."""

    def __init__(self, state: State, readings: Readings, param: "array[float]") -> None:
        self._state = state
        self._readings = readings
        state.own = self
        state.fitted = _SENSORS
        state.on_ground = False
        self.origin = Place(0, 0, 0.0)
        self.rotation = rotation(state.quaternion)
        self.place: "Vector" = ZERO
        self.velocity: "Vector" = ZERO
        self.gravity: "Vector" = ZERO
        self._bias: "Vector" = ZERO
        self._fixes = 0
        self._unfixed_s = 0.0
        self._turn: "Vector" = ZERO  # twice the angle, over the time that it is behind
        self._push: "Vector" = ZERO
        self._behind_s = 0.0

    def update(self, dt: float) -> None:
        state, readings = self._state, self._readings
        gyro, force, before = readings.gyro, readings.force, state.body_rates
        if gyro and _is_within(gyro, 30.0):
            bias = self._bias
            state.body_rates = (gyro[0] - bias[0], gyro[1] - bias[1], gyro[2] - bias[2])
        if force and _is_within(force, 1e4):
            state.force = force
        if readings.origin:
            if on_earth(*readings.origin):
                self.origin = Place(*readings.origin)
            readings.origin = None
        self._unfixed_s += dt
        if self._fixes:
            self._turn = add(self._turn, add(state.body_rates, before, 1.0), dt)
            self._push = add(self._push, state.force, dt)
            self._behind_s += dt
        elif readings.pose:
            self.use_pose(dt)

    def use_pose(self, dt: float) -> None:
        """A task for the schedule."""
        readings = self._readings
        pose, readings.pose = readings.pose, None
        if self._behind_s > _STALEST_S:
            self.catch_up()
        if pose and _is_pose(pose):
            age_s = readings.age_s(readings.pose_us)
            if age_s:
                attitude = turned(pose[:4], self._state.body_rates, age_s)
                pose = attitude + add(pose[4:], self.velocity, age_s)
            self._correct(pose)
        if self._fixes:
            self._publish()

    def catch_up(self) -> None:
        """Bring the attitude, place and velocity up to this tick. `update` only sums readings."""
        state, turn, push, dt = self._state, self._turn, self._push, self._behind_s
        if dt:
            self._turn = self._push = ZERO
            self._behind_s = 0.0
            state.quaternion = turned(state.quaternion, turn, 0.5)
            self._face()
            # The push belongs to the attitude of halfway through.
            self._move(apply(self.rotation, add(push, cross(push, turn), 0.25)), dt)

    def _face(self) -> None:
        """The quaternion's other forms."""
        state = self._state
        self.rotation = matrix = rotation(state.quaternion)
        state.roll, state.heading = atan2(matrix[7], matrix[8]), atan2(matrix[3], matrix[0])
        state.pitch = -asin(clamp(matrix[6], -1.0, 1.0))

    def _move(self, push: "Vector", dt: float) -> None:
        before = self.velocity
        self.velocity = add(add(before, push, 1.0), self.gravity, dt)
        self.place = add(self.place, add(before, self.velocity, 1.0), dt * 0.5)

    def _correct(self, pose: "tuple[float, ...]") -> None:
        state, since_s = self._state, self._unfixed_s
        self._unfixed_s = 0.0
        if not self._fixes:
            self._fixes = 1
            state.quaternion, self.place = normalised(pose[:4]), pose[4:]
            self._face()
        elif since_s:
            self._fixes = n = 2 if since_s > _FIX_LOST_S else min(self._fixes + 1, _PLACE_FIXES)
            if n == 2:
                self.catch_up()
            turn = add(turn_between(state.quaternion, pose[:4]), self._turn, -0.5)
            state.quaternion = turned(state.quaternion, turn, 1 / min(n - 1, _ATTITUDE_FIXES))
            miss = add(add(pose[4:], self.place, -1.0), self.velocity, -self._behind_s)
            if n == 2:
                self.place = pose[4:]
                self.velocity = add(self.velocity, miss, 1 / since_s)
                state.quaternion = normalised(pose[:4])
            else:
                share = 1 / (n * (n + 1) * (n + 2))
                self._bias = add(self._bias, turn, -_BIAS_GAIN)
                self.place = add(self.place, miss, 3 * (3 * n * (n - 1) + 2) * share)
                self.velocity = add(self.velocity, miss, 18 * (2 * n - 1) * share / since_s)
                if not state.is_settled or n > _PLACE_FIXES // 2:
                    self.gravity = add(self.gravity, miss, 60 * share / (since_s * since_s))
        state.is_known = True
        state.is_settled = state.is_settled or self._fixes > _PLACE_FIXES // 2

    @property
    def is_ready(self) -> bool:
        """Whether gravity and the velocity are known well enough to act on."""
        return self._state.is_settled or self._fixes >= _SETTLED_FIXES

    def _publish(self) -> None:
        """The common state, which only the supervisor and the telemetry read."""
        state = self._state
        state.quaternion = normalised(state.quaternion)
        north, east, down = self.place
        state.lat, state.lon = self.origin.shifted(north, east)
        state.altitude_m = self.origin.altitude_m - down
        north, east, down = self.velocity
        state.north_mps, state.east_mps, state.climb_mps = north, east, -down
        state.airspeed_mps = state.ground_speed_mps = sqrt(north * north + east * east)
        state.faults = mav.SYS_STATUS_SENSOR_GPS if self._unfixed_s > _FIX_LOST_S else 0


def _is_pose(pose: "tuple[float, ...]") -> bool:
    size = abs(pose[0]) + abs(pose[1]) + abs(pose[2]) + abs(pose[3])
    return 0.9 < size < 2.1 and _is_within(pose[4:], 1e7)


@native
def _is_within(vector: "Vector", most: float) -> bool:
    """False too for what is no number."""
    return abs(vector[0] + vector[1] + vector[2]) < most
