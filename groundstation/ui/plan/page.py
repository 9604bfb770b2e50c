"""Draw a mission and a fence, see what the aircraft cannot fly, and upload them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtWidgets import QListWidget, QMessageBox

from groundstation.client.commanding.requests import Request
from groundstation.client.files.contents import Contents
from groundstation.client.files.missions import EXTENSIONS, READ_ONLY_EXTENSIONS
from groundstation.client.planning.route import duration_s, place_after
from groundstation.client.protocol.fence import Fence
from groundstation.errors import InputError
from groundstation.ui import theme
from groundstation.ui.file_dialogs import FileDialogs
from groundstation.ui.page import Page
from groundstation.ui.plan.fence_bar import FenceBar
from groundstation.ui.plan.map import PlanMap
from groundstation.ui.plan.profile import Profile
from groundstation.ui.plan.table import Choices, ItemModel, ItemSettings
from groundstation.ui.plan.view import PlanView
from groundstation.ui.session import Session
from groundstation.ui.tables import table_view
from groundstation.ui.vehicles.kind import kind_of
from groundstation.ui.widgets import Card, Label, Note, button, row

_MOST_CONCERNS = 300


class PlanPage(Page):
    title = "Plan"
    tip = "Edit, check, upload and download the mission and the fence"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view = view = PlanView(session)
        self.draft = draft = view.draft
        self.transfer: Request | None = None
        self._stale = True
        self._drawn_s: list[float] = []
        self.message, self.state, self.summary = Note(wrap=True), Label(), Label(tone="muted")
        complain = partial(self.message.say, tone="bad")
        self.map, self.profile = PlanMap(view), Profile(view)
        self.fence_bar = FenceBar(view, self.map.fence_tool)
        self.model, self.settings = ItemModel(view, complain), ItemSettings(view, complain)
        self.table = table_view(self.model, (38, 140, 92, 100, 76, 54, 40))
        self.checks, self.concerns = Card("Checks"), QListWidget()
        files = FileDialogs(self, "Mission", EXTENSIONS)
        readable = FileDialogs(self, "Mission", (*EXTENSIONS, *READ_ONLY_EXTENSIONS))
        self.load = readable.open_button("Open a mission, fence or rally file", self.open_file)
        self.save = files.save_button("Save to a file. A .plan keeps the fence too", self.save_file)
        self.download = button("Download", "Take the vehicle's plan", self._download, "Ctrl+R")
        self.upload = button(
            "Upload", "Send it to the vehicle", self._upload, "Ctrl+Return", "primary"
        )
        self.undo = button("Undo", "Take back the last change", draft.undo, "Ctrl+Z")
        self.redo = button("Redo", "Make it again", draft.redo, "Ctrl+Y")
        self.fit = button("Fit", "Bring the whole plan into view", self.map.fit_all, "Ctrl+F")
        self.add = button("Add", "Add a waypoint after the selected item", self._add, "Ins")
        self.delete = button("Delete", "Delete what is selected", self._delete, "Del")
        self.earlier = button("↑", "Fly it earlier", partial(self._move, -1), "Ctrl+Up")
        self.later = button("↓", "Fly it later", partial(self._move, 1), "Ctrl+Down")
        self.clear = button("Clear", "Delete every item but home", draft.clear)
        self._lay_out()
        view.changed.connect(self._show)
        view.selected.connect(self._show_selection)
        self.table.selectionModel().currentRowChanged.connect(self._on_current_row)
        self.table.pressed.connect(self._on_current_row)
        self.concerns.itemClicked.connect(self._on_concern)
        session.mission_changed.connect(self._hear_mission)
        session.params_changed.connect(self._grow_stale)
        session.vehicle_changed.connect(self._grow_stale)
        session.units_changed.connect(view.review)

    def refresh(self) -> None:
        vehicle, transfer = self.session.vehicle, self.transfer
        if vehicle.home:
            self.draft.hear_home(*vehicle.home)
        self._stale |= self.view.has_moved_on()
        if self._stale and self.table.state() != self.table.State.EditingState:
            self.view.review()
        busy = transfer is not None and not transfer.done
        if transfer and busy:
            self.message.say(f"{transfer.what.capitalize()}: {transfer.progress:.0%}", "caution")
        self.upload.setEnabled(not (busy or vehicle.read_only))
        self.download.setEnabled(vehicle.is_live and not busy)
        clocks_s = [each.t_s for each in self.session.station.vehicles.values()]
        if clocks_s != self._drawn_s:  # the plan redraws itself, and vehicles move on their clocks
            self._drawn_s = clocks_s
            self.map.update()

    def may_close(self) -> bool:
        if not self.draft.would_be_lost:
            return True
        answer = QMessageBox.StandardButton
        question = "The plan has changes that are neither saved nor uploaded."
        choices = answer.Save | answer.Discard | answer.Cancel
        chosen = QMessageBox.warning(self, "Plan", question, choices, answer.Cancel)
        if chosen == answer.Save:
            self.save.click()
        return chosen == answer.Discard or not self.draft.would_be_lost

    def open_file(self, path: Path) -> None:
        notes: list[str] = []
        try:
            self.draft.open(path, notes.append)
        except InputError as error:
            self.message.say(str(error), "bad")
        else:
            self.message.say(
                " ".join([f"Opened {path.name}.", *notes[:3]]), "caution" if notes else ""
            )
            self.map.fit_all()

    def save_file(self, path: Path) -> None:
        notes: list[str] = []
        try:
            self.draft.save(path, notes.append)
        except InputError as error:
            self.message.say(str(error), "bad")
        else:
            self.message.say(
                ". ".join([f"Saved to {path}", *notes]), "caution" if notes else "good"
            )

    def _lay_out(self) -> None:
        for column in ("Command", "Above"):
            self.table.setItemDelegateForColumn(self.model.columns.index(column), Choices(self))
        self.concerns.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.concerns.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.concerns.setWordWrap(True)
        self.concerns.setSpacing(2)
        self.checks.add(self.concerns)
        history = row(self.undo, self.redo, self.fit, None, self.summary)
        chart = Card().add(history, self.map, self.fence_bar, grows=self.map)
        side = Card("Height above home").add(self.profile, grows=self.profile)
        transfers = row(self.load, self.save, None, self.state, self.download, self.upload)
        edits = row(self.add, self.delete, self.earlier, self.later, None, self.clear)
        items = Card().add(transfers, self.message, self.table, grows=self.table)
        items.add(self.settings, edits)
        left = self.splitter("left", {chart: 490, side: 170}, vertical=True)
        right = self.splitter("right", {items: 490, self.checks: 170}, vertical=True)
        self.setLayout(row(self.splitter("columns", {left: 735, right: 615})))

    def _grow_stale(self) -> None:
        self._stale = True

    def _hear_mission(self) -> None:
        self.draft.hear_vehicle(self.session.vehicle.plan, self.session.vehicle.fence)
        self._stale = True

    def _show(self) -> None:
        view, vehicle, draft = self.view, self.session.vehicle, self.draft
        self._stale = False
        self.model.review()
        self.undo.setEnabled(draft.can_undo)
        self.redo.setEnabled(draft.can_redo)
        self.clear.setEnabled(len(draft.items) > 1)
        aboard = ("As on the vehicle", "good") if draft.is_aboard else ("Not uploaded", "caution")
        self.state.say(*(aboard if vehicle.system_id else ("No vehicle", "muted")))
        length_m = sum(stop.length_m for stop in view.stops)
        parts = [f"{len(draft.items) - 1} items", self.session.units.far.text(length_m)]
        if (seconds := duration_s(view.stops, vehicle.params.get("SPEED_CRUISE", 0))) is not None:
            parts.append(f"about {max(seconds / 60, 1):.0f} min")
        self.summary.setText("  ·  ".join(parts))
        self._show_concerns()
        self._show_selection()

    def _show_concerns(self) -> None:
        found, vehicle = self.view.concerns, self.session.vehicle
        checked, verdict = kind_of(vehicle).checked(vehicle.params)
        self.checks.heading.setText(f"CHECKS: {len(found)} TO LOOK AT" if found else "CHECKS")
        lines = [
            (f"Item {at}: {text}", theme.BAD if is_fatal else theme.CAUTION)
            for at, text, is_fatal in found[:_MOST_CONCERNS]
        ]
        if not (checked and found):
            lines.append((verdict, theme.GOOD if checked else theme.MUTED))
        self.concerns.clear()
        for index, (text, colour) in enumerate(lines):
            self.concerns.addItem(text)
            self.concerns.item(index).setForeground(theme.colour(colour))

    def _show_selection(self) -> None:
        at, last = self.view.row, len(self.draft.items) - 1
        if self.table.currentIndex().row() != at:
            flag = QItemSelectionModel.SelectionFlag
            cell = self.model.cell(at, "Command")
            self.table.selectionModel().setCurrentIndex(cell, flag.ClearAndSelect | flag.Rows)
        self.delete.setEnabled(at > 0 or self.view.shape is not None)
        self.earlier.setEnabled(at > 1)
        self.later.setEnabled(0 < at < last)
        self.map.update()
        self.profile.update()

    def _on_current_row(self) -> None:
        if self.table.currentIndex().isValid():
            self.view.select(self.table.currentIndex().row())

    def _on_concern(self) -> None:
        if 0 <= (index := self.concerns.currentRow()) < len(self.view.concerns):
            self.view.select(self.view.concerns[index].row)

    def _add(self) -> None:
        place = place_after(self.view.stops, self.view.row, 80 * self.map.metres_per_px)
        self.view.select(self.draft.add_waypoint(self.view.row, *(place or self.map.centre)))

    def _delete(self) -> None:
        if self.view.shape is not None:
            self.map.fence_tool.change(self.view.shape, None)
            return
        rows = [index.row() for index in self.table.selectionModel().selectedRows()]
        self.draft.delete(rows or [self.view.row])

    def _move(self, by: int) -> None:
        self.view.select(self.draft.move(self.view.row, self.view.row + by))

    def _upload(self) -> None:
        self.view.review()
        if fatal := [concern for concern in self.view.concerns if concern.is_fatal]:
            self.message.say(f"Not uploaded. Item {fatal[0].row}: {fatal[0].text}", "bad")
            return
        vehicle, draft = self.session.vehicle, self.draft
        items, keeps_its_place = draft.items, draft.is_mission_aboard

        def send_mission() -> None:
            self._begin(vehicle.upload_mission(items), say_what_stayed)

        def say_what_stayed() -> None:
            if draft.fence.shapes and not vehicle.description.max_fence_items:
                text = "The fence was not uploaded: this vehicle obeys no fence of shapes."
                self.message.say(text, "caution")

        if draft.is_fence_aboard or not vehicle.description.max_fence_items:
            send_mission()
        else:  # first, so that no mission flies without its fence
            self._begin(
                vehicle.upload_fence(draft.fence), None if keeps_its_place else send_mission
            )

    def _download(self) -> None:
        vehicle = self.session.vehicle

        def take(fence: Fence | None) -> None:
            try:
                contents = Contents(vehicle.plan, fence)
                self.draft.take(contents, "The vehicle's mission")
            except InputError as error:
                self.message.say(str(error), "bad")
            self.map.fit_all()

        def after_mission() -> None:
            if vehicle.description.max_fence_items:
                download = vehicle.download_fence()
                self._begin(download, lambda: take(download.fence))
            else:
                take(None)

        self._begin(vehicle.download_mission(), after_mission)

    def _begin(self, transfer: Request, on_success: Callable[[], None] | None) -> None:
        def on_done(done: Request) -> None:
            self.message.say(done.error, "bad")
            self._stale = True
            if on_success and not done.error:
                on_success()

        self.transfer = transfer
        self.session.ask(transfer).then(on_done)
