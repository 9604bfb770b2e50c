"""The table of parameters. Values are in the units that the vehicle declares, as files are."""

from collections.abc import Callable

from groundstation.client.parameters.choices import choices_of
from groundstation.client.parameters.edits import ParamEdits, tidy
from groundstation.client.parameters.table import infos_of
from groundstation.client.tracking.vehicle import Vehicle
from groundstation.client.units import parse_number
from groundstation.ui import theme
from groundstation.ui.params.status import TONES
from groundstation.ui.tables import TextTable


def _number(value: float) -> str:
    return f"{tidy(value):z.10g}"


class ParamModel(TextTable):
    columns = ("Name", "Value", "Unit", "State", "File", "Default", "Least", "Most", "Help")
    figures = ("Value", "File", "Default", "Least", "Most")

    def __init__(self, vehicle: Vehicle, complain: Callable[[str], None]) -> None:
        super().__init__()
        self.file: dict[str, float] = {}
        self._complain = complain
        self.show(vehicle, ParamEdits(vehicle), [])

    def show(self, vehicle: Vehicle, edits: ParamEdits, names: list[str]) -> None:
        if names != getattr(self, "names", None):
            self.renew(0)  # an open editor must not find another parameter under it
        self._vehicle, self._edits, self.names = vehicle, edits, names
        self._infos, self._defaults = infos_of(vehicle), vehicle.defaults()
        self.renew(len(names))

    def text(self, row: int, column: str) -> str:
        name = self.names[row]
        info, edit = self._infos.get(name), self._edits.edit(name)
        cells: dict[str, str | float] = {"Name": name, "Value": self._edits.value(name)}
        cells |= {"State": edit.status.value if edit else "", "File": self.file.get(name, "")}
        if info:
            cells |= {"Unit": info.unit, "Default": self._defaults[name], "Help": info.help}
            cells |= {"Least": info.min, "Most": info.max}
            names, value = choices_of(info), self._edits.value(name)
            if value in range(len(names)):
                cells["Unit"] = names[int(value)]
        cell = cells.get(column, "")
        return cell if isinstance(cell, str) else _number(cell)

    def colour(self, row: int, column: str) -> str:
        edit = self._edits.edit(self.names[row])
        if column == "State" and edit:
            return str(getattr(theme, TONES[edit.status].upper()))
        if column == "Value" and self.text(row, "Default") not in ("", self.text(row, "Value")):
            return theme.ACCENT
        if column == "File" and self.text(row, "File") != self.text(row, "Value"):
            return theme.CAUTION
        return theme.TEXT if column in ("Name", "Value") else theme.MUTED

    def tip(self, row: int) -> str:
        edit = self._edits.edit(self.names[row])
        return edit.reason if edit and edit.reason else self.text(row, "Help")

    def is_editable(self, row: int, column: str) -> bool:
        return column == "Value" and not self._vehicle.read_only

    def take(self, row: int, column: str, text: str) -> None:
        name = self.names[row]
        try:
            value = parse_number(text)
        except ValueError as error:
            self._complain(f"{name}: {error}")
        else:
            self._edits.set({name: value})
