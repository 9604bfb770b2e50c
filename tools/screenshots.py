"""Draws the window's pictures for the README and docs/, from real flights.

Run it as `python -m tools.screenshots [FOLDER [FLIGHT...]]`, where a flight is one of `FLIGHTS`.
Without a screen, set QT_QPA_PLATFORM=offscreen.
"""

import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

import hilpilot
from groundstation.client.airfield.route_choice import position_of
from groundstation.client.files.tlog import Log
from groundstation.client.protocol.thrusters import DAMAGES
from groundstation.ui.blackbox.page import BlackboxPage
from groundstation.ui.controls.page import ControlsPage
from groundstation.ui.fly.page import FlyPage
from groundstation.ui.logs.page import LogsPage
from groundstation.ui.pages import PAGES
from groundstation.ui.setup.page import SetupPage
from groundstation.ui.simulator.page import SimulatorPage
from groundstation.ui.vehicles.heli.kind import ByHand
from groundstation.ui.vehicles.plane.traffic import TrafficPage
from groundstation.ui.vehicles.thruster.craft import CraftView
from hil.report.fleet import fleet_of, overlay
from hil.report.look import plot_style
from hilpilot.cli._window import catalog, origin_of
from tools.cockpit import Cockpit, open_cockpit

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def save(cockpit: Cockpit, path: Path, part: QWidget | None = None) -> None:
    for _ in range(10):  # plots take turns
        cockpit.draw()
    (part or cockpit.window).grab().save(str(path))


def at_real_speed(cockpit: Cockpit, seconds: float) -> None:
    """So that the link's rate reads as it usually does."""
    cockpit.flight.world.pace.set_speed(1)
    cockpit.fly(seconds)


def plane(images: Path, folder: Path) -> None:
    with open_cockpit(folder, scripted=True, wind=(60, 10), turbulence="light") as cockpit:
        window, vehicle = cockpit.window, cockpit.session.vehicle
        window.show_page(FlyPage)
        cockpit.until(lambda: vehicle.readouts.get("RWY_DIST", 1e9) < 650)
        at_real_speed(cockpit, 3)
        save(cockpit, images / "window.png")


def field(images: Path, folder: Path) -> None:
    """A wing is thrown, joins its circuit, and is dived into the ground."""
    flags = {"aircraft": "wing", "home": "47.3977,8.5456,488,270"}
    origin = origin_of("circuit", {**flags, "storage": folder})
    offered = catalog(origin.model_dump_json())
    with open_cockpit(folder, "circuit", PAGES, offered, wind=(250, 8), **flags) as cockpit:
        window, session = cockpit.window, cockpit.session
        page = window.show_page(FlyPage)
        cockpit.until(lambda: session.vehicle.may_arm)
        cockpit.click(page.panel.modes["mission"])
        cockpit.click(page.panel.arm)
        cockpit.fly(44)
        at_real_speed(cockpit, 3)
        cockpit.click(page.large)
        save(cockpit, images / "field.png")
        window.show_page(SimulatorPage)
        cockpit.fly(1)
        save(cockpit, images / "simulator.png")

        cockpit.click(window.show_page(FlyPage).panel.sticks)
        cockpit.steer(0.5)
        cockpit.click(page.panel.modes["stabilised"])
        while not cockpit.flight.outcome:
            cockpit.steer(0.4, Qt.Key.Key_Up)
        cockpit.click(page.panel.sticks)
        cockpit.flight.close()
        QTest.qWait(100)
        logs = window.show_page(LogsPage)
        logs.recordings.itemClicked.emit(logs.recordings.item(0))
        while logs.opener.busy:
            QTest.qWait(20)
        cockpit.draw()
        logs.messages.setCurrentRow(logs.messages.count() - 1)
        save(cockpit, images / "logs.png")


