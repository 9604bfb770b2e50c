"""The cascade as a diagram: each loop is a button, with an arrow to what it feeds."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from groundstation.client.protocol.description import LoopInfo
from groundstation.tuning.loops import Node, cascade
from groundstation.ui import theme
from groundstation.ui.widgets import Label, draw_text, plain_tip

_GAP_PX = 18


class LoopButton(QAbstractButton):
    """Dim while its loop is idle. Under its name stand the margins last measured."""

    def __init__(self, loop: LoopInfo) -> None:
        super().__init__()
        self.name = loop.name
        self.in_use = False
        self.note = self.note_colour = ""
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.setAccessibleName(loop.name)
        self.setToolTip(plain_tip(loop.help))
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFont(theme.font(11, bold=True))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumSize(self.fontMetrics().horizontalAdvance(loop.name) + 8, 29)

    def paintEvent(self, event: QPaintEvent) -> None:
        chosen, box = self.isChecked(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        edge = theme.MUTED if self.underMouse() or self.hasFocus() else theme.LINE
        ink = theme.ACCENT if chosen else theme.TEXT if self.in_use else theme.FAINT
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen(theme.ACCENT if chosen else edge, dashed=not self.in_use))
            fill = theme.colour(theme.RAISED if self.in_use else theme.PANEL)
            painter.setBrush(theme.colour(theme.ACCENT, 45) if chosen else fill)
            painter.drawRoundedRect(box, 4, 4)
            draw_text(painter, box.center() - QPointF(0, 6 if self.note else 0), self.name, ink)
            if self.note:
                painter.setFont(theme.font(10))
                draw_text(painter, box.center() + QPointF(0, 7), self.note, self.note_colour)


class CascadeDiagram(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, LoopButton] = {}
        self._nodes: list[Node] = []
        self._boxes: dict[str, QWidget] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(_GAP_PX)
        self._grid.setVerticalSpacing(4)

    def set_loops(self, loops: Sequence[LoopInfo]) -> None:
        for box in self._boxes.values():
            self._grid.removeWidget(box)
            box.hide()
            box.deleteLater()
        self.buttons = {loop.name: LoopButton(loop) for loop in loops}
        self._nodes = cascade(loops)
        self._boxes = {}
        deepest = max((node.depth for node in self._nodes), default=0)
        for node in self._nodes:
            box = self._boxes[node.name] = self.buttons.get(node.name) or Label(node.name, "muted")
            box.setContentsMargins(3, 0, 0, 0)
            self._grid.addWidget(box, node.row, deepest - node.depth)
        for name, button in self.buttons.items():
            button.clicked.connect(lambda _=False, name=name: self.chosen.emit(name))
        self.update()

    def show_in_use(self, names: set[str]) -> None:
        for name, button in self.buttons.items():
            if button.in_use != (name in names):
                button.in_use = name in names
                self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        fed = [node for node in self._nodes if node.feeds]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for node in sorted(fed, key=lambda node: self.buttons[node.name].in_use):
                source, sink = (QRectF(self._boxes[n].geometry()) for n in (node.name, node.feeds))
                start = QPointF(source.right(), source.center().y())
                tip = QPointF(sink.left() - 2, sink.center().y())
                bend = start.x() + _GAP_PX / 3 + 0.5
                colour = theme.MUTED if self.buttons[node.name].in_use else theme.LINE
                painter.setPen(theme.pen(colour))
                painter.drawPolyline([start, QPointF(bend, start.y()), QPointF(bend, tip.y()), tip])
                painter.setBrush(theme.colour(colour))
                painter.drawPolygon([tip, tip + QPointF(-5, -3), tip + QPointF(-5, 3)])
