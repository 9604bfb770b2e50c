"""The blackbox's records as named traces, and the spectrum of a trace."""

import struct
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firmware.link import wire
from groundstation.client.protocol.description import Description
from groundstation.client.protocol.framing import Packet, tunnel_data

TERMS = ("target", "measured", "output", "p", "i", "d", "ff")

_TAIL = wire.BLACKBOX_TAIL_FLOATS
_LOOP = wire.BLACKBOX_LOOP_FLOATS
_TAIL_LAYOUT = np.dtype(
    [("gyro", "<f4", 3), ("time_us", "<u8")]
    + [(name, "<u2") for name in ("mode", "phase", "outputs", "size")]
)
_LONGEST_RECORD = 4096  # bytes
_SEGMENT = 512  # samples, at most, in each of a spectrum's periodograms
_SHORTEST_SEGMENT = 16


class Topic(NamedTuple):
    """Values that share their times."""

    t_s: NDArray[np.float64]
    columns: dict[str, NDArray[Any]]


@dataclass
class Recording:
    """The topics are `gyro`, `outputs`, `status`, and each loop under its name.

    A trace is named `topic.column`, such as `gyro.x` or `ROLL.target`.
    """

    topics: dict[str, Topic] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    """By trace."""
    params: dict[str, float] = field(default_factory=dict)
    """As they stood at the first record."""
    param_changes: list[tuple[float, str, float]] = field(default_factory=list)
    texts: list[tuple[float, int, str]] = field(default_factory=list)
    """Time, severity and text."""
    vehicle: str = ""
    version: str = ""
    mode_names: dict[int, str] = field(default_factory=dict)
    damaged_bytes: int = 0
    """Of its file, which were left out."""

    @property
    def names(self) -> list[str]:
        return [f"{name}.{column}" for name, each in self.topics.items() for column in each.columns]

    def trace(self, name: str) -> tuple[NDArray[np.float64], NDArray[Any]]:
        """Times and values. A KeyError for a name that is not in `names`."""
        topic, _, column = name.partition(".")
        return self.topics[topic].t_s, self.topics[topic].columns[column]


