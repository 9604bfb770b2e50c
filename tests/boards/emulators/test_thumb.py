"""The emulator's quick path for common instructions."""

import json
import subprocess
from pathlib import Path

from boards.emulators.pico import rp2040js_folder
from tests.boards.rack import need_image


def test_the_shortcut_runs_every_opcode_as_rp2040js_does_cycles_included():
    need_image("pico-emu")
    command = ["node", Path(__file__).with_name("thumb_trial.mjs")]
    done = subprocess.run(command, cwd=rp2040js_folder(), capture_output=True, check=True)
    found = json.loads(done.stdout)
    assert found["differing"] == []
    assert found["compared"] > 100_000
