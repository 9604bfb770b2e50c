"""A live link: its station, the measure of its health, and its recording."""

import contextlib
import itertools
import time
from pathlib import Path

from groundstation.client.files.text import explaining
from groundstation.client.files.tlog import MAX_LOG_BYTES, TlogWriter
from groundstation.client.live.links import Link
from groundstation.client.protocol.framing import peek
from groundstation.client.tracking.station import Station
from groundstation.errors import InputError

_MEASURE_S = 1.0
_LATE = 200  # a sequence number this far ahead is one that came late or twice


class Recorder:
    """Writes a new log in `folder` from the first frame on. A failure ends it, with a `problem`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path: Path | None = None
        self.problem = ""
        self.size = 0
        self._writer: TlogWriter | None = None

    def write(self, frames: list[bytes], flush: bool = False) -> None:
        if self.problem or not (frames or self._writer):
            return
        try:
            writer = self._writer or self._begin()
            time_us = time.time_ns() // 1000
            for frame in frames:
                writer.write(time_us, frame)
                self.size += 8 + len(frame)
            if flush:
                writer.flush()
        except InputError as error:
            self.problem = f"Not recording: {error}"
            self.close()

    def close(self) -> None:
        if self._writer:
            with contextlib.suppress(InputError):
                self._writer.close()
        self._writer, self.size = None, 0

    def _begin(self) -> TlogWriter:
        stem = time.strftime("%Y-%m-%d_%H-%M-%S")
        with explaining("write in", self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            for number in itertools.count(1):
                path = self.folder / (f"{stem}_{number}.tlog" if number > 1 else f"{stem}.tlog")
                with contextlib.suppress(FileExistsError):
                    path.touch(exist_ok=False)
                    break
        self.path, self._writer = path, TlogWriter(path)
        return self._writer


class Connection:
    """Call `pump` often."""

    def __init__(self, link: Link, logs: Path) -> None:
        self.link = link
        self.station = Station(self._send)
        self.recorder = Recorder(logs)
        self.frames_per_s = 0.0
        self.loss = 0.0
        """The share of frames lost lately, by their sequence numbers."""
        self._sequences: dict[tuple[int, int], int] = {}
        self._frames = self._lost = 0
        self._measured_s: float | None = None

    def pump(self, now_s: float) -> None:
        frames = self.link.read()
        self.recorder.write(frames)
        self.station.now_s = now_s
        for frame in frames:
            self._count(frame)
            self.station.receive(frame)
        self.station.poll(now_s)
        if self._measured_s is None:
            self._measured_s = now_s
        elif now_s - self._measured_s >= _MEASURE_S:
            self._measure(now_s - self._measured_s)
            self._measured_s = now_s
            self._keep_the_log_whole()

    def close(self) -> None:
        self.link.close()
        self.recorder.close()

    def _send(self, frame: bytes) -> None:
        self.link.write(frame)
        self.recorder.write([frame])

    def _count(self, frame: bytes) -> None:
        sender, sequence = peek(frame)[1:3], frame[4 if frame[0] == 0xFD else 2]
        gap = (sequence - self._sequences.get(sender, sequence - 1) - 1) % 256
        self._sequences[sender] = sequence
        self._frames += 1
        self._lost += gap if gap < _LATE else 0

    def _measure(self, span_s: float) -> None:
        self.frames_per_s = self._frames / span_s
        if self._frames:
            self.loss += (self._lost / (self._lost + self._frames) - self.loss) / 2
        else:
            self._sequences.clear()
        self._frames = self._lost = 0

    def _keep_the_log_whole(self) -> None:
        """Flush it, and begin another long before it is too large to open."""
        self.recorder.write([], flush=True)
        if self.recorder.size > MAX_LOG_BYTES // 2:
            self.recorder.close()
            for vehicle in self.station.everyone():
                vehicle.fetch_all()
