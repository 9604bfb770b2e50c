"""A log's chosen fields over its whole length. Fields with one unit share a plot."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QObject, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from groundstation.client.files.text import printable
from groundstation.client.logs.fields import LogField
from groundstation.client.logs.replay import Replay
from groundstation.ui import theme
from groundstation.ui.plot_stack import Curve, PlotStack


class _Cursor(QWidget):
    """The time in view. It lies over the plots, so that they need not be drawn again to move it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(theme.pen(theme.TEXT))
            painter.drawLine(QLineF(0, 0, 0, self.height()))


class LogPlots(PlotStack):
    def __init__(self) -> None:
        super().__init__()
        self.curves: dict[LogField, pg.PlotDataItem] = {}
        self.waiting: list[LogField] = []
        self._replay: Replay | None = None
        self._arranged: dict[LogField, pg.PlotDataItem] = {}
        self._cursor = _Cursor(self)
        self.setToolTip(
            "Drag to pan, turn the wheel to zoom, double-click to go there. Times are seconds"
        )

    def show_fields(self, replay: Replay | None, fields: list[LogField]) -> None:
        """They appear one a frame, so that the window stays quick."""
        if replay and replay is not self._replay:
            self.show_span(replay.log.start_s, replay.log.end_s)
        wanted = [
            Curve(printable(f"{f.stream.name or f.stream.type}.{f.name}"), f.unit, f.unit or f)
            for f in fields
        ]
        self._arranged = dict(zip(fields, self.arrange(wanted), strict=False))
        self._replay, self.curves, self.waiting = replay, {}, list(self._arranged)
        for plot in self.plots:
            plot.viewport().installEventFilter(self)
        self._cursor.raise_()

    def refresh(self) -> None:
        replay, first = self._replay, self.plots[0]
        if self.waiting and replay:
            self._add_curve(replay, self.waiting.pop(0))
        start_s, end_s = self.span_s
        is_in_view = replay is not None and bool(self.curves) and start_s <= replay.t_s <= end_s
        if replay and is_in_view:
            at = first.mapFromScene(first.getViewBox().mapViewToScene(pg.Point(replay.t_s, 0)))
            top = first.geometry().top()
            self._cursor.setGeometry(first.x() + at.x(), top, 1, self.height() - top - 20)
        self._cursor.setVisible(is_in_view)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonDblClick and self._replay:
            assert isinstance(event, QMouseEvent)
            first = self.plots[0]  # they all lie alike
            at = first.mapToScene(event.position().toPoint())
            self._replay.seek(first.getViewBox().mapSceneToView(at).x())
            return True
        return False

    def _add_curve(self, replay: Replay, field: LogField) -> None:
        t_s, values = replay.log.series(field.stream, field.field)
        with np.errstate(invalid="ignore"):  # a signalling NaN
            values = values.astype(float)
        values[~np.isfinite(values)] = np.nan
        self.curves[field] = self._arranged[field]
        self.curves[field].setData(t_s, values)
