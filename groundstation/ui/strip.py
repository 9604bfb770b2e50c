"""A strip chart: the last stretch of a value, beside what it should be."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pyqtgraph as pg

from groundstation.client.tracking.history import Floats
from groundstation.client.units import round_step
from groundstation.ui import theme

_GAP_S = 2.5  # no line is drawn across a longer silence


class Strip(pg.PlotWidget):  # type: ignore[misc]
    """Time runs up to zero at the right edge, so the axes hold still and need no repainting."""

    def __init__(self, span_s: float, colours: Sequence[str]) -> None:
        super().__init__()
        self.span_s = span_s
        self._range = (0.0, 0.0)
        plot = self.getPlotItem()
        plot.setMenuEnabled(False)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.disableAutoRange()
        plot.setXRange(-span_s, 0, padding=0.02)
        for side in ("left", "bottom"):
            axis = plot.getAxis(side)
            axis.setStyle(tickFont=theme.font(10), maxTickLevel=0, tickAlpha=255)
            axis.setPen(theme.pen(theme.RAISED))
            axis.setZValue(-1000)  # the grid goes under the curves
            axis.setTextPen(theme.pen(theme.MUTED))
        plot.showGrid(y=True)
        plot.getAxis("left").setWidth(38)
        ticks = [(t, f"{t:.0f} s") for t in np.linspace(-span_s, 0, 5)[1:-1]]
        plot.getAxis("bottom").setTicks([ticks])
        self.curves = [pg.PlotCurveItem(pen=theme.pen(c), antialias=True) for c in colours]
        for curve in reversed(self.curves):
            plot.addItem(curve)
        self.setMinimumSize(120, 60)

    def show_curves(self, age_s: Floats, curves: list[Floats], least_span: float) -> None:
        """`age_s` is negative. A flat curve is given `least_span`, so that noise looks small."""
        joined = np.append(np.diff(age_s) < _GAP_S, False)[: len(age_s)]
        sound = [np.where(np.abs(values) < 1e9, values, np.nan) for values in curves]
        for curve, values in zip_longest(self.curves, sound):
            if values is None:
                curve.clear()
            else:
                curve.setData(age_s, values, connect=joined & np.isfinite(values))
        every = np.concatenate(sound)
        every = every[np.isfinite(every)]
        low, high = (every.min(), every.max()) if len(every) else (0.0, 0.0)
        spare = max(least_span - (high - low), 0) / 2
        step = round_step(max(high - low, least_span) / 1.5)
        limits = (np.floor((low - spare) / step) * step, np.ceil((high + spare) / step) * step)
        if limits != self._range:
            self._range = limits
            self.setYRange(*limits, padding=0.12)
            ticks = np.arange(limits[0], limits[1] + step / 2, step)
            self.getPlotItem().getAxis("left").setTicks([[(y, f"{y:z.6g}") for y in ticks]])
