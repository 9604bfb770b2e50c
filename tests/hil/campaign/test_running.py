"""The same runs come of a campaign, wherever it flies and whatever is killed."""

import csv
import json
import multiprocessing
import shlex
import shutil
import subprocess
import sys
import time

import pytest

from boards.errors import SetupError
from hil.campaign import journal
from hil.campaign.cluster import fly_on_cluster
from hil.campaign.runner import run_campaign
from hil.campaign.spec import Request
from hil.campaign.validation import validated_job
from hil.campaign.workers import fly_locally
from tests.hil.campaign.support import Deadly, SlowToLeave, hilpilot, users_folder

FILES = ("runs.csv", "summary.json", "junit.xml", "report.html")
RISK = """
scenario = "final-approach"
runs = 4
set.FLARE_SINK = { choices = [1, 1, 1, 1, 1, 1, 1, 1, 1, 2.8] }
risks = [{ name = "hard", figure = "sink_mps", max = 2.3, under = 1e-4 }]
"""
HANGS_ON_A_CLUSTER = """
import time, types
from hil.campaign import cluster, workers

workers.STALL_S = 0.1
cluster._fly(types.SimpleNamespace(fly=lambda *_: time.sleep(30)), 0)
"""
KILLED_AFTER_TWO = """
import os, pathlib, sys
from hil.campaign.runner import run_campaign
from hil.campaign.spec import Request

def watch(done, run):
    if done == 2:
        os.kill(os.getpid(), 9)

run_campaign(Request(sys.argv[1]), pathlib.Path(sys.argv[2]), jobs=1, watch=watch)
"""


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return users_folder(tmp_path_factory.mktemp("user"))


@pytest.fixture(scope="module")
def alone(trial):
    """The results on one worker."""
    out = trial.parent / "alone"
    result = hilpilot("campaign", trial, "--jobs", 1, "--out", out)
    assert result.exit_code == 0, result.output
    assert "6 of 6 runs" in result.stderr
    assert "passed, with 1 risk not shown" in result.stdout
    return out


def results(folder):
    return {name: (folder / name).read_text("utf-8") for name in FILES}


def runs_in(folder):
    with journal.reading(folder) as kept:
        return list(kept.runs())


