"""Applies the calibration to the readings. The ground station works it out."""

from math import cos, radians, sin

from firmware.field import settings as setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from typing import Any

    from firmware.records import Readings

    Vector = tuple[float, ...]
    Correction = tuple[Any, ...]

_UNSCALED = (1.0, 1.0, 1.0)


def _correction(
    offset: "array[float]", scale: "array[float] | Vector", turn: "array[float]"
) -> "Correction":
    """The matrix that scales and turns, then what the offset becomes: two rows as one, and one.

    A board takes little longer over a complex product than over a real one.
    """
    roll, pitch, yaw = map(radians, turn)
    columns: "list[Any]" = []
    for axis in range(3):
        x, y, z = [(scale[axis] or 1.0) * (axis == each) for each in range(3)]
        y, z = y * cos(roll) - z * sin(roll), y * sin(roll) + z * cos(roll)
        z, x = z * cos(pitch) - x * sin(pitch), z * sin(pitch) + x * cos(pitch)
        columns.append((complex(x, y) * complex(cos(yaw), sin(yaw)), z))
    columns.append([sum([columns[n][row] * offset[n] for n in range(3)]) for row in range(2)])
    return tuple([column[row] for row in range(2) for column in columns])


def _corrected(raw: "Vector", c: "Correction") -> "Vector":
    x, y, z = raw
    level = c[0] * x + c[1] * y + c[2] * z - c[3]
    return level.real, level.imag, c[4] * x + c[5] * y + c[6] * z - c[7]


class Calibration:
    """`force`, `gyro`, `field` and `dynamic_hpa` are the last raw readings, None for none."""

    def __init__(self, setup: "array[float]") -> None:
        self._setup = setup
        self.force: "Vector | None" = None
        self.gyro: "Vector | None" = None
        self.field: "Vector | None" = None
        self.dynamic_hpa: "float | None" = None
        self._given_field: "Vector | None" = None
        self.retune()

    def retune(self) -> None:
        """Follow the parameters."""
        acc, acc_scale, imu_turn, mag, mag_scale, mag_turn, gyro = [
            self._setup[at : at + 3] for at in range(setting.ACC, setting.PITOT_ZERO, 3)
        ]
        self._of_force = _correction(acc, acc_scale, imu_turn)
        self._of_gyro = _correction(gyro, _UNSCALED, imu_turn)
        self._of_field = _correction(mag, mag_scale, mag_turn)
        self._zero_hpa = self._setup[setting.PITOT_ZERO] * 0.01
        self.knows_imu, self.knows_compass = min(acc_scale) > 0, min(mag_scale) > 0

    def apply(self, readings: "Readings") -> None:
        self.force, self.gyro = force, gyro = readings.force, readings.gyro
        if force:
            readings.force = _corrected(force, self._of_force)
        if gyro:
            readings.gyro = _corrected(gyro, self._of_gyro)
        field = readings.field
        if field and field is not self._given_field:  # one stays there until it is used
            self.field = field
            readings.field = self._given_field = _corrected(field, self._of_field)
        self.dynamic_hpa = dynamic_hpa = readings.dynamic_pressure_hpa
        if dynamic_hpa is not None:
            readings.dynamic_pressure_hpa = dynamic_hpa - self._zero_hpa
