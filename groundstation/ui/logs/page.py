"""The Logs page: open a recording, and plot any of its fields."""

import contextlib
from itertools import islice
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QProgressBar,
    QTreeWidget,
    QTreeWidgetItem,
)

from groundstation.client.files.text import printable
from groundstation.client.files.tlog import Stream
from groundstation.client.logs.events import bands, marks
from groundstation.client.logs.fields import LogField, onboard_fields, plottable
from groundstation.client.logs.opening import EXTENSIONS
from groundstation.client.logs.replay import Replay
from groundstation.ui import theme
from groundstation.ui.file_dialogs import FileDialogs
from groundstation.ui.logs.opener import Opener
from groundstation.ui.logs.plots import LogPlots
from groundstation.ui.page import Page
from groundstation.ui.plot_stack import MOST_CURVES
from groundstation.ui.session import Session
from groundstation.ui.vehicle_lists import said_item
from groundstation.ui.vehicles.kind import kind_of
from groundstation.ui.widgets import Card, Label, button, plain_tip, row

MOST_FIELDS = MOST_CURVES
_MOST_STREAMS = 500
_MOST_LISTED = 200
_MOST_MARKS = 2000
_AT_FIRST = {
    *("VFR_HUD.alt", "ATTITUDE.roll", "ATTITUDE.pitch"),
    *("ATT.Roll", "ATT.Pitch", "BARO.Alt", "GPS.Spd"),
    *("attitude.roll", "attitude.pitch", "vehicle_global_position.alt"),
}
_PATH = Qt.ItemDataRole.UserRole


def _at_first(replay: Replay, fields: list[LogField]) -> list[LogField]:
    """The attitude, height and speed, or of a log with none of those its first few fields."""
    vehicle = replay.station.selected
    speed = "VFR_HUD.airspeed" if kind_of(vehicle).scales.through_air else "VFR_HUD.groundspeed"
    own = [field for field in fields if field.stream.system == vehicle.system_id]
    usual = [field for field in own if field.caption in _AT_FIRST or field.caption == speed]
    loops = [field for field in own if field.caption.startswith(("ROLL.t", "ROLL.m", "gyro."))]
    return usual or (loops or own[:3] if replay.onboard else [])


