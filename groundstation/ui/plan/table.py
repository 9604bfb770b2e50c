"""The mission as a table, and the settings of the selected item."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QAbstractItemModel
from PySide6.QtWidgets import QComboBox, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from groundstation.client.planning.commands import (
    CHANGE_SPEED,
    COMMANDS,
    FRAMES,
    JUMP,
    Setting,
    command_info,
    has_place,
    takes_place,
)
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.units import Unit, Units, format_number, parse_number
from groundstation.errors import InputError
from groundstation.ui import theme
from groundstation.ui.plan.view import PlanView
from groundstation.ui.tables import Index, TextTable
from groundstation.ui.widgets import Label, NumberField, row

Complain = Callable[[str], None]

_COMMANDS = {kind.name: command for command, kind in COMMANDS.items()}
_FRAMES = {name: frame for frame, name in reversed(FRAMES.items())}
_PLACE = {"Latitude": "lat_deg", "Longitude": "lon_deg"}


def _shown(item: MissionItem, setting: Setting, units: Units) -> tuple[float, Unit]:
    """A speed of zero or less is a code for none, and no quantity to convert."""
    unit, value = units.declared(setting.label, setting.unit), item.params[setting.slot]
    is_code = item.command == CHANGE_SPEED and value <= 0
    return math.nan if is_code else value * unit.per_si, unit


class ItemModel(TextTable):
    columns = ("#", "Command", "Latitude", "Longitude", "Height", "Above", "Leg")
    figures = ("#", "Latitude", "Longitude", "Height", "Leg")

    def __init__(self, view: PlanView, complain: Complain) -> None:
        super().__init__()
        self._view = view
        self._complain = complain
        self._legs_m: dict[int, float] = {}

    def review(self) -> None:
        self._legs_m = {stop.row: stop.length_m for stop in self._view.stops if stop.joined}
        self.renew(len(self._view.draft.items))

    def text(self, row: int, column: str) -> str:
        item, units = self._view.draft.items[row], self._view.session.units
        if column == "#":
            return str(row)
        if column == "Command":
            return self._command(item) if row else "Home"
        if column == "Leg":
            return units.far.text(self._legs_m[row]) if row in self._legs_m else ""
        if not takes_place(item.command):
            return ""
        if column in _PLACE:
            return f"{getattr(item, _PLACE[column]):.6f}" if has_place(item) else ""
        if column == "Height":
            return units.length.text(item.alt_m)
        return FRAMES.get(item.frame, f"frame {item.frame}")

    def colour(self, row: int, column: str) -> str:
        if row in self._view.doubtful and column in ("#", "Command", "Leg"):
            return theme.CAUTION
        return theme.TEXT if column in ("Command", "Height") else theme.MUTED

    def tip(self, row: int) -> str:
        doubts = [concern.text for concern in self._view.concerns if concern.row == row]
        return "\n".join([self.text(row, "Command"), *doubts])

    def is_editable(self, row: int, column: str) -> bool:
        if column == "Command":
            return row > 0
        placeable = takes_place(self._view.draft.items[row].command)
        return placeable and (column in (*_PLACE, "Height") or (column == "Above" and row > 0))

    def take(self, row: int, column: str, text: str) -> None:
        draft, unit = self._view.draft, self._view.session.units.length
        item = draft.items[row]
        try:
            if column == "Command":
                draft.set_command(row, _COMMANDS[text])
            elif column == "Above":
                draft.set_frame(row, _FRAMES[text])
            elif column == "Height":
                alt_m = parse_number(text.strip().removesuffix(unit.label)) / unit.per_si
                draft.change(row, replace(item, alt_m=alt_m))
            else:
                lat_deg, lon_deg = (item.lat_deg, item.lon_deg) if has_place(item) else (0.0, 0.0)
                place = {"Latitude": lat_deg, "Longitude": lon_deg, column: parse_number(text)}
                moved = replace(item, lat_deg=place["Latitude"], lon_deg=place["Longitude"])
                draft.change(row, moved)
        except (ValueError, InputError) as error:
            self._complain(f"Item {row}: {error}")

    def _command(self, item: MissionItem) -> str:
        kind = command_info(item.command)
        parts = [kind.name]
        for setting in kind.settings:
            value, unit = _shown(item, setting, self._view.session.units)
            if item.command == JUMP and value < 0:
                parts.append("for ever")
            elif setting.brief and value and math.isfinite(value):
                parts.append(
                    setting.brief.format(f"{format_number(value, 4)} {unit.label}".strip())
                )
        return " ".join(parts)


class Choices(QStyledItemDelegate):
    """A list to pick the command, or what the height is measured from."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        is_command = ItemModel.columns[index.column()] == "Command"
        box = QComboBox(parent, maxVisibleItems=len(_COMMANDS))
        box.addItems(list(_COMMANDS if is_command else reversed(_FRAMES)))
        box.setPlaceholderText(index.data())
        box.setCurrentIndex(-1)
        box.activated.connect(lambda: self._pick(box))
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Nothing is picked at first, so that closing the list changes nothing."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QComboBox) and editor.currentIndex() >= 0:
            model.setData(index, editor.currentText())

    def _pick(self, box: QComboBox) -> None:
        self.commitData.emit(box)
        self.closeEditor.emit(box)


class ItemSettings(QWidget):
    """A field for each parameter that the selected item's command has."""

    def __init__(self, view: PlanView, complain: Complain) -> None:
        super().__init__()
        self._view = view
        self._complain = complain
        self._title = Label(tone="muted")
        self._labels = [Label() for _ in range(4)]
        self.fields = [NumberField() for _ in range(4)]
        layout = row(self._title)
        for index, (label, field) in enumerate(zip(self._labels, self.fields, strict=True)):
            field.setMaximumWidth(80)
            field.committed.connect(partial(self._set, index))
            field.rejected.connect(complain)
            layout.addWidget(label)
            layout.addWidget(field)
        layout.addStretch()
        self.setLayout(layout)
        self.setFixedHeight(24)
        view.changed.connect(self._show)
        view.selected.connect(self._show)

    def _show(self) -> None:
        view = self._view
        item = view.draft.items[view.row]
        settings = command_info(item.command).settings
        hint = "Double-click the map to add a waypoint, or a cell to change it."
        self._title.setText(f"Item {view.row}" if settings else hint)
        for index, (label, field) in enumerate(zip(self._labels, self.fields, strict=True)):
            field.setModified(False)
            label.setVisible(index < len(settings))
            field.setVisible(index < len(settings))
            if index < len(settings):
                value, unit = _shown(item, settings[index], view.session.units)
                label.setText(", ".join(filter(None, (settings[index].label, unit.label))))
                field.setToolTip(settings[index].help)
                field.set_value(value)

    def _set(self, index: int, value: float) -> None:
        view = self._view
        item = view.draft.items[view.row]
        setting = command_info(item.command).settings[index]
        per_si = _shown(item, setting, view.session.units)[1].per_si
        try:
            view.draft.set_param(view.row, setting.slot, value / per_si)
        except InputError as error:
            self._complain(f"Item {view.row}: {error}")
        self._show()