def test_each_run_differs_and_its_command_repeats_it(alone):
    with open(alone / "runs.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len({row["trace"] for row in rows}) == 6
    for row in ({bool(row["fault1"]): row for row in rows}[had] for had in (True, False)):
        again = hilpilot(*shlex.split(row["command"])[1:], "--json")
        assert json.loads(again.stdout)["trace_sha256"] == row["trace"]


def test_two_workers_give_the_same_though_one_is_killed(trial, alone, tmp_path):
    def kill_a_worker(done, run):
        if done == 1:
            multiprocessing.active_children()[0].kill()

    run_campaign(Request(str(trial)), tmp_path, jobs=2, watch=kill_a_worker)
    assert results(tmp_path) == results(alone)
    assert not multiprocessing.active_children()


def test_a_killed_campaign_resumes_to_the_same_results(trial, alone, tmp_path):
    killed = subprocess.run([sys.executable, "-c", KILLED_AFTER_TWO, trial, tmp_path])
    assert killed.returncode != 0
    assert len(runs_in(tmp_path)) == 2
    flown = []
    run_campaign(Request(str(trial)), tmp_path, jobs=1, watch=lambda _, run: flown.append(run))
    assert [run.seed for run in flown[1:]] == [2, 3, 4, 5]
    assert results(tmp_path) == results(alone)


def test_a_scheduler_gives_the_same_with_the_users_files_out_of_reach(trial, alone):
    distributed = pytest.importorskip("distributed")
    job = validated_job(Request(str(trial)))
    hidden = trial.parent.with_name("hidden")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        trial.parent.rename(hidden)
        try:
            runs = list(fly_on_cluster(job, range(6), cluster.scheduler_address))
        finally:
            hidden.rename(trial.parent)
        stranger = job.model_copy(update={"program": "another"})
        with pytest.raises(SetupError, match="other code"):
            list(fly_on_cluster(stranger, range(1), cluster.scheduler_address))
    assert sorted(runs, key=lambda run: run.seed) == runs_in(alone)


def test_a_run_that_kills_every_worker_is_broken_and_the_rest_fly(trial, alone):
    job = validated_job(Request(str(trial)))
    runs = list(fly_locally(Deadly(**dict(job)), range(2), jobs=1))
    assert (runs[0].outcome, runs[0].command) == ("broken", runs_in(alone)[0].command)
    assert "exit code 7" in runs[0].detail
    assert runs[1] == runs_in(alone)[1]


def test_a_clusters_worker_ends_when_its_run_hangs():
    ended = subprocess.run([sys.executable, "-c", HANGS_ON_A_CLUSTER], capture_output=True)
    assert (ended.returncode, ended.stderr[:7]) == (1, b"Timeout")


def test_a_run_whose_controller_fails_says_where(trial, tmp_path):
    text = "from hilpilot import Controller\nc = Controller()\nc.vehicle(lambda c, s, dt: 1 / 0)\n"
    (tmp_path / "mine.py").write_text(text)
    run = validated_job(Request(str(trial), controller=str(tmp_path / "mine.py"))).fly(0)
    assert run.detail == "controller: mine.py, line 3: ZeroDivisionError: division by zero"


def test_a_worker_that_is_stopped_as_it_exits_prints_no_traceback(trial, capfd):
    job = SlowToLeave(**dict(validated_job(Request(str(trial)))))
    assert [run.detail for run in fly_locally(job, [0], jobs=1)] == ["not flown"]
    assert capfd.readouterr().err.replace("leaving", "") == ""
    assert not multiprocessing.active_children()


def test_a_worker_that_is_killed_between_two_runs_costs_none(trial):
    job = SlowToLeave(**dict(validated_job(Request(str(trial)))))
    details = []
    for run in fly_locally(job, range(3), jobs=1):
        if not details:
            time.sleep(0.3)  # for the next run to end
            multiprocessing.active_children()[0].kill()
            time.sleep(0.3)  # for the pool to notice
        details.append(run.detail)
    assert details == ["not flown"] * 3


def test_one_hard_landing_fails_a_campaign_that_allows_one_in_ten_thousand(tmp_path):
    (tmp_path / "risk.toml").write_text(RISK)
    result = hilpilot("campaign", tmp_path / "risk.toml", "--jobs", 1, "--out", tmp_path, "--json")
    (risk,) = json.loads(result.stdout)["risks"]
    assert (result.exit_code, risk["count"], risk["finding"]) == (1, 1, "FAIL")


def test_a_warning_about_the_mission_is_given_once(tmp_path):
    text = 'params.FENCE_RADIUS = 50\noutcome = "completed"\ntimeline = [{ do = "end" }]'
    text += "\nwaypoints = [{ along_m = 3000, height_m = 300 }]\nstart.height_m = 300"
    (tmp_path / "fenced.toml").write_text(text)
    (tmp_path / "trial.toml").write_text('scenario = "fenced.toml"\nruns = 2')
    result = hilpilot("campaign", tmp_path / "trial.toml", "--jobs", 1, "--out", tmp_path / "out")
    warnings = [line for line in result.stderr.splitlines() if "FENCE_RADIUS" in line]
    assert 0 < len(warnings) == len(set(warnings))


def test_ctrl_c_leaves_a_report_of_an_unfinished_campaign(trial, alone, tmp_path):
    def interrupt(done, run):
        if run:
            raise KeyboardInterrupt

    shutil.copy(alone / journal.FILE_NAME, tmp_path)
    summary = run_campaign(Request(str(trial), runs=20), tmp_path, jobs=1, watch=interrupt)
    assert (summary.runs, summary.planned, summary.passed) == (7, 20, False)
    assert "Not finished" in results(tmp_path)["report.html"]


def test_runs_of_other_inputs_are_neither_mixed_in_nor_lost(alone, tmp_path):
    moved = users_folder(tmp_path)
    out = shutil.copytree(alone, tmp_path / "out")
    refused = hilpilot("campaign", moved, "--out", out, "--headwind", "0..9")
    assert refused.exit_code == 2
    assert "wind.head_kt was 0 to 8, and is now 0 to 9" in refused.stderr
    with open(tmp_path / "hangar/trainer.parm", "a") as file:
        file.write("# changed\n")
    assert "file hangar/trainer.parm was" in hilpilot("campaign", moved, "--out", out).stderr
    assert runs_in(out) == runs_in(alone)
    assert results(out) == results(alone)


def test_a_folder_takes_one_campaign_at_a_time(trial, tmp_path):
    heading = journal.Heading.of("trial", validated_job(Request(str(trial))))
    with journal.writing(tmp_path, heading, fresh=False):
        assert "is in use by another" in hilpilot("campaign", trial, "--out", tmp_path).stderr


@pytest.mark.parametrize("name", ["flight.tlog", "result.json", "report.html", "runs.csv"])
def test_a_folder_with_a_flight_or_the_users_own_file_is_left_alone(name, trial, tmp_path):
    (tmp_path / name).write_text("mine")
    refused = hilpilot("campaign", trial, "--out", tmp_path)
    assert (refused.exit_code, "Name another folder" in refused.stderr) == (2, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "mine"}


def test_no_report_outlasts_the_runs_that_it_tells_of(trial, alone, tmp_path):
    out = shutil.copytree(alone, tmp_path / "out")
    heading = journal.Heading.of("trial", validated_job(Request(str(trial))))
    with journal.writing(out, heading, fresh=True):
        assert not any((out / name).exists() for name in FILES)
