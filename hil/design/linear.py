"""A model linearised about steady flight, with the firmware's loops around it."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from firmware.records import GRAVITY
from groundstation.tuning.samples import Complexes, Floats
from hil.design.performance import Engines, Polar
from hil.design.tunnel import Tunnel, flying
from hil.plants.plane_outputs import AILERON, ELEVATOR, RUDDER

U, V, W, P, Q, R, ROLL, PITCH = range(8)
LONGITUDINAL, LATERAL = ("PITCH", "SPEED", "CLIMB", "ALT"), ("ROLL", "SLIP", "HEADING", "TRACK")
FREQUENCY_HZ = np.geomspace(0.01, 20, 120)

Gains = tuple[float, float, float, float]
"""P, I, D and feed-forward."""

INNER_DELAY_S = 0.025  # half a tick of holding, the gyro's filter, and a servo's frame
_OUTER_DELAY_S = 0.03  # half the outer loops' period
_CLIMB_RATE_LAG_S, _ROLL_AHEAD_LAG_S, _SLIP_LAG_S = 0.2, 0.2, 1.0
_MOST_STATES = 18


class Point(NamedTuple):
    """One steady flight, and how the accelerations change around it."""

    speed_mps: float
    alpha: float
    by_state: Floats
    """A row for each of U to R, and a column for each of U to PITCH."""
    by_control: Floats
    """The same rows, and columns for aileron, elevator and rudder."""
    thrust_mps2: float
    """For the whole of the throttle's travel."""
    engine_lag_s: float
    servo_lag_s: float
    holds_heading: bool = False
    """With the sideslip added if there is no rudder. Or else it follows a line over the ground."""


def linearise(
    tunnel: Tunnel, polar: Polar, engines: Engines, speed_mps: float, servo_lag_s: float
) -> Point:
    """In level flight, or for a glider in its glide."""
    trim, outputs = polar.at(speed_mps), tunnel.outputs
    steady = flying(speed_mps, trim.alpha, 0.0 if tunnel.engines else -trim.drag)
    polar.configure(tunnel)
    outputs[ELEVATOR] = trim.elevator
    tunnel.place(steady)
    throttle = engines.throttle_for(speed_mps, trim.drag)
    tunnel.run_engines(throttle)

    def slope(values: Floats, index: int, step: float) -> Floats:
        before, found = values[index], []
        for values[index] in (before + step, before - step):
            tunnel.place(steady)
            found.append(tunnel.accelerations())
        values[index] = before
        return np.asarray((found[0] - found[1]) / (2 * step), float)

    by_state = [slope(steady, n, 0.01 * (speed_mps if n <= W else 1)) for n in range(8)]
    by_control = [slope(outputs, n, 0.05) for n in (AILERON, ELEVATOR, RUDDER)]
    low, high = max(throttle - 0.1, 0.0), min(throttle + 0.1, 1.0)
    more = engines.at(speed_mps, high).thrust - engines.at(speed_mps, low).thrust
    return Point(
        speed_mps,
        trim.alpha,
        np.array(by_state).T,
        np.array(by_control).T,
        more / (high - low) * GRAVITY,
        max(engines.lag_s, 0.05),
        servo_lag_s,
    )


def _has_rudder(point: Point) -> bool:
    return bool(point.by_control[R, RUDDER] > 0.01)


