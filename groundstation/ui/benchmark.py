"""Measures the real window, with its own timers, against `hilpilot sim` in another process."""

import contextlib
import itertools
import math
import mmap
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from firmware.link import wire
from groundstation.client.airfield import Tower
from groundstation.client.commanding.requests import Request
from groundstation.client.live.links import UdpLink
from groundstation.errors import InputError
from groundstation.ui.app import has_display, show_window, start_qt
from groundstation.ui.benchmark_tiles import MANNERS, TileServer
from groundstation.ui.blackbox.page import BlackboxPage
from groundstation.ui.fly.page import FlyPage
from groundstation.ui.logs.page import LogsPage
from groundstation.ui.map.providers import SERVER, Choice
from groundstation.ui.map.tiles import Tiles
from groundstation.ui.plan.page import PlanPage
from groundstation.ui.session import Session
from groundstation.ui.tune.page import TunePage
from groundstation.ui.vehicles.kind import kind_of
from groundstation.ui.vehicles.plane.traffic import TrafficPage
from groundstation.ui.window import FRAME_MS, Window

Figure = tuple[str, float, str, str]
"""Name, value, unit and target."""

_CHANGES = 40
_DRAW_S = 4.0
_DRAG_PX = 12  # a frame
_ALIGNED_S = 5.0
_WARM_SHARE = 1 / 6  # of the long flight, for the histories to fill and the caches to settle


def run(flight_s: float = 3600) -> list[Figure]:
    """It takes a few minutes. With no display the window is drawn off screen."""
    with _simulating("holds", "--turbulence", "light") as (window, folder):
        _insist(window.session.vehicle.set_mode("loiter"))
        figures = _memory(window, flight_s)
        _set_rig(window, "SIM_SPEED", 1)
        figures += _confirmation(window)
        for page in window.pages:
            if not isinstance(page, LogsPage):
                window.show_page(type(page))
                figures += _drawing(window, page.title)
        _set_rig(window, "SIM_PAUSE", 1)
        figures += _opening(window, folder / "flight.tlog")
        figures += _drawing(window, "Logs")
    return figures + vehicles() + traffic() + maps()


def vehicles() -> list[Figure]:
    """Each kind's own view in a mission, and the quad's blackbox as it streams."""
    figures = []
    for scenario in ("quad-mission", "heli-mission", "thruster-course"):
        with _simulating(scenario) as (window, _):
            vehicle = window.session.vehicle
            _wait_until_ready(window, 1)
            _insist(vehicle.set_mode("mission"))
            if not vehicle.armed:
                _insist(vehicle.arm())
            window.show_page(FlyPage)
            figures += _drawing(window, f"The {vehicle.description.vehicle}'s Fly")
            if scenario == "quad-mission":
                _insist(vehicle.set_param("BBOX_MODE", wire.BLACKBOX_STREAM))
                window.frame_timer.stop()
                _wait(lambda v=vehicle: v.blackbox.count > 1000)  # type: ignore[misc]
                window.show_page(BlackboxPage)
                figures += _drawing(window, "Streaming Blackbox")
    return figures


def traffic(count: int = 20) -> list[Figure]:
    """That many aircraft taxi from their stands to one hold-short point."""
    others = ", ".join(
        f'{{ aircraft = "c172p", start.at = "S{number}" }}' for number in range(2, count + 1)
    )
    text = f'format = 1\nairfield = "regional"\nstart.at = "S1"\nothers = [{others}]\n'
    with _simulating("traffic.toml", text=text) as (window, _):
        station = window.session.station
        _wait_until_ready(window, count)
        for request in [
            Tower(v, station.airfield).taxi_to("B1") for v in station.vehicles.values()
        ]:
            _insist(request)
        window.session.select(count)  # the last, which has all the others ahead of it
        figures = []
        for page in (TrafficPage, FlyPage):
            figures += _drawing(window, f"With {count} aircraft, {window.show_page(page).title}")
        return figures


