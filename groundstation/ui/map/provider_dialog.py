"""Asks where the map's tiles are to come from."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QLineEdit, QWidget

from groundstation.errors import InputError
from groundstation.ui.map.providers import FILE, PROVIDERS, SERVER, Choice
from groundstation.ui.map.tiles import Tiles
from groundstation.ui.widgets import Label, Note, button, column, drop_down, row

_TITLES = {
    "": "None: a plain grid",
    **{name: provider.title for name, provider in PROVIDERS.items()},
    SERVER: "Another tile server",
    FILE: "An MBTiles file",
}
_HINTS = {
    **{name: "Your key" for name, provider in PROVIDERS.items() if provider.needs_key},
    SERVER: "https://example.org/{z}/{x}/{y}.png",
    FILE: "field.mbtiles",
}
_FETCHED = (
    "The server learns which places you look at, and so where you fly. "
    "What you have looked at stays on this computer, for a field with no network."
)


class ProviderDialog(QDialog):
    def __init__(self, tiles: Tiles, parent: QWidget) -> None:
        super().__init__(parent)
        self._tiles = tiles
        self.setWindowTitle("Map")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(440)
        self.kind = drop_down("What to show under the flight", _TITLES.values())
        self.text = QLineEdit()
        self.credit = QLineEdit(placeholderText="The credit that its terms ask for")
        self.browse = button("Browse…", "Find the file", self._browse)
        self.about, self.problem = Label("", "muted", wrap=True), Note("", "bad", wrap=True)
        self.about.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.about.setMinimumHeight(80)
        choices = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(choices.Ok | choices.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        entry = row(self.text, self.browse)
        layout = column(self.kind, entry, self.credit, self.about, self.problem, None, buttons)
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)
        self.kind.setCurrentText(_TITLES.get(tiles.choice.kind, _TITLES[""]))
        self.kind.currentIndexChanged.connect(self._suit_the_kind)
        self._suit_the_kind()

    def accept(self) -> None:
        try:
            self._tiles.choose(Choice(self._chosen(), self.text.text().strip(), self.credit.text()))
        except InputError as error:
            self.problem.say(str(error), "bad")
        else:
            super().accept()

    def _chosen(self) -> str:
        return list(_TITLES)[self.kind.currentIndex()]

    def _suit_the_kind(self) -> None:
        kind = self._chosen()
        kept = self._tiles.choice if kind == self._tiles.choice.kind else Choice()
        self.text.setText(kept.text)
        self.text.setPlaceholderText(_HINTS.get(kind, ""))
        self.text.setVisible(kind in _HINTS)
        self.credit.setText(kept.credit)
        self.credit.setVisible(kind == SERVER)
        self.browse.setVisible(kind == FILE)
        self.problem.say("")
        if kind in PROVIDERS:
            self.about.setText(f"{_FETCHED}\nIts terms apply: {PROVIDERS[kind].terms}")
        else:
            self.about.setText(_FETCHED if kind == SERVER else "Nothing is fetched.")

    def _browse(self) -> None:
        kinds = "MBTiles (*.mbtiles);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Open map", self.text.text(), kinds)[0]:
            self.text.setText(name)
