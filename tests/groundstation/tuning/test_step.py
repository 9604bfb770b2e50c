from dataclasses import replace

import control
import numpy as np
import pytest

from groundstation.errors import InputError
from groundstation.tuning.step import step_response


def assert_agree(found, loop, seconds, percent):
    t_s = np.arange(0, 60, loop.dt_s)
    true = control.step_info(control.feedback(loop.open), t_s, SettlingTimeThreshold=0.05)
    assert found.rise_time_s.value == pytest.approx(true["RiseTime"], abs=seconds)
    assert found.settling_time_s.value == pytest.approx(true["SettlingTime"], abs=seconds)
    assert found.overshoot_pct.value == pytest.approx(true["Overshoot"], abs=percent)
    error_pct = 100 * (1 - true["SteadyStateValue"])
    assert found.steady_error_pct.value == pytest.approx(error_pct, abs=percent)


@pytest.mark.parametrize("name", ["roll rate", "barely damped", "pitch rate"])
@pytest.mark.parametrize(("size", "doublet"), [(0.2, False), (-5, True)])
def test_figures_agree_with_python_control(make_loop, name, size, doublet):
    loop = make_loop(name)
    found = step_response(loop.fly_step(size, hold_s=10, doublet=doublet, trim=30))
    assert_agree(found, loop, seconds=0.021, percent=0.2)
    assert found.caution == ""


def test_a_loop_that_rests_short_of_its_target_did_not_settle(make_loop):
    found = step_response(make_loop("proportional").fly_step())  # an open-loop gain of 2
    assert found.steady_error_pct.value == pytest.approx(100 / 3, abs=0.2)
    assert (found.overshoot_pct.value, found.settling_time_s.value) == (0, None)
    assert "did not settle" in found.settling_time_s.reason


@pytest.mark.parametrize(("times", "plus"), [(1.22, 0), (1, 0.22)], ids=["too far", "always off"])
def test_a_loop_that_rests_beyond_its_target_overshoots_it(make_loop, times, plus):
    samples = make_loop("roll rate").fly_step()
    measurement = samples.measurement * times + plus
    found = step_response(replace(samples, measurement=measurement))
    assert found.overshoot_pct.value == pytest.approx(100 * (measurement.max() - 1), abs=0.2)
    assert found.steady_error_pct.value == pytest.approx(-22, abs=0.2)
    assert "did not settle" in found.settling_time_s.reason


def test_tries_of_any_size_overlay(make_loop):
    loop = make_loop("roll rate")
    one, other = step_response(loop.fly_step(1)), step_response(loop.fly_step(-3, trim=9))
    assert other.response == pytest.approx(one.response, abs=1e-9)
    assert other.target == pytest.approx(1.0 * ((other.t_s >= 0) & (other.t_s < 5.99)), abs=1e-9)


def test_sensor_noise_and_loss_do_not_pass_for_overshoot(make_loop, keep):
    loop = make_loop("roll rate", p=0.05, i=0.2)
    samples = loop.fly_step(noise=0.015)
    heard = np.random.default_rng(3).random(len(samples.t_s)) > 0.3
    assert_agree(step_response(keep(samples, heard)), loop, seconds=0.2, percent=2)


def test_a_heading_may_wrap(make_loop):
    loop = make_loop("roll rate")
    plain = loop.fly_step(size=20, trim=350)
    wrapped = replace(plain, target=plain.target % 360, measurement=plain.measurement % 360)
    assert_agree(step_response(wrapped, period=360), loop, seconds=0.021, percent=0.2)


def test_a_ringing_loop_has_an_overshoot_but_no_settling_time(make_loop):
    found = step_response(make_loop("barely damped", p=1.25).fly_step(hold_s=2))
    assert found.overshoot_pct.value > 60
    assert found.settling_time_s.value is None
    assert "did not settle" in found.settling_time_s.reason
    assert "not at rest" in found.steady_error_pct.reason


def test_a_slow_loop_gives_reasons_instead_of_numbers(make_loop):
    found = step_response(make_loop("altitude").fly_step(hold_s=4))
    assert found.rise_time_s.value is found.overshoot_pct.value is None
    assert "reached only" in found.rise_time_s.reason
    assert "still rising" in found.overshoot_pct.reason


def test_a_measurement_that_goes_the_wrong_way_gives_no_figures(make_loop):
    samples = make_loop("roll rate").fly_step()
    found = step_response(replace(samples, measurement=-samples.measurement))
    assert found.overshoot_pct.value is None
    assert "did not follow" in found.overshoot_pct.reason


def test_a_moving_target_and_a_dropout_are_pointed_out(make_loop, keep):
    samples = make_loop("roll rate").fly_step()
    moving = replace(samples, target=samples.target + 0.1 * samples.t_s)
    assert "target itself moved" in step_response(moving).caution
    assert "missing for 1 s" in step_response(keep(samples, np.r_[:55, 105:600])).caution


def test_a_step_of_a_few_samples_is_refused(make_loop):
    with pytest.raises(InputError, match="hold it for longer"):
        step_response(make_loop("roll rate").fly_step(hold_s=0.1))


def test_a_loop_that_was_not_at_rest_before_the_step_is_a_caution(make_loop):
    samples = make_loop("roll rate").fly_step()
    swing = 0.3 * np.sin(12 * samples.t_s) * (samples.t_s < 50)
    assert not step_response(samples).caution
    restless = replace(samples, measurement=samples.measurement + swing)
    assert "Let it come to rest" in step_response(restless).caution
