"""What survives a restart, a power cut and a change of firmware."""

import shutil
import struct
from pathlib import Path

import pytest

import hilpilot
from firmware.storage import Slots
from groundstation.client.protocol.framing import mavlink
from tests.firmware.link.bench import SCRIPT, TARGETS, bench_on, of_kind, texts, waypoints

SAMPLES = Path(__file__).with_name("stored_format_1")
STORE = mavlink.MAV_CMD_PREFLIGHT_STORAGE


@pytest.fixture(scope="module")
def default():
    with bench_on() as bench:
        return {name: bench.get(name) for name in ("ROLL_P", "PITCH_P", "RETURN_HEIGHT")}


def store_params(folder, *pairs, version=1):
    data = b"".join(struct.pack("<16sf", name.encode(), value) for name, value in pairs)
    Slots(str(folder / "params"), version).save(data)


@pytest.mark.parametrize("target", TARGETS)
def test_what_a_ground_station_sets_survives_a_power_cut_and_the_scripts_does_not(
    target, tmp_path, default
):
    with bench_on(target, tmp_path) as bench:
        bench.set("ROLL_P", 1.25)
        bench.upload(waypoints(5))
        bench.set("ROLL_P", 4, SCRIPT)
        bench.set("PITCH_P", 4, SCRIPT)
        bench.upload(waypoints(2, 50), SCRIPT)
        bench.run(0.3)
        assert (bench.get("ROLL_P"), bench.mission()) == (4, waypoints(2, 50))
    with bench_on(target, tmp_path) as bench:
        assert (bench.get("ROLL_P"), bench.get("PITCH_P")) == (1.25, default["PITCH_P"])
        assert bench.mission() == waypoints(5)


def test_a_flight_of_the_scenarios_operator_stores_nothing(tmp_path):
    with hilpilot.start(storage=tmp_path, set={"ROLL_P": 1.5}) as flight:
        assert not flight.wait(flight.vehicle.set_param("PITCH_P", 2)).error
        flight.run(0.5)
    assert {path.name for path in tmp_path.iterdir()} == {"hilpilot.json", "answers.bin"}


def test_a_change_in_flight_is_written_on_disarming_or_at_the_next_reset(tmp_path):
    with bench_on(storage=tmp_path) as bench:
        for value, end in ((1.25, lambda: (bench.arm(False), bench.run(0.3))), (1.5, bench.reset)):
            before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
            bench.fly()
            bench.set("ROLL_P", value)
            bench.run(1)
            assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
            end()
            with bench_on(storage=tmp_path) as restarted:
                assert restarted.get("ROLL_P") == value


@pytest.mark.parametrize("saves_before", [0, 1, 2, 3])
@pytest.mark.parametrize("truncates", [True, False])
def test_a_power_cut_at_any_byte_of_a_save_leaves_the_old_set_or_the_new(
    tmp_path, saves_before, truncates
):
    path, old, new = str(tmp_path / "params"), None, b"the new set, which is longer"
    slots = Slots(path, 1)
    for number in range(saves_before):
        slots.save(old := b"set %d" % number)
    written = tmp_path / f"params.{(saves_before + 1) % 2}"
    was = written.read_bytes() if written.exists() else b""
    slots.save(new)
    whole = written.read_bytes()
    for cut in range(len(whole) + 1):
        written.write_bytes(whole[:cut] + (b"" if truncates else was[cut:]))
        restarted = Slots(path, 1)
        assert restarted.load() == (new if cut == len(whole) else old)
        if cut < len(whole):  # the next save must not go over the only good copy
            restarted.save(b"later")
            assert b"later" in written.read_bytes()


def test_a_flipped_bit_anywhere_falls_back_to_the_set_before(tmp_path):
    slots = Slots(str(tmp_path / "params"), 1)
    slots.save(b"old")
    slots.save(b"new")
    whole = (tmp_path / "params.0").read_bytes()
    for at in range(len(whole)):
        (tmp_path / "params.0").write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        assert Slots(str(tmp_path / "params"), 1).load() == b"old"


