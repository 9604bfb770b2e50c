"""Finds the frames in a telemetry log, with numpy across frames.

A record is a big-endian 64-bit time in microseconds, then one MAVLink frame. Every byte that
could start a frame is tried, and the checksum decides, so damage costs only the frames it hits.
numpy releases the interpreter's lock as it works, which keeps a window alive meanwhile.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pymavlink.dialects.v20 import all as mavlink

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]

STAMP_SIZE = 8
PADDING = 300  # zeros after the data, so that a frame's worth can be read from any byte

FRAME = np.dtype(
    [
        ("start", np.int32),
        ("size", np.int16),
        ("header_size", np.uint8),
        ("payload_size", np.uint8),
        ("system", np.uint8),
        ("component", np.uint8),
        ("message_id", np.int32),
    ]
)

_V1, _V2 = mavlink.PROTOCOL_MARKER_V1, mavlink.PROTOCOL_MARKER_V2
_CHUNK = 2_000_000
_SECOND_US = 1_000_000
_DAY_US = 86_400 * _SECOND_US

# By message id. The last entry stands for all larger ids, and -1 for an unknown message.
_CRC_EXTRA = np.full(max(mavlink.mavlink_map) + 2, -1, np.int16)
_CRC_EXTRA[list(mavlink.mavlink_map)] = [m.crc_extra for m in mavlink.mavlink_map.values()]
_FULL_SIZE = np.zeros_like(_CRC_EXTRA)
_FULL_SIZE[list(mavlink.mavlink_map)] = [m.unpacker.size for m in mavlink.mavlink_map.values()]


def _crc_table() -> NDArray[np.uint16]:
    table = np.arange(256, dtype=np.uint16)
    for _ in range(8):
        table = np.where(table & 1, (table >> 1) ^ 0x8408, table >> 1)
    return table


_CRC_TABLE = _crc_table()


@dataclass(frozen=True)
class Index:
    frames: NDArray[Any]  # of FRAME, in the file's order
    time_us: Integers  # never decreasing
    unknown_frames: int
    damaged_bytes: int
    lacks_stamps: bool
    """Most frames follow the one before with no room for a time between them."""


def build_index(data: Bytes, progress: Callable[[float], None]) -> Index:
    """Index `data`, which ends in PADDING zeros."""
    size = len(data) - PADDING
    parts = [np.empty(0, FRAME)]
    end = touching = sound = 0
    for first in range(0, size, _CHUNK):
        found = _candidates(data, first, min(first + _CHUNK, size))
        found = found[_ends(found) <= size]
        found = found[_checksums_hold(data, found)]
        touching += int(np.count_nonzero(found["start"] == np.append(0, _ends(found))[:-1]))
        sound += len(found)
        found = _without_overlaps(found, end)
        end = int(_checked_ends(found[-1:]).max(initial=end))
        parts.append(found)
        progress(first / size)
    frames = np.concatenate(parts)
    stamps = sliding_window_view(data, STAMP_SIZE)[frames["start"] - STAMP_SIZE]
    time_us = np.minimum(stamps.view(">u8")[:, 0], 2**53).astype(np.int64)
    return Index(frames, _steadied(time_us), *_count_gaps(data, frames), 2 * touching > sound)


def _ends(frames: NDArray[Any]) -> Integers:
    ends: Integers = frames["start"].astype(np.int64) + frames["size"]
    return ends


def _checked_ends(frames: NDArray[Any]) -> Integers:
    """Where the checksums end. A signature after one may have lost bytes unnoticed."""
    ends: Integers = frames["start"].astype(np.int64) + frames["header_size"] + 2
    ends += frames["payload_size"]
    return ends


def _candidates(data: Bytes, first: int, last: int) -> NDArray[Any]:
    """The headers of known messages that start within a range of bytes."""
    piece = data[first:last]
    starts = first + np.flatnonzero((piece == _V1) | (piece == _V2))
    byte = sliding_window_view(data, 10)[starts].T.astype(np.int32)
    v2 = byte[0] == _V2
    flags = np.where(v2, byte[2], 0)
    found = np.empty(len(starts), FRAME)
    found["start"] = starts
    found["header_size"] = np.where(v2, 10, 6)
    found["payload_size"] = byte[1]
    found["size"] = found["header_size"] + byte[1] + 2 + 13 * (flags & mavlink.MAVLINK_IFLAG_SIGNED)
    found["system"] = np.where(v2, byte[5], byte[3])
    found["component"] = np.where(v2, byte[6], byte[4])
    found["message_id"] = np.where(v2, byte[7] | byte[8] << 8 | byte[9] << 16, byte[5])
    known = _CRC_EXTRA.take(found["message_id"], mode="clip") >= 0
    known &= v2 | (byte[1] <= _FULL_SIZE.take(found["message_id"], mode="clip"))
    usable: NDArray[Any] = found[known & (flags <= mavlink.MAVLINK_IFLAG_SIGNED)]
    return usable


def _checksums_hold(data: Bytes, frames: NDArray[Any]) -> NDArray[np.bool_]:
    """Runs all the checksums side by side, a byte at a time, longest frames first."""
    covered = frames["header_size"].astype(np.int16) + frames["payload_size"]
    order = np.argsort(-covered, kind="stable")
    covered, starts = covered[order], frames["start"][order].astype(np.intp)
    crc = np.full(len(frames), 0xFFFF, np.uint16)

    def absorb(state: NDArray[np.uint16], byte: Bytes) -> None:
        entry = _CRC_TABLE.take(state.astype(np.uint8) ^ byte)
        state >>= 8
        state ^= entry

    still_running = np.searchsorted(-covered, -np.arange(covered.max(initial=0)))
    for position, count in enumerate(still_running[1:], 1):
        absorb(crc[:count], data[position:].take(starts[:count]))
    absorb(crc, _CRC_EXTRA[frames["message_id"][order]].astype(np.uint8))
    holds = np.empty(len(frames), np.bool_)
    holds[order] = crc == sliding_window_view(data, 2)[starts + covered].view("<u2")[:, 0]
    return holds


def _without_overlaps(frames: NDArray[Any], end: int) -> NDArray[Any]:
    """Drops frames inside others: a payload may carry one, and a checksum may hold by chance."""
    starts, ends = frames["start"] - STAMP_SIZE, _checked_ends(frames)
    if np.all(starts >= np.append(end, ends)[:-1]):
        return frames
    kept = []
    for index, (start, its_end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        if start >= end:
            kept.append(index)
            end = its_end
    return frames[kept]


def _steadied(time_us: Integers) -> Integers:
    """Times that never go back. No checksum covers a stamp, and clocks get reset."""
    if len(time_us) >= 3:
        if not -_SECOND_US < time_us[1] - time_us[0] < _DAY_US:
            time_us[0] = time_us[0] if abs(time_us[2] - time_us[0]) < _DAY_US else time_us[1]
        if time_us[-1] - time_us[-3:-1].max() > _DAY_US:
            time_us[-1] = time_us[-2]
        # A stamp far from the median of its neighbours is damaged; a true leap is followed.
        backward = np.flatnonzero(np.diff(time_us) < -_SECOND_US)
        suspects = np.unique(backward[:, None] + np.arange(-1, 3)).clip(0, len(time_us) - 1)
        around = time_us.take(suspects[:, None] + np.arange(-2, 3), mode="clip")
        median = np.sort(around, axis=1)[:, 2]
        damaged = abs(time_us[suspects] - median) > _SECOND_US
        time_us[suspects[damaged]] = median[damaged]
    steps = np.diff(time_us, prepend=0)
    steps[steps < -_SECOND_US] = 0
    return np.maximum.accumulate(np.cumsum(steps))


def _count_gaps(data: Bytes, frames: NDArray[Any]) -> tuple[int, int]:
    """What lies between the frames: messages of another dialect, and bytes of damage."""
    gap_starts = np.append(0, _ends(frames))
    gap_ends = np.append(frames["start"] - STAMP_SIZE, len(data) - PADDING)
    gaps = gap_ends > gap_starts
    view = data.data
    unknown = damaged = 0
    for at, end in zip(gap_starts[gaps].tolist(), gap_ends[gaps].tolist(), strict=True):
        while 0 < (size := _unknown_record_size(view, at)) <= end - at:
            unknown += 1
            at += size
        damaged += end - at
    return unknown, damaged


def _unknown_record_size(view: memoryview, at: int) -> int:
    header = view[at + STAMP_SIZE : at + STAMP_SIZE + 10]
    if header[0] == _V2 and int.from_bytes(header[7:10], "little") not in mavlink.mavlink_map:
        return STAMP_SIZE + 12 + header[1] + 13 * (header[2] & 1)
    if header[0] == _V1 and header[5] not in mavlink.mavlink_map:
        return STAMP_SIZE + 8 + header[1]
    return 0
