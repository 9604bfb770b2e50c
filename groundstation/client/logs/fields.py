"""The fields of a log that can be plotted, under the names that the vehicle gives them."""

from typing import NamedTuple

from firmware.link import wire
from groundstation.client.commanding.vehicle_view import Load, LoopSample
from groundstation.client.files.tlog import Log, Stream
from groundstation.client.protocol.description import Description

_LONGEST_ARRAY = 64  # a longer one is a file's bytes


class LogField(NamedTuple):
    stream: Stream
    field: str
    """As `Log.series` takes it."""
    name: str
    unit: str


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
