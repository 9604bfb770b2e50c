"""Small widgets that every page uses. None of them ever reads text as markup."""

import html
import math
from collections.abc import Callable, Iterable
from typing import Self, TypeVar

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from groundstation.client.units import format_number, parse_number
from groundstation.ui import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_WRAPPED_PX = 60

Part = QWidget | QLayout | None
"""Of a row or a column. None is a gap that stretches."""
L = TypeVar("L", bound=QBoxLayout)


def plain_tip(text: str) -> str:
    """A tooltip that shows exactly this text. Qt would otherwise guess whether it is HTML."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def set_tone(widget: QWidget, tone: str) -> None:
    """One of the theme's tones: "", "muted", "good", "caution", "bad", "heading", "primary"."""
    if (widget.property("tone") or "") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


class Label(QLabel):
    def __init__(
        self, text: str = "", tone: str = "", wrap: bool = False, font: QFont | None = None
    ) -> None:
        super().__init__()
        if font is not None:
            self.setFont(font)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        if wrap:  # or one long word, such as a file's name, would widen the window
            self.setMinimumWidth(_WRAPPED_PX)
        self.say(text, tone)

    def say(self, text: str, tone: str = "") -> None:
        self.setText(text)
        set_tone(self, tone)


class Note(Label):
    """It takes no room while it has nothing to say."""

    def say(self, text: str, tone: str = "") -> None:
        super().say(text, tone)
        self.setVisible(bool(text))


def button(
    text: str, tip: str, action: Callable[[], object], shortcut: str = "", tone: str = ""
) -> QPushButton:
    """The shortcut works while the button is visible, and its tooltip names it."""
    made = QPushButton(text.replace("&", "&&"))  # one ampersand would mark a shortcut
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if shortcut:
        made.setShortcut(QKeySequence(shortcut))
        tip += f" ({made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})"
    made.setToolTip(plain_tip(tip))
    made.clicked.connect(lambda: action())
    set_tone(made, tone)
    return made


def toggle(
    text: str, tip: str, action: Callable[[], object], shortcut: str = "", tone: str = ""
) -> QPushButton:
    """A button that stays down."""
    made = button(text, tip, action, shortcut, tone)
    made.setCheckable(True)
    return made


def drop_down(tip: str, items: Iterable[str] = ()) -> QComboBox:
    made = QComboBox()
    made.addItems(list(items))
    made.setToolTip(tip)
    return made


def row(*parts: Part, spacing: int = 6, grows: Part = None) -> QHBoxLayout:
    """Side by side. The part that `grows` takes any spare room."""
    return _fill(QHBoxLayout(), parts, spacing, grows)


def column(*parts: Part, spacing: int = 6, grows: Part = None) -> QVBoxLayout:
    """Likewise, from the top down."""
    return _fill(QVBoxLayout(), parts, spacing, grows)


def _fill(layout: L, parts: Iterable[Part], spacing: int, grows: Part) -> L:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    _append(layout, parts, grows)
    return layout


def _append(layout: QBoxLayout, parts: Iterable[Part], grows: Part) -> None:
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part, part is grows)
        else:
            layout.addWidget(part, part is grows)


class Card(QFrame):
    """A panel with a heading."""

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.heading = Label(title.upper(), "heading")
        self.body = column(self.heading) if title else column()
        self.body.setContentsMargins(10, 8, 10, 8)
        self.setLayout(self.body)

    def add(self, *parts: Part, grows: Part = None) -> Self:
        """Below what it holds, as in a `column`."""
        _append(self.body, parts, grows)
        return self


class NumberField(QLineEdit):
    """A number that reads the same in every locale. Only a person's edit emits anything."""

    committed = Signal(float)
    rejected = Signal(str)

    def __init__(self, low: float = -math.inf, high: float = math.inf, digits: int = 6) -> None:
        super().__init__()
        self.low, self.high, self.digits = low, high, digits
        self.value = math.nan
        self.setAlignment(RIGHT)
        self.setFont(theme.font(12, mono=True))
        self.editingFinished.connect(self._commit)

    def set_value(self, value: float) -> None:
        """Show a value, unless someone is in the middle of typing one. NaN shows as blank."""
        self.value = value
        text = format_number(value, self.digits) if math.isfinite(value) else ""
        if not self.isModified() and text != self.text():
            self.setText(text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self.set_value(self.value)
            self.clearFocus()
        else:
            super().keyPressEvent(event)

    def _commit(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        try:
            value = parse_number(self.text())
            if not self.low <= value <= self.high:
                raise ValueError(f"{value:g} is outside {self.low:g} to {self.high:g}")
        except ValueError as error:
            self.set_value(self.value)
            QToolTip.showText(self.mapToGlobal(self.rect().center()), plain_tip(str(error)), self)
            self.rejected.emit(str(error))
        else:
            self.set_value(value)
            self.committed.emit(value)


def draw_text(
    painter: QPainter, at: QPointF, text: str, colour: str, align: Qt.AlignmentFlag = CENTRE
) -> None:
    """One line in the painter's font, with its left end, centre or right end at a point."""
    left = at.x() - (0 if align == LEFT else 600 if align == RIGHT else 300)
    painter.setPen(theme.colour(colour))
    painter.drawText(QRectF(left, at.y() - 20, 600, 40), align, text)


def draw_backing(
    painter: QPainter, box: QRectF, alpha: int, radius: int = 4, colour: str = theme.BACKGROUND
) -> None:
    """A rounded shade, on which figures can be read against any picture."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(colour, alpha))
    painter.drawRoundedRect(box, radius, radius)


def draw_tag(
    painter: QPainter, at: QPointF, text: str, colour: str, align: Qt.AlignmentFlag = CENTRE
) -> None:
    """As `draw_text`, on a shade."""
    metrics = painter.fontMetrics()
    wide, high = metrics.horizontalAdvance(text), metrics.height()
    left = at.x() - (0 if align == LEFT else wide if align == RIGHT else wide / 2)
    shade = theme.colour(theme.BACKGROUND, 190)
    painter.fillRect(QRectF(left - 3, at.y() - high / 2, wide + 6, high), shade)
    draw_text(painter, at, text, colour, align)
