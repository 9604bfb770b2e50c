"""Reads the keyboard and the joystick, and sends the sticks to the vehicle, on whichever page."""

import time
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QKeySequenceEdit, QLineEdit

from groundstation.client.input.profiles import ARM, DISARM, MODE, Profile, read_profile
from groundstation.client.input.sticks import Reading, Sticks
from groundstation.ui.controls.capture import MouseCapture
from groundstation.ui.controls.joystick import Joysticks
from groundstation.ui.session import Session

DEFAULT_PROFILE = "Default"

_INTERVAL_MS = 30
_CHORDS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class Pilot(QObject):
    scheme_changed = Signal()
    """Another kind of vehicle is in view, with other axes and its own profiles."""

    @staticmethod
    def of(session: Session) -> "Pilot":
        """The session's one pilot."""
        return session.findChild(Pilot) or Pilot(session)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.scheme = session.traits_of(session.vehicle).scheme(session.vehicle)
        self.profile, self.profile_name = self.scheme.defaults(), DEFAULT_PROFILE
        self.joysticks = Joysticks()
        self.capture = MouseCapture(lambda x, y: self.scheme.sweep(self.profile, x, y))
        self.reading = Reading()
        """Of the profile's own joystick."""
        self.readings: dict[str, Reading] = {}
        """Of each of its joysticks that is plugged in, by name."""
        self.on = False
        """Whether the sticks go to the vehicle."""
        self.problem = ""
        self._previewing = False
        self._keys: set[str] = set()
        self._polled_s = 0.0
        self._in_use: dict[str, tuple[Profile, str]] = {}
        self.timer = QTimer(self, interval=_INTERVAL_MS)
        self.timer.timeout.connect(self.poll)
        session.vehicle_changed.connect(self._let_go_of_another)
        session.closed.connect(self._stop)
        self._load_last()

    @property
    def sticks(self) -> Sticks:
        return self.scheme.sticks

    @property
    def folder(self) -> Path:
        return self.session.config / "profiles" / self._shelf

    @property
    def wants_mouse(self) -> bool:
        axes = self.profile.axes.values()
        return self.on and (self.scheme.takes_mouse or any(axis.mouse for axis in axes))

    @property
    def _shelf(self) -> str:
        """Each kind's profiles have a folder, within the one that holds the plane's."""
        vehicle = self.scheme.defaults().vehicle
        return "" if vehicle == Profile().vehicle else vehicle

    def load(self, name: str) -> None:
        path, defaults = self.folder / f"{name}.json", self.scheme.defaults()
        with self.session.reporting():
            is_built_in = name == DEFAULT_PROFILE and not path.exists()
            self.profile = defaults if is_built_in else read_profile(path, defaults)
            self.profile_name = name
            self.session.settings.setValue(f"controls/{self._shelf}profile", name)

    def toggle(self) -> None:
        vehicle = self.session.vehicle
        if self.on:
            self.scheme.end()
        self.on = not self.on and not vehicle.read_only
        self.scheme = type(self.scheme)(vehicle)
        if self.on:
            self.scheme.begin()
        self._listen()

    def preview(self, wanted: bool) -> None:
        """Read the devices even while nothing is sent."""
        self._previewing = wanted
        self._listen()

    def poll(self, dt: float | None = None) -> None:
        now_s = time.monotonic()
        dt, self._polled_s = dt or min(now_s - self._polled_s, 0.1), now_s
        self._read_joysticks()
        if self.on:
            self.scheme.follow()
        self.sticks.update(self.profile, self._keys, self.reading, dt, self.readings)
        if self.on:
            self.scheme.send(dt)
            for order in self.sticks.ordered:
                self._give(order)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.WindowDeactivate:
            self._lose_keyboard()
        elif kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            assert isinstance(event, QKeyEvent)
            return self._take_key(event, kind == QEvent.Type.KeyPress)
        return False

    def _give(self, order: str) -> None:
        vehicle, mode = self.session.vehicle, order.removeprefix(MODE)
        if order in (ARM, DISARM):
            self.session.ask(vehicle.arm() if order == ARM else vehicle.disarm())
        elif any(each.name == mode for each in vehicle.description.modes):
            self.session.ask(vehicle.set_mode(mode))
        else:
            self.session.notify(f"This vehicle has no mode {mode}", "bad")

    def _stop(self) -> None:
        self.on = self._previewing = False
        self._listen()

    def _listen(self) -> None:
        app = QApplication.instance()
        assert app
        self._keys.clear()
        if not self.on:
            self.capture.release()
        if self.on or self._previewing:
            app.installEventFilter(self)
            self.timer.start()
        else:
            app.removeEventFilter(self)
            self.timer.stop()

    def _take_key(self, event: QKeyEvent, down: bool) -> bool:
        key = QKeySequence(event.key()).toString()
        if event.key() == Qt.Key.Key_Escape and self.capture.widget:
            self.capture.release()
            return True
        if not down:
            if not event.isAutoRepeat():
                self._keys.discard(key)
            return False
        typing = isinstance(
            QApplication.focusWidget(), QLineEdit | QKeySequenceEdit | QAbstractSpinBox
        )
        if key not in self.profile.keys or typing or event.modifiers() & _CHORDS:
            return False
        self._keys.add(key)
        return True

    def _lose_keyboard(self) -> None:
        if self.on and (self._keys or self.sticks.mouse):
            self.session.notify("The window lost the keyboard: sticks centred", "caution")
        self._keys.clear()
        self.sticks.mouse.clear()
        self.capture.release()

    def _read_joysticks(self) -> None:
        names, before = self.profile.devices, self.readings
        read = {name: self.joysticks.read(name) for name in names}
        self.readings = {name: reading for name, reading in read.items() if reading is not None}
        lost = next((name for name in names if name not in self.readings), "")
        problem = f"{lost} is unplugged: sticks centred, throttle held" if lost else ""
        back = [name for name in self.readings if name not in before]
        if problem != self.problem and (problem or back):
            self.session.notify(problem or f"{back[0]} is back", "bad" if problem else "good")
        self.reading, self.problem = self.readings.get(self.profile.joystick, Reading()), problem

    def _load_last(self) -> None:
        last = self.session.settings.value(f"controls/{self._shelf}profile", DEFAULT_PROFILE)
        self.load(str(last))

    def _let_go_of_another(self) -> None:
        """Edits that are not saved stay in use for each kind, while others are in view."""
        vehicle, shelf = self.session.vehicle, self._shelf
        scheme = self.session.traits_of(vehicle).scheme
        if vehicle is self.scheme.vehicle and scheme is type(self.scheme):
            return
        if self.on:
            self.toggle()
            self.session.notify("Sticks off: another vehicle is in view", "caution")
        self._in_use[shelf] = (self.profile, self.profile_name)
        self.scheme = scheme(vehicle)
        if self._shelf in self._in_use:
            self.profile, self.profile_name = self._in_use[self._shelf]
        else:
            self.profile, self.profile_name = scheme.defaults(), DEFAULT_PROFILE
            self._load_last()
        if self._shelf != shelf:
            self.scheme_changed.emit()
