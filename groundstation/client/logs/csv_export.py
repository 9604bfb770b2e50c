"""A log's messages as CSV, one table for each type of message."""

import csv
from typing import Any

import numpy as np
from numpy.typing import NDArray

from groundstation.client.blackbox import Topic
from groundstation.client.files.text import PathLike, printable, replacing
from groundstation.client.files.tlog import Log

_ROWS_AT_ONCE = 5000


def write_csv(log: Log, message_type: str, path: PathLike) -> int:
    """Write all messages of a type that the log holds, in order of time; gives their number.

    The columns are `t_s`, `system`, `component` and the fields, an array as `name[0]`, `name[1]`.
    """
    streams = [stream for stream in log.streams if stream.type == message_type]
    counts = [log.count(stream) for stream in streams]
    columns: dict[str, NDArray[Any]] = {
        "t_s": np.concatenate([log.times(stream) for stream in streams]),
        "system": np.repeat([stream.system for stream in streams], counts),
        "component": np.repeat([stream.component for stream in streams], counts),
    }
    for field in log.fields(streams[0]):
        values = np.concatenate([log.series(stream, field)[1] for stream in streams])
        if values.ndim == 1:
            columns[f"{message_type}.{field}" if field in columns else field] = values
        else:
            columns |= {f"{field}[{index}]": each for index, each in enumerate(values.T)}
    return _write(columns, path)


def write_topic_csv(topic: Topic, path: PathLike) -> int:
    """Likewise for a topic of an onboard log. The columns are `t_s` and its own."""
    named = {as_text(name): values for name, values in topic.columns.items() if name != "t_s"}
    return _write({"t_s": topic.t_s, **named}, path)


def _write(columns: dict[str, NDArray[Any]], path: PathLike) -> int:
    order = np.argsort(columns["t_s"], kind="stable")
    with replacing(path) as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        for first in range(0, len(order), _ROWS_AT_ONCE):
            rows = order[first : first + _ROWS_AT_ONCE]
            writer.writerows(zip(*(_cells(each[rows]) for each in columns.values()), strict=True))
    return len(order)


def _cells(values: NDArray[Any]) -> list[str]:
    # numpy spells a 32-bit float in its own few digits, where Python would give seventeen.
    cells: list[str] = values.astype(np.str_).tolist()
    return [as_text(cell) for cell in cells] if values.dtype.kind == "U" else cells


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that opens like a formula, unless an apostrophe comes first.

    One that splits rows at semicolons sees a new cell after each of those too.
    """
    return ";".join(
        "'" + piece if piece.lstrip(' "').startswith(("=", "+", "-", "@")) else piece
        for piece in printable(cell).split(";")
    )
