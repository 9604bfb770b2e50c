"""Stops, holds and overrides. A route north of the origin is a real number; east is imaginary."""

import contextlib
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware.estimation import health
from firmware.link.clearances import CMD_TAXI_POINT, HOLD_SHORT, STAND, TAKE_OFF
from firmware.records import Refused
from firmware.supervisor import LINK_LOST
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane.commanding.modes import MODE_MANUAL
from tests.firmware.plane.apron import LARGE, PHASES, Apron

BESIDE = 24j  # too near for TAXI_GAP, yet with 13 m between two light aircraft


@pytest.fixture
def apron():
    return Apron()


def until(apron, tricycle, phase):
    apron.run_until(lambda: tricycle.phase == phase)


def stays(apron, tricycle, phase, seconds=30):
    apron.run(5)  # to brake
    where = tricycle.at
    for _ in range(seconds):
        apron.run(1)
        assert (tricycle.phase, tricycle.at) == (phase, where)


def test_it_slows_for_a_turn_and_not_for_a_straight(apron):
    me = apron.add(0)
    me.taxi(200, 200 + 200j)
    apron.run_until(lambda: me.at.real > 120)
    assert me.speed == pytest.approx(8, abs=0.5)
    apron.run_until(lambda: me.heading > math.pi / 4)
    assert me.speed < 4.5
    until(apron, me, "taxi.end")
    assert abs(me.at - (200 + 200j)) < 2


def test_it_stops_for_one_ahead_and_goes_on_by_itself(apron):
    me, ahead = apron.add(0), apron.add(150, size=LARGE)
    me.taxi(300)
    until(apron, me, "taxi.traffic")
    stays(apron, me, "taxi.traffic")
    assert me.said == ["Stopped for T2"]
    ahead.taxi(600)
    until(apron, me, "taxi.end")
    assert apron.least_gap_m > 15


def test_it_does_not_set_out_towards_one_that_is_already_too_near(apron):
    me = apron.add(0)
    for index in range(12):  # so that the one ahead is the last to be looked at
        apron.add(25 if not index else -100j * index)
    me.taxi(300)
    apron.run(10)
    assert (me.phase, me.at) == ("taxi.traffic", 0)


def test_continue_overrides_a_stop_for_that_aircraft_alone(apron):
    me, _, _ = apron.add(0), apron.add(100 + BESIDE), apron.add(135 - BESIDE)
    me.taxi(300)
    until(apron, me, "taxi.traffic")
    me.go_on()
    until(apron, me, "taxi.override")
    until(apron, me, "taxi.traffic")
    assert me.said == ["Stopped for T2", "Stopped for T3"]
    assert 100 < me.at.real < 120


def test_the_check_rearms_once_the_conflict_has_passed(apron):
    me, other = apron.add(0), apron.add(100 + BESIDE)
    me.taxi(600)
    until(apron, me, "taxi.traffic")
    me.go_on()
    until(apron, me, "taxi.override")
    until(apron, me, "taxi.move")
    assert me.at.real > 90
    other.at = 400 + BESIDE
    until(apron, me, "taxi.traffic")
    assert me.said == ["Stopped for T2"] * 2
    assert 350 < me.at.real < 400


@pytest.mark.parametrize("phase", ["taxi.hold", "taxi.hold_short", "taxi.end"])
def test_a_hold_stays_whatever_the_traffic_does(apron, phase):
    me, other = apron.add(0), apron.add(140 - 200j, 90)
    me.taxi(*{"taxi.hold": [400], "taxi.hold_short": [(115, HOLD_SHORT), 400]}.get(phase, [105]))
    if phase == "taxi.hold":
        apron.run_until(lambda: me.at.real > 90)
        me.hold()
    until(apron, me, phase)
    other.taxi(140 + 0j)
    stays(apron, me, phase, 60)
    assert abs(other.at - 140) < 2
    other.taxi(140 + 300j)
    stays(apron, me, phase, 60)
    if phase == "taxi.end":
        with pytest.raises(Refused, match="needs a new route"):
            me.go_on()
        me.taxi(400)
    else:
        me.go_on()
    apron.run_until(lambda: me.at.real > 390)


@pytest.mark.parametrize("size", [1, LARGE])
def test_it_holds_short_with_its_nose(apron, size):
    me = apron.add(0, size=size)
    me.taxi((150, HOLD_SHORT), 300)
    until(apron, me, "taxi.hold_short")
    assert 2 < 150 - me.at.real - me.radius_m < 9


