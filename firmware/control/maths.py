"""Small helpers for limits, angles and rates."""

from math import pi

_TURN = 2 * pi


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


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