def maps() -> list[Figure]:
    """A map is dragged without rest, over the tiles of a server on loopback, well or ill."""
    figures = []
    with _simulating("holds") as (window, _), contextlib.closing(TileServer()) as server:
        tiles, dragging = Tiles.of(window.session), QTimer(interval=FRAME_MS)
        for view in (window.show_page(FlyPage).map, window.show_page(PlanPage).map):
            dragging.timeout.connect(lambda view=view: view.pan(QPointF(_DRAG_PX, 0)))
        dragging.start()
        for manner, kind in (*itertools.product(MANNERS, [FlyPage]), ("quick", PlanPage)):
            tiles.choose(Choice(SERVER, server.address(manner)))
            title = f"On a {manner} tile server, {window.show_page(kind).title}"
            with _frame_times(window) as times:
                figures += _drawing(window, title)
            wait_s = max(b - a for a, b in itertools.pairwise(times[1:]))
            figures.append((f"{title} page, longest frame", wait_s * 1000, "ms", "under 100"))
        dragging.stop()
    return figures


@contextlib.contextmanager
def _simulating(scenario: str, *flags: str, text: str = "") -> Iterator[tuple[Window, Path]]:
    """A window on `hilpilot sim`, and the folder of its files. `text` is the scenario's, if any."""
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    start_qt()
    with tempfile.TemporaryDirectory(prefix="hilpilot-") as name:
        folder = Path(name)
        if text:
            (folder / scenario).write_text(text)
            scenario = str(folder / scenario)
        session, link = Session(folder, folder, kind_of), UdpLink("127.0.0.1", 0)
        session.listen(link)
        window = show_window(session)
        window.resize(1366, 768)
        command = [sys.executable, "-m", "hilpilot", "sim", scenario, *flags]
        command += ["--gcs", link.name.removeprefix("udp:"), "--out", name]
        command += ["--storage", str(folder / "board")]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as rig:
            try:
                _wait(lambda: session.vehicle.description.modes and session.station.rig, 300)
                yield window, folder
            finally:
                rig.kill()  # told to stop, it would first write its report
                window.shut_down()
                window.hide()


def _wait(done: Callable[[], object], timeout_s: float = 60) -> None:
    """Run the window until then."""
    loop, look, deadline = QEventLoop(), QTimer(interval=10), time.monotonic() + timeout_s
    look.timeout.connect(lambda: loop.quit() if done() or time.monotonic() > deadline else None)
    look.start()
    loop.exec()
    look.stop()
    if not done():
        raise InputError(f"the window's benchmark waited {timeout_s:g} s for the simulator")


def _wait_until_ready(window: Window, count: int) -> None:
    """That many vehicles have been read, and may be armed. Nothing is drawn meanwhile."""
    vehicles = window.session.station.vehicles.values()
    window.frame_timer.stop()
    _wait(lambda: sum(each.t_s > _ALIGNED_S and not each.busy for each in vehicles) == count, 300)


def _run_for(seconds: float) -> None:
    end = time.monotonic() + seconds
    _wait(lambda: time.monotonic() >= end)


def _insist(request: Request) -> None:
    _wait(lambda: request.done)
    if request.error:
        raise InputError(f"the window's benchmark was refused: {request.error}")


def _set_rig(window: Window, name: str, value: float) -> None:
    assert window.session.station.rig
    _insist(window.session.station.rig.set_param(name, value))


def _resident_mb() -> float:
    """NaN where the system does not say."""
    try:
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6
    except OSError:
        return math.nan


