"""Filters for the gyro: a notch that follows each rotor, and then a low-pass."""

from math import acos, cos, exp, pi, sin

from firmware.speed import native
from firmware.vehicles.quad import declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

GYRO_LPF = declare.param("GYRO_LPF", 100, 0, 500, "Hz", "The gyro's low-pass filter; 0 is none.")
DTERM_LPF = declare.param(
    "DTERM_LPF", 60, 0, 500, "Hz", "A further low-pass for the rate loops' damping; 0 is none."
)
NOTCH_Q = declare.param(
    "NOTCH_Q", 3, 0, 20, "", "A gyro notch's frequency divided by its width; 0 is no notches."
)
NOTCH_MIN = declare.param(
    "NOTCH_MIN",
    70,
    10,
    500,
    "Hz",
    "Lowest frequency for a gyro notch; a lower one would slow the loops.",
)


def low_pass_share(cutoff_hz: float, dt: float) -> float:
    """How much of the way to its input a first-order filter goes in a step.

    One above half the tick rate would do nothing, and is left out.
    """
    return 1 - exp(-2 * pi * cutoff_hz * dt) if 0 < cutoff_hz * dt < 0.5 else 1.0


class Notch:
    """A biquad on all three axes, in direct form 1, which bears a change of frequency."""

    def __init__(self) -> None:
        self._past: "list[tuple[float, float, float, float]]" = []

    def tune(self, angle: float, quality: float) -> None:
        """`angle` is the frequency in radians a sample."""
        width = sin(angle) / (2 * quality)
        gain = 1 / (1 + width)
        self._weights = (gain, -2 * cos(angle) * gain, (1 - width) * gain)

    def forget(self) -> None:
        self._past = []

    def apply(self, rates: "tuple[float, ...]") -> "tuple[float, ...]":
        outer, middle, decay = self._weights
        past = self._past or [(rate, rate, rate, rate) for rate in rates]
        self._past = now = [
            (x, x1, outer * (x + x2) + middle * (x1 - y1) - decay * y2, y1)
            for x, (x1, x2, y1, y2) in zip(rates, past)
        ]
        return now[0][2], now[1][2], now[2][2]


class GyroFilter:
    def __init__(self, param: "array[float]") -> None:
        self._param = param
        self._notches = [Notch() for _ in range(4)]
        self._in_use: "list[Notch]" = []
        self._rpm: "tuple[int, ...] | None" = None
        self._period_s = 0.0
        self._shares = (1.0, 1.0)
        self.restart((0.0, 0.0, 0.0))

    def restart(self, rates: "tuple[float, ...]") -> None:
        self._filtered = (rates[0], rates[1], rates[2], 0.0, 0.0)

    def retune(self, period_s: float) -> None:
        """For ticks that are meant to be so far apart."""
        param, self._period_s = self._param, period_s
        self._shares = (
            low_pass_share(param[GYRO_LPF], period_s),
            low_pass_share(param[DTERM_LPF], period_s),
        )
        self._tune_notches(self._rpm)

    @native
    def update(
        self, rates: "tuple[float, ...]", rpm: "tuple[int, ...] | None", dt: float
    ) -> "tuple[float, float, float, float, float]":
        """The three rates, and the angular accelerations in roll and pitch."""
        if rpm is not self._rpm:
            self._tune_notches(rpm)
        if self._in_use:
            for notch in self._in_use:
                rates = notch.apply(rates)
        share, damping_share = self._shares
        per_second = 1 / dt if dt else 0.0
        p, q, r = rates
        last_p, last_q, last_r, last_p_dot, last_q_dot = self._filtered
        if share < 1.0:
            p = last_p + (p - last_p) * share
            q = last_q + (q - last_q) * share
            r = last_r + (r - last_r) * share
        p_dot, q_dot = (p - last_p) * per_second, (q - last_q) * per_second
        if damping_share < 1.0:
            p_dot = last_p_dot + (p_dot - last_p_dot) * damping_share
            q_dot = last_q_dot + (q_dot - last_q_dot) * damping_share
        self._filtered = filtered = (p, q, r, p_dot, q_dot)
        return filtered

    def _tune_notches(self, rpm: "tuple[int, ...] | None") -> None:
        param, dt = self._param, self._period_s
        self._rpm, self._in_use = rpm, []
        for notch, turns in zip(self._notches, rpm or ()):
            # Above half the tick rate, this is the frequency that the rotor seems to have.
            angle = acos(cos(turns * dt * (2 * pi / 60)))
            if param[NOTCH_Q] and 2 * pi * param[NOTCH_MIN] * dt < angle < 0.97 * pi:
                notch.tune(angle, param[NOTCH_Q])
                self._in_use.append(notch)
            else:
                notch.forget()
