"""A user's controller file, in flight and at fault."""

import contextlib
import re
import subprocess
import sys
import time

import numpy as np
import pytest

import hilpilot
from boards.bundler.bundle import build_bundle
from boards.bundler.controller_file import ControllerFile
from boards.bundler.description import declared
from boards.bundler.vehicles import vehicle_names
from boards.launch import open_target
from firmware.link import wire
from hil.flight.plan import Plan
from hil.scenario.options import Options
from hilpilot.flight import Flight
from tests.boards.rack import need_image, need_micropython
from tests.flights.support import ALOFT, accepted, failures, flying, said, write
from tests.hilpilot.test_commands import ROOT, run

SLIDING_MODE, WEAVE = ROOT / "examples/sliding_mode.py", ROOT / "examples/weave.py"
HEAD = "from hilpilot import Controller\ncontroller = Controller()\n"
QUAD = 'aircraft = "quad"\n[start]\nheight_m = 30\n'
TARGETS = ["python", "micropython"]


@pytest.fixture(params=TARGETS)
def target(request):
    if request.param == "micropython":
        need_micropython()
    return request.param


def file_of(folder, text):
    (folder / "mine.py").write_text(HEAD + text)
    return folder / "mine.py"


def documented(heading):
    page = (ROOT / "docs/controllers.md").read_text("utf-8")
    return re.search(rf"## {heading}\n.*?```python\n(.*?)```", page, re.DOTALL)[1]


def test_the_page_s_first_controller_flies_the_circuit(tmp_path, target, request):
    if target != "python" and not request.config.getoption("seeds"):
        pytest.skip("a whole circuit on micropython needs --seeds")
    text = documented("Replace a loop")
    (tmp_path / "roll.py").write_text(text)
    result = hilpilot.fly("circuit", controller=tmp_path / "roll.py", target=target)
    assert len(text.splitlines()) < 40
    assert text in SLIDING_MODE.read_text()
    assert (result.outcome, failures(result)) == ("landed", [])
    assert result.checks[-1].name == "controller"


@pytest.mark.parametrize("where", ["python", "pico-emu"])
def test_it_lands_from_a_short_final(where):
    if where == "pico-emu":
        need_image(where)
    result = hilpilot.fly("short-final", controller=SLIDING_MODE, target=where)
    assert failures(result) == []
    assert result.touchdown.sink_mps < 1 and abs(result.touchdown.lateral_m) < 2


def test_a_law_moves_the_surface_and_its_numbers_reach_the_ground(tmp_path, target):
    with flying(tmp_path, settle_s=0, controller=SLIDING_MODE, target=target) as flight:
        vehicle = flight.vehicle
        assert vehicle.description.params[-1].help == "A narrow boundary layer chatters."
        flight.do("set", "SLIDE_SLOPE", 3)
        flight.do("heading_deg", 80)
        flight.run(4)
        assert flight.read("bank_deg") == pytest.approx(30, abs=3)
        assert abs(vehicle.readouts["SLIDE_MISS"]) < 0.5
        box = flight.blackbox()
        assert np.array_equal(box.trace("ROLL.p"), box.trace("outputs.aileron"))
        flight.do("set", "CTL_ENABLE", 0)
        flight.run(1)
        assert flight.blackbox().trace("ROLL.d")[1][-1] != 0


def test_a_test_signal_goes_through_a_law(tmp_path):
    with flying(tmp_path, settle_s=10, controller=SLIDING_MODE) as flight:
        before_deg = flight.read("bank_deg")
        accepted(flight, flight.vehicle.excite_loop("ROLL", wire.EXCITE_STEP, 0.2, 3))
        assert flight.record("bank_deg", 3)[-1] - before_deg == pytest.approx(11.5, abs=2.5)


def test_a_mode_flies_until_another_is_chosen(tmp_path):
    assert documented("Add a mode") in WEAVE.read_text()
    with flying(tmp_path, settle_s=0, controller=WEAVE) as flight:
        flight.do("mode", "weave")
        bank_deg = flight.record("bank_deg", 20)
        assert (flight.vehicle.mode, flight.vehicle.mode_name) == (100, "weave")
        assert bank_deg[[250, 750]] == pytest.approx([20, -20], abs=4)
        assert flight.read("height_m") == pytest.approx(400, abs=8)
        accepted(flight, flight.vehicle.command(20))  # return
        flight.run(0.1)
        assert flight.vehicle.mode_name == "return"
        flight.do("mode", "navigate")
        assert flight.vehicle.mode_name == "navigate"


