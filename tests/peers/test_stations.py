"""Mission Planner's and QGroundControl's messages, replayed at a flying vehicle."""

import pytest

from groundstation.client.protocol.framing import mavlink
from tests.flights.fences import where
from tests.peers.stations import (
    FENCE,
    MISSION,
    RALLY,
    RELATIVE,
    MissionPlanner,
    QGroundControl,
    connected,
)

stations = pytest.mark.parametrize("kind", [MissionPlanner, QGroundControl])
aircraft = pytest.mark.parametrize("name", ["wing", "quad"])
SIZES_M = {"wing": 150, "quad": 8}  # of a leg
HEIGHTS_M = {"wing": 40, "quad": 6}


def scenario(name, acts, is_aloft=False):
    text = f"aircraft = '{name}'\n[params]\nACT_AS_ARDUPILOT = {acts}\n"
    return text + f"[start]\nheight_m = {HEIGHTS_M[name]}\n" * is_aloft


def item(station, command, point, frame=RELATIVE, height_m=0.0, param1=0.0):
    x, y = (round(deg * 1e7) for deg in station.flight.plan.runway.place(point.real, point.imag))
    return {"command": command, "frame": frame, "x": x, "y": y, "z": height_m, "param1": param1}


def until(station, is_so, within_s):
    kinds = ("ATTITUDE", "MISSION_ITEM_REACHED")
    station.expect(*kinds, within_s=within_s, where=lambda _: is_so())


def assert_no_alarm(station, but=()):
    """QGroundControl reads these aloud, and Mission Planner shows them in red."""
    alarms = {text for severity, text in station.texts if severity <= mavlink.MAV_SEVERITY_WARNING}
    assert alarms - {*but} == set()


@stations
@aircraft
@pytest.mark.parametrize("acts", [0, 1])
def test_it_connects_transfers_changes_mode_and_sends_it_somewhere(tmp_path, kind, name, acts):
    size_m, height_m = SIZES_M[name], HEIGHTS_M[name]
    with connected(kind, tmp_path, scenario(name, acts, is_aloft=True)) as station:
        flight, vehicle = station.flight, station.flight.vehicle
        assert station.sees_ardupilot == acts
        assert not [text for _, text in station.texts if "support" in text or "offer" in text]
        assert station.params.keys() == vehicle.params.keys()
        assert station.set_param("RETURN_HEIGHT", 42) == 42
        if kind is QGroundControl:
            assert station.mode_names[station.mode_number("rtl")] == "Return"
            assert len(station.mode_names) == len(vehicle.description.modes)

        fix, status = station.expect("GPS_RAW_INT", within_s=2), station.latest["SYS_STATUS"]
        assert fix.lat / 1e7 == pytest.approx(flight.truth.lat_deg, abs=2e-4)
        assert fix.fix_type >= mavlink.GPS_FIX_TYPE_3D_FIX and fix.satellites_visible >= 6
        assert station.latest["BATTERY_STATUS"].battery_remaining > 80
        assert status.onboard_control_sensors_enabled & mavlink.MAV_SYS_STATUS_SENSOR_MOTOR_OUTPUTS

        corners = [3000 * turn for turn in (1, 1j, -1, -1j)]
        fence = [item(station, 5001, corner, 0, param1=4) for corner in corners]
        mission = [item(station, 16, size_m * n, height_m=height_m) for n in (1, 2, 3)]
        for items, list_kind in ((fence, FENCE), (mission, MISSION)):
            assert station.upload(items, list_kind) == station.download(list_kind)
        assert station.download(RALLY) == []

        for wanted, ours in (("auto", "mission"), ("rtl", "return")):
            station.set_mode(wanted)
            until(station, lambda ours=ours: vehicle.mode_name == ours, 0.5)
            if wanted == "auto":  # the first waypoint, behind any home row
                assert station.expect("MISSION_CURRENT", within_s=1.1).seq == acts

        goal = where(flight) + size_m * (1 + 1j)
        station.fly_to(*flight.plan.runway.place(goal.real, goal.imag), height_m)
        reach_m = 1.3 * vehicle.params["LOITER_RADIUS"] if name == "wing" else 3
        until(station, lambda: abs(where(flight) - goal) < reach_m, 20)
        assert vehicle.mode_name == "guided"
        old_m = flight.read("height_m")
        station.change_height(old_m, old_m + 6)
        until(station, lambda: flight.read("height_m") > old_m + 4, 10)
        assert_no_alarm(station)


@stations
@aircraft
@pytest.mark.parametrize("button", ["takeoff", "mission"])
def test_its_own_buttons_start_a_flight(tmp_path, kind, name, button):
    with connected(kind, tmp_path, scenario(name, 1), sensors="ideal") as station:
        flight, height_m = station.flight, HEIGHTS_M[name]
        assert station.latest["HEARTBEAT"].system_status == mavlink.MAV_STATE_STANDBY
        if button == "takeoff":
            station.take_off(height_m)
        else:
            items = [item(station, command, 900, height_m=height_m) for command in (22, 16)]
            station.upload(items, MISSION)
            station.start_mission()
        until(station, lambda: flight.read("height_m") > 5, 15)
        assert station.expect("HEARTBEAT", within_s=1.1).system_status == mavlink.MAV_STATE_ACTIVE
        # Mission Planner asks for the guided mode first, whatever the vehicle.
        is_guided_plane = (kind, name, button) == (MissionPlanner, "wing", "takeoff")
        assert_no_alarm(station, but=["Mode 15 needs the aircraft in the air"] * is_guided_plane)
