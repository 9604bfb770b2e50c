"""Wind shear and single gusts, alone and as each kind of plant feels them."""

import math

import numpy as np
import pytest

import hilpilot
from groundstation.errors import InputError
from hil.plants.air import Air
from hil.plants.wind import Wind
from hil.scenario.weather import Weather
from hil.units import FOOT_M, KNOT_MPS


@pytest.mark.parametrize(
    ("height_ft", "share"), [(0, 0), (3.28, 0.63), (20, 1), (1000, 1.8), (9000, 1.8)]
)
def test_shear_is_logarithmic_about_the_wind_at_20_ft(height_ft, share):
    air = Air(Weather(wind_from_deg=90, wind_kt=10, shear=True), 0)
    air.step(height_ft * FOOT_M, (0, 0, 0), 0.02)
    assert air.wind == pytest.approx((0, -10 * KNOT_MPS * share, 0), abs=0.02)


def gusts_kt(seed):
    wind = Wind(Weather(wind_kt=10, gust_kt=6), seed)
    return np.array([complex(*wind.step(5, 0.1)) / KNOT_MPS + 10 for _ in range(4000)])


def test_single_gusts_are_smooth_and_apart_and_follow_the_seed():
    gusts = gusts_kt(1)
    blows = abs(gusts) > 1e-9
    assert 5 < abs(gusts).max() <= 6
    assert abs(np.diff(gusts)).max() < 1
    assert 15 < np.count_nonzero(np.diff(blows)) / 2 < 28
    assert abs(np.angle(-gusts[blows])).max() <= math.pi / 4
    assert (gusts == gusts_kt(1)).all() and (gusts != gusts_kt(2)).any()


def test_a_plane_starts_in_the_wind_of_its_height_and_meets_less_as_it_descends():
    def headwind_kt():
        return flight.truth.true_airspeed_mps / KNOT_MPS - flight.read("ground_speed_kt")

    with hilpilot.start("short-final", wind=(350, 10), shear=True, log=False) as flight:
        assert flight.read("airspeed_kt") == pytest.approx(65, abs=0.5)
        assert headwind_kt() == pytest.approx(13.9, abs=0.3)
        flight.run_until("height_m < 3")
        assert headwind_kt() == pytest.approx(8.6, abs=0.4)


@pytest.mark.parametrize("flag", [{"shear": "much"}, {"gusts": 51}, {"gusts": "nan"}])
def test_a_bad_flag_is_named(flag):
    with pytest.raises(InputError, match=f"--{next(iter(flag))}"):
        hilpilot.fly("short-final", **flag)
