import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymavlink.dialects.v20 import all as mavlink

from groundstation.client.files import tlog_index
from groundstation.client.files.tlog import Log, Stream, TlogWriter
from groundstation.errors import InputError

ATTITUDE = Stream(1, 1, "ATTITUDE")
UNIX_US = 1_700_000_000_000_000


def by_hand(message_id, payload, crc_extra, compat_flags=0):
    body = bytes([len(payload), 0, compat_flags, 0, 1, 1]) + message_id.to_bytes(3, "little")
    crc = mavlink.x25crc(body + payload + bytes([crc_extra])).crc
    return b"\xfd" + body + payload + crc.to_bytes(2, "little")


def joined(records):
    return b"".join(time_us.to_bytes(8) + frame for time_us, frame in records)


@pytest.fixture(scope="module")
def flight(pack):
    """Twenty attitudes a tenth of a second apart, in each kind of frame."""
    kinds = [{}, {"v1": True}, {"signed": True}]
    return [
        (n * 100_000, pack("attitude", n, n / 4, 0, 0, 0, 0, n % 2, **kinds[n % 3]))
        for n in range(1, 21)
    ]


def test_the_stored_format_is_a_big_endian_stamp_before_each_frame(record):
    assert record([(258, b"frame")]).read_bytes() == b"\0\0\0\0\0\0\x01\x02frame"


def test_every_kind_of_frame_gives_its_fields(record, flight):
    log = Log.open(record(flight))
    assert (log.streams, len(log), log.damaged_bytes) == ([ATTITUDE], 20, 0)
    assert (log.start_s, log.end_s, log.unix_start_s) == (0.1, 2.0, None)
    t_s, roll = log.series(ATTITUDE, "roll")
    assert t_s.tolist() == [n / 10 for n in range(1, 21)]
    assert roll.tolist() == [n / 4 for n in range(1, 21)]
    assert log.series(ATTITUDE, "yawspeed")[1].tolist() == [1, 0] * 10  # zeros are cut off
    assert log.unit(ATTITUDE, "roll") == "rad"
    assert log.series(Stream(2, 1, "ATTITUDE"), "roll")[1].size == 0


def test_every_field_of_every_message_agrees_with_pymavlink(record):
    chance = random.Random(0)
    records = []
    for kind in mavlink.mavlink_map.values():
        size = chance.choice([kind.unpacker.size, chance.randint(1, kind.unpacker.size)])
        payload = bytes(chance.randrange(32, 127) for _ in range(size))
        records.append((0, by_hand(kind.id, payload, kind.crc_extra, compat_flags=0xC1)))
    log = Log.open(record(records))
    assert len(log.streams) == len(records)
    for stream in log.streams:
        message = log.message(stream, 0)
        for field in log.fields(stream):
            assert log.series(stream, field)[1].tolist() == [getattr(message, field)], stream


def test_senders_and_names_split_streams(record, pack):
    data = [1.0, 2.0] + [0.0] * 56
    frames = [
        pack("debug_float_array", 0, b"ROLL", 3, data),
        pack("debug_float_array", 0, b"ROLL\0junk", 3, data[::-1]),
        pack("named_value_int", 0, b"TEN_LETTER", 7, system=201),
        pack("named_value_int", 0, b"wow", 1, system=201),
    ]
    log = Log.open(record(enumerate(frames)))
    roll = Stream(1, 1, "DEBUG_FLOAT_ARRAY", "ROLL")
    named = [Stream(201, 1, "NAMED_VALUE_INT", name) for name in ("TEN_LETTER", "wow")]
    assert log.streams == [roll, *named]
    assert log.series(roll, "data")[1].tolist() == [data, data[::-1]]
    assert log.series(roll, "data[1]")[1].tolist() == [2, 0]
    for field in ("data[58]", "array_id[0]", "absent"):
        with pytest.raises(KeyError):
            log.series(roll, field)


def test_scrubbing_finds_frames_by_time(record, flight, pack):
    beat = (250_000, pack("heartbeat", 1, 0, 0, 10, 0))
    log = Log.open(record(sorted([*flight, beat])))
    assert [frame for _, frame in log.frames(0.2, 0.4)] == [flight[1][1], beat[1], flight[2][1]]
    assert [m.time_boot_ms for _, m in log.messages(0.2, 0.4, [ATTITUDE])] == [2, 3]
    assert list(log.frames(streams=[])) == []
    assert log.latest(0.05) == {}
    latest = log.latest(0.3)
    assert [(stream.type, t_s) for stream, (t_s, _) in latest.items()] == [
        ("HEARTBEAT", 0.25),
        ("ATTITUDE", 0.3),
    ]
    assert latest[ATTITUDE][1].roll == 0.75


