"""PX4's `.ulg` logs."""

from pathlib import Path
from typing import Any

import numpy as np

from groundstation.client.files.ulog import is_blackbox, read_ulog
from groundstation.errors import InputError
from hil.estimation.recorded import Recorded, Table, attitude_table, table
from hil.sensors.models import HPA_PER_SPEED_SQUARED

MAGIC = b"ULog"

_VEHICLES = {1: "plane", 2: "quad", 3: "quad", 4: "quad", 13: "quad", 14: "quad", 15: "quad"}
_VELOCITY = ("vel_n_m_s", "vel_e_m_s", "vel_d_m_s", "fix_type")


def read_px4(path: Path) -> Recorded:
    if is_blackbox(path):
        raise InputError(f"{path} is a blackbox, which holds no GPS readings. Give flight.tlog")
    log = read_ulog(path)

    def find(topics: str, *names: str) -> Table | None:
        """From the first of those topics that has all these fields."""
        for topic in filter(None, map(log.topics.get, topics.split())):
            if all(name in topic.columns for name in names):
                return table(topic.t_s, *(topic.columns[name] for name in names))
        return None

    recorded = Recorded(_VEHICLES.get(int(log.params.get("MAV_TYPE", 0))))
    if declination := log.params.get("EKF2_MAG_DECL") or log.params.get("ATT_MAG_DECL"):
        recorded.params["MAG_DECLINATION"] = declination
    receivers = "vehicle_gps_position sensor_gps"
    gps = find(receivers, "latitude_deg", "longitude_deg", "altitude_msl_m", *_VELOCITY)
    if gps is None and (gps := find(receivers, "lat", "lon", "alt", *_VELOCITY)) is not None:
        gps[:, 1:4] *= (1e-7, 1e-7, 1e-3)
    if gps is not None:
        gps[:, 6] *= -1
    pitot = find("airspeed", "indicated_airspeed_m_s")
    if pitot is not None:
        pitot[:, 1] *= np.abs(pitot[:, 1]) * HPA_PER_SPEED_SQUARED
    found = {
        "imu": find("sensor_combined", *_axes("gyro_rad"), *_axes("accelerometer_m_s2")),
        "mag": find("vehicle_magnetometer sensor_combined", *_axes("magnetometer_ga")),
        "baro": find("vehicle_air_data sensor_combined", "baro_alt_meter"),
        "gps": gps,
        "pitot": pitot,
    }
    recorded.sensors = {name: rows for name, rows in found.items() if rows is not None}
    attitude: Any = find("vehicle_attitude", *_axes("q", 4))
    if attitude is not None:
        recorded.attitude = attitude_table(attitude[:, 0], attitude.T[1:])
    return recorded


def _axes(name: str, count: int = 3) -> list[str]:
    return [f"{name}[{axis}]" for axis in range(count)]
