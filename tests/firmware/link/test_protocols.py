"""Parameters, missions, commands and the description file, message by message."""

import json
import math
import struct

import pytest

from boards.bundler.description import declared
from firmware.link import wire
from groundstation.client.protocol.framing import mavlink
from tests.firmware.link.bench import LAT, LON, of_kind, texts, waypoints


@pytest.mark.parametrize("value", [-1, 1e9, math.nan, math.inf])
def test_a_value_out_of_bounds_is_answered_with_the_old_one_and_the_bounds(bench, value):
    old = bench.get("ROLL_P")
    answer = bench.set("ROLL_P", value)
    assert [each.param_value for each in of_kind(answer, "PARAM_VALUE")] == [old]
    assert texts(answer)[0].startswith("ROLL_P must be 0 to ")


def test_every_parameter_is_found_by_name_and_takes_both_its_bounds(each_bench):
    for index, param in enumerate(declared("plane")["params"]):
        for bound in (param["min"], param["max"]):
            (echo,) = each_bench.set(param["name"], bound, sender=(wire.SCRIPT_SYSTEM, 1))
            assert (echo.param_id, echo.param_index) == (param["name"], index)
            assert echo.param_value == pytest.approx(bound)


@pytest.mark.parametrize("name", ["ROLL", "OLL_P", "roll_p", ""])
def test_part_of_a_name_is_no_parameter(bench, name):
    assert [message.text for message in bench.set(name, 1)] == [f"No parameter {name}"]


@pytest.mark.parametrize(
    ("change", "result", "reason"),
    [
        ({"command": 82}, "UNSUPPORTED", "has command 82"),
        ({"frame": 1}, "UNSUPPORTED_FRAME", "has frame 1"),
        ({"x": 950_000_000}, "INVALID", "is out of range"),
        ({"z": math.inf}, "INVALID", "is out of range"),
        ({"command": 177, "param1": 4}, "INVALID_PARAM1", "jumps outside it"),
    ],
)
def test_a_mission_with_a_bad_item_is_refused_and_the_old_one_kept(bench, change, result, reason):
    bench.upload(waypoints(2))
    items = waypoints(4, 200)
    items[2] |= change
    answer = bench.upload(items)
    assert of_kind(answer, "MISSION_ACK")[0].type == getattr(mavlink, f"MAV_MISSION_{result}")
    assert texts(answer) == [f"Mission refused: item 2 {reason}"]
    assert bench.mission() == waypoints(2)


def test_the_longest_mission_fits_and_one_more_item_is_refused_at_once(each_bench):
    longest = waypoints(wire.MAX_MISSION_ITEMS)
    each_bench.upload(longest)
    answer = each_bench.tell("MISSION_COUNT", count=len(longest) + 1)
    assert of_kind(answer, "MISSION_ACK")[0].type == mavlink.MAV_MISSION_NO_SPACE
    assert each_bench.mission() == longest


def test_rally_points_are_empty_and_never_touch_the_mission(bench):
    kind = mavlink.MAV_MISSION_TYPE_RALLY
    bench.upload(waypoints(2))
    (listed,) = bench.tell("MISSION_REQUEST_LIST", mission_type=kind)
    assert (listed.count, listed.mission_type) == (0, kind)
    refusal = bench.tell("MISSION_COUNT", count=3, mission_type=kind)[-1]
    assert (refusal.type, refusal.mission_type) == (mavlink.MAV_MISSION_UNSUPPORTED, kind)
    bench.tell("MISSION_COUNT", count=0, mission_type=kind)
    bench.tell("MISSION_CLEAR_ALL", mission_type=kind)
    assert bench.mission() == waypoints(2)


def test_an_upload_asks_again_then_falls_silent_and_wakes_on_a_repeated_item(bench):
    first, second = waypoints(2)
    bench.tell("MISSION_COUNT", count=2)
    bench.tell("MISSION_ITEM_INT", seq=0, **first)
    assert {request.seq for request in of_kind(bench.run(12), "MISSION_REQUEST_INT")} == {1}
    assert not of_kind(bench.run(1), "MISSION_REQUEST_INT")
    assert bench.tell("MISSION_ITEM_INT", seq=0, **first)[0].seq == 1
    for _ in range(2):  # the verdict is repeated, in case it was lost
        answer = bench.tell("MISSION_ITEM_INT", seq=1, **second)
        assert of_kind(answer, "MISSION_ACK")[0].type == mavlink.MAV_MISSION_ACCEPTED
    assert bench.mission() == [first, second]


def test_another_senders_item_is_no_part_of_an_upload(bench):
    bench.tell("MISSION_COUNT", count=1)
    bench.tell("MISSION_ITEM_INT", (254, 190), **waypoints(1, 999)[0])
    bench.tell("MISSION_ITEM_INT", **waypoints(1)[0])
    assert bench.mission() == waypoints(1)


