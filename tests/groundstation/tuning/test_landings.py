"""Gains that land worse than those they replace are not offered."""

from types import SimpleNamespace

import pytest

import hilpilot
from groundstation.tuning.design import Aim
from groundstation.tuning.model import Gains
from groundstation.tuning.report import PASSED, LoopReport, Outcome
from hil.judging.checks import at_least, at_most
from hil.scenario.options import Options
from hil.tuning.landings import check_landings, worse


def flown(sink=1.0, past=300, outcome="landed", phases=()):
    checks = [at_most("sink", sink, 2.5), at_least("not short", past, 60)]
    phases = [SimpleNamespace(name=name) for name in phases]
    return SimpleNamespace(outcome=outcome, detail="", passed=True, checks=checks, phases=phases)


def tuned(**gains):
    reports = [
        LoopReport(name, Gains(1, 1, 1), name, Gains(*new), result=PASSED)
        for name, new in gains.items()
    ]
    return Outcome(reports)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ({}, {"sink": 1.4, "past": 250}, ""),
        ({}, {"sink": 1.6}, "sink goes from 1 to 1.6"),
        ({}, {"past": 200}, "not short goes from 300 to 200"),
        ({"sink": 2.49}, {"sink": 2.51}, "sink goes from 2.49 to 2.51"),
        ({"sink": 2.8}, {"sink": 2.7}, ""),
        ({}, {"outcome": "crashed"}, "crashed (calm)"),
        ({"outcome": "timeout"}, {"outcome": "crashed"}, "crashed (calm)"),
        ({"outcome": "crashed", "sink": None}, {}, ""),
        ({}, {"phases": ["landing.go_around"]}, "it goes around (calm)"),
    ],
)
def test_what_counts_as_worse(old, new, reason):
    assert worse([flown(**old)], [flown(**new)]) == reason


def test_the_cascade_that_spoils_the_landing_is_withdrawn_and_the_other_stays(monkeypatch):
    monkeypatch.setattr("hil.tuning.landings.WINDS", {"calm": (0, 0)})
    monkeypatch.setattr("hil.tuning.landings.tune_in_simulation", lambda *_: Outcome([], "failed"))
    offered = tuned(PITCH=(40, 1, 0.01), ROLL=(3.3, 0.6, 0.24))
    outcome = check_landings("circuit", Options.of(aircraft="trainer"), Aim(), offered)
    assert set(outcome.changes) == {"ROLL_P", "ROLL_I", "ROLL_D"}
    assert "land worse" in outcome.reports[0].result
    assert (outcome.passed, outcome.landings.passed) == (False, (1, 1))


@pytest.mark.parametrize(("second_p", "offered"), [(2, {"PITCH_P": 2}), (8, {})])
def test_a_second_tuning_is_offered_only_if_it_lands_no_worse(second_p, offered, monkeypatch):
    def circuit(scenario, options, gains, number):
        return flown(sink=1 + gains.get("PITCH_P", 0) / 10)

    def second(scenario, options, aim, names):
        assert (aim.keeps_integrators, names, options.set["ROLL_P"]) == (True, ["PITCH"], 3)
        return tuned(PITCH=(second_p, 1, 1))

    monkeypatch.setattr("hil.tuning.landings._circuit", circuit)
    monkeypatch.setattr("hil.tuning.landings.tune_in_simulation", second)
    outcome = check_landings("circuit", Options(), Aim(), tuned(ROLL=(3, 1, 1), PITCH=(9, 1, 1)))
    assert {n: p for n, p in outcome.changes.items() if "_P" in n} == {"ROLL_P": 3} | offered
    assert outcome.passed == bool(offered)


def test_no_speed_between_two_tests_is_said_to_be_tested():
    outcome = tuned(ROLL=(1, 1, 1), PITCH=(1, 1, 1), TAXI=(1, 1, 1))
    for report, speeds in zip(outcome.reports, [(50, 51), (48, 53), (6.9, 7.2)], strict=True):
        report.airspeeds_mps = speeds
    assert outcome.coverage.startswith("Tested at 7 and 48 to 53 m/s only")


def test_a_craft_that_cannot_land_flies_no_circuit():
    outcome = check_landings("circuit", Options.of(aircraft="dart"), Aim(), tuned(ROLL=(1, 1, 1)))
    assert (outcome.passed, outcome.landings) == (True, None)
    assert "no takeoff or landing" in outcome.coverage


@pytest.mark.seeds(0)
@pytest.mark.parametrize("aircraft", ["quad", "heli"])
def test_the_same_gains_land_no_worse_on_a_rotorcraft(aircraft, seed):
    options = Options.of(aircraft=aircraft, seed=seed)
    with hilpilot.start("circuit", aircraft=aircraft) as flight:
        same = [flight.vehicle.params[f"VEL_FWD_{term}"] for term in "PID"]
    outcome = check_landings("circuit", options, Aim(), tuned(VEL_FWD=same))
    old, new, _ = outcome.landings.worst["touchdown sink (m/s)"]
    assert (outcome.passed, outcome.landings.flown, new) == (True, (3, 3), old)
