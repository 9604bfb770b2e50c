"""The Controls page: choose a device, calibrate it, bind it, and keep all that as a profile."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from groundstation.client.input.profiles import save_profile
from groundstation.client.input.sticks import THROTTLE, Calibration, Reading
from groundstation.ui import theme
from groundstation.ui.controls.bindings import Bindings
from groundstation.ui.controls.buttons import ButtonsDialog
from groundstation.ui.controls.pads import StickPads
from groundstation.ui.controls.pilot import DEFAULT_PROFILE, Pilot
from groundstation.ui.page import Page
from groundstation.ui.session import Session
from groundstation.ui.widgets import (
    LEFT,
    Card,
    Label,
    Note,
    NumberField,
    button,
    column,
    draw_text,
    drop_down,
    row,
    toggle,
)

_NO_JOYSTICK = "Keyboard and mouse only"


class RawReading(QWidget):
    """What the joysticks report, so that a person finds the number of an axis or a button."""

    def __init__(self, pilot: Pilot) -> None:
        super().__init__()
        self._pilot = pilot
        self.setMinimumHeight(60)

    def paintEvent(self, event: QPaintEvent) -> None:
        readings = self._pilot.readings
        lines = sum(len(axes) + 2 for axes, _ in readings.values())
        step, half, y = min(18, self.height() / max(lines, 1)), (self.width() - 56) / 2, 8.0
        with QPainter(self) as painter:
            painter.setFont(theme.font(11 if step > 12 else 9))
            for name, (axes, buttons) in readings.items():
                draw_text(painter, QPointF(0, y), name, theme.TEXT, LEFT)
                for index, value in enumerate(axes):
                    y += step
                    draw_text(painter, QPointF(0, y), f"axis {index}", theme.MUTED, LEFT)
                    painter.fillRect(QRectF(56, y - 3, 2 * half, 6), theme.colour(theme.RAISED))
                    bar = QRectF(56 + half, y - 3, value * half, 6).normalized()
                    painter.fillRect(bar.adjusted(-1, 0, 1, 0), theme.colour(theme.ACCENT))
                down = ", ".join(str(index) for index, is_down in enumerate(buttons) if is_down)
                text = f"buttons down: {down or 'none'}"
                draw_text(painter, QPointF(0, y + step), text, theme.MUTED, LEFT)
                y += 2 * step


class ControlsPage(Page):
    title = "Controls"
    tip = "Fly by keyboard, mouse, gamepad or joystick"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pilot = pilot = Pilot.of(session)
        self._calibrations: dict[str, Calibration] = {}
        self._devices: list[str] = []
        self.pads, self._raw = StickPads(pilot), RawReading(pilot)
        tip = "Turn the sticks on or off"
        self.send = toggle("Send to the vehicle", tip, pilot.toggle, "Ctrl+M")
        self.state, self.advice = Label(wrap=True), Note(wrap=True)
        self.mouse_speed = NumberField(0.1, 10)
        self.mouse_speed.setFixedWidth(52)
        self.mouse_speed.setToolTip("How much a movement of the captured mouse does; usually 1")
        self.mouse_speed.committed.connect(self._set_mouse_speed)
        self.device = drop_down("A joystick or gamepad. The keyboard and mouse always work too")
        self.device.activated.connect(self._choose_device)
        self.sprung = QCheckBox("The throttle stick springs back")
        self.sprung.setToolTip("As on a gamepad: pushing it moves the throttle, which then stays")
        self.sprung.clicked.connect(self._set_sprung)
        self.calibrate = button("Calibrate", "Let go of the sticks, then click", self._calibrate)
        tip = "Arm, disarm and choose modes from a joystick"
        self.buttons = button(
            "Buttons…", tip, lambda: ButtonsDialog(pilot, self._mark_unsaved, self).open()
        )
        self.profiles = QComboBox(minimumContentsLength=16)
        self.profiles.setToolTip("Load a saved profile")
        self.profiles.textActivated.connect(self._load)
        self.name = QLineEdit(maxLength=40)
        self.name.setFixedWidth(180)
        self.name.setToolTip("The name to save under. A new one makes a new profile")
        self.save = button("Save", "Save these bindings", self._save, "Ctrl+S", "primary")
        self.unsaved = Label()

        sticks = Card("Sticks").add(self.pads, self.send, self.state, self.advice)
        mouse = row(Label("Mouse speed"), self.mouse_speed, None, self.buttons, self.calibrate)
        device = Card("Device").add(self.device, mouse, self.sprung, self._raw, grows=self._raw)
        self._title, self.bindings = Label(), Bindings(pilot)
        profile = row(self._title, self.profiles, None, self.unsaved, self.name, self.save)
        self._card = Card().add(profile, self.bindings, grows=self.bindings)
        self._card.body.setSpacing(14)
        left = QWidget()
        left.setFixedWidth(350)
        left.setLayout(column(sticks, device, grows=device))
        self.setLayout(row(left, self._card))
        self._show_profile()
        pilot.scheme_changed.connect(self._show_profile)

    def showEvent(self, event: QShowEvent) -> None:
        self.pilot.preview(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.pilot.preview(False)

    def refresh(self) -> None:
        pilot, chosen = self.pilot, self.pilot.profile.joystick
        devices = list(dict.fromkeys(["", *pilot.joysticks.names(), chosen]))
        if devices != self._devices:
            self._devices = devices
            self.device.clear()
            self.device.addItems([name or _NO_JOYSTICK for name in devices])
            self.bindings.list_devices(pilot.joysticks.names())
        if not self.device.view().isVisible():
            self.device.setCurrentIndex(devices.index(chosen))
        self.send.setChecked(pilot.on)
        self.send.setEnabled(not self.session.vehicle.read_only)
        self.sprung.setEnabled(bool(pilot.profile.devices))
        self.calibrate.setEnabled(bool(pilot.readings or self._calibrations))
        self.calibrate.setText("Done" if self._calibrations else "Calibrate")
        if self._calibrations:
            for device, calibration in self._calibrations.items():
                calibration.see(self._readings().get(device, Reading()))
            self.state.say(
                "Move every stick and lever to both its ends, then click Done.", "caution"
            )
        elif pilot.problem:
            self.state.say(pilot.problem, "bad")
        elif pilot.on:
            self.state.say("Sending. The vehicle follows the sticks in its manual modes.", "good")
        else:
            self.state.say("Not sending: try the keys and sticks here safely.", "muted")
        for widget in (self.pads, self._raw, *self.bindings.curves):
            widget.update()

    def _show_profile(self) -> None:
        pilot = self.pilot
        saved = sorted(path.stem for path in pilot.folder.glob("*.json"))
        self.profiles.clear()
        self.profiles.addItems(list(dict.fromkeys([DEFAULT_PROFILE, *saved])))
        self.profiles.setCurrentText(pilot.profile_name)
        self.name.setText(pilot.profile_name)
        self._title.say(f"{pilot.profile.vehicle.upper()} PROFILE", "heading")
        self.pads.setFixedHeight(330 // len(pilot.scheme.pads) + 22)
        self.advice.say(pilot.scheme.advice, "muted")
        self.mouse_speed.set_value(pilot.profile.mouse_speed)
        self.sprung.setChecked(pilot.profile.sprung_throttle)
        self.sprung.setVisible(THROTTLE in pilot.profile.axes)
        self._devices, self._calibrations = [], {}
        old, self.bindings = self.bindings, Bindings(pilot)
        self._card.body.replaceWidget(old, self.bindings)
        old.setParent(None)
        self.bindings.edited.connect(self._mark_unsaved)
        self.unsaved.say("")

    def _mark_unsaved(self) -> None:
        self.unsaved.say("In use, but not saved", "caution")

    def _choose_device(self, index: int) -> None:
        self.pilot.profile.joystick = self._devices[index]
        self._mark_unsaved()

    def _set_sprung(self, sprung: bool) -> None:
        self.pilot.profile.sprung_throttle = sprung
        self._mark_unsaved()

    def _set_mouse_speed(self, speed: float) -> None:
        self.pilot.profile.mouse_speed = speed
        self._mark_unsaved()

    def _readings(self) -> dict[str, Reading]:
        """By the name that a binding gives."""
        return self.pilot.readings | {"": self.pilot.reading}

    def _calibrate(self) -> None:
        pilot = self.pilot
        if self._calibrations:
            done = self._calibrations.values()
            unmoved = ", ".join(name for each in done for name in each.apply(pilot.profile))
            text = (
                f"Not calibrated, for too little movement: {unmoved}" if unmoved else "Calibrated"
            )
            self.session.notify(text, "caution" if unmoved else "good")
            self._calibrations = {}
            self._mark_unsaved()
        elif pilot.on:
            self.session.notify("Stop sending the sticks before you calibrate them", "caution")
        else:
            self._calibrations = {
                name: Calibration(at, name) for name, at in self._readings().items()
            }

    def _load(self, name: str) -> None:
        self.pilot.load(name)
        self._show_profile()

    def _save(self) -> None:
        name = self.name.text().strip()
        with self.session.reporting():
            save_profile(self.pilot.folder, name, self.pilot.profile)
            self._load(name)
