"""The real window on a real flight in this process, for the tests and the pictures.

The two talk over loopback UDP. The flight moves only when it is told to, so nothing depends on
how fast the machine is.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

import hilpilot
from groundstation.client.live.links import UdpLink
from groundstation.client.live.simulation import Catalog
from groundstation.ui.controls.pilot import Pilot
from groundstation.ui.page import Page
from groundstation.ui.pages import PAGES
from groundstation.ui.session import Session
from groundstation.ui.vehicles.kind import kind_of
from groundstation.ui.window import Window
from hil.flight.flight import Flight

SCREEN = (1366, 768)

_STICKS_S = 0.04


class Cockpit:
    def __init__(self, window: Window, flight: Flight) -> None:
        self.window = window
        self.session = window.session
        self.flight = flight
        self.pilot = Pilot.of(self.session)
        self.pilot.timer.blockSignals(True)  # `steer` reads the devices, on the flight's clock

    def until(self, wanted: Callable[[], object], timeout_s: float = 600) -> None:
        """Fly until a function is true, within that much simulated time. Then draw."""
        for _ in range(round(timeout_s / self.flight.world.tick_s)):
            if wanted():
                return self.draw()
            self.flight.step()
            self.session.pump()
        raise TimeoutError(f"the condition did not hold within {timeout_s:g} s of flight")

    def fly(self, seconds: float) -> None:
        end_s = self.flight.t_s + seconds
        self.until(lambda: self.flight.t_s >= end_s - self.flight.world.tick_s / 2, seconds + 1)

    def steer(self, seconds: float, *keys: Qt.Key) -> None:
        """Fly with the sticks being read, and with these keys held for that long."""
        for key in keys:
            QTest.keyPress(self.window, key)
        for _ in range(round(seconds / _STICKS_S)):
            self.pilot.poll(_STICKS_S)
            self.flight.run(_STICKS_S)
            self.session.pump()
        for key in keys:
            QTest.keyRelease(self.window, key)

    def settle(self) -> None:
        """Fly until every request has been answered."""
        self.until(lambda: not any(each.busy for each in self.session.station.everyone()), 60)

    def draw(self) -> None:
        self.window.refresh()
        QApplication.processEvents()

    def click(self, widget: QWidget) -> None:
        """As a person would, so it must be in view and enabled."""
        self.draw()
        assert widget.isVisible() and widget.isEnabled(), f"{widget} cannot be clicked"
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton)

    def type(self, field: QLineEdit, text: str) -> None:
        """Replace the field's text, and press Enter."""
        self.click(field)
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)


@contextlib.contextmanager
def open_window(
    folder: Path,
    pages: Sequence[type[Page]] = PAGES,
    catalog: Catalog | None = None,
    link: UdpLink | None = None,
) -> Iterator[Window]:
    """A shown window that keeps its settings and logs in `folder`."""
    session = Session(folder, folder, kind_of, catalog)
    if link:
        session.listen(link)
    window = Window(session, pages)
    window.frame_timer.stop()
    window.resize(*SCREEN)
    window.show()
    window.activateWindow()
    QApplication.processEvents()
    try:
        yield window
    finally:
        window.shut_down()
        window.hide()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@contextlib.contextmanager
def open_cockpit(
    folder: Path,
    scenario: str = "circuit",
    pages: Sequence[type[Page]] = PAGES,
    catalog: Catalog | None = None,
    **options: Any,
) -> Iterator[Cockpit]:
    """The window has read all from the vehicle. The options are those of `hilpilot.start`."""
    link = UdpLink("127.0.0.1", 0)
    with open_window(folder, pages, catalog, link) as window:
        options = {"scripted": False, **options}
        with hilpilot.start(scenario, gcs=link.address, **options) as flight:
            cockpit = Cockpit(window, flight)
            cockpit.until(lambda: window.session.vehicle.system_id, 5)
            cockpit.settle()
            yield cockpit
