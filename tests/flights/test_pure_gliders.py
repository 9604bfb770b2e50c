"""Builds with no motor. They start in the air, with no pitot, compass or rangefinder."""

import re

import pytest

import hilpilot
from tests.flights.support import failures, said
from tests.flights.test_hand_launch import CHEAP
from tools.random_builds import random_build, random_weather


def start(folder, seed):
    """A random build of those that are thrown, in random weather."""
    path = folder / "pure.toml"
    build = random_build(6 * (500 + seed // 3) + seed % 3)
    path.write_text(re.sub(r"motor_w = \d+", "motor_w = 0", build))
    weather = random_weather(7000 + seed)
    return hilpilot.start(aircraft=path, seed=seed, log=False, **weather)


def test_it_starts_in_the_air_and_lands_where_it_is_told(tmp_path):
    build = tmp_path / "pure.toml"
    build.write_text(
        '[build]\nlayout = "vtail"\nspan_m = 2\nwing_area_m2 = 0.36\nmass_kg = 1\n'
        'motor_w = 0\nbattery_wh = 5\nlaunch = "hand"\n'
    )
    result = hilpilot.fly(aircraft=build, wind=(300, 5), **CHEAP)
    assert (result.outcome, failures(result)) == ("landed", [])
    assert "glide.final" in [phase.name for phase in result.phases]


@pytest.mark.seeds(0)
def test_it_lands_in_turbulence(seed, tmp_path, record_property):
    """Some seeds fail: docs/performance.md has the shares."""
    with start(tmp_path, seed) as flight:
        result = flight.finish()
    record_property("landed", result.outcome == "landed")
    for check in result.checks:
        record_property(f"passed: {check.name}", check.passed)
    assert (result.outcome, failures(result)) == ("landed", [])


@pytest.mark.parametrize("seed", [26, 47])
def test_a_headwind_at_the_start_is_no_stall_to_dive_out_of(seed, tmp_path):
    with start(tmp_path, seed) as flight:
        assert min(flight.record("pitch_deg", 5)) > -30


def test_a_horizon_that_is_not_yet_known_shows_no_wind(tmp_path):
    with start(tmp_path, 170) as flight:
        assert min(flight.record("height_m", 14)) > 35
        assert not any(text.startswith("Wind") for text in said(flight))


def test_blown_wide_of_its_last_circle_it_still_makes_for_the_mark(tmp_path):
    with start(tmp_path, 15) as flight:
        assert failures(flight.finish()) == []


@pytest.mark.parametrize("seed", [34, 79])
def test_it_does_not_stretch_its_last_glide_into_a_stall(seed, tmp_path):
    """The ground is 6 m lower than GPS has shown it."""
    with start(tmp_path, seed) as flight:
        assert flight.finish().touchdown.sink_mps < 2.5