def test_releasing_a_hold_does_not_override_traffic_even_if_the_command_comes_twice(apron):
    me, _ = apron.add(0), apron.add(100)
    me.taxi(300)
    until(apron, me, "taxi.traffic")
    me.hold()
    me.go_on(serial=7)
    until(apron, me, "taxi.traffic")
    me.go_on(serial=7)
    stays(apron, me, "taxi.traffic")


def test_a_route_s_last_point_that_comes_twice_does_not_release_a_hold(apron):
    me = apron.add(0)
    me.taxi(300)
    me.hold()
    me.command(CMD_TAXI_POINT, 1, 2, at=300 + 0j)
    stays(apron, me, "taxi.hold", 5)


def test_continue_is_refused_while_nothing_stops_it(apron):
    me = apron.add(0)
    me.taxi(300)
    apron.run(5)
    with pytest.raises(Refused, match="nothing is stopping it"):
        me.go_on()


def test_head_on_both_stop_and_say_so(apron):
    first, second = apron.add(0), apron.add(400, 180, LARGE)
    first.taxi(600)
    second.taxi(-200)
    apron.run_until(lambda: first.phase == second.phase == "taxi.head_on")
    stays(apron, first, "taxi.head_on")
    assert (first.said, second.said) == (["Stopped: head-on with T2"], ["Stopped: head-on with T1"])
    assert apron.least_gap_m > 15


def test_silent_traffic_stops_it_until_it_is_heard_again(apron):
    me, ahead = apron.add(0), apron.add(60)
    me.taxi(300)
    until(apron, me, "taxi.traffic")
    ahead.is_heard = False
    ahead.taxi(900)
    until(apron, me, "taxi.stale")
    stays(apron, me, "taxi.stale", 60)
    assert me.said[-1] == "Stopped: no news of T2"
    ahead.is_heard = True
    until(apron, me, "taxi.end")


def test_a_report_that_says_it_is_old_is_no_news(apron):
    me, other = apron.add(0), apron.add(100 + 100j)
    other.is_heard = False
    me.taxi(300)
    for _ in range(5):
        me.hear(other.report(age_s=10))
        apron.run(1)
    assert (me.phase, me.at) == ("taxi.stale", 0)


def test_traffic_that_falls_silent_far_away_counts_once_it_could_have_come_near(apron):
    me, other = apron.add(0), apron.add(1000j)
    other.is_heard = False
    me.taxi(2000)
    until(apron, me, "taxi.stale")
    assert 50 < apron.t_s < 80


def test_after_continue_silent_traffic_is_taken_to_stand_where_it_last_was(apron):
    me, ahead = apron.add(0), apron.add(120)
    ahead.is_heard = False
    me.taxi(300)
    until(apron, me, "taxi.stale")
    me.go_on()
    until(apron, me, "taxi.traffic")
    assert 15 < apron.least_gap_m < 30


def test_it_lines_up_and_waits_while_the_runway_is_taken(apron):
    me, other = apron.add(-100j, 90), apron.add(1500)
    me.taxi(0, (2500, TAKE_OFF))
    until(apron, me, "taxi.traffic")
    stays(apron, me, "taxi.traffic")
    assert abs(me.at.imag) < 1
    assert me.at.real < 70
    other.taxi(1550, 1550 + 200j)
    until(apron, me, "takeoff.roll")
    assert other.at.imag > 30


@pytest.mark.parametrize("error_deg", [-5, 5])
def test_a_poor_compass_does_not_keep_it_from_lining_up(apron, error_deg):
    me = apron.add(-100j, 90, LARGE)
    me.compass_error = math.radians(error_deg)
    me.taxi(0, (2500, TAKE_OFF))
    until(apron, me, "takeoff.roll")
    assert me.at.real < 150
    assert abs(me.at.imag) < 2


def test_it_is_finished_on_a_stand(apron):
    me = apron.add(0)
    me.taxi((100, STAND))
    until(apron, me, "idle")
    assert abs(me.at - 100) < 1.5
    assert me.said == ["Parked"]


def test_it_holds_without_gps_and_without_the_operator(apron):
    me = apron.add(0)
    me.taxi(900)
    apron.run(10)
    me.state.faults = health.GPS
    stays(apron, me, "taxi.hold", 3)
    with pytest.raises(Refused, match="GPS"):
        me.go_on()
    me.state.faults = 0
    stays(apron, me, "taxi.hold", 3)
    me.go_on()
    apron.run(10)
    assert me.speed > 5
    me.vehicle.failsafe(LINK_LOST, 0.1)
    stays(apron, me, "taxi.hold", 3)


