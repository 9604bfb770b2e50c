"""The pilot's aids, each against the same flight with its switch off."""

import random

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from groundstation.client.attitude import angles_of
from tests.flights.support import said, watch
from tests.flights.thruster.craft import hovering, member, spot, status, sticks

AXES = ("roll", "pitch", "yaw", "ahead", "right", "up")


def thrash(flight, seed, seconds):
    """Slam all six sticks about. Gives the worst vertical and horizontal load, in g."""
    luck, end_s, loads = random.Random(seed), flight.t_s + seconds, []
    while flight.t_s < end_s:
        ends = {axis: luck.choice([-1, 1, 0, luck.uniform(-1, 1)]) for axis in AXES}
        sticks(flight, **ends)
        loads += watch(
            flight,
            luck.choice([0.1, 0.3, 1, 2.5]),
            lambda: (flight.read("load_vertical_g"), flight.read("load_horizontal_g")),
        )
    return np.abs(loads).max(axis=0)


@pytest.mark.seeds(4, times=0.6)
def test_the_load_stays_within_the_g_limit_whatever_the_sticks_do(tmp_path, seed, record_property):
    craft, limits = (("dart", (2, 1)), ("hauler", (1.4, 0.6)), ("dart", (1.3, 0.5)))[seed % 3]
    settings = {"G_VERTICAL": limits[0], "G_HORIZONTAL": limits[1], "G_LIMIT_BY": seed // 2 % 2}
    settings["AID_COUPLED"] = seed % 5 != 3
    options = {"aircraft": craft, "seed": seed, "set": settings}
    with hovering(tmp_path, mode="manual", **options) as flight:
        shares = thrash(flight, seed, 20) / limits
    record_property("g limit: worst load, over its limit", shares.max())
    assert 0.9 < shares.max() <= 1.05


def test_without_the_g_limit_the_same_sticks_pass_it(tmp_path):
    settings = {"G_VERTICAL": 2, "G_HORIZONTAL": 1, "AID_G_LIMIT": 0}
    with hovering(tmp_path, mode="manual", set=settings) as flight:
        assert (thrash(flight, 0, 10) > (2.4, 1.2)).all()


def in_a_fast_turn(tmp_path, turn, seconds=6, **options):
    """From full speed: the mean slide, and the speed and the turn rate that it ends with."""
    with hovering(tmp_path, mode="manual", **options) as flight:
        sticks(flight, ahead=1)
        flight.run_until(
            lambda: flight.read("speed_mps") > 0.98 * flight.vehicle.params["SPEED_LIMIT"]
        )
        sticks(flight, ahead=1, **{turn: 1})
        slides = watch(flight, seconds, "slide_mps")
        return slides, flight.read("speed_mps"), flight.read("tumble_dps")


@pytest.mark.parametrize(("craft", "turn"), [("dart", "yaw"), ("dart", "pitch"), ("hauler", "yaw")])
def test_turn_control_halves_the_slide(tmp_path, craft, turn, record_property):
    aided, bare = (
        in_a_fast_turn(tmp_path, turn, 8, aircraft=craft, set={"AID_TURN": on, "AID_G_LIMIT": 0})[0]
        for on in (1, 0)
    )
    record_property(f"{craft}, {turn}: worst slide with turn control (m/s)", max(aided))
    record_property(f"{craft}, {turn}: worst slide without (m/s)", max(bare))
    assert max(aided) <= max(bare) / 2 and np.mean(aided) <= np.mean(bare) / 2


def test_the_g_limit_lowers_either_the_speed_or_the_turn_rate(tmp_path):
    settings = {"AID_TURN": 0, "G_HORIZONTAL": 0.8, "SPEED_LIMIT": 30}
    _, speed_mps, rate_dps = in_a_fast_turn(tmp_path, "yaw", 10, set=settings | {"G_LIMIT_BY": 0})
    assert speed_mps < 12 and rate_dps == pytest.approx(45, abs=1)
    _, speed_mps, rate_dps = in_a_fast_turn(tmp_path, "yaw", set=settings | {"G_LIMIT_BY": 1})
    assert speed_mps > 29 and rate_dps < 15


@pytest.mark.seeds(1, times=0.1)
@pytest.mark.parametrize(
    ("craft", "turn", "gravity"),
    [("dart", "yaw", 0), ("dart", "pitch", 3), ("hauler", "yaw", 9.81)],
)
def test_decoupled_a_half_turn_keeps_the_velocity(
    tmp_path, craft, turn, gravity, seed, record_property
):
    with hovering(tmp_path, mode="manual", aircraft=craft, gravity=gravity, seed=seed) as flight:
        sticks(flight, ahead=0.6)
        flight.run(6)
        flight.do("set", "AID_COUPLED", 0)
        sticks(flight)
        flight.run(1)
        spot(flight)
        speed_mps = flight.read("speed_mps")
        sticks(flight, **{turn: 1})
        changes = watch(flight, 180 / flight.vehicle.params["TURN_RATE_MAX"], "velocity_change_mps")
        sticks(flight)
        changes += watch(flight, 1.5, "velocity_change_mps")
        assert speed_mps > 25 and flight.read("turned_deg") > 170
    record_property("decoupled half turn: change of velocity (%)", 100 * max(changes) / speed_mps)
    assert max(changes) < 0.01 * speed_mps


def test_coupled_the_velocity_follows_the_nose_and_stops_with_the_stick(tmp_path):
    with hovering(tmp_path, mode="manual", set={"SPEED_LIMIT": 10}) as flight:
        sticks(flight, ahead=1, yaw=1)
        flight.run(4)
        sticks(flight, ahead=1)
        flight.run(3)
        assert flight.read("course_deg") == pytest.approx(180, abs=10)
        assert flight.read("speed_mps") == pytest.approx(10, abs=0.2)
        assert flight.read("slide_mps") < 0.2
        sticks(flight)
        flight.run(4)
        assert flight.read("speed_mps") < 0.2


@pytest.mark.parametrize("coupled", [1, 0])
def test_it_strafes_up_to_the_speed_limit(tmp_path, coupled):
    settings = {"SPEED_LIMIT": 12, "AID_COUPLED": coupled}
    with hovering(tmp_path, mode="manual", set=settings) as flight:
        sticks(flight, right=1)
        assert max(watch(flight, 4, "speed_mps")) < 12.3
        assert flight.truth.east_mps > 11.7 and flight.read("turned_deg") < 1
        sticks(flight)
        flight.run(3)
        assert flight.truth.east_mps == pytest.approx(0 if coupled else 12, abs=0.4)


def test_stiffness_grows_with_the_input_and_with_the_pilot_s_setting(tmp_path):
    def share_taken_up(stick, stiffness):
        settings = {"SPEED_LIMIT": 2, "TURN_RATE_MAX": 10, "STIFFNESS": stiffness, "AID_TURN": 0}
        with hovering(tmp_path, mode="manual", set=settings) as flight:
            sticks(flight, up=stick, yaw=stick)
            flight.run(0.4)
            return (
                np.array([flight.read("climb_mps") / 2, flight.read("yaw_rate_dps") / 10]) / stick
            )

    small = share_taken_up(0.3, 0.5)
    assert (share_taken_up(1, 0.5) > 1.15 * small).all()
    assert (share_taken_up(0.3, 1) > 1.3 * small).all()


@pytest.mark.parametrize("on", [1, 0])
def test_anti_gravity_cancels_gravity_and_a_steady_push(tmp_path, on):
    with hovering(tmp_path, mode="manual", gravity=3.7, set={"AID_ANTI_GRAVITY": on}) as flight:
        flight.do("push", north_n=2400)
        flight.run(4)
        readouts, truth = flight.vehicle.readouts, flight.truth
        assert readouts["GRAVITY"] == pytest.approx(3.7, abs=0.1)
        assert readouts["OUTSIDE_FORCE"] == pytest.approx(2, abs=0.2)
        # Without it, the velocity loops hold the two forces by an error of force over gain.
        expected = (0, 0) if on else (2 / 1.5, 3.7 / 1.5)
        assert (truth.north_mps, truth.down_mps) == pytest.approx(expected, abs=0.15)


@pytest.mark.parametrize("on", [1, 0])
def test_reaction_control_takes_back_the_turn_that_a_blow_gave(tmp_path, on):
    with hovering(tmp_path, mode="manual", set={"AID_REACTION": on}) as flight:
        flight.do("impact", right_ns=1500, ahead_m=2)
        turned = watch(flight, 3, "turned_deg")
        assert max(turned) > 4 and flight.read("tumble_dps") < 1
        assert turned[-1] < 0.5 if on else turned[-1] > 10


def test_the_virtual_frame_is_reset_to_a_craft_that_cannot_follow(tmp_path):
    with hovering(tmp_path, mode="manual", gravity=0) as flight:
        heading = flight.truth.heading
        member(flight).fail("engine")
        flight.do("impact", right_ns=500, ahead_m=2)
        flight.run(3)
        # The blow turned it to the right, so the frame is to its left.
        roll, pitch, yaw = angles_of(status(flight).offset)
        assert 360 - yaw == pytest.approx(flight.read("turned_deg"), abs=3) and yaw < 340
        # Its product of inertia makes the blow roll it too, and the frame must show just that.
        truth = flight.truth
        craft = Rotation.from_euler("ZYX", [truth.heading - heading, truth.pitch, truth.roll])
        _, true_pitch, true_roll = craft.inv().as_euler("ZYX", degrees=True)
        assert (roll, pitch) == pytest.approx((true_roll, true_pitch), abs=1)
        assert "Virtual frame reset" not in said(flight)
        flight.run(12)
        assert "Virtual frame reset" in said(flight) and flight.read("turned_deg") > 20
        assert flight.vehicle.readouts["FRAME_ERROR"] < 2
