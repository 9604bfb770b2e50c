"""Flights inside fences, judged on the truth. `--seeds 100` flies the full count."""

import pytest

import hilpilot
from groundstation.client.protocol.fence import Fence, Shape
from hil.judging.fence import MOST_OUTSIDE_M
from tests.flights.fences import Field, fly_mission, fly_until, scenario, send_across, where
from tests.flights.support import accepted, failures, flying, needs_micropython, said, write

CORNERS = (-150 - 150j, 750 - 150j, 750 + 750j, 450 + 750j, 450 + 150j, -150 + 150j)
ELL = Field([(CORNERS, 0, "inside")], 600 + 500j, -1j)


@pytest.mark.seeds(2)
def test_a_wing_sent_across_turns_in_time_and_comes_home_inside(tmp_path, seed, record_property):
    out_m, home_m = send_across(tmp_path, "wing", seed + 33)  # the first has the narrowest lane
    record_property("wing: least room on the way out and in the turn back (m)", out_m)
    record_property("wing: least room on the way home (m)", home_m)
    assert out_m > -MOST_OUTSIDE_M and home_m > 0


@pytest.mark.seeds(1)
def test_a_quad_sent_across_stops_in_time_and_comes_home_inside(tmp_path, seed, record_property):
    out_m, home_m = send_across(tmp_path, "quad", seed)
    record_property("quad: least room on the way out (m)", out_m)
    record_property("quad: least room on the way home (m)", home_m)
    assert out_m > -MOST_OUTSIDE_M and home_m > 0


@needs_micropython
def test_the_bundled_part_does_the_same_on_micropython(tmp_path):
    assert min(send_across(tmp_path, "wing", 2, target="micropython")) > 0


@pytest.mark.seeds(1, times=0.3)
@pytest.mark.parametrize("aircraft", ["wing", "quad"])
def test_a_mission_that_the_checks_pass_is_flown_whole(tmp_path, aircraft, seed, record_property):
    least_m = fly_mission(tmp_path, aircraft, seed + 1)
    record_property(f"{aircraft}: least room in a mission (m)", least_m)
    assert least_m > 0


def test_a_wing_with_no_link_comes_round_a_corner_and_turns_its_final_to_fit(tmp_path):
    """A final into this wind would begin 40 m outside."""
    text = scenario("wing", ELL, wind_from_deg=270) + "[params]\nLINK_LAND_WAIT = 25\n"
    with flying(tmp_path, text, settle_s=1.5) as flight:
        accepted(flight, flight.vehicle.upload_mission([]))
        flight.rig.set_fault("link", "silent")
        assert fly_until(flight, lambda: flight.read("height_m") < 0.5, 260) > 0
        assert abs(where(flight)) < 150


def test_a_pilot_who_flies_at_the_fence_is_turned_back_and_may_take_over_again(tmp_path):
    with flying(tmp_path, scenario("wing", ELL._replace(heading=-1)), settle_s=0.5) as flight:
        vehicle = flight.vehicle
        accepted(flight, vehicle.set_mode("stabilised"))
        assert fly_until(flight, lambda: vehicle.mode_name == "return", 15) > 30
        accepted(flight, vehicle.set_mode("stabilised"))
        flight.run(4)
        assert (vehicle.mode_name, said(flight).count("Failsafe: fence ahead")) == ("stabilised", 1)


def test_the_guard_idles_far_from_the_fence_and_wakes_in_time(tmp_path):
    square = (-500 - 500j, 500 - 500j, 500 + 500j, -500 + 500j)
    field = Field([(square, 0, "inside")], 0j, 1)
    with flying(tmp_path, scenario("wing", field), settle_s=0.5) as flight:
        fence = flight.rig.link._target.autopilot._mission.fence.keeper
        accepted(flight, flight.vehicle.set_mode("navigate"))
        flight.run(3)
        assert fence.idle_until_s > 2
        assert fly_until(flight, lambda: flight.vehicle.mode_name == "return", 60) > 30
        assert fence.idle_until_s < fence.clock_s - 5
        assert fly_until(flight, lambda: abs(where(flight)) < 300, 60) > 0


@pytest.mark.parametrize(("aircraft", "size_m"), [("wing", 200), ("quad", 20)])
def test_a_fence_that_comes_in_flight_and_lies_behind_brings_it_in(tmp_path, aircraft, size_m):
    text = scenario(aircraft, Field([], 1.5 * size_m, 1))
    with flying(tmp_path, text, settle_s=0.5) as flight:
        fence = Fence((Shape((flight.plan.runway.place(0, 0),), True, size_m),))
        accepted(flight, flight.vehicle.upload_fence(fence))
        flight.run_until(lambda: abs(where(flight)) < size_m / 2, 60)
        assert flight.vehicle.mode_name == "return"


def test_a_flight_that_leaves_its_fence_fails(tmp_path):
    """It starts 50 m outside, and flies along the edge."""
    text = "duration_s = 1\noutcome = 'completed'\n" + scenario("wing", ELL._replace(start=-200))
    with hilpilot.start(write(tmp_path, text)) as flight:
        assert dict(failures(flight.finish()))["outside the fence (m)"] == pytest.approx(55, abs=7)
