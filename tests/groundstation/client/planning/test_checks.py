import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundstation.client.geo import displace
from groundstation.client.planning.checks import concerns
from groundstation.client.planning.commands import (
    CHANGE_SPEED,
    COMMANDS,
    JUMP,
    LAND,
    LAND_START,
    RETURN,
    WAYPOINT,
)
from groundstation.client.planning.hazards import Known
from groundstation.client.planning.route import route
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.protocol.obstacles import Box

# The tightest turn at 40 m/s and 45 degrees has a radius of 163 m.
LIMITS = {"SPEED_CRUISE": 40, "SPEED_MIN": 20, "SPEED_MAX": 60, "BANK_MAX": 45}
LIMITS |= {"CLIMB_MAX": 4, "SINK_MAX": 5, "LAND_SLOPE": 3, "LAND_GATE": 400}
HOME = MissionItem(WAYPOINT, 0, -35, 179.99, 500)


def at(north_m, east_m, height_m=100, command=WAYPOINT, params=(0, 0, 0, 0)):
    return MissionItem(command, 3, *displace(-35, 179.99, north_m, east_m), height_m, params)


def do(command, *params):
    return MissionItem(command, 2, params=(*params, 0, 0))


START = [HOME, at(3000, 0)]
SPARE = do(LAND_START, 0, 0)


@pytest.mark.parametrize(
    ("flyable", "not_flyable", "row", "words"),
    [
        ([at(4000, 0, 198)], [at(4000, 0, 202)], 2, "CLIMB_MAX"),
        ([at(3400, 0, 51)], [at(3400, 0, 49)], 2, "SINK_MAX"),
        ([at(3000, 330), at(0, 330)], [at(3000, 320), at(0, 320)], 2, "turns need 326 m"),
        (
            [at(5000, 0, 100, 17, (0, 0, -165, 0))],
            [at(5000, 0, 100, 17, (0, 0, -160, 0))],
            2,
            "163 m",
        ),
        ([at(4000, 0, 0, LAND)], [at(3900, 0, 0, LAND)], 2, "6.3° steep"),
        (
            [at(5000, 0, 20), at(5410, 0, 0, LAND)],
            [at(5000, 0, 20), at(5390, 0, 0, LAND)],
            3,
            "GATE",
        ),
        ([at(6000, 0, 1)], [at(6000, 0, -2)], 2, "2 m below home"),
        ([do(CHANGE_SPEED, 0, -1)], [do(CHANGE_SPEED, 0, 61)], 2, "SPEED_MAX"),
        ([at(4000, 0, 190)], [do(CHANGE_SPEED, 0, 50), at(4000, 0, 190)], 3, "takes 1125 m"),
        ([do(JUMP, 1, 1)], [do(JUMP, 3, 1)], 2, "not there"),
        ([do(RETURN, 0, 0), SPARE, at(3001, 0, 900)], [at(3001, 0, 900)], 2, "CLIMB_MAX"),
        ([at(3100, 0, 0)], [at(3100, 0, 1)], 2, "descends 99 m"),
        ([do(CHANGE_SPEED, 3, 2)], [do(CHANGE_SPEED, 0, 2)], 2, "SPEED_MIN"),
        ([do(RETURN, 0, 0)], [do(RETURN, 0, 0), at(6000, 0)], 3, "never gets to it"),
        ([do(JUMP, 2, 3)], [do(JUMP, 2, -1)], 2, "nothing to fly"),
        ([at(6000, 0)], [replace(at(6000, 0), frame=10)], 2, "no map"),
        ([at(140_000, 0)], [at(150_000, 0)], 2, "over an hour"),
        ([at(3000, 0)] * 254, [at(3000, 0)] * 255, 256, "holds only 256"),
    ],
)
def test_a_concern_begins_at_the_aircrafts_limit(flyable, not_flyable, row, words):
    assert concerns(START + flyable, LIMITS) == []
    (found,) = concerns(START + not_flyable, LIMITS)
    assert found.row == row
    assert words in found.text


def test_the_leg_that_a_jump_makes_is_checked():
    lap = [*START, at(3000, 3000, 390), at(6000, 3000, 650), at(4000, 0, 650)]
    assert concerns(lap, LIMITS) == []
    (found,) = concerns([*lap, do(JUMP, 1, -1)], LIMITS)
    assert (found.row, "from item 4 descends 550 m" in found.text) == (1, True)


