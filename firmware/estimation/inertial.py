"""Strapdown inertial navigation, kept true by a complementary filter with fixed gains.

An attitude error turns the measured force the wrong way, and so shows as a growing error in
velocity. The attitude is corrected from that, and never by taking the force for gravity. This is
why it stays right in a long turn and under takeoff acceleration.
"""

from math import cos, sin, sqrt

from firmware.control.maths import angles_of, clamp, half_matrix_of
from firmware.records import GRAVITY, State

# With a pace of 1, the errors of velocity, tilt and gyro bias decay at 1, 0.5 and 0.15 a second.
_VELOCITY_GAIN = 1.65
_TILT_GAIN = 0.725
_BIAS_SHARE = 0.1
LARGEST_BIAS = 0.05  # rad/s. A gyro that seems to have this much has failed.


class Inertial:
    """Works on the state's attitude, velocity and altitude. Position is metres from an anchor."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.north_m = self.east_m = 0.0
        self.gyro_bias: "tuple[float, ...]" = (0.0, 0.0, 0.0)
        self.gravity = GRAVITY  # as this accelerometer feels it
        self.force_north = self.force_east = self.force_down = 0.0  # smoothed, as GPS is late
        self.adopt_attitude()

    def adopt_attitude(self) -> None:
        """Go on from the angles that the state holds."""
        state = self._state
        cr, sr = cos(state.roll / 2), sin(state.roll / 2)
        cp, sp = cos(state.pitch / 2), sin(state.pitch / 2)
        ch, sh = cos(state.heading / 2), sin(state.heading / 2)
        self._quaternion = (
            cr * cp * ch + sr * sp * sh,
            sr * cp * ch - cr * sp * sh,
            cr * sp * ch + sr * cp * sh,
            cr * cp * sh - sr * sp * ch,
        )
        self.force_down = -GRAVITY
        self._correction: "tuple[float, float, float] | None" = None
        self._turn(0.0, 0.0, 0.0)

    def swing(self, angle: float) -> None:
        self._state.heading += angle
        self.adopt_attitude()

    def rotate(self, gyro: "tuple[float, ...]", dt: float) -> None:
        bias, half = self.gyro_bias, dt * 0.5
        self._state.body_rates = p, q, r = gyro[0] - bias[0], gyro[1] - bias[1], gyro[2] - bias[2]
        self._turn(p * half, q * half, r * half)

    def accelerate(self, force: "tuple[float, ...]", dt: float) -> None:
        state = self._state
        north, east, down = self.to_earth(force)
        state.north_mps += north * dt
        state.east_mps += east * dt
        state.climb_mps -= (down + self.gravity) * dt
        self.north_m += state.north_mps * dt
        self.east_m += state.east_mps * dt
        state.altitude_m += state.climb_mps * dt
        share = dt / (dt + 0.05)
        self.force_north += (north - self.force_north) * share
        self.force_east += (east - self.force_east) * share
        self.force_down += (down - self.force_down) * share

    def to_earth(self, vector: "tuple[float, ...]") -> "tuple[float, float, float]":
        x, y, z = vector
        a, b, c, d, e, f, g, h, i = self._half_matrix
        return 2 * (a * x + b * y + c * z), 2 * (d * x + e * y + f * z), 2 * (g * x + h * y + i * z)

    def correct_velocity(self, north: float, east: float, pace: float, dt: float) -> None:
        """Take in an error of horizontal velocity. `pace` speeds the whole filter up or down."""
        state = self._state
        share = min(_VELOCITY_GAIN * pace * dt, 1.0)
        state.north_mps += north * share
        state.east_mps += east * share
        fn, fe, fd = self.force_north, self.force_east, self.force_down
        gain = _TILT_GAIN * pace * pace * dt / max(fn * fn + fe * fe + fd * fd, GRAVITY * GRAVITY)
        about_down = (fn * east - fe * north) * gain
        self.correct_attitude(-fd * east * gain, fd * north * gain, about_down, _BIAS_SHARE * pace)

    def correct_attitude(self, north: float, east: float, down: float, learning: float) -> None:
        """Turn by a small angle about the Earth's axes, and blame the gyro for a share of it.

        The angles show it after the next turn, which spares working them out twice in a tick.
        """
        a, b, c, d, e, f, g, h, i = self._half_matrix
        p = a * north + d * east + g * down
        q = b * north + e * east + h * down
        r = c * north + f * east + i * down
        x, y, z = self.gyro_bias
        learning += learning  # those are half angles
        self.gyro_bias = (
            clamp(x - learning * p, -LARGEST_BIAS, LARGEST_BIAS),
            clamp(y - learning * q, -LARGEST_BIAS, LARGEST_BIAS),
            clamp(z - learning * r, -LARGEST_BIAS, LARGEST_BIAS),
        )
        x, y, z = self._correction or (0.0, 0.0, 0.0)
        self._correction = (x + p, y + q, z + r)

    def correct_climb(self, change_mps: float, learning: float) -> None:
        """Change the climb rate, and blame the accelerometer for a share of that."""
        self._state.climb_mps += change_mps
        self.gravity = clamp(self.gravity - change_mps * learning, GRAVITY - 1, GRAVITY + 1)

    def _turn(self, p: float, q: float, r: float) -> None:
        """Turn by twice these small angles about the body's axes."""
        w, x, y, z = self._quaternion
        if self._correction:
            more_p, more_q, more_r = self._correction
            p, q, r = p + more_p, q + more_q, r + more_r
            self._correction = None
            norm = 1 / sqrt(w * w + x * x + y * y + z * z)
            w, x, y, z = w * norm, x * norm, y * norm, z * norm
        self._quaternion = w, x, y, z = (
            w - x * p - y * q - z * r,
            x + w * p + y * r - z * q,
            y + w * q + z * p - x * r,
            z + w * r + x * q - y * p,
        )
        self._half_matrix = matrix = half_matrix_of(w, x, y, z)
        state = self._state
        state.roll, state.pitch, state.heading = angles_of(matrix, 2.0)
