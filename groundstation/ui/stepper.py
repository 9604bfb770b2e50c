"""A value of the vehicle's, with a field, step buttons and a reset."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QToolButton, QWidget

from groundstation.client.commanding.requests import Request
from groundstation.client.units import Unit
from groundstation.ui.widgets import Label, NumberField, plain_tip, row, set_tone


class Stepper(QWidget):
    """Values are in the vehicle's units; only the field shows them in the person's."""

    answered = Signal(str)
    """With the reason for a refusal, or empty."""

    def __init__(
        self, title: str, tip: str, send: Callable[[float], Request], default: Callable[[], float]
    ) -> None:
        super().__init__()
        self.value = math.nan
        self.unit = Unit("")
        self.low, self.high = -math.inf, math.inf
        self.wraps = False
        self._send = send
        self._request: Request | None = None
        self._sent = math.nan
        self.title = Label(title)
        self.field = NumberField()
        self.field.setFixedWidth(62)
        self.field.committed.connect(self._typed)
        self.field.rejected.connect(self.answered)
        self._unit_label = Label("", "muted")
        self._unit_label.setFixedWidth(38)
        self.less = self._button("−", "Less; with Shift, ten steps", lambda: self._step(-1))
        self.more = self._button("+", "More; with Shift, ten steps", lambda: self._step(1))
        self.reset = self._button("↺", "Reset", lambda: self._want(default()))
        parts = (self.less, self.field, self.more, self._unit_label, self.reset)
        self.setLayout(row(self.title, None, *parts, spacing=3))
        for widget in (self.title, self.field):
            widget.setToolTip(plain_tip(tip))

    @property
    def pending(self) -> bool:
        return self._request is not None

    def show_value(self, value: float, unit: Unit) -> None:
        """What the vehicle holds. A change that is still on its way stays in view."""
        self.unit = unit
        self._unit_label.setText(unit.label)
        if not self.pending:
            self.value = value
        self._show()

    def _show(self) -> None:
        finest = max(self.unit.decimals, -math.floor(math.log10(self.unit.step)))
        self.field.set_value(round(self.value * self.unit.per_si, finest))
        set_tone(self.field, "caution" if self.pending else "")

    def _button(self, text: str, tip: str, action: Callable[[], None]) -> QToolButton:
        made = QToolButton()
        made.setText(text)
        made.setToolTip(tip)
        made.setFixedSize(24, 22)
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        made.clicked.connect(lambda: action())
        return made

    def _step(self, way: int) -> None:
        """To the next whole number of steps."""
        if math.isfinite(self.value):
            coarse = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
            step = self.unit.step / self.unit.per_si
            value = (round(self.value / step) + way * (10 if coarse else 1)) * step
            self._want(value % self.high if self.wraps else min(max(value, self.low), self.high))

    def _typed(self, shown: float) -> None:
        unit, value = self.unit, shown / self.unit.per_si
        if self.low <= value <= self.high:
            self._want(value)
        else:
            self._show()
            limits = f"{unit.number(self.low)} to {unit.text(self.high)}"
            if self.high == math.inf:
                limits = f"at least {unit.text(self.low)}"
            self.answered.emit(f"{self.title.text()} must be {limits}")

    def _want(self, value: float) -> None:
        if math.isfinite(value):
            self.value = value
            if not self.pending:
                self._ask()
            self._show()

    def _ask(self) -> None:
        self._sent = self.value
        self._request = self._send(self.value)
        self._request.then(self._hear)

    def _hear(self, request: Request) -> None:
        self._request = None
        if self.value != self._sent and not request.error:
            self._ask()  # for the clicks that came meanwhile
        else:
            self._show()
            self.answered.emit(request.error)