def traffic(images: Path, folder: Path) -> None:
    with open_cockpit(folder, "taxi-queue", scripted=True) as cockpit:
        page, session = cockpit.window.show_page(TrafficPage), cockpit.session
        cockpit.fly(78)
        at_real_speed(cockpit, 2)
        airfield = session.station.airfield
        assert airfield
        session.select(4)
        page.map.auto_fit = False
        page.map.fit(position_of(airfield, name) for name in ("35", "C1", "S1", "S9"))
        page.choice.pick("35", airfield, session.vehicle)
        save(cockpit, images / "traffic.png")


def quad(images: Path, folder: Path) -> None:
    with open_cockpit(folder, "quad-mission", rate=1000) as cockpit:
        window, vehicle = cockpit.window, cockpit.session.vehicle
        cockpit.fly(3)
        vehicle.set_mode("mission")
        cockpit.settle()
        vehicle.arm()
        cockpit.until(lambda: vehicle.phase == "leg.fly", 20)
        cockpit.fly(1.5)
        page = window.show_page(BlackboxPage)
        cockpit.click(page.stream)
        cockpit.fly(4)
        for _ in range(4):  # until it lists the traces
            cockpit.draw()
        for name, item in page.picker.traces.items():
            is_shown = name in ("gyro.x", "ROLL_RATE.measured", "ROLL_RATE.d")
            item.setCheckState(0, Qt.CheckState.Checked if is_shown else Qt.CheckState.Unchecked)
        page.picker.scrollToItem(page.picker.traces["ROLL_RATE.d"])
        save(cockpit, images / "blackbox.png")
        save(cockpit, images / "quad.png", window.show_page(FlyPage).views)


def helicopter(images: Path, folder: Path) -> None:
    with open_cockpit(folder, "heli-mission") as cockpit:
        page = cockpit.window.show_page(FlyPage)
        cockpit.fly(4)
        section = page.panel.sections["by hand"]
        assert isinstance(section, ByHand)
        cockpit.click(section.start)
        cockpit.steer(1.5)
        cockpit.steer(3.2, Qt.Key.Key_Space)
        cockpit.steer(3)
        cockpit.steer(3, Qt.Key.Key_W)
        cockpit.flight.world.pace.set_speed(1)
        cockpit.steer(1.6, Qt.Key.Key_W, Qt.Key.Key_A, Qt.Key.Key_Left)
        save(cockpit, images / "helicopter.png")


def thruster(images: Path, folder: Path) -> None:
    with open_cockpit(folder, "thruster-course") as cockpit:
        view = cockpit.window.show_page(FlyPage).views.shown
        assert isinstance(view, CraftView)
        cockpit.fly(2)
        view.damage(5, DAMAGES.index("lost"))
        view.damage(8, DAMAGES.index("weak"))
        cockpit.fly(4)
        cockpit.session.vehicle.set_mode("mission")
        at_real_speed(cockpit, 2)
        save(cockpit, images / "thruster.png")
        cockpit.window.show_page(ControlsPage)
        save(cockpit, images / "controls.png")


def stale(images: Path, folder: Path) -> None:
    """The report's plot, and no picture of the window."""
    result = hilpilot.fly("stale-outputs", out=folder)
    with plot_style():
        figure = overlay(fleet_of(Log.open(folder / "flight.tlog"), result), result)
        figure.savefig(images / "stale-outputs.png", dpi=80)


def setup(images: Path, folder: Path) -> None:
    with open_cockpit(folder, aircraft="wing", wiring="pico", log=False) as cockpit:
        page = cockpit.window.show_page(SetupPage)
        cockpit.fly(4)
        cockpit.click(page.starts["Accelerometer"])
        cockpit.fly(0.5)
        save(cockpit, images / "setup.png")


FLIGHTS = {
    each.__name__: each
    for each in (plane, field, traffic, quad, helicopter, thruster, stale, setup)
}


def main(images: Path, flights: Iterable[str] = FLIGHTS) -> None:
    images.mkdir(parents=True, exist_ok=True)
    for name in flights:
        with tempfile.TemporaryDirectory() as folder:
            FLIGHTS[name](images, Path(folder))


if __name__ == "__main__":
    app = QApplication([])
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else IMAGES, sys.argv[2:] or FLIGHTS)
