"""Beside the banner: an offer to start a simulator on an empty link, or again after its flight."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from groundstation.client.files.text import printable
from groundstation.ui import theme
from groundstation.ui.launcher import Launcher
from groundstation.ui.session import Session
from groundstation.ui.widgets import Note, button, row


class Offer(QWidget):
    def __init__(self, session: Session, choose: Callable[[], object]) -> None:
        super().__init__()
        self.session = session
        self._launcher = Launcher.of(session)
        self.note = Note(wrap=True, font=theme.font(13, bold=True))
        tip = "Begin the flight that the Simulator page has chosen"
        self.start = button("Start a simulator", tip, self._launcher.start, tone="primary")
        self.choose = button("Choose…", "The aircraft, the field and the rest", choose)
        self.setLayout(row(self.note, self.start, self.choose, grows=self.note))
        self.setContentsMargins(6, 0, 0, 0)

    def refresh(self) -> None:
        launcher, session, station = self._launcher, self.session, self.session.station
        is_over = launcher.is_on_link and bool(station.ending or launcher.problem)
        self.setVisible(
            not (launcher.why_not or session.replay) and (is_over or not station.vehicles)
        )
        self.start.setText("Restart" if is_over else "Start a simulator")
        self.start.setEnabled(not launcher.is_starting)
        if launcher.is_starting:
            self.note.say("Starting the simulator…", "muted")
        elif launcher.problem:
            self.note.say(printable(launcher.problem.replace("\n", " ")), "bad")
        else:
            self.note.say("" if station.vehicles else "No vehicle is on the link.", "muted")
