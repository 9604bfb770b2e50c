"""What every page gets: the station in view, the settings, and signals for what changes."""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, QTimer, Signal

from groundstation.client.commanding.client import R
from groundstation.client.live.connection import Connection
from groundstation.client.live.links import Link
from groundstation.client.live.simulation import Catalog
from groundstation.client.logs.replay import Replay
from groundstation.client.tracking.station import Station
from groundstation.client.tracking.vehicle import Vehicle
from groundstation.client.units import AVIATION, UNITS, Units
from groundstation.errors import InputError
from groundstation.ui.traits import VehicleTraits

SETTINGS_FORMAT = 1
_PUMP_MS = 4
_LONGEST_STEP_S = 0.25  # a window that was held up must not take that for a silent link


class Session(QObject):
    """While a log is in view, the live link goes on being served and recorded."""

    vehicle_changed = Signal()
    """Another vehicle is in view, or its description has come. Read everything anew."""
    params_changed = Signal(object)
    """The set of names that the vehicle has just reported, changed or not."""
    mission_changed = Signal()
    units_changed = Signal()
    closed = Signal()
    notified = Signal(str, str)
    """A line for the status bar, and its tone."""

    def __init__(
        self,
        config: Path,
        data: Path,
        traits_of: Callable[[Vehicle], VehicleTraits],
        catalog: Catalog | None = None,
    ) -> None:
        """Settings are kept in the folder `config`, and all that is larger below `data`."""
        super().__init__()
        self.traits_of = traits_of
        self.catalog = catalog
        """With none, the window cannot start a simulator."""
        self.config = config
        self.stores = data / "simulator"
        self.logs, self.tiles = data / "logs", data / "tiles"
        self.settings = QSettings(str(config / "window.ini"), QSettings.Format.IniFormat)
        self.settings.setValue("format", SETTINGS_FORMAT)
        self.units = UNITS.get(str(self.settings.value("units")), AVIATION)
        self.connection: Connection | None = None
        self.replay: Replay | None = None
        self._clock_s, self._pumped_s = 0.0, time.monotonic()
        self._nothing = Station()
        self._announced: Vehicle | None = self.vehicle
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=_PUMP_MS)
        self._timer.timeout.connect(self.pump)
        self._timer.start()

    @property
    def station(self) -> Station:
        source = self.replay or self.connection
        return source.station if source else self._nothing

    @property
    def vehicle(self) -> Vehicle:
        """The selected one. With none, a blank and read-only one."""
        return self.station.selected

    def listen(self, link: Link) -> None:
        self.disconnect_link()
        self.connection = Connection(link, self.logs)
        self.show_replay(None)

    def disconnect_link(self) -> None:
        if self.connection:
            self.connection.close()
        self.connection = None

    def show_replay(self, replay: Replay | None) -> None:
        """None goes back to the live link."""
        self.replay = replay
        self._announce()

    def select(self, system_id: int) -> None:
        self.station.select(system_id)
        self._announce()

    def set_units(self, name: str) -> None:
        self.units = UNITS[name]
        self.settings.setValue("units", name)
        self.units_changed.emit()

    def suggest_units(self, units: Units) -> None:
        """They are used unless the user has chosen some."""
        if str(self.settings.value("units")) not in UNITS and units is not self.units:
            self.units = units
            self.units_changed.emit()

    def notify(self, text: str, tone: str = "") -> None:
        self.notified.emit(text, tone)

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """An InputError ends the block, and goes to the status bar."""
        try:
            yield
        except InputError as error:
            self.notify(str(error), "bad")

    def ask(self, request: R) -> R:
        """If the request fails, its reason goes to the status bar."""
        return request.then(lambda done: self.notify(done.error, "bad") if done.error else None)

    def pump(self) -> None:
        before_s, self._pumped_s = self._pumped_s, time.monotonic()
        self._clock_s += min(self._pumped_s - before_s, _LONGEST_STEP_S)
        for source in (self.connection, self.replay):
            if source:
                source.pump(self._clock_s)
        self._announce()

    def announce_all(self) -> None:
        """Emit every signal, for pages that have just been made."""
        self._announced = None
        self._announce()
        self.units_changed.emit()

    def close(self) -> None:
        self._timer.stop()
        self.closed.emit()
        self.settings.sync()
        self.disconnect_link()

    def _announce(self) -> None:
        vehicle = self.vehicle
        changes = vehicle.take_changes()
        is_another, self._announced = vehicle is not self._announced, vehicle
        if is_another or changes.description:
            self.vehicle_changed.emit()
        if is_another or changes.params:
            self.params_changed.emit(set(vehicle.params) if is_another else changes.params)
        if is_another or changes.mission:
            self.mission_changed.emit()
