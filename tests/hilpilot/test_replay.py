"""Replay: an unchanged firmware differs nowhere, and a changed one is caught at its first tick."""

import json
import socket
from pathlib import Path

import numpy as np
import pytest

import hilpilot
from boards.bundler.vehicles import vehicle_names
from firmware.link import wire
from groundstation.client.files.tlog import Log, Stream, TlogWriter
from groundstation.client.protocol.fence import Fence, Shape
from groundstation.client.protocol.framing import peek
from hil.built_in import DATA
from hil.vehicles.lookup import load_aircraft
from tests.boards.rack import need_image, need_micropython
from tests.flights.support import ALOFT, flying
from tests.hil.rig.test_router import Ground
from tests.hilpilot.test_commands import ROOT, run

RELEASED = Path(__file__).with_name("format_1") / "released.tlog"


def flown(folder, text=ALOFT, seconds=1, **options):
    with flying(folder, text, settle_s=seconds, out=folder, **options):
        pass
    return folder / "flight.tlog"


def counts(result):
    return [(each.ticks, each.differing_ticks, each.largest) for each in result.aircraft]


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """ROLL_P is set in flight too, and TRACK first runs after a second."""
    folder = tmp_path_factory.mktemp("log")
    with flying(folder, settle_s=0.5, out=folder, serial_loss=0.1) as flight:
        flight.do("set", "ROLL_P", 3)
        flight.run(1 - flight.t_s)
        flight.do("mode", "return")
        flight.run(5 - flight.t_s)
    return folder / "flight.tlog"


@pytest.mark.parametrize("target", ["micropython", "pico-emu"])
def test_a_log_differs_nowhere_on_the_target_that_recorded_it(tmp_path, target):
    need_micropython() if target == "micropython" else need_image(target)
    path = flown(tmp_path, target=target)
    assert counts(hilpilot.replay(path, target=target)) == [(51, 0, None)]


@pytest.mark.parametrize("vehicle", vehicle_names())
def test_nor_does_that_of_any_vehicle(tmp_path, vehicle):
    names = [path.stem for path in sorted((DATA / "aircraft").glob("*.toml"))]
    aircraft = next(name for name in names if load_aircraft(name).vehicle == vehicle)
    path = flown(tmp_path, f'aircraft = "{aircraft}"\n[start]\nheight_m = 50\n')
    ((ticks, differing, largest),) = counts(hilpilot.replay(path))
    assert (ticks > 50, differing, largest) == (True, 0, None)


def test_a_changed_gain_is_caught_at_the_tick_where_a_flight_with_it_parts(log, tmp_path):
    with flying(tmp_path, settle_s=0.5, out=tmp_path, set={"TRACK_P": 0.001}) as flight:
        flight.do("set", "ROLL_P", 3)
        flight.run(1 - flight.t_s)
        flight.do("mode", "return")
        flight.run(5 - flight.t_s)
    answers = Stream(1, 1, "HIL_ACTUATOR_CONTROLS")
    old, new = (Log.open(p).series(answers, "controls")[1] for p in (log, flight.log_path))
    tick = int(np.flatnonzero((old != new).any(axis=1))[0])
    channel = np.abs(old - new)[tick].argmax()

    done = run("replay", log, "--set", "TRACK_P=0.001", "--json")
    (found,) = json.loads(done.stdout)["aircraft"]
    first = found["first"]
    assert (done.exit_code, first["tick"], first["t_s"]) == (1, tick, tick / 50)
    assert tick > 50
    assert (first["logged"], first["replayed"]) == (old[tick, channel], new[tick, channel])
    assert found["largest"]["size"] > first["size"]
    assert f"First:   tick {tick} at" in run("replay", log, "--set", "TRACK_P=0.001").output
    assert hilpilot.replay(log, set={"TRACK_P": 0.001}, tolerance=found["largest"]["size"]).passed


def test_a_setting_overrides_the_log_s_own(log, tmp_path):
    assert run("replay", log).output == "System 1, plane on python: none of 251 ticks differ.\n"
    (tmp_path / "as.parm").write_text("ROLL_P 4\n")
    assert hilpilot.replay(log, params=tmp_path / "as.parm").aircraft[0].first.t_s > 0.5


def test_a_controller_must_be_named_again(tmp_path):
    example = ROOT / "examples/sliding_mode.py"
    path = flown(tmp_path, controller=example, set={"SLIDE_SLOPE": 3})
    assert hilpilot.replay(path, controller=example).passed
    (without,) = hilpilot.replay(path).aircraft
    assert without.first.output == "aileron"
    assert without.notes == [
        "This firmware lacks the log's SLIDE_SLOPE.",
        "The log was flown with --controller sliding_mode.py.",
    ]


