"""A campaign that costs little: a few seconds of flight, from a folder of the user's own files."""

import atexit
import os
import shutil
import time

from click.testing import CliRunner

from hil.built_in import built_in
from hil.campaign import journal
from hil.campaign.run import Job, Run
from hil.campaign.spec import Campaign
from hilpilot.cli import main

SCENARIO = """
aircraft = "../hangar/mine.toml"
outcome = "completed"

[start]
height_m = 100

[[timeline]]
at_s = 1.5
do = "end"

[[checks]]
name = "=bank <b>"
signal = "bank_deg"
measure = "deviation"
max = 45
"""
CAMPAIGN = """
scenario = "flights/short hop.toml"
runs = 6
turbulence = "scaled"

[wind]
head_kt = [0, 8]
cross_kt = { mean = 0, sigma = 3, min = -6, max = 6 }

[plant]
mass_pct = [-10, 10]

[set]
ROLL_I = { choices = [0.1, 0.2] }

[[faults]]
what = ["baro", "mag:stuck"]
at_s = [0.2, 1]
runs_pct = 50

[[risks]]
name = "steep"
figure = "=bank <b>"
max = 80
under = 0.01
"""


def users_folder(folder):
    """Gives the campaign file. It names a scenario, and that an aircraft with its own model."""
    stock = built_in("aircraft")["trainer"]
    shutil.copytree(stock.with_suffix(""), folder / "hangar/trainer")
    shutil.copy(stock.with_suffix(".parm"), folder / "hangar")
    shutil.copy(stock, folder / "hangar/mine.toml")
    (folder / "flights").mkdir()
    (folder / "flights/short hop.toml").write_text(SCENARIO)
    (folder / "trial.toml").write_text(CAMPAIGN)
    return folder / "trial.toml"


def hilpilot(*arguments):
    return CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)


def made_up(folder, runs, runs_planned=0, **campaign):
    """A folder as if these had been flown. Each is the fields in which it differs from a pass."""
    spec = Campaign.model_validate(
        {"scenario": "circuit", "runs": runs_planned or len(runs), **campaign}
    )
    heading = journal.Heading(format=1, name="x", version="", campaign=spec, inputs=spec.settings())
    usual = {"drawn": {}, "command": "hilpilot fly", "outcome": "landed", "passed": True}
    with journal.writing(folder, heading, fresh=True) as kept:
        for seed, run in enumerate(runs, spec.seed):
            kept.add(Run(seed=seed, **usual | run))
    return folder


class Deadly(Job):
    """Its first run takes the worker down, as a crash in JSBSim would."""

    def fly(self, seed, on_second=None):
        if seed == 0:
            os._exit(7)
        return super().fly(seed, on_second)


class SlowToLeave(Job):
    """Its worker says when it has begun to exit, and then lingers, as on a busy machine."""

    def fly(self, seed, on_second=None):
        atexit.register(time.sleep, 30)
        atexit.register(os.write, 2, b"leaving")
        return self.lost(seed, "not flown")