def _memory(window: Window, flight_s: float) -> list[Figure]:
    """The flight runs flat out, while the pages take turns."""
    vehicle, pages = window.session.vehicle, itertools.cycle(window.pages)

    def fly_until(t_s: float) -> float:
        while vehicle.t_s < t_s:
            window.show_page(type(next(pages)))
            _wait(lambda end_s=vehicle.t_s + 20: vehicle.t_s >= end_s)  # type: ignore[misc]
        return _resident_mb()

    _set_rig(window, "SIM_SPEED", 0)
    warm, last = fly_until(flight_s * _WARM_SHARE), fly_until(flight_s)
    span = f"minute {flight_s * _WARM_SHARE / 60:.0f} to {flight_s / 60:.0f}"
    return [("Memory", last, "MB", ""), (f"Memory's growth, {span}", last - warm, "MB", "under 5")]


class _Confirmed(QObject):
    """Notes when a label has been painted as confirmed."""

    def __init__(self, label: QLabel) -> None:
        super().__init__(label)
        self.at: float | None = None
        self._label = label
        label.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and self._label.text().startswith("confirmed"):
            QTimer.singleShot(0, self._note)  # once the whole frame is on the screen
        return False

    def _note(self) -> None:
        self.at = self.at or time.perf_counter()


def _confirmation(window: Window) -> list[Figure]:
    """From Enter in a gain's field to the paint that says so, on the wall clock."""
    page = window.show_page(TunePage)
    page.choose("ROLL")
    field, painted = page.gains.fields["P"], _Confirmed(page.gains.states["P"])
    gain, waits_ms = window.session.vehicle.params["ROLL_P"], []
    for change in range(_CHANGES):
        _run_for(0.1 + 0.003 * change)  # so that they fall all through a tick and a frame
        field.selectAll()
        QTest.keyClicks(field, f"{gain + 0.01 * (1 + change % 2):.3f}")
        painted.at, began = None, time.perf_counter()
        QTest.keyClick(field, Qt.Key.Key_Return)
        _wait(lambda: painted.at)
        waits_ms.append(((painted.at or math.nan) - began) * 1000)
    return [
        ("Gain confirmed on screen, median", statistics.median(waits_ms), "ms", "under 50"),
        (f"Gain confirmed on screen, worst of {_CHANGES}", max(waits_ms), "ms", ""),
    ]


@contextlib.contextmanager
def _frame_times(window: Window) -> Iterator[list[float]]:
    times = [time.perf_counter()]
    counting = window.frame_timer.timeout.connect(lambda: times.append(time.perf_counter()))
    yield times
    QObject.disconnect(counting)


def _drawing(window: Window, title: str) -> list[Figure]:
    """A busy machine lowers the rate, but hardly the processor time, which includes the link's."""
    if not window.frame_timer.isActive():
        window.frame_timer.start()
    _run_for(0.5)
    began = time.process_time()
    with _frame_times(window) as times:
        _run_for(_DRAW_S)
    frames = len(times) - 1
    cpu_ms = (time.process_time() - began) / frames * 1000
    return [
        (f"{title} page", frames / (times[-1] - times[0]), "frames/s", "at least 30"),
        (f"{title} page, processor time", cpu_ms, "ms a frame", "under 33"),
    ]


def _opening(window: Window, path: Path) -> list[Figure]:
    """The rig's own log, which holds the sensor frames too. It is left playing."""
    page, session = window.show_page(LogsPage), window.session
    began = time.process_time()
    with _frame_times(window) as times:
        page.open(path)
        _wait(lambda: page.plots.curves and not page.plots.waiting)
        drawn = len(times)
        _wait(lambda: len(times) > drawn)
    assert session.replay
    session.replay.playing = True
    log, stall_s = session.replay.log, max(b - a for a, b in itertools.pairwise(times))
    name = f"Opening a log of {log.end_s / 60:.0f} min, {path.stat().st_size / 1e6:.0f} MB"
    return [
        (name, times[-1] - times[0], "s", "under 5"),
        ("Opening it, processor time", time.process_time() - began, "s", "under 5"),
        ("Longest wait for a frame meanwhile", stall_s * 1000, "ms", "under 500"),
    ]
