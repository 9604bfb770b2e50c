"""The Python API, and the pytest fixture as another repository meets it."""

import os
import re
import shutil
import subprocess
import sys

import pytest

import hilpilot
from tests.flights.support import ALOFT, flying
from tests.hilpilot.test_commands import ROOT

FAILING = """
def test_check(hilpilot):
    hilpilot.fly("short.toml")

def test_unchecked(hilpilot):
    assert not hilpilot.fly("short.toml", check=False).passed

def test_controller(hilpilot):
    hilpilot.start("holds", controller="broken.py").run(5)

def test_crash(hilpilot):
    flight = hilpilot.start("low.toml", scripted=False)
    flight.do("mode", "manual")
    flight.do("sticks", pitch=-1)
    flight.run(10)

def test_misspelt(hilpilot):
    hilpilot.fly("circut")

def test_with_no_flight():
    pass
"""


def pytest_in(folder, *arguments):
    """With this plugin alone, whether or not the package is installed."""
    command = [sys.executable, "-m", "pytest", "-p", "hilpilot.pytest_plugin", "-rA", *arguments]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": str(ROOT)}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_the_page_s_test_passes_elsewhere_and_bad_flights_fail_theirs(tmp_path):
    tests = tmp_path / "tests"
    shutil.copytree(ROOT / "examples", tests)
    page = (ROOT / "docs/python.md").read_text("utf-8")
    example = re.search(r"```python\n(def test_.*?)```", page, re.DOTALL)[1]
    assert len(example.splitlines()) <= 10
    (tests / "test_mine.py").write_text(example + FAILING)
    (tests / "short.toml").write_text("duration_s = 0.1\n" + ALOFT)
    (tests / "low.toml").write_text("[start]\nheight_m = 10\n")
    (tests / "broken.py").write_text(
        (tests / "sliding_mode.py").read_text().replace("tanh(", "tan(")
    )
    output = pytest_in(tmp_path, "--hilpilot-target", "python").stdout
    assert "4 failed, 3 passed" in output, output
    assert "did you mean 'circuit'" in output and "datafile.py" not in output
    assert "outcome: timeout, must be landed" in output
    assert "the controller failed at 0.02 s: broken.py, line" in output
    assert "Failed: crashed at" in output
    assert "test_crash[python]" in output and "test_with_no_flight[" not in output


def test_a_test_s_files_are_kept_on_request(tmp_path):
    text = "def test_it(hilpilot):\n    hilpilot.start('holds').run(0.1)\n"
    (tmp_path / "test_mine.py").write_text(text)
    assert pytest_in(tmp_path, "--hilpilot-out", "out").returncode == 0
    kept = {path.name for path in (tmp_path / "out/test_mine.py-test_it").iterdir()}
    assert kept == {"flight.tlog", "result.json", "report.html", "blackbox.ulg"}


def test_the_plugin_loads_nothing_heavy():
    code = "import sys, pytest; old = {*sys.modules}; import hilpilot.pytest_plugin\n"
    code += "print(*{name.split('.')[0] for name in {*sys.modules} - old})"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    foreign = set(loaded.stdout.split()) - set(sys.stdlib_module_names)
    assert "hilpilot" in foreign <= {"hilpilot", "boards", "firmware", "groundstation"}


def test_do_waits_to_arm_and_raises_a_refusal():
    with hilpilot.start(scripted=False) as flight:
        flight.do("mode", "takeoff")
        flight.do("arm")
        assert flight.vehicle.armed and 1 < flight.t_s < 5
        with pytest.raises(hilpilot.Refused, match="needs the aircraft in the air"):
            flight.do("mode", "loiter")
        flight.do("weather", wind_kt=5)
        assert flight.world.weather.wind_kt == 5


def test_a_wrong_order_is_named(tmp_path):
    with flying(tmp_path, settle_s=0) as flight:
        for arguments, values, words in [
            (["heding_deg", 80], {}, "did you mean 'heading_deg'"),
            (["heading_deg"], {}, "needs 'value'"),
            (["heading_deg", float("nan")], {}, "value"),
            (["mode", "loitre"], {}, "did you mean 'loiter'"),
            (["sticks"], {"rol": 1}, "did you mean 'roll'"),
            (["weather"], {"wind": 1}, "wind"),
            (["fail", "gsp"], {}, "gsp"),
        ]:
            with pytest.raises(hilpilot.InputError, match=words):
                flight.do(*arguments, **values)
        assert flight.t_s == 0


def test_a_run_stops_at_a_crash_and_the_wreck_lies_still(tmp_path):
    with flying(tmp_path, ALOFT) as flight:
        flight.do("mode", "manual")
        flight.do("sticks", pitch=-1, throttle=1)
        flight.run(600)
        crash_s, wreck = flight.t_s, flight.truth
        assert (flight.outcome, crash_s < 60) == ("crashed", True)
        assert len(flight.record("height_m", 5)) == 0
        with pytest.raises(TimeoutError, match="before the crash"):
            flight.run_until("height_m > 1000")
        assert not flight.wait(flight.vehicle.disarm(force=True)).error
        assert flight.truth == wreck
