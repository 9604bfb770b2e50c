"""The judge of hovering vehicles, and the route that it reads from a mission."""

import pytest

import hilpilot
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import MissionItem
from hil.airfield import Runway
from hil.plants.obstacles import Obstacle
from hil.scenario.missions import mission_at
from hil.vehicles.hovering.judge import HoverJudge
from hil.vehicles.hovering.route import Route
from hil.vehicles.hovering.tables import PadLimits, Square
from hil.vehicles.hovering.vehicle_type import square_waypoints
from tests.hil.test_rigid_body import brick

PAD = Runway(lat_deg=-35, lon_deg=149, heading_deg=0)
SQUARE = mission_at(PAD, square_waypoints(Square(side_m=20, height_m=10), 0, 0))
WALL = Obstacle(east_m=1, length_m=100, width_m=0.2, height_m=100)


def judged(plant, seconds, lift):
    judge = HoverJudge(plant, PAD, SQUARE)
    for tick in range(round(seconds * 50)):
        plant.step((0, 0, -lift), 0.02)
        judge.watch((tick + 1) * 0.02, 0.02)
    return judge


def item(command, north_m, east_m, height_m, *params):
    return MissionItem(command, 3, *PAD.place(north_m, east_m), height_m, (*params, 0, 0, 0, 0)[:4])


def test_a_soft_landing_is_measured_from_the_mark():
    plant = brick(0.5)
    plant.body.position, plant.body.velocity = (0.6, 0.8, -0.6), (0, 0, 0.4)
    judge = judged(plant, 4, lift=0.995)
    sink, mark = judge.checks(PadLimits(), on_the_mark=True)
    assert judge.outcome == "landed"
    assert sink.passed and sink.value == pytest.approx(0.457, abs=0.01)
    assert not mark.passed and mark.value == pytest.approx(1, abs=0.01)


def test_standing_on_the_pad_is_no_landing():
    judge = judged(brick(), 3, lift=0)
    assert judge.outcome == ""
    assert not any(check.passed for check in judge.checks(PadLimits(), on_the_mark=True))


@pytest.mark.parametrize(("height_m", "roll", "why"), [(1, 0, "at 4."), (0.2, 3, "airframe")])
def test_a_fall_is_a_crash(height_m, roll, why):
    plant = brick(height_m)
    plant.body.set_euler(roll, 0, 0)
    judge = judged(plant, 1, lift=0)
    assert judge.outcome == "crashed" and why in judge.detail


@pytest.mark.parametrize(("into_mps", "outcome"), [(2, ""), (4, "crashed")])
def test_only_the_speed_into_a_wall_counts(into_mps, outcome):
    plant = brick(50, [WALL])
    plant.body.velocity = (15, into_mps, 0)
    judge = judged(plant, 0.6, lift=1)
    assert (judge.wall_hits, judge.outcome) == (1, outcome)


@pytest.mark.parametrize(
    ("point", "off_m"),
    [((0, 0.5, 4), 0.5), ((10, 3, 14), 5), ((23, -24, 10), 5), ((10, -10, 10), 10)],
)
def test_distance_from_the_legs(point, off_m):
    assert Route(SQUARE, PAD, (0, 0, 0)).distance_m(point) == pytest.approx(off_m, abs=1e-3)


def test_a_corner_left_out_is_a_miss():
    route = Route(SQUARE, PAD, (0, 0, 0))
    for point in [(20, 0, 10), (0, -20, 10), (0, 0, 10)]:
        route.visit(point)
    assert route.worst_miss_m == pytest.approx(20, abs=1e-3)


def test_jumps_orbits_and_a_return_are_part_of_the_route():
    mission = [
        SQUARE[0],
        item(mavlink.MAV_CMD_NAV_WAYPOINT, 0, 50, 10),
        item(mavlink.MAV_CMD_NAV_WAYPOINT, 50, 50, 10),
        item(mavlink.MAV_CMD_NAV_LOITER_TURNS, 50, 0, 10, 1, 0, 8),
        MissionItem(mavlink.MAV_CMD_DO_JUMP, params=(1, 2, 0, 0)),
        MissionItem(mavlink.MAV_CMD_NAV_RETURN_TO_LAUNCH),
    ]
    route = Route(mission, PAD, (0, 0, 0))
    for point in [(25, 25, 10), (58, 0, 10), (25, 0, 40)]:
        assert route.distance_m(point) == pytest.approx(0, abs=1e-3)
    assert route.mark == (0, 0)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[start]\nbank_deg = 20", r"line 3, start.bank_deg: this needs a 'height_m'"),
        (
            "[[plant.obstacles]]\nlength_m = 9\nwidth_m = 9\nheight_m = 2",
            r"line 2, plant.obstacles\[1\]: the start lies inside it",
        ),
    ],
)
def test_an_impossible_start_is_refused(tmp_path, text, complaint):
    (tmp_path / "mine.toml").write_text(f'aircraft = "heli"\n{text}')
    with pytest.raises(hilpilot.InputError, match=complaint):
        hilpilot.start(tmp_path / "mine.toml")
