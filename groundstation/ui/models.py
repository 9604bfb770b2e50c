"""What the shapes of vehicles are built from, in metres: x forward, y right, z down."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Corner = tuple[float, float, float]
Face = tuple[list[Corner], str]

WHITE, TRIM, GLASS, TYRE = "#f4f6f8", "#f0a020", "#2b4258", "#23262b"


class Model(NamedTuple):
    corners: NDArray[np.float64]
    """Four for each face."""
    colours: list[str]
    span_m: float
    clearance_m: float
    """From the origin down to the ground, at rest."""

    def scaled(self, span_m: float) -> "Model":
        factor = span_m / self.span_m
        return Model(self.corners * factor, self.colours, span_m, self.clearance_m * factor)


def mirrored(right: list[Face], middle: Sequence[Face] = ()) -> Model:
    """From the right half, and any parts that have no twin."""
    left = [([(x, -y, z) for x, y, z in corners], colour) for corners, colour in right]
    return whole([*right, *left, *middle])


def whole(faces: list[Face]) -> Model:
    corners = np.array([corners for corners, _ in faces], float)
    span_m, clearance_m = 2 * corners[..., 1].max(), corners[..., 2].max()
    return Model(corners, [colour for _, colour in faces], span_m, clearance_m)


def loft(sections: list[list[Corner]], colours: list[str]) -> list[Face]:
    """A skin over cross-sections, with one colour from each section to the next."""
    return [
        ([a[i], a[i + 1], b[i + 1], b[i]], colour)
        for (a, b), colour in zip(pairwise(sections), colours, strict=True)
        for i in range(len(a) - 1)
    ]


def hoop(x: float, half_width: float, top: float, bottom: float) -> list[Corner]:
    outline = ((0, 0), (0.7, 0.08), (1, 0.45), (0.75, 0.93), (0, 1))
    return [(x, half_width * y, top + (bottom - top) * z) for y, z in outline]


def rod(start: Corner, end: Corner, radius: float, colour: str) -> list[Face]:
    """Of square section, and open at its ends."""
    along = np.subtract(end, start)
    across = np.cross(along, np.eye(3)[np.abs(along).argmin()])
    ways = [way * radius / np.linalg.norm(way) for way in (across, np.cross(along, across))]
    ring = [ways[0], ways[1], -ways[0], -ways[1], ways[0]]
    return loft([[tuple(way + at) for way in ring] for at in (start, end)], [colour])


def disc(centre: Corner, radius: float, colour: str, sectors: int = 6) -> list[Face]:
    """Level, as a rotor's. A colour of the form #AARRGGBB lets the rest show through."""
    x, y, z = centre
    turn = [step * math.pi / sectors for step in range(2 * sectors + 1)]
    rim = [(x + radius * math.cos(angle), y + radius * math.sin(angle), z) for angle in turn]
    return [([centre, *rim[at : at + 3]], colour) for at in range(0, 2 * sectors, 2)]


def _dart() -> Model:
    sections = [hoop(1.0, 0.02, 0, 0.02), hoop(-0.3, 0.7, -0.2, 0.2), hoop(-0.6, 0.02, 0, 0.02)]
    return mirrored(loft(sections, [WHITE, TRIM]))


ANY_OTHER = _dart()
