"""The table of a profile's bindings. It edits the pilot's profile in place."""

from collections.abc import Callable
from typing import get_args

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QKeySequenceEdit,
    QSizePolicy,
    QWidget,
)

from groundstation.client.input.profiles import Axis, MouseWay, Switch
from groundstation.ui import theme
from groundstation.ui.controls.pilot import Pilot
from groundstation.ui.widgets import Label, NumberField, drop_down

_MOST_AXES = 16
MOST_BUTTONS = 32
_MOUSE = get_args(MouseWay)
OWN_DEVICE = "as chosen"


class Curve(QWidget):
    """An axis's output against its travel, with a level at the present output."""

    def __init__(self, pilot: Pilot, name: str) -> None:
        super().__init__()
        self._pilot, self._name = pilot, name
        self.setMinimumSize(70, 36)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setToolTip("The output against the stick's travel")

    def paintEvent(self, event: QPaintEvent) -> None:
        axis, box = self._pilot.profile.axes[self._name], QRectF(self.rect())
        middle, reach = box.center(), box.adjusted(6, 6, -6, -6).size() / 2
        travel = np.linspace(-1, 1, 61).tolist()
        points = [
            middle + QPointF(x * reach.width(), -axis.shape(x) * reach.height()) for x in travel
        ]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(box, theme.colour(theme.BACKGROUND))
            y = middle.y() - self._pilot.sticks.position[self._name] * reach.height()
            painter.setPen(theme.pen(theme.FAINT))
            painter.drawLine(QPointF(0, y), QPointF(box.width(), y))
            painter.setPen(theme.pen(theme.ACCENT, 1.5))
            painter.drawPolyline(points)


