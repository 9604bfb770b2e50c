"""Opens logs on another thread, so that the window goes on drawing."""

from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from groundstation.client.logs.opening import open_replay
from groundstation.client.logs.replay import Replay
from groundstation.ui.session import Session


class Opener(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.progress = 0.0
        self._pool = ThreadPoolExecutor(1)
        self._job: Future[Replay] | None = None
        self._wanted: Path | None = None
        self._timer = QTimer(self, interval=15)
        self._timer.timeout.connect(self._look)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def open(self, path: Path) -> None:
        """It takes the place of any that is still opening."""
        self._wanted, self.progress = path, 0.0
        self._job = self._pool.submit(self._read, path)
        self._timer.start()

    def cancel(self) -> None:
        self._wanted = self._job = None
        self._timer.stop()

    def _read(self, path: Path) -> Replay:
        def report(share: float) -> None:
            if path is not self._wanted:
                raise CancelledError
            self.progress = share

        return open_replay(path, report)

    def _look(self) -> None:
        job = self._job
        if job and job.done():
            self.cancel()
            with self.session.reporting():
                self.session.show_replay(job.result())