def test_the_page_s_whole_vehicle_flies_until_a_failsafe(tmp_path):
    path = file_of(tmp_path, documented("Take the whole vehicle"))
    with flying(tmp_path, ALOFT + "heading_deg = 170", settle_s=0, controller=path) as flight:
        flight.do("heading_deg", 80)
        assert np.abs(flight.record("bank_deg", 15)).max() < 5
        assert flight.rig.outputs[3] == pytest.approx(0.7)
        flight.do("fail", "link")
        flight.run(12)
        assert wire.CONTROLLER_OFF in said(flight)
        assert abs(flight.read("bank_deg")) > 20
        assert flight.rig.outputs[3] != pytest.approx(0.7)


FAULTY = """
import sys
def helper(state):
    return 1 / 0
@controller.loop("PITCH")
def pitch(loop, state, dt):
    if FAULT.value == 1:
        helper(state)
    if FAULT.value == 2:
        sys.exit()
    return {3: float("nan"), 4: float("inf"), 5: None, 6: 1j}.get(FAULT.value, 3 * loop.error)
@controller.vehicle
def fly(craft, state, dt):
    craft.set("rudder", float("nan") if FAULT.value == 7 else 0)
    craft.hold("RULL" if FAULT.value == 8 else "ROLL", 0.1)
    NOTE.value = "no number"
FAULT = controller.param("FAULT", 0, 0, 9)
NOTE = controller.readout("NOTE")
"""


def test_each_fault_names_its_line_and_the_built_in_flies_on(tmp_path, target):
    wanted = [
        (6, "ZeroDivisionError"),
        (12, "SystemExit"),
        (13, "the output is nan"),
        (13, "the output is inf"),
        (13, "the output is None"),
        (13, "the output is 1j"),
        (16, "rudder is nan"),
        (17, "no loop 'RULL'"),
    ]
    with flying(
        tmp_path, settle_s=0, controller=file_of(tmp_path, FAULTY), target=target
    ) as flight:
        for fault, (line, words) in enumerate(wanted, 1):
            flight.run(0.3)
            heard = len(said(flight))
            flight.do("set", "FAULT", fault)
            flight.run(0.3)
            where, why, *_, handover = said(flight)[heard:]
            assert where == f"Controller failed: mine.py, line {line}"
            assert words in why
            assert (handover, flight.vehicle.params["CTL_ENABLE"]) == (wire.CONTROLLER_OFF, 0)
            flight.do("set", "FAULT", 0)
            flight.do("set", "CTL_ENABLE", 1)
        assert flight.read("height_m") == pytest.approx(400, abs=10)
    assert dict(failures(flight.result()))["controller"].startswith("mine.py, line 6: ZeroDiv")


@pytest.mark.parametrize(
    ("start", "text"),
    [
        (ALOFT, "craft.set('aileron', 0.4); craft.set('elevator', -0.2); 1 / (craft.t_s < 2)"),
        (QUAD, "craft.set('motor1', 0); 1 / (craft.t_s < 0.4)"),
    ],
    ids=["plane", "quad"],
)
def test_the_built_in_recovers_from_where_a_failure_leaves_it(tmp_path, start, text):
    path = file_of(tmp_path, f"@controller.vehicle\ndef fly(craft, state, dt):\n    {text}\n")
    with flying(tmp_path, start, settle_s=0, controller=path) as flight:
        height_m = flight.read("height_m")
        assert np.abs(flight.record("bank_deg", 3)).max() > 25
        flight.run(25 if start == ALOFT else 6)
        assert not flight.outcome
        assert abs(flight.read("bank_deg")) < 8
        assert flight.read("height_m") == pytest.approx(height_m, rel=0.04)


def test_a_second_flight_forgets_the_first_and_print_is_a_status_text(tmp_path, target):
    path = file_of(
        tmp_path,
        "from micropython import const\nruns = const(0)\nseen = []\n"
        "@controller.loop('ROLL')\ndef roll(loop, state, dt):\n"
        "    seen.append(dt)\n    print('run', len(seen), loop.starting)\n"
        "    return 0.01 * len(seen) + round(sum(seen), 3)\n",
    )
    with contextlib.closing(open_target(target, controller=path)) as firmware:
        for _ in range(2):
            with Flight(Plan(write(tmp_path, ALOFT), Options()), firmware) as flight:
                flight.run(0.2)
            assert said(flight)[2:] == ["run 1 True", "run 6 False"]
            assert flight.rig.outputs[0] == pytest.approx(0.1 + 0.2)


def test_files_in_the_user_s_folder_do_not_stand_in_for_micropython_s_own(tmp_path, monkeypatch):
    need_micropython()
    (tmp_path / "time.py").write_text("raise ValueError")
    monkeypatch.chdir(tmp_path)
    with flying(tmp_path, settle_s=0.1, target="micropython", storage="kept") as flight:
        assert flight.vehicle.phase == "navigate"
    assert (tmp_path / "kept").is_dir()