@pytest.mark.parametrize("phase", [name for name in PHASES if name.startswith("taxi.")])
def test_the_pilot_can_take_over_in_every_phase(apron, phase):
    me, name = apron.add(0), phase.removeprefix("taxi.")
    if name in ("traffic", "head_on", "stale", "override"):
        other = apron.add(60 + BESIDE, 180 if name == "head_on" else 0)
        other.is_heard = name != "stale"
    ends = {"hold_short": [(40, HOLD_SHORT)], "end": [30], "line_up": [40, (40 + 900j, TAKE_OFF)]}
    me.taxi(*ends.get(name, [300]))
    if name == "hold":
        me.hold()
    elif name == "override":
        until(apron, me, "taxi.traffic")
        me.go_on()
    until(apron, me, phase)
    sticks = me.sticks
    sticks.roll, sticks.pitch, sticks.yaw, sticks.throttle = 0.1, -0.05, 0.2, 0.4
    sticks.buttons, sticks.fresh_s = 0, 1
    me.vehicle.set_mode(MODE_MANUAL)
    apron.run(0.6)
    outputs = me.vehicle.outputs
    assert list(outputs[:4]) == pytest.approx([0.1, -0.05, 0.2, 0.4])
    assert (outputs[air.STEERING], outputs[air.WHEEL_BRAKE]) == pytest.approx((0.2, 0))


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        ([(0, 1, 0, 0, 0)], "2 to 40 points"),
        ([(0, 41, 0, 0, 0)], "2 to 40 points"),
        ([(1, 2, 0, 5, 50)], "another route"),
        ([(0, 3, 0, 1, 0), (1, 3, 0, 2, 50)], "another route"),
        ([(0, 3, 0, 1, 0), (2, 3, 0, 1, 50)], "point 2 is out of turn"),
        ([(0, 3, 0, 1, 0), (1, 3, TAKE_OFF, 1, 50)], "kind 3"),
        ([(0, 2, 0, 1, 0), (1, 2, 0, 1, 0)], "a leg of 0.0 m"),
        ([(0, 3, 0, 1, 0), (1, 3, 0, 1, 50), (2, 3, 0, 1, 10)], "turns back"),
        ([(0, 2, 0, 1, 90j), (1, 2, 0, 1, 50 + 90j)], "90 m from the route"),
        ([(0, 2, 0, 1, 0), (1, 2, 0, 1, -50)], "leads backwards"),
    ],
)
def test_a_bad_route_is_refused_and_the_old_one_holds(apron, points, reason):
    me = apron.add(0)
    me.taxi(60)
    *good, bad = points
    for *params, at in good:
        me.command(CMD_TAXI_POINT, *params, at=complex(at))
    with pytest.raises(Refused, match=reason):
        me.command(CMD_TAXI_POINT, *bad[:4], at=complex(bad[4]))
    until(apron, me, "taxi.end")
    assert abs(me.at - 60) < 2


def whole(bits, signed=False):
    return st.integers(-(2 ** (bits - 1)) * signed, 2 ** (bits - signed) - 1)


def near(degrees_e7):
    return st.integers(degrees_e7 - 9000, degrees_e7 + 9000) | whole(32, True)


REPORTS = st.tuples(
    *(whole(32), near(-353600000), near(1491600000), st.just(584_000) | whole(32, True)),
    *(whole(16), whole(16), whole(16, True), whole(16), whole(16), whole(8)),
    *(st.binary(max_size=9), whole(8), whole(8)),
)


@settings(max_examples=40)
@given(st.lists(REPORTS, max_size=50), st.lists(st.floats(width=32), min_size=4, max_size=4))
def test_no_report_and_no_point_breaks_it(reports, params):
    apron = Apron()
    me = apron.add(0)
    me.taxi(50, 50 + 100j)
    for report in reports:
        me.hear(report)
    with contextlib.suppress(Refused):
        me.command(CMD_TAXI_POINT, *params, at=10 + 0j)
    apron.run(3)
    assert me.phase.startswith("taxi.")
    assert all(-1 <= output <= 1 for output in me.vehicle.outputs)
    assert all(text.isprintable() and len(text) <= 50 for text in me.said)
