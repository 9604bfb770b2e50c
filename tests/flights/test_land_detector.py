"""With no wheel switch, being on the ground is inferred. Only there does a vehicle disarm."""

import math

import pytest

from tests.flights.quads import until_down
from tests.flights.support import accepted, flying, watch

CHEAP = {"gps": "plain", "without": ["wow", "rangefinder"], "log": False}


def tilt_deg(flight):
    return math.degrees(math.hypot(flight.truth.roll, flight.truth.pitch))


def is_in_the_air(flight):
    return flight.wait(flight.vehicle.disarm()).error == "Not disarmed: in the air"


@pytest.mark.parametrize("aircraft", ["quad", "heli"])
def test_a_hover_or_a_descent_in_a_gale_is_no_landing(tmp_path, aircraft):
    start = f'aircraft = "{aircraft}"\n[start]\nheight_m = 60'
    with flying(tmp_path, start, 2, wind=(90, 25), turbulence="moderate", **CHEAP) as flight:
        assert flight.read("height_m") > 55  # a start in a hover feels like one on the ground
        for step in range(100):
            if step == 50:
                accepted(flight, flight.vehicle.set_mode("land"))
            flight.run(0.15)
            assert is_in_the_air(flight)
        assert flight.read("height_m") > 20


@pytest.mark.parametrize("use_pitot", [1, 0])
def test_a_plane_s_hover_in_a_gale_is_no_landing(tmp_path, use_pitot):
    start = 'aircraft = "trainer"\n[start]\nheight_m = 60'
    with flying(tmp_path, start, 2, wind=(350, 35), set={"USE_WOW": 0}, log=False) as flight:
        accepted(flight, flight.vehicle.set_param("USE_PITOT", use_pitot))
        for _ in range(30):
            flight.run(1)
            assert flight.read("ground_speed_kt") < 6
            assert is_in_the_air(flight)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("aircraft", ["quad", "heli"])
def test_it_lands_in_a_wind_without_fighting_the_ground(tmp_path, aircraft, seed):
    weather = {"wind": (90, 15), "turbulence": "light", "seed": seed + 4}
    with flying(tmp_path, f'aircraft = "{aircraft}"', 4, **weather, **CHEAP) as flight:
        accepted(flight, flight.vehicle.set_mode("takeoff"))
        accepted(flight, flight.vehicle.arm())
        flight.run(14)
        assert flight.read("height_m") > 3
        accepted(flight, flight.vehicle.set_mode("land"))
        flight.run_until(lambda: flight.truth.on_ground, 40)
        first_deg = tilt_deg(flight)
        assert max(watch(flight, 3, lambda: tilt_deg(flight))) < first_deg + 5
        assert until_down(flight, 5).sink_mps < 1
