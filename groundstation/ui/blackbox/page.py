"""The Blackbox page: every tick's gyro, loops and outputs, live, from the ring or from a file."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QProgressBar, QSizePolicy

from firmware.link import wire
from groundstation.client.blackbox import Recording
from groundstation.client.commanding.transfers import BlackboxDownload
from groundstation.client.files.text import printable
from groundstation.client.files.ulog import read_ulog, write_ulog
from groundstation.client.logs.blackbox import logged_blackbox
from groundstation.ui.blackbox.charts import Spectra, Traces
from groundstation.ui.blackbox.picker import TracePicker
from groundstation.ui.file_dialogs import FileDialogs
from groundstation.ui.page import Page
from groundstation.ui.session import Session
from groundstation.ui.widgets import Card, Label, button, row, toggle

_MODE = "BBOX_MODE"
_RING_ONLY = 1
_LIVE_RECORDS = 4000
_LIVE_SPAN_S = 10.0
_FRAMES_A_PLOT = 4


class BlackboxPage(Page):
    title = "Blackbox"
    tip = "Every tick's gyro, targets, PID terms and outputs, and their noise spectrum"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.recording = Recording()
        self._source = ""
        """What is in view, or empty while that is the stream as it comes."""
        self._pool = ThreadPoolExecutor(1)
        self._job: tuple[Future[Recording], str] | None = None
        self._download: BlackboxDownload | None = None
        self._vehicle: object = None
        self._frames, self._heard, self._zero_s = 0, -1, 0.0
        self._analysed: object = None
        tip = f"Have the vehicle send every tick while it is armed: {_MODE} 2"
        self.stream = toggle("Stream", tip, self._toggle_stream, tone="primary")
        self.freeze = toggle("Freeze", "Stop following, to look at all that has come", self._freeze)
        tip = "Read the last seconds before it was disarmed, from the board's memory"
        self.ring = button("Download ring", tip, self._download_ring)
        files = FileDialogs(self, "Blackbox", [".ulg"])
        self.load = files.open_button("Open a ULog, ours or PX4's", self.open_file)
        self.save = files.save_button("Save it as a ULog", self.save_file)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedHeight(6)
        self.state = Label("", "muted")
        self.state.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.picker, self.traces, self.spectra = TracePicker(session), Traces(), Spectra()
        self.picker.changed.connect(self._plot)

        sources = (row(self.stream, self.freeze), row(self.ring, self.load, self.save))
        side = Card("Source").add(*sources, self.progress, self.picker, grows=self.picker)
        traces = Card().add(self.state, self.traces, grows=self.traces)
        spectra = Card("Spectrum of the stretch in view").add(self.spectra, grows=self.spectra)
        charts = self.splitter("charts", {traces: 410, spectra: 270}, vertical=True)
        self.setLayout(row(self.splitter("whole", {side: 290, charts: 1060})))

    @property
    def busy(self) -> bool:
        return bool(self._job or self._download)

    def refresh(self) -> None:
        vehicle, replay = self.session.vehicle, self.session.replay
        if vehicle is not self._vehicle:
            self._vehicle, self._job, self._download = vehicle, None, None
            self._follow()
            if replay:
                self._read(partial(logged_blackbox, replay.log, vehicle.system_id), replay.name)
        self._finish_reading()
        self._frames += 1
        if not (self._source or replay) and self._frames % _FRAMES_A_PLOT == 0:
            self._show_stream()
        if self._frames % (2 * _FRAMES_A_PLOT) == 2:
            self._analyse()
        can_ask = _MODE in vehicle.params and not vehicle.read_only
        self.stream.setEnabled(can_ask)
        self.stream.setChecked(vehicle.params.get(_MODE) == wire.BLACKBOX_STREAM)
        self.freeze.setEnabled(not replay and bool(self._source or self.recording.topics))
        self.freeze.setChecked(bool(self._source))
        self.ring.setEnabled(can_ask and not self._download)
        self.save.setEnabled(bool(self.recording.topics))
        self.progress.setVisible(self._download is not None)
        self.progress.setValue(round(100 * self._download.progress) if self._download else 0)
        self.state.setText(self._about())

    def open_file(self, path: Path) -> None:
        self._read(partial(read_ulog, path), path.name)

    def save_file(self, path: Path) -> None:
        with self.session.reporting():
            write_ulog(path, self.recording if self._source else self._all_streamed())
            self.session.notify(f"Saved to {path}", "good")

    def _about(self) -> str:
        if self._job:
            return f"Reading {printable(self._job[1])}…"
        if times := [topic.t_s for topic in self.recording.topics.values() if len(topic.t_s)]:
            t_s = max(times, key=len)
            span_s = float(t_s[-1] - t_s[0])
            rate = f" at {(len(t_s) - 1) / span_s:.0f} Hz" if span_s > 0 else ""
            return f"{printable(self._source) or 'Live'}: {span_s:.1f} s{rate}"
        if self._source:
            return f"{printable(self._source)} holds no records. They are made only while armed."
        if self.stream.isChecked():
            return "Streaming: records come while the vehicle is armed."
        return "Stream the blackbox, download the ring that the vehicle keeps, or open a ULog."

    def _follow(self) -> None:
        self._source, self._heard = "", -1
        self._show(Recording())

    def _hold(self, recording: Recording, source: str) -> None:
        self._source = source
        self._show(recording)
        times = [topic.t_s for topic in recording.topics.values() if len(topic.t_s)]
        if times:
            self.traces.show_span(min(t[0] for t in times), max(t[-1] for t in times))

    def _show(self, recording: Recording, zero_s: float = 0.0) -> None:
        self.recording, self._zero_s = recording, zero_s
        self.picker.list_traces(recording)
        self._plot()

    def _show_stream(self) -> None:
        """Time runs up to zero, so that the axes hold still."""
        vehicle = self.session.vehicle
        if vehicle.blackbox.count != self._heard:
            self._heard = vehicle.blackbox.count
            recording = vehicle.blackbox.recording(vehicle.description, _LIVE_RECORDS)
            t_s = recording.topics["status"].t_s if recording.topics else [0.0]
            self._show(recording, t_s[-1])
            is_full = len(t_s) == _LIVE_RECORDS
            span_s = min(round(t_s[-1] - t_s[0], 1), _LIVE_SPAN_S) if is_full else _LIVE_SPAN_S
            self.traces.show_span(-span_s, 0)

    def _plot(self) -> None:
        self.traces.show_traces(self.recording, self.picker.chosen(), self._zero_s)
        self._analysed = None

    def _analyse(self) -> None:
        start_s, end_s = (t_s + self._zero_s for t_s in self.traces.span_s)
        if (start_s, end_s) != self._analysed:
            self._analysed = (start_s, end_s)
            self.spectra.show_spectra(self.recording, self.picker.chosen(), (start_s, end_s))

    def _read(self, read: Callable[[], Recording], name: str) -> None:
        """On another thread, so that the window goes on drawing."""
        self._job = (self._pool.submit(read), name)

    def _finish_reading(self) -> None:
        if self._job and self._job[0].done():
            (job, name), self._job = self._job, None
            with self.session.reporting():
                self._hold(job.result(), name)
        if self._download and self._download.done:
            download, self._download = self._download, None
            if not download.error:
                self._hold(download.recording, "The vehicle's ring")

    def _all_streamed(self) -> Recording:
        vehicle = self.session.vehicle
        recording = vehicle.blackbox.recording(vehicle.description)
        recording.params = dict(vehicle.params)
        return recording

    def _toggle_stream(self) -> None:
        vehicle = self.session.vehicle
        is_on = vehicle.params.get(_MODE) == wire.BLACKBOX_STREAM
        self.session.ask(vehicle.set_param(_MODE, _RING_ONLY if is_on else wire.BLACKBOX_STREAM))
        if not is_on:
            self._follow()

    def _freeze(self) -> None:
        if self._source:
            self._follow()
        else:
            self._hold(self._all_streamed(), "The stream, frozen")

    def _download_ring(self) -> None:
        self._download = self.session.ask(self.session.vehicle.download_blackbox())
