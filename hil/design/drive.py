"""A brushless motor and a propeller that suit a build's power and speed."""

import math
from typing import NamedTuple

import numpy as np

from hil.design.aerodynamics import Aerodynamics
from hil.scenario.aircraft import CELL_VOLTS
from hil.scenario.build import Build
from hil.units import SEA_LEVEL_DENSITY

_NO_THRUST = 0.8  # the advance ratio
_LOST_VOLTS, _IDLE_AMPS = 0.17, 0.04  # shares, at full throttle and at rest
_SPIN_UP_S = 0.05
# By advance ratio. Far past the pitch, the blades hardly turn, and their drag goes with the square.
_THRUST = {0: 0.105, 0.2: 0.096, 0.4: 0.074, 0.6: 0.04, _NO_THRUST: 0, 1: -0.025}
_POWER = {0: 0.046, 0.2: 0.048, 0.4: 0.047, 0.6: 0.035, _NO_THRUST: 0.01, 1: -0.008}
_WINDMILLING = np.geomspace(1.4, 200, 16)


class Drive(NamedTuple):
    cells: int
    rpm_per_volt: float
    ohms: float
    idle_amps: float
    diameter_m: float
    inertia_kgm2: float
    thrust: dict[float, float]
    power: dict[float, float]


def choose_drive(build: Build, aerodynamics: Aerodynamics) -> Drive:
    """It draws `motor_w` at rest, and its pitch is coarse enough for the top speed."""
    watts = build.motor_w
    cells = build.cells or 2 + sum(watts > step for step in (80, 400, 900, 1400, 2500, 3500))
    volts, shaft_w = cells * CELL_VOLTS, watts * (1 - _LOST_VOLTS) * (1 - _IDLE_AMPS)
    drag_m2 = aerodynamics.coefficients["drag_0"] * build.wing_area_m2
    top_mps = (watts / (SEA_LEVEL_DENSITY * drag_m2)) ** (1 / 3)  # if half the power is of use
    stall_mps = aerodynamics.speed_mps(aerodynamics.coefficients["lift_max"])
    tip_mps = max(1.1 * top_mps, 2.8 * stall_mps) / _NO_THRUST  # turns a second, times the diameter
    absorbed = shaft_w / (_POWER[0] * SEA_LEVEL_DENSITY)
    diameter_m = build.propeller_m or math.sqrt(absorbed / tip_mps**3)
    turns_hz = (absorbed / diameter_m**5) ** (1 / 3)
    amps, spin = watts / volts, math.tau * turns_hz
    ohms = _LOST_VOLTS * volts / amps
    volts_per_spin = (1 - _LOST_VOLTS) * volts / spin
    return Drive(
        cells,
        60 / (math.tau * volts_per_spin),
        ohms,
        _IDLE_AMPS * amps,
        diameter_m,
        _SPIN_UP_S * volts_per_spin**2 / ohms,
        _THRUST | {ratio: -0.03 * ratio**2 for ratio in _WINDMILLING},
        _POWER | {ratio: -0.01 * ratio**2 for ratio in _WINDMILLING},
    )