def test_a_controller_that_fails_in_a_replay_is_named_with_its_line(log, tmp_path):
    text = "from hilpilot import Controller\nc = Controller()\nc.vehicle(lambda c, s, dt: 1 / 0)\n"
    (tmp_path / "mine.py").write_text(text)
    (replayed,) = hilpilot.replay(log, controller=tmp_path / "mine.py").aircraft
    assert replayed.notes == [
        "The controller failed, and the built-in took over: "
        "mine.py, line 3: ZeroDivisionError: division by zero"
    ]


def test_each_of_several_aircraft_gets_its_own_inputs(tmp_path):
    other = "[[others]]\nstart = {along_m = -4000, height_m = 200}\nparams = {PITCH_P = 2}\n"
    path = flown(tmp_path, ALOFT + other)
    assert counts(hilpilot.replay(path)) == [(51, 0, None)] * 2
    changed = hilpilot.replay(path, set="PITCH_P=3")
    assert [each.first is None for each in changed.aircraft] == [False, True]
    (second,) = hilpilot.replay(path, set="PITCH_P=3", system=2).aircraft
    assert (second.system, second.first is None) == (2, False)


def test_a_pause_an_operator_and_what_was_stored_are_replayed(tmp_path):
    def fly(orders):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as port:
            port.bind(("127.0.0.1", 0))
            port.setblocking(False)
            options = {"gcs": port.getsockname(), "storage": tmp_path / "stored", "out": tmp_path}
            with flying(tmp_path, settle_s=0, **options) as flight:
                orders(flight, Ground(port, flight))
        return flight

    def store(flight, ground):
        ground.wait(ground.vehicle.set_param("MAG_DECLINATION", 3))
        ground.wait(ground.vehicle.set_param("PITCH_D", 0.7))
        ground.wait(ground.vehicle.upload_mission(flight.plan.mission[:-1]))
        here = (flight.truth.lat_deg, flight.truth.lon_deg)
        ground.wait(ground.vehicle.upload_fence(Fence((Shape((here,), radius_m=20),))))

    def meddle(flight, ground):
        ground.wait(ground.vehicle.set_mode(10))
        flight.run(0.5)
        ground.wait(ground.rig.set_param("SIM_PAUSE", 1))
        ground.wait(ground.vehicle.set_param("ROLL_P", 2))
        ground.wait(ground.vehicle.set_speed(40))
        ground.wait(ground.rig.set_param("SIM_PAUSE", 0))
        flight.run(0.5)

    fly(store)
    flight = fly(meddle)
    assert len(flight.preflight.notices) == 3
    assert any("fence" in said.text for said in flight.result().messages)
    assert counts(hilpilot.replay(flight.log_path)) == [(round(flight.t_s * 50) + 1, 0, None)]


def test_a_log_of_the_released_version_opens_and_its_loop_ids_are_translated(monkeypatch):
    """It holds a step of 0.1 rad in ROLL, whose id has changed since."""
    # That version began an air start at idle, and the throttle is not what is compared here.
    monkeypatch.setattr("firmware.vehicles.plane.control.cascade._FIRST_TRIM", 0.0)
    (found,) = hilpilot.replay(RELEASED, tolerance=0.2).aircraft
    assert (found.ticks, found.first, found.notes) == (51, None, [])
    monkeypatch.setattr("hil.replay.translation._LOOP_COMMANDS", ())
    (untranslated,) = hilpilot.replay(RELEASED, tolerance=0.2).aircraft
    assert untranslated.first.output == "aileron"


def rewritten(log, path, keep):
    with TlogWriter(path) as writer:
        for t_s, frame in Log.open(log).frames():
            if keep(t_s, peek(frame)):
                writer.write(round(t_s * 1e6), frame)
    return path


@pytest.mark.parametrize("system", [wire.SENSOR_SYSTEM, 1])
def test_a_replay_ends_where_the_log_is_damaged(log, tmp_path, system):
    path = rewritten(log, tmp_path / "gap.tlog", lambda t_s, p: (t_s, p.system) != (2, system))
    (found,) = hilpilot.replay(path).aircraft
    assert (found.ticks, found.first) == (100, None)
    assert found.notes[0].startswith("The log is damaged at 2")


def test_bad_input_is_named(log, tmp_path):
    ground = rewritten(log, tmp_path / "ground.tlog", lambda _, packet: packet.system == 1)
    (tmp_path / "cut.tlog").write_bytes(log.read_bytes()[:2000])
    for arguments, words in [
        ([tmp_path / "missing.tlog"], "cannot read"),
        ([__file__], "not a telemetry log"),
        ([ground], "not a ground station's log"),
        ([tmp_path / "cut.tlog"], "ends, or is damaged"),
        ([log, "--system", "2"], "holds 1, not 2"),
        ([log, "--set", "ROL_P=1"], "did you mean 'ROLL_P'"),
        ([log, "--set", "ROLL_P=99"], "ROLL_P must be 0 to 50"),
        ([log, "--tolerance", "nan"], "--tolerance"),
        ([log, "--target", "pyhton"], "Did you mean 'python'"),
    ]:
        done = run("replay", *arguments)
        assert (done.exit_code, words in done.output) == (2, True), done.output
