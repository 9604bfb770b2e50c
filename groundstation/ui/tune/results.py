"""What the last test showed, over the try before it."""

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from groundstation.tuning.experiment import ChirpResult, StepResult
from groundstation.tuning.frequency import FrequencyResponse
from groundstation.tuning.stability import MIN_COHERENCE, Margin
from groundstation.tuning.step import SETTLING_BAND, Figure
from groundstation.ui import theme
from groundstation.ui.tune.charts import chart, set_range
from groundstation.ui.widgets import Card, Label, Note, column, plain_tip, row

# A margin is good from the first figure on, and bad below the second.
_PHASE_DEG, _GAIN_DB = (45, 30), (6, 3)
_TONES = ("good", "caution", "bad")
_EARLIER = theme.MUTED


def margin_tones(result: ChirpResult) -> tuple[str, str, str]:
    """Of the phase margin, the gain margin, and the margin to a fall in gain."""
    found = result.margins
    phase, rise, fall = (
        "" if margin.value is None else _TONES[sum(margin.value < limit for limit in limits)]
        for margin, limits in (
            (found.phase_deg, _PHASE_DEG),
            (found.gain_db, _GAIN_DB),
            (found.gain_reduction_db, _GAIN_DB),
        )
    )
    return phase, rise, fall


class Tile(QWidget):
    """A figure in large type, or the reason why there is none."""

    def __init__(self, title: str, pattern: str, tip: str) -> None:
        super().__init__()
        self._pattern = pattern
        self.value, self.earlier = Label(font=theme.font(26, bold=True)), Label()
        self.detail = Note(wrap=True, font=theme.font(11))
        self.setToolTip(plain_tip(tip))
        figures = row(self.value, None, self.earlier)
        self.setLayout(column(Label(title, "muted"), figures, self.detail, spacing=0))

    def show_figures(self, tries: Sequence[Figure | Margin], tone: str = "") -> None:
        """The latest comes last."""
        now = tries[-1] if tries else Figure()
        before = tries[-2].value if len(tries) > 1 else None
        known = now.value is not None
        self.value.say(
            self._pattern.format(now.value) if known else "–", tone if known else "muted"
        )
        self.earlier.say("" if before is None else "was " + self._pattern.format(before), "muted")
        detail = now.reason
        if isinstance(now, Margin) and now.uncertainty is not None:
            detail = f"± {max(now.uncertainty, 0.1):.1f} at {now.frequency_hz:.3g} Hz"
        self.detail.say(detail, "muted" if known else "caution")


class _ResultCard(Card):
    def __init__(self, title: str, hint: str, tiles: Sequence[Tile]) -> None:
        super().__init__()
        self._hint = hint
        self.heading.setText(title)
        self.latest, self.earlier, self.caution = Label(), Label(), Label(wrap=True)
        for key, colour in ((self.latest, theme.ACCENT), (self.earlier, _EARLIER)):
            key.setFont(theme.font(11, mono=True))
            key.setStyleSheet(f"color: {colour}")
            key.setMinimumWidth(1)
        self.charts = column(spacing=4)
        figures = QWidget()
        figures.setFixedWidth(210)
        listed = column(*tiles, self.caution, None, spacing=14 if len(tiles) < 4 else 4)
        listed.setContentsMargins(8, 0, 0, 0)
        figures.setLayout(listed)
        both = row(self.charts, figures, grows=self.charts)
        self.add(row(self.heading, self.latest, self.earlier, None, spacing=18), both, grows=both)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._draw()

    def _draw(self) -> None:
        raise NotImplementedError

    def _caption(self, tries: Sequence[StepResult | ChirpResult]) -> None:
        keys = ["━ " + "  ".join(f"{t} {g:.3g}" for t, g in each.gains.items()) for each in tries]
        self.latest.setText(keys[-1] if keys else "")
        self.earlier.setText(keys[-2] if len(keys) > 1 else "")
        cautions = "\n".join(tries[-1].cautions) if tries else self._hint
        self.caution.say(cautions, "caution" if tries else "muted")


class StepCard(_ResultCard):
    def __init__(self) -> None:
        self.tiles = {
            "rise_time_s": Tile("Rise time", "{:.2f} s", "From 10% to 90% of the way"),
            "overshoot_pct": Tile("Overshoot", "{:.0f}%", "Past the target"),
            "settling_time_s": Tile(
                "Settling time", "{:.2f} s", "Until it stays within 5% of the target"
            ),
            "steady_error_pct": Tile(
                "Steady error", "{:z.0f}%", "The target less where it came to rest"
            ),
        }
        hint = "Run a step. Then change a gain and run another: the two are overlaid."
        super().__init__("STEP RESPONSE", hint, list(self.tiles.values()))
        self.plot = chart()
        self.charts.addWidget(self.plot)
        self._tries: Sequence[StepResult] = []

    def show_tries(self, tries: Sequence[StepResult]) -> None:
        self._tries = tries
        self._caption(tries)
        for name, tile in self.tiles.items():
            tile.show_figures([getattr(each.response, name) for each in tries])
        self._draw()

    def _draw(self) -> None:
        plot, steps = self.plot, [each.response for each in self._tries]
        plot.clear()
        band = (100 * (1 - SETTLING_BAND), 100 * (1 + SETTLING_BAND))
        shade = theme.colour(theme.GOOD, 22)
        plot.addItem(pg.LinearRegionItem(band, "horizontal", shade, pg.mkPen(None), movable=False))
        if steps:
            target = theme.pen(theme.TARGET, dashed=True)
            plot.plot(steps[-1].t_s, 100 * steps[-1].target, pen=target)
        for step in steps:
            pen = theme.pen(theme.ACCENT, 2) if step is steps[-1] else theme.pen(_EARLIER)
            plot.plot(step.t_s, 100 * step.response, pen=pen, antialias=True)
        curves = 100 * np.concatenate([[0, 1.1], *(step.response for step in steps)])
        times = np.array([(step.t_s[0], step.t_s[-1]) for step in steps] or [(-0.5, 5)])
        set_range(plot, "left", curves.min() - 8, curves.max() + 8, "%")
        set_range(plot, "bottom", times.min(), times.max(), "s")


