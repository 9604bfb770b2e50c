"""The Fly page's window on the vehicle: one of its kind's views, with the sticks over it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QStackedLayout, QWidget

from groundstation.client.tracking.situation import Situation
from groundstation.ui.controls.pads import StickPads
from groundstation.ui.controls.pilot import Pilot
from groundstation.ui.scene.chase import ChaseView
from groundstation.ui.scene.view import View
from groundstation.ui.session import Session
from groundstation.ui.vehicles.kind import kind_of
from groundstation.ui.widgets import row, toggle

_MARGIN_PX = 6


class Views(QWidget):
    widened = Signal(bool)
    """Whether it is to take the place of the instruments."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.choices: dict[str, QPushButton] = {}
        self._made: dict[type[View], View] = {}
        self._stack = QStackedLayout(self)
        self._kind = kind_of(session.vehicle)
        self.pads = StickPads(Pilot.of(session))
        self.pads.setParent(self)
        self._bar = QWidget(self)
        self.wide = toggle("Wide", "In place of the instruments", self._toggle_wide, "Ctrl+E")
        self._row = row(self.wide, spacing=4)
        self._bar.setLayout(self._row)
        self.show_view(ChaseView)
        session.vehicle_changed.connect(self._list_views)

    @property
    def shown(self) -> View:
        view = self._stack.currentWidget()
        assert isinstance(view, View)
        return view

    def view(self, which: type[View]) -> View:
        if which not in self._made:
            self._made[which] = which(self.session)
            self._stack.addWidget(self._made[which])
        return self._made[which]

    def show_view(self, which: type[View]) -> None:
        self._stack.setCurrentWidget(self.view(which))
        for title, choice in self.choices.items():
            choice.setChecked(title == which.title)
        self._bar.raise_()
        self.pads.raise_()

    def refresh(self, now: Situation) -> None:
        self.shown.refresh(now)
        self.pads.setVisible(self.pads.pilot.on)
        self._place_overlays()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_overlays()

    def _place_overlays(self) -> None:
        self.pads.resize(self.pads.sizeHint())
        self._bar.resize(self._bar.sizeHint())
        right, bottom = self.width() - _MARGIN_PX, self.height() - _MARGIN_PX
        left = round((right - self.pads.width()) * self.shown.sticks_at)
        self.pads.move(left, bottom - self.pads.height())
        self._bar.move(right - self._bar.width(), _MARGIN_PX)

    def _list_views(self) -> None:
        kind = kind_of(self.session.vehicle)
        if kind is self._kind and self.choices:
            return
        self._kind, views = kind, kind.views or (ChaseView,)
        for old in self.choices.values():
            old.setParent(None)
        self.choices = {which.title: self._choice(which) for which in views}
        for index, choice in enumerate(self.choices.values()):
            self._row.insertWidget(index, choice)
            choice.setVisible(len(views) > 1)
        kept = self.session.settings.value(self._key("view"))
        self.show_view(next((which for which in views if which.title == kept), views[0]))
        wide = self.session.settings.value(self._key("wide"), int(kind.starts_wide))
        self.wide.setChecked(str(wide) == "1")
        self.widened.emit(self.wide.isChecked())

    def _choice(self, which: type[View]) -> QPushButton:
        def choose() -> None:
            self.session.settings.setValue(self._key("view"), which.title)
            self.show_view(which)

        made = toggle(which.title, which.tip, choose)
        made.setCursor(Qt.CursorShape.ArrowCursor)
        return made

    def _toggle_wide(self) -> None:
        self.session.settings.setValue(self._key("wide"), int(self.wide.isChecked()))
        self.widened.emit(self.wide.isChecked())

    def _key(self, what: str) -> str:
        return f"fly/{self._kind.name or 'other'}_{what}"
