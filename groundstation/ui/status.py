"""The status bar: the last notice, the sensors, the board's load, the link and the recording."""

import time

from PySide6.QtWidgets import QSizePolicy, QWidget

from groundstation.client.files.text import printable
from groundstation.client.tracking.situation import sensor_health
from groundstation.client.tracking.station import FLIGHT_OVER
from groundstation.ui import theme
from groundstation.ui.session import Session
from groundstation.ui.widgets import Label, Note, plain_tip, row

_NOTICE_S = 12.0
_LOSSY = 0.05


class Banner(Note):
    """A line over every page, while something holds that changes what they all mean."""

    def __init__(self, session: Session) -> None:
        super().__init__(wrap=True, font=theme.font(13, bold=True))
        self.session = session
        self.setContentsMargins(6, 2, 6, 2)

    def refresh(self) -> None:
        session, station, vehicle = self.session, self.session.station, self.session.vehicle
        text, tone = "", "caution"
        if session.connection and not session.replay and session.connection.link.problem:
            text, tone = session.connection.link.problem, "bad"
        elif station.ending:
            text, tone = FLIGHT_OVER + station.ending, "bad" if station.alarm == "CRASHED" else ""
        elif vehicle.is_live:
            text = vehicle.why_read_only
        self.say(printable(text), tone)


class StatusBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.notice, self.load, self.link, self.recording = Label(), Label(), Label(), Label()
        self.unstored = Note(font=theme.font(11))
        self.sensors: dict[str, Label] = {}
        self._sensor_row = row(spacing=7)
        self._noticed_s = 0.0
        self.notice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        parts = (self.notice, self.unstored, self._sensor_row, self.load, self.link, self.recording)
        layout = row(*parts, spacing=18, grows=self.notice)
        layout.setContentsMargins(4, 0, 4, 3)
        self.setLayout(layout)
        self.setMinimumWidth(400)
        for label in (self.load, self.link, self.recording):
            label.setFont(theme.font(11))
        session.notified.connect(self.show_notice)

    def show_notice(self, text: str, tone: str) -> None:
        self.notice.say(printable(text), tone)
        self.notice.setToolTip(plain_tip(printable(text)))
        self._noticed_s = time.monotonic()

    def refresh(self) -> None:
        if time.monotonic() > self._noticed_s + _NOTICE_S:
            self.notice.clear()
        self._show_unstored()
        self._show_sensors()
        self._show_load()
        self._show_link()

    def _show_unstored(self) -> None:
        names = sorted(self.session.vehicle.unstored)
        self.unstored.say(f"{len(names)} not stored yet" if names else "", "caution")
        tip = f"Lost if the power goes before it is disarmed:\n{printable(', '.join(names))}"
        self.unstored.setToolTip(plain_tip(tip))

    def _show_sensors(self) -> None:
        health = sensor_health(self.session.vehicle)
        if list(health) != list(self.sensors):
            for label in self.sensors.values():
                label.setParent(None)
            self.sensors = {name: Label(font=theme.font(10, bold=True)) for name in health}
            for label in self.sensors.values():
                label.setToolTip("Green while the vehicle trusts this sensor")
                self._sensor_row.addWidget(label)
        good = "muted" if self.session.station.alarm else "good"
        for name, healthy in health.items():
            self.sensors[name].say("✕ " * (not healthy) + name.upper(), good if healthy else "bad")

    def _show_load(self) -> None:
        load, status = self.session.vehicle.load, self.session.vehicle.latest("SYS_STATUS")
        if load is None:
            self.load.say(f"Load {status.load / 10:.0f}%" if status else "", "muted")
            self.load.setToolTip("")
            return
        parts = [f"Tick {load.tick_mean_ms:.1f} ms, worst {load.tick_worst_ms:.1f}"]
        if load.overruns:
            parts.append(f"{load.overruns} late")
        if load.collection_worst_ms is not None:
            parts.append(f"collection {load.collection_worst_ms:.1f} ms")
        if load.heap_free_min is not None:
            parts.append(f"{load.heap_free_min / 1024:.0f} KB free")
        self.load.say(" · ".join(parts), "caution" if load.overruns else "muted")
        self.load.setToolTip("The firmware's own measure. A tick is late if the next one was due")

    def _show_link(self) -> None:
        connection = self.session.connection
        if connection is None:
            self.link.say("No link", "muted")
            return
        station, link, recorder = connection.station, connection.link, connection.recorder
        if link.problem:
            self.link.say("Link fault", "bad")
        elif not station.vehicles:
            self.link.say(f"Listening on {printable(link.name)}", "muted")
        elif station.ending:
            self.link.say("Flight over", "muted")
        elif not station.hears(station.selected):
            self.link.say(f"Silent for {station.now_s - station.selected.heard_s:.0f} s", "bad")
        else:
            text = f"Link {connection.frames_per_s:.0f}/s, {connection.loss:.0%} lost"
            self.link.say(text, "caution" if connection.loss > _LOSSY else "muted")
        self.link.setToolTip(plain_tip(f"{link.name}: messages a second, and the share lost"))
        if recorder.problem:
            self.recording.say("Not recording", "bad")
        else:
            self.recording.say("● Recording" if recorder.path else "", "muted")
        self.recording.setToolTip(plain_tip(recorder.problem or str(recorder.path or "")))
