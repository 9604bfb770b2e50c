"""Models and gains for loops whose truth python-control knows."""

from dataclasses import replace

import control
import numpy as np
import pytest

from groundstation.client.commanding.vehicle_view import LoopSample
from groundstation.errors import InputError
from groundstation.tuning.design import Aim, Cascade, Stage, bearable_share, choose_gains
from groundstation.tuning.frequency import Chirp
from groundstation.tuning.model import Gains, LoopModel, Transfer, identify

s = control.tf("s")
SPAN = 2.0


def model_of(plant, flown, band_hz, span=SPAN, noise=(0.0, 0.0)):
    def transfer(system):
        numerator, denominator = (part[0][0][::-1] for part in (system.num, system.den))
        return Transfer(numerator, denominator, 1 / (2 * np.pi), band_hz[1])

    rate = transfer(plant * s) if flown.d else None
    return LoopModel(flown, transfer(plant), rate, None, None, band_hz, 1.0, noise, span)


def stage_of(model, inner=(), step=0.01, most=1000):
    return Stage(model, inner, model.flown, model.flown, step, most)


def pid(gains):
    return gains.p + gains.i / s + gains.d * s


def true_margins(loop):
    gain, phase, _, _, crossover, _ = control.stability_margins(loop)
    return phase, 20 * np.log10(gain), crossover / 2 / np.pi


ROLL = 3 / s / (0.2 * s + 1) / (0.04 * s + 1) / (0.02 * s + 1) ** 2
ROLL_BAND = (0.1, 20.0)


def test_a_model_from_a_noisy_chirp_predicts_the_loop_on_other_gains(make_loop):
    loop = make_loop("bank angle")
    flown = loop.fly_chirp(noise=0.05, trim=0.2)
    terms = loop.p * (flown.target - flown.measurement), *np.zeros((3, len(flown.t_s)))
    rows = zip(*list(vars(flown).values())[:4], *terms, flown.injection, terms[1], strict=True)
    model = identify([LoopSample(*row) for row in rows], loop.chirp, Gains(2.5, 0.4, 0), 2, False)
    stage = stage_of(model)
    stage.gains = Gains(5, 1, 0)
    (predicted,) = Cascade([stage]).predict()
    gain_db, _, phase_deg, crossover_hz = make_loop("bank angle", p=5, i=1).true_margins()
    assert predicted.phase_deg == pytest.approx(phase_deg, abs=3)
    assert predicted.gain_db == pytest.approx(gain_db, abs=1)
    assert predicted.crossover_hz == pytest.approx(crossover_hz, rel=0.05)


def test_noise_alone_gives_no_model():
    t_s = np.arange(1500) * 0.02
    x = np.sin(t_s**2) * (t_s > 0.5)
    y = np.random.default_rng(0).standard_normal(len(t_s))
    rows = [
        LoopSample(t, 0, m, u - m, -m, 0, 0, 0, u, 3) for t, m, u in zip(t_s, y, x, strict=True)
    ]
    with pytest.raises(InputError, match="lost in noise"):
        identify(rows, Chirp(0.2, 8, 28), Gains(1, 0, 0), SPAN, False)


@pytest.mark.parametrize("aim", [Aim(), Aim(60, 12)], ids=str)
def test_gains_meet_the_aim_and_do_not_depend_on_the_start(aim):
    starts = [Gains(1, 0.2, 0.15).times(factor) for factor in (0.25, 2)]
    low, high = (choose_gains([stage_of(model_of(ROLL, g, ROLL_BAND))], aim)[0] for g in starts)
    assert low == pytest.approx(high, rel=0.15)
    phase_deg, gain_db, _ = true_margins(pid(low) * ROLL)
    assert aim.phase_deg + 4 < phase_deg < aim.phase_deg + 8
    assert gain_db > aim.gain_db + 1.5


