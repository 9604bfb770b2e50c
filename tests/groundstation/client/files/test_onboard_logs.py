"""ArduPilot's `.bin` and any `.ulg`: reading, `hilpilot log`, and the clock of a recording."""

import random
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from pymavlink.DFReader import DFReader_binary

from firmware.link import wire
from groundstation.client.blackbox import Recording, Topic
from groundstation.client.files.dataflash import read_dataflash
from groundstation.client.files.tlog import TlogWriter
from groundstation.client.files.ulog import write_ulog
from groundstation.client.logs.events import bands, marks
from groundstation.client.logs.fields import onboard_fields
from groundstation.client.logs.opening import open_replay
from groundstation.client.protocol.framing import Packet, encode, mavlink
from groundstation.client.units import AVIATION
from groundstation.errors import InputError
from hilpilot.cli import main
from tests.groundstation.frames import heartbeat, text
from tests.groundstation.onboard_logs import write_bin

REAL = Path(__file__).parents[5] / "shared/samples/flights/quad-arducopter-3.3.bin"


def log_command(*words):
    return CliRunner().invoke(main, ["log", *map(str, words)])


def write_px4(path):
    t_s, ones = np.arange(50) / 10 + 100, np.ones(50, np.float32)
    half = np.radians(30) / 2
    turn = dict(
        zip(
            ("q_0_", "q_1_", "q_2_", "q_3_"),
            np.outer([np.cos(half), np.sin(half), 0, 0], ones),
            strict=True,
        )
    )
    states = {"nav_state": np.repeat([2, 5], 25).astype(np.int16)}
    write_ulog(
        path,
        Recording({"vehicle_attitude": Topic(t_s, turn), "vehicle_status": Topic(t_s, states)}),
    )
    fields = b"".join(b"double q_%d_;" % n for n in range(4))
    padded = b"double[4] q;".rjust(len(fields), b";")  # our writer has no arrays
    path.write_bytes(path.read_bytes().replace(fields, padded))
    return path


def test_a_bin_gives_scaled_columns_with_units_and_a_topic_for_each_sensor(tmp_path):
    log = read_dataflash(write_bin(tmp_path / "a.bin"))
    assert (log.vehicle, log.params, log.damaged_bytes) == ("ArduPlane", {"TRIM": 1.5}, 0)
    assert log.trace("ATT.Roll")[1].tolist() == [-12.5] * 100
    assert log.trace("GPS.Lat")[0][[0, -1]].tolist() == [10, 19.9]
    assert (log.trace("RFND.Dist")[1][0], log.trace("RFND_1.Dist")[1][0]) == (100, 101)
    assert (log.units["ATT.Roll"], log.units["RFND_1.Dist"]) == ("deg", "cm")


@pytest.mark.skipif(not REAL.exists(), reason="the sample from ArduCopter is not here")
def test_a_real_log_reads_as_pymavlink_reads_it():
    log = read_dataflash(REAL)
    with DFReader_binary(str(REAL)) as reader:
        theirs = list(iter(lambda: reader.recv_match(type=["GPS", "ATT", "CTUN"]), None))
    for name in ("GPS", "ATT", "CTUN"):
        for column, values in log.topics[name].columns.items():
            wanted = [getattr(each, column) for each in theirs if each.get_type() == name]
            assert values.tolist() == pytest.approx(wanted, rel=1e-12), column


def test_damage_costs_only_the_messages_beside_it(tmp_path):
    whole = write_bin(path := tmp_path / "a.bin").read_bytes()
    path.write_bytes(whole[:4000] + bytes(7) + whole[4000:-5])
    log = read_dataflash(path)
    assert len(log.topics["ATT"].t_s) >= 99 and 7 < log.damaged_bytes < 60
    assert set(log.trace("ATT.Roll")[1]) == {-12.5}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("write", [write_bin, write_px4])
