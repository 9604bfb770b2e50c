"""The base of the Fly page's pictures of the vehicle, and the mouse's part in them."""

import time

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from groundstation.client.tracking.situation import Situation, Smoother, as_seen
from groundstation.ui import theme
from groundstation.ui.controls.pilot import Pilot
from groundstation.ui.session import Session
from groundstation.ui.widgets import draw_backing, draw_text

_DEG_PER_PX = 0.5
_TRUTH_GLIDE_S = 0.05


class View(QWidget):
    """A drag looks around. With the sticks on and a use for the mouse, a click captures it."""

    title = ""
    tip = "Drag to look around, turn the wheel to move away, double-click to reset"
    sticks_at = 1.0
    """Where along its foot the sticks are in the way least, from 0 on the left to 1."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.pilot = Pilot.of(session)
        self.now = Situation()
        self.orbit_deg = self.tilt_deg = 0.0
        self.distance = 1.0
        self._dragged_from = QPointF()
        self.setMinimumSize(220, 160)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # which takes the keys from a text field

    def refresh(self, now: Situation) -> None:
        self.now = now
        self.update()

    def paint(self, painter: QPainter) -> None:
        """The vehicle's place and attitude are known."""
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        session = self.session
        with QPainter(self) as painter:
            if not (self.now.is_placed and self.now.has_attitude):
                painter.fillRect(self.rect(), theme.colour(theme.PANEL))
                return
            painter.save()
            self.paint(painter)
            painter.restore()
            if session.station.alarm:
                self._paint_note(painter, session.station.alarm, theme.BAD)
            elif self.pilot.capture.widget is self:
                self._paint_note(painter, "Esc frees the mouse", theme.MUTED)
            elif self.pilot.wants_mouse:
                self._paint_note(painter, "Click to steer with the mouse", theme.TEXT)
                self._paint_note(painter, self.pilot.profile.key_reminder, theme.MUTED, line=1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()
        if self.pilot.wants_mouse and event.button() == Qt.MouseButton.LeftButton:
            self.pilot.capture.take(self)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.pilot.capture.widget is self:
            self.pilot.capture.move()
        elif event.buttons():
            by = (event.position() - self._dragged_from) * _DEG_PER_PX
            self.orbit_deg += by.x()
            self.tilt_deg = max(-100.0, min(60.0, self.tilt_deg + by.y()))
            self._dragged_from = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.orbit_deg, self.tilt_deg, self.distance = 0.0, 0.0, 1.0
        self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.distance = max(0.6, min(20.0, self.distance / 1.15 ** (event.angleDelta().y() / 120)))

    def hideEvent(self, event: QHideEvent) -> None:
        if self.pilot.capture.widget is self:
            self.pilot.capture.release()

    def _paint_note(self, painter: QPainter, text: str, colour: str, line: int = 0) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font(11, bold=True))
        width = painter.fontMetrics().horizontalAdvance(text) + 20
        box = QRectF((self.width() - width) / 2, 38 + 24 * line, width, 22)
        draw_backing(painter, box, 200)
        draw_text(painter, box.center(), text, colour)


class CameraView(View):
    """A pilot flies by it. So it shows what a camera would, with as little lag as may be."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._smoother = Smoother(_TRUTH_GLIDE_S)

    def refresh(self, now: Situation) -> None:
        super().refresh(self._smoother.step(*as_seen(self.session.vehicle), time.monotonic()))
