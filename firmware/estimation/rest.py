"""Tells when the vehicle stands still, and then calibrates the gyro.

A steady turn reads like a bias. Only the compass tells them apart, or else a bias already known.
"""

from firmware.estimation.inertial import Inertial
from firmware.estimation.kalman import BIAS, YAW_BIAS, Kalman
from firmware.records import State

_WINDOW_S = 0.39
# How far the means of rate, force and field may move, in rad/s, m/s2 and gauss. A light model rocks
# in the wind, but does not swing.
_STEADY = (0.06, 0.06, 0.008, 0.3, 0.3, 0.3, 0.015, 0.015, 0.015)
_NOISE = 0.002**2  # (rad/s)2, of one window's mean
_LARGEST_BIAS = 0.2
_PROOF_S = 10.0  # of rest, which overrules the known bias
_MOVING_MPS = 3.0  # a plain GPS may show this much at rest


class Rest:
    def __init__(self, state: State, inertial: Inertial, kalman: Kalman) -> None:
        self._state = state
        self._inertial = inertial
        self._kalman = kalman
        self.still_s = self._window_s = self._rocking = 0.0
        self._first = [0.0] * 9
        self._sums = [0.0] * 6
        self._count = 0

    def add(self) -> None:
        (p, q, r), (x, y, z) = self._state.body_rates, self._inertial.gyro_bias
        raw = (p + x, q + y, r + z) + self._state.force
        self._sums = [a + b for a, b in zip(self._sums, raw)]
        self._count += 1

    def calibrate(self, field: "tuple[float, ...]", dt: float) -> bool:
        """True if it has just measured the bias."""
        self._window_s += dt
        if self._window_s < _WINDOW_S:
            return False
        count, self._count = self._count, 0
        dt, self._window_s = self._window_s, 0.0
        if not count:
            self.still_s = 0.0
            return False
        means = [total / count for total in self._sums] + list(field)
        self._sums = [0.0] * 6
        first = self._first
        moves = [1 for a, b, most in zip(means, first, _STEADY) if not abs(a - b) < most]
        if moves or abs(self._inertial.velocity) + abs(self._state.climb_mps) > _MOVING_MPS:
            self._first, self.still_s = means, 0.0
            return False
        self.still_s += dt
        kalman, inertial, (p, q, r, x, y, z) = self._kalman, self._inertial, means[:6]
        if max(abs(p), abs(q), abs(r)) > _LARGEST_BIAS:
            return False
        a, b, c = inertial.gyro_bias
        level, yaw = complex(p - a, q - b), r - c
        if yaw * yaw > 16 * (kalman.variance(YAW_BIAS) + _NOISE):
            if self.still_s < _PROOF_S:
                return False
            kalman.doubt(YAW_BIAS, yaw * yaw)
        inertial.gravity += ((x * x + y * y + z * z) ** 0.5 - inertial.gravity) * 0.5
        self._rocking = max(abs(complex(p - first[0], q - first[1])), self._rocking * 0.8)
        first[:2] = p, q
        kalman.observe(BIAS, level, _NOISE + self._rocking**2)
        kalman.observe(YAW_BIAS, r - inertial.gyro_bias[2], _NOISE)
        return True
