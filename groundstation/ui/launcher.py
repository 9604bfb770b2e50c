"""Starts, stops and restarts a simulator, in a process of its own: no frame delays a tick."""

import contextlib
import re
from collections import deque

from pydantic import ValidationError
from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, QTimer, Signal

from groundstation.client.live.links import DEFAULT_BAUD, UdpLink, open_link
from groundstation.client.live.simulation import Setup
from groundstation.client.tracking.station import SHUT_DOWN
from groundstation.errors import InputError
from groundstation.ui.session import Session

_SETTING = "simulator/setup"
_PATIENCE_MS = 15_000  # for it to store its changes and end
_EVENT = re.compile(r"\s*\d+\.\d s ")
_TURBULENCE = ("none", "light", "moderate", "scaled")


class Launcher(QObject):
    """Each flight gets a new link, and so a log of its own."""

    setup_changed = Signal()

    @staticmethod
    def of(session: Session) -> "Launcher":
        return session.findChild(Launcher) or Launcher(session)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        origin = session.catalog.origin if session.catalog else None
        self.setup = origin.setup if origin else Setup()
        if not origin:
            with contextlib.suppress(ValidationError):
                self.setup = Setup.model_validate_json(str(session.settings.value(_SETTING)))
        self.flown: Setup | None = origin.setup if origin else None
        """That of the last flight that was started."""
        self.problem = ""
        self.notices: deque[str] = deque(maxlen=4)
        self._connection = session.connection if origin else None
        self._former_link: tuple[str, int] | None = None
        self._wanted: list[str] | None = None
        """Flags for the flight that is to start once the last has ended."""
        self._process = QProcess(self)
        self._process.setStandardOutputFile(QProcess.nullDevice())
        self._process.setReadChannel(QProcess.ProcessChannel.StandardError)
        environment = QProcessEnvironment.systemEnvironment()
        environment.insert("PYTHONUTF8", "1")
        self._process.setProcessEnvironment(environment)
        self._process.readyReadStandardError.connect(self._read)
        self._process.finished.connect(self._note_the_end)
        self._process.errorOccurred.connect(self._note_failure)
        self._deadline = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._deadline.timeout.connect(self._process.kill)
        session.closed.connect(self._close)

    @property
    def why_not(self) -> str:
        """Why no simulator can be started now, or nothing."""
        connection = self.session.connection
        if self.session.catalog is None:
            return "This window cannot start a simulator"
        if connection and not self.is_on_link:
            station = connection.station
            is_flying = any(each.armed for each in station.vehicles.values()) and not station.ending
            if is_flying or any(map(station.hears, station.vehicles.values())):
                return "Another vehicle is on the link, which a simulator would take over"
        return ""

    @property
    def is_on_link(self) -> bool:
        """Whether the live link is that of a flight which this can restart."""
        return self._connection is not None and self._connection is self.session.connection

    @property
    def is_starting(self) -> bool:
        is_unheard = self.is_on_link and self._connection and not self._connection.station.vehicles
        return self._wanted is not None or bool(is_unheard and not self.problem)

    def change(self, **values: object) -> None:
        """It takes effect at the next start."""
        self.setup = self.setup.model_copy(update=values)
        self.session.settings.setValue(_SETTING, self.setup.model_dump_json())
        self.setup_changed.emit()

    def start(self) -> None:
        """In place of the flight that it has, whose weather goes on."""
        if self.why_not:
            self.session.notify(self.why_not, "bad")
        else:
            self._wanted = self._weather()
            self._end_the_flight()

    def stop(self) -> None:
        """The window goes back to the link that it had before."""
        self._wanted, self.problem = None, ""
        self._end_the_flight()
        if self.is_on_link and self._former_link:
            with self.session.reporting():
                self.session.listen(open_link(*self._former_link))

    def _weather(self) -> list[str]:
        rig = self._connection.station.rig if self._connection and self.is_on_link else None
        if rig and self.flown and self.flown.scenario == self.setup.scenario:
            with contextlib.suppress(LookupError, ValueError, OverflowError):
                wind = f"{rig.params['SIM_WIND_DIR']:g}/{rig.params['SIM_WIND_KT']:g}"
                level = _TURBULENCE[round(rig.params["SIM_TURBULENCE"])]
                shear = "on" if rig.params["SIM_SHEAR"] else "off"
                near_ground = [f"--shear={shear}", f"--gusts={rig.params['SIM_GUST_KT']:g}"]
                return [f"--wind={wind}", f"--turbulence={level}", *near_ground]
        return []

    def _end_the_flight(self) -> None:
        station = self._connection.station if self._connection and self.is_on_link else None
        if self._process.state() != QProcess.ProcessState.NotRunning:
            self._process.closeWriteChannel()
            self._deadline.start()
        elif station and station.rig and station.hears(station.rig) and not station.ending:
            station.rig.command(*SHUT_DOWN).then(lambda _: QTimer.singleShot(0, self, self._begin))
        else:
            self._begin()

    def _begin(self) -> None:
        session, weather, self._wanted = self.session, self._wanted, None
        if weather is None or session.catalog is None:
            return
        if session.connection and not self.is_on_link:
            former = session.connection.link
            self._former_link = (former.name, getattr(former, "baud", DEFAULT_BAUD))
        self.problem, self.flown = "", self.setup
        self.notices.clear()
        try:
            link = UdpLink("127.0.0.1", 0)
        except InputError as error:
            self.problem = str(error)
            return
        session.listen(link)
        self._connection = session.connection
        flags = [*weather, "--gcs={}:{}".format(*link.address)]
        program, *words = session.catalog.command_for(self.setup, session.stores, flags)
        self._process.start(program, words)

    def _read(self) -> None:
        while self._process.canReadLine():
            line = bytes(self._process.readLine().data()).decode(errors="replace").rstrip()
            if line and not _EVENT.match(line):
                self.notices.append(line)

    def _note_the_end(self, code: int, status: QProcess.ExitStatus) -> None:
        self._deadline.stop()
        self._read()
        said = "\n".join(self.notices)
        if "Error: " in said or code > 1 or status != QProcess.ExitStatus.NormalExit:
            cause = said.rpartition("Error: ")[2] or f"it ended with code {code}"
            self.problem = f"The simulator stopped: {cause}"
            self.notices.clear()
        self._begin()

    def _note_failure(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.problem = f"The simulator cannot start: {self._process.errorString()}"

    def _close(self) -> None:
        self._wanted = None
        self._process.closeWriteChannel()
        if not self._process.waitForFinished(_PATIENCE_MS):
            self._process.kill()
            self._process.waitForFinished()
