"""Localizer intercepts on real sensors, judged on the truth. The whole matrix is --seeds 20."""

import itertools
import re
from unittest import mock

import pytest

import hilpilot
from firmware.vehicles.plane.airfield.localizer import Intercept
from hil.vehicles.plane.actions import tower
from tests.firmware.plane.apron import PHASES
from tests.flights.support import accepted, failures, flying, said, until_phase
from tools.intercepts import Case, fly, measure

LIMITS_M = {"c172p": 15, "737": 50}
MATRIX = list(itertools.product((20, 55, 90), (1, -1), (None, 90, 225), (0, 0.2, -0.2)))
POOR_COMPASS = Case("c172p", *MATRIX[48], seed=48, vectored=False)
"""This seed's sensor offsets turn the compass by 3°, which nothing shows before a first turn."""


def check(case, record_property):
    track = fly(case)
    figures = measure(case, track)
    start = "vectored" if case.vectored else "never turned"
    for name, value in figures._asdict().items():
        record_property(f"intercept, {case.aircraft}, {start}: {name}", value)
    phases = [phase for phase, _ in itertools.groupby(sample.phase for sample in track)]
    assert phases[:3] == ["intercept.heading", "intercept.turn", "intercept.track"]
    assert figures.overshoot_m < LIMITS_M[case.aircraft]
    assert figures.off_line_m < LIMITS_M[case.aircraft]
    assert figures.bank_deg < 5
    assert figures.weaves == 0
    assert figures.heading_error_deg < 3
    return track


@pytest.mark.parametrize("aircraft", LIMITS_M)
def test_blown_onto_the_localizer_and_told_to_speed_up_in_the_turn(aircraft, record_property):
    track = check(Case(aircraft, 90, 1, 90, 0.2), record_property)
    turn = [sample for sample in track if sample.phase == "intercept.turn"]
    assert turn[-1].airspeed_kt > turn[0].airspeed_kt * 1.18
    assert max(sample.bank_deg for sample in turn) > 25  # so it did not turn before it had to


@pytest.mark.seeds(1, times=len(MATRIX) / 20)
@pytest.mark.parametrize("vectored", [True, False])
@pytest.mark.parametrize("aircraft", LIMITS_M)
def test_every_angle_side_wind_and_speed_change(aircraft, vectored, seed, record_property):
    check(Case(aircraft, *MATRIX[seed % len(MATRIX)], seed, vectored), record_property)


def test_with_a_poor_compass_and_no_turn_it_still_finds_the_localizer(record_property):
    check(POOR_COMPASS, record_property)


def test_a_poor_compass_is_put_right_by_the_turn_onto_the_heading():
    case = POOR_COMPASS._replace(vectored=True)
    assert measure(case, fly(case)).heading_error_deg < 2.5


@pytest.mark.seeds(1, times=0.05)
@pytest.mark.parametrize("aircraft", ["c172p", "737", "f16"])
def test_the_scenario(aircraft, seed):
    assert failures(hilpilot.fly("intercept", aircraft=aircraft, seed=seed, log=False)) == []


def start(along_m, right_m, heading_deg, height_m=200):
    place = f"along_m = {along_m}, right_m = {right_m}, height_m = {height_m}"
    return f'airfield = "regional"\nstart = {{ {place}, heading_deg = {heading_deg} }}\n'


@pytest.mark.parametrize(
    ("where", "reason"),
    [
        ((-6000, 1500, 20), "heading never meets the localizer"),
        ((-6000, 1500, 350), "heading never meets the localizer"),
        ((-3000, 1500, 305), r"joins 1\d\d\d m out, min 2500"),
        ((-1000, 1500, 335), "meets the localizer past the runway"),
        ((-6000, 1500, 220), r"intercept angle 1\d\d, max 110"),
        ((-6000, 300, 260), "too near the localizer to turn"),
        ((-5000, 1500, 290, 900), "too high to join"),
    ],
)
def test_a_heading_that_leads_to_no_final_is_refused_with_the_reason(tmp_path, where, reason):
    with flying(tmp_path, start(*where), settle_s=1) as flight:
        error = flight.wait(tower(flight.fleet[0]).clear_to_land("35")).error
        assert re.match("Not cleared: " + reason, error), error
        assert flight.vehicle.mode_name == "navigate"


def test_a_new_heading_keeps_the_clearance_or_cancels_it_aloud(tmp_path):
    with flying(tmp_path, start(-7000, 2500, 300), settle_s=1) as flight:
        controller = tower(flight.fleet[0])
        accepted(flight, controller.clear_to_land())
        accepted(flight, controller.fly_heading(280))
        accepted(flight, controller.fly_height(230))
        flight.run(15)
        assert flight.vehicle.phase == "intercept.heading"
        assert flight.read("heading_deg") == pytest.approx(280, abs=3)
        assert 20 < flight.vehicle.readouts["LOC_TURN_IN"] < 35
        accepted(flight, controller.fly_heading(10))
        flight.run(1)
        assert flight.vehicle.phase == "navigate"
        assert said(flight)[-1] == "Not cleared: heading never meets the localizer"
        targets = [flight.vehicle.readouts[name] for name in ("NAV_HEADING", "NAV_VERTICAL")]
        assert targets == pytest.approx([10, 584 + 230], abs=0.1)


def test_near_the_turn_its_point_is_worked_out_on_every_tick_with_a_new_position(tmp_path):
    with flying(tmp_path, start(-7000, 900, 300), settle_s=1) as flight:
        accepted(flight, tower(flight.fleet[0]).clear_to_land())
        with mock.patch.object(
            Intercept, "_turn_from", autospec=True, side_effect=Intercept._turn_from
        ) as turn_from:
            counts = []
            while flight.vehicle.phase != "intercept.turn":
                flight.run(0.1)
                counts.append(turn_from.call_count)
                turn_from.reset_mock()
    assert max(counts[:20]) <= 2
    assert counts[-8:-4] == [5] * 4


def test_with_no_airfield_it_takes_the_mission_s_runway_and_hands_over_to_the_landing(tmp_path):
    with flying(tmp_path, "start = { along_m = -3500, height_m = 200 }", settle_s=1) as flight:
        accepted(flight, tower(flight.fleet[0]).clear_to_land())
        assert flight.vehicle.phase == "intercept.track"
        until_phase(flight, "landing.approach", 15)
        assert flight.vehicle.mode_name == "land"


@pytest.mark.parametrize("phase", [name for name in PHASES if name.startswith("intercept.")])
def test_the_pilot_can_take_over_in_every_phase(tmp_path, phase):
    with flying(tmp_path, start(-6000, 250, 320), settle_s=1, sensors="ideal") as flight:
        accepted(flight, tower(flight.fleet[0]).clear_to_land())
        until_phase(flight, phase, 40)
        flight.vehicle.move_sticks(roll=0.1, pitch=-0.05, yaw=0.2, throttle=0.4)
        accepted(flight, flight.vehicle.set_mode("manual"))
        flight.run(0.6)
        assert flight.rig.outputs[:4] == pytest.approx([0.1, -0.05, 0.2, 0.4])
