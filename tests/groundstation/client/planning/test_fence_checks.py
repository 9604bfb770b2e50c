from dataclasses import replace

import pytest

from groundstation.client.geo import displace
from groundstation.client.planning.checks import concerns
from groundstation.client.planning.commands import LAND
from groundstation.client.planning.hazards import Known
from groundstation.client.protocol.fence import Fence, Shape
from groundstation.client.protocol.mission_item import MissionItem

HOME = (47.0, 8.0)
PLANE = {"BANK_MAX": 45, "SPEED_CRUISE": 22.15, "CLIMB_MAX": 9, "SINK_MAX": 9}  # turns in 50 m
QUAD = {"SPEED_CRUISE": 8}


def polygon(*corners):
    return Shape(tuple(displace(*HOME, *corner) for corner in corners))


def at(north_m, east_m, command=16, radius_m=0):
    return MissionItem(command, 3, *displace(*HOME, north_m, east_m), 50, (0, 0, radius_m, 0))


ELL = polygon((-300, -300), (1300, -300), (1300, 1300), (700, 1300), (700, 300), (-300, 300))
POND = Shape((displace(*HOME, 500, 0),), False, 30)


def found(items, params=PLANE, shapes=(ELL,)):
    known = Known((*HOME, 0), fence=Fence(shapes))
    every = concerns([MissionItem(16, 0, *HOME), *items], params, known=known)
    return [(each.row, each.text) for each in every if "fence" in each.text]


def test_a_turn_s_room_is_enough_at_a_corner_and_twice_that_where_the_route_ends():
    assert found([at(1195, 0), at(1095, 1095)]) == []
    assert found([at(1295, 0), at(1295, 1295), at(1000, 1000)], QUAD) == []


@pytest.mark.parametrize(
    ("items", "row", "words"),
    [
        ([at(1350, 0)], 1, "It reaches 50 m outside the fence: the vehicle will turn back"),
        ([at(1000, 0, 17, 340)], 1, "It reaches 40 m outside"),
        ([at(1000, 1000)], 1, "The way to it crosses the fence"),
        ([at(1205, 0), at(1090, 1000)], 1, "It passes 95 m from the fence. With less than 100 m"),
        ([at(500, 0), at(1000, 700)], 2, "It passes 12 m from the fence"),
        ([at(1150, 0), at(0, 0)], 1, "It turns round 150 m from the fence. With less than 200 m"),
        ([at(1150, 0)], 1, "It turns round 150 m"),
        ([at(0, 90), replace(at(-400, 90, LAND), alt_m=0)], 2, "a landing does not turn back"),
    ],
)
def test_an_item_without_that_room_is_named(items, row, words):
    ((found_row, text),) = found(items)
    assert found_row == row and words in text


@pytest.mark.parametrize(
    ("shape", "row", "words"),
    [
        (POND, 1, "The way to it crosses"),
        (replace(POND, radius_m=510), 0, "Home is outside the fence"),
        (
            polygon((-2e3, -2e3), (2e3, 3e3), (2e3, -2e3), (-2e3, 3e3)),
            0,
            "crosses itself",
        ),
        (polygon(*((n, n * n) for n in range(43))), 0, "has 49 points, and the vehicle holds 48"),
    ],
)
def test_so_is_a_fence_that_cannot_be_kept(shape, row, words):
    first_row, text = found([at(1000, 0)], shapes=(ELL, shape))[0]
    assert first_row == row and words in text


def test_a_thrown_plane_needs_room_round_home_since_the_wind_sets_its_way():
    thrown = PLANE | {"TKOFF_THROW": 1, "SPEED_CRUISE": 23}
    ((row, text),) = found([at(1000, 0)], thrown)
    assert row == 0 and "Home is 300 m from the fence. Thrown that way with less than 324" in text