class OpenLoop:
    """The aircraft under all the loops that have gains, with one of them cut at its output.

    A signal is a row of weights on the states, and last on what is put in at the cut.
    """

    def __init__(
        self, point: Point, gains: Mapping[str, Gains], cut: str, params: Mapping[str, float]
    ) -> None:
        self._point, self._gains, self._cut, self._params = point, gains, cut, params
        self._rates = np.zeros((_MOST_STATES, _MOST_STATES + 1))
        self._count = 0
        self._slowness = params["SPEED_SCALING"] / point.speed_mps
        self._none = np.zeros(_MOST_STATES + 1)
        (self._longitudinal if cut in LONGITUDINAL else self._lateral)()
        count = self._count
        self._a, self._b = self._rates[:count, :count], self._rates[:count, -1]
        self._terms: Floats = self._terms[:, :count]

    def response(self) -> Complexes:
        """L at each of `FREQUENCY_HZ`, for each of the four gains at 1."""
        s = 1j * math.tau * FREQUENCY_HZ[:, None, None]
        states = np.linalg.solve(s * np.eye(self._count) - self._a, self._b[None, :, None])
        return np.asarray(-self._terms @ states[..., 0].T, complex)

    def growth(self, gains: Gains) -> float:
        """Of the least stable motion with the cut loop closed on these, in 1/s."""
        closed = self._a + np.outer(self._b, np.array(gains) @ self._terms)
        return float(np.linalg.eigvals(closed).real.max())

    def _longitudinal(self) -> None:
        point, none = self._point, self._none
        u, w, q, pitch, height, elevator, thrust = (self._state() for _ in range(7))
        du, dw, dq = point.by_state[np.ix_((U, W, Q), (U, W, Q, PITCH))] @ [u, w, q, pitch] + (
            np.outer(point.by_control[[U, W, Q], ELEVATOR], elevator)
        )
        du = du + thrust
        cos, sin = math.cos(point.alpha), math.sin(point.alpha)
        climb = u * sin - w * cos + point.speed_mps * pitch
        for state, rate in ((u, du), (w, dw), (q, dq), (pitch, q), (height, climb)):
            self._drive(state, rate)
        wanted = self._loop("ALT", -height, climb, none, 1.0)
        angle = wanted / point.speed_mps
        rising = (climb - self._lag(climb, _CLIMB_RATE_LAG_S)) / _CLIMB_RATE_LAG_S
        target = self._loop("CLIMB", wanted - climb, rising, angle, self._slowness)
        command = self._loop("PITCH", target - pitch, q, none, self._slowness**2)
        self._drive(elevator, (command - elevator) / point.servo_lag_s)
        throttle = self._loop("SPEED", -(u * cos + w * sin), du * cos + dw * sin, angle, 1.0)
        self._drive(thrust, (throttle * point.thrust_mps2 - thrust) / point.engine_lag_s)

    def _lateral(self) -> None:
        point, none, speed_mps = self._point, self._none, self._point.speed_mps
        v, p, r, roll, heading, right, aileron, rudder = (self._state() for _ in range(8))
        changes = point.by_state[np.ix_((V, P, R), (V, P, R, ROLL))] @ [v, p, r, roll]
        changes += point.by_control[np.ix_((V, P, R), (AILERON, RUDDER))] @ [aileron, rudder]
        slip, rolling = v / speed_mps, p + r * math.tan(point.alpha)
        turning, course = r / math.cos(point.alpha), heading + slip - roll * math.sin(point.alpha)
        rates = (*changes, rolling, turning, course * speed_mps)
        for state, rate in zip((v, p, r, roll, heading, right), rates, strict=True):
            self._drive(state, rate)
        # No vane measures the sideslip: it is carried on by inertia, and pulled to the side force.
        force = changes[0] - GRAVITY * math.cos(point.alpha) * roll
        force += speed_mps * (r * math.cos(point.alpha) - p * math.sin(point.alpha))
        felt = -force / (self._params["SLIP_FORCE"] * speed_mps**2)
        slip = slip + self._lag(felt - slip, _SLIP_LAG_S)
        wanted = self._loop("TRACK", -right, course * speed_mps, none, 1 / speed_mps)
        nose = heading if self._cut == "SLIP" or "SLIP" in self._gains else heading + slip
        error = -nose if point.holds_heading else wanted - course
        bank = self._loop("HEADING", error, turning, none, 1 / self._slowness)
        ahead = (bank - self._lag(bank, _ROLL_AHEAD_LAG_S)) / _ROLL_AHEAD_LAG_S * self._slowness
        ahead += slip * self._params["DIHEDRAL"] * _has_rudder(point)
        command = self._loop("ROLL", bank - roll, rolling, ahead, self._slowness**2)
        self._drive(aileron, (command - aileron) / point.servo_lag_s)
        slipping = GRAVITY * roll / speed_mps - r
        left = self._loop("SLIP", -slip, slipping, -command, self._slowness**2)
        self._drive(rudder, (-left - rudder) / point.servo_lag_s)

    def _loop(self, name: str, error: Floats, rate: Floats, ahead: Floats, scale: float) -> Floats:
        """The loop's output, as what it feeds receives it."""
        if name != self._cut and name not in self._gains:
            return self._none
        total = self._none
        if name not in ("ALT", "HEADING", "TRACK"):  # these have no integrator
            self._drive(total := self._state(), error * scale)
        terms = np.array([error * scale, total, -rate * scale, ahead])
        if name == self._cut:
            self._terms = terms
            output: Floats = np.eye(_MOST_STATES + 1)[-1, :]
        else:
            output = np.array(self._gains[name]) @ terms
        if name in ("ALT", "TRACK"):  # it runs in the same tick as the loop that it feeds
            return output
        delay_s = INNER_DELAY_S if name in ("PITCH", "ROLL", "SLIP") else _OUTER_DELAY_S
        return 2 * self._lag(output, delay_s / 2) - output  # Padé's approximation

    def _state(self) -> Floats:
        self._count += 1
        return np.eye(_MOST_STATES + 1)[self._count - 1, :]

    def _drive(self, state: Floats, rate: Floats) -> None:
        self._rates[np.argmax(state)] = rate

    def _lag(self, signal: Floats, lag_s: float) -> Floats:
        self._drive(state := self._state(), (signal - state) / lag_s)
        return state
