"""Damage that the firmware is not told of."""

import numpy as np
import pytest

import hilpilot
from hil.built_in import locate
from hil.vehicles.lookup import load_aircraft
from tests.flights.support import failures, said, watch, write
from tests.flights.thruster.craft import can_hover, hovering, member, status, sticks

COUNTS = {"dart": 18, "hauler": 24}


def pytest_generate_tests(metafunc):
    """With --seeds, each thruster of each craft. Without, a sample."""
    if "number" in metafunc.fixturenames:
        cases = [(craft, n) for craft, count in COUNTS.items() for n in range(1, count + 1)]
        if not metafunc.config.getoption("seeds"):
            cases = (
                cases[:18] + cases[18::4] if "loss" in metafunc.function.__name__ else cases[::6]
            )
        metafunc.parametrize(("craft", "number"), cases)


def rides_out(flight, record_property, case):
    """Within 10 degrees throughout, and within 2 from the third second on."""
    turned = np.array(watch(flight, 4, "turned_deg"))
    back_s = np.flatnonzero(turned > 2).max(initial=-1) / 50 + 0.02
    record_property(f"{case}: worst attitude error (deg)", turned.max())
    record_property(f"{case}: back within 2 deg (s)", back_s)
    assert turned.max() < 10 and back_s <= 3


def use(flight, number):
    """Ask for the push and the turn that this thruster gives."""
    thruster = member(flight).plant.craft.thrusters[number - 1]
    ahead, right, down = thruster.direction
    flight.do("mode", "manual")
    sticks(flight, ahead=ahead, right=right, up=-down)


def test_it_rides_out_the_loss_of_any_thruster_and_names_it(
    tmp_path, craft, number, record_property
):
    assert can_hover(load_aircraft(craft), {number})
    with hovering(tmp_path, 3, aircraft=craft, seed=number) as flight:
        member(flight).fail(f"thr{number}")
        rides_out(flight, record_property, f"{craft}, one lost")
        record_property(f"{craft}, one lost: from its spot (m)", flight.read("from_spot_m"))
        assert flight.read("from_spot_m") < 1
        if not status(flight).lost:
            use(flight, number)
            used_s = flight.t_s
            flight.run_until(lambda: status(flight).lost, 4)
            record_property(
                f"{craft}, one lost: named after its first use (s)", flight.t_s - used_s
            )
        assert status(flight).lost == {number} and status(flight).health[number - 1] < 0.2
        assert [text for text in said(flight) if "Thruster" in text] == [f"Thruster lost: {number}"]


def test_it_rides_out_any_thruster_stuck_on_and_names_it(tmp_path, craft, number, record_property):
    with hovering(tmp_path, 3, aircraft=craft, seed=number) as flight:
        member(flight).fail(f"thr{number}:stuck")
        rides_out(flight, record_property, f"{craft}, one stuck on")
        assert flight.read("from_spot_m") < 3
        flight.run_until(lambda: status(flight).stuck == status(flight).lost == {number}, 30)
        named = [m.t_s for m in flight.events.messages if m.text == f"Thruster stuck on: {number}"]
        record_property(f"{craft}, one stuck on: named after (s)", named[0] - 3)


@pytest.mark.parametrize("craft", COUNTS)
def test_it_rides_out_a_shift_of_the_centre_of_mass(tmp_path, craft, record_property):
    with hovering(tmp_path, 3, aircraft=craft) as flight:
        member(flight).fail("mass")
        rides_out(flight, record_property, f"{craft}, mass shifted")
        assert flight.read("from_spot_m") < 1 and not status(flight).lost


@pytest.mark.parametrize("strength", [0.35, 0.6])
def test_it_measures_a_weak_thruster_and_sees_a_lost_one_come_back(tmp_path, strength):
    with hovering(tmp_path) as flight:
        flight.do("damage", thruster=7, strength=strength)
        flight.run(2)
        flight.do("damage", thruster=10, strength=0)
        flight.run(3)
        expected = [{7: strength, 10: 0}.get(number, 1) for number in range(1, 19)]
        assert status(flight).health == pytest.approx(expected, abs=0.12)
        flight.do("damage", thruster=10)
        flight.run_until(lambda: "Thruster working again: 10" in said(flight), 8)


@pytest.mark.parametrize("fault", ["thr7:slow", "thr7:misaligned", "thr1:weak", "mass"])
def test_it_flies_the_course_with_lesser_damage(fault):
    result = hilpilot.fly("thruster-course", fail=[f"{fault}@6"], log=False)
    assert failures(result) == []


def finishes_or_holds(flight, record_property, case):
    """Fly on from a loss of many thrusters. True if the course was still possible."""
    case += ", a third lost"
    flight.run_until(lambda: flight.rig.faults)
    lost = {int(name.removeprefix("thr")) for name in flight.rig.faults}
    is_possible = can_hover(member(flight).plant.craft, lost)
    record_property(f"{case}: the course is possible (1 or 0)", is_possible)
    if is_possible:
        result = flight.finish()
        record_property(f"{case}: finished after (s)", result.sim_s)
        assert failures(result) == [], lost
    else:
        flight.run(22)
        member(flight).judge.note_spot()
        turned_deg = max(watch(flight, 4, "turned_deg"))
        record_property(f"{case}: adrift, turns in 4 s by (deg)", turned_deg)
        assert turned_deg < 1, lost
        assert "Cannot hold against gravity" in said(flight), lost
    assert status(flight).lost == lost
    return is_possible


def high_up(folder):
    """`thruster-damage`, high enough for a long fall."""
    text = locate("scenario", "scenarios", "thruster-damage").read_text()
    return write(folder, text.replace("height_m = ", "height_m = 5"))


@pytest.mark.seeds(4)
def test_with_a_third_lost_it_finishes_the_course_if_that_is_possible(seed, record_property):
    with hilpilot.start("thruster-damage", seed=seed, log=False) as flight:
        finishes_or_holds(flight, record_property, "dart")


@pytest.mark.seeds(1, times=0.3)
def test_so_does_the_heavy_craft(tmp_path, seed, record_property):
    with hilpilot.start(high_up(tmp_path), aircraft="hauler", seed=seed, log=False) as flight:
        finishes_or_holds(flight, record_property, "hauler")


@pytest.mark.parametrize("seed", [10, 18])
def test_with_too_little_left_it_holds_its_attitude_and_says_so(tmp_path, seed):
    with hilpilot.start(high_up(tmp_path), aircraft="hauler", seed=seed, log=False) as flight:
        assert not finishes_or_holds(flight, lambda *_: None, "hauler")
