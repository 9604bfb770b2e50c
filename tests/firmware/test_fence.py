"""The firmware's geometry of a fence, against the ground station's, which was written apart."""

import cmath
import math
import random
import struct
from itertools import pairwise

import pytest

from firmware.geo import Place
from firmware.mission.fence import Fence
from firmware.mission.fence_rows import FenceRows
from firmware.mission.item import ITEM_LAYOUT
from groundstation.client.geo import displace
from groundstation.client.planning.fence_room import FenceRoom
from groundstation.client.protocol import fence as drawn
from tests.flights.fences import random_field

RADIUS_M = 40


def result_of(search):
    while True:
        try:
            next(search)
        except StopIteration as end:
            return end.value


class Laid:
    """A random field at that home, as the firmware and the ground station each hold it."""

    def __init__(self, seed, home):
        self.field, self.home = random_field(random.Random(seed), seed, RADIUS_M), home
        shapes = drawn.Fence(
            tuple(
                drawn.Shape(tuple(map(self.place, points)), keep == "inside", radius_m)
                for points, radius_m, keep in self.field.shapes
            )
        )
        self.room, rows = FenceRoom(shapes), FenceRows()
        self.fence = Fence(rows)
        self.fence.guard = lambda: iter(())
        rows.replace(b"".join(map(_row, shapes.items())), False)
        while not self.fence.shapes:
            self.fence.step(0.02)

    def place(self, point):
        return displace(*self.home, point.real, point.imag)

    def aboard(self, point):
        return self.fence.point(Place(*(round(deg * 1e7) for deg in self.place(point)), 0.0))


def _row(item):
    place = round(item.lat_deg * 1e7), round(item.lon_deg * 1e7)
    return struct.pack(ITEM_LAYOUT, *item.params, *place, 0, item.command, item.frame, 1)


@pytest.mark.parametrize("home", [(47.0, 8.0), (-16.8, 179.9999), (69.0, -0.0001)])
@pytest.mark.parametrize("seed", range(6))
def test_room_agrees_and_the_way_home_keeps_clear(seed, home):
    laid, rng = Laid(seed, home), random.Random(seed)
    for _ in range(40):
        point = cmath.rect(rng.uniform(0, 20 * RADIUS_M), rng.uniform(0, math.tau))
        room_m = result_of(laid.fence.sweep(laid.aboard(point), laid.aboard(point)))[0]
        assert room_m == pytest.approx(laid.room.at(laid.place(point)), abs=0.5)

    goal = result_of(laid.fence.slide(laid.aboard(0j), RADIUS_M))[0]
    way = result_of(laid.fence.way(laid.aboard(laid.field.start), goal, RADIUS_M))
    assert (way[0], way[-1]) == (laid.aboard(laid.field.start), goal)
    places = [laid.fence.place(point, 0.0) for point in way]
    for leg in pairwise((place.lat / 1e7, place.lon / 1e7) for place in places):
        assert laid.room.along(*leg) > 0.75 * RADIUS_M
