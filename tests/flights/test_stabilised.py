"""The plane lands only from a stabilised approach, and the judge passes only a sound touchdown."""

import pytest

import hilpilot
from tests.flights.support import failures, flying, said, until_phase, write

AT_THE_GATE = """
[start]
along_m = -300
height_m = 31
airspeed_kt = {knots}

[params]
CAPT_DIST_MIN = 50
"""
LAND = '[[timeline]]\ndo = "mode"\nname = "land"\n'


def reasons(flight):
    return [text.split(": ")[1] for text in said(flight) if text.startswith("Going around")]


@pytest.mark.parametrize(("knots", "expected"), [(70, []), (105, ["too fast"])])
def test_it_goes_around_when_fast_at_the_gate(tmp_path, knots, expected):
    with flying(tmp_path, AT_THE_GATE.format(knots=knots), settle_s=0.5, log=False) as flight:
        flight.do("mode", "land")
        flight.run_until(lambda: flight.truth.on_ground or reasons(flight), 60)
        assert reasons(flight) == expected


@pytest.mark.parametrize(
    ("channel", "position", "reason"), [(3, 0.0, "too slow"), (1, -0.12, "sinking too fast")]
)
def test_it_goes_around_when_slow_or_steep(tmp_path, channel, position, reason):
    """A control is held against the autopilot, until it gives up."""
    text = AT_THE_GATE.format(knots=70).replace("-300", "-1300").replace("31", "92")
    params = {"LAND_GATE": 1300, "ENGINE_WAIT": 10}  # a throttle held shut is like a dead engine
    with flying(tmp_path, text, settle_s=0.5, set=params, log=False) as flight:
        flight.do("mode", "land")
        until_phase(flight, "landing.approach")
        flight.run(10)
        while not reasons(flight):
            outputs = flight.rig.outputs = list(flight.rig.outputs)
            outputs[channel] = position
            flight.step()
            assert not flight.truth.on_ground
        assert reasons(flight) == [reason]
        flight.run(10)
        assert flight.read("height_m") > 40 and not flight.judge.touchdown


def test_after_its_retries_it_circles_and_says_so(tmp_path):
    """Every flare floats past so short a limit."""
    text = 'aircraft = "trainer"\n[start]\nalong_m = -400\nheight_m = 45\n'
    params = {"LAND_LONG_MAX": 5, "LAND_AIM": 0, "FLARE_SINK": 0.05, "LAND_RETRIES": 1}
    with flying(tmp_path, text, settle_s=1, set=params, log=False) as flight:
        flight.do("mode", "mission")
        flight.run_until(lambda: "Landing given up: circling" in said(flight), 500)
        flight.run(1)
        assert (len(reasons(flight)), flight.vehicle.mode_name) == (2, "loiter")


def test_a_touchdown_too_fast_and_nose_wheel_first_fails(tmp_path):
    params = {"LAND_SPEED": 52, "FLARE_PITCH_MIN": -10, "FLARE_RETARD": 0, "LAND_LONG_MAX": 900}
    scenario = write(tmp_path, 'outcome = "landed"' + AT_THE_GATE.format(knots=100) + LAND)
    failed = dict(failures(hilpilot.fly(scenario, set=params, log=False)))
    assert failed["touchdown airspeed (m/s)"] > 48
    assert failed["touchdown nose gear above the main gear (m)"] < 0


def test_a_drifting_pitot_does_not_pass_a_737_that_lands_at_200_kt():
    result = hilpilot.fly(aircraft="737", fail=["pitot:drift@250"], seed=1, log=False)
    touchdown = result.touchdown
    assert not result.passed or (touchdown.airspeed_mps < 95 and touchdown.pitch_deg > 0)


def test_an_aircraft_that_holds_its_speed_lands_on_the_default_least_pitch(tmp_path):
    start = "[start]\nalong_m = -260\nheight_m = 27\n[params]\nCAPT_DIST_MIN = 50\n"
    scenario = write(tmp_path, 'outcome = "landed"\nduration_s = 60\n' + start + LAND)
    result = hilpilot.fly(scenario, aircraft="trainer", set={"FLARE_PITCH_MIN": 5}, log=False)
    assert (failures(result), reasons(result)) == ([], [])


@pytest.mark.seeds(1)
@pytest.mark.parametrize("from_deg", [260, 80])
def test_the_f16_stays_upright_after_a_forced_landing_in_20_kt_across(
    tmp_path, from_deg, seed, record_property
):
    text = 'aircraft = "f16"\n[start]\nalong_m = -4500\nheight_m = 700\nairspeed_kt = 220\n'
    weather = {"wind": (from_deg, 20), "turbulence": "light", "seed": seed + 3}
    with flying(tmp_path, text, settle_s=0, fail=["engine@1"], log=False, **weather) as flight:
        flight.run_until("on_ground > 0")
        bank_deg = abs(flight.record("bank_deg", 10)).max()
        flight.run_until(lambda: flight.judge.outcome)
        record_property("f16 forced landing: most bank after touchdown (deg)", bank_deg)
        assert flight.judge.outcome == "landed"
        assert bank_deg < 15
