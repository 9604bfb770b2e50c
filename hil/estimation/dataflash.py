"""ArduPilot's `.bin` logs, with the messages of 2015 or of today."""

import contextlib
import io
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from pymavlink.DFReader import DFReader_binary

from groundstation.errors import InputError
from hil.estimation.recorded import Recorded, Table, table

MAGIC = b"\xa3\x95"

_COLUMNS = {
    "IMU": ("GyrX", "GyrY", "GyrZ", "AccX", "AccY", "AccZ"),
    "GPS": ("Lat", "Lng", "Alt", "Spd", "GCrs", "VZ", "Status"),
    "MAG": ("MagX", "MagY", "MagZ"),
    "BARO": ("Alt",),
    "ARSP": ("DiffPress",),
    "ATT": ("Roll", "Pitch", "Yaw"),
}
_CLOCKS = (("TimeUS", 1e-6), ("T", 1e-3), ("TimeMS", 1e-3))  # an old GPS's TimeMS is of the week


def read_dataflash(path: Path) -> Recorded:
    """Of several sensors of a kind, the first. A cut file gives what came before the cut."""
    rows: dict[str, list[list[float]]] = defaultdict(list)
    params: dict[str, float] = {}
    banner = ""
    for message in _messages(path):
        kind = message["mavpackettype"]
        if kind == "PARM":
            params[message.get("Name", "")] = message.get("Value", 0.0)
        elif kind == "MSG":
            banner += str(message.get("Message"))
        elif not message.get("I"):
            rows[kind].append(_row(path, message))
    found = {kind: table(*np.array(each).T) for kind, each in rows.items()}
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


def _messages(path: Path) -> list[dict[str, Any]]:
    quiet = io.StringIO()  # it prints its complaints
    try:
        with (
            contextlib.redirect_stdout(quiet),
            contextlib.redirect_stderr(quiet),
            DFReader_binary(str(path)) as reader,
        ):
            kinds = {*_COLUMNS, "PARM", "MSG"}
            return [m.to_dict() for m in iter(lambda: reader.recv_match(type=kinds), None)]
    except Exception as error:  # damage shows as any kind
        raise InputError(f"{path} is not an ArduPilot log that can be read: {error}") from None


def _row(path: Path, message: dict[str, Any]) -> list[float]:
    kind = message["mavpackettype"]
    clock, scale = next((each for each in _CLOCKS if each[0] in message), _CLOCKS[0])
    for name in (clock, *_COLUMNS[kind]):
        if not isinstance(message.get(name), int | float):
            raise InputError(f"{path}: its {kind} messages have no number {name}")
    return [message[clock] * scale, *(message[name] for name in _COLUMNS[kind])]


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
