from dataclasses import replace

import control
import numpy as np
import pytest

from groundstation.errors import InputError
from groundstation.tuning.frequency import Chirp, frequency_response
from groundstation.tuning.stability import margins


def measure(loop, samples=None):
    return margins(frequency_response(samples or loop.fly_chirp(), loop.chirp))


def assert_agree(measured, loop, degrees, decibels):
    gain_db, gain_hz, phase_deg, phase_hz = loop.true_margins()
    assert measured.phase_deg.value == pytest.approx(phase_deg, abs=degrees)
    assert measured.gain_db.value == pytest.approx(gain_db, abs=decibels)
    assert measured.phase_deg.frequency_hz == pytest.approx(phase_hz, rel=degrees / 25)
    assert measured.gain_db.frequency_hz == pytest.approx(gain_hz, rel=degrees / 25)


STABLE = ["roll rate", "short chirp", "barely damped", "bank angle", "pitch rate", "altitude"]


@pytest.mark.parametrize("name", [*STABLE, "quad rate", "proportional"])
def test_margins_agree_with_python_control_whatever_the_trim(make_loop, name):
    loop = make_loop(name)
    assert_agree(measure(loop, loop.fly_chirp(trim=7.0)), loop, degrees=0.3, decibels=0.1)


@pytest.mark.parametrize("name", STABLE)
def test_margins_agree_in_light_noise(make_loop, name):
    loop = make_loop(name)
    assert_agree(measure(loop, loop.fly_chirp(noise=0.03, trim=0.4)), loop, degrees=2, decibels=0.5)


def test_the_bode_plot_is_the_open_loop(make_loop):
    loop = make_loop("pitch rate")
    bode = frequency_response(loop.fly_chirp(), loop.chirp)
    true = loop.open(np.exp(2j * np.pi * bode.frequency_hz * loop.dt_s))
    assert bode.frequency_hz[[0, -1]] == pytest.approx([0.1, 8], rel=0.01)
    assert bode.gain_db == pytest.approx(20 * np.log10(abs(true)), abs=0.5)
    assert bode.phase_deg == pytest.approx(np.degrees(np.unwrap(np.angle(true))), abs=3)
    assert bode.coherence.min() > 0.9
    assert bode.caution == ""


def test_turbulence_scatters_the_margin_as_stated_and_does_not_bias_it(make_loop):
    loop = make_loop("barely damped")
    found = [measure(loop, loop.fly_chirp(noise=0.5, seed=seed)).phase_deg for seed in range(8)]
    errors = np.array([margin.value for margin in found]) - loop.true_margins()[2]
    assert abs(errors.mean()) < 1.5
    assert 0.5 < errors.std() / np.mean([margin.uncertainty for margin in found]) < 2


def test_raising_the_gain_by_the_margin_reaches_the_edge_of_oscillation(make_loop):
    loop = make_loop("bank angle")
    raised = loop.open * 10 ** (measure(loop).gain_db.value / 20)
    assert max(abs(control.feedback(raised * 0.98).poles())) < 1
    assert max(abs(control.feedback(raised * 1.02).poles())) > 1


def test_an_unstable_plant_limits_the_gain_from_both_sides(make_loop):
    loop = make_loop("unstable plant")
    omega = 2 * np.pi * np.geomspace(0.1, 8, 300)
    lower, upper = control.stability_margins(control.frd(loop.open, omega), returnall=True)[0]
    measured = measure(loop)
    assert measured.gain_db.value == pytest.approx(20 * np.log10(upper), abs=0.1)
    assert measured.gain_reduction_db.value == pytest.approx(-20 * np.log10(lower), abs=0.1)


def test_lost_repeated_and_shuffled_samples_change_little(make_loop, keep):
    loop = make_loop("roll rate")
    samples = loop.fly_chirp(trim=0.3)
    drawn = np.random.default_rng(1).integers(len(samples.t_s), size=2000)  # misses 30%
    samples.output[500] = np.nan
    assert_agree(measure(loop, keep(samples, drawn)), loop, degrees=1, decibels=0.3)


