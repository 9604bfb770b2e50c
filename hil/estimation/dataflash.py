"""ArduPilot's `.bin` logs, with the messages of 2015 or of today."""

import math
from pathlib import Path

import numpy as np

from groundstation.client.blackbox import Topic
from groundstation.client.files import dataflash
from groundstation.errors import InputError
from hil.estimation.recorded import Recorded, Table, table

MAGIC = dataflash.MAGIC

_COLUMNS = {
    "IMU": ("GyrX", "GyrY", "GyrZ", "AccX", "AccY", "AccZ"),
    "GPS": ("Lat", "Lng", "Alt", "Spd", "GCrs", "VZ", "Status"),
    "MAG": ("MagX", "MagY", "MagZ"),
    "BARO": ("Alt",),
    "ARSP": ("DiffPress",),
    "ATT": ("Roll", "Pitch", "Yaw"),
}


def read_dataflash(path: Path) -> Recorded:
    """Of several sensors of a kind, the first. A cut file gives what came before the cut."""
    log = dataflash.read_dataflash(path)
    params, banner = log.params, "".join(text for _, _, text in log.texts)
    params |= {name: value for _, name, value in log.param_changes}
    found = {kind: _table(path, kind, log.topics[kind]) for kind in _COLUMNS if kind in log.topics}
    recorded = Recorded(_vehicle(banner, params, "ARSP" in found), attitude=found.get("ATT"))
    if params.get("COMPASS_DEC"):
        recorded.params["MAG_DECLINATION"] = math.degrees(params["COMPASS_DEC"])
    sensors = recorded.sensors
    sensors.update({kind.lower(): found[kind] for kind in ("IMU", "BARO") if kind in found})
    if (mag := found.get("MAG")) is not None:
        sensors["mag"] = mag * (1, 1e-3, 1e-3, 1e-3)
    if (pitot := found.get("ARSP")) is not None:
        is_swapped = len(pitot) and np.percentile(pitot[:, 1], [1, 99]).sum() < -50  # its tubes
        sensors["pitot"] = pitot * (1, -0.01 if is_swapped else 0.01)
    if (gps := found.get("GPS")) is not None:
        sensors["gps"] = _fixes(gps)
    return recorded


def _table(path: Path, kind: str, topic: Topic) -> Table:
    for name in _COLUMNS[kind]:
        if name not in topic.columns or topic.columns[name].dtype.kind == "U":
            raise InputError(f"{path}: its {kind} messages have no number {name}")
    return table(topic.t_s, *(topic.columns[name] for name in _COLUMNS[kind]))


def _fixes(gps: Table) -> Table:
    t_s, lat, lon, altitude, speed, course, down, status = gps.T
    velocity = speed * np.exp(1j * np.radians(course))
    return table(t_s, lat, lon, altitude, velocity.real, velocity.imag, -down, status)


def _vehicle(banner: str, params: dict[str, float], has_pitot: bool) -> str | None:
    if "Plane" in banner:
        return "plane"
    if "Copter" in banner or "FRAME_CLASS" in params:
        return "quad"
    return "plane" if has_pitot else None
