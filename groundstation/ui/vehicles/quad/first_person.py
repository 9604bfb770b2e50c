"""The picture from the quad's own camera, under the OSD that its firmware composes."""

import time

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QWheelEvent

from groundstation.client.attitude import body_to_world
from groundstation.client.protocol import osd
from groundstation.ui import theme
from groundstation.ui.scene.camera import Camera, Lens
from groundstation.ui.scene.scene import Scene
from groundstation.ui.scene.view import CameraView
from groundstation.ui.session import Session

_LENS = Lens(focal=0.62, axis=0.5)  # 78° from top to bottom
_LENS_HEIGHT_M = 0.08
_UPTILT_DEG, _MOST_UPTILT_DEG = 10, 50
_BLINK_S = 0.8
_OUTLINE = [QPointF(x, y) for x in (-1, 1) for y in (-1, 1)]


class FirstPerson(CameraView):
    title = "First person"
    tip = "The quad's camera, and its own OSD. Turn the wheel to tilt the camera up"
    sticks_at = 0.54

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.uptilt_deg = _UPTILT_DEG

    def osd_screen(self) -> osd.Screen | None:
        return osd.decode(osd.PAYLOAD_TYPE, self.session.vehicle.tunnel(osd.PAYLOAD_TYPE))

    def osd_cell(self, column: float, row: float) -> QRectF:
        """The grid keeps its shape, in the middle of the picture."""
        wide = min(self.width() / osd.COLUMNS, self.height() / osd.ROWS * 2 / 3)
        high = wide * 3 / 2
        left = self.width() / 2 + (column - osd.COLUMNS / 2) * wide
        return QRectF(left, self.height() / 2 + (row - osd.ROWS / 2) * high, wide, high)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turned_deg = 5 * round(event.angleDelta().y() / 120)
        self.uptilt_deg = max(0, min(_MOST_UPTILT_DEG, self.uptilt_deg + turned_deg))
        self.session.notify(f"The camera is tilted up by {self.uptilt_deg}°")

    def paint(self, painter: QPainter) -> None:
        now = self.now
        turn = body_to_world(*now.angles) @ body_to_world(0, self.uptilt_deg, 0)
        camera = Camera((0, 0, -max(now.height_m, 0) - _LENS_HEIGHT_M), turn, self.size(), _LENS)
        Scene(painter, camera, self.session, now).paint_world()
        if screen := self.osd_screen():
            self._paint_osd(painter, screen)

    def _paint_osd(self, painter: QPainter, screen: osd.Screen) -> None:
        lines = [
            QLineF(self.osd_cell(x0, y0).topLeft(), self.osd_cell(x1, y1).topLeft())
            for x0, y0, x1, y1 in screen.strokes
        ]
        for pen in (theme.pen(theme.BACKGROUND, 4, 170), theme.pen("#ffffff", 2)):
            painter.setPen(pen)
            painter.drawLines(lines)
        cell = self.osd_cell(0, 0)
        font = theme.font(max(round(cell.height() * 0.72), 6), bold=True, mono=True)
        painter.setFont(font)
        spaced = painter.font()
        gap = cell.width() - painter.fontMetrics().horizontalAdvance("0" * 100) / 100
        spaced.setLetterSpacing(spaced.SpacingType.AbsoluteSpacing, gap)
        painter.setFont(spaced)
        is_lit = time.monotonic() % _BLINK_S < _BLINK_S / 2
        align = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
        for column, row, text, is_warning in screen.texts:
            box = self.osd_cell(column, row).translated(gap / 2, 0)
            painter.setPen(theme.colour(theme.BACKGROUND))
            for offset in _OUTLINE:
                painter.drawText(box.translated(offset), align, text)
            painter.setPen(theme.colour(theme.BAD if is_warning and is_lit else "#ffffff"))
            painter.drawText(box, align, text)