def test_an_import_that_a_board_lacks_is_a_failure_with_its_line(tmp_path):
    need_micropython()
    path = file_of(tmp_path, "import numpy\n@controller.vehicle\ndef fly(a, b, c): pass\n")
    with flying(tmp_path, settle_s=0.1, controller=path, target="micropython") as flight:
        assert flight.vehicle.phase == "navigate"
    assert "line 3: ImportError" in dict(failures(flight.result()))["controller"]


LAW = "def law(loop, state, dt): return 0\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def broken(:\n", "line 3: SyntaxError"),
        ("\nimport nowhere\n", "line 4: ModuleNotFoundError"),
        ("", "flies nothing"),
        ("other = Controller()\n", "must make one controller"),
        (
            f"@controller.loop('roll')\n{LAW}",
            "line 3: this vehicle has no loop 'roll'. Did you mean 'ROLL'?",
        ),
        (f"@controller.loop('ROLL')\n{LAW}" * 2, "line 5: ROLL has a function already"),
        (f"@controller.loop\n{LAW}", "flies nothing"),
        ("@controller.loop('ROLL')\ndef law(error): return 0\n", "must take (loop, state, dt)"),
        (f"@controller.mode('mine', base='cruise')\n{LAW}", "line 3: this vehicle has no mode"),
        (f"@controller.mode('loiter', base='navigate')\n{LAW}", "there is a mode loiter already"),
        ("controller.param('ROLL_P', 1, 0, 2)", "line 3: there is a param ROLL_P already"),
        ("controller.param('gain', 1, 0, 2)", "16 capitals"),
        ("controller.param('GAIN', 3, 0, 2)", "the default 3 is outside 0 to 2"),
        ("controller.param('GAIN', 1, 0, 1e99)", "line 3"),
        ("for n in range(51): controller.param('P%d' % n, 0, 0, 1)", "may have 50 params"),
        ("for n in range(58): controller.readout('R%d' % n)", "more readouts"),
        ("#" * 100_000, "limit of 100 KB"),
        ("\0", "not UTF-8"),
    ],
    ids=lambda value: re.sub(r"\W+", "-", value)[:24],
)
@pytest.mark.parametrize("command", ["fly", "flash"])
def test_a_mistake_in_the_file_is_refused_with_its_line(tmp_path, command, text, words):
    done = run(command, "--controller", file_of(tmp_path, text))
    assert (done.exit_code, words in done.output, "mine.py" in done.output) == (2, True, True), (
        done.output
    )


def test_a_file_saved_on_windows_is_the_same_controller(tmp_path):
    path = tmp_path / SLIDING_MODE.name
    path.write_bytes(b"\xef\xbb\xbf" + SLIDING_MODE.read_bytes().replace(b"\n", b"\r\n"))
    assert ControllerFile.read(path).sha256 == ControllerFile.read(SLIDING_MODE).sha256


@pytest.mark.parametrize("vehicle", vehicle_names())
def test_every_vehicle_names_its_outputs_and_leaves_the_user_s_mode_numbers_free(vehicle):
    description = declared(vehicle)
    assert description["outputs"]
    assert max(mode["number"] for mode in description["modes"]) < 100


def test_a_bundle_with_none_holds_nothing_of_it():
    assert b"controller" not in build_bundle("plane", "armv6m").code["places.txt"]


ENDLESS = "@controller.loop('ROLL')\ndef roll(*_):\n    while True: pass\n"


@pytest.mark.parametrize(("text", "code", "line"), [(ENDLESS, 3, 5), ("while True: pass", 2, 3)])
def test_an_endless_loop_ends_with_its_line(tmp_path, monkeypatch, text, code, line):
    monkeypatch.setattr("boards.bundler.watchdog.PATIENCE_S", 1.0)
    outcome = run("fly", "holds", "--controller", file_of(tmp_path, text), "--out", tmp_path)
    assert outcome.exit_code == code
    assert f"mine.py, line {line}: the controller does not return" in outcome.stderr


def test_an_endless_loop_does_not_outlive_sigterm(tmp_path):
    hanging = tmp_path / "hanging"
    text = ENDLESS.replace("while", f"open({str(hanging)!r}, 'w').close()\n    while")
    flags = ["fly", "holds", "--controller", file_of(tmp_path, text)]
    with subprocess.Popen([sys.executable, "-m", "hilpilot", *flags]) as process:
        try:
            while process.poll() is None and not hanging.exists():
                time.sleep(0.05)
            process.terminate()
            assert process.wait(60) in (1, 3)  # stopped, or found hanging
        finally:
            process.kill()
