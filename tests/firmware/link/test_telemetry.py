"""What each telemetry field means, as pymavlink decodes it."""

import math

import pytest
from pytest import approx

from boards.bundler.description import declared
from firmware import VERSION
from firmware.link import wire
from groundstation.client.protocol.framing import mavlink
from tests.firmware.link.bench import GROUND_M, LAT, LON, of_kind, quaternion, texts, waypoints

PLANE = declared("plane")
ROLL, PITCH, HEADING = 0.25, -0.125, math.radians(-110)
STATE = {
    "attitude_quaternion": quaternion(ROLL, PITCH, HEADING),
    "rollspeed": 0.01,
    "pitchspeed": -0.02,
    "yawspeed": 0.03,
    "lat": LAT + 12345,
    "lon": LON - 54321,
    "alt": 900_250,
    "vx": -3000,
    "vy": -4000,
    "vz": 150,
    "ind_airspeed": 4400,
    "true_airspeed": 4700,
}


@pytest.fixture
def heard(each_bench):
    """The last of each kind, and of each array, after a while in a descending turn."""
    each_bench.upload(waypoints(3))
    each_bench.fly()
    each_bench.state |= STATE
    messages = each_bench.run(3)
    arrays = of_kind(messages, "DEBUG_FLOAT_ARRAY")
    return {m.get_type(): m for m in messages} | {array.name: array for array in arrays}


def test_the_state_is_in_the_standard_units_and_signs(heard):
    attitude, position, hud = heard["ATTITUDE"], heard["GLOBAL_POSITION_INT"], heard["VFR_HUD"]
    assert (attitude.roll, attitude.pitch, attitude.yaw) == approx((ROLL, PITCH, HEADING))
    assert (attitude.rollspeed, attitude.pitchspeed, attitude.yawspeed) == approx(
        (0.01, -0.02, 0.03)
    )
    assert 2800 < attitude.time_boot_ms <= 3020
    assert (position.lat, position.lon, position.hdg) == (STATE["lat"], STATE["lon"], 25000)
    assert (position.vx, position.vy, position.vz) == approx((-3000, -4000, 150), abs=1)
    assert position.alt == approx(900_250, abs=1)
    assert (hud.airspeed, hud.groundspeed, hud.alt, hud.climb) == approx((44, 50, 900.25, -1.5))
    assert hud.heading == 250
    assert hud.throttle == approx(100 * max(heard["SPEED"].data[2], 0), abs=15)
    home = heard["HOME_POSITION"]
    assert (home.latitude, home.longitude) == (LAT, LON)
    gear_m = next(param["default"] for param in PLANE["params"] if param["name"] == "GEAR_HEIGHT")
    assert home.altitude == approx((GROUND_M - gear_m) * 1000, abs=1)
    assert position.relative_alt == approx(position.alt - home.altitude, abs=2)


def test_the_status_says_what_it_is_and_does(heard):
    beat = heard["HEARTBEAT"]
    assert (beat.type, beat.autopilot) == (mavlink.MAV_TYPE_FIXED_WING, 0)
    assert mavlink.MAV_MODE_FLAG_SAFETY_ARMED & beat.base_mode
    assert mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED & beat.base_mode
    assert (beat.custom_mode, beat.system_status) == (7, mavlink.MAV_STATE_ACTIVE)
    assert heard["EXTENDED_SYS_STATE"].landed_state == mavlink.MAV_LANDED_STATE_IN_AIR
    assert (heard["MISSION_CURRENT"].seq, heard["MISSION_CURRENT"].total) == (0, 3)
    phase = heard["NAMED_VALUE_INT"]
    assert phase.name == "PHASE"
    assert PLANE["phases"][phase.value]["name"].startswith("navigate")
    status = heard["SYS_STATUS"]
    assert status.onboard_control_sensors_health & mavlink.MAV_SYS_STATUS_SENSOR_GPS
    assert (status.voltage_battery, status.current_battery) == (0xFFFF, -1)  # unknown
    assert status.battery_remaining == -1
    assert 0 <= status.load <= 1000


def test_the_arrays_are_as_the_description_declares_them(heard):
    for loop in PLANE["loops"]:
        assert loop["name"] not in heard or heard[loop["name"]].array_id == loop["id"]
    gains = {param["name"]: param["default"] for param in PLANE["params"]}
    target, measured, _, p, *_ = heard["ALT"].data
    assert (target, measured) == approx((GROUND_M + 300, 900.25), abs=0.01)
    assert p == approx(gains["ALT_P"] * (target - measured), rel=1e-3)
    names = [readout["name"] for readout in PLANE["readouts"]]
    readouts = dict(zip(names, heard["readouts"].data, strict=False))
    assert heard["readouts"].array_id == wire.ARRAY_READOUTS
    assert (readouts["TRUE_AIRSPEED"], readouts["TGT_ALT"]) == approx((47, target))
    ticks, mean_ms, worst_ms, *_ = heard["load"].data
    assert heard["load"].array_id == wire.ARRAY_LOAD
    assert 100 <= ticks <= 152
    assert 0 < mean_ms <= worst_ms


def test_the_version_comes_on_request(bench):
    _, answer = bench.command(mavlink.MAV_CMD_REQUEST_MESSAGE, 148)
    (version,) = of_kind(answer, "AUTOPILOT_VERSION")
    assert ".".join(map(str, version.flight_sw_version.to_bytes(4)[:3])) == VERSION
    assert version.capabilities & mavlink.MAV_PROTOCOL_CAPABILITY_MISSION_INT


@pytest.mark.parametrize(("interval_us", "count"), [(-1, 0), (500_000, 20), (0, 100)])
def test_a_stream_keeps_the_interval_that_was_asked(bench, interval_us, count):
    assert bench.command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, 30, interval_us)[0] == 0
    assert len(of_kind(bench.run(10), "ATTITUDE")) == approx(count, rel=0.12)


def test_a_message_that_is_not_offered_is_refused_without_a_word(bench):
    result, answer = bench.command(mavlink.MAV_CMD_REQUEST_MESSAGE, 259)
    assert (result, texts(answer)) == (mavlink.MAV_RESULT_DENIED, [])
