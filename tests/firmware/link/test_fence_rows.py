"""A fence on its way to the vehicle, and in its flash."""

import math
import random
import shutil

import pytest

from boards.bundler.description import vehicle_class
from firmware.link import wire
from firmware.vehicles.plane.commanding.orders import Fitting
from groundstation.client.protocol.framing import mavlink
from tests.firmware.link.bench import LAT, LON, SCRIPT, TARGETS, bench_on, of_kind, texts, waypoints
from tests.firmware.test_storage import SAMPLES

FENCE = mavlink.MAV_MISSION_TYPE_FENCE
SQUARE = [
    {"command": 5001, "param1": 4, "x": LAT + north * 90_000, "y": LON + east * 110_000}
    for north, east in ((1, 1), (1, -1), (-1, -1), (-1, 1))
]
POND = {"command": 5004, "param1": 50, "x": LAT + 50_000, "y": LON}
ROUND_HOME = POND | {"x": LAT}


def upload(bench, items, **options):
    answer = bench.upload(items, mission_type=FENCE, **options)
    return of_kind(answer, "MISSION_ACK")[0].type, texts(answer)


def fence(bench):
    (listed,) = of_kind(bench.tell("MISSION_REQUEST_LIST", mission_type=FENCE), "MISSION_COUNT")
    asked = (
        bench.tell("MISSION_REQUEST_INT", seq=n, mission_type=FENCE) for n in range(listed.count)
    )
    rows = [of_kind(answer, "MISSION_ITEM_INT")[0] for answer in asked]
    return [{name: getattr(row, name) for name in POND} for row in rows]


def refusal_to_arm(bench):
    bench.run(0.5)
    result, answer = bench.command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1)
    bench.arm(False)
    return texts(answer) if result else []


@pytest.mark.parametrize("target", TARGETS)
def test_it_is_stored_apart_from_the_mission_and_forbids_arming_outside(target, tmp_path):
    with bench_on(target, tmp_path) as bench:
        bench.upload(waypoints(3))
        assert upload(bench, [*SQUARE, ROUND_HOME]) == (0, [])
        bench.run(0.3)
        assert upload(bench, SQUARE, sender=SCRIPT) == (0, [])
        assert refusal_to_arm(bench) == []
    with bench_on(target, tmp_path) as bench:
        assert (fence(bench), len(bench.mission())) == ([*SQUARE, ROUND_HOME], 3)
        assert refusal_to_arm(bench) == ["Not armed: outside the fence"]
        bench.tell("MISSION_CLEAR_ALL", mission_type=FENCE)
        assert (fence(bench), len(bench.mission()), refusal_to_arm(bench)) == ([], 3, [])


def test_the_stored_format_1_opens(tmp_path):
    shutil.copy(SAMPLES / "with-fence" / "fence.1", tmp_path)
    with bench_on("python", tmp_path) as bench:
        assert fence(bench) == [*SQUARE, POND]


@pytest.mark.parametrize(
    ("items", "reason"),
    [
        (SQUARE[:3], "item 0 has a wrong vertex count"),
        ([row | {"param1": 2} for row in SQUARE], "item 0 has a wrong vertex count"),
        ([row | {"param1": math.inf} for row in SQUARE], "item 0 has a wrong vertex count"),
        ([*SQUARE[:3], POND], "item 3 breaks off a polygon"),
        ([POND | {"param1": math.nan}], "item 0 has a wrong radius"),
        ([POND | {"param1": 9e8}], "item 0 has a wrong radius"),
        ([POND, POND | {"x": 950_000_000}], "item 1 is out of range"),
        ([POND | {"command": 16}], "item 0 has command 16"),
        ([POND] * (wire.MAX_FENCE_ITEMS + 1), "over 48 items"),
    ],
)
def test_a_bad_one_is_refused_and_the_old_one_kept(bench, items, reason):
    upload(bench, [POND])
    result, said = upload(bench, items)
    assert result != mavlink.MAV_MISSION_ACCEPTED
    assert (said, fence(bench)) == ([f"Fence refused: {reason}"], [POND])


@pytest.mark.seeds(10)
def test_no_fence_that_is_taken_stops_the_firmware_in_flight(bench, seed):
    """Corners that coincide or lie in line, shapes of no size, and some on the far side."""
    rng, items = random.Random(seed), []
    places = [(LAT + north, LON + east) for north in (0, 1, 90_000) for east in (0, -90_000)]
    places += [(-LAT, -308_400_000), (890_000_000, 1_800_000_000)]
    for command in rng.choices(range(5000, 5005), k=rng.randint(1, 3)):
        count = rng.randint(3, 5) if command in (5001, 5002) else 1
        size = count if count > 1 else rng.choice((1e-30, 1, 700, 1e6))
        some = rng.choices(places[: rng.choice((1, 6, 8))], k=count)
        items += [{"command": command, "param1": size, "x": x, "y": y} for x, y in some]
    bench.fly()
    assert upload(bench, items) == (0, [])
    assert of_kind(bench.run(8)[-200:], "ATTITUDE")


def test_a_plane_without_the_part_takes_none_and_will_not_arm_on_a_stored_one(
    tmp_path, monkeypatch
):
    shutil.copy(SAMPLES / "with-fence" / "fence.1", tmp_path)
    vehicle_class("plane")  # which fits every part
    monkeypatch.setattr(Fitting, "fence", None)
    with bench_on("python", tmp_path) as bench:
        assert refusal_to_arm(bench) == ["Not armed: its fence needs flash --part fence"]
        refusal = ["Fence refused: it needs flash --part fence"]
        assert upload(bench, SQUARE) == (mavlink.MAV_MISSION_UNSUPPORTED, refusal)
        assert upload(bench, []) == (0, [])
        assert refusal_to_arm(bench) == []
