"""What lies and stands on the ground, as four-cornered faces: runways, an airfield, obstacles."""

import cmath
import functools
import math
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor

from groundstation.client.airfield import Airfield
from groundstation.client.airfield.geometry import Segment
from groundstation.client.attitude import body_to_world
from groundstation.client.protocol.obstacles import Box
from groundstation.client.protocol.runway import Runway
from groundstation.ui.map.airfield import hold_bar
from groundstation.ui.scene.camera import Floats

_GRASS, _TARMAC, _APRON = QColor("#5a7a48"), QColor("#3b4047"), QColor("#4b5058")
_WHITE, _YELLOW, _MOWN = QColor("#dfe3e6"), QColor("#d8b43c"), QColor("#6f9450")
_FULL_WIDTH_M = 36  # the markings of a narrower runway shrink with it

_Piece = tuple[list[complex], QColor]
_WALLS = np.array(
    [
        [(-1, -1, -1), (-1, 1, -1), (1, 1, -1), (1, -1, -1)],
        [(-1, -1, 1), (-1, 1, 1), (1, 1, 1), (1, -1, 1)],
        [(-1, -1, -1), (-1, 1, -1), (-1, 1, 1), (-1, -1, 1)],
        [(1, -1, -1), (1, 1, -1), (1, 1, 1), (1, -1, 1)],
        [(-1, -1, -1), (1, -1, -1), (1, -1, 1), (-1, -1, 1)],
        [(-1, 1, -1), (1, 1, -1), (1, 1, 1), (-1, 1, 1)],
    ]
)


class Flat(NamedTuple):
    """To be painted in this order."""

    corners: Floats
    colours: list[QColor]


def _flat(pieces: list[_Piece], heading_deg: float = 0.0) -> Flat:
    points = np.array([corners for corners, _ in pieces]) * cmath.rect(1, math.radians(heading_deg))
    corners = np.stack([points.real, points.imag, np.zeros(points.shape)], axis=-1)
    return Flat(corners, [colour for _, colour in pieces])


def _strip(start: float, end: float, left: float, right: float) -> list[complex]:
    return [complex(start, left), complex(start, right), complex(end, right), complex(end, left)]


def _along(line: Segment, pieces: list[_Piece]) -> list[_Piece]:
    return [([line.start + line.direction * at for at in each], colour) for each, colour in pieces]


def _runway(length_m: float, width_m: float) -> list[_Piece]:
    size = min(max(width_m, 4) / _FULL_WIDTH_M, 1)
    half, length = width_m / size / 2, length_m / size
    marks = [_strip(at, at + 30, -0.45, 0.45) for at in range(70, round(length) - 70, 50)]
    marks += [_strip(0, length, side * (half - 1.4), side * (half - 0.7)) for side in (-1, 1)]
    pieces = [(_strip(0, length, -half, half), _TARMAC), *((mark, _WHITE) for mark in marks)]
    return [([at * size for at in corners], colour) for corners, colour in pieces]


def _threshold(width_m: float, touchdown_m: float) -> list[_Piece]:
    size = min(max(width_m, 4) / _FULL_WIDTH_M, 1)
    width, touchdown = width_m / size, touchdown_m / size
    keys = [(6.0, 40.0, y, y + 1.8) for y in np.arange(2, width / 2 - 3.5, 3.6).tolist()]
    keys.append((touchdown - 22, touchdown + 22, width / 6, width * 0.3))
    marks = [_strip(a, b, side * y, side * z) for a, b, y, z in keys for side in (-1, 1)]
    return [([at * size for at in corners], _WHITE) for corners in marks]


@functools.lru_cache(8)
def runway_flat(runway: Runway, is_paved: bool) -> Flat:
    """North, east and down from its threshold. A field is mown, and has a cross at its mark."""
    length_m, width_m, mark_m = runway.length_m, runway.width_m, runway.touchdown_m
    pieces = [(_strip(-7 * width_m, length_m + 7 * width_m, -3 * width_m, 3 * width_m), _GRASS)]
    if is_paved:
        pieces += _runway(length_m, width_m) + _threshold(width_m, mark_m)
    else:
        pieces = [(_strip(0, length_m, -width_m / 2, width_m / 2), _MOWN)]
        pieces += [(_strip(mark_m - x, mark_m + x, -y, y), _WHITE) for x, y in ((3, 0.3), (0.3, 3))]
    return _flat(pieces, runway.heading_deg)


_LETTER = [(-0.6, 0.6, -0.45, -0.3), (-0.6, 0.6, 0.3, 0.45), (-0.08, 0.08, -0.3, 0.3)]
PAD = _flat([(_strip(-1, 1, -1, 1), _TARMAC), *((_strip(*bar), _WHITE) for bar in _LETTER)])
"""Two metres square."""


def airfield_flat(airfield: Airfield) -> Flat:
    """North, east and down from its origin."""
    points = np.array([end for each in airfield.pavements for end in each.line])
    (back, left), (front, right) = points.min(0) - 150, points.max(0) + 150
    pieces = [(_strip(back, front, left, right), _GRASS)]
    lanes = [(s, p.width_m / 2) for p in (*airfield.taxiways, *airfield.stands) for s in p.segments]
    for line, half in lanes:
        pieces += _along(line, [(_strip(-half, line.length_m + half, -half, half), _APRON)])
    for line, _ in lanes:
        pieces += _along(line, [(_strip(0, line.length_m, -0.15, 0.15), _YELLOW)])
    for hold in airfield.holds:
        bar = Segment(*hold_bar(airfield, hold))
        pieces += _along(bar, [(_strip(0, bar.length_m, y, y + 0.5), _YELLOW) for y in (-1, 0.5)])
    for strip in airfield.runways:
        pieces += _along(strip.segments[0], _runway(strip.segments[0].length_m, strip.width_m))
    for _, line, strip in airfield.directions:
        pieces += _along(line, _threshold(strip.width_m, strip.touchdown_m))
    return _flat(pieces, airfield.grid_deg)


def box_faces(box: Box) -> Floats:
    """From the ground under its middle."""
    half = np.array([box.length_m, box.width_m, box.height_m]) / 2
    faces: Floats = _WALLS * half @ body_to_world(0, 0, box.heading_deg).T
    return faces - (0, 0, box.base_m + half[2])
