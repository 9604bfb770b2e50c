"""A fence on a map. The ground that it forbids is tinted."""

import math
from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPolygonF

from groundstation.client.geo import displace
from groundstation.client.protocol.fence import Fence, Place, Shape
from groundstation.ui import theme

_SIDES = 96  # of a circle
_TINT = 30  # of 255


def outline(shape: Shape) -> list[Place]:
    """A circle's begins in the east."""
    if not shape.is_circle:
        return list(shape.points)
    angles = (math.tau * side / _SIDES for side in range(_SIDES))
    radius_m, centre = shape.radius_m, shape.points[0]
    return [displace(*centre, radius_m * math.sin(a), radius_m * math.cos(a)) for a in angles]


def paint_fence(
    painter: QPainter, fence: Fence, to_screen: Callable[[float, float], QPointF]
) -> None:
    painter.save()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(theme.pen(theme.BAD))
    for shape in fence.shapes:
        edge, forbidden = QPolygonF([to_screen(*place) for place in outline(shape)]), QPainterPath()
        forbidden.addPolygon(edge)
        if shape.keeps_in:
            forbidden.addRect(QRectF(painter.window()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # several times as fast
        painter.fillPath(forbidden, theme.colour(theme.BAD, _TINT))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.drawPolygon(edge)
    painter.restore()