def test_gains_stay_within_what_the_actuator_and_the_vehicle_take():
    def chosen(flown=Gains(1, 0.2, 0.15), noise=(0, 0), **limits):  # noqa: B008
        stage = stage_of(model_of(ROLL, flown, ROLL_BAND, noise=noise), **limits)
        return choose_gains([stage], Aim())[0]

    assert chosen().p > 2.5
    assert chosen(step=0.8).p == pytest.approx(0.4 * SPAN / 0.8, rel=0.03)
    assert chosen(most=1.5).p <= 1.5
    assert chosen(noise=(0, 0.2)).d * 0.2 == pytest.approx(0.01 * SPAN, rel=0.03)
    assert chosen(Gains(1, 0, 0))[1:] == (0, 0)


def cascade(inner_span):
    """Heading around bank, each measured on timid gains."""
    inner, outer = Gains(0.5, 0.1, 0.05), Gains(0.3, 0, 0)
    following = control.minreal(
        (inner.p + inner.i / s) * control.feedback(ROLL, pid(inner)), verbose=False
    )
    return [
        stage_of(model_of(ROLL, inner, ROLL_BAND, span=inner_span)),
        stage_of(model_of(following / s, outer, (0.02, 4.0)), [inner], step=0.001),
    ]


def test_a_cascade_keeps_its_margins_at_both_outputs():
    inner, outer = choose_gains(cascade(SPAN), Aim())
    through = (inner.p + inner.i / s) * outer.p / s
    at_inner = control.minreal((pid(inner) + through) * ROLL, verbose=False)
    at_outer = control.minreal(through * control.feedback(ROLL, pid(inner)), verbose=False)
    for loop in (at_inner, at_outer):
        phase_deg, gain_db, _ = true_margins(loop)
        assert phase_deg > 48
        assert abs(gain_db) > 7.5
    assert true_margins(at_outer)[2] > 0.25


def test_an_aim_that_keeps_the_integrators_lowers_them_less():
    strong = Gains(3, 4, 0.3)
    usual, kept = (
        choose_gains([stage_of(model_of(ROLL, strong, ROLL_BAND), step=0.3)], Aim(60, 6, keeps))[0]
        for keeps in (False, True)
    )
    assert usual.i < kept.i
    assert true_margins(pid(kept) * ROLL)[0] > 60


def test_an_outer_loop_asks_no_more_than_a_weak_inner_loop_can_follow():
    # It rolls at 0.15 a second at most, from an output of 1: so 2.5 * 0.15 rad/s.
    inner, outer = choose_gains(cascade(0.1), Aim())
    heading = (inner.p + inner.i / s) * outer.p / s * control.feedback(ROLL, pid(inner))
    crossover_hz = true_margins(control.minreal(heading, verbose=False))[2]
    assert 0.3 < 2 * np.pi * crossover_hz <= 0.375  # with a strong one it is over 1.5


def test_an_inner_loop_does_not_give_its_p_away_to_the_loop_around_it():
    def following(gains):
        return (gains.p + gains.i / s) * control.feedback(ROLL, pid(gains))

    flown, climb = Gains(1, 0.2, 0.6), 1 / (0.05 * s + 1)
    through = control.minreal(following(flown) * climb, verbose=False)
    around = stage_of(model_of(through, Gains(0.3, 0.05, 0), (0.02, 4.0)), [flown], step=0.001)
    inner, outer = choose_gains([stage_of(model_of(ROLL, flown, ROLL_BAND)), around], Aim())
    loop = control.minreal(pid(outer) * following(inner) * climb, verbose=False)
    assert abs(following(inner)(2j * np.pi * true_margins(loop)[2])) > 0.48  # 0.14 if it may


@pytest.mark.parametrize(("outer_p", "share"), [(0.5, 1.0), (3.5, 0.5), (7, 0.25)])
def test_a_loop_that_waits_its_turn_gives_way_to_the_one_inside_it(outer_p, share):
    gains = Gains(2, 0.3, 0.3)
    target = model_of(-outer_p * ROLL / s, gains, ROLL_BAND).measurement
    stage = stage_of(replace(model_of(ROLL, gains, ROLL_BAND), target=target))
    assert bearable_share([stage], [gains]) == share

    def phase_deg(kept):
        through = (gains.p + gains.i / s) * outer_p * kept / s
        return true_margins(control.minreal((pid(gains) + through) * ROLL, verbose=False))[0]

    assert phase_deg(share) >= 30
    assert share == 1 or phase_deg(2 * share) < 30