def test_an_item_in_floats_is_taken(bench):
    bench.tell("MISSION_COUNT", count=1)
    bench.tell("MISSION_ITEM", command=16, frame=3, x=-35.25, y=149.5, z=80)
    assert bench.mission() == [{"command": 16, "frame": 3, "x": -3525e5, "y": 1495e6, "z": 80}]


def test_an_unknown_command_is_unsupported_and_a_refused_one_gives_its_reason(bench):
    result, answer = bench.command(42000)
    assert result == mavlink.MAV_RESULT_UNSUPPORTED
    assert texts(answer) == ["Command 42000 is not supported"]
    bench.fly()
    result, answer = bench.command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 0)
    assert (result, texts(answer)) == (mavlink.MAV_RESULT_DENIED, ["Not disarmed: in the air"])


@pytest.mark.parametrize("order", [math.nan, math.inf, -1, 0.5, 2])
def test_an_order_that_is_neither_arm_nor_disarm_is_refused(bench, order):
    for armed in (False, True):
        bench.arm(armed)
        result, answer = bench.command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, order, wire.FORCE)
        assert result == mavlink.MAV_RESULT_DENIED
        assert not of_kind(answer, "HEARTBEAT")


@pytest.mark.parametrize("mode", [math.nan, 1e20, 0.5])
def test_a_mode_that_is_no_number_is_not_taken_for_manual(bench, mode):
    bench.fly()
    assert bench.command(mavlink.MAV_CMD_DO_SET_MODE, 1, mode)[0] == mavlink.MAV_RESULT_DENIED
    assert of_kind(bench.run(1.2), "HEARTBEAT")[-1].custom_mode == 7


def test_a_mode_command_without_the_custom_flag_is_not_taken_for_manual(bench):
    bench.fly()
    result, _ = bench.command(mavlink.MAV_CMD_DO_SET_MODE, mavlink.MAV_MODE_AUTO_ARMED, 0)
    assert result == mavlink.MAV_RESULT_DENIED
    bench.tell("SET_MODE", base_mode=mavlink.MAV_MODE_AUTO_ARMED)
    assert of_kind(bench.run(1.2), "HEARTBEAT")[-1].custom_mode == 7


@pytest.mark.parametrize(("custom_mode", "mode"), [(12, 12), (4 << 16 | 5 << 24, 11)])
def test_set_mode_takes_a_number_or_a_packed_pair(bench, custom_mode, mode):
    bench.fly()
    answer = bench.tell("SET_MODE", base_mode=1, custom_mode=custom_mode)
    assert of_kind(answer, "HEARTBEAT")[0].custom_mode == mode


def test_a_command_for_another_component_is_left_to_it(bench):
    answer = bench.tell("COMMAND_LONG", command=400, param1=1, target_component=100)
    assert not of_kind(answer, "COMMAND_ACK")


def test_home_is_set_to_the_last_digit(each_bench):
    answer = each_bench.tell("COMMAND_INT", command=179, x=LAT + 1, y=LON - 1, z=600)
    (home,) = of_kind(answer, "HOME_POSITION")
    assert (home.latitude, home.longitude, home.altitude) == (LAT + 1, LON - 1, 600_000)


def ftp(bench, opcode, data=b"", offset=0, size=None):
    """The answer's opcode and data."""
    header = struct.pack("<HBBBBBxI", 65535, 0, opcode, size or len(data), 0, 0, offset)
    (answer,) = bench.tell("FILE_TRANSFER_PROTOCOL", payload=(header + data).ljust(251, b"\0"))
    sequence, _, verdict, size, answered = struct.unpack_from("<HBBBB", bytes(answer.payload))
    assert (sequence, answered) == (0, opcode)
    return verdict, bytes(answer.payload[12 : 12 + size])


def test_the_description_is_served_whole(each_bench):
    _, size = ftp(each_bench, 4, b"/hilpilot.json")
    data = b""
    while (chunk := ftp(each_bench, 5, offset=len(data), size=239))[0] == 128:
        data += chunk[1]
    assert chunk == (129, b"\x06")  # the end of the file
    assert len(data) == int.from_bytes(size, "little")
    assert json.loads(data) == json.loads(json.dumps(declared("plane")))
    assert ftp(each_bench, 5, offset=2**32 - 1, size=239)[0] == 129


@pytest.mark.parametrize(
    ("opcode", "path"),
    [(4, b"params.1"), (4, b"@PARAM/param.pck"), (6, b"hilpilot.json"), (8, b"hilpilot.json")],
)
def test_no_other_file_is_read_and_none_is_written(bench, opcode, path):
    assert ftp(bench, opcode, path)[0] == 129
