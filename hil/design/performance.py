"""Trims a model over its whole range: how slowly, how fast and how steeply it can fly."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from firmware.records import GRAVITY
from groundstation.tuning.samples import Floats
from hil.design.geometry import Unflyable
from hil.design.tunnel import Power, Tunnel
from hil.plants.plane_outputs import ELEVATOR, FLAPS, GEAR, SPEED_BRAKE
from hil.units import SEA_LEVEL_DENSITY

_ALPHAS = np.radians(np.arange(-6.0, 25.0))
_LEAST_LIFT = 0.06  # a coefficient: any less is a dive
_PAST_THE_SLOWEST = math.radians(3.5)
_TRIES = 8
_THROTTLES = np.array([0, 0.2, 0.35, 0.5, 0.65, 0.8, 1])
_STALL_SPEEDS = np.array([0.3, 1.2, 1.7, 2.4, 3.4])


class Trim(NamedTuple):
    alpha: float
    elevator: float
    drag: float
    """As a share of the weight, which is also the angle of a glide."""


class Polar:
    """Steady flight in one configuration, from the stall or the elevator's stop upwards."""

    def __init__(self, tunnel: Tunnel, flaps: float, gear: float, brake: float = 0.0) -> None:
        self.flaps, self.gear, self.brake = flaps, gear, brake
        self.configure(tunnel)
        tunnel.outputs[ELEVATOR] = 0.0
        rows: list[tuple[float, ...]] = []
        for alpha in _ALPHAS:
            if len(rows) >= 3 and alpha > rows[-1][1] + _PAST_THE_SLOWEST:
                break
            row = _trimmed(tunnel, alpha)
            if row and (not rows or row[0] < rows[-1][0]):
                rows.append(row)
        if len(rows) < 3:
            raise Unflyable(
                "balance_m",
                "its elevator cannot hold it level at any useful speed: "
                "move the balance aft, or give the elevator more throw",
            )
        self.speeds_mps, *self._columns = np.array(rows[::-1]).T
        self.stall_mps = float(self.speeds_mps[0])

    def configure(self, tunnel: Tunnel) -> None:
        tunnel.outputs[[FLAPS, GEAR, SPEED_BRAKE]] = self.flaps, self.gear, self.brake

    def at(self, speed_mps: float) -> Trim:
        # Each is nearly straight in the lift coefficient, and the drag's coefficient is smooth.
        lifts, lift = self.speeds_mps[::-1] ** -2, speed_mps**-2
        alpha, elevator, drag = (column[::-1] for column in self._columns)
        found = (float(np.interp(lift, lifts, each)) for each in (alpha, elevator, drag * lifts))
        return Trim(next(found), next(found), next(found) / lift)

    def best_glide_mps(self) -> float:
        speeds = self.stall_mps * np.linspace(1.0, 3.0, 41)
        return float(min(speeds, key=lambda speed: self.at(speed).drag))


def stalling_alpha(tunnel: Tunnel, speed_mps: float) -> float:
    """Where the wing has nearly all its lift, whether or not the elevator can take it there."""
    tunnel.outputs[ELEVATOR], lifts = 0.0, []
    for alpha in _ALPHAS:
        tunnel.hold(speed_mps, alpha)
        lifts.append(tunnel.lift_and_drag()[0])
    rising = slice(int(np.argmax(lifts)) + 1)
    return float(np.interp(0.93 * max(lifts), lifts[rising], _ALPHAS[rising]))


def _trimmed(tunnel: Tunnel, alpha: float) -> tuple[float, ...] | None:
    """The speed and elevator at which the wing carries the weight, and then the drag."""
    unit_mps = math.sqrt(2 * tunnel.mass_kg * GRAVITY / (SEA_LEVEL_DENSITY * tunnel.area_m2))
    speed_mps, outputs, power = unit_mps * 1.3, tunnel.outputs, 0.0

    def moment() -> float:
        tunnel.hold(speed_mps, alpha)
        return float(tunnel.fdm["moments/m-aero-lbsft"] / speed_mps**2)

    for _ in range(_TRIES):
        pitching = moment()
        lift, drag = tunnel.lift_and_drag()
        if not lift * (unit_mps / speed_mps) ** 2 > _LEAST_LIFT:
            return None
        if not power:
            outputs[ELEVATOR] += (nudge := -0.05 if outputs[ELEVATOR] > 0 else 0.05)
            power = (moment() - pitching) / nudge
            outputs[ELEVATOR] -= nudge
        if not power > 0:
            return None
        if abs(lift - 1) < 0.01 and abs(pitching / power) < 0.01:
            return speed_mps / math.sqrt(lift), alpha, outputs[ELEVATOR], drag / lift
        outputs[ELEVATOR] = np.clip(outputs[ELEVATOR] - pitching / power, -1, 1)
        speed_mps /= math.sqrt(lift)
    return None


class Engines:
    """What they give at each airspeed and throttle. A glider's give nothing."""

    def __init__(self, tunnel: Tunnel, polar: Polar) -> None:
        self._speeds_mps = polar.stall_mps * _STALL_SPEEDS
        table = []
        for speed_mps in self._speeds_mps:
            tunnel.hold(speed_mps, 0.0)
            table.append([tunnel.run_engines(throttle) for throttle in _THROTTLES[::-1]][::-1])
        self._table = np.array(table)
        self.lag_s = float(self._table[1, 2:-1, 1].mean())

    def at(self, speed_mps: float, throttle: float) -> Power:
        return Power(*map(float, _between(throttle, _THROTTLES, self._at(speed_mps))))

    def throttle_for(self, speed_mps: float, thrust: float) -> float:
        """The highest that gives no more than this: a propeller may brake at a low one."""
        thrusts = self._at(speed_mps)[:, 0]
        return float(np.interp(thrust, np.minimum.accumulate(thrusts[::-1])[::-1], _THROTTLES))

    def _at(self, speed_mps: float) -> Floats:
        return _between(speed_mps, self._speeds_mps, self._table)


def _between(value: float, marks: ArrayLike, rows: Floats) -> Floats:
    place = float(np.interp(value, np.asarray(marks, float), np.arange(len(rows))))
    below = min(int(place), len(rows) - 2)
    return np.asarray(rows[below] + (rows[below + 1] - rows[below]) * (place - below), float)
