"""ArduPilot's own logs (`.bin`), which describe their messages in FMT messages of their own.

pymavlink's reader makes an object of each message, and prints what it finds wrong. This one takes
a type's messages at once with numpy, and counts the damage.
"""

import math
import os
import re
import struct
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from groundstation.client.blackbox import Recording, Topic
from groundstation.client.files.text import PathLike, explaining
from groundstation.errors import InputError

MAGIC = b"\xa3\x95"
MAX_DATAFLASH_BYTES = 1_000_000_000

_FMT = 128
_DEFINITION = struct.Struct("<3xBB4s16s64s")
_TYPES = {
    **{code: f"<{code}" for code in "bBhHiIqQfd"},
    "g": "<e",
    "M": "B",
    "c": "<h",
    "C": "<H",
    "e": "<i",
    "E": "<I",
    "L": "<i",
    "n": "S4",
    "N": "S16",
    "Z": "S64",
    "a": "(32,)<h",
}
_DIVISORS = {**dict.fromkeys("cCeE", 100), "L": 1e7}
_CLOCKS = {"TimeUS": 1e6, "T": 1e3, "TimeMS": 1e3}  # an old GPS's TimeMS is of the week
_PREFIXES = {1: "", 0.1: "d", 0.01: "c", 0.001: "m"}
_DEFINITIONS = ("FMT", "FMTU", "UNIT", "MULT")
_MOST_INSTANCES = 32
_REPORT_BYTES = 1_000_000
_INFO = 6
_SUBSYSTEMS = {
    2: "radio",
    3: "compass",
    5: "radio failsafe",
    6: "battery failsafe",
    7: "GPS failsafe",
    8: "ground station failsafe",
    9: "fence failsafe",
    10: "flight mode",
    11: "GPS",
    12: "crash check",
    16: "EKF check",
    17: "EKF failsafe",
    18: "barometer",
}

Columns = dict[str, NDArray[Any]]


class _Format(NamedTuple):
    name: str
    codes: dict[str, str]
    """By column."""
    layout: np.dtype[Any]


def read_dataflash(path: PathLike, progress: Callable[[float], None] | None = None) -> Recording:
    """A topic for each type of message. A second sensor's is `name_1`, and so on.

    Damage costs the messages that it cuts. The format has no checksum to show a changed value.
    """
    with explaining("read", path), open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_DATAFLASH_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_DATAFLASH_BYTES // 10**9} GB")
        data = file.read()
    formats, starts = _index(data, progress or (lambda _: None))
    tables = {number: _columns(data, formats[number], at) for number, at in starts.items()}
    times = _times(tables, starts)
    if not times:
        raise InputError(f"{path} is not an ArduPilot log that can be read: no message has a time")
    named = {formats[number].name: table for number, table in tables.items()}
    units = _units(named, formats)
    sound = sum(len(at) * formats[number].layout.itemsize for number, at in starts.items())
    recording = Recording(damaged_bytes=len(data) - sound)
    for number, columns in tables.items():
        name, own = formats[number].name, units.get(number, {})
        if name not in _DEFINITIONS:
            for title, topic in _instances(name, Topic(times[number], columns), own):
                recording.topics[title] = topic
                recording.units |= {
                    f"{title}.{key}": own[key] for key in topic.columns.keys() & own
                }
    _take_words(recording)
    return recording


def _index(
    data: bytes, report: Callable[[float], None]
) -> tuple[dict[int, _Format], dict[int, NDArray[np.int64]]]:
    """Where each type's messages start. One counts only if another follows it, or the end."""
    formats: dict[int, _Format] = {_FMT: _Format("FMT", {}, np.dtype(f"V{_DEFINITION.size}"))}
    sizes = [0] * 256
    sizes[_FMT] = _DEFINITION.size
    starts: dict[int, array[int]] = defaultdict(lambda: array("q"))
    at, last, reported = data.find(MAGIC), len(data) - 3, 0
    while 0 <= at <= last:
        number = data[at + 2]
        end = at + sizes[number]
        if number == _FMT and end <= len(data) and (defined := _definition(data, at)):
            sizes[defined[0]] = formats.setdefault(*defined).layout.itemsize
        if at < end <= len(data) and MAGIC.startswith(data[end : end + 2]):
            starts[number].append(at)
            at = end
        else:
            at = data.find(MAGIC, at + 1)
        if at > reported + _REPORT_BYTES:
            report((reported := at) / len(data))
    return formats, {number: np.array(each) for number, each in starts.items()}


def _definition(data: bytes, at: int) -> tuple[int, _Format] | None:
    number, size, *texts = _DEFINITION.unpack_from(data, at)
    name, codes, columns = (text.partition(b"\0")[0].decode(errors="replace") for text in texts)
    by_column = dict(zip(map(str.strip, columns.split(",")), codes, strict=False))
    is_named = re.fullmatch(r"\w+", name, re.ASCII) and all(by_column)
    if not (is_named and len(by_column) == len(codes) and set(codes) <= _TYPES.keys()):
        return None
    layout = np.dtype([("head", "V3"), *((f"f{n}", _TYPES[code]) for n, code in enumerate(codes))])
    return (number, _Format(name, by_column, layout)) if layout.itemsize == size else None


