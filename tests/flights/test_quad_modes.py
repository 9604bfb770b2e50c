"""The quad's modes, orders, failsafes and display. The helicopter shares most of them."""

import math

import pytest

from groundstation.client.geo import displace, wrap_deg
from groundstation.client.protocol.framing import mavlink
from tests.flights.quads import (
    by_hand,
    hold_sticks,
    hovering,
    on_the_pad,
    screen,
    trace,
    until_down,
    warnings,
)
from tests.flights.support import accepted, said, until_phase
from tests.flights.test_missions import mission


def place(flight, north_m, east_m):
    return displace(flight.plan.runway.lat_deg, flight.plan.runway.lon_deg, north_m, east_m)


def refusal(flight, request):
    return flight.wait(request).error


def test_a_pilot_takes_off_moves_stops_and_lands_in_position_hold(tmp_path):
    with on_the_pad(tmp_path) as flight:
        assert warnings(flight) == ["DISARMED"]
        hold_sticks(flight, throttle=0.9)
        assert "throttle is up" in refusal(flight, flight.vehicle.arm())
        hold_sticks(flight, throttle=0.5)
        accepted(flight, flight.vehicle.arm())
        assert min(trace(flight, 0.5, "on_ground")) == 1
        hold_sticks(flight, throttle=0.8, roll=0.25)
        flight.run(2.5)
        hold_sticks(flight, throttle=0.5, roll=0)
        flight.run(3)
        assert flight.read("right_m") > 3
        assert flight.read("height_m") > 2
        assert flight.read("speed_mps") < 0.2
        hold_sticks(flight, throttle=0)
        until_phase(flight, "hold.ground", 10)
        assert flight.judge.touchdown.sink_mps < 0.7


@pytest.mark.parametrize("mode", ["angle", "altitude_hold"])
def test_the_sticks_set_the_lean_and_the_turn(tmp_path, mode):
    with hovering(tmp_path, set={"TILT_MAX": 30}) as flight:
        by_hand(flight, mode, throttle=0.25 if mode == "angle" else 0.5, roll=1)
        flight.run(1)
        assert flight.read("bank_deg") == pytest.approx(30, abs=2)
        hold_sticks(flight, roll=0, pitch=-1)
        flight.run(1)
        assert flight.read("pitch_deg") == pytest.approx(-30, abs=2)
        hold_sticks(flight, pitch=0, yaw=0.5)
        flight.run(1)
        assert flight.read("tilt_deg") < 3
        assert flight.read("yaw_rate_dps") > 30
        assert mode == "angle" or flight.read("height_m") == pytest.approx(10, abs=0.4)


def test_expo_softens_the_middle_of_the_stick_and_acro_does_not_level(tmp_path):
    with hovering(tmp_path, height_m=50, set={"ACRO_RATE": 400, "ACRO_EXPO": 0.8}) as flight:
        by_hand(flight, "acro", throttle=0.25, roll=0.5)
        flight.run(0.4)
        assert flight.read("roll_rate_dps") == pytest.approx(400 * (0.1 + 0.8 / 8), rel=0.06)
        hold_sticks(flight, roll=0)
        banks = trace(flight, 1, "bank_deg")
        assert banks[-1] == pytest.approx(banks[20], abs=2)
        assert banks[-1] > 25


def test_guided_takes_off_goes_where_it_is_told_and_returns_over_obstacles(tmp_path):
    hedge = "[[plant.obstacles]]\nnorth_m = 4\nlength_m = 1\nwidth_m = 30\nheight_m = 3.5"
    with on_the_pad(tmp_path, hedge, set={"RETURN_HEIGHT": 5}) as flight:
        vehicle = flight.vehicle
        assert "not armed" in refusal(flight, vehicle.fly_to(*place(flight, 8, 0), 5))
        accepted(flight, vehicle.arm())
        accepted(flight, vehicle.command(mavlink.MAV_CMD_NAV_TAKEOFF, 0, 0, 0, 0, 0, 0, 4.5))
        until_phase(flight, "hover", 8)
        assert vehicle.mode_name == "guided"
        assert flight.read("height_m") == pytest.approx(4.5, abs=0.3)
        accepted(flight, vehicle.fly_to(*place(flight, 8, 0), 4.5))
        accepted(flight, vehicle.set_heading(200))
        flight.run(4.5)
        assert "must be 0.5 to" in refusal(flight, vehicle.set_height(-3))
        accepted(flight, vehicle.set_height(2))
        flight.run(3.5)
        assert math.dist((8, 0, 2), flight.judge.place) < 0.3
        assert wrap_deg(flight.read("heading_deg") - 200) == pytest.approx(0, abs=4)
        accepted(flight, vehicle.set_mode("return"))
        until_down(flight)
        assert flight.read("wall_hits") == 0
        assert flight.read("from_mark_m") < 0.3
        assert vehicle.mode_name == "position_hold"