def test_a_cut_at_any_byte_gives_all_that_came_before(saved, flight):
    ends = np.cumsum([8 + len(frame) for _, frame in flight[:4]])
    for size in range(ends[0], ends[-1]):
        log = Log.open(saved(joined(flight)[:size]))
        whole = int((ends <= size).sum())
        assert [frame for _, frame in log.frames()] == [frame for _, frame in flight[:whole]]
        assert log.damaged_bytes == size - ends[whole - 1]


@settings(max_examples=80)
@given(at=st.integers(0, 900), lost=st.integers(0, 60), junk=st.binary(max_size=60))
def test_damage_costs_only_the_records_that_it_touches(tmp_path_factory, flight, at, lost, junk):
    path = tmp_path_factory.getbasetemp() / "damaged.tlog"
    data = joined((UNIX_US + time_us, frame) for time_us, frame in flight)
    path.write_bytes(data[:at] + junk + data[at + lost :])
    log = Log.open(path)
    found = [frame for _, frame in log.frames()]
    for _, frame in flight:
        start = data.index(frame)
        if start + len(frame) <= at or start - 8 >= at + lost:
            assert frame in found
    assert log.end_s - log.start_s < 60


@pytest.mark.parametrize("row", [0, 1, 7, 18, 19])
@pytest.mark.parametrize("stamp", [0, UNIX_US + 10**13, 2**64 - 1])
def test_a_damaged_stamp_does_not_stretch_time(record, flight, row, stamp):
    records = [(UNIX_US + time_us, frame) for time_us, frame in flight]
    records[row] = (stamp, records[row][1])
    log = Log.open(record(records))
    assert log.unix_start_s == pytest.approx(UNIX_US / 1e6, abs=0.31)
    assert log.times(ATTITUDE) == pytest.approx(np.arange(20) / 10, abs=0.21)


def test_time_carries_on_when_the_clock_begins_again(record, flight):
    times = Log.open(record(flight + flight)).times(ATTITUDE)
    assert times[[0, 19, 20, 39]] == pytest.approx([0.1, 2.0, 2.0, 3.9])


def test_a_frame_inside_a_payload_and_an_unknown_message_are_not_streams(record, flight, pack):
    inner = list(joined(flight[:1]).ljust(251, b"\1"))
    frames = [pack("file_transfer_protocol", 0, 1, 1, inner), by_hand(70000, b"abc", 0)]
    log = Log.open(record(enumerate(frames)))
    assert [stream.type for stream in log.streams] == ["FILE_TRANSFER_PROTOCOL"]
    assert (log.unknown_frames, log.damaged_bytes) == (1, 0)


def test_frames_that_straddle_chunks_are_found_and_progress_rises(record, flight, monkeypatch):
    monkeypatch.setattr(tlog_index, "_CHUNK", 37)
    done = []
    assert len(Log.open(record(flight), done.append)) == 20
    assert done == sorted(done)
    assert len(done) > 20
    assert done[-1] == 1


@pytest.mark.parametrize("content", [b"", b"QGC WPL 110\n", b"\xfd" * 5000, b"\xfe" * 5000])
def test_a_file_without_frames_is_refused(saved, content):
    with pytest.raises(InputError, match="not a telemetry log"):
        Log.open(saved(content))


def test_a_missing_file_or_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent"):
        Log.open(tmp_path / "absent.tlog")
    with pytest.raises(InputError, match=r"cannot write .*absent"):
        TlogWriter(tmp_path / "absent" / "flight.tlog")


def test_another_autopilots_log_reads_as_expected(samples):
    for path, expected in samples("tlog"):
        log = Log.open(path)
        assert sum(1 for _ in log.messages()) == int(expected["count"])
        assert (len({stream.type for stream in log.streams}), log.damaged_bytes) == (38, 0)
        assert math.isclose(log.end_s, 185, abs_tol=0.5)
        for field in ("command", "frame"):
            values = np.unique(log.series(Stream(1, 1, "MISSION_ITEM"), field)[1])
            assert ",".join(map(str, values)) == expected[f"{field}s"]