@pytest.mark.parametrize("target", TARGETS)
def test_a_gain_that_could_not_be_stored_is_reported_and_stored_once_it_can_be(target, tmp_path):
    obstacle = tmp_path / "params.1"
    obstacle.mkdir()
    with bench_on(target, tmp_path) as bench:
        bench.set("ROLL_P", 1.25)
        (report,) = of_kind(bench.run(2), "STATUSTEXT")
        assert report.text.startswith("Parameters not stored: error ")
        assert report.severity == mavlink.MAV_SEVERITY_ERROR
        assert bench.get("ROLL_P") == 1.25
        assert bench.command(STORE, 1)[0] == mavlink.MAV_RESULT_DENIED
        obstacle.rmdir()
        assert bench.command(STORE, 1)[0] == mavlink.MAV_RESULT_ACCEPTED
        bench.reset()
        assert bench.get("ROLL_P") == 1.25


def test_a_mission_that_could_not_be_stored_is_reported(tmp_path):
    (tmp_path / "mission.1").mkdir()
    with bench_on(storage=tmp_path) as bench:
        bench.upload(waypoints(2))
        assert [text.partition(":")[0] for text in texts(bench.run(2))] == ["Mission not stored"]


@pytest.mark.parametrize("target", TARGETS)
def test_a_set_with_names_since_added_or_removed_loads_the_rest_and_says_so(
    target, tmp_path, default
):
    store_params(tmp_path, ("GONE", 3), ("ROLL_P", 1.25), ("PITCH_P", -7))
    with bench_on(target, tmp_path) as bench:
        assert texts(bench.greeting)[-1] == "2 stored params unused: GONE PITCH_P"
        assert {name: bench.get(name) for name in default} == default | {"ROLL_P": 1.25}
        bench.set("RETURN_HEIGHT", 175)
        bench.command(STORE, 1)
    assert b"GONE" in Slots(str(tmp_path / "params"), 1).load()  # for the firmware that knew it


def test_a_later_format_is_left_alone_and_reported(tmp_path, default):
    store_params(tmp_path, ("ROLL_P", 1.25), version=2)
    with bench_on(storage=tmp_path) as bench:
        assert texts(bench.greeting)[-1] == "Stored parameters: format 2 is too new"
        assert bench.get("ROLL_P") == default["ROLL_P"]
        bench.command(STORE, 1)
    assert Slots(str(tmp_path / "params"), 2).load().startswith(b"ROLL_P")


def test_the_defaults_come_back_for_good_on_command(tmp_path, default):
    store_params(tmp_path, ("GONE", 3), ("ROLL_P", 1.25))
    with bench_on(storage=tmp_path) as bench:
        assert bench.command(STORE, 2)[0] == mavlink.MAV_RESULT_ACCEPTED
        assert texts(bench.reset()) == []
        assert bench.get("ROLL_P") == default["ROLL_P"]


def test_a_stored_value_that_is_the_firmwares_default_stands_over_the_aircrafts(tmp_path, default):
    store_params(tmp_path, ("ROLL_P", default["ROLL_P"]))
    with hilpilot.start(aircraft="wing", storage=tmp_path) as flight:
        assert flight.vehicle.params["ROLL_P"] == default["ROLL_P"]
    with hilpilot.start(aircraft="wing") as flight:
        assert flight.vehicle.params["ROLL_P"] != default["ROLL_P"]


def test_a_stored_system_id_is_followed_by_the_next_flight(tmp_path):
    store_params(tmp_path, ("SYSID_THISMAV", 42))
    with hilpilot.start(storage=tmp_path) as flight:
        flight.run_until("airspeed_kt > 10", 30)
        assert flight.vehicle.latest("HEARTBEAT").get_srcSystem() == 42


@pytest.mark.parametrize("target", TARGETS)
def test_files_of_format_1_still_load(target, tmp_path):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    with bench_on(target, tmp_path) as bench:
        assert texts(bench.greeting) == []
        assert (bench.get("ROLL_P"), bench.get("RETURN_HEIGHT")) == (1.25, 175)
        places = [(item["command"], item["x"], item["y"], item["z"]) for item in bench.mission()]
        assert places == [(22, 0, 0, 60), (177, 0, 0, 0), (21, -353600001, 1491600002, 0)]
        (jump,) = bench.tell("MISSION_REQUEST_INT", seq=1)
        assert (jump.param1, jump.param2, jump.frame, jump.autocontinue) == (2, -1, 2, 1)