class LogsPage(Page):
    title = "Logs"
    tip = "Open a recorded flight, and plot any field"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.opener = Opener(session)
        self.items: dict[LogField, QTreeWidgetItem] = {}
        self._branches: dict[Stream, QTreeWidgetItem] = {}
        self._replay: Replay | None = None
        self.recordings = QListWidget()
        self.recordings.setToolTip(plain_tip(f"Click to open. They are kept in {session.logs}"))
        self.recordings.itemClicked.connect(self._open_listed)
        self.recordings.itemActivated.connect(self._open_listed)
        dialogs = FileDialogs(self, "Logs", EXTENSIONS)
        self.browse = dialogs.open_button("Open a .tlog, ArduPilot's .bin or any .ulg", self.open)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedHeight(6)
        self.search = QLineEdit(placeholderText="Search the fields", clearButtonEnabled=True)
        self.search.setToolTip("Any words of a message's or a field's name")
        self.search.textChanged.connect(self._filter)
        self.tree = QTreeWidget()
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(14)
        self.tree.setToolTip(f"Tick up to {MOST_FIELDS} fields to plot")
        self.tree.itemChanged.connect(self._ticked)
        self.clear = button("Clear", "Untick every field", self._untick_all)
        self.plots = LogPlots()
        self.messages = QListWidget()
        self.messages.setFont(theme.font(11, mono=True))
        self.messages.setUniformItemSizes(True)
        self.messages.setMinimumHeight(30)
        self.messages.currentRowChanged.connect(self._go_to_mark)
        session.units_changed.connect(self._show_units)
        self.summary = Label("", "muted", wrap=True)

        title = row(Label("RECORDINGS", "heading"), None, self.browse)
        files = Card().add(title, self.recordings, self.progress)
        fields = Card().add(row(self.search, self.clear), self.tree)
        plots = Card().add(self.summary, self.plots, grows=self.plots)
        left = self.splitter("left", {files: 190, fields: 470}, vertical=True)
        said = Card("Messages: click one to go there").add(self.messages)
        right = self.splitter("right", {plots: 530, said: 130}, vertical=True)
        self.setLayout(row(self.splitter("whole", {left: 340, right: 1010})))
        self._show_log()

    def showEvent(self, event: QShowEvent) -> None:
        self.recordings.clear()
        for path in sorted(self.session.logs.glob("*.tlog"), reverse=True)[:_MOST_LISTED]:
            with contextlib.suppress(OSError):
                text = f"{printable(path.stem)}    {path.stat().st_size / 1e6:.1f} MB"
                QListWidgetItem(text, self.recordings).setData(_PATH, path)

    def may_close(self) -> bool:
        self.opener.cancel()
        return True

    def refresh(self) -> None:
        if self.session.replay is not self._replay:
            self._show_log()
        else:
            self.plots.refresh()
        self.progress.setVisible(self.opener.busy)
        self.progress.setValue(round(self.opener.progress * 100))

    def open(self, path: Path) -> None:
        if self.session.connection:  # it may be the one that is being written
            self.session.connection.recorder.write([], flush=True)
        self.opener.open(path)

    def _open_listed(self, item: QListWidgetItem) -> None:
        self.open(item.data(_PATH))

    def _show_log(self) -> None:
        replay = self._replay = self.session.replay
        self.items, self._branches = {}, {}
        self.tree.clear()
        timeline = self.plots.timeline
        timeline.bands = bands(replay)[:_MOST_MARKS] if replay else []
        timeline.marks = marks(replay)[-_MOST_MARKS:] if replay else []
        with QSignalBlocker(self.messages):
            self.messages.clear()
            for said in timeline.marks:
                self.messages.addItem(said_item(said))
        self.messages.scrollToBottom()
        if replay is None:
            text = "Every connection is recorded. Open one to plot it here and replay it anywhere."
            self.summary.setText(text)
        else:
            self._list_fields(replay)
            log = replay.log
            onboard = replay.onboard
            count = onboard.count if onboard else len(log)
            damaged = (onboard.recording if onboard else log).damaged_bytes
            notes = [f"{printable(replay.name)}: {count:,} messages"]
            notes += ["in simulated time"] * bool(replay.station.rig and log.unix_start_s is None)
            notes += [f"{damaged:,} damaged bytes left out"] * bool(damaged)
            notes += [f"{log.unknown_frames:,} of an unknown dialect"] * bool(log.unknown_frames)
            notes += [f"{_MOST_STREAMS} kinds listed"] * (len(self._branches) == _MOST_STREAMS)
            self.summary.setText("; ".join(notes))
        self._filter()
        self._show_units()

    def _list_fields(self, replay: Replay) -> None:
        station = replay.station
        listed = (
            onboard_fields(replay.onboard)
            if replay.onboard
            else {
                stream: plottable(
                    replay.log,
                    stream,
                    station.vehicles.get(stream.system, station.selected).description,
                )
                for stream in replay.log.streams[:_MOST_STREAMS]
            }
        )
        ticked = _at_first(replay, [field for fields in listed.values() for field in fields])
        for stream, fields in islice(listed.items(), _MOST_STREAMS):
            sender = "" if replay.onboard else f"{stream.system}:{stream.component}  "
            title = printable(sender + (stream.name or stream.type))
            branch = self._branches[stream] = QTreeWidgetItem([title])
            for field in fields:
                state = Qt.CheckState.Checked if field in ticked else Qt.CheckState.Unchecked
                self.items[field] = QTreeWidgetItem(branch)
                self.items[field].setCheckState(0, state)
            self.tree.addTopLevelItem(branch)

    def _show_units(self) -> None:
        with QSignalBlocker(self.tree):
            for field, item in self.items.items():
                unit = field.shown_in(self.session.units).label
                item.setText(0, printable(f"{field.name}  ({unit})" if unit else field.name))
        self._plot()

    def _go_to_mark(self, index: int) -> None:
        if index >= 0:
            self.plots.go_to(self.plots.timeline.marks[index].t_s)

    def _chosen(self) -> list[LogField]:
        return [f for f, item in self.items.items() if item.checkState(0) == Qt.CheckState.Checked]

    def _ticked(self, item: QTreeWidgetItem) -> None:
        if len(self._chosen()) > MOST_FIELDS:
            self.session.notify(f"At most {MOST_FIELDS} fields are plotted: untick one", "caution")
            item.setCheckState(0, Qt.CheckState.Unchecked)
        else:
            self._plot()

    def _untick_all(self) -> None:
        with QSignalBlocker(self.tree):
            for field in self._chosen():
                self.items[field].setCheckState(0, Qt.CheckState.Unchecked)
        self._plot()

    def _plot(self) -> None:
        self.plots.show_fields(self._replay, self._chosen(), self.session.units)

    def _filter(self) -> None:
        words, found = self.search.text().lower().split(), set()
        for field, item in self.items.items():
            matches = all(word in f"{field.stream} {field.name}".lower() for word in words)
            item.setHidden(not matches)
            if matches:
                found.add(field.stream)
        ticked = {field.stream for field in self._chosen()}
        for stream, branch in self._branches.items():
            branch.setHidden(stream not in found)
            branch.setExpanded(bool(words) or stream in ticked)
