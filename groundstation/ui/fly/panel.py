"""The autopilot panel: arming, the vehicle's modes, and a tab for each part of a flight."""

from PySide6.QtWidgets import QGridLayout, QPushButton, QTabWidget

from groundstation.client.commanding.requests import Request
from groundstation.client.protocol.description import ModeInfo
from groundstation.client.tracking.situation import Situation
from groundstation.ui.controls.pilot import Pilot
from groundstation.ui.section import Section
from groundstation.ui.session import Session
from groundstation.ui.vehicles.kind import kind_of
from groundstation.ui.widgets import Card, Label, Note, button, row, set_tone, toggle

_MODES_A_ROW = 3


class AutopilotPanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.modes: dict[str, QPushButton] = {}
        self.sections: dict[str, Section] = {}
        self._pilot = Pilot.of(session)
        self._phase = ""
        self.arm = button("Arm", "Let the outputs move, or stop them", self._toggle_armed, "Ctrl+K")
        tip = "Send the keyboard, mouse or joystick to the vehicle, for its manual modes"
        self.sticks = toggle("Sticks", tip, self._pilot.toggle, "Ctrl+M")
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setExpanding(True)
        self.tabs.setDocumentMode(True)
        self.tabs.tabBar().setDrawBase(False)
        self.refusal = Note(wrap=True)
        self.arm.setFixedWidth(98)
        top = row(Label("AUTOPILOT", "heading"), None, self.sticks, self.arm)
        self.add(top, self._grid, self.tabs, self.refusal, grows=self.tabs)
        session.vehicle_changed.connect(self._rebuild)
        session.params_changed.connect(self._show_params)
        session.units_changed.connect(self._show_params)

    def refresh(self, now: Situation) -> None:
        vehicle = self.session.vehicle
        self.arm.setText("Disarm" if vehicle.armed else "Arm")
        self.arm.setShortcut("Ctrl+K")  # a new text takes the shortcut away
        set_tone(self.arm, "caution" if vehicle.armed else "primary")
        self.sticks.setChecked(self._pilot.on)
        mode = vehicle.mode_name
        for name, choice in self.modes.items():
            choice.setChecked(name == mode)
        for section in self.sections.values():
            is_entered = vehicle.phase.startswith(section.phases)
            if is_entered and not self._phase.startswith(section.phases):
                self.tabs.setCurrentWidget(section)
            section.refresh(now)
        self._phase = vehicle.phase

    def _rebuild(self) -> None:
        vehicle = self.session.vehicle
        for old in (*self.modes.values(), *self.sections.values()):
            old.setParent(None)
        self.modes = {mode.name: self._mode_button(mode) for mode in vehicle.description.modes}
        for index, choice in enumerate(self.modes.values()):
            self._grid.addWidget(choice, *divmod(index, _MODES_A_ROW))
        suitable = (each for each in kind_of(vehicle).sections if each.suits(vehicle.description))
        self.sections = {each.title.lower(): each(self.session) for each in suitable}
        for section in self.sections.values():
            index = self.tabs.addTab(section, section.title)
            self.tabs.setTabToolTip(index, f"{section.title}: its commands and settings")
            section.answered.connect(self._tell)
        for control in (self.arm, self.sticks, *self.modes.values()):
            control.setEnabled(not vehicle.read_only)
        self._phase = ""
        self._tell("")
        if not self.modes:
            text = "The modes and settings appear here once a hilpilot vehicle has listed them."
            self.refusal.say(text, "muted")

    def _mode_button(self, mode: ModeInfo) -> QPushButton:
        vehicle = self.session.vehicle
        made = toggle(
            mode.name.replace("_", " ").capitalize(),
            mode.help,
            lambda: self._ask(vehicle.set_mode(mode.number)),
        )
        made.setStyleSheet("QPushButton { padding: 4px 2px }")
        return made

    def _show_params(self) -> None:
        for section in self.sections.values():
            section.show_params()

    def _toggle_armed(self) -> None:
        vehicle = self.session.vehicle
        self._ask(vehicle.disarm() if vehicle.armed else vehicle.arm())

    def _ask(self, request: Request) -> None:
        request.then(lambda done: self._tell(done.error))

    def _tell(self, refusal: str) -> None:
        self.refusal.say(refusal, "caution")
