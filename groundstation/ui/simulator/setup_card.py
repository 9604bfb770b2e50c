"""Which flight to simulate, and the buttons that start and stop it."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QFormLayout, QGridLayout, QLineEdit

from groundstation.client.files.text import printable
from groundstation.client.live.simulation import Catalog, place_for_flag
from groundstation.ui.launcher import Launcher
from groundstation.ui.widgets import Card, Label, Note, button, drop_down, plain_tip, row

_USUAL = "As the scenario has it"
_A_FILE = "A file…"
_STARTS = {"": _USUAL, "ground": "On the runway, or in the hand", "air": "In the air"}
_SENSORS = {"real": "Real, with their errors", "ideal": "Ideal"}
_SENSOR_NAMES = {"mag": "Compass", "wow": "Wheel switch"}


class SetupCard(Card):
    def __init__(self, launcher: Launcher, catalog: Catalog) -> None:
        super().__init__("Flight")
        self._launcher, self._catalog = launcher, catalog
        self._form = QFormLayout()
        self.choices: dict[str, QComboBox] = {}
        scenarios = {name: about for name, (about, _) in catalog.scenarios.items()}
        self._add_files("aircraft", "What flies", catalog.aircraft, {"": _USUAL})
        self._add_files("scenario", "It gives the runway, the start and the mission", scenarios, {})
        self._add("start", "Start", "Where the aircraft is put", _STARTS)

        self.place = self._home_field("Field", "latitude, longitude", "Or right-click the map")
        self.elevation = self._home_field("Elevation, m", "the scenario's", "Above sea level")
        self.heading_deg = self._home_field("Runway, °", "the scenario's", "Its true heading")

        self._add("sensors", "Sensors", "With ideal, the firmware is handed the truth", _SENSORS)
        grades = {"": _USUAL} | {name: name for name in catalog.gps_grades}
        self._add("gps", "GPS", "The receiver's grade", grades)
        self.without: dict[str, QCheckBox] = {}
        grid = QGridLayout()
        for index, name in enumerate(catalog.optional_sensors):
            box = self.without[name] = QCheckBox(_SENSOR_NAMES.get(name, name.capitalize()))
            box.setToolTip("Fly without it, even if the aircraft has one")
            box.clicked.connect(self._leave_out)
            grid.addWidget(box, *divmod(index, 2))
        self._form.addRow(Label("Without"), grid)
        tip = "With a wiring, a plane flies on its drivers, against models of those chips"
        self._add_files("wiring", tip, catalog.wirings, {"": "None"})
        tip = "What runs the firmware: auto is the board that is plugged in"
        self._add("target", "Target", tip, {name: name for name in catalog.targets})

        self.keeps = QCheckBox("Keep my gains, settings and mission")
        self.keeps.setToolTip("From flight to flight, for each aircraft. Off, it flies as it came")
        self.keeps.clicked.connect(lambda: launcher.change(keeps_changes=self.keeps.isChecked()))
        self.start = button("Start", "Begin this flight afresh", launcher.start, tone="primary")
        self.stop = button("Stop", "End the simulated flight", launcher.stop)
        self.note = Note(wrap=True)
        buttons = row(self.start, self.stop, grows=self.start)
        self.add(self._form, self.keeps, buttons, self.note, None)
        launcher.setup_changed.connect(self._show_setup)
        self._show_setup()

    def refresh(self) -> None:
        launcher = self._launcher
        self.start.setText("Restart" if launcher.is_on_link else "Start")
        self.start.setEnabled(not (launcher.why_not or launcher.is_starting))
        self.stop.setEnabled(launcher.is_on_link)
        if launcher.why_not:
            self.note.say(launcher.why_not, "muted")
        elif launcher.is_on_link and launcher.flown != launcher.setup:
            self.note.say("Restart to fly these choices.", "caution")
        else:
            self.note.say("\n".join(map(printable, launcher.notices)), "muted")

    def _add(self, key: str, caption: str, tip: str, titles: Mapping[str, str]) -> QComboBox:
        choice = self.choices[key] = drop_down(tip)
        choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        choice.setMaxVisibleItems(30)
        for value, title in titles.items():
            choice.addItem(title, value)
        choice.activated.connect(lambda: self._choose(key))
        self._form.addRow(Label(caption), choice)
        return choice

    def _add_files(
        self, key: str, tip: str, built_in: Mapping[str, str], first: Mapping[str, str]
    ) -> None:
        choice = self._add(
            key, key.capitalize(), tip, {**first, **{name: name for name in built_in}}
        )
        for index, about in enumerate(built_in.values(), len(first)):
            choice.setItemData(index, plain_tip(about), Qt.ItemDataRole.ToolTipRole)
        choice.addItem(_A_FILE)

    def _home_field(self, caption: str, hint: str, tip: str) -> QLineEdit:
        field = QLineEdit(placeholderText=hint)
        field.setToolTip(tip)
        field.textEdited.connect(self._move)
        self._form.addRow(Label(caption), field)
        return field

    def _choose(self, key: str) -> None:
        value = self.choices[key].currentData()
        if value is None:
            value = QFileDialog.getOpenFileName(self, f"Open {key}", "", "TOML (*.toml)")[0]
            value = value or getattr(self._launcher.setup, key)
        self._launcher.change(**self._catalog.changes_for(self._launcher.setup, key, value))

    def _leave_out(self) -> None:
        names = (name for name, box in self.without.items() if box.isChecked())
        self._launcher.change(without=",".join(names))

    def _home(self) -> str:
        """The simulator judges it."""
        rest = (field.text().replace(",", ".") for field in (self.elevation, self.heading_deg))
        place = place_for_flag(self.place.text())
        return ",".join([place, *map(str.strip, rest)]).rstrip(",") if place else ""

    def _move(self) -> None:
        self._launcher.change(home=self._home())

    def _show_setup(self) -> None:
        setup = self._launcher.setup
        for key, choice in self.choices.items():
            value = getattr(setup, key)
            if choice.findData(value) < 0:
                choice.insertItem(0, printable(Path(value).name), value)
            choice.setCurrentIndex(choice.findData(value))
        for name, box in self.without.items():
            box.setChecked(name in setup.without.split(","))
        self.keeps.setChecked(setup.keeps_changes)
        if setup.home != self._home():
            parts = [*setup.home.split(","), "", "", ""]
            self.place.setText(", ".join(filter(None, parts[:2])))
            self.elevation.setText(parts[2])
            self.heading_deg.setText(parts[3])
        for field in (self.elevation, self.heading_deg):
            field.setEnabled(bool(setup.home))