def test_a_mission_orbits_with_its_nose_on_the_centre(tmp_path):
    path = mission(tmp_path, [(18, 4, 0.001, 10, 1, 0, -4)])
    with hovering(tmp_path, mission=path) as flight:
        accepted(flight, flight.vehicle.set_mode("mission"))
        until_phase(flight, "orbit", 5)
        flight.run(2)
        assert flight.read("right_m") > 1  # anticlockwise, from the south
        while flight.vehicle.phase == "orbit":
            north_m, east_m = 4 - flight.read("along_m"), -flight.read("right_m")
            bearing = math.degrees(math.atan2(east_m, north_m))
            assert math.hypot(north_m, east_m) == pytest.approx(4, abs=0.4)
            assert abs(wrap_deg(flight.read("heading_deg") - bearing)) < 10
            flight.run(0.2)
        assert flight.read("from_spot_m") < 0.5
        assert "Mission complete" in said(flight)


def test_a_mission_waits_jumps_and_can_be_paused(tmp_path):
    rows = [(16, 3, 0.001, 10, 1), (206, 0, 0, 0), (16, 3, 3, 0), (177, 0, 0, 0, 1, 1)]
    with hovering(tmp_path, mission=mission(tmp_path, rows)) as flight:
        vehicle, reached = flight.vehicle, []
        accepted(flight, vehicle.set_mode("mission"))
        flight.run(0.6)
        accepted(flight, vehicle.command(mavlink.MAV_CMD_DO_PAUSE_CONTINUE, 0))
        flight.run(1.5)
        assert flight.read("speed_mps") < 0.3
        accepted(flight, vehicle.command(mavlink.MAV_CMD_DO_PAUSE_CONTINUE, 1))
        while "Mission complete" not in said(flight) and flight.t_s < 25:
            flight.run(0.1)
            item = vehicle.latest("MISSION_ITEM_REACHED")
            reached += [item.seq] if item and [item.seq] != reached[-1:] else []
        assert reached == [1, 3, 1, 3]
        assert flight.read("height_m") == pytest.approx(10, abs=0.3)


def test_a_jump_that_goes_nowhere_for_ever_leaves_it_hovering(tmp_path):
    rows = [(16, 0, 0, 0), (178, 0, 0, 0, 1, 3), (177, 0, 0, 0, 1, -1)]
    with hovering(tmp_path, mission=mission(tmp_path, rows)) as flight:
        accepted(flight, flight.vehicle.set_mode("mission"))
        assert max(trace(flight, 2, "from_spot_m")) < 0.3


@pytest.mark.parametrize(
    ("numbers", "name"),
    [((4, 0), "guided"), ((16, 0), "position_hold"), ((4, 5), "return"), ((4, 6), "land")],
)
def test_arducopter_s_numbers_and_px4_s_pairs_name_the_modes(tmp_path, numbers, name):
    with hovering(tmp_path, settle_s=0.1) as flight:
        accepted(flight, flight.vehicle.set_mode("altitude_hold"))
        accepted(flight, flight.vehicle.command(mavlink.MAV_CMD_DO_SET_MODE, 1, *numbers))
        flight.step()
        assert flight.vehicle.mode_name == name
        assert "no mode 7" in refusal(flight, flight.vehicle.set_mode(7))


