"""What happened in a log, as plain text."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

import numpy as np
from pymavlink import mavutil
from pymavlink.dialects.v20 import all as mavlink

from groundstation.client.commanding.requests import enum_name
from groundstation.client.files.text import printable
from groundstation.client.files.tlog import Log, Stream

Event = tuple[float, Stream, str]
ModeNames = Mapping[tuple[int, int], str]
"""The modes of a generic autopilot, by MAV_TYPE and number. A log does not hold their names."""

_NAMED_BY_PYMAVLINK = (mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA, mavlink.MAV_AUTOPILOT_PX4)


def summary(log: Log, names: ModeNames) -> Iterator[str]:
    """Lines that are safe on a terminal: the span, senders, messages, modes and status texts."""
    return map(printable, _lines(log, names))


def _lines(log: Log, names: ModeNames) -> Iterator[str]:
    duration_s = log.end_s - log.start_s
    clock = "of simulated time"
    if log.unix_start_s is not None:
        clock = f"from {datetime.fromtimestamp(log.unix_start_s, UTC):%Y-%m-%d %H:%M:%S} UTC"
    yield f"{len(log)} messages in {duration_s:.1f} s {clock}"
    if log.damaged_bytes:
        yield f"Left out: {log.damaged_bytes} bytes that are damaged or cut short"
    if log.unknown_frames:
        yield f"Left out: {log.unknown_frames} messages of an unknown dialect"

    for system, component in sorted({(each.system, each.component) for each in log.streams}):
        heartbeat = Stream(system, component, "HEARTBEAT")
        kind = "".join(
            f": {enum_name('MAV_TYPE', beat.type)}, "
            f"autopilot {enum_name('MAV_AUTOPILOT', beat.autopilot)}"
            for _, beat in log.latest(log.end_s, [heartbeat]).values()
        )
        yield from ("", f"System {system}, component {component}{kind}")
        for stream in log.streams:
            if (stream.system, stream.component) == (system, component):
                count = log.count(stream)
                rate = f"{count / duration_s:9.2f} Hz" if duration_s else ""
                yield f"  {stream.type + ' ' + stream.name:36}{count:9}{rate}"

    sections = {"Modes": mode_changes(log, names), "Status texts": status_texts(log)}
    for title, events in sections.items():
        if events:
            yield from ("", title)
        for t_s, stream, text in events:
            yield f"  {t_s:9.2f} s  {stream.system}:{stream.component}  {text}"


def mode_changes(log: Log, names: ModeNames) -> list[Event]:
    """Each autopilot's first mode, and every change of its mode or arming."""
    events = []
    for stream in _of_type(log, "HEARTBEAT"):
        t_s, mode = log.series(stream, "custom_mode")
        armed = log.series(stream, "base_mode")[1] & mavlink.MAV_MODE_FLAG_SAFETY_ARMED
        changed = np.append(True, (mode[1:] != mode[:-1]) | (armed[1:] != armed[:-1]))
        for row in np.flatnonzero(changed).tolist():
            beat = log.message(stream, row)
            is_autopilot = beat.autopilot != mavlink.MAV_AUTOPILOT_INVALID
            if is_autopilot and beat.type != mavlink.MAV_TYPE_GCS:
                text = f"{_mode_name(beat, names)}, {'armed' if armed[row] else 'disarmed'}"
                events.append((float(t_s[row]), stream, text))
    return sorted(events, key=lambda event: event[0])


def _mode_name(beat: Any, names: ModeNames) -> str:
    if beat.autopilot in _NAMED_BY_PYMAVLINK:
        return str(mavutil.mode_string_v10(beat))
    generic = beat.autopilot == mavlink.MAV_AUTOPILOT_GENERIC
    name = names.get((beat.type, beat.custom_mode)) if generic else None
    return name or f"mode {beat.custom_mode}"


def status_texts(log: Log) -> list[Event]:
    """Each text after its severity. A long one that came in chunks is joined."""
    events: list[Event] = []
    for stream in _of_type(log, "STATUSTEXT"):
        t_s, texts = log.series(stream, "text")
        others = (log.series(stream, name)[1].tolist() for name in ("severity", "id", "chunk_seq"))
        begun: dict[int, int] = {}
        for at_s, text, severity, text_id, chunk in zip(t_s.tolist(), texts, *others, strict=True):
            if text_id and chunk and text_id in begun:
                began_s, _, so_far = events[begun[text_id]]
                events[begun[text_id]] = (began_s, stream, so_far + text)
            else:
                begun[text_id] = len(events)
                events.append((at_s, stream, f"{enum_name('MAV_SEVERITY', severity)}: {text}"))
    return sorted(events, key=lambda event: event[0])


def _of_type(log: Log, message_type: str) -> list[Stream]:
    return [stream for stream in log.streams if stream.type == message_type]
