"""Every Python example in the manual runs as it is written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import hilpilot
from groundstation.client.files.missions import write_mission
from groundstation.client.files.params import write_params
from hil.flight.record import download_blackboxes, write_files
from tests.peers.conftest import start_sim  # noqa: F401
from tests.test_docs import PAGES, ROOT

EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Those that the examples open."""
    folder = tmp_path_factory.mktemp("manual")
    with hilpilot.start("holds", out=folder / "out") as flight:
        flight.write_files = write_files
        flight.run(21)
        download_blackboxes(flight)
    (folder / "flight.tlog").symlink_to(flight.log_path)
    (folder / "weave.py").symlink_to(ROOT / "examples/weave.py")
    write_mission(folder / "circuit.waypoints", flight.plan.mission)
    write_params(folder / "tuned.param", {"ROLL_P": 2})
    return folder


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_runs(code, files, monkeypatch, request):
    monkeypatch.chdir(files)
    if "@controller." in code:
        _fly_controller(code)
    elif code.startswith("def test_"):
        Path("test_example.py").write_text(code)
        subprocess.run([sys.executable, "-m", "pytest", "-q", "test_example.py"], check=True)
    elif "mavsdk" in code:
        pytest.importorskip("mavsdk")
        sim = request.getfixturevalue("start_sim")("--speed", "60")
        script = code.replace("14550", str(sim.port))
        subprocess.run([sys.executable, "-c", script], check=True, timeout=300)
        assert sim.stop()["touchdown"]
    else:
        exec(code, {})


def _fly_controller(code):
    if "Controller()" not in code:
        code = "from hilpilot import Controller\ncontroller = Controller()\n" + code
    Path("mine.py").write_text(code)
    with hilpilot.start("holds", controller="mine.py", scripted=False) as flight:
        for mode in re.findall(r'controller\.mode\("(\w+)"', code):
            flight.do("mode", mode)
        flight.run(5)
        assert (flight.vehicle.params["CTL_ENABLE"], flight.outcome) == (1, "")
