"""A Kalman filter of the inertial solution's errors, small enough for a Pico.

An attitude error turns the measured force the wrong way, and so shows as a growing error in
velocity. The attitude is corrected from that, and never by taking the force for gravity. This is
why it stays right in a long turn and under takeoff acceleration.

North and east behave alike, so each pair is one complex state: 28 covariances stand for 66. A
state that is really one number uses the real part. The vertical is left to `altitude`.
"""

from firmware.control.maths import clamp
from firmware.estimation.inertial import Inertial, conjugate
from firmware.records import GRAVITY, State

# A state is driven only by later ones.
VELOCITY = 0
TILT = 1  # about north and east
HEADING = 2
BIAS = 3  # the gyro's, about x and y
YAW_BIAS = 4
FORCE_BIAS = 5  # the accelerometer's, along x and y
DELAY = 6  # of GPS
_COUNT = 7
ALL = 0x7F

# The variance that each state gains in a second, in SI units.
_WANDER = (0.05**2, 0.002**2, 0.002**2, 1e-4**2, 1e-4**2, 0.001**2, 0.0005**2)
_GYRO_SCALE = 0.007  # the share of a second's turn that is an error
_FORCE_SCALE = 0.02  # likewise, of a second's change of velocity
_LONGEST_DELAY_S = 0.5


class Kalman:
    """Each correction goes straight into the solution, so only the covariance is kept."""

    def __init__(self, inertial: Inertial) -> None:
        self._inertial = inertial
        self._rows = [[0j] * _COUNT for _ in _WANDER]  # only the upper triangle is used
        self.delay_s = 0.0
        self.has_predicted = False  # since GPS last corrected it

    def variance(self, state: int) -> float:
        return abs(self._rows[state][state])

    def doubt(self, state: int, variance: float) -> None:
        self._rows[state][state] += variance

    def forget(self, state: int, deviation: float) -> None:
        """Know no more of it than this standard deviation."""
        rows = self._rows
        for other in range(_COUNT):
            rows[state][other] = rows[other][state] = 0j
        rows[state][state] += deviation * deviation

    def predict(self, state: State, dt: float) -> None:
        """Let the uncertainty grow, over the last `dt`."""
        (a, b), (p, q, r) = self._inertial.pair, state.body_rates
        gained, risen, _ = self._inertial.gained(dt)
        a_dt, self.has_predicted = a * dt, True
        level = -a * a_dt  # from the body's x and y to north and east
        self._drive(VELOCITY, TILT, (risen + GRAVITY * dt) * 1j)
        # The tilt's own error looks like a small push, from which no heading can be learned.
        push = abs(gained) / dt
        if push > 0.3:
            self._drive(VELOCITY, HEADING, gained * 1j)
        self._drive(VELOCITY, FORCE_BIAS, level)
        self._drive(TILT, BIAS, level)
        self._drive(TILT, YAW_BIAS, a_dt * b * 2j)
        self._drive(HEADING, YAW_BIAS, complex(state.down[2] * -dt))
        for k, row in enumerate(self._rows):
            row[k] = complex(abs(row[k]) + _WANDER[k] * dt)  # a board's floats have no `real`
        rate = ((abs(p) + abs(q) + abs(r)) * _GYRO_SCALE) ** 2 * dt
        self.doubt(VELOCITY, (push * _FORCE_SCALE) ** 2 * dt)
        self.doubt(TILT, rate)
        self.doubt(HEADING, rate)

    def observe(
        self,
        state: int,
        error: complex,
        variance: float,
        moving: int = ALL,
        other: int = 0,
        factor: complex = 0j,
    ) -> None:
        """Take in a measured error of one state, plus that factor of another's.

        Only the states whose bits are in `moving` are corrected.
        """
        rows, spread = self._rows, self._column(state)
        if factor:
            mirrored = conjugate(factor)
            spread = [a + b * mirrored for a, b in zip(spread, self._column(other))]
        weight = 1 / (abs(spread[state] + factor * spread[other]) + variance)
        for column in range(_COUNT):
            gain, moves = conjugate(spread[column]) * weight, moving >> column & 1
            for k in range(column + 1):
                if moves or moving >> k & 1:
                    rows[k][column] -= spread[k] * gain
        error *= weight
        inertial = self._inertial
        velocity, tilt, heading, bias, yaw_bias, force_bias, delay = [
            spread[k] * error if moving >> k & 1 else 0j for k in range(_COUNT)
        ]
        inertial.velocity += velocity
        inertial.correct_attitude(tilt, heading.real)
        x, y, z = inertial.gyro_bias
        inertial.gyro_bias = (x + bias.real, y + bias.imag, z + yaw_bias.real)
        inertial.force_bias += force_bias
        self.delay_s = clamp(self.delay_s + delay.real, 0.0, _LONGEST_DELAY_S)

    def _column(self, state: int) -> "list[complex]":
        rows = self._rows
        return [conjugate(rows[state][k]) if k > state else rows[k][state] for k in range(_COUNT)]

    def _drive(self, state: int, by: int, factor: complex) -> None:
        """The covariance, after one state has gained that factor of a later one."""
        rows, mirrored = self._rows, conjugate(factor)
        row, source = rows[state], rows[by]
        before = row[by]
        for k in range(state):
            rows[k][state] += rows[k][by] * mirrored
        for k in range(state + 1, by):
            row[k] += conjugate(rows[k][by]) * factor
        for k in range(by, _COUNT):
            row[k] += source[k] * factor
        row[state] += ((before + row[by]) * mirrored).real
