"""Whole circuits. The limits are written out here, so that no data file can loosen them."""

import math

import pytest

import hilpilot
from tests.flights.support import failures, needs_micropython, record_touchdown, said, write

LEFT, RIGHT = 260, 80
QUARTERING_KT = 15 * math.sqrt(2)


def check(result, lateral_m, sink_mps, past_m, crab_deg=90):
    assert (result.outcome, failures(result)) == ("landed", [])
    assert not [text for text in said(result) if "Failsafe" in text or "Going around" in text]
    touchdown = result.touchdown
    assert abs(touchdown.lateral_m) <= lateral_m
    assert 0 < touchdown.sink_mps <= sink_mps
    assert past_m[0] <= touchdown.past_threshold_m <= past_m[1]
    assert abs(touchdown.crab_deg) < crab_deg


@pytest.mark.parametrize("target", ["python", pytest.param("micropython", marks=needs_micropython)])
def test_lands_on_the_centreline_in_calm_air_on_ideal_sensors(target, record_property):
    result = hilpilot.fly(sensors="ideal", target=target)
    record_touchdown(record_property, f"c172p ideal calm {target}", result.touchdown)
    check(result, 1, 1.0, (60, 600))
    assert [phase.name for phase in result.phases][:8] == [
        *("takeoff.roll", "takeoff.rotate", "takeoff.climb", "route.leg"),
        *("landing.align", "landing.approach", "landing.flare", "landing.touchdown"),
    ]


@pytest.mark.seeds(1)
def test_lands_on_the_centreline_in_calm_air(seed, record_property):
    result = hilpilot.fly(seed=seed)
    record_touchdown(record_property, "c172p real calm", result.touchdown)
    check(result, 1, 1.0, (60, 600))


@pytest.mark.seeds(1)
@pytest.mark.parametrize("sensors", [pytest.param("ideal", marks=pytest.mark.long), "real"])
@pytest.mark.parametrize("side", [LEFT, RIGHT])
def test_lands_in_15_kt_across(sensors, side, seed, record_property):
    result = hilpilot.fly(sensors=sensors, wind=(side, 15), turbulence="light", seed=seed)
    record_touchdown(record_property, f"c172p {sensors} 15 kt across", result.touchdown)
    check(result, 4, 1.5, (60, 823), crab_deg=6)


@pytest.mark.seeds(1)
@pytest.mark.parametrize(("name", "winds"), [("head", (35, 305)), ("tail", (125, 215))])
def test_lands_in_a_quartering_wind(name, winds, seed, record_property):
    wind, sensors = (winds[seed % 2], QUARTERING_KT), ("real", "ideal")[seed // 2 % 2]
    result = hilpilot.fly(sensors=sensors, wind=wind, turbulence="light", seed=seed)
    record_touchdown(record_property, f"c172p quartering {name}wind", result.touchdown)
    check(result, 4, 1.5, (60, 823), crab_deg=6)


def test_slowing_to_the_speed_of_a_tailwind_is_no_pitot_failure():
    result = hilpilot.fly(wind=(215, QUARTERING_KT), turbulence="light", seed=5)
    check(result, 4, 1.5, (60, 823), crab_deg=6)


@pytest.mark.seeds(0)
@pytest.mark.parametrize("side", [LEFT, RIGHT])
@pytest.mark.parametrize(
    ("aircraft", "wind_kt", "limits"),
    [
        ("f16", 20, (6, 2.5, (60, 823))),
        ("737", 20, (6, 2.5, (60, 823))),
        ("trainer", 8, (2.5, 1.2, (0, 200))),
    ],
)
def test_other_aircraft_land_in_a_crosswind(aircraft, wind_kt, limits, side, seed, record_property):
    result = hilpilot.fly(aircraft=aircraft, wind=(side, wind_kt), turbulence="light", seed=seed)
    record_touchdown(record_property, f"{aircraft} real {wind_kt} kt across", result.touchdown)
    check(result, *limits)


@pytest.mark.seeds(1)
def test_stays_on_the_runway_with_plain_gps(seed, tmp_path, record_property):
    text = '[sensors]\ngps = "plain"\n[[timeline]]\ndo = "arm"\n'
    text += '[[timeline]]\ndo = "mode"\nname = "mission"\n'
    wind = ((LEFT, RIGHT)[seed % 2], 15)
    result = hilpilot.fly(write(tmp_path, text), wind=wind, turbulence="light", seed=seed)
    record_touchdown(record_property, "c172p plain GPS 15 kt across", result.touchdown)
    assert result.outcome == "landed"
    assert [c.passed for c in result.checks if "wheels" in c.name] == [True]


@pytest.mark.parametrize(
    "scenario", ["holds", "go-around", "rejected-takeoff", "short-final", "final-approach"]
)
def test_the_built_in_scenario_passes(scenario, record_property):
    result = hilpilot.fly(scenario)
    for outcome in result.checks[1:]:
        record_property(f"{scenario}: {outcome.name}", outcome.value)
    assert failures(result) == []


@pytest.mark.long
def test_the_holds_pass_on_ideal_sensors():
    assert failures(hilpilot.fly("holds", sensors="ideal")) == []


@pytest.mark.parametrize(("aircraft", "error_deg"), [("c172p", -8), ("c172p", -14), ("737", -14)])
def test_a_compass_that_is_out_does_not_steer_a_takeoff_off_the_runway(aircraft, error_deg):
    settings = {"MAG_DECLINATION": error_deg}
    with hilpilot.start("circuit", aircraft=aircraft, set=settings, log=False) as flight:
        flight.run_until(lambda: not flight.truth.on_ground or abs(flight.read("right_m")) > 12, 60)
        assert not flight.truth.on_ground
