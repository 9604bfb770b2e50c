"""Automatic tuning as its operator and the vehicle see it."""

import re
from dataclasses import replace

import numpy as np
import pytest

import hilpilot
from firmware.link import wire
from groundstation.client.commanding.client import Client
from groundstation.errors import InputError
from groundstation.tuning.autotune import Autotune, State
from groundstation.tuning.design import Aim
from groundstation.tuning.model import identify
from groundstation.tuning.report import PASSED
from hil.scenario.options import Options
from hil.scenario.scenario import load_scenario
from hil.tuning.flights import arm, on_test_site, tune_in_simulation
from tests.groundstation.aloft import aloft, gains

WEAK = gains("ROLL", 0.8, 0.15, 0.06, 0.3)


def fly(flight, tune, until=None):
    def is_over():
        tune.poll(flight.t_s)
        return until() if until else not tune.is_busy

    flight.run_until(is_over)
    return tune


def p_in_force(flight):
    """From the terms that the loop reports, since a trial does not show in the parameters."""
    flight.wait(flight.vehicle.watch_loop("ROLL"))
    flight.run(0.1)
    sample, params = flight.vehicle.loop("ROLL"), flight.vehicle.params
    scale = (params["SPEED_SCALING"] / flight.vehicle.latest("VFR_HUD").airspeed) ** 2
    return sample.p / (sample.target - sample.measured) / scale


def operator_of(flight):
    """A ground station, whose parameters the vehicle stores."""
    client, own = Client(flight.rig.operator), flight.rig.on_frame
    client.description, client.params = flight.vehicle.description, dict(flight.vehicle.params)
    flight.rig.on_frame = lambda frame: (own(frame), client.receive(frame))
    flight.fleet[0].before_tick.append(client.poll)
    flight.run(1.1)
    return client


@pytest.fixture
def flight():
    with aloft(aircraft="trainer", set=WEAK) as flight:
        flight.run(1)
        yield flight


@pytest.fixture
def checking(flight):
    """A tuning that has new gains on trial."""
    tune = Autotune(flight.vehicle, names=["ROLL"])
    return fly(flight, tune, lambda: tune.procedure.activity == "Checking ROLL")


@pytest.mark.parametrize("factor", [0.25, 2])
def test_roll_and_pitch_of_the_trainer_are_tuned_within_a_minute(factor):
    bad = gains("ROLL", 3.2, 0.6, 0.24, 0) | gains("PITCH", 3.8, 1, 0.5, 0)
    bad = {name: gain * factor for name, gain in bad.items() if gain}
    options = Options.of(aircraft="trainer", set=bad)
    outcome = tune_in_simulation("circuit", options, Aim(), ["ROLL", "PITCH"])
    assert outcome.passed
    assert set(outcome.changes) == set(bad)
    assert sum(report.flown_s for report in outcome.reports) < 60
    for report, shipped_hz in zip(outcome.reports, (0.79, 2.3), strict=True):
        assert report.after.phase_deg >= 45
        assert report.after.gain_db >= 6
        assert report.after.crossover_hz >= 0.7 * shipped_hz


@pytest.mark.parametrize("accepted", [False, True])
def test_the_vehicle_stores_new_gains_only_if_they_are_accepted(accepted, tmp_path):
    with aloft(aircraft="trainer", set=WEAK, storage=tmp_path) as flight:
        client = operator_of(flight)
        tune = fly(flight, Autotune(client, names=["ROLL"]))
        new = tune.outcome.changes["ROLL_P"]
        assert re.match(r"Tested at [\d to]+ m/s only, and in no takeoff", tune.outcome.coverage)
        assert (tune.state, new > 3) == (State.PROPOSED, True)
        assert p_in_force(flight) == pytest.approx(new, rel=0.05)
        flight.wait(client.fetch_params())
        assert client.params["ROLL_P"] == pytest.approx(0.8)
        if accepted:
            tune.accept()
            assert fly(flight, tune).state == State.ACCEPTED
            assert p_in_force(flight) == pytest.approx(new, rel=0.05)
    with hilpilot.start(aircraft="c172p", storage=tmp_path) as flight:
        default = next(p.default for p in client.description.params if p.name == "ROLL_P")
        assert flight.vehicle.params["ROLL_P"] == pytest.approx(new if accepted else default)


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (lambda flight, tune: tune.discard("enough"), "enough"),
        (lambda flight, tune: flight.vehicle.set_mode("loiter"), "the mode changed"),
        (lambda flight, tune: flight.vehicle.set_param("ROLL_D", 0.07), "changed the gains of"),
        (lambda flight, tune: flight.vehicle.set_param("TEST_HEIGHT_MIN", 900), "near the ground"),
    ],
    ids=["stopped", "taken over", "edited", "refused"],
)
def test_whatever_ends_the_tuning_undoes_the_trial(flight, checking, act, reason):
    act(flight, checking)
    fly(flight, checking)
    assert (checking.state, checking.outcome.changes) == (State.UNDONE, {})
    assert reason in checking.error
    assert p_in_force(flight) == pytest.approx(0.8, rel=0.05)
    assert flight.vehicle.loop("ROLL").shape == 0


