"""Changes to a fence, each of which gives a new one."""

import math
from dataclasses import replace

from groundstation.client.geo import offset_m
from groundstation.client.planning.fence_room import FenceRoom
from groundstation.client.protocol.fence import Fence, Place, Shape


def with_new_shape(fence: Fence, shape: Shape, home: Place | None) -> Fence:
    """It keeps the vehicle on home's side. With no home, only a first shape keeps it in."""
    is_round_home = home and FenceRoom(Fence((replace(shape, keeps_in=True),))).at(home) > 0
    keeps_in = bool(is_round_home) if home else not fence.shapes
    return replace(fence, shapes=(*fence.shapes, replace(shape, keeps_in=keeps_in)))


def with_shape(fence: Fence, index: int, shape: Shape | None) -> Fence:
    """None deletes it."""
    middle = (shape,) if shape else ()
    return replace(fence, shapes=(*fence.shapes[:index], *middle, *fence.shapes[index + 1 :]))


def with_corners(shape: Shape, start: int, stop: int, *places: Place) -> Shape:
    """These in place of that slice of its corners."""
    return replace(shape, points=(*shape.points[:start], *places, *shape.points[stop:]))


def circle_through(centre: Place, rim: Place, keeps_in: bool = True) -> Shape:
    """Its radius is in whole metres."""
    return Shape((centre,), keeps_in, float(max(round(math.hypot(*offset_m(*centre, *rim))), 1)))
