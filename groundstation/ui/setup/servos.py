"""Each servo's direction, trim and end points."""

from functools import partial

from PySide6.QtWidgets import QGridLayout

from groundstation.client.parameters.edits import ParamEdits
from groundstation.client.setup.surfaces import servo_names
from groundstation.ui.params.status import report
from groundstation.ui.session import Session
from groundstation.ui.widgets import Card, Label, NumberField, toggle

_SERVOS = range(1, 6)
_COLUMNS = {"MIN": "Lower end", "TRIM": "Trim", "MAX": "Upper end"}


class ServosCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Servos, from −1 to 1 of their travel")
        self._session = session
        self._edits = ParamEdits(session.vehicle)
        self.names = {servo: Label() for servo in _SERVOS}
        self.reversed = {
            servo: toggle("Reversed", "Turn this servo round", partial(self._reverse, servo))
            for servo in _SERVOS
        }
        self.fields = {(servo, key): NumberField(-1, 1) for servo in _SERVOS for key in _COLUMNS}
        grid = QGridLayout()
        for column, title in enumerate(_COLUMNS.values(), 2):
            grid.addWidget(Label(title, "muted"), 0, column)
        for servo in _SERVOS:
            grid.addWidget(self.names[servo], servo, 0)
            grid.addWidget(self.reversed[servo], servo, 1)
            for column, key in enumerate(_COLUMNS, 2):
                field = self.fields[servo, key]
                field.setFixedWidth(72)
                field.committed.connect(partial(self._set, f"SERVO{servo}_{key}"))
                grid.addWidget(field, servo, column)
        grid.setColumnStretch(0, 1)
        self.add(grid)
        session.vehicle_changed.connect(self._meet_vehicle)

    def show_params(self, is_open: bool) -> None:
        vehicle = self._session.vehicle
        names = servo_names(vehicle)

        def value(name: str) -> float:
            return self._edits.value(name) if name in vehicle.params else float("nan")

        for servo in _SERVOS:
            is_used = is_open and servo in names
            self.names[servo].say(f"{servo}  {names.get(servo, '')}", "" if is_used else "muted")
            self.reversed[servo].setEnabled(is_used)
            self.reversed[servo].setChecked(value(f"SERVO{servo}_REVERSE") > 0.5)
            for key in _COLUMNS:
                self.fields[servo, key].setEnabled(is_used)
                self.fields[servo, key].set_value(value(f"SERVO{servo}_{key}"))

    def _meet_vehicle(self) -> None:
        session = self._session
        self._edits = edits = ParamEdits(session.vehicle, lambda n: report(session, edits.edit(n)))

    def _reverse(self, servo: int) -> None:
        name = f"SERVO{servo}_REVERSE"
        self._set(name, float(self._edits.value(name) < 0.5))

    def _set(self, name: str, value: float) -> None:
        self._edits.set({name: value})