HERE = Known(home=(-35, 179.99, 500), commands=list(COMMANDS), is_flat=True)


@pytest.mark.parametrize(
    ("items", "params", "row", "words"),
    [
        ([replace(HOME, lat_deg=40), at(3000, 0)], {}, 0, "from the vehicle's"),
        ([replace(HOME, alt_m=540), at(3000, 0)], {}, 0, "flown as a waypoint"),
        (START, {"FENCE_RADIUS": 2990}, 1, "3000 m from home, and FENCE_RADIUS is 2990 m"),
        (START, {"FENCE_HEIGHT": 99}, 1, "FENCE_HEIGHT"),
        ([HOME, at(3000, 0, 100, 17, (0, 0, 200, 0))], {"FENCE_RADIUS": 3100}, 1, "3200 m"),
        ([*START, do(206, 25, 0)], {}, 2, "(206), and will pass it over"),
        ([*START, at(6000, 0, 100, 82)], {}, 2, "will refuse the mission"),
        ([HOME, replace(START[1], autocontinue=False)], {}, 1, "without waiting"),
    ],
)
def test_a_plan_is_held_against_the_vehicles_home_fence_and_commands(items, params, row, words):
    assert concerns(START, LIMITS | {"FENCE_RADIUS": 3010, "FENCE_HEIGHT": 101}, known=HERE) == []
    (found,) = concerns(items, LIMITS | params, known=HERE)
    assert (found.row, words in found.text, found.is_fatal) == (row, True, False)


@pytest.mark.parametrize("command", [WAYPOINT, 17, 19, 31, LAND])
def test_below_home_is_fatal_only_where_the_ground_is_known_to_be_flat(command):
    items = [*START, replace(at(9000, 0, 60, command), frame=0)]
    for is_flat in (True, False):
        found = concerns(items, LIMITS, known=HERE._replace(is_flat=is_flat))[0]
        assert (found.row, found.is_fatal) == (2, is_flat)
        assert "440 m below home" in found.text and "from sea level" in found.text


@pytest.mark.parametrize(
    ("rows", "blamed"),
    [
        ([at(100, 0, 19)], [1]),
        ([at(100, 0, 21)], []),
        ([at(100, 30, 10)], []),
        ([at(0, 40, 10), at(100, 40, 10), at(100, 0, 10), do(RETURN, 0, 0)], [4]),
        ([at(0, 0, 25), at(50, 0, 0, LAND), at(0, 0, 25, 22), at(100, 0, 25)], []),
        ([at(0, 25, 10), at(100, 25, 10), at(100, 90, 10)], []),
        ([at(0, 90, 10), at(0, 25, 10), at(100, 25, 10, 82), at(100, 90, 10)], [3]),
    ],
    ids=["through", "over", "beside", "return", "on its roof", "straight past", "curved into it"],
)
def test_a_leg_through_an_obstacle_is_fatal(rows, blamed):
    wall = Box(*displace(-35, 179.99, 50, 0), 90, 20, 4, 20)
    known = HERE._replace(obstacles=[wall], commands=())
    found = concerns([HOME, *rows], {"RETURN_HEIGHT": 15}, known=known)
    assert [(each.row, each.is_fatal) for each in found] == [(row, True) for row in blamed]


def test_heights_above_the_sea_count_from_home():
    above_sea = MissionItem(WAYPOINT, 0, -35.1, 179.99, 620)
    assert route([HOME, above_sea])[-1].height_m == 120


NUMBERS = st.floats(width=32, allow_infinity=False) | st.sampled_from([0, 1, 2, -1, 45, math.nan])
ITEMS = st.builds(
    MissionItem,
    st.sampled_from([*COMMANDS, 82, 84, 93, 206]),
    st.sampled_from([0, 2, 3, 10]),
    NUMBERS,
    NUMBERS,
    NUMBERS,
    st.tuples(NUMBERS, NUMBERS, NUMBERS, NUMBERS),
)


@given(st.lists(ITEMS, max_size=8), st.dictionaries(st.sampled_from(list(LIMITS)), NUMBERS))
def test_any_mission_and_limits_give_a_finite_route_and_concerns_on_its_rows(items, params):
    items = [HOME, *items]
    assert all(math.isfinite(stop.length_m + stop.height_m) for stop in route(items, True))
    assert all(0 < found.row < len(items) for found in concerns(items, params))
