"""The `python` target: the firmware under CPython, in this process, behind bytes in memory."""

import tempfile
import time
import traceback
from pathlib import Path
from typing import Any

from boards.bundler.controller_file import ControllerFile, Fitting
from boards.bundler.description import describe, vehicle_class
from boards.bundler.watchdog import Stalled, Watchdog
from boards.errors import SetupError, TargetError
from firmware.autopilot import Autopilot
from firmware.controller.fitted import Fitted
from firmware.link import wire


class PythonTarget:
    """Answers before `write` returns, so a read never has anything to wait for."""

    patience_s = 2.0

    def __init__(
        self,
        vehicle: str = "plane",
        storage: Path | None = None,
        controller: ControllerFile | None = None,
    ) -> None:
        flown: Any = vehicle_class(vehicle)
        if controller:
            layout = Fitting(controller, flown.declarations).layout
            flown = Fitted(flown, layout, controller.run, controller.line_of)
        self._scratch = None
        if storage is None:
            self._scratch = tempfile.TemporaryDirectory(prefix="hilpilot-")
            storage = Path(self._scratch.name)
        try:
            storage.mkdir(parents=True, exist_ok=True)
            (storage / wire.DESCRIPTION_FILE).write_bytes(describe(vehicle, controller))
        except OSError as error:
            raise SetupError(f"{storage}: cannot store there: {error.strerror}") from None
        self._sent: list[bytes] = []
        self._idle_at = time.monotonic()
        self.autopilot = Autopilot(flown, str(storage), self._sent.append)
        self._guard = (controller, Watchdog()) if controller else None

    def write(self, data: bytes) -> None:
        if self._guard is None:
            return self._write(data)
        controller, watchdog = self._guard
        try:
            return watchdog.call(self._write, data)
        except Stalled as stall:
            raise TargetError(controller.endless_loop(stall)) from None

    def _write(self, data: bytes) -> None:
        link = self.autopilot.link
        link.dt = 0.0
        started = time.perf_counter_ns()
        try:
            link.receive(data)
        except Exception:
            raise _crash() from None
        if link.dt:
            self.autopilot.load.record((time.perf_counter_ns() - started) // 1000)

    def read(self, timeout_s: float) -> bytes:
        if not self._sent:
            now = time.monotonic()
            try:
                self.autopilot.link.idle(min(now - self._idle_at, 1.0))
            except Exception:
                raise _crash() from None
            self._idle_at = now
        data = b"".join(self._sent)
        self._sent.clear()
        return data

    def close(self) -> None:
        if self._guard:
            self._guard[1].close()
        if self._scratch:
            self._scratch.cleanup()


def _crash() -> TargetError:
    return TargetError(f"the firmware crashed:\n{traceback.format_exc().rstrip()}")
