"""What the tables of parameters and of mission items share."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QTableView

from groundstation.ui import theme
from groundstation.ui.widgets import LEFT, RIGHT, plain_tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

_TOP = QModelIndex()


class TextTable(QAbstractTableModel):
    """Every cell is plain text, also in its editor, so no locale ever reads a number."""

    columns: Sequence[str] = ()
    figures: Sequence[str] = ()
    """The columns that hold numbers."""

    def __init__(self) -> None:
        super().__init__()
        self._rows = 0

    def text(self, row: int, column: str) -> str:
        raise NotImplementedError

    def colour(self, row: int, column: str) -> str:
        raise NotImplementedError

    def tip(self, row: int) -> str:
        raise NotImplementedError

    def is_editable(self, row: int, column: str) -> bool:
        return False

    def take(self, row: int, column: str, text: str) -> None:
        """Someone has typed a new text."""
        raise NotImplementedError

    def cell(self, row: int, column: str) -> QModelIndex:
        return self.index(row, self.columns.index(column))

    def renew(self, rows: int) -> None:
        """All may have changed. The selection stays unless the count of rows has."""
        if rows != self._rows:
            self.beginResetModel()
            self._rows = rows
            self.endResetModel()
        elif rows:
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, len(self.columns) - 1))

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else self._rows

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return self.columns[section]
        if orientation == Qt.Orientation.Horizontal and role == Role.TextAlignmentRole:
            return RIGHT if self.columns[section] in self.figures else LEFT
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        editable = index.isValid() and self.is_editable(index.row(), self.columns[index.column()])
        return usual | Qt.ItemFlag.ItemIsEditable if editable else usual

    def data(self, index: Index, role: int = 0) -> Any:
        row, column = index.row(), self.columns[index.column()]
        match role:
            case Role.DisplayRole | Role.EditRole:
                return self.text(row, column)
            case Role.ForegroundRole:
                return theme.colour(self.colour(row, column))
            case Role.FontRole:
                return theme.font(12, mono=column in self.figures)
            case Role.TextAlignmentRole:
                return RIGHT if column in self.figures else LEFT
            case Role.ToolTipRole:
                return plain_tip(self.tip(row))
        return None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        """A cell that is opened and closed again must not round its value."""
        row, column = index.row(), self.columns[index.column()]
        if value != self.text(row, column):
            self.take(row, column, value)
        return True


def table_view(model: TextTable, widths: Sequence[int]) -> QTableView:
    """The last column takes the width that is left."""
    view = QTableView(showGrid=False, wordWrap=False)
    view.setModel(model)
    view.setStyleSheet("QTableView::item { padding: 0 4px }")
    view.setAlternatingRowColors(True)
    view.setTabKeyNavigation(False)
    view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    view.setEditTriggers(view.editTriggers() | QAbstractItemView.EditTrigger.SelectedClicked)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(24)
    view.horizontalHeader().setStretchLastSection(True)
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setMinimumSectionSize(24)
    for column, width in enumerate(widths):
        view.setColumnWidth(column, width)
    return view
