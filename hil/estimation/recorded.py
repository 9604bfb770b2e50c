"""A flight's sensor readings, whichever autopilot logged them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation

Table = NDArray[np.float64]
"""A row for each reading, in order of time. The first column is seconds on the log's clock."""

_FLYING_MPS = {"plane": 7.0}
_HOVERING_MPS = 2.0
_ALOFT_M = 1.0


def table(*columns: Any) -> Table:
    """Without the rows that hold no number, or whose time runs backwards or lies far astray."""
    rows = np.column_stack(columns).astype(np.float64)
    rows = rows[(np.abs(rows) < 1e12).all(axis=1)]
    if len(rows) > 2:
        rows = rows[np.abs(rows[:, 0] - median_filter(rows[:, 0], 5, mode="nearest")) < 60]
    in_order: Table = rows[rows[:, 0] > np.maximum.accumulate(np.r_[-np.inf, rows[:-1, 0]])]
    return in_order


def attitude_table(t_s: Any, quaternion: Sequence[Any]) -> Table:
    """From the columns w, x, y and z."""
    rows = table(t_s, *quaternion)
    rows = rows[np.abs(rows[:, 1:]).sum(axis=1) > 0.5]
    if not len(rows):
        return np.empty((0, 4))
    angles = Rotation.from_quat(rows[:, [2, 3, 4, 1]]).as_euler("ZYX", degrees=True)
    return table(rows[:, 0], *angles.T[::-1])


@dataclass
class Recorded:
    vehicle: str | None = None
    sensors: dict[str, Table] = field(default_factory=dict)
    """In body axes. `imu`: rad/s and m/s². `mag`: gauss. `baro`: m. `pitot`: hPa. `wow`: 0 or 1.

    `gps`: degrees of latitude and longitude, m, m/s north, east and up, and MAVLink's fix type.
    `rangefinder`: m, and its reach.
    """
    params: dict[str, float] = field(default_factory=dict)
    """Those of ours that the log tells."""
    attitude: Table | None = None
    """Roll, pitch and heading in degrees, as the log has them. Only for comparison."""

    def in_the_air(self, vehicle: str) -> tuple[float, float] | None:
        """From the first takeoff to the last landing, as far as the readings show them."""
        sensors, times = self.sensors, [np.empty(0)]
        if "wow" in sensors:
            times.append(sensors["wow"][sensors["wow"][:, 1] == 0, 0])
        elif "gps" in sensors:
            gps = sensors["gps"]
            speed = median_filter(np.hypot(gps[:, 4], gps[:, 5]), 5)
            times.append(gps[speed > _FLYING_MPS.get(vehicle, _HOVERING_MPS), 0])
        if "baro" in sensors and "wow" not in sensors and vehicle != "plane":
            t_s, height = sensors["baro"][:, 0], median_filter(sensors["baro"][:, 1], 15)
            ground = np.interp(t_s, t_s[[0, -1]], height[[0, -1]])
            times.append(t_s[height > ground + _ALOFT_M])
        aloft = np.concatenate(times)
        return (float(aloft.min()), float(aloft.max())) if len(aloft) else None