def test_the_vehicle_undoes_the_trial_by_itself_when_the_link_is_lost(flight, checking):
    flight.fleet[0].fail("link")
    flight.run(7)  # the tuning is not polled: its process may have died
    flight.fleet[0].repair("link")
    flight.run(1)  # for a fresh airspeed
    assert p_in_force(flight) == pytest.approx(0.8, rel=0.05)
    assert "Trial gains undone: the link was lost" in [m.text for m in flight.events.messages]


def breach_the_fence(flight):
    flight.wait(flight.vehicle.set_param("FENCE_RADIUS", 100))


def test_a_failsafe_that_has_changed_the_mode_is_named_and_is_no_pass(flight):
    breach_the_fence(flight)
    flight.run(2)
    tune = fly(flight, Autotune(flight.vehicle, names=["ROLL", "NOSE"]))
    assert "failsafe (fence breached) changed the mode to return" in tune.reports["NOSE"].result
    assert not tune.outcome.passed


def test_a_failsafe_that_ends_the_tuning_is_named(flight, checking):
    breach_the_fence(flight)
    assert "failsafe (fence breached)" in fly(flight, checking).error


def test_a_failsafe_from_before_the_link_is_named_by_its_sensor(flight):
    flight.fleet[0].fail("gps")
    flight.run(5)
    late = operator_of(flight)
    assert "failsafe (gps lost)" in Autotune(late).pilot.failsafe


def test_the_operators_own_mode_is_not_blamed_on_a_failsafe_that_is_over(flight):
    breach_the_fence(flight)
    flight.run(2)
    flight.wait(flight.vehicle.set_param("FENCE_RADIUS", 0))
    flight.wait(flight.vehicle.set_mode("loiter"))
    flight.run(2)
    assert Autotune(flight.vehicle).pilot.failsafe == ""


def test_a_silent_vehicle_ends_the_tuning(flight, checking):
    for silent_s in (0, 4):
        checking.poll(flight.t_s + silent_s)
    assert checking.error == "the link was lost"


def test_gains_that_make_the_loop_oscillate_are_calmed_first():
    with aloft(aircraft="trainer", set=gains("ROLL", 20, 2, 4, 0.3), sensors="real") as flight:
        flight.run(3)
        assert np.std([flight.step() or flight.rig.outputs[0] for _ in range(50)]) > 0.1
        report = fly(flight, Autotune(flight.vehicle, names=["ROLL"])).reports["ROLL"]
    assert (report.result, report.new_gains.d < 1.5) == (PASSED, True)


def test_a_loop_that_crosses_over_below_its_model_is_modelled_anew(monkeypatch):
    models = []

    def deaf_at_first(*chirp):
        models.append(model := identify(*chirp))
        return model if len(models) > 1 else replace(model, band_hz=(0.5, model.band_hz[1]))

    monkeypatch.setattr("groundstation.tuning.procedure.identify", deaf_at_first)
    with aloft(aircraft="trainer") as flight:
        flight.run(1)
        report = fly(flight, Autotune(flight.vehicle, names=["HEADING"])).reports["HEADING"]
    assert (report.result, len(models)) == (PASSED, 2)
    assert models[1].band_hz[0] < report.after.crossover_hz < 0.5


def test_idle_loops_are_rehearsed_or_left_out_with_the_reason(flight):
    tune = fly(flight, Autotune(flight.vehicle, names=["NOSE", "STEER"]))
    assert tune.reports["NOSE"].result == PASSED
    assert tune.reports["STEER"].result == "left out. It runs on the runway: line up and arm"
    assert set(tune.outcome.changes) == {"NOSE_P", "NOSE_I", "NOSE_D"}
    flight.run(0.2)
    flight.wait(flight.vehicle.watch_loop("SLIP"))
    flight.run(0.1)
    assert flight.vehicle.loop("SLIP").t_s == pytest.approx(flight.t_s, abs=0.05)


@pytest.mark.parametrize(
    ("runway_m", "result", "error"),
    [(0, "left out. It needs the length", ""), (80, "", "no runway left"), (400, PASSED, "")],
)
def test_steering_is_tuned_on_a_run_that_stops_within_the_runway(runway_m, result, error):
    options = Options.of(aircraft="trainer")
    with on_test_site(load_scenario("circuit"), None, options) as flight:
        assert arm(flight)
        began_m = flight.read("along_m")
        tune = fly(flight, Autotune(flight.vehicle, names=["STEER"], runway_m=runway_m))
        flight.run(1)
        flight.run_until(lambda: flight.read("ground_speed_kt") < 0.7)
        assert flight.read("along_m") - began_m <= runway_m + 0.5
        assert flight.outcome != "crashed"
    assert tune.reports["STEER"].result.startswith(result)
    assert error in tune.error


def test_bad_requests_are_refused_with_the_reason(flight):
    vehicle = flight.vehicle
    with pytest.raises(InputError, match="no loop 'YAW'; the loops are SPEED, "):
        Autotune(vehicle, names=["YAW"])
    with pytest.raises(InputError, match="20 to 70 degrees, not nan"):
        Aim(float("nan"))
    roll = vehicle.loop_id("ROLL")
    for asked in ((roll, -1, 0, 0), (roll, 1, float("nan"), 0), (999, 1, 0, 0)):
        assert flight.wait(vehicle.command(wire.CMD_TRY_GAINS, *asked)).error
    assert p_in_force(flight) == pytest.approx(0.8, rel=0.05)
    flight.wait(vehicle.disarm(force=True))
    with pytest.raises(InputError, match="disarmed"):
        Autotune(vehicle)
