"""Every parameter of the vehicle: search, change, compare, load and save."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QButtonGroup, QLineEdit

from groundstation.client.files.params import EXTENSIONS, read_params, write_params
from groundstation.client.parameters.edits import Edit, ParamEdits, Status, tidy
from groundstation.client.parameters.table import Only, listed
from groundstation.errors import InputError
from groundstation.ui.file_dialogs import FileDialogs
from groundstation.ui.page import Page
from groundstation.ui.params.model import ParamModel
from groundstation.ui.params.status import report
from groundstation.ui.session import Session
from groundstation.ui.tables import table_view
from groundstation.ui.widgets import Card, Label, button, column, row, toggle

_FILTER_TIPS = {
    Only.ALL: "List every parameter",
    Only.NOT_DEFAULT: "List those that differ from this aircraft's own values",
    Only.NOT_AS_FILE: "List those that differ from the open file",
}
_MOST_NAMED = 6


def _some(texts: list[str], between: str = ", ") -> str:
    more = len(texts) - _MOST_NAMED
    return between.join(texts[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


class ParamsPage(Page):
    title = "Parameters"
    tip = "Search, change, compare, load and save the vehicle's parameters"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._vehicle = session.vehicle
        self.edits = ParamEdits(self._vehicle, self._on_edit)
        self._only = Only.ALL
        self._sent: list[Edit] = []
        self._stale = True
        self.message, self.count = Label(wrap=True), Label(tone="muted")
        self.model = ParamModel(self._vehicle, lambda text: self.message.say(text, "bad"))
        self.table = table_view(self.model, (160, 100, 150, 88, 90, 90, 76, 76))
        self.search = QLineEdit(placeholderText="Search names and help", clearButtonEnabled=True)
        self.search.setToolTip("Every word must match (Ctrl+F)")
        self.search.setFixedWidth(250)
        self.filters = {
            only: toggle(only.value, tip, partial(self._show_only, only))
            for only, tip in _FILTER_TIPS.items()
        }
        self.undo = button("Undo", "Take back the last change", self._undo, "Ctrl+Z")
        self.default = button("Default", "Set the selected rows to their defaults", self._default)
        self.reread = button("Read again", "Read all from the vehicle", self._reread, "Ctrl+R")
        files = FileDialogs(self, "Parameters", EXTENSIONS)
        self.load = files.open_button("Compare with a file; nothing is sent", self.open_file)
        self.apply = button("Apply file", "Send the file's values", self._apply, tone="primary")
        self.save = files.save_button("Save every parameter to a file", self.save_file)
        self._lay_out()
        self.search.textChanged.connect(self._show)
        self.table.activated.connect(self._edit_value)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        QShortcut(QKeySequence("Ctrl+F"), self).activated.connect(self.search.setFocus)
        session.vehicle_changed.connect(self._meet_vehicle)
        session.params_changed.connect(self._grow_stale)

    def refresh(self) -> None:
        if self._stale and self.table.state() != self.table.State.EditingState:
            self._show()

    def open_file(self, path: Path) -> None:
        """Show how the file differs from the vehicle."""
        notes: list[str] = []
        try:
            values = self.model.file = read_params(path, notes.append)
        except InputError as error:
            self.message.say(str(error), "bad")
            return
        if unknown := [name for name in values if name not in self._vehicle.params]:
            notes.append(f"The vehicle does not have {_some(unknown)}.")
        differ = len(self.edits.differences(values))
        summary = f"{path.name}: {differ} of its {len(values)} values differ from the vehicle's."
        self.message.say(" ".join([summary, *notes[-_MOST_NAMED:]]), "caution" if notes else "")
        self._sent = []
        self.search.clear()
        self._show_only(Only.NOT_AS_FILE)

    def save_file(self, path: Path) -> None:
        vehicle = self._vehicle
        listing = vehicle.latest("PARAM_VALUE")
        try:
            if listing and len(vehicle.params) < listing.param_count:
                have = f"{len(vehicle.params)} of {listing.param_count}"
                raise InputError(f"Not saved: only {have} parameters have been read so far")
            values = {name: tidy(value) for name, value in vehicle.params.items()}
            write_params(path, values, vehicle.param_types)
        except InputError as error:
            self.message.say(str(error), "bad")
        else:
            self.message.say(f"Saved {len(vehicle.params)} parameters to {path}", "good")

    def _lay_out(self) -> None:
        group = QButtonGroup(self)
        for each in self.filters.values():
            group.addButton(each)
        self.filters[self._only].setChecked(True)
        bar = row(self.search, *self.filters.values(), self.count, None, self.undo, self.default)
        bar.addWidget(self.reread)
        bar.addSpacing(16)
        bar.addLayout(row(self.load, self.apply, self.save))
        self.setLayout(column(Card().add(bar, self.table, self.message, grows=self.table)))

    def _meet_vehicle(self) -> None:
        if self.session.vehicle is not self._vehicle:
            self._vehicle, self._sent = self.session.vehicle, []
            self.edits = ParamEdits(self._vehicle, self._on_edit)
            self.model.renew(0)
            self.message.say("")
        self._show()

    def _grow_stale(self) -> None:
        self._stale = True

    def _show_only(self, only: Only) -> None:
        self._only = only
        self.filters[only].setChecked(True)
        self._show()

    def _show(self) -> None:
        vehicle, model = self._vehicle, self.model
        self._stale = False
        names = listed(vehicle, self.edits, self.search.text(), self._only, model.file)
        model.show(vehicle, self.edits, names)
        self.table.setColumnHidden(model.columns.index("File"), not model.file)
        self.count.setText(f"{len(names)} of {len(vehicle.params)}")
        self._enable()

    def _enable(self) -> None:
        vehicle, edits, live = self._vehicle, self.edits, not self._vehicle.read_only
        self.filters[Only.NOT_AS_FILE].setEnabled(bool(self.model.file))
        self.undo.setEnabled(bool(edits.undoable))
        self.default.setEnabled(live and bool(edits.differences(self._selected_defaults())))
        self.reread.setEnabled(vehicle.is_live)
        self.apply.setEnabled(live and bool(edits.differences(self.model.file)))
        self.save.setEnabled(bool(vehicle.params))

    def _on_edit(self, name: str) -> None:
        edit = self.edits.edit(name)
        report(self.session, edit)
        self._stale = True
        if edit and edit.status == Status.PENDING:
            unanswered = any(each.status == Status.PENDING for each in self._sent[-1:])
            self._sent = [*self._sent, edit] if unanswered else [edit]
        self.table.viewport().update()
        self._summarise()

    def _summarise(self) -> None:
        sent = self._sent
        done = sum(edit.status == Status.CONFIRMED for edit in sent)
        if reasons := [edit.reason for edit in sent if edit.reason]:
            count = f"{done} of {len(sent)} confirmed. " if len(sent) > 1 else ""
            self.message.say(count + _some(reasons, "; "), "bad")
        elif done < len(sent):
            self.message.say(f"Sending: {done} of {len(sent)} confirmed", "caution")
        elif sent:
            changes = [f"{edit.name} {edit.before:g} → {edit.value:g}" for edit in sent]
            self.message.say(f"Confirmed: {_some(changes)}", "good")

    def _selected_defaults(self) -> dict[str, float]:
        defaults = self.edits.defaults()
        names = (self.model.names[at.row()] for at in self.table.selectionModel().selectedRows())
        return {name: defaults[name] for name in names if name in defaults}

    def _edit_value(self, index: QModelIndex) -> None:
        if not self._vehicle.read_only and self.table.state() != self.table.State.EditingState:
            self.table.setCurrentIndex(self.model.cell(index.row(), "Value"))
            self.table.edit(self.table.currentIndex())

    def _undo(self) -> None:
        self.edits.undo()

    def _default(self) -> None:
        self.edits.set(self._selected_defaults())

    def _reread(self) -> None:
        self.session.ask(self._vehicle.fetch_params())

    def _apply(self) -> None:
        self.edits.set(self.model.file)
