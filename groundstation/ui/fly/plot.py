"""A live plot of one loop, of a few readouts, or of the attitude or altitude."""

import math

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from groundstation.client.units import DEGREES, Unit
from groundstation.ui import theme
from groundstation.ui.session import Session
from groundstation.ui.strip import Strip
from groundstation.ui.vehicles.kind import Chart, kind_of
from groundstation.ui.widgets import Card, Label, Note, drop_down, row

_SPAN_S = 60
_CHART_SPAN_S = 20
_ALWAYS = ("altitude", "pitch", "roll")


class LivePlot(Card):
    def __init__(self, session: Session, key: str, first_choice: tuple[str, ...] | int) -> None:
        """It shows the choice kept under the setting `key`, or the first of these that exists.

        A number stands for that one of the choices of the vehicle's kind.
        """
        super().__init__()
        self.session = session
        self._key, self._first_choice = key, first_choice
        self._charts: dict[str, Chart] = {}
        tip = "What to plot. Of a loop, the measurement is cyan and the target magenta"
        self.choice = drop_down(tip)
        self.choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.choice.setMinimumWidth(90)  # it gives way before the figure does
        self.choice.textActivated.connect(lambda text: session.settings.setValue(self._kept, text))
        self.figure = Label(font=theme.font(12, mono=True))
        self.strip = Strip(_SPAN_S, (theme.ACCENT, theme.TARGET))
        self.chart = Strip(_CHART_SPAN_S, theme.SERIES[:3])
        self.legend = [Note() for _ in self.chart.curves]
        for label, colour in zip(self.legend, theme.SERIES, strict=False):
            label.setStyleSheet(f"color: {colour}; font-size: 11px")
        self.body.setContentsMargins(6, 6, 8, 2)
        self.body.setSpacing(2)
        self.body.addLayout(row(self.choice, None, self.figure, *self.legend))
        self.body.addWidget(self.strip, 1)
        self.body.addWidget(self.chart, 1)
        self.choice.currentTextChanged.connect(self._lay_out)
        session.vehicle_changed.connect(self._list_choices)

    @property
    def _kept(self) -> str:
        return f"{self._key}_{kind_of(self.session.vehicle).name}"

    def refresh(self) -> None:
        vehicle, units, name = self.session.vehicle, self.session.units, self.choice.currentText()
        if name in self._charts:
            return self._show_chart(self._charts[name])
        loop = next((each for each in vehicle.description.loops if each.name == name), None)
        if loop:
            rows = vehicle.loop_history(name).since(vehicle.t_s - _SPAN_S)
            curves = [rows["measured"], rows["target"]]
            unit = units.declared(name, loop.unit)
            if loop.unit.startswith("rad"):
                unit = Unit(loop.unit.replace("rad", "°"), math.degrees(1))
                curves = [np.unwrap(curve) for curve in curves] if loop.unit == "rad" else curves
        else:
            is_place = name not in vehicle.history.attitude.columns
            trace = vehicle.history.position if is_place else vehicle.history.attitude
            rows = trace.since(vehicle.t_s - _SPAN_S)
            curves = [rows["altitude" if is_place else name]]
            unit = units.length if is_place else DEGREES
        age_s = rows["t_s"] - vehicle.t_s
        self.strip.show_curves(age_s, [curve * unit.per_si for curve in curves], 2 * unit.step)
        is_fresh = len(age_s) and age_s[-1] > -2
        self.figure.say(*((unit.text(curves[0][-1]), "") if is_fresh else ("not in use", "muted")))
        return None

    def _show_chart(self, chart: Chart) -> None:
        vehicle = self.session.vehicle
        rows = vehicle.history.readouts.since(vehicle.t_s - _CHART_SPAN_S)
        curves = [rows[name] * chart.unit.per_si for name in chart.readouts]
        self.chart.show_curves(rows["t_s"] - vehicle.t_s, curves, 2 * chart.unit.step)

    def _lay_out(self) -> None:
        chart = self._charts.get(self.choice.currentText())
        captions = [*(chart.readouts.values() if chart else ()), "", "", ""]
        for label, caption in zip(self.legend, captions, strict=False):
            label.say(caption)
        self.chart.setVisible(chart is not None)
        for widget in (self.strip, self.figure):
            widget.setVisible(chart is None)

    def _list_choices(self) -> None:
        vehicle, settings, first = self.session.vehicle, self.session.settings, self._first_choice
        kind, reported = kind_of(vehicle), set(vehicle.history.readouts.columns)
        self._charts = {c.name: c for c in kind.charts if reported >= set(c.readouts)}
        names = [*self._charts, *(loop.name for loop in vehicle.description.loops), *_ALWAYS]
        if isinstance(first, int):
            first = (kind.plotted[first], ("pitch", "altitude")[first])
        wanted = (str(settings.value(self._kept, settings.value(self._key))), *first)
        self.choice.clear()
        self.choice.addItems(names)
        self.choice.setCurrentText(next(name for name in wanted if name in names))