def _columns(data: bytes, form: _Format, starts: NDArray[np.int64]) -> Columns:
    rows = sliding_window_view(np.frombuffer(data, np.uint8), form.layout.itemsize)[starts]
    table, columns = rows.view(form.layout)[:, 0], {}
    for index, (name, code) in enumerate(form.codes.items()):
        values = table[f"f{index}"]
        if values.dtype.kind == "S":
            texts = [text.partition(b"\0")[0].decode(errors="replace") for text in values.tolist()]
            columns[name] = np.array(texts, np.str_)
        elif values.ndim > 1:
            columns |= {f"{name}[{place}]": each for place, each in enumerate(values.T)}
        else:
            columns[name] = values / _DIVISORS[code] if code in _DIVISORS else values
    return columns


def _times(
    tables: dict[int, Columns], starts: dict[int, NDArray[np.int64]]
) -> dict[int, NDArray[np.float64]]:
    """The clocks leave the tables. A type with none takes that of the most frequent with one."""
    times = {}
    for number, columns in tables.items():
        clocks = [name for name in _CLOCKS if name in columns and columns[name].dtype.kind in "ui"]
        if clocks and (clocks[0] != "T" or "Lat" in columns):
            times[number] = columns.pop(clocks[0]) / _CLOCKS[clocks[0]]
        elif "TimeMS" in clocks:
            times[number] = columns.pop("TimeMS") / _CLOCKS["TimeMS"]
    busiest = max(times, key=lambda number: len(times[number]), default=None)
    for number in tables.keys() - times.keys() if busiest is not None else ():
        assert busiest is not None
        times[number] = times[busiest][(starts[busiest].searchsorted(starts[number]) - 1).clip(0)]
    return times


def _rows(columns: Columns, **kinds: str) -> Iterator[tuple[Any, ...]]:
    """Of these columns, if it has them all and each is of one of those kinds of numpy's."""
    if all(name in columns and columns[name].dtype.kind in kind for name, kind in kinds.items()):
        yield from zip(*(columns[name].tolist() for name in kinds), strict=True)


def _units(tables: dict[str, Columns], formats: dict[int, _Format]) -> dict[int, dict[str, str]]:
    """By type and column. Logs before 2018 give none."""
    labels = dict(_rows(tables.get("UNIT", {}), Id="iu", Label="U")) | {ord("#"): "instance"}
    factors = dict(_rows(tables.get("MULT", {}), Id="iu", Mult="f"))
    units: dict[int, dict[str, str]] = defaultdict(dict)
    for number, ids, scales in _rows(tables.get("FMTU", {}), FmtType="u", UnitIds="U", MultIds="U"):
        codes = formats[number].codes if number in formats else {}
        for (column, code), unit, scale in zip(codes.items(), ids, scales, strict=False):
            factor = 1 if code in _DIVISORS else factors.get(ord(scale)) or 1
            prefixes = [
                text for size, text in _PREFIXES.items() if math.isclose(size, factor, rel_tol=1e-6)
            ]
            if prefixes and (label := labels.get(ord(unit))) and label != "UNKNOWN":
                units[number][column] = prefixes[0] + label
    return units


def _instances(name: str, topic: Topic, units: dict[str, str]) -> Iterator[tuple[str, Topic]]:
    marked = [column for column, unit in units.items() if unit == "instance"] or ["I"]
    which = topic.columns.get(marked[0])
    if which is None or which.dtype != np.uint8:
        yield name, topic
        return
    for instance in np.unique(which)[:_MOST_INSTANCES].tolist():
        rows = which == instance
        columns = {key: values[rows] for key, values in topic.columns.items() if key != marked[0]}
        yield f"{name}_{instance}" if instance else name, Topic(topic.t_s[rows], columns)


def _take_words(recording: Recording) -> None:
    """Its parameters and messages, and the vehicle that they name."""

    def rows(name: str, **kinds: str) -> Iterator[tuple[Any, ...]]:
        topic = recording.topics.get(name)
        return _rows({**topic.columns, "t_s": topic.t_s} if topic else {}, t_s="f", **kinds)

    values: dict[str, float] = {}
    for t_s, name, value in rows("PARM", Name="U", Value="f"):
        if values.get(name, value) != value:
            recording.param_changes.append((t_s, name, value))
        recording.params.setdefault(name, value)
        values[name] = value
    recording.texts = [(t_s, _INFO, text) for t_s, text in rows("MSG", Message="U")]
    banners = (re.match(r"(?:Ardu|APM:)(Plane|Copter|Rover|Sub)\b", t[2]) for t in recording.texts)
    if banner := next(filter(None, banners), None):
        recording.vehicle, recording.version = f"Ardu{banner[1]}", banner.string
    for t_s, system, code in rows("ERR", Subsys="u", ECode="u"):
        what = _SUBSYSTEMS.get(system, f"subsystem {system}")
        text = f"Error: {what}, code {code}" if code else f"Cleared: {what}"
        recording.texts.append((t_s, 3 if code else _INFO, text))
    recording.texts.sort(key=lambda text: text[0])
