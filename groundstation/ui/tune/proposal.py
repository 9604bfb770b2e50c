"""What automatic tuning proposes: each loop before and after, and the user's verdict."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHeaderView

from groundstation.client.files.params import EXTENSIONS
from groundstation.tuning.autotune import State
from groundstation.tuning.report import COLUMNS, PASSED, LoopReport
from groundstation.tuning.saving import save_gains
from groundstation.ui import theme
from groundstation.ui.file_dialogs import FileDialogs
from groundstation.ui.page import Page
from groundstation.ui.tables import TextTable, table_view
from groundstation.ui.tune.automatic import AutoCard
from groundstation.ui.widgets import Card, Label, Note, button, row

_STATES = {
    State.FLYING: ("New gains fly on trial. No parameter has changed.", "muted"),
    State.PROPOSED: ("The new gains are on trial. No parameter has changed.", "caution"),
    State.WRITING: ("Setting the parameters", "muted"),
    State.ACCEPTED: ("Accepted. The vehicle stores them when it is disarmed.", "good"),
    State.UNDONE: ("The gains are as they were.", "muted"),
}


class ReportTable(TextTable):
    columns = tuple(column for column in COLUMNS if column != "Flight")

    def __init__(self) -> None:
        super().__init__()
        self.reports: list[LoopReport] = []
        self._cells: list[tuple[str, ...]] = []

    def show_reports(self, reports: list[LoopReport]) -> None:
        cells = [report.cells() for report in reports]
        if cells != self._cells:
            self.reports, self._cells = reports, cells
            self.renew(len(reports))

    def text(self, row: int, column: str) -> str:
        return self._cells[row][COLUMNS.index(column)]

    def colour(self, row: int, column: str) -> str:
        report = self.reports[row]
        if report.is_left_out:
            return theme.MUTED
        if column == "Result":
            return theme.GOOD if report.result == PASSED else theme.CAUTION
        return theme.TEXT

    def tip(self, row: int) -> str:
        return self.reports[row].result


class ProposalCard(Card):
    chosen = Signal(str)

    def __init__(self, page: Page, auto: AutoCard) -> None:
        super().__init__()
        self._page, self._auto = page, auto
        self.heading.setText("BEFORE → AFTER")
        self.table = ReportTable()
        self.view = table_view(self.table, [])
        self.view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.view.clicked.connect(
            lambda cell: self.chosen.emit(self.table.text(cell.row(), "Loop"))
        )
        self.note, self.coverage = Label(), Note()
        self.note.setMinimumWidth(1)
        self.accept = button(
            "Accept", "Make these the vehicle's gains", self._accept, "", "primary"
        )
        files = FileDialogs(page, "Parameters", EXTENSIONS)
        self.save = files.save_button("Write the new gains to a parameter file", self._save, "")
        self.dismiss = button("Discard", "Undo what has not been accepted", auto.dismiss)
        parts = (self.heading, self.note, None, self.accept, self.save, self.dismiss)
        self.add(row(*parts, spacing=10), self.view, self.coverage, grows=self.view)

    def show_tuning(self) -> None:
        if tuning := self._auto.tuning:
            self.table.show_reports(tuning.outcome.reports)
            self.note.say(*_STATES[tuning.state])
            self.coverage.say("" if tuning.is_busy else tuning.outcome.coverage, "caution")
            self.accept.setEnabled(tuning.state == State.PROPOSED)
            self.save.setEnabled(not tuning.is_busy and bool(tuning.outcome.changes))
            self.dismiss.setEnabled(not tuning.is_busy)
            is_over = tuning.state in (State.ACCEPTED, State.UNDONE)
            self.dismiss.setText("Close" if is_over else "Discard")

    def _accept(self) -> None:
        if self._auto.tuning:
            self._auto.tuning.accept()

    def _save(self, path: Path) -> None:
        if tuning := self._auto.tuning:
            with self._page.session.reporting():
                save_gains(path, tuning.outcome.changes)
                self._page.session.notify(f"Saved the new gains in {path}", "good")
