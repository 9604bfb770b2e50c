"""What a person does to tables and maps, and what the window then sends."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QCursor, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QLineEdit

from groundstation.client.protocol.framing import decode

LEFT = Qt.MouseButton.LeftButton


def tap(cockpit):
    """A list that gets every message but heartbeats that the window sends from now on."""
    link, sent = cockpit.session.connection.link, []
    write = link.write

    def record(frame):
        if (message := decode(frame)).get_type() != "HEARTBEAT":
            sent.append(message)
        write(frame)

    link.write = record
    return sent


def open_section(cockpit, page, title):
    section, bar = page.panel.sections[title], page.panel.tabs.tabBar()
    at = bar.tabRect(page.panel.tabs.indexOf(section)).center()
    QTest.mouseClick(bar, LEFT, pos=at)
    cockpit.draw()
    return section


def scenario(folder, text):
    """A file for a flight that goes on until the test is done."""
    path = folder / "own.toml"
    path.write_text(f'format = 1\ndescription = "A test"\noutcome = "completed"\n{text}')
    return str(path)


def move_mouse(widget, right_px, down_px=0):
    """By that much, from wherever the pointer is."""
    to, none = QCursor.pos() + QPoint(right_px, down_px), Qt.MouseButton.NoButton
    QCursor.setPos(to)
    moved = (QEvent.Type.MouseMove, widget.mapFromGlobal(to), to, none, none)
    QApplication.sendEvent(widget, QMouseEvent(*moved, Qt.KeyboardModifier.NoModifier))


def click_cell(page, row, column):
    cell = page.model.cell(row, column)
    page.table.scrollTo(cell)
    at = page.table.visualRect(cell).center()
    QTest.mouseClick(page.table.viewport(), LEFT, pos=at)
    return at


def open_cell(page, row, column):
    QTest.mouseDClick(page.table.viewport(), LEFT, pos=click_cell(page, row, column))
    editor = page.table.indexWidget(page.table.currentIndex())
    assert isinstance(editor, QLineEdit | QComboBox), f"{column} of row {row} did not open"
    return editor


def type_in_cell(page, row, column, text):
    editor = open_cell(page, row, column)
    if isinstance(editor, QComboBox):
        editor.setCurrentText(text)
        editor.activated.emit(editor.currentIndex())
    else:
        QTest.keyClicks(editor, text)
        QTest.keyClick(editor, Qt.Key.Key_Return)
    QApplication.processEvents()
    assert page.table.state() != page.table.State.EditingState


def drag(widget, start, by):
    QTest.mousePress(widget, LEFT, pos=start.toPoint())
    for share in (0.5, 1):
        QTest.mouseMove(widget, (start + by * share).toPoint())
    QTest.mouseRelease(widget, LEFT, pos=(start + by).toPoint())


def is_plain(page):
    return all(each.textFormat() == Qt.TextFormat.PlainText for each in page.findChildren(QLabel))


def fits_a_small_screen(window):
    least = window.minimumSizeHint()
    return least.width() <= 1366 and least.height() <= 700  # a title bar and a task bar take some
