"""A log that an autopilot wrote itself: ArduPilot's `.bin`, or a `.ulg` of PX4's or ours."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pymavlink import mavutil

from groundstation.client.blackbox import Recording, Topic
from groundstation.client.files import dataflash, ulog
from groundstation.client.files.text import PathLike, explaining
from groundstation.client.protocol.framing import mavlink
from groundstation.errors import InputError

Floats = NDArray[np.float64]

_STRAY_S = 3600  # a time this far from the rest is damaged
_LONGEST_S = 1e6
_UNIX_S = 1e9  # a clock that has passed this counts from 1970
_QUIET_S = 5
_ARDUPILOT_TYPES = {
    "ArduPlane": mavlink.MAV_TYPE_FIXED_WING,
    "ArduCopter": mavlink.MAV_TYPE_QUADROTOR,
    "ArduRover": mavlink.MAV_TYPE_GROUND_ROVER,
    "ArduSub": mavlink.MAV_TYPE_SUBMARINE,
}
_OWN_TYPES = {"plane": mavlink.MAV_TYPE_FIXED_WING, "quad": mavlink.MAV_TYPE_QUADROTOR}
_PX4_STATES = {
    **dict(enumerate(("manual", "altitude", "position", "mission", "hold", "return"))),
    10: "acro",
    12: "descend",
    13: "termination",
    14: "offboard",
    15: "stabilized",
    17: "takeoff",
    18: "land",
    19: "follow",
    20: "precision land",
    21: "orbit",
}


def read_onboard(
    path: PathLike, progress: Callable[[float], None] | None = None
) -> "Onboard | None":
    """None for a file of neither kind, as its content tells."""
    with explaining("read", path), open(path, "rb") as file:
        head = file.read(len(ulog.MAGIC))
    if head.startswith(dataflash.MAGIC) or str(path).lower().endswith(".bin"):
        recording = dataflash.read_dataflash(path, progress)
    elif head == ulog.MAGIC or str(path).lower().endswith(".ulg"):
        recording = ulog.read_ulog(path)
    else:
        return None
    if not any(len(topic.t_s) for topic in recording.topics.values()):
        raise InputError(f"{path} holds no data")
    return Onboard(recording)


class Onboard:
    """Times are the autopilot's own, from when it was switched on, or else from the log's start."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        busiest = max((topic.t_s for topic in recording.topics.values()), key=len)
        low, middle, high = np.percentile(busiest, (1, 50, 99), method="nearest").tolist()
        self._first_s: float = max(low - _STRAY_S, middle - _LONGEST_S, 0)
        self._last_s: float = min(high + _STRAY_S, middle + _LONGEST_S)
        self.count = sum(len(topic.t_s) for topic in recording.topics.values())
        times = self.times()
        stamped = times[times > 0] if low > 0 else times  # PX4 leaves some at zero
        self.start_s, self.end_s = float(stamped.min()), float(times.max())
        if self.start_s > _UNIX_S:
            self._count_from(self.start_s)
        if (angles := self._angles()) and "attitude" not in recording.topics:
            recording.topics["attitude"] = angles
            recording.units |= {f"attitude.{name}": "rad" for name in angles.columns}

    @property
    def mav_type(self) -> int:
        recording = self.recording
        given = recording.params.get("MAV_TYPE", 0)
        guess = mavlink.MAV_TYPE_FIXED_WING if "ARSP" in recording.topics else 0
        known = (_ARDUPILOT_TYPES | _OWN_TYPES).get(recording.vehicle)
        return int(known or (given if given in range(1, 50) else guess))

    def times(self) -> Floats:
        """Of all its messages, in no order."""
        times = np.concatenate([topic.t_s for topic in self.recording.topics.values()])
        return times[self._is_sound(times)]

    def busy_span_s(self) -> tuple[float, float]:
        """Without the few messages that a long silence parts from the rest, as PX4 has."""
        times = np.unique(self.times().clip(self.start_s))
        few, before = len(times) // 100, np.flatnonzero(np.diff(times) > _QUIET_S)
        first = max(before[before < few] + 1, default=0)
        last = min(before[before >= len(times) - 1 - few], default=-1)
        return float(times[first]), float(times[last])

    def series(self, trace: str) -> tuple[Floats, Floats]:
        """In order of time, and empty for a trace that it lacks or that is text."""
        topic, _, column = trace.partition(".")
        found = self.recording.topics.get(topic)
        if found is None or column not in found.columns or found.columns[column].dtype.kind == "U":
            return np.empty(0), np.empty(0)
        rows = np.flatnonzero(self._is_sound(found.t_s))
        rows = rows[found.t_s[rows].argsort(kind="stable")]
        with np.errstate(invalid="ignore"):  # a signalling NaN
            return found.t_s[rows].clip(self.start_s), found.columns[column][rows].astype(float)

    def first_held(self, *traces: str) -> str:
        return next((trace for trace in traces if len(self.series(trace)[0])), "")

    def modes(self) -> list[tuple[float, str]]:
        """When each began."""
        ardupilots = mavutil.mode_mapping_bynumber(_ARDUPILOT_TYPES.get(self.recording.vehicle))
        tables = {
            "MODE.Mode": ardupilots or {},
            "vehicle_status.nav_state": _PX4_STATES,
            "status.mode": self.recording.mode_names,
        }
        trace = self.first_held(*tables)
        t_s, numbers = self.series(trace)
        changes = np.flatnonzero(np.diff(numbers, prepend=-1))
        return [
            (at_s, tables[trace].get(number, f"mode {number:g}").lower())
            for at_s, number in zip(t_s[changes].tolist(), numbers[changes].tolist(), strict=True)
        ]

    def texts(self) -> list[tuple[float, int, str]]:
        return [
            (min(max(t_s, self.start_s), self.end_s), min(max(severity, 0), 7), text.strip())
            for t_s, severity, text in self.recording.texts
        ]

    def _count_from(self, zero_s: float) -> None:
        log = self.recording
        log.topics = {k: Topic(each.t_s - zero_s, each.columns) for k, each in log.topics.items()}
        log.texts = [(t_s - zero_s, severity, text) for t_s, severity, text in log.texts]
        log.param_changes = [(t_s - zero_s, name, value) for t_s, name, value in log.param_changes]
        self._first_s, self._last_s = self._first_s - zero_s, self._last_s - zero_s
        self.start_s, self.end_s = self.start_s - zero_s, self.end_s - zero_s

    def _is_sound(self, t_s: Floats) -> NDArray[np.bool_]:
        return (t_s >= self._first_s) & (t_s <= self._last_s)

    def _angles(self) -> Topic | None:
        """PX4 logs a quaternion, which nobody can read."""
        parts: list[Any] = [self.series(f"vehicle_attitude.q[{n}]") for n in range(4)]
        if not all(len(t_s) for t_s, _ in parts):
            return None
        w, x, y, z = (values for _, values in parts)
        with np.errstate(invalid="ignore", over="ignore"):
            angles = {
                "roll": np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
                "pitch": np.arcsin(np.clip(2 * (w * y - x * z), -1, 1)),
                "yaw": np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
            }
        return Topic(parts[0][0], angles)
