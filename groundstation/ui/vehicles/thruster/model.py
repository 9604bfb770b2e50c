"""A thruster craft's shape: a hull that fills the space between its thrusters."""

import functools

import numpy as np

from groundstation.client.protocol.thrusters import Thruster
from groundstation.ui.models import GLASS, Model, hoop, loft, mirrored, rod, whole

_HULL, _PLATE, _STRUT = "#aab4c2", "#7f8b9c", "#566377"
_LEAST_REACH_M = (1.0, 0.6, 0.3)


def _unit_hull() -> Model:
    rings = [(1.15, 0.03, 0.05, 0.12), (0.7, 0.26, -0.22, 0.4), (0.25, 0.4, -0.62, 0.5)]
    rings += [(-0.45, 0.46, -0.55, 0.5), (-0.88, 0.36, -0.35, 0.38), (-0.9, 0.02, -0.02, 0.02)]
    faces = loft([hoop(*ring) for ring in rings], [_HULL, _HULL, _HULL, _PLATE, _STRUT])
    faces[4] = (faces[4][0], GLASS)
    return mirrored(faces)


_UNIT_HULL = _unit_hull()


@functools.lru_cache(maxsize=8)
def craft_model(thrusters: tuple[Thruster, ...]) -> Model:
    """With a strut out to each place that has thrusters."""
    places = sorted({thruster.place_m for thruster in thrusters})
    reach = np.abs([*places, _LEAST_REACH_M]).max(0)
    reach[2] = max(reach[2], 0.25 * reach[0])
    hull = (_UNIT_HULL.corners * reach).tolist()
    faces = list(zip(hull, _UNIT_HULL.colours, strict=True))
    for x, y, z in places:
        root = (x * 0.6, y * 0.3, z * 0.3)
        if root != (x, y, z):
            faces += rod(root, (x, y, z), 0.02 * reach[0], _STRUT)
    return whole(faces)._replace(span_m=2 * float(reach.max()))
