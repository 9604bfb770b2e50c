"""Perspective for QPainter. The world is in metres: north, east and down."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QLineF, QPointF, QSize
from PySide6.QtGui import QPolygonF

from groundstation.client.attitude import body_to_world

Floats = NDArray[np.float64]

_NEAR_M = 0.05


class Lens(NamedTuple):
    """In heights of the picture: the focal length, and how far down the line of sight lies."""

    focal: float = 1.15
    axis: float = 0.36


_LOOKING_DOWN = Lens()


class Camera:
    def __init__(
        self, place: ArrayLike, facing: float | Floats, size: QSize, lens: Lens = _LOOKING_DOWN
    ) -> None:
        """It faces level along a heading in degrees, or as a `body_to_world` matrix says."""
        self.place = np.asarray(place, float)
        self.size = size
        self.turn = facing if isinstance(facing, np.ndarray) else body_to_world(0, 0, facing)
        self.centre = QPointF(size.width() / 2, size.height() * lens.axis)
        self.focal = size.height() * lens.focal

    def horizon(self) -> tuple[float, float]:
        """The camera's bank in degrees, and how many pixels below its centre the horizon lies."""
        ahead, right, down = self.turn[2].tolist()
        below = -ahead / max(math.hypot(right, down), 0.05)
        return math.degrees(math.atan2(right, down)), below * self.focal

    def view(self, points: ArrayLike) -> Floats:
        """Ahead, right and down from the camera."""
        seen: Floats = (np.asarray(points, float) - self.place) @ self.turn
        return seen

    def point(self, place: ArrayLike) -> QPointF | None:
        """None if it lies behind the camera."""
        ahead, right, down = self.view(place).tolist()
        return self._point(ahead, right, down) if ahead > _NEAR_M else None

    def polygons(self, shapes: ArrayLike) -> Iterator[tuple[int, QPolygonF]]:
        """Of shapes with equally many corners, the index and outline of each that is in view.

        An outline holds only until the next, since making each anew takes longer than drawing it.
        """
        seen = self.view(shapes)
        ahead, centre = seen[..., 0], self.centre
        right, down = seen[..., 1] * self.focal, seen[..., 2] * self.focal
        hidden = (ahead <= _NEAR_M).all(1)
        edges = (centre.x(), centre.x(), self.size.height() - centre.y(), centre.y())
        for reach, edge in zip((right, -right, down, -down), edges, strict=True):
            hidden |= (reach > ahead * edge).all(1)
        shown = np.flatnonzero(~hidden)
        depth = np.maximum(ahead[shown], _NEAR_M)
        points = np.stack([right[shown] / depth, down[shown] / depth], -1) + centre.toTuple()
        outline = pg.functions.create_qpolygonf(seen.shape[1])
        corners = pg.functions.ndarray_from_qpolygonf(outline)
        for index, each, is_whole in zip(shown, points, depth.min(1) > _NEAR_M, strict=True):
            corners[:] = each
            yield int(index), outline if is_whole else self._cut(seen[index].tolist())

    def lines(self, path: Floats) -> list[QLineF]:
        """Through these points in turn."""
        return self.segments(np.stack([path[:-1], path[1:]], axis=1)) if len(path) > 1 else []

    def segments(self, ends: ArrayLike) -> list[QLineF]:
        """Between each pair of points."""
        return [_longest(cut) for _, cut in self.polygons(ends)]

    def _point(self, ahead: float, right: float, down: float) -> QPointF:
        scale = self.focal / ahead
        return self.centre + QPointF(right * scale, down * scale)

    def _cut(self, corners: list[list[float]]) -> QPolygonF:
        """The part of a polygon that lies ahead of the camera."""
        kept = []
        for a, b in zip(corners, corners[1:] + corners[:1], strict=True):
            if a[0] > _NEAR_M:
                kept.append(a)
            if (a[0] > _NEAR_M) != (b[0] > _NEAR_M):
                share = (_NEAR_M - a[0]) / (b[0] - a[0])
                kept.append([p + (q - p) * share for p, q in zip(a, b, strict=True)])
        return QPolygonF([self._point(*corner) for corner in kept])


def _longest(ends: QPolygonF) -> QLineF:
    """A line that was cut has its new end twice."""
    return max((QLineF(ends.at(0), ends.at(n)) for n in range(1, ends.size())), key=QLineF.length)