class Bindings(QWidget):
    edited = Signal()

    def __init__(self, pilot: Pilot) -> None:
        super().__init__()
        self.editors: dict[tuple[str, str], QWidget] = {}
        """By the axis or switch, and its field."""
        self.curves = [Curve(pilot, name) for name in pilot.profile.axes]
        self._devices: list[tuple[Axis | Switch, QComboBox]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(10)
        self._grid.setVerticalSpacing(6)
        inputs = ("Key −", "Key +", "Mouse +", "Joystick", "Its control")
        self._headings("Axis", *inputs, "Invert", "Dead %", "Expo %", "Response")
        for curve, (name, axis) in zip(self.curves, pilot.profile.axes.items(), strict=True):
            editors = {
                "less_key": self._key(axis, "less_key", pilot.scheme.ways[name][0]),
                "more_key": self._key(axis, "more_key", pilot.scheme.ways[name][1]),
                "mouse": self._mouse(axis, pilot.scheme.ways[name][1]),
                "device": self._device(axis),
                "axis": self._axis_choice(axis),
                "invert": self._invert(axis),
                "dead_zone": self._percent(axis, "dead_zone", 50, "Travel that counts as centred"),
                "expo": self._percent(axis, "expo", 100, "More is gentler near the centre"),
                "curve": curve,
            }
            self._add(name, editors)
            self._grid.setRowStretch(self._grid.rowCount() - 1, 1)
        if pilot.profile.switches:
            self._headings("Switch", "Key", "", "", "Joystick", "Its control")
        for title, switch in pilot.profile.switches.items():
            editors = {
                "key": self._key(switch, "key", title.capitalize()),
                "more_key": QWidget(),
                "mouse": QWidget(),
                "device": self._device(switch),
                "button": self._button_choice(switch),
            }
            self._add(title, editors)
        self._grid.setColumnStretch(self._grid.columnCount() - 1, 1)
        self.list_devices([])

    def list_devices(self, plugged_in: list[str]) -> None:
        for binding, editor in self._devices:
            editor.clear()
            for name in dict.fromkeys(["", *plugged_in, binding.device]):
                editor.addItem(name or OWN_DEVICE, name)
            editor.setCurrentIndex(editor.findData(binding.device))

    def _headings(self, *texts: str) -> None:
        line = self._grid.rowCount()
        for column, text in enumerate(texts):
            self._grid.addWidget(Label(text.upper(), "heading"), line, column)

    def _add(self, name: str, editors: dict[str, QWidget]) -> None:
        line = self._grid.rowCount()
        self._grid.addWidget(Label(name.capitalize()), line, 0)
        for column, (field, editor) in enumerate(editors.items(), 1):
            self.editors[name, field] = editor
            self._grid.addWidget(editor, line, column)

    def _setter(self, binding: Axis | Switch, field: str) -> Callable[[object], None]:
        def set_to(value: object) -> None:
            setattr(binding, field, value)
            self.edited.emit()

        return set_to

    def _key(self, binding: Axis | Switch, field: str, does: str) -> QWidget:
        editor = QKeySequenceEdit(QKeySequence(getattr(binding, field)))
        editor.setMaximumSequenceLength(1)
        editor.setFixedWidth(64)
        editor.setToolTip(f"{does}: click, and press a key")
        set_to = self._setter(binding, field)

        def bind() -> None:
            keys = editor.keySequence()
            if keys.isEmpty():  # clicked, and left
                keys = QKeySequence(getattr(binding, field))
            else:
                keys = QKeySequence(keys[0].key())  # type: ignore[index]
            editor.setKeySequence(keys)
            editor.clearFocus()
            if keys.toString() != getattr(binding, field):
                set_to(keys.toString())

        editor.editingFinished.connect(bind)
        return editor

    def _mouse(self, axis: Axis, does: str) -> QWidget:
        tip = f"{does}: the way to move the mouse, once a click on the view has it"
        editor = drop_down(tip, (way or "none" for way in _MOUSE))
        editor.setCurrentIndex(_MOUSE.index(axis.mouse))
        set_to = self._setter(axis, "mouse")
        editor.currentIndexChanged.connect(lambda index: set_to(_MOUSE[index]))
        return editor

    def _device(self, binding: Axis | Switch) -> QWidget:
        editor, set_to = QComboBox(), self._setter(binding, "device")
        editor.setFixedWidth(124)
        editor.setToolTip("The joystick chosen under Device, or another that is plugged in")
        editor.activated.connect(lambda: set_to(editor.currentData()))
        self._devices.append((binding, editor))
        return editor

    def _axis_choice(self, axis: Axis) -> QWidget:
        choices: dict[str, tuple[int | None, int | None]] = {"none": (None, None)}
        choices |= {f"axis {n}": (n, None) for n in range(_MOST_AXES)}
        choices |= {f"buttons {n}, {n + 1}": (None, n) for n in range(MOST_BUTTONS - 1)}
        now = (axis.axis, axis.buttons if axis.axis is None else None)

        def bind(text: str) -> None:
            axis.axis, axis.buttons = choices[text]
            self.edited.emit()

        tip = "An axis, or a pair of buttons: move it, and see its number on the left"
        editor = drop_down(tip, choices)
        editor.setCurrentIndex(next((n for n, c in enumerate(choices.values()) if c == now), -1))
        editor.currentTextChanged.connect(bind)
        return editor

    def _button_choice(self, switch: Switch) -> QWidget:
        editor, set_to = QComboBox(), self._setter(switch, "button")
        editor.addItems(["none", *(f"button {index}" for index in range(MOST_BUTTONS))])
        editor.setCurrentIndex(0 if switch.button is None else switch.button + 1)
        editor.setToolTip("The joystick's button: press it, and see its number on the left")
        editor.currentIndexChanged.connect(lambda index: set_to(index - 1 if index else None))
        return editor

    def _invert(self, axis: Axis) -> QWidget:
        editor = QCheckBox()
        editor.setChecked(axis.invert)
        editor.setToolTip("Turn the joystick's axis round")
        editor.toggled.connect(self._setter(axis, "invert"))
        return editor

    def _percent(self, axis: Axis, field: str, most: float, tip: str) -> QWidget:
        editor, set_to = NumberField(0, most), self._setter(axis, field)
        editor.set_value(getattr(axis, field) * 100)
        editor.setFixedWidth(46)
        editor.setToolTip(tip)
        editor.committed.connect(lambda percent: set_to(percent / 100))
        return editor