def test_any_damage_gives_a_log_that_plots_or_a_refusal(tmp_path, write):
    sound, luck, opened = write(path := tmp_path / "log").read_bytes(), random.Random(0), 0
    for _ in range(60):
        data = bytearray(sound[: luck.randrange(len(sound) // 2, len(sound))])
        for _ in range(luck.choice([1, 10, 100])):
            data[luck.randrange(8, len(data))] = luck.randrange(256)
        path.write_bytes(data)
        try:
            replay = open_replay(path)
        except InputError:
            continue
        opened += 1
        assert len(replay.log) < 500, "a damaged time must not stretch it over an empty hour"
        assert all(start_s <= end_s for start_s, end_s, _ in bands(replay))
        for fields in onboard_fields(replay.onboard).values():
            assert all((np.diff(field.read(replay)[0]) >= 0).all() for field in fields)
    assert opened > 15


def test_a_px4_log_gets_angles_and_named_modes(tmp_path):
    replay = open_replay(write_px4(tmp_path / "a.ulg"))
    fields = {f.caption: f for each in onboard_fields(replay.onboard).values() for f in each}
    roll = fields["attitude.roll"]
    assert roll.read(replay)[1][0] * roll.shown_in(AVIATION).per_si == pytest.approx(30)
    assert bands(replay) == [(100, 102.5, "position"), (102.5, 104.9, "return")]


def test_a_replay_has_the_mode_of_the_moment(tmp_path):
    replay = open_replay(write_bin(tmp_path / "a.bin"))
    for t_s, mode in ((16, "auto"), (11, "manual")):
        replay.seek(t_s)
        assert replay.station.selected.mode_name == mode


@pytest.mark.parametrize("zero_s", [0, 1_700_000_000])
def test_a_log_opens_where_its_flight_is_on_any_clock(tmp_path, zero_s):
    t_s = zero_s + np.array([1, *np.arange(100, 120, 0.0625), 1200])
    topics = {"BARO": Topic(t_s, {"Alt": t_s})}
    write_ulog(tmp_path / "a.ulg", Recording(topics, texts=[(zero_s + 110, 6, "Takeoff\t")]))
    replay, early_s = open_replay(tmp_path / "a.ulg"), bool(zero_s)
    assert replay.span_s == (100 - early_s, 119.9375 - early_s) and replay.t_s == replay.span_s[0]
    assert [(said.t_s, said.text) for said in marks(replay)] == [(110 - early_s, "Takeoff")]
    assert len(replay.onboard.series("BARO.Alt")[0]) == len(t_s)


def test_our_own_blackbox_names_its_modes(tmp_path):
    status = Topic(np.arange(2.0), {"mode": np.array([10, 7], np.uint16)})
    write_ulog(tmp_path / "a.ulg", Recording({"status": status}, mode_names={10: "mission"}))
    assert [band.mode for band in bands(open_replay(tmp_path / "a.ulg"))] == ["mission", "mode 7"]


def test_the_command_summarises_and_exports(tmp_path):
    said = log_command(path := write_bin(tmp_path / "a.bin")).stdout
    assert "ArduPlane V4.5.0" in said and "15.00 s  auto" in said and "Stall\\x1b[2J" in said
    assert log_command(path, "--csv", tmp_path / "a.csv", "--type", "att").exit_code == 0
    assert (tmp_path / "a.csv").read_text().splitlines()[:2] == [
        "t_s,Roll,Pitch,Yaw",
        "10.0,-12.5,3.0,90.0",
    ]
    log_command(write_px4(tmp_path / "a.ulg"), "--csv", tmp_path / "all")
    assert (tmp_path / "all/vehicle_status.csv").read_text().splitlines()[1] == "100.0,2"


@pytest.mark.parametrize(
    ("name", "words"), [("a.bin", "not an ArduPilot log"), ("a.ulg", "not a ULog")]
)
@pytest.mark.parametrize("content", [b"", b"notes", bytes(100)])
def test_what_is_no_log_is_refused(tmp_path, name, words, content):
    (tmp_path / name).write_bytes(content)
    done = log_command(tmp_path / name)
    assert done.exit_code == 2 and words in done.output


def test_a_recording_of_a_simulator_runs_on_its_clock_through_a_restart(tmp_path):
    def truth(t_s):
        state = mavlink.MAVLink_hil_state_quaternion_message(
            round(t_s * 1e6), [1, 0, 0, 0], *[0] * 14
        )
        return encode(Packet.of(state, wire.RIG_SYSTEM, 1), 0)

    frames = [heartbeat(), truth(5), text("a"), truth(50), truth(0), text("b"), truth(10)]
    with TlogWriter(tmp_path / "a.tlog") as writer:
        for index, frame in enumerate(frames):
            writer.write(1_700_000_000_000_000 + index * 1000, frame)
    replay = open_replay(tmp_path / "a.tlog")
    assert [(said.t_s, said.text) for said in marks(replay)] == [(50, "a"), (60, "b")]
