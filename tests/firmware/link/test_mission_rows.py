"""What the vehicle makes of a first row, an unset position, and a command that comes twice."""

import shutil
from pathlib import Path

import pytest

from groundstation.client.protocol.framing import mavlink
from tests.firmware.link.bench import GROUND_M, LAT, LON, bench_on, of_kind, texts, waypoints

RELEASED = Path(__file__).parents[1] / "stored_format_1"
ALOFT = {"command": 16, "frame": 0, "x": LAT + 50_000, "y": LON, "z": GROUND_M + 60}
TAKEOFF = {"command": 22, "frame": 3, "z": 30}


def current(bench):
    answer = bench.command(mavlink.MAV_CMD_REQUEST_MESSAGE, mavlink.MAVLINK_MSG_ID_MISSION_CURRENT)
    return of_kind(answer[1], "MISSION_CURRENT")[-1].seq


@pytest.mark.parametrize(
    ("rows", "first"),
    [
        ([ALOFT], 0),
        ([ALOFT | {"frame": 5}], 0),
        ([ALOFT | {"z": GROUND_M + 1}], 1),
        ([ALOFT | {"z": GROUND_M - 100}], 1),
        ([ALOFT | {"x": 0, "y": 0}], 1),
        ([ALOFT | {"z": GROUND_M + 20}], 0),
        ([ALOFT | {"z": GROUND_M + 20}, TAKEOFF], 1),
    ],
)
def test_a_first_row_is_home_only_on_the_ground_and_the_vehicle_says_which(bench, rows, first):
    bench.run(0.1)
    (said,) = texts(bench.upload(rows + waypoints(2)))
    assert said.startswith("Item 0 is home" if first else "Item 0 is a waypoint")
    assert current(bench) == first


@pytest.mark.parametrize(("released", "first"), [(False, 0), (True, 1)], ids=["new", "format 1"])
def test_a_stored_mission_keeps_the_meaning_of_its_first_row(tmp_path, released, first):
    if released:
        shutil.copy(RELEASED / "first-row-aloft", tmp_path / "mission.1")
    else:
        with bench_on("python", tmp_path) as bench:
            bench.upload([ALOFT, *waypoints(2)])
            bench.run(0.5)
    with bench_on("python", tmp_path) as bench:
        assert bench.mission() == [ALOFT, *waypoints(2)]
        bench.run(0.1)
        bench.fly(mode=10)
        assert current(bench) == first


def test_int32_max_is_no_position(each_bench):
    unset = [TAKEOFF | {"x": 2**31 - 1, "y": 2**31 - 1}, *waypoints(1)]
    (ack,) = of_kind(each_bench.upload(unset), "MISSION_ACK")
    assert ack.type == mavlink.MAV_MISSION_ACCEPTED
    assert each_bench.mission() == unset


def test_every_item_that_is_passed_over_is_named_however_many_there_are(each_bench):
    each_bench.upload([*[{"command": 206, "frame": 2}] * 40, TAKEOFF, *waypoints(1)])
    each_bench.run(0.1)
    each_bench.fly()
    heard = each_bench.command(mavlink.MAV_CMD_MISSION_START)[1] + each_bench.run(1)
    named = [f"Item {row} passed over: command 206" for row in range(40)]
    said = [text for text in texts(heard) if text.startswith("Item")]
    assert said == [*named, "Item 40 passed over: in the air already"]
    assert current(each_bench) == 41