def spectrum(
    t_s: NDArray[np.float64], values: NDArray[Any]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Frequencies in Hz, and the power density there in dB of unit²/Hz, by Welch's method.

    No periodogram spans a gap in the times. With too few samples, both are empty.
    """
    from scipy.signal import welch  # slow to load

    finite = np.isfinite(values)
    t_s, values = t_s[finite], values[finite].astype(np.float64)
    steps = np.diff(t_s)
    step = float(np.median(steps)) if len(steps) else 0.0
    runs = np.split(values, np.flatnonzero(np.abs(steps - step) > step / 2) + 1)
    segment = min(max(map(len, runs)), _SEGMENT)
    if segment < _SHORTEST_SEGMENT or step <= 0:
        return np.empty(0), np.empty(0)
    runs = [run for run in runs if len(run) >= segment]
    densities = [welch(run, 1 / step, nperseg=segment)[1] for run in runs]
    density = np.average(densities, axis=0, weights=[len(run) for run in runs])
    hz = np.fft.rfftfreq(segment, step).astype(np.float64)
    return hz, 10 * np.log10(np.maximum(density, 1e-20))


class Receiver:
    """Puts the stream's pieces together, and keeps the last `most` records. None keeps all."""

    def __init__(self, most: int | None = 30_000) -> None:
        self.records: deque[bytes] = deque(maxlen=most)
        self.count = 0
        """Of all the records heard, so a change shows that there are new ones."""
        self._partial = b""
        self._number = -1

    def hear(self, packet: Packet) -> None:
        """Take a TUNNEL of the vehicle's. Those of another payload type are passed over."""
        piece = tunnel_data(packet, wire.TUNNEL_BLACKBOX)
        if not piece:
            return
        mark, data = piece[0], piece[1:]
        number = mark & 0x7F
        follows = number == (self._number + 1) & 0x7F and 0 < len(self._partial) < _LONGEST_RECORD
        self._number = number
        if mark & wire.BLACKBOX_FIRST_PIECE:
            self._partial = data
        else:
            self._partial = self._partial + data if follows else b""
        if self._partial and _size_before(self._partial, len(self._partial)) == len(self._partial):
            self.records.append(self._partial)
            self.count += 1
            self._partial = b""

    def clear(self) -> None:
        self.records.clear()

    def recording(self, description: Description, last: int | None = None) -> Recording:
        """Of all that it keeps, or of that many of the newest records."""
        return recording_of(list(islice(reversed(self.records), last))[::-1], description)


def ring_records(file: bytes) -> list[bytes]:
    """The whole records in a downloaded ring, oldest first. A ValueError for another format."""
    data = _texts_and_ring(file)[1]
    records, end = [], len(data)
    while size := _size_before(data, end):
        records.append(data[end - size : end])
        end -= size
    return records[::-1]


def stored_texts(file: bytes) -> list[tuple[float, int, str]]:
    """The time, severity and text of each message that a board stored with its ring."""
    data, texts = _texts_and_ring(file)[0], []
    while len(data) >= wire.TEXT_HEAD_SIZE:
        size, severity, time_ms = struct.unpack_from(wire.TEXT_HEAD, data)
        end = wire.TEXT_HEAD_SIZE + size
        text, data = data[wire.TEXT_HEAD_SIZE : end].decode(errors="replace"), data[end:]
        texts.append((time_ms / 1000, severity, text))
    return texts


def _texts_and_ring(file: bytes) -> tuple[bytes, bytes]:
    magic, rest = file[: len(wire.BLACKBOX_MAGIC)], file[len(wire.BLACKBOX_MAGIC) :]
    if magic == wire.BLACKBOX_MAGIC:
        return b"", rest
    if magic != wire.STORED_MAGIC:
        raise ValueError("the vehicle's blackbox is in a later format: update hilpilot")
    end = 4 + int.from_bytes(rest[:4], "little")
    return rest[4:end], rest[end:]


def recording_of(records: Sequence[bytes], description: Description) -> Recording:
    """The description names the loops and outputs. Without it they are numbered."""
    recording = Recording(vehicle=description.vehicle, version=description.version)
    recording.mode_names = {mode.number: mode.name for mode in description.modes}
    if not records:
        return recording
    floats = np.frombuffer(b"".join(records), "<f4")
    sizes = np.array([len(record) // 4 for record in records])
    ends = np.cumsum(sizes)
    tails = floats[ends[:, None] + np.arange(-_TAIL, 0)].view(_TAIL_LAYOUT)[:, 0]
    count = int(tails["outputs"][-1])
    alike = tails["outputs"] == count  # any others are another vehicle's
    sizes, ends, tails = sizes[alike], ends[alike], tails[alike]
    t_s = tails["time_us"] / 1e6

    def add(name: str, topic: Topic, units: Iterable[str] = ()) -> None:
        recording.topics[name] = topic
        for column, unit in zip(topic.columns, units, strict=False):
            recording.units[f"{name}.{column}"] = unit

    add("gyro", Topic(t_s, dict(zip("xyz", tails["gyro"].T, strict=True))), ["rad/s"] * 3)
    outputs = floats[(ends - sizes)[:, None] + np.arange(count)]
    add("outputs", Topic(t_s, dict(zip(output_names(description, count), outputs.T, strict=True))))
    add("status", Topic(t_s, {name: tails[name] for name in ("mode", "phase")}))

    runs = (sizes - count - _TAIL) // _LOOP
    ticks = np.repeat(np.arange(len(runs)), runs)
    places = np.arange(len(ticks)) - (np.cumsum(runs) - runs)[ticks]
    rows = floats[((ends - sizes + count)[ticks] + places * _LOOP)[:, None] + np.arange(_LOOP)]
    loops = {loop.id: loop for loop in description.loops}
    for loop_id in np.unique(rows[np.isfinite(rows[:, 0]), 0]).tolist():
        own = rows[:, 0] == loop_id
        topic = Topic(t_s[ticks[own]], dict(zip(TERMS, rows[own, 1:].T, strict=True)))
        if loop := loops.get(loop_id):
            add(loop.name, topic, [loop.unit] * 2 + [loop.output_unit] * 5)
        else:
            add(f"LOOP_{loop_id:.0f}", topic)
    return recording


def time_us_of(record: bytes) -> int:
    return int.from_bytes(record[-16:-8], "little")


def output_names(description: Description, count: int) -> list[str]:
    names = [output.name for output in description.outputs[:count]]
    return names + [f"output{channel}" for channel in range(len(names), count)]


def _size_before(data: bytes, end: int) -> int:
    """In bytes, of the record that ends there. Zero if no whole one does."""
    if end < 4 * _TAIL or end % 4:
        return 0
    outputs, size = map(int, struct.unpack_from("<HH", data, end - 4))
    loops = size - outputs - _TAIL
    return 4 * size if loops >= 0 and loops % _LOOP == 0 and 4 * size <= end else 0
