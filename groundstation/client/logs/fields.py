"""The fields of a log that can be plotted, under the names that the vehicle gives them."""

import math
import re
from typing import NamedTuple

import numpy as np

from firmware.link import wire
from groundstation.client.commanding.vehicle_view import Load, LoopSample
from groundstation.client.files.tlog import Log, Stream
from groundstation.client.logs.onboard import Floats, Onboard
from groundstation.client.logs.replay import Replay
from groundstation.client.protocol.description import Description
from groundstation.client.units import Unit, Units

_LONGEST_ARRAY = 64  # a longer one is a file's bytes
# For onboard logs that give no units: ArduPilot's old ones, and all of PX4's.
_USUAL_UNITS = {
    r"(ATT|AHR2)\.(Des)?(Roll|Pitch|Yaw)|GPS\w*\.GCrs|.*_deg": "deg",
    r"IMU\w*\.Gyr.|.*(gyro_rad\[.]|_rad_s|(roll|pitch|yaw)speed)": "rad/s",
    r"IMU\w*\.Acc.|.*_m_s2(\[.])?": "m/s/s",
    r"(BAR\w*|GPS\w*|POS|AHR2)\.(Rel)?Alt|.*(_m|_meter)": "m",
    r"vehicle_(local_position\.[xyz]|global_position\.alt)": "m",
    r"GPS\w*\.(Spd|VZ)|ARSP\w*\.Airspeed|vehicle_local_position\.v[xyz]|.*_m_s": "m/s",
    r".*_rad": "rad",
}
_DEGREE = math.degrees(1)
_PLAIN_UNITS = {
    **dict.fromkeys(("deg", "degheading"), ("°", 1.0)),
    **dict.fromkeys(("cdeg", "cdegheading"), ("°", 0.01)),
    **dict.fromkeys(("m/s/s", "m/s^2"), ("m/s²", 1.0)),
    "rad": ("°", _DEGREE),
    "rad/s": ("°/s", _DEGREE),
    "mrad/s": ("°/s", _DEGREE / 1000),
    "deg/s": ("°/s", 1.0),
    "cdeg/s": ("°/s", 0.01),
    "degE7": ("° of the earth", 1e-7),
    "cm": ("m", 0.01),
    "mm": ("m", 0.001),
    "cm/s": ("m/s", 0.01),
    "mm/s": ("m/s", 0.001),
    "mV": ("V", 0.001),
    "cA": ("A", 0.01),
    "d%": ("%", 0.1),
    "c%": ("%", 0.01),
    "degC": ("°C", 1.0),
    "cdegC": ("°C", 0.01),
}
_VERTICAL = re.compile(r"climb|sink|\bv[zd]\b|crt|vel_d|^ALT\.", re.IGNORECASE)


class LogField(NamedTuple):
    stream: Stream
    field: str
    """As `Log.series` takes it."""
    name: str
    unit: str
    """As it was logged."""

    @property
    def caption(self) -> str:
        return f"{self.stream.name or self.stream.type}.{self.name}"

    def shown_in(self, units: Units) -> Unit:
        """Degrees and the chosen units. Here `per_si` counts per unit of the log's."""
        label, factor = _PLAIN_UNITS.get(self.unit, (self.unit, 1.0))
        speed = units.climb if _VERTICAL.search(self.caption) else units.speed
        unit = {"m": units.length, "m/s": speed}.get(label, Unit(label))
        return unit._replace(per_si=unit.per_si * factor)

    def read(self, replay: Replay) -> tuple[Floats, Floats]:
        """Times, and values in the unit of the log. Any that is not finite is NaN."""
        if replay.onboard:
            t_s, values = replay.onboard.series(f"{self.stream.type}.{self.field}")
        else:
            t_s, values = replay.log.series(self.stream, self.field)
        with np.errstate(invalid="ignore"):  # a signalling NaN
            values = values.astype(float)
            return t_s, np.where(np.abs(values) < 1e30, values, np.nan)


def onboard_fields(log: Onboard) -> dict[Stream, list[LogField]]:
    """Each topic stands as a stream of the system 1."""
    found: dict[Stream, list[LogField]] = {}
    for name, topic in sorted(log.recording.topics.items()):
        stream = Stream(1, 1, name)
        for column in (key for key, values in topic.columns.items() if values.dtype.kind != "U"):
            trace = f"{name}.{column}"
            usual = (unit for names, unit in _USUAL_UNITS.items() if re.fullmatch(names, trace))
            unit = str(log.recording.units.get(trace) or next(usual, ""))
            found.setdefault(stream, []).append(LogField(stream, column, column, unit))
    return found


def plottable(log: Log, stream: Stream, description: Description) -> list[LogField]:
    if stream.type == "DEBUG_FLOAT_ARRAY" and (names := _array_names(log, stream, description)):
        return [LogField(stream, f"data[{i}]", *named) for i, named in enumerate(names)]
    found = []
    for field, kind in log.fields(stream).items():
        if kind.kind != "S" and max(kind.shape, default=0) <= _LONGEST_ARRAY:
            parts = [f"{field}[{i}]" for i in range(kind.shape[0])] if kind.shape else [field]
            found += [LogField(stream, part, part, log.unit(stream, field)) for part in parts]
    return found


def _array_names(log: Log, stream: Stream, description: Description) -> list[tuple[str, str]]:
    array_id = log.message(stream, 0).array_id
    if array_id == wire.ARRAY_READOUTS:
        room = log.fields(stream)["data"].shape[0]
        return [(readout.name, readout.unit) for readout in description.readouts[:room]]
    if array_id == wire.ARRAY_LOAD and description.vehicle:
        return [(name, "ms" if name.endswith("_ms") else "") for name in Load._fields]
    for loop in description.loops:
        if loop.id == array_id:
            units = {"target": loop.unit, "measured": loop.unit, "injected": "", "shape": ""}
            return [(name, units.get(name, loop.output_unit)) for name in LoopSample._fields[1:]]
    return []
