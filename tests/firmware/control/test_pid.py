import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware.control.maths import Rate, blend, wrap
from firmware.control.pid import Pid
from firmware.declarations import Declarations
from firmware.params import Params

DT = 0.02


def loop(p=0.0, i=0.0, d=0.0, ff=0.0, circular=False):
    declare = Declarations()
    loop_id = declare.loop("TEST", "", (p, i, d, ff), ("", ""), "", 1, (1, 1, 2, 1))
    params = Params(declare.param_table)
    pid = Pid(loop_id, -1.0, 1.0, 1.0, circular)
    pid.tune(params)
    return pid, params


def tick(pid, target, measured=0.0, rate=0.0, ahead=0.0, scale=1.0):
    output = pid.update(target, measured, DT, rate=rate, ahead=ahead, scale=scale)
    pid.active = True  # as the cascade notes at the end of a tick
    return output


def test_the_terms_add_up_and_the_scale_spares_the_feed_forward():
    pid, _ = loop(p=2, d=0.5, ff=0.25)
    assert tick(pid, 0.3, 0.1, rate=0.2, ahead=1, scale=0.5) == pytest.approx(0.2 - 0.05 + 0.25)


def test_a_step_in_the_target_does_not_reach_the_derivative():
    pid, _ = loop(d=5)
    assert (tick(pid, 0), tick(pid, 1)) == (0, 0)


def test_the_integrator_counts_seconds():
    pid, _ = loop(i=0.5)
    for _ in range(50):
        tick(pid, 0.4)
    assert pid.i == pytest.approx(0.2)


@pytest.mark.parametrize("side", [1, -1])
def test_it_does_not_wind_up_against_a_limit(side):
    pid, _ = loop(p=1, i=1)
    for _ in range(3000):
        assert abs(tick(pid, 5 * side)) == 1
    assert tick(pid, -0.2 * side) == pytest.approx(-0.2 * side)


def test_a_new_gain_takes_effect_without_a_kick():
    pid, params = loop(p=1)
    before = tick(pid, 0.2)
    params.set(pid.id, 4, False)
    pid.tune(params)
    outputs = [before] + [tick(pid, 0.2) for _ in range(400)]
    assert max(b - a for a, b in zip(outputs, outputs[1:], strict=False)) < 0.03  # noqa: RUF007
    assert outputs[-1] == pytest.approx(0.8)


def test_taking_over_keeps_the_output_as_trim():
    pid, _ = loop(p=1, i=1, ff=2)
    pid.take_over(0.5, 0.1)
    assert [tick(pid, 0, ahead=0.1) for _ in range(100)] == pytest.approx([0.5] * 100)


def test_resuming_fades_a_deflection_into_the_trim_that_the_loop_had():
    pid, _ = loop(p=1, i=1)
    pid.take_over(0.2, 0)
    pid.resume(-1)
    outputs = [tick(pid, 0) for _ in range(300)]
    assert (outputs[0], outputs[-1]) == pytest.approx((-1, 0.2), abs=1e-3)


def test_a_circular_loop_goes_the_short_way():
    pid, _ = loop(p=1, circular=True)
    assert tick(pid, math.radians(-170), math.radians(170)) == pytest.approx(math.radians(20))


@given(st.floats(-100, 100))
def test_wrap_keeps_the_direction(angle):
    assert abs(wrap(angle)) <= math.pi
    assert math.remainder(wrap(angle) - angle, math.tau) == pytest.approx(0, abs=1e-9)


def test_blend_holds_its_ends():
    assert [blend(x, 1, 3, 10, 20) for x in (0, 1, 2, 3, 4)] == [10, 10, 15, 20, 20]


def test_a_rate_starts_from_zero_and_finds_the_slope():
    rate = Rate(0.2)
    rate.update(100.0, DT)
    assert rate.rate == 0
    for n in range(1, 200):
        rate.update(100 + 3 * n * DT, DT)
    assert rate.rate == pytest.approx(3)
