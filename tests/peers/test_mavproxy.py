"""MAVProxy commands the vehicle, through its console."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest

from boards.bundler.description import declared
from groundstation.client.files.missions import read_mission, write_mission
from hil.flight.plan import Plan
from hil.scenario.options import Options
from tests.firmware.link.bench import patiently

PROGRAM = shutil.which("mavproxy.py", path=sysconfig.get_path("scripts"))
MODULES = "ftp,param,wp,arm,mode,cmdlong"  # not its usual list, whose terrain module downloads

pytestmark = pytest.mark.skipif(not PROGRAM, reason="MAVProxy is missing: pip install MAVProxy")


class Console:
    def __init__(self, folder, port):
        self._output = folder / "console.txt"
        self._seen = 0
        command = [sys.executable, "-u", PROGRAM, f"--master=udpin:127.0.0.1:{port}"]
        command += ["--no-state", f"--default-modules={MODULES}"]
        with self._output.open("wb") as output:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=folder,
                env=os.environ | {"HOME": str(folder)},  # no start-up script of the user's
            )

    def type(self, line):
        self._seen = len(self.text())
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()

    def insist(self, line, pattern, wanted):
        """Type a line until the pattern's group in the answer is the one wanted."""
        for _ in patiently():
            self.type(line)
            if self.expect(pattern)[1] == wanted:
                return

    def text(self):
        return self._output.read_text(errors="replace")

    def expect(self, pattern):
        """In what it has printed since the last line was typed."""
        try:
            found = (re.search(pattern, self.text()[self._seen :]) for _ in patiently())
            return next(filter(None, found))
        except TimeoutError:
            pytest.fail(f"no {pattern!r} in:\n{self.text()}")


def test_it_fetches_parameters_loads_waypoints_and_changes_modes(start_sim, tmp_path):
    mission = Plan("circuit", Options()).mission
    del mission[2]  # so that it is not the one that the simulator starts with
    write_mission(tmp_path / "ours.waypoints", mission)
    sim = start_sim("--speed", "20")
    console = Console(tmp_path, sim.port)
    with console.process:
        try:
            console.expect("online system 1")
            count = int(console.expect(r"Received (\d+) parameters")[1])
            assert count == len(declared("plane")["params"])
            console.type("param set RETURN_HEIGHT 175")
            console.insist("param fetch RETURN_HEIGHT", r"RETURN_HEIGHT = (\d+)", "175")

            console.type("wp load ours.waypoints")
            console.expect(f"Sent all {len(mission)} waypoints")
            console.type("wp save theirs.waypoints")
            console.expect(f"Saved {len(mission)} waypoints")
            saved = read_mission(tmp_path / "theirs.waypoints")
            assert [item.command for item in saved] == [item.command for item in mission]
            latitudes = [item.lat_deg for item in mission]
            assert [item.lat_deg for item in saved] == pytest.approx(latitudes, abs=2e-6)

            console.type("mode TAKEOFF")
            console.expect("TAKEOFF>|Mode TAKEOFF")
            console.insist("arm throttle", r"ARM_DISARM: (\w+)\s", "ACCEPTED")
            console.expect("CRUISE>|Mode CRUISE")
            for mode in ("RTL", "AUTO"):
                console.type(f"mode {mode}")
                console.expect("DO_SET_MODE: ACCEPTED")
            assert "Traceback" not in console.text()
        finally:
            console.process.kill()
    phases = [phase["name"].partition(".")[0] for phase in sim.stop()["phases"]]
    assert list(dict.fromkeys(phases))[:3] == ["takeoff", "navigate", "loiter"]