def test_a_dropout_over_the_crossing_gives_no_number(make_loop, keep):
    loop = make_loop("roll rate")
    samples = loop.fly_chirp()
    swept_hz = loop.chirp.frequency_hz(samples.t_s - samples.t_s[0] - 1)
    measured = measure(loop, keep(samples, (swept_hz < 0.9) | (swept_hz > 1.3)))
    assert measured.phase_deg.value is None
    assert "Coherence is too low" in measured.phase_deg.reason
    assert measured.gain_db.value == pytest.approx(loop.true_margins()[0], abs=0.3)


@pytest.mark.parametrize("noise", [3, 30, 1000])
def test_a_chirp_drowned_in_noise_gives_no_number(make_loop, noise):
    loop = make_loop("roll rate")
    for margin in vars(measure(loop, loop.fly_chirp(noise=noise))).values():
        assert (margin.value, margin.frequency_hz) == (None, None)
        assert margin.reason


def test_a_band_without_a_crossing_says_where_to_look(make_loop):
    low = measure(make_loop("roll rate", chirp=Chirp(0.1, 0.6, 30)))
    assert (low.phase_deg.value, low.gain_db.value) == (None, None)
    assert "stays above 0 dB between 0.1 and 0.6 Hz" in low.phase_deg.reason
    assert "does not cross -180°" in low.gain_db.reason
    high = measure(make_loop("roll rate", chirp=Chirp(2, 8, 20)))
    assert "start lower" in high.phase_deg.reason
    assert high.gain_db.value > 0


def test_a_chirp_cut_short_is_read_as_far_as_it_got(make_loop, keep):
    loop = make_loop("roll rate")
    measured = measure(loop, keep(loop.fly_chirp(), slice(1100)))
    assert measured.phase_deg.value == pytest.approx(loop.true_margins()[2], abs=1.5)
    assert measured.gain_db.value is None


def test_a_saturated_output_is_pointed_out(make_loop):
    loop = make_loop("roll rate")
    samples = loop.fly_chirp()
    limited = replace(samples, output=samples.output.clip(-0.9, 0.9))
    assert "at its limit" in frequency_response(limited, loop.chirp).caution


def test_samples_that_cannot_be_analysed_are_refused_with_the_cause(make_loop, keep):
    loop = make_loop("roll rate")
    good = loop.fly_chirp()
    for samples, cause in [
        (keep(good, slice(0)), "only 0 samples"),
        (keep(good, slice(40)), "no injected signal"),
        (keep(good, slice(100)), "ended too early"),
        (replace(good, output=good.injection + 0.2), "did not react"),
        (replace(good, output=good.output[1:]), "equally long"),
        (replace(good, t_s=np.append(good.t_s[:-1], 1e9)), "one test at a time"),
    ]:
        with pytest.raises(InputError, match=cause):
            frequency_response(samples, loop.chirp)
    with pytest.raises(InputError, match="must rise"):
        frequency_response(good, Chirp(8, 0.1, 30))


@pytest.mark.parametrize(
    ("name", "hiss"), [("bank angle", 0.3), ("barely damped", 0.5), ("altitude", 0.5)]
)
def test_a_gain_margin_lost_in_sensor_noise_gets_a_floor_that_the_truth_respects(
    make_loop, name, hiss
):
    loop = make_loop(name)
    true_db = loop.true_margins()[0]
    samples = loop.fly_chirp(noise=0.05, hiss=hiss)
    found = margins(frequency_response(samples, loop.chirp)).gain_db
    if true_db < 6:
        assert found.at_least is None
    else:
        assert found.value is None
        assert 6 <= found.at_least <= true_db
        assert f"below −{found.at_least:.0f} dB" in found.reason
