import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from hil.built_in import built_in
from hilpilot.cli import main

ROOT = Path(__file__).parents[2]


def run(*arguments):
    return CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("fly circiut", "did you mean 'circuit'"),
        ("sim circiut", "did you mean 'circuit'"),
        ("scenarios hold", "did you mean 'holds'"),
        ("fly --aircraft c172", "did you mean 'c172p'"),
        ("fly --target pyhton", "python"),
        ("fly missing.toml", "missing.toml"),
        ("fly --aircraft missing.toml", "missing.toml"),
        ("fly --mission missing.plan", "missing.plan"),
        ("fly --params missing.parm", "missing.parm"),
        ("fly --set ROL_P=1", "did you mean 'ROLL_P'"),
        ("fly --set ROLL_P=1000", "must be 0 to 50"),
        ("fly --set ROLL_P", "ROLL_P=2.5"),
        ("fly --set ROLL_P=nan", "'nan'"),
        ("fly --set ROLL_P=1,5", "'1,5'"),
        ("fly --wind 80", "80/15"),
        ("fly --wind 80/inf", "'inf'"),
        ("fly --wind 400/10", "0 to 360"),
        ("fly --speed nan", "'nan'"),
        ("fly --speed 0", "--speed"),
        ("fly --seed -1", "--seed"),
        ("fly --fail gps", "gps@120"),
        ("fly --fail gsp@10", "did you mean 'gps'"),
        ("fly --fail gps@inf", "'inf'"),
        ("fly --fail engine:drift@3", "leave out"),
        ("fly --fail baro@3 --sensors ideal", "needs --sensors real"),
        ("fly --gcs localhost", "127.0.0.1:14550"),
        ("fly --gcs 127.0.0.1:99999", "the port"),
        ("fly --serial-loss 1", "0 to 0.5"),
        ("fly --turbulence heavy", "moderate"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(arguments, words):
    outcome = run(*arguments.split())
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert words in outcome.stderr


def test_json_is_all_that_a_headless_flight_prints_and_it_needs_no_qt(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "hilpilot", "fly", "rejected-takeoff"]
    done = subprocess.run([*command, "--json", "--out", tmp_path], capture_output=True, text=True)
    assert done.returncode == 0
    assert json.loads(done.stdout) == json.loads((tmp_path / "result.json").read_text())
    assert {path.name for path in tmp_path.iterdir()} == {
        "blackbox.ulg",
        "flight.tlog",
        "report.html",
        "result.json",
    }
    assert "jsbsim" in done.stderr
    assert "PySide6" not in done.stderr


def test_a_failed_check_exits_1():
    outcome = run("fly", "--fail", "engine@8")
    assert outcome.exit_code == 1
    assert "FAIL" in outcome.stdout


def test_a_refused_flight_leaves_an_earlier_log_alone(tmp_path):
    (tmp_path / "flight.tlog").write_bytes(b"earlier")
    assert run("fly", "--set", "NO_SUCH=1", "--out", tmp_path).exit_code == 2
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [("flight.tlog", b"earlier")]


def test_an_out_folder_that_cannot_be_made_exits_2(tmp_path):
    (tmp_path / "file").touch()
    assert run("fly", "--out", tmp_path / "file").exit_code == 2


def test_a_built_in_scenario_can_be_listed_copied_and_flown(tmp_path):
    listed = [line.split()[0] for line in run("scenarios").stdout.splitlines()]
    assert {"circuit", "holds", "go-around", "rejected-takeoff"} <= set(listed)
    assert listed == list(built_in("scenarios"))
    (tmp_path / "mine.toml").write_text(run("scenarios", "rejected-takeoff").stdout)
    copy, original = (
        json.loads(run("fly", name, "--json").stdout)
        for name in (tmp_path / "mine.toml", "rejected-takeoff")
    )
    assert (copy["scenario"], copy["trace_sha256"]) == ("mine", original["trace_sha256"])


def test_the_wheel_holds_all_that_a_flight_needs(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    script = "import hil, hilpilot; print(hil.__file__)\n"
    script += "print(hilpilot.fly('rejected-takeoff', aircraft='trainer', out='out').passed)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path / "site", capture_output=True, text=True
    )
    assert done.stdout.splitlines() == [str(tmp_path / "site" / "hil" / "__init__.py"), "True"]
