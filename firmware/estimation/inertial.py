"""Strapdown inertial navigation. A level vector is a complex number: north, plus east times j."""

from math import cos, sin, sqrt, tan

from firmware.control.maths import angles_of, clamp, half_matrix_of
from firmware.records import GRAVITY, State

_SMALL = 0.008  # rad: an angle that equals its tangent
_SPAN_S = 0.049  # of one entry in the history
_SPANS = 14  # enough for the latest GPS


class Inertial:
    """Works on the state's attitude, velocity and altitude. Position is metres from an anchor."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.position = self.velocity = self.force_bias = 0j
        self.gyro_bias: "tuple[float, ...]" = (0.0, 0.0, 0.0)
        self.gravity = GRAVITY  # as this accelerometer feels it
        # Spans of time, the newest first, each with the velocity gained: level, and upwards.
        self._history = [(0.0, 0j, 0.0)] * _SPANS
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
        self.turn(0.0, 0.0, 0.0)

    def swing(self, angle: float) -> None:
        """Change the heading by any angle, and with it what the history has seen."""
        self._state.heading += angle
        self.adopt_attitude()
        turn = complex(cos(angle), sin(angle))
        self._history = [(span_s, level * turn, up) for span_s, level, up in self._history]

    def turn(self, p: float, q: float, r: float) -> None:
        """Turn by twice these angles about the body's axes."""
        w, x, y, z = self._quaternion
        if not (-_SMALL < p < _SMALL and -_SMALL < q < _SMALL and -_SMALL < r < _SMALL):
            size = sqrt(p * p + q * q + r * r)
            stretch, shrink = tan(size) / size, cos(size)
            p, q, r = p * stretch, q * stretch, r * stretch
            w, x, y, z = w * shrink, x * shrink, y * shrink, z * shrink
        self._quaternion = w, x, y, z = (
            w - x * p - y * q - z * r,
            x + w * p + y * r - z * q,
            y + w * q + z * p - x * r,
            z + w * r + x * q - y * p,
        )
        self.half_matrix = matrix = half_matrix_of(w, x, y, z)
        state = self._state
        state.roll, state.pitch, state.heading = angles_of(matrix, 2.0)

    def correct_attitude(self, tilt: complex, heading: float) -> None:
        """Turn by small angles about the Earth's axes. The next `turn` shows it.

        This also undoes the creep of the quaternion's length.
        """
        w, x, y, z = self._quaternion
        p, q, r = tilt.real * 0.5, tilt.imag * 0.5, heading * 0.5
        w, x, y, z = (
            w - x * p - y * q - z * r,
            x + w * p - y * r + z * q,
            y + w * q - z * p + x * r,
            z + w * r - x * q + y * p,
        )
        scale = 1 / sqrt(w * w + x * x + y * y + z * z)
        self._quaternion = (w * scale, x * scale, y * scale, z * scale)

    def to_earth(self, x: float, y: float, z: float) -> "tuple[complex, float]":
        """A vector's level part, and its part downwards."""
        a, b, c, d, e, f, g, h, i = self.half_matrix
        return complex(a * x + b * y + c * z, d * x + e * y + f * z) * 2, (
            g * x + h * y + i * z
        ) * 2

    def advance(self, x: float, y: float, z: float, dt: float) -> None:
        """Move on under this specific force."""
        state, bias, history = self._state, self.force_bias, self._history
        level, down = self.to_earth(x - bias.real, y - bias.imag, z)
        level, up, half = level * dt, (down + self.gravity) * -dt, dt * 0.5
        before = self.velocity
        self.velocity = after = before + level
        self.position += (before + after) * half
        state.north_mps, state.east_mps = after.real, after.imag
        climb = state.climb_mps
        state.climb_mps = climb + up
        state.altitude_m += climb * dt + up * half
        span_s, earlier, risen = history[0]
        if span_s < _SPAN_S:
            history[0] = (span_s + dt, earlier + level, risen + up)
        else:
            history.pop()
            history.insert(0, (dt, level, up))

    def gained(self, seconds: float) -> "tuple[complex, float, complex]":
        """The velocity gained in the last seconds, level and up, and the acceleration before."""
        total, risen = 0j, 0.0
        for span_s, level, up in self._history:
            if span_s > seconds:
                share = seconds / span_s
                return total + level * share, risen + up * share, level / span_s
            seconds -= span_s
            total += level
            risen += up
        return total, risen, 0j

    def correct_climb(self, change_mps: float, learning: float) -> None:
        """Change the climb rate, and blame the accelerometer for a share of that."""
        self._state.climb_mps += change_mps
        self.gravity = clamp(self.gravity - change_mps * learning, GRAVITY - 1, GRAVITY + 1)