class BodeCard(_ResultCard):
    def __init__(self) -> None:
        self.tiles = {
            "phase_deg": Tile("Phase margin", "{:.0f}°", "The lag that the loop could still take"),
            "gain_db": Tile("Gain margin", "{:.1f} dB", "How far all its gains could rise"),
            "gain_reduction_db": Tile(
                "Downward gain margin", "{:.1f} dB", "How far they could fall"
            ),
        }
        hint = "Run a chirp to measure the margins. Aim for 45° and 6 dB or more."
        super().__init__("OPEN LOOP", hint, list(self.tiles.values()))
        self.gain, self.phase, self.coherence = chart(False), chart(False), chart()
        for plot, share in ((self.gain, 5), (self.phase, 5), (self.coherence, 3)):
            self.charts.addWidget(plot, share)
        self._tries: Sequence[ChirpResult] = []
        self._band_hz = (0.1, 10.0)

    def show_tries(self, tries: Sequence[ChirpResult], band_hz: tuple[float, float]) -> None:
        """`band_hz` is for the axis while there is nothing to draw."""
        self._tries, self._band_hz = tries, band_hz
        self._caption(tries)
        tones = margin_tones(tries[-1]) if tries else ("", "", "")
        for (name, tile), tone in zip(self.tiles.items(), tones, strict=True):
            tile.show_figures([getattr(each.margins, name) for each in tries], tone)
        self.tiles["gain_reduction_db"].setVisible(bool(tones[2]))
        self._draw()

    def _draw(self) -> None:
        bodes = [each.response for each in self._tries]
        ends = np.array([tuple(bode.frequency_hz[[0, -1]]) for bode in bodes] or [self._band_hz])
        low, high = np.log10([max(ends.min(), 1e-4), max(ends.max(), 2e-4)])
        rounds = [
            m * 10.0**e for e in range(math.floor(low), math.ceil(high) + 1) for m in (1, 2, 5)
        ]
        charts = (
            (self.gain, "Gain", "gain_db", 0.0, 10.0, "dB"),
            (self.phase, "Phase", "phase_deg", -180.0, 45.0, "°"),
            (self.coherence, "Coherence", "coherence", MIN_COHERENCE, 0.0, ""),
        )
        for plot, title, name, level, room, unit in charts:
            plot.clear()
            plot.getAxis("bottom").setTicks([[(math.log10(hz), f"{hz:g} Hz") for hz in rounds]])
            plot.setXRange(low, high, padding=0.01)
            plot.addLine(y=level, pen=theme.pen(theme.FAINT, dashed=True))
            sound = [[level - room, level + room]]
            for bode in bodes:
                sound.append(self._curve(plot, bode, name, bode is bodes[-1]))
            every = np.concatenate(sound)
            bottom, top = (every.min() - room / 3, every.max() + room / 3) if room else (-0.05, 1.1)
            set_range(plot, "left", bottom, top, unit)
            _write(plot, low, bottom, title, theme.MUTED, (0, 1))
        if bodes:
            self._mark(self._tries[-1])

    def _curve(
        self, plot: pg.PlotWidget, bode: FrequencyResponse, name: str, latest: bool
    ) -> list[float]:
        """Faint where the coherence is too low to trust it. Returns the values that are sound."""
        x, y = np.log10(bode.frequency_hz), getattr(bode, name)
        sound = (bode.coherence >= MIN_COHERENCE) & np.isfinite(y)
        colour = theme.ACCENT if latest else _EARLIER
        plot.plot(x, y, pen=theme.pen(colour, alpha=70), antialias=True)
        joined = sound & np.append(sound[1:], False)
        plot.plot(x, y, pen=theme.pen(colour, 1 + latest), connect=joined, antialias=True)
        return list(y[sound])

    def _mark(self, result: ChirpResult) -> None:
        """Each margin as a bar from the curve to the line that it must not reach."""
        phase_tone, *gain_tones = margin_tones(result)
        found, bode = result.margins, result.response
        marks = (
            (found.phase_deg, self.phase, bode.phase_deg, -1, phase_tone),
            (found.gain_db, self.gain, bode.gain_db, 1, gain_tones[0]),
            (found.gain_reduction_db, self.gain, bode.gain_db, -1, gain_tones[1]),
        )
        for margin, plot, curve, sign, tone in marks:
            if margin.value is not None and margin.frequency_hz:
                x, colour = math.log10(margin.frequency_hz), getattr(theme, tone.upper())
                y = float(np.interp(margin.frequency_hz, bode.frequency_hz, curve))
                for each in (self.gain, self.phase, self.coherence):
                    each.addLine(x=x, pen=theme.pen(colour, alpha=90, dashed=True))
                plot.plot([x, x], [y, y + sign * margin.value], pen=theme.pen(colour, 3))


def _write(
    plot: pg.PlotWidget, x: float, y: float, text: str, colour: str, anchor: tuple[float, float]
) -> None:
    label = pg.TextItem(text, colour, anchor=anchor)
    label.setFont(theme.font(10))
    label.setPos(x, y)
    plot.addItem(label)
