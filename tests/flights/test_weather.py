"""The plane in a gale, and in moderate turbulence."""

import pytest

import hilpilot
from tests.flights.support import flying, record_touchdown, said

TRAINER = 'aircraft = "trainer"\n[start]\nalong_m = -400\nheight_m = 45\n'


def in_a_gale(tmp_path, from_deg, knots):
    return flying(tmp_path, TRAINER, settle_s=2, wind=(from_deg, knots), log=False)


def off_deg(flight, heading_deg):
    return abs((flight.read("heading_deg") - heading_deg + 180) % 360 - 180)


@pytest.mark.parametrize("mode", ["mission", "return", "loiter", "guided", "land"])
def test_in_more_wind_than_it_can_fly_against_it_faces_it_and_says_so(tmp_path, mode):
    with in_a_gale(tmp_path, 10, 60) as flight:
        flight.do("mode", mode)
        flight.run(15)
        assert abs(flight.record("bank_deg", 10)).max() < 15
        assert off_deg(flight, 10) < 10
        assert flight.read("airspeed_kt") > 45  # it cruises at 35
        assert flight.read("ground_speed_kt") < 15
        assert any("above the airspeed" in text for text in said(flight))
        assert not any("Failsafe" in text for text in said(flight))


def test_a_wind_that_rises_past_the_cruise_speed_is_met_with_more_speed(tmp_path):
    with in_a_gale(tmp_path, 5, 28) as flight:
        flight.do("mode", "mission")
        flight.do("weather", wind_kt=42)
        flight.run(50)
        along_m = flight.read("along_m")
        assert abs(flight.record("bank_deg", 15)).max() < 25
        assert flight.read("along_m") > along_m + 20
        assert any("near the airspeed" in text for text in said(flight))


def test_it_hovers_over_a_circles_centre_and_circles_again_when_the_wind_drops(tmp_path):
    with in_a_gale(tmp_path, 60, 38) as flight:
        flight.do("mode", "loiter")
        flight.run(50)
        assert flight.vehicle.readouts["LOITER_DIST"] < 80
        assert off_deg(flight, 60) < 15
        flight.do("weather", wind_kt=0)
        flight.run_until(lambda: any("Wind down" in text for text in said(flight)), 60)
        flight.run_until("bank_deg > 15", 40)


@pytest.mark.seeds(0)
@pytest.mark.parametrize("aircraft", ["trainer", "c172p", "737", "f16"])
def test_it_lands_in_moderate_turbulence(aircraft, seed, record_property):
    result = hilpilot.fly(aircraft=aircraft, turbulence="moderate", seed=seed, log=False)
    went_around = sum("Going around" in text for text in said(result))
    record_property(f"{aircraft} moderate: go-arounds", went_around)
    record_property(f"{aircraft} moderate: within the limits", result.passed)
    assert result.outcome == "landed"
    record_touchdown(record_property, f"{aircraft} moderate", result.touchdown)


@pytest.mark.parametrize("seed", [2, 4, 5, 8])
def test_the_trainer_lands_in_gusts_that_once_threw_it_down(seed):
    assert hilpilot.fly(aircraft="trainer", turbulence="moderate", seed=seed).outcome == "landed"
