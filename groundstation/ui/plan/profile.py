"""The mission from the side: height above home against distance flown. Drag a point to lift it."""

import math
from dataclasses import replace
from itertools import accumulate, pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from groundstation.client.planning.route import Stop
from groundstation.client.units import round_step
from groundstation.ui import theme
from groundstation.ui.plan.view import PlanView
from groundstation.ui.widgets import RIGHT, draw_text

_REACH_PX = 10
_SHAKE_PX = 3
_LEAST_M = 10.0


class Profile(QWidget):
    def __init__(self, view: PlanView) -> None:
        super().__init__()
        self._view = view
        self._heights_m = (0.0, _LEAST_M)
        self._pressed_at: QPointF | None = None
        self._drag: object = None
        self.setMinimumHeight(70)
        self.setToolTip("Drag a point up or down to change its height")

    def points(self) -> dict[int, QPointF]:
        """Where each row is drawn. The scale holds still during a drag."""
        stops, frame = self._view.stops, self._frame()
        if not self._drag:
            heights = [0.0, _LEAST_M, *(stop.height_m for stop in stops)]
            self._heights_m = (min(heights), 1.15 * max(heights))
        flown = accumulate(stop.length_m for stop in stops)
        per_m = frame.width() / self._length_m()
        return {
            stop.row: QPointF(frame.left() + flown_m * per_m, self._y(stop.height_m))
            for stop, flown_m in zip(stops, flown, strict=True)
        }

    def mousePressEvent(self, event: QMouseEvent) -> None:
        away = {row: QLineF(event.position(), at).length() for row, at in self.points().items()}
        row = min(away, key=away.__getitem__, default=None)
        if row is not None and away[row] < _REACH_PX:
            self._view.select(row)
            self._pressed_at = event.position() if row else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        view, y = self._view, event.position().y()
        stop = next((stop for stop in view.stops if stop.row == view.row), None)
        if stop and self._pressed_at and (self._drag or abs(y - self._pressed_at.y()) > _SHAKE_PX):
            self._drag = self._drag or object()
            self._lift(stop, y)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._drag = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        view, points, ground = self._view, self.points(), self._y(0)
        with QPainter(self) as painter:
            painter.setFont(theme.font(10))
            self._paint_axes(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for before, stop in pairwise(view.stops):
                if stop.joined:
                    start, end = points[before.row], points[stop.row]
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(theme.colour(theme.ACCENT, 22))
                    feet = [QPointF(end.x(), ground), QPointF(start.x(), ground)]
                    painter.drawPolygon([start, end, *feet])
                    painter.setPen(theme.pen(self._colour(stop.row, theme.ACCENT), 2))
                    painter.drawLine(start, end)
            painter.setFont(theme.font(10, bold=True))
            for row in sorted(points, key=lambda row: row == view.row):
                painter.setPen(theme.pen(self._colour(row, theme.MUTED)))
                painter.setBrush(theme.colour(theme.PANEL))
                painter.drawEllipse(points[row], 8, 8)
                ink = theme.TARGET if row == view.row else theme.TEXT
                draw_text(painter, points[row], str(row) if row else "H", ink)

    def _lift(self, stop: Stop, y: float) -> None:
        """To a round height in the reader's units."""
        frame, (low, high) = self._frame(), self._heights_m
        per_si = self._view.session.units.length.per_si
        step_m = round_step((high - low) * per_si / 50) / per_si
        height_m = low + (frame.bottom() - y) / frame.height() * (high - low)
        item = self._view.draft.items[stop.row]
        if math.isfinite(item.alt_m):
            alt_m = item.alt_m - stop.height_m + round(height_m / step_m) * step_m
            self._view.draft.change(stop.row, replace(item, alt_m=round(alt_m, 3)), self._drag)

    def _colour(self, row: int, usual: str) -> str:
        if row in self._view.doubtful:
            return theme.CAUTION
        return theme.TARGET if row == self._view.row else usual

    def _frame(self) -> QRectF:
        return QRectF(self.rect()).adjusted(58, 4, -22, -24)

    def _length_m(self) -> float:
        return max(sum(stop.length_m for stop in self._view.stops), 5 * _LEAST_M)

    def _y(self, height_m: float) -> float:
        frame, (low, high) = self._frame(), self._heights_m
        return frame.bottom() - (height_m - low) / (high - low) * frame.height()

    def _paint_axes(self, painter: QPainter) -> None:
        frame, units = self._frame(), self._view.session.units
        low, high = (height_m * units.length.per_si for height_m in self._heights_m)
        step = round_step((high - low) / 2)
        for count in range(math.ceil(low / step), math.floor(high / step) + 1):
            y = self._y(count * step / units.length.per_si)
            painter.setPen(theme.pen(theme.RAISED if count else theme.FAINT))
            painter.drawLine(QLineF(frame.left(), y, frame.right(), y))
            text = f"{count * step:g} {units.length.label}"
            draw_text(painter, QPointF(frame.left() - 12, y), text, theme.MUTED, RIGHT)
        length = self._length_m() * units.far.per_si
        step = round_step(length / 4)
        for count in range(1, math.floor(length / step) + 1):
            x = frame.left() + count * step / length * frame.width()
            painter.setPen(theme.pen(theme.RAISED))
            painter.drawLine(QLineF(x, frame.top(), x, frame.bottom()))
            text = f"{count * step:g} {units.far.label}"
            draw_text(painter, QPointF(x, frame.bottom() + 16), text, theme.MUTED)
