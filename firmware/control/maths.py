"""Small helpers for limits, angles and rates."""

from math import asin, atan2, pi

from firmware.speed import native

_TURN = 2 * pi


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def is_within(vector: "tuple[float, ...]", low: float, high: float) -> bool:
    """False too for what is no number."""
    x, y, z = vector
    return low < x < high and low < y < high and low < z < high


def wrap(angle: float) -> float:
    """The same direction between -pi and pi, so that a turn goes the short way."""
    return (angle + pi) % _TURN - pi


def blend(x: float, x0: float, x1: float, y0: float, y1: float) -> float:
    """`y0` up to `x0`, `y1` from `x1` on, and a straight line between."""
    if x <= x0:
        return y0
    if x >= x1:
        return y1
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)


def approach(value: float, target: float, most: float) -> float:
    """Move towards the target, by at most `most`."""
    if target > value + most:
        return value + most
    if target < value - most:
        return value - most
    return target


def angles_of(matrix: "tuple[float, ...]", scale: float) -> "tuple[float, float, float]":
    """Roll, pitch and heading, from a rotation matrix divided by `scale`, row by row."""
    pitch = -asin(clamp(matrix[6] * scale, -1.0, 1.0))
    return atan2(matrix[7], matrix[8]), pitch, atan2(matrix[3], matrix[0])


@native
def half_matrix_of(w: float, x: float, y: float, z: float) -> "tuple[float, ...]":
    """Half of a quaternion's rotation matrix, row by row, which saves nine multiplications."""
    xx, yy, zz = x * x, y * y, z * z
    xy, xz, yz, wx, wy, wz = x * y, x * z, y * z, w * x, w * y, w * z
    return (
        0.5 - yy - zz, xy - wz, xz + wy,
        xy + wz, 0.5 - xx - zz, yz - wx,
        xz - wy, yz + wx, 0.5 - xx - yy,
    )  # fmt: skip


class Rate:
    """The smoothed rate of change of a value."""

    def __init__(self, lag_s: float) -> None:
        self._lag_s = lag_s
        self._last: "float | None" = None
        self.rate = 0.0

    def update(self, value: float, dt: float) -> None:
        if self._last is not None:
            self.rate += (value - self._last - self.rate * dt) / (self._lag_s + dt)
        self._last = value
