"""The window as `hilpilot gcs` opens it, with simulators in processes of their own."""

import time

from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from groundstation.ui.launcher import Launcher
from tests.groundstation.ui.handling import LEFT
from tools.cockpit import Cockpit


class Desk(Cockpit):
    """The flight runs by the wall clock, so every wait is for a condition."""

    def __init__(self, window):
        self.window, self.session = window, window.session
        self.launcher = Launcher.of(window.session)

    def until(self, wanted, timeout_s=120):
        deadline_s, drawn_s = time.monotonic() + timeout_s, 0
        while not wanted():
            assert time.monotonic() < deadline_s, (
                self.launcher.problem,
                [each.text for each in self.session.vehicle.messages][-8:],
            )
            QApplication.processEvents()
            time.sleep(0.02)
            if time.monotonic() > drawn_s + 1:
                self.draw()
                drawn_s = time.monotonic()
        self.draw()

    def fly(self, seconds):
        end_s = self.session.vehicle.t_s + seconds
        self.until(lambda: self.session.vehicle.t_s >= end_s)

    def await_flight(self):
        """Until the one that was asked for has been read in full."""

        def is_read():
            assert not self.launcher.problem
            vehicle, rig = self.session.vehicle, self.session.station.rig
            return not self.launcher.is_starting and vehicle.mission and rig and rig.params

        self.until(is_read)
        self.until(lambda: not self.session.vehicle.read_only)
        self.settle()

    def choose(self, box, text):
        self.click(box)
        view, index = box.view(), box.findText(text)
        assert index >= 0, f"{text} is not offered"
        view.setCurrentIndex(box.model().index(index, 0))
        QTest.keyClick(view, "\r")
        assert box.currentText() == text

    def right_click(self, view, at, words):
        at = QPoint(round(at.x()), round(at.y()))
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, view.mapToGlobal(at))
        QApplication.sendEvent(view, event)
        menu = view.findChildren(QMenu)[-1]
        (action,) = [each for each in menu.actions() if words in each.text()]
        menu.setActiveAction(action)
        QTest.keyClick(menu, "\r")

    def turn_to(self, kind):
        """By its tab."""
        tabs, pages = self.window.tabs, self.window.pages
        index = [type(page) for page in pages].index(kind)
        QTest.mouseClick(tabs, LEFT, pos=tabs.tabRect(index).center())
        self.draw()
        assert pages[index].isVisible()
        return pages[index]

    def click_item(self, view, row):
        view.scrollToItem(view.item(row))
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualItemRect(view.item(row)).center())
        self.draw()
