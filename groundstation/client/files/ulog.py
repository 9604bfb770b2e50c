"""ULog files (`.ulg`), the format of PX4's logs: our own writer, and pyulog to read them."""

import contextlib
import io
import json
import os
import re
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from groundstation.client.blackbox import Recording, Topic
from groundstation.client.files.text import PathLike, explaining, replacing
from groundstation.errors import InputError

FORMAT = 1
MAGIC = b"ULog\x01\x12\x35"
MAX_ULOG_BYTES = 1_000_000_000

_HEADER_SIZE = 16
_MESSAGE_TYPES = b"ABCDFILMOPQRS"
_NO_FLAGS = bytes(40)
_LONGEST_TEXT = 60_000


def write_ulog(path: PathLike, recording: Recording) -> None:
    with replacing(path) as file:
        file.buffer.writelines(_chunks(recording))


def is_blackbox(path: PathLike) -> bool:
    """Whether hilpilot wrote this ULog."""
    with explaining("read", path), open(path, "rb") as file:
        return b"hilpilot_format" in file.read(256)


def read_ulog(path: PathLike) -> Recording:
    """Every topic of a ULog, ours or PX4's. A second instance of one is `name_1`, and so on.

    A damaged or cut file gives what came before the damage.
    """
    from pyulog import ULog

    with explaining("read", path), open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_ULOG_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_ULOG_BYTES // 10**9} GB")
        data = file.read()
    sound_size = _sound_size(data)
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints its complaints
            log = ULog(io.BytesIO(data[:sound_size]))
        info = log.msg_info_dict
        later = info.get("hilpilot_format", FORMAT) > FORMAT
        recording = Recording(
            dict(_topic(dataset) for dataset in log.data_list),
            dict(json.loads(info.get("hilpilot_units", "{}"))),
            log.initial_parameters,
            [(time_us / 1e6, name, value) for time_us, name, value in log.changed_parameters],
            [(m.timestamp / 1e6, m.log_level - ord("0"), m.message) for m in log.logged_messages],
            str(info.get("hilpilot_vehicle", "")),
            str(info.get("ver_sw", "")),
            {int(k): str(v) for k, v in json.loads(info.get("hilpilot_modes", "{}")).items()},
            len(data) - sound_size,
        )
    except Exception as error:  # damage shows as any kind
        raise InputError(f"{path} is not a ULog that can be read: {error}") from None
    if later:
        raise InputError(f"{path} is in a later format: update hilpilot")
    if not recording.topics:
        raise InputError(f"{path} holds no data")
    return recording


def _sound_size(data: bytes) -> int:
    """Up to the first message that is cut or of no known type. Past one, pyulog may never end."""
    at = _HEADER_SIZE
    while at + 3 <= len(data) and data[at + 2] in _MESSAGE_TYPES:
        end = at + 3 + (data[at] | data[at + 1] << 8)
        if end > len(data):
            break
        at = end
    return at


def _topic(dataset: Any) -> tuple[str, Topic]:
    columns = {n: v for n, v in dataset.data.items() if n != "timestamp" and "_padding" not in n}
    name = f"{dataset.name}_{dataset.multi_id}" if dataset.multi_id else dataset.name
    return name, Topic(dataset.data["timestamp"] / 1e6, columns)


def _chunks(recording: Recording) -> Iterator[bytes]:
    """The definitions, then all that has a time, in its order."""
    names = [_identifier(name) for name in recording.topics]
    tables = [_table(number, topic) for number, topic in enumerate(recording.topics.values())]
    start_us = min((int(table["timestamp"][0]) for table in tables if len(table)), default=0)
    yield MAGIC + struct.pack("<BQ", 1, start_us) + _message("B", _NO_FLAGS)
    yield _keyed("I", "uint32_t hilpilot_format", struct.pack("<I", FORMAT))
    for key, text in (
        ("sys_name", "hilpilot"),
        ("ver_sw", recording.version),
        ("hilpilot_vehicle", recording.vehicle),
        ("hilpilot_units", json.dumps(recording.units)),
        ("hilpilot_modes", json.dumps(recording.mode_names)),
    ):
        if 0 < len(value := text.encode()) <= _LONGEST_TEXT:
            yield _keyed("I", f"char[{len(value)}] {key}", value)
    for name, topic in zip(names, recording.topics.values(), strict=True):
        fields = "".join(f"{_kind(v)[0]} {_identifier(n)};" for n, v in topic.columns.items())
        yield _message("F", f"{name}:uint64_t timestamp;{fields}".encode())
    for name, number in recording.params.items():
        yield _param(name, number)
    for number, name in enumerate(names):
        yield _message("A", struct.pack("<BH", 0, number) + name.encode())

    times_us = [table["timestamp"] for table in tables]
    messages = [row for table in tables for row in table.view(f"V{table.itemsize}").tolist()]
    for t_s, severity, text in recording.texts:
        head = struct.pack("<BQ", ord("0") + min(severity, 7), round(t_s * 1e6))
        messages.append(_message("L", head + text.encode(errors="replace")))
    messages += [_param(name, number) for _, name, number in recording.param_changes]
    times_us.append(_microseconds([e[0] for e in (*recording.texts, *recording.param_changes)]))
    yield from map(messages.__getitem__, np.concatenate(times_us).argsort(kind="stable").tolist())


def _table(number: int, topic: Topic) -> Any:
    """A data message for each sample, header and all."""
    head = [("size", "<u2"), ("type", "S1"), ("id", "<u2"), ("timestamp", "<u8")]
    fields = [(f"f{n}", _kind(values)[1]) for n, values in enumerate(topic.columns.values())]
    table = np.zeros(len(topic.t_s), head + fields)
    table["size"], table["type"], table["id"] = table.itemsize - 3, b"D", number
    table["timestamp"] = _microseconds(topic.t_s)
    for (name, _), values in zip(fields, topic.columns.values(), strict=True):
        table[name] = values
    return table


def _microseconds(t_s: Any) -> Any:
    return np.round(np.asarray(t_s, np.float64) * 1e6).astype(np.uint64)


def _kind(values: Any) -> tuple[str, str]:
    """ULog's name for the type, and numpy's."""
    if values.dtype.kind != "f":
        return ("int32_t", "<i4") if values.itemsize < 4 else ("int64_t", "<i8")
    return ("float", "<f4") if values.itemsize == 4 else ("double", "<f8")


def _identifier(name: str) -> str:
    return re.sub(r"\W", "_", name, flags=re.ASCII)


def _param(name: str, value: float) -> bytes:
    return _keyed("P", f"float {_identifier(name)}", struct.pack("<f", value))


def _keyed(kind: str, key: str, value: bytes) -> bytes:
    return _message(kind, bytes([len(key)]) + key.encode() + value)


def _message(kind: str, body: bytes) -> bytes:
    return struct.pack("<Hc", len(body), kind.encode()) + body
