"""The quad's physics, with no firmware."""

import math

import pytest

from groundstation.errors import InputError
from hil.flight.plan import Plan
from hil.scenario.options import Options
from hil.scenario.start import Start
from hil.scenario.weather import Weather
from hil.vehicles.lookup import load_aircraft
from hil.vehicles.quad.plant import Quad
from hil.vehicles.quad.tables import Setup

HOVER = 0.46


def quad(height_m=500, **setup):
    plant = Quad(load_aircraft("quad"), Setup(**setup))
    plant.reset(Start(47, 8, 0, height_m, 0, 0), Weather(), 0)
    return plant


def fly(plant, outputs, seconds, dt=0.01):
    for _ in range(round(seconds / dt)):
        plant.step(outputs, dt)
    return plant.truth


def open_loop_path(substep_hz):
    """Ten seconds in which each motor swings at its own pace, so that it tumbles on all axes."""
    plant, path = quad(substep_hz=substep_hz), []
    for tick in range(1000):
        plant.step([0.5 + 0.04 * math.sin(tick / 100 * w) for w in (3, 5, 7, 11)], 0.01)
        path.append(plant.body.position)
    return path


def test_doubling_the_substeps_moves_an_open_loop_path_by_under_one_percent(record_property):
    usual, doubled = open_loop_path(3200), open_loop_path(6400)
    apart_m, flown_m = max(map(math.dist, usual, doubled)), math.dist(usual[0], usual[-1])
    record_property("doubled sub-steps move the path by (ppm)", apart_m / flown_m * 1e6)
    assert flown_m > 20
    assert 0 < apart_m < 0.01 * flown_m


@pytest.mark.parametrize("rate_hz", [100, 333, 1000])
def test_it_takes_at_least_3200_steps_a_second_at_any_rate(rate_hz):
    plant, steps = quad(), []
    step = plant.body.step
    plant.body.step = lambda *load: (steps.append(load[-1]), step(*load))
    plant.step([HOVER] * 4, 1 / rate_hz)
    assert max(steps) <= 1.0001 / 3200
    assert sum(steps) == pytest.approx(1 / rate_hz)


@pytest.mark.parametrize(
    ("faster", "rate"), [((1, 2), "p"), ((0, 2), "q"), ((0, 1), "r")], ids=["left", "front", "ccw"]
)
def test_a_pair_of_motors_turns_it_about_one_axis(faster, rate):
    truth = fly(quad(), [HOVER + 0.02 * (n in faster) for n in range(4)], 0.2)
    for name in "pqr":
        assert getattr(truth, name) > 0.1 if name == rate else abs(getattr(truth, name)) < 1e-6


def test_a_motor_lags_by_its_time_constant():
    plant = quad(height_m=0)
    fly(plant, [0.2] * 4, 0.03)
    early = plant.speeds[0]
    fly(plant, [0.2] * 4, 0.5)
    assert early / plant.speeds[0] == pytest.approx(1 - 1 / math.e, abs=0.01)


def test_the_battery_sags_under_load_and_drains_by_its_current():
    plant = quad()
    assert plant.battery.volts == pytest.approx(16.8)
    fly(plant, [1] * 4, 1)
    battery = plant.battery
    assert battery.volts == pytest.approx(16.8 - battery.amperes * 0.03, abs=0.05)
    assert battery.volts < 15.5
    assert battery.used_mah == pytest.approx(battery.amperes / 3.6, rel=0.05)


def test_a_tired_battery_gives_less_thrust():
    full, tired = (-fly(quad(charge=share), [1] * 4, 0.15).accel_z for share in (1, 0.15))
    assert 3 * 9.8 < full < 4.5 * 9.8
    assert tired < 0.85 * full


def test_with_its_motors_stopped_it_falls_at_the_speed_where_drag_meets_weight():
    plant = quad(height_m=400)
    plant.set_engine(False)
    truth = fly(plant, [1] * 4, 11, dt=0.05)
    assert truth.down_mps == pytest.approx(math.sqrt(2 * 0.7 * 9.81 / 1.21 / 0.012), rel=0.02)


@pytest.mark.parametrize(
    ("options", "reason"),
    [({"rate": 50}, "100 to 1000"), ({"plant": {"substep_hz": 1000}}, "substep_hz")],
)
def test_a_rate_that_is_too_low_is_refused(options, reason):
    with pytest.raises(InputError, match=reason):
        Plan("quad-hover", Options.of(**options))
