"""The blackbox in a telemetry log: what was streamed, and any download of the ring."""

import contextlib

import numpy as np

from firmware.link import wire
from groundstation.client.blackbox import (
    Receiver,
    Recording,
    recording_of,
    ring_records,
    time_us_of,
)
from groundstation.client.commanding.transfers import RingReader
from groundstation.client.commanding.vehicle_view import VehicleView
from groundstation.client.files.tlog import Log, Stream
from groundstation.client.protocol.description import Description
from groundstation.client.protocol.framing import peek


def logged_description(log: Log, system: int) -> Description:
    """Empty if nobody read it while the log was kept."""
    view = VehicleView()
    for _, frame in log.frames(streams=[_stream(system, "FILE_TRANSFER_PROTOCOL")]):
        view.take(peek(frame), frame)
    return view.description


def logged_blackbox(log: Log, system: int = 1) -> Recording:
    """That vehicle's, with its parameters and texts. It has no topics if the log holds none.

    Of a log that spans several flights, it is the last that has any records.
    """
    records, heard_s = _last_flight(log, system)
    recording = recording_of(records, logged_description(log, system))
    if not records:
        return recording
    t_s = recording.topics["status"].t_s
    lag_s = _lag_s(log, system, heard_s)
    values: dict[str, float] = {}
    for at_s, message in log.messages(streams=[_stream(system, "PARAM_VALUE")]):
        name, value = message.param_id, message.param_value
        if name not in values or at_s - lag_s <= t_s[0]:
            recording.params[name] = value
        elif value != values[name] and at_s - lag_s <= t_s[-1]:
            recording.param_changes.append((at_s - lag_s, name, value))
        values[name] = value
    for at_s, message in log.messages(streams=[_stream(system, "STATUSTEXT")]):
        if 0 <= at_s - lag_s <= t_s[-1] + 1:
            recording.texts.append((at_s - lag_s, message.severity, message.text))
    return recording


def _stream(system: int, kind: str) -> Stream:
    return Stream(system, wire.AUTOPILOT_COMPONENT, kind)


def _last_flight(log: Log, system: int) -> tuple[list[bytes], float]:
    """Its records in order, each once, and the log's time when the last was heard."""
    receiver, reader = Receiver(most=None), RingReader()
    heard: list[tuple[float, list[bytes]]] = []
    for at_s, frame in log.frames(streams=[_stream(system, "TUNNEL")]):
        receiver.hear(peek(frame))
        if receiver.records:
            heard.append((at_s, [receiver.records.pop()]))
    for at_s, message in log.messages(streams=[_stream(system, "FILE_TRANSFER_PROTOCOL")]):
        if reader.hear(message) and reader.is_whole():
            with contextlib.suppress(ValueError):
                heard.append((at_s, ring_records(reader.data)))
    if not heard:
        return [], 0.0
    last_s = max(at_s for at_s, _ in heard)
    clock_s, clock_ms = log.series(_stream(system, "ATTITUDE"), "time_boot_ms")
    restarts_s = clock_s[:-1][np.diff(clock_ms.astype(np.int64)) < 0]
    began_s = max(restarts_s[restarts_s < last_s], default=-1.0)
    by_time = {time_us_of(r): r for at_s, records in heard if at_s > began_s for r in records}
    return [by_time[time] for time in sorted(by_time)], last_s


def _lag_s(log: Log, system: int, at_s: float) -> float:
    """How far the log's clock is then ahead of the vehicle's. A rig's log shares it."""
    if log.unix_start_s is None:
        return 0.0
    clock_s, clock_ms = log.series(_stream(system, "ATTITUDE"), "time_boot_ms")
    row = int(clock_s.searchsorted(at_s, side="right")) - 1
    return float(clock_s[row] - clock_ms[row] / 1000) if row >= 0 else 0.0
