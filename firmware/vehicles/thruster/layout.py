"""The undamaged craft, as its parameters describe it, in the integers that the allocator uses.

Forces are divided by the mass, and torques by the mass and the radius of gyration too, so both are
accelerations. Each actuator is a direction among those six, of unit length, and a size.
"""

from array import array
from math import cos, exp, radians, sin, sqrt

from firmware.records import Refused
from firmware.vehicles.thruster import declare
from firmware.vehicles.thruster.tableau import GYROS, ONE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.vehicles.thruster.spatial import Matrix

MOST_THRUSTERS = 24

declare.output("gyro", -1, 1, "The gyros' torque in roll, pitch and yaw.", count=GYROS)
declare.output("thruster", 0, 1, "A share of its rated thrust.", count=MOST_THRUSTERS)

MASS = declare.param("MASS", 1000, 0.1, 1e9, "kg", "Mass with full tanks.")
INERTIA = declare.param(
    "INERTIA_XX", 1000, 1e-4, 1e14, "kg m2", "Moment of inertia in roll, about the centre of mass."
)
declare.param(
    "INERTIA_YY", 1000, 1e-4, 1e14, "kg m2", "Moment of inertia in pitch, about the centre of mass."
)
declare.param(
    "INERTIA_ZZ", 1000, 1e-4, 1e14, "kg m2", "Moment of inertia in yaw, about the centre of mass."
)
declare.param(
    "INERTIA_XY", 0, -1e14, 1e14, "kg m2", "The inertia tensor's entry xy, with its sign."
)
declare.param(
    "INERTIA_XZ", 0, -1e14, 1e14, "kg m2", "The inertia tensor's entry xz, with its sign."
)
declare.param(
    "INERTIA_YZ", 0, -1e14, 1e14, "kg m2", "The inertia tensor's entry yz, with its sign."
)
GYRO_TORQUE = declare.param(
    "GYRO_TORQUE",
    0,
    0,
    1e12,
    "N m",
    "The most torque of the control moment gyros, about each axis.",
)
GYRO_MOMENTUM = declare.param(
    "GYRO_MOMENTUM", 0, 0, 1e12, "N m s", "The most momentum that the control moment gyros store."
)
GYRO_LAG = declare.param(
    "GYRO_LAG", 0.05, 0.001, 2, "s", "Response time of the control moment gyros."
)
THR_TOTAL = declare.param(
    "THR_TOTAL", 0, 0, 1e12, "N", "All the thrust that the power can feed at once; 0 is no limit."
)
THR_SUSTAINED = declare.param(
    "THR_SUSTAINED", 1, 0.01, 1, "", "The share of its thrust that a thruster can keep up for good."
)
THR_COUNT = declare.param(
    "THR_COUNT", 0, 0, MOST_THRUSTERS, "", "How many thrusters. The layout is read on arming."
)
THRUSTERS = declare.table(
    "THR",
    MOST_THRUSTERS,
    ("X", 0, -1e4, 1e4, "m", "The thruster's place ahead of the centre of mass."),
    ("Y", 0, -1e4, 1e4, "m", "The thruster's place to the right of the centre of mass."),
    ("Z", 0, -1e4, 1e4, "m", "The thruster's place below the centre of mass."),
    ("AZ", 0, -180, 180, "deg", "The thruster's direction of push, to the right of the nose."),
    ("EL", 0, -90, 90, "deg", "The thruster's direction of push, above the horizontal."),
    ("MAX", 0, 0, 1e11, "N", "The thruster's rated thrust."),
    ("LAG", 0.05, 0.001, 2, "s", "The thruster's response time."),
)
_ROW = 7
_LEAST_LIFT = 1.1  # times the weight: with less, it could hover but not steer
_COMMAND_S = 0.05  # how long a command stands
_LONGEST_WAIT_S = 0.25  # a thruster is not slowed beyond this lag for another's sake
_POWER_SHARE = 0.97  # the thrusters are not quite as rated


class Layout:
    """The gyros come first among the actuators, as among the outputs."""

    def __init__(self, param: "array[float]") -> None:
        mass_kg = param[MASS]
        xx, yy, zz, xy, xz, yz = param[INERTIA : INERTIA + 6]
        radius_m = sqrt((xx + yy + zz) / (2 * mass_kg))
        self.lags_s = array("f", [param[GYRO_LAG]] * GYROS)
        self.columns = array("i", [ONE * (r == 3 + g) for g in range(GYROS) for r in range(7)])
        sizes = array("f", [param[GYRO_TORQUE] / radius_m] * GYROS)
        axes = [3] * GYROS  # the one that each mostly pushes along
        for index in range(int(param[THR_COUNT])):
            at = THRUSTERS + index * _ROW
            x, y, z, azimuth, elevation, most_n, lag_s = param[at : at + _ROW]
            if not most_n:
                raise Refused("Not armed: THR%d_MAX is 0" % (index + 1))
            level = cos(radians(elevation))
            fx, fy = level * cos(radians(azimuth)), level * sin(radians(azimuth))
            fz = -sin(radians(elevation))
            x, y, z = x / radius_m, y / radius_m, z / radius_m
            tx, ty, tz = y * fz - z * fy, z * fx - x * fz, x * fy - y * fx
            length = sqrt(1 + tx * tx + ty * ty + tz * tz)
            for part in (fx, fy, fz, tx, ty, tz, 1.0):  # the power goes with the thrust
                self.columns.append(round(part * ONE / length))
            sizes.append(most_n * length)
            axes.append(0 if abs(fx) > 0.6 else 1 if abs(fy) > 0.6 else 2)
            self.lags_s.append(lag_s)
        if not max(sizes):
            raise Refused("Not armed: no thrusters or gyros are set up")

        per_n = ONE / max(sizes)
        per_nm = per_n / radius_m
        self.count = len(sizes)
        self.sizes = array("i", [max(round(size * per_n), 1) for size in sizes])
        self.delays = _delays(self.lags_s, axes)
        self.per_mps2 = per_n * mass_kg
        self.most_power = round(min(param[THR_TOTAL] * _POWER_SHARE * per_n, 1e6)) or 1_000_000
        self.least_lift = max(1 / param[THR_SUSTAINED], _LEAST_LIFT)
        self.gyro_momentum = param[GYRO_MOMENTUM] * per_nm
        xx, yy, zz, xy, xz, yz = [entry * per_nm for entry in (xx, yy, zz, xy, xz, yz)]
        self.inertia: "Matrix" = (xx, xy, xz, xy, yy, yz, xz, yz, zz)


def _delays(lags_s: "array[float]", axes: "list[int]") -> "array[int]":
    """How much of a change of command to hold back, in 256ths, for the slowest along each axis.

    If a quick thruster and a slow one gave way to each other, the sum of their forces would jump.
    """
    slowest_s = [0.0] * 4
    for lag_s, axis in zip(lags_s, axes):
        slowest_s[axis] = max(slowest_s[axis], min(lag_s, _LONGEST_WAIT_S))
    delays = array("i")
    for lag_s, axis in zip(lags_s, axes):
        pace = (1 - exp(-_COMMAND_S / slowest_s[axis])) / (1 - exp(-_COMMAND_S / lag_s))
        delays.append(round(256 * max(1 - pace, 0.0)))
    return delays
