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
from groundstation.client.logs.onboard import Onboard

Event = tuple[float, Stream, str]
ModeNames = Mapping[tuple[int, int], str]
"""The modes of a generic autopilot, by MAV_TYPE and number. A log does not hold their names."""

_NAMED_BY_PYMAVLINK = (mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA, mavlink.MAV_AUTOPILOT_PX4)


def summary(log: Log, names: ModeNames) -> Iterator[str]:
    """Lines that are safe on a terminal: the span, senders, messages, modes and status texts."""
    return map(printable, _lines(log, names))


def onboard_summary(log: Onboard) -> Iterator[str]:
    """Likewise: the span, topics, modes and messages."""
    return map(printable, _onboard_lines(log))


def _onboard_lines(log: Onboard) -> Iterator[str]:
    recording, duration_s = log.recording, log.end_s - log.start_s
    yield f"{log.count} messages in {duration_s:.1f} s, from {log.start_s:.1f} s after its start"
    if recording.damaged_bytes:
        yield f"Left out: {recording.damaged_bytes} bytes that are damaged or cut short"
    yield from ("", ": ".join(filter(None, (recording.vehicle, recording.version))) or "Topics")
    for name, topic in sorted(recording.topics.items()):
        yield _counted(name, len(topic.t_s), duration_s)
    texts = [(t_s, _said(severity, text)) for t_s, severity, text in log.texts()]
    for title, events in {"Modes": log.modes(), "Status texts": texts}.items():
        if events:
            yield from ("", title)
        yield from (f"  {t_s:9.2f} s  {text}" for t_s, text in events)


def _counted(name: str, count: int, duration_s: float) -> str:
    return f"  {name:36}{count:9}" + (f"{count / duration_s:9.2f} Hz" if duration_s else "")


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
                yield _counted(f"{stream.type} {stream.name}", log.count(stream), duration_s)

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
                text = f"{mode_name(beat, names)}, {'armed' if armed[row] else 'disarmed'}"
                events.append((float(t_s[row]), stream, text))
    return sorted(events, key=lambda event: event[0])


def mode_name(beat: Any, names: ModeNames) -> str:
    if beat.autopilot in _NAMED_BY_PYMAVLINK:
        return str(mavutil.mode_string_v10(beat))
    generic = beat.autopilot == mavlink.MAV_AUTOPILOT_GENERIC
    name = names.get((beat.type, beat.custom_mode)) if generic else None
    return name or f"mode {beat.custom_mode}"


def status_texts(log: Log) -> list[Event]:
    """Each text after its severity."""
    return [(t_s, stream, _said(*said)) for t_s, stream, *said in severities_and_texts(log)]


def _said(severity: Any, text: Any) -> str:
    return f"{enum_name('MAV_SEVERITY', severity)}: {text}"


def severities_and_texts(log: Log) -> list[tuple[float, Stream, int, str]]:
    """A long text that came in chunks is joined."""
    events: list[tuple[float, Stream, int, str]] = []
    for stream in _of_type(log, "STATUSTEXT"):
        t_s, texts = log.series(stream, "text")
        others = (log.series(stream, name)[1].tolist() for name in ("severity", "id", "chunk_seq"))
        begun: dict[int, int] = {}
        for at_s, text, severity, text_id, chunk in zip(t_s.tolist(), texts, *others, strict=True):
            if text_id and chunk and text_id in begun:
                began_s, _, severity, so_far = events[begun[text_id]]
                events[begun[text_id]] = (began_s, stream, severity, so_far + text)
            else:
                begun[text_id] = len(events)
                events.append((at_s, stream, severity, str(text)))
    return sorted(events, key=lambda event: event[0])


def _of_type(log: Log, message_type: str) -> list[Stream]:
    return [stream for stream in log.streams if stream.type == message_type]
