"""Paints shapes of four-cornered faces, lit by the sun."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from groundstation.ui.scene.camera import Camera, Floats

_SUN = np.array([0.35, -0.35, 0.87])


def paint_solid(painter: QPainter, camera: Camera, faces: Floats, colours: Sequence[str]) -> None:
    order = np.argsort(-np.linalg.norm(faces.mean(1) - camera.place, axis=1)).tolist()
    faces = faces[order]
    normals = _normals(faces)
    normals *= np.sign(((faces[:, 0] - camera.place) * normals).sum(1))[:, None]
    light = normals @ _SUN / (np.linalg.norm(normals, axis=1) + 1e-12)
    darkness = (100 / (0.72 + 0.28 * light)).astype(int).tolist()
    for index, outline in camera.polygons(faces):
        colour = QColor(colours[order[index]]).darker(darkness[index])
        painter.setBrush(colour)
        painter.setPen(colour if colour.alpha() == 255 else Qt.PenStyle.NoPen)  # hides the seams
        painter.drawConvexPolygon(outline)
    painter.setPen(Qt.PenStyle.NoPen)


def paint_shadow(painter: QPainter, camera: Camera, faces: Floats) -> None:
    """On the ground straight below. Faces that wind the same way fill as one shape."""
    faces = faces * (1, 1, 0)
    clockwise = _normals(faces)[:, 2] > 0
    faces[clockwise] = faces[clockwise, ::-1]
    shadow = QPainterPath(QPointF())
    shadow.setFillRule(Qt.FillRule.WindingFill)
    for _, outline in camera.polygons(faces):
        shadow.addPolygon(outline)
        shadow.closeSubpath()
    painter.fillPath(shadow, QColor(0, 0, 0, 80))


def _normals(faces: Floats) -> Floats:
    normals: Floats = np.cross(faces[:, 2] - faces[:, 0], faces[:, 3] - faces[:, 1])
    return normals
