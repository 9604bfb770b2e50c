"""Ordinary commands and failures, at the worst moments."""

import pytest

import hilpilot
from groundstation.client.protocol.mission_item import MissionItem
from tests.flights.support import ON_FINAL, accepted, failures, flying, said, take_off, until_phase


def climbs_before_it_turns(flight):
    flight.run_until(lambda: abs(flight.read("bank_deg")) > 10, timeout_s=120)
    return flight.read("height_m") > 50 and not flight.judge.outcome


def test_an_engine_that_fails_past_the_decision_speed_still_stops_the_takeoff():
    with hilpilot.start() as flight:
        flight.run_until("airspeed_kt > 51.5")
        flight.rig.set_fault("engine", "silent")
        result = flight.finish()
    assert result.outcome == "rejected"
    assert "Takeoff rejected: not accelerating" in said(result)


def test_a_takeoff_that_is_rejected_at_a_standstill_ends_the_flight():
    with hilpilot.start(aircraft="trainer", fail=["engine@0"], log=False) as flight:
        flight.run_until(lambda: flight.outcome, 20)
        assert (flight.outcome, flight.read("speed_mps")) == ("rejected", pytest.approx(0, abs=0.2))


def test_a_cruise_mode_chosen_just_after_a_hand_flown_lift_off_climbs_first():
    with hilpilot.start(scripted=False, wind=(80, 15), turbulence="light") as flight:
        take_off(flight, "takeoff")
        flight.run_until("height_m > 3")
        accepted(flight, flight.vehicle.set_mode("stabilised"))
        accepted(flight, flight.vehicle.set_mode("loiter"))
        assert climbs_before_it_turns(flight)


@pytest.mark.parametrize("last_row", [[], [MissionItem(189)]], ids=["none", "an empty one"])
def test_a_landing_ordered_in_the_flare_with_no_sequence_climbs_first(tmp_path, last_row):
    with flying(tmp_path, ON_FINAL, settle_s=1) as flight:
        accepted(flight, flight.vehicle.upload_mission(flight.plan.mission[-2:] + last_row))
        accepted(flight, flight.vehicle.set_mode("land"))
        until_phase(flight, "landing.flare")
        accepted(flight, flight.vehicle.start_landing_sequence())
        assert climbs_before_it_turns(flight)


def test_with_no_link_a_circuit_that_crosses_the_fence_still_lands():
    settings = {"FENCE_RADIUS": 150, "LINK_LAND_WAIT": 5}
    result = hilpilot.fly(aircraft="trainer", fail=["link@10"], set=settings)
    assert result.outcome == "landed"
    assert {"Failsafe: link lost", "Failsafe: fence breached"} <= set(said(result))
    assert "landing.flare" in [phase.name for phase in result.phases]


def test_it_returns_under_a_low_fence(tmp_path):
    with flying(
        tmp_path, "[start]\nheight_m = 110", settle_s=30, set={"FENCE_HEIGHT": 100}
    ) as flight:
        assert flight.vehicle.mode_name == "return"
        assert 70 < flight.read("height_m") < 95


@pytest.mark.parametrize("mode", ["navigate", "loiter"])
def test_a_height_in_the_ground_is_refused(tmp_path, mode):
    with flying(tmp_path, settle_s=1) as flight:
        accepted(flight, flight.vehicle.set_mode(mode))
        assert "Height above home must be 15" in flight.wait(flight.vehicle.set_height(-20)).error


def test_low_in_a_glide_only_the_pilot_may_take_over(tmp_path):
    with flying(tmp_path, "[start]\nheight_m = 100", settle_s=1, fail=["engine@1"]) as flight:
        flight.run_until(lambda: "glide" in flight.vehicle.phase and flight.read("height_m") < 50)
        for request in (flight.vehicle.set_mode("return"), flight.vehicle.start_landing_sequence()):
            assert "no engine" in flight.wait(request).error
        accepted(flight, flight.vehicle.set_mode("stabilised"))


def test_after_a_landing_in_the_land_mode_the_mission_begins_again():
    with hilpilot.start(aircraft="trainer", scripted=False) as flight:
        take_off(flight)
        until_phase(flight, "landing.approach")
        accepted(flight, flight.vehicle.set_mode("land"))
        flight.run_until(lambda: not flight.vehicle.armed)
        take_off(flight)
        flight.run(1)
        assert flight.vehicle.latest("MISSION_CURRENT").seq == 1


def test_a_fault_timed_after_the_end_fails_the_flight():
    result = hilpilot.fly("rejected-takeoff", fail=["gps@9999"])
    assert failures(result) == [("faults timed after the end", 1)]
