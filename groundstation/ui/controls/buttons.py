"""Which of a joystick's buttons arm, disarm and choose modes. It edits the pilot's profile."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QGridLayout, QWidget

from groundstation.client.files.text import printable
from groundstation.client.input.profiles import ARM, DISARM, MODE, Button
from groundstation.ui.controls.bindings import MOST_BUTTONS, OWN_DEVICE
from groundstation.ui.controls.pilot import Pilot
from groundstation.ui.widgets import Label, drop_down


class ButtonsDialog(QDialog):
    def __init__(self, pilot: Pilot, edited: Callable[[], None], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Buttons")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._profile, self._edited = pilot.profile, edited
        self.editors: dict[str, tuple[QComboBox, QComboBox]] = {}
        """By order: its joystick and its button."""
        modes = [MODE + mode.name for mode in pilot.session.vehicle.description.modes]
        grid = QGridLayout(self)
        text = "They act while the sticks are on." + " Modes need a vehicle." * (not modes)
        grid.addWidget(Label(text, "muted"), 0, 0, 1, 3)
        for line, order in enumerate(
            dict.fromkeys([ARM, DISARM, *modes, *self._profile.orders]), 1
        ):
            grid.addWidget(Label(printable(order.replace("_", " ").capitalize())), line, 0)
            self.editors[order] = self._editors(order, pilot.joysticks.names())
            for column, editor in enumerate(self.editors[order], 1):
                grid.addWidget(editor, line, column)
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.reject)
        grid.addWidget(close, grid.rowCount(), 0, 1, 3)

    def _editors(self, order: str, plugged_in: list[str]) -> tuple[QComboBox, QComboBox]:
        bound = self._profile.orders.get(order)
        device = drop_down("The joystick chosen under Device, or another that is plugged in")
        for name in dict.fromkeys(["", *plugged_in, bound.device if bound else ""]):
            device.addItem(name or OWN_DEVICE, name)
        tip = "Press it, and see its number on the page"
        button = drop_down(tip, ["none", *(f"button {n}" for n in range(MOST_BUTTONS))])
        if bound:
            device.setCurrentIndex(device.findData(bound.device))
            button.setCurrentIndex(bound.button + 1)
        for editor in (device, button):
            editor.currentIndexChanged.connect(lambda: self._bind(order))
        return device, button

    def _bind(self, order: str) -> None:
        """A button gives one order, so it leaves any other."""
        device, button = self.editors[order]
        self._profile.orders.pop(order, None)
        if button.currentIndex() > 0:
            bound = Button(device=device.currentData(), button=button.currentIndex() - 1)
            for other in [key for key, each in self._profile.orders.items() if each == bound]:
                self.editors[other][1].setCurrentIndex(0)
            self._profile.orders[order] = bound
        self._edited()
