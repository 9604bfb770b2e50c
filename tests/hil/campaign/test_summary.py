"""The arithmetic and the files, on runs that are made up."""

import contextlib
import csv
import json
import sqlite3
from pathlib import Path
from xml.etree import ElementTree

import pytest

from hil.campaign import journal
from hil.campaign.report import write_report
from hil.campaign.spec import Request
from hil.campaign.summary import Tally
from hil.campaign.tables import write_junit, write_table
from tests.hil.campaign.support import hilpilot, made_up

FORMAT_1 = Path(__file__).parent / "format_1"
CRASH = {"outcome": "crashed", "passed": False}
GO_AROUND = {"outcome": "timeout", "passed": False, "went_around": True}
HARD = {"name": "hard", "figure": "sink_mps", "max": 3, "under": 1e-6}


def summary_of(folder):
    with journal.reading(folder) as kept:
        return Tally(kept).summary


def sinking(*values):
    return [{"figures": {"sink_mps": value}, "trace_sha256": str(value)} for value in values]


@pytest.mark.parametrize(
    ("runs", "campaign", "passed"),
    [
        ([GO_AROUND] + [{}] * 49, {"allowed": {"go_around_pct": 2}}, True),
        ([GO_AROUND] + [{}] * 48, {"allowed": {"go_around_pct": 2}}, False),
        ([GO_AROUND, {}], {}, False),
        ([GO_AROUND | CRASH], {"allowed": {"go_around_pct": 100, "failed_pct": 100}}, False),
        ([{"outcome": "broken", "passed": False}], {"allowed": {"failed_pct": 100}}, False),
        ([{}, {}], {"risks": [HARD]}, False),
        (sinking(1, 3.1), {"risks": [HARD]}, False),
        (sinking(1, 1.1), {"risks": [HARD]}, True),
        ([{}], {"runs_planned": 2}, False),
    ],
)
def test_the_verdict(runs, campaign, passed, tmp_path):
    assert summary_of(made_up(tmp_path, runs, **campaign)).passed == passed


def test_a_risk_that_is_not_shown_says_so_everywhere_with_its_bound(tmp_path):
    with journal.reading(
        made_up(tmp_path, sinking(*(1 + k / 30 for k in range(30))), risks=[HARD])
    ) as kept:
        tally = Tally(kept)
        write_junit(tally, tmp_path / "junit.xml")
        write_report(tally, tmp_path / "report.html")
    words = "not shown: 0 of 30 (at most 0.095)"
    limits = ElementTree.parse(tmp_path / "junit.xml").getroot()[0]
    assert (limits.get("failures"), limits.get("skipped")) == ("0", "1")
    assert words in limits.find("testcase/skipped").get("message")
    assert "Passed, with 1 risk not shown" in (tmp_path / "report.html").read_text("utf-8")
    assert words in hilpilot("campaign", "--compare", tmp_path, tmp_path).stdout


def test_the_worst_runs_are_the_failed_and_the_nearest_to_each_limit(tmp_path):
    summary = summary_of(made_up(tmp_path, [*sinking(1, 2.5, 2), GO_AROUND, CRASH], risks=[HARD]))
    found = [(worst.run.seed, worst.why) for worst in summary.worst]
    assert found == [(4, "crashed"), (3, "failed"), (1, "sink_mps 2.5")]


def test_users_text_stays_text_in_every_file(tmp_path):
    nasty = '=1+1<script>\x1b&"'
    run = CRASH | {"detail": nasty, "command": nasty, "figures": {nasty: -2.5}}
    with journal.reading(made_up(tmp_path, [run, {"figures": {nasty: 1}}])) as kept:
        tally = Tally(kept)
        write_table(tally, tmp_path / "runs.csv")
        write_junit(tally, tmp_path / "junit.xml")
        write_report(tally, tmp_path / "report.html")
    with open(tmp_path / "runs.csv", encoding="utf-8") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert [cell[:2] for cell in cells if "1+1" in cell] == ["'="] * 3
    assert "-2.5" in cells
    limits, runs = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert (limits.get("failures"), runs.get("failures"), runs.get("tests")) == ("1", "1", "2")
    assert "<script>" in runs.find("testcase/failure").get("message")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


@pytest.mark.parametrize(("seed", "paired", "margin"), [(0, True, 0.0919), (10, False, 2.95)])
def test_a_comparison_pairs_runs_by_their_seeds(seed, paired, margin, tmp_path):
    first = made_up(tmp_path / "a", sinking(1, 2, 3, 4))
    second = made_up(tmp_path / "b", sinking(1.1, 2.2, 3.1, 4.2), seed=seed, rate=50)
    result = hilpilot("campaign", "--compare", first, second, "--json", "--out", tmp_path)
    comparison = json.loads(result.stdout)
    (change,) = comparison["changes"]
    assert (change["change"], change["paired"]) == (pytest.approx(0.15), paired)
    assert change["margin"] == pytest.approx(margin, rel=0.01)
    assert ["rate", "none", "50"] in comparison["differences"]
    page = (tmp_path / "comparison.html").read_text("utf-8")
    assert ("up</td>" in page) == paired
    assert f"<h1>{first} against {second}</h1>" in page


def test_files_of_format_1_open(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / journal.FILE_NAME)) as database:
        database.executescript((FORMAT_1 / "campaign.sql").read_text("utf-8"))
    summary = summary_of(tmp_path)
    assert (summary.name, summary.verdicts) == ("autoland", {"passed": 2})
    assert summary.figures["sink_mps"].max == pytest.approx(1.048, abs=0.001)
    assert "2 fly the same trace" in hilpilot("campaign", "--compare", tmp_path, tmp_path).stdout
    campaign = Request(str(FORMAT_1 / "campaign.toml")).campaign
    assert campaign.settings()["wind.cross_kt"] == "0 ± 3, within -6 to 6"


def test_a_damaged_folder_is_refused(tmp_path):
    (tmp_path / journal.FILE_NAME).write_text("not a database, " * 20)
    result = hilpilot("campaign", "--compare", tmp_path, tmp_path)
    assert (result.exit_code, journal.FILE_NAME in result.stderr) == (2, True)
