"""The `python` target: the firmware under CPython, in this process, behind bytes in memory."""

import tempfile
import traceback
from pathlib import Path
from typing import Any

from boards.bundler.controller_file import ControllerFile, Fitting
from boards.bundler.description import describe, store_description, vehicle_class
from boards.bundler.watchdog import Stalled, Watchdog
from boards.errors import TargetError
from firmware.autopilot import Autopilot
from firmware.controller.fitted import Fitted
from firmware.io.simulator import Simulator
from firmware.loop import Collector, Loop


class MemoryPort:
    """The firmware's end of a line that is only bytes in memory."""

    def __init__(self) -> None:
        self.received = b""
        self.sent: list[bytes] = []

    def wait(self, timeout_ms: int) -> None:
        pass

    def read(self, least: int) -> bytes:
        data, self.received = self.received, b""
        return data

    def write(self, data: bytes) -> None:
        self.sent.append(data)


class PythonTarget:
    """Answers before `write` returns, so a read never has anything to wait for."""

    patience_s = 2.0

    def __init__(
        self,
        vehicle: str = "plane",
        storage: Path | None = None,
        controller: ControllerFile | None = None,
    ) -> None:
        flown = flown_class(vehicle, controller)
        self._scratch = None
        if storage is None:
            self._scratch = tempfile.TemporaryDirectory(prefix="hilpilot-")
            storage = Path(self._scratch.name)
        store_description(storage, describe(vehicle, controller))
        self.port = port = MemoryPort()
        self.loop = Loop(flown, str(storage), Simulator(port), port, Collector())
        self._guard = (controller, Watchdog()) if controller else None

    @property
    def autopilot(self) -> Autopilot:
        return self.loop.autopilot

    def write(self, data: bytes) -> None:
        if self._guard is None:
            return self._write(data)
        controller, watchdog = self._guard
        try:
            return watchdog.call(self._write, data)
        except Stalled as stall:
            raise TargetError(controller.endless_loop(stall)) from None

    def _write(self, data: bytes) -> None:
        loop = self.loop
        self.port.received = data
        try:
            loop.turn()
            while loop.link.parser.has_more:
                loop.turn()
        except Exception:
            raise crash() from None

    def read(self, timeout_s: float) -> bytes:
        sent = self.port.sent
        if not sent:
            self._write(b"")
        data = b"".join(sent)
        sent.clear()
        return data

    def close(self) -> None:
        if self._guard:
            self._guard[1].close()
        if self._scratch:
            self._scratch.cleanup()


def flown_class(vehicle: str, controller: ControllerFile | None) -> Any:
    flown: Any = vehicle_class(vehicle)
    if controller:
        layout = Fitting(controller, flown.declarations).layout
        return Fitted(flown, layout, controller.run, controller.line_of)
    return flown


def crash() -> TargetError:
    return TargetError(f"the firmware crashed:\n{traceback.format_exc().rstrip()}")
