"""Which of a model's sprung contacts are its wheels.

Many JSBSim models make the tail, the pods and the wing tips `BOGEY` contacts too, so that a
simulator survives a scrape. The wheels are those on which the aircraft stands.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

Point = tuple[float, float, float]

_NEARLY_DOWN = 0.07  # height above the ground, over the distance from the centre of gravity


def stands_on(contacts: Sequence[Point]) -> list[bool]:
    """Each is ahead, right and up from the centre of gravity. If it cannot stand, all count."""
    points = np.array(contacts, dtype=float).reshape(-1, 3)
    flat = np.column_stack([points[:, :2], np.ones(len(points))])
    for three in map(list, combinations(range(len(points)), 3)):
        if abs(np.linalg.det(flat[three])) < 1e-9:
            continue
        loads = np.linalg.solve(flat[three].T, [0, 0, 1])
        ground = np.linalg.solve(flat[three], points[three, 2])
        if min(loads) > -1e-9 and min(points[:, 2] - flat @ ground) > -1e-9:
            # A glider leans on either wing tip.
            heights = points[:, 2] - np.maximum(flat @ ground, flat @ (ground * [1, -1, 1]))
            return [bool(low) for low in heights <= np.linalg.norm(points, axis=1) * _NEARLY_DOWN]
    return [True] * len(points)
