"""The right of the window's header: which vehicle, what it is doing, the units and the link."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget
from serial.tools import list_ports

from groundstation.client.live.links import DEFAULT_BAUD, DEFAULT_LINK, open_link
from groundstation.client.units import UNITS
from groundstation.errors import InputError
from groundstation.ui.controls.pilot import Pilot
from groundstation.ui.session import Session
from groundstation.ui.widgets import Label, NumberField, button, drop_down, row


class LinkDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.session = session
        self.setWindowTitle("Link")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.address = QComboBox(editable=True, minimumContentsLength=30)
        last = str(session.settings.value("link", DEFAULT_LINK))
        ports = (port.device for port in list_ports.comports())
        self.address.addItems(list(dict.fromkeys([last, DEFAULT_LINK, *ports])))
        self.address.setToolTip("udp:HOST:PORT to listen on, or a serial port")
        self.baud = NumberField(50, 100_000_000, digits=9)
        self.baud.set_value(DEFAULT_BAUD)
        self.baud.setToolTip("For a serial port")
        self.problem = Label("", "bad", wrap=True)
        choices = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(choices.Open | choices.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("Link", self.address)
        form.addRow("Baud", self.baud)
        form.addRow(self.problem)
        form.addRow(buttons)

    def accept(self) -> None:
        """The old link stays until the new one has opened."""
        session, text = self.session, self.address.currentText().strip()
        try:
            if session.connection and session.connection.link.name == text:
                session.disconnect_link()  # it holds the port
            session.listen(open_link(text, round(self.baud.value)))
        except InputError as error:
            self.problem.setText(str(error))
        else:
            session.settings.setValue("link", text)
            super().accept()


class Header(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._pilot = Pilot.of(session)
        self._listed: list[int] = []
        self.sticks, self.state, self.armed = Label("", "good"), Label(), Label()
        self.vehicles = drop_down("The vehicle to show and command")
        self.vehicles.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.vehicles.activated.connect(lambda index: session.select(self._listed[index]))
        self.units = drop_down("The units to show", UNITS)
        self.units.setCurrentText(session.units.name)
        self.units.currentTextChanged.connect(session.set_units)
        session.units_changed.connect(self._show_units)
        for choice in (self.vehicles, self.units):
            choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        tip = "Listen on another UDP port, or open a serial port"
        self.link = button("Link…", tip, lambda: LinkDialog(session, self).open(), "Ctrl+L")
        parts = (self.sticks, self.state, self.armed, self.vehicles, self.units, self.link)
        self.setLayout(row(None, *parts, spacing=12))
        self.setMinimumWidth(300)

    def _show_units(self) -> None:
        with QSignalBlocker(self.units):
            self.units.setCurrentText(self.session.units.name)

    def refresh(self) -> None:
        station, vehicle = self.session.station, self.session.vehicle
        if sorted(station.vehicles) != self._listed:
            self._listed = sorted(station.vehicles)
            self.vehicles.clear()
            self.vehicles.addItems([f"Vehicle {system_id}" for system_id in self._listed])
        self.vehicles.setVisible(len(self._listed) > 1)
        if self._listed and not self.vehicles.view().isVisible():
            self.vehicles.setCurrentIndex(self._listed.index(vehicle.system_id))
        self.sticks.setText("Sticks on" if self._pilot.on else "")
        reading = [request for request in vehicle.fetches if not request.done]
        if reading and station.hears(vehicle):
            self.state.say(f"{reading[0].what.capitalize()}: {reading[0].progress:.0%}", "muted")
        else:
            words = (vehicle.description.vehicle, vehicle.mode_name, vehicle.phase)
            self.state.say("  ·  ".join(dict.fromkeys(filter(None, words))), "muted")
        self.armed.say("Armed" if vehicle.armed and not station.ending else "", "caution")
