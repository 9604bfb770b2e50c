"""Asking which file to open or save. Each kind of file remembers its folder."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QPushButton

from groundstation.ui.page import Page
from groundstation.ui.widgets import button


class FileDialogs:
    def __init__(self, page: Page, kind: str, extensions: Sequence[str]) -> None:
        self._page, self._kind, self._extensions = page, kind, extensions
        self._key = f"folders/{kind.lower()}"

    def open_button(self, tip: str, read: Callable[[Path], None]) -> QPushButton:
        return button("Open…", tip, lambda: self._use(self._ask_to_open(), read), "Ctrl+O")

    def save_button(
        self, tip: str, write: Callable[[Path], None], shortcut: str = "Ctrl+S"
    ) -> QPushButton:
        return button("Save…", tip, lambda: self._use(self._ask_to_save(), write), shortcut)

    def _ask_to_open(self) -> str:
        patterns = " ".join(f"*{extension}" for extension in self._extensions)
        title, filters = f"Open {self._kind.lower()}", f"{self._kind} ({patterns});;All files (*)"
        return QFileDialog.getOpenFileName(self._page, title, self._folder(), filters)[0]

    def _ask_to_save(self) -> str:
        """A name with no extension gets that of the chosen filter, before any file is replaced."""
        dialog = QFileDialog(self._page, f"Save {self._kind.lower()}", self._folder())
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        filters = {f"{self._kind} (*{extension})": extension for extension in self._extensions}
        dialog.setNameFilters(list(filters))
        dialog.setDefaultSuffix(self._extensions[0])
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
        name = dialog.selectedFiles()[0] if dialog.exec() else ""
        dialog.deleteLater()
        return name

    def _folder(self) -> str:
        return str(self._page.session.settings.value(self._key, ""))

    def _use(self, name: str, then: Callable[[Path], None]) -> None:
        if name:
            self._page.session.settings.setValue(self._key, str(Path(name).parent))
            then(Path(name))
