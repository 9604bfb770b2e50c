"""A loop's last seconds, tick by tick: target and measurement, then the output and its terms."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton

from groundstation.client.protocol.description import LoopInfo
from groundstation.client.tracking.history import Floats, Trace
from groundstation.ui import theme
from groundstation.ui.tune.charts import chart, set_range, shown_as
from groundstation.ui.widgets import Card, Label, plain_tip, row, toggle

TERM_COLOURS = {"P": theme.CAUTION, "I": theme.GOOD, "D": "#a595ff", "FF": "#c9a57c"}

_SIGNALS = {"target": ("Target", theme.TARGET), "measured": ("Measured", theme.ACCENT)}
_TERMS = {"output": ("Output", theme.TEXT)} | {t.lower(): (t, c) for t, c in TERM_COLOURS.items()}
_GAP_S = 2.0  # samples further apart are not joined
_LARGEST = 1e9
_MOST_POINTS = 2000  # of a curve; more would only slow the drawing


def _thinned(columns: dict[str, Floats]) -> dict[str, Floats]:
    """Of each run of a fast loop's ticks, the two with the extreme outputs, so that peaks stay."""
    count = len(columns["t_s"])
    run = 2 * count // _MOST_POINTS
    if count <= _MOST_POINTS:
        return columns
    firsts = np.arange(count % run, count, run)
    runs = columns["output"][firsts[0] :].reshape(-1, run)
    kept = np.unique([*(firsts + runs.argmin(axis=1)), *(firsts + runs.argmax(axis=1)), count - 1])
    return {name: values[kept] for name, values in columns.items()}


class _Strip:
    """One chart, whose scale holds still until the curves outgrow it or shrink to a third."""

    def __init__(self, curves: dict[str, tuple[str, str]], with_x_labels: bool) -> None:
        self.plot = chart(with_x_labels)
        self.curves: dict[str, pg.PlotDataItem] = {}
        self.keys: dict[str, QToolButton] = {}
        self._titles = {column: title for column, (title, _) in curves.items()}
        self.set_unit("", 1.0)
        for column, (title, colour) in curves.items():
            curve = self.curves[column] = self.plot.plot(pen=theme.pen(colour), antialias=True)
            curve.setZValue(column in ("measured", "output"))
            key = self.keys[column] = QToolButton()
            key.setCheckable(True)
            key.setChecked(True)
            key.setFont(theme.font(11, mono=True))
            key.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            key.setStyleSheet(
                f"* {{ border: none; background: none; color: {theme.FAINT}; padding: 0 }}"
                f"*:checked {{ color: {colour} }}"
            )
            key.setToolTip(plain_tip(f"Show or hide the curve of {title}"))
            key.setFixedWidth(key.fontMetrics().horizontalAdvance(title + " " * 12))
            key.toggled.connect(curve.setVisible)

    def set_unit(self, unit: str, least_span: float) -> None:
        self._unit = shown_as(unit)
        self._least_span = max(abs(least_span) * self._unit.per_si, 1e-6)
        self._scale = (0.0, 0.0, 0)

    def draw(self, t_s: Floats, columns: dict[str, Floats]) -> None:
        joined = np.append(np.diff(t_s) < _GAP_S, False)[: len(t_s)]
        shown = [np.zeros(0)]
        for column, curve in self.curves.items():
            values = columns[column] * self._unit.per_si
            curve.setData(t_s, values, connect="all" if joined[:-1].all() else joined)
            last = f"{values[-1]:z.{2 if abs(values[-1]) >= 10 else 3}f}" if len(t_s) else "–"
            self.keys[column].setText(f"━ {self._titles[column]} {last:<8}")
            shown += [values] if curve.isVisible() else []
        every = np.concatenate(shown)
        low, high = (every.min(), every.max()) if len(every) else (0.0, 0.0)
        half = 0.6 * max(high - low, self._least_span)
        bottom, top, height = self._scale
        fits = bottom < low and high < top and top - bottom < 6 * half
        if not fits or height != self.plot.height():
            self._scale = ((low + high) / 2 - half, (low + high) / 2 + half, self.plot.height())
            set_range(self.plot, "left", *self._scale[:2], self._unit.label)


class Scope(Card):
    def __init__(self) -> None:
        super().__init__()
        self.signals, self.terms = _Strip(_SIGNALS, False), _Strip(_TERMS, True)
        self.note = Label(tone="muted")
        self.hold = toggle("Hold", "Freeze the curves", lambda: None, "Ctrl+H")
        self._span_s = 1.0
        self._turns = False
        self._drawn: tuple[object, ...] | None = None
        self.heading.setMinimumWidth(46)
        self.body.setSpacing(2)
        top = row(self.heading, *self.signals.keys.values(), None, self.note, self.hold)
        self.add(top, self.signals.plot, grows=self.signals.plot)
        keys = row(*self.terms.keys.values(), None)
        keys.insertSpacing(0, 52)
        self.add(keys, self.terms.plot, grows=self.terms.plot)

    def set_loop(self, loop: LoopInfo) -> None:
        self.heading.setText(loop.name)
        self.hold.setChecked(False)
        self.signals.set_unit(loop.unit, loop.step / 4)
        self.terms.set_unit(loop.output_unit, loop.chirp[0])
        self._span_s = max(loop.chirp[3] / 2, 1.0)
        self._turns = loop.unit == "rad"
        self._drawn = None

    def draw(self, trace: Trace, now_s: float) -> None:
        """Time runs up to 0, which is now."""
        now_s = max(now_s, trace.end_s)
        state = (now_s, self.size(), [key.isChecked() for key in self.findChildren(QToolButton)])
        if self.hold.isChecked() or state == self._drawn:
            return
        if self._drawn is None or self._drawn[1] != state[1]:
            for strip in (self.signals, self.terms):
                set_range(strip.plot, "bottom", -self._span_s, 0, "s")
        self._drawn = state
        columns = _thinned(trace.since(now_s - self._span_s))
        sound = (abs(np.array(list(columns.values()))) < _LARGEST).all(axis=0)
        columns = {name: values[sound] for name, values in columns.items()}
        if self._turns and sound.any():
            unwrapped = np.unwrap(columns["measured"][::-1])[::-1]
            error = (columns["target"] - columns["measured"] + math.pi) % math.tau - math.pi
            columns |= {"measured": unwrapped, "target": unwrapped + error}
        for strip in (self.signals, self.terms):
            strip.draw(columns["t_s"] - now_s, columns)
