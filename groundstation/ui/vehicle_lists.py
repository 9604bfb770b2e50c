"""The vehicle's messages, and the readouts of its present phase."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QScrollArea, QToolTip, QWidget

from groundstation.client.files.text import printable
from groundstation.client.protocol.description import ReadoutInfo
from groundstation.client.protocol.framing import mavlink
from groundstation.client.tracking.vehicle import PHASE_CHANGE, Said
from groundstation.client.units import clock
from groundstation.ui import theme
from groundstation.ui.session import Session
from groundstation.ui.widgets import LEFT, RIGHT, Card, draw_text, plain_tip

_LINE_PX = 16
_COLUMN_PX = 150
_COLOURS = {
    PHASE_CHANGE: theme.MUTED,
    mavlink.MAV_SEVERITY_WARNING: theme.CAUTION,
    **dict.fromkeys(range(mavlink.MAV_SEVERITY_WARNING), theme.BAD),
}


def colour_of(said: Said) -> str:
    return _COLOURS.get(said.severity, theme.TEXT)


def said_item(said: Said) -> QListWidgetItem:
    item = QListWidgetItem(f"{clock(said.t_s):>6}  {printable(said.text)}")
    item.setForeground(theme.colour(colour_of(said)))
    item.setToolTip(plain_tip(printable(said.text)))
    return item


class Messages(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Messages")
        self.session = session
        self.list = QListWidget()
        self.list.setFont(theme.font(11, mono=True))
        self.list.setUniformItemSizes(True)
        self.list.setMinimumHeight(30)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.body.addWidget(self.list)
        self._shown: list[Said] = []

    def refresh(self) -> None:
        said = list(self.session.vehicle.messages)
        if said == self._shown:
            return
        bar = self.list.verticalScrollBar()
        was_at, follows = bar.value(), bar.value() == bar.maximum()
        if said[: len(self._shown)] != self._shown:
            self.list.clear()
        for each in said[self.list.count() :]:
            self.list.addItem(said_item(each))
        self._shown = said
        self.list.scrollToBottom()
        if not follows:
            bar.setValue(was_at)


class _Figures(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[ReadoutInfo, str]] = []

    def place_all(self) -> list[QRectF]:
        """Down one column, then down the next."""
        columns = max(self.width() // _COLUMN_PX, 1)
        lines, width = -(-len(self.rows) // columns), (self.width() + 12) / columns
        places = (divmod(index, lines) for index in range(len(self.rows)))
        return [QRectF(x * width, y * _LINE_PX, width - 12, _LINE_PX) for x, y in places]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for (info, text), box in zip(self.rows, self.place_all(), strict=True):
                y = box.center().y()
                painter.setFont(theme.font(10))
                name = info.name.replace("_", " ").lower()
                draw_text(painter, QPointF(box.left(), y), name, theme.MUTED, LEFT)
                painter.setFont(theme.font(11, mono=True))
                colour = theme.TARGET if info.name.startswith("TGT_") else theme.TEXT
                draw_text(painter, QPointF(box.right(), y), text, colour, RIGHT)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            for (info, _), box in zip(self.rows, self.place_all(), strict=True):
                if box.contains(event.pos()):
                    QToolTip.showText(event.globalPos(), plain_tip(f"{info.name}: {info.help}"))
                    return True
        return super().event(event)


class Readouts(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Readouts")
        self.session = session
        self.figures = _Figures()
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(self.figures)
        scroll.setMinimumHeight(30)
        self.body.addWidget(scroll)

    def refresh(self, values: dict[str, float]) -> None:
        vehicle, units, figures = self.session.vehicle, self.session.units, self.figures
        self.heading.setText(f"READOUTS   {vehicle.phase.upper()}")
        rows = [
            (info, units.declared(info.name, info.unit).text(values[info.name]))
            for info in vehicle.description.readouts
            if info.name in values
        ]
        if rows != figures.rows:
            figures.rows = rows
            figures.setMinimumHeight(
                round(max((b.bottom() for b in figures.place_all()), default=0))
            )
            figures.update()