def test_a_mode_that_needs_a_pilot_is_refused_without_one_and_left_when_the_sticks_stop(tmp_path):
    with hovering(tmp_path, height_m=30) as flight:
        assert "no sticks" in refusal(flight, flight.vehicle.set_mode("acro"))
        flight.vehicle.move_sticks(0.3, 0, 0, 0.25)
        accepted(flight, flight.vehicle.set_mode("angle"))
        flight.run(4.5)
        assert flight.vehicle.mode_name == "position_hold"
        assert warnings(flight) == ["FAILSAFE"]
        assert flight.read("speed_mps") < 0.3


def test_it_comes_home_when_the_link_is_lost(tmp_path):
    params = {"LINK_TIMEOUT": 1.5, "RETURN_HEIGHT": 0}
    with hovering(tmp_path, "along_m = 5", height_m=2, set=params) as flight:
        flight.fleet[0].fail("link")
        flight.run_until(lambda: flight.judge.outcome, 30)
        assert flight.judge.outcome == "landed"
        assert abs(flight.read("along_m")) < 0.3
        assert said(flight)[-2:] == ["Failsafe: link lost", "Disarmed"]


@pytest.mark.seeds(1, times=0.5)
def test_it_lands_upright_without_gps(tmp_path, seed, record_property):
    with hovering(tmp_path, settle_s=8, seed=seed, wind=(90, 10), turbulence="light") as flight:
        flight.fleet[0].fail("gps")
        flight.run(1.6)
        assert warnings(flight) == ["GPS LOST"]
        assert "needs GPS" in refusal(flight, flight.vehicle.set_mode("return"))
        sink_mps = until_down(flight).sink_mps
        record_property("without GPS: sink (m/s)", sink_mps)
        record_property("without GPS: drift (m)", flight.read("from_mark_m"))
        assert sink_mps < 1


@pytest.mark.parametrize("fault", ["mag", "baro:drift", "rangefinder:stuck", "gps:spike"])
def test_it_holds_its_place_through_a_lesser_fault(tmp_path, fault):
    with hovering(tmp_path) as flight:
        flight.fleet[0].fail(fault)
        assert max(trace(flight, 3, "from_spot_m")) < 0.3
        assert flight.vehicle.mode_name == "position_hold"


def test_a_gyro_that_comes_back_is_trusted_again(tmp_path):
    with on_the_pad(tmp_path, fail=["gyro@3+1"]) as flight:
        flight.run(1.4)
        assert "gyro has failed" in refusal(flight, flight.vehicle.arm())
        flight.run(5)
        accepted(flight, flight.vehicle.arm())


@pytest.mark.parametrize(
    ("charge", "mode", "warning"), [(0.247, "return", "LOW BATTERY"), (0.097, "land", "LAND NOW")]
)
def test_a_low_battery_brings_it_down(tmp_path, charge, mode, warning):
    with hovering(tmp_path, plant={"charge": charge}, settle_s=0) as flight:
        flight.run_until(lambda: flight.vehicle.mode_name == mode, 5)
        flight.run(0.6)
        assert warnings(flight) == [warning]


def test_it_does_not_arm_on_a_low_battery(tmp_path):
    with on_the_pad(tmp_path, plant={"charge": 0.2}) as flight:
        assert "battery is low" in refusal(flight, flight.vehicle.arm())


def test_the_display_shows_the_flight(tmp_path):
    with hovering(tmp_path, set={"TILT_MAX": 20}) as flight:
        by_hand(flight, "altitude_hold", throttle=0.5, roll=1)
        flight.run(1.6)
        texts = {text.text for text in screen(flight).texts}
        assert {"ALT HOLD", "00:02"} <= texts
        volts = next(float(text.split("V")[0]) for text in texts if text.endswith("%"))
        assert volts == pytest.approx(flight.read("battery_volts"), abs=0.1)
        assert warnings(flight) == []
        x0, y0, x1, y1 = screen(flight).strokes[0]
        rising_deg = math.degrees(math.atan2((y0 - y1) * 3, (x1 - x0) * 2))
        assert rising_deg == pytest.approx(flight.read("bank_deg"), abs=2)
