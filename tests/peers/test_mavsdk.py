"""MAVSDK commands the vehicle, as a user's script would."""

import contextlib

import pytest

from groundstation.client.geo import displace, offset_m
from hil.flight.plan import Plan
from hil.scenario.options import Options
from tests.firmware.link.bench import patiently

mavsdk = pytest.importorskip("mavsdk", reason="MAVSDK is not installed: pip install mavsdk")

from mavsdk.plugins import geofence  # noqa: E402
from mavsdk.plugins.action import Action, ActionError  # noqa: E402
from mavsdk.plugins.mission_raw import MissionItem, MissionRaw  # noqa: E402
from mavsdk.plugins.param import Param  # noqa: E402
from mavsdk.plugins.telemetry import FixType, LandedState, Telemetry  # noqa: E402


@contextlib.contextmanager
def connected(sim):
    kind = mavsdk.ComponentType.GROUND_STATION
    sdk = mavsdk.Mavsdk(mavsdk.Configuration.create_with_component_type(kind))
    try:
        sdk.add_any_connection(f"udpin://127.0.0.1:{sim.port}")
        yield sdk
    finally:
        sdk.destroy()


def wait_for(condition):
    next(True for _ in patiently() if condition())


def raw_items(mission):
    """Without the home row, as MAVSDK's users write them."""
    return [
        MissionItem(
            *(row, item.frame, item.command, row == 0, True, *item.params),
            *(round(item.lat_deg * 1e7), round(item.lon_deg * 1e7), item.alt_m, 0),
        )
        for row, item in enumerate(mission[1:])
    ]


def places(items):
    return [(item.command, item.x, item.y, round(item.z, 2)) for item in items]


def test_it_sets_parameters_uploads_a_mission_flies_it_and_sees_the_landing(start_sim):
    plan = Plan("circuit", Options())
    sim = start_sim("--speed", "60")
    with connected(sim) as sdk:
        system = sdk.first_autopilot(30)
        assert system.get_system_id() == 1
        param, mission = Param(system), MissionRaw(system)
        action, telemetry = Action(system), Telemetry(system)

        listed = {each.name: each.value for each in param.get_all_params().float_params}
        assert listed["RETURN_HEIGHT"] == param.get_param_float("RETURN_HEIGHT") != 175
        param.set_param_float("RETURN_HEIGHT", 175)
        assert param.get_param_float("RETURN_HEIGHT") == 175

        mission.clear_mission()
        items = raw_items(plan.mission)
        mission.upload_mission(items)
        assert places(mission.download_mission()) == places(items)

        wait_for(lambda: telemetry.health_all_ok() and telemetry.health().is_armable)
        action.arm()
        mission.start_mission()
        wait_for(lambda: telemetry.position().relative_altitude_m > 30)
        assert telemetry.armed()
        with pytest.raises(ActionError):
            action.disarm()
        wait_for(telemetry.in_air)
        wait_for(lambda: not telemetry.armed())
        wait_for(lambda: telemetry.landed_state() == LandedState.ON_GROUND)
        wait_for(mission.is_mission_finished)
        place, land = telemetry.position(), plan.mission[-1]
        north, east = offset_m(land.lat_deg, land.lon_deg, place.latitude_deg, place.longitude_deg)
        assert abs(north) + abs(east) < 800
    touchdown = sim.stop()["touchdown"]
    assert abs(touchdown["lateral_m"]) < 4
    assert touchdown["sink_mps"] < 1.5


def test_it_shows_the_fix_and_the_battery_and_its_fence_is_obeyed(start_sim):
    sim = start_sim("--aircraft", "wing", "--speed", "10")
    with connected(sim) as sdk:
        system = sdk.first_autopilot(30)
        telemetry, fences = Telemetry(system), geofence.Geofence(system)
        wait_for(lambda: telemetry.health().is_armable and telemetry.battery().voltage_v > 0)
        wait_for(lambda: telemetry.gps_info().num_satellites >= 6)
        assert telemetry.gps_info().fix_type >= FixType.FIX_3D
        assert 90 <= telemetry.battery().remaining_percent <= 100

        here = telemetry.position().latitude_deg, telemetry.position().longitude_deg
        corners = [displace(*here, *by) for by in ((900, 0), (-500, 800), (-500, -800))]
        inside, outside = geofence.FenceType.INCLUSION, geofence.FenceType.EXCLUSION
        field = geofence.Polygon([geofence.Point(*corner) for corner in corners], inside)
        round_home = geofence.Circle(geofence.Point(*here), 50, outside)
        fences.upload_geofence(geofence.GeofenceData([field], [round_home]))
        wait_for(lambda: not telemetry.health().is_armable)
        with pytest.raises(ActionError):
            Action(system).arm()
        held = fences.download_geofence()
        assert ([len(each.points) for each in held.polygons], held.circles[0].radius) == ([3], 50)
        fences.clear_geofence()
        wait_for(lambda: telemetry.health().is_armable)


def test_it_takes_the_vehicle_and_not_the_rig_whenever_it_connects(start_sim):
    sim = start_sim("--speed", "3")
    for _ in range(3):
        with connected(sim) as sdk:
            assert sdk.first_autopilot(30).get_system_id() == 1
            wait_for(lambda: sum(system.is_connected() for system in sdk.get_systems()) == 2)
            assert sdk.first_autopilot(30).get_system_id() == 1
