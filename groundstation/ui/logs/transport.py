"""The bar under every page while a log is in view."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from groundstation.client.files.text import printable
from groundstation.client.units import clock
from groundstation.ui import theme
from groundstation.ui.session import Session
from groundstation.ui.widgets import Card, Label, button, drop_down, plain_tip, row, toggle

_STEPS = 100_000
_SPEEDS = (0.25, 0.5, 1, 2, 5, 10, 30)
_NAME_PX = 240


class Transport(Card):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._sought: int | None = None
        self.name = Label("", "caution")
        self.play = toggle("Play", "Play the log, or pause it", self._toggle, "Ctrl+Space")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_STEPS)
        self.slider.setSingleStep(_STEPS // 500)
        self.slider.setPageStep(_STEPS // 20)
        self.slider.setToolTip("Drag to move through the log")
        self.slider.valueChanged.connect(self._seek_soon)
        self.time = Label(font=theme.font(12, mono=True))
        self.speed = drop_down("How fast to play", (f"{speed:g}×" for speed in _SPEEDS))
        self.speed.setCurrentIndex(_SPEEDS.index(1))
        tip = "Go back to the live link"
        self.leave = button("Close log", tip, lambda: session.show_replay(None))
        parts = (self.name, self.play, self.slider, self.time, self.speed, self.leave)
        self.add(row(*parts, spacing=10, grows=self.slider))
        self.body.setContentsMargins(10, 4, 4, 4)
        session.vehicle_changed.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        replay = self.session.replay
        self.setVisible(replay is not None)
        if replay is None:
            return
        start_s, span_s = replay.log.start_s, replay.log.end_s - replay.log.start_s
        if self._sought is not None:
            replay.seek(start_s + span_s * self._sought / _STEPS)
            self._sought = None
        replay.speed = _SPEEDS[self.speed.currentIndex()]
        name = printable(replay.name)
        self.name.setText(
            self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _NAME_PX)
        )
        self.name.setToolTip(plain_tip(name))
        self.play.setChecked(replay.playing)
        self.time.setText(f"{clock(replay.t_s)} / {clock(replay.log.end_s)}")
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(_STEPS * (replay.t_s - start_s) / (span_s or 1)))

    def _seek_soon(self, step: int) -> None:
        """At the next frame, so that a quick drag costs one seek a frame."""
        self._sought = step

    def _toggle(self) -> None:
        if replay := self.session.replay:
            replay.playing = not replay.playing
            if replay.playing and replay.t_s >= replay.log.end_s:
                replay.seek(replay.log.start_s)
