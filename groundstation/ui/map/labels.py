"""Labels for the vehicles on a map, each placed where it covers neither a vehicle nor a label."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from groundstation.ui import theme
from groundstation.ui.widgets import draw_text

_HIGH_PX = 15
_MARK = QRectF(-8, -8, 16, 16)
# Sideways and down from the vehicle, nearest first.
_PLACES = [
    (side * x, y) for x in (14, 60, 130) for y in (0, -16, 16, -32, 32, -48, 48) for side in (1, -1)
]


class Tag(NamedTuple):
    key: int
    at: QPointF
    text: str
    colour: str


class Labels:
    """A label keeps its place while that is free, so that it does not jump about."""

    def __init__(self) -> None:
        self.boxes: dict[int, QRectF] = {}
        self._places: dict[int, tuple[int, int]] = {}

    def paint(self, painter: QPainter, tags: Sequence[Tag], room: QRectF) -> None:
        """Where there is no room for all, the first are shown."""
        tags = [tag for tag in tags if room.contains(tag.at)]
        taken, metrics = [_MARK.translated(tag.at) for tag in tags], painter.fontMetrics()
        self.boxes = {}
        for key, at, text, colour in tags:
            wide = metrics.horizontalAdvance(text) + 8
            for x, y in (*_PLACES[:2], self._places.get(key, _PLACES[0]), *_PLACES[2:]):
                box = QRectF(at.x() + x - wide * (x < 0), at.y() + y - _HIGH_PX / 2, wide, _HIGH_PX)
                if room.contains(box) and not any(map(box.intersects, taken)):
                    self.boxes[key], self._places[key] = box, (x, y)
                    taken.append(box)
                    painter.setPen(theme.pen(colour, alpha=110))
                    painter.drawLine(at, at + QPointF(x, y))
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.fillRect(box, theme.colour(theme.BACKGROUND, 190))
                    draw_text(painter, box.center(), text, colour)
                    break
