"""What the Tune page's charts share."""

import math

import pyqtgraph as pg

from groundstation.client.units import Unit, round_step
from groundstation.ui import theme

_AXIS_PX = 52
_IN_DEGREES = {"rad": "°", "rad/s": "°/s"}


def shown_as(unit: str) -> Unit:
    """Angles in degrees. All else stays in the units that the gains are in."""
    return Unit(_IN_DEGREES[unit], math.degrees(1)) if unit in _IN_DEGREES else Unit(unit)


def chart(with_x_labels: bool = True) -> pg.PlotWidget:
    """It keeps the ranges that it is given."""
    made = pg.PlotWidget(background=theme.PANEL, enableMenu=False)
    made.setMouseEnabled(False, False)
    made.hideButtons()
    made.disableAutoRange()
    made.showGrid(True, True, 1.0)
    for side in ("left", "bottom"):
        axis = made.getAxis(side)
        axis.setStyle(tickFont=theme.font(10), maxTickLevel=0, tickAlpha=255)
        axis.setTickPen(theme.pen(theme.RAISED))
        axis.setPen(theme.pen(theme.LINE))
        axis.setTextPen(theme.pen(theme.MUTED))
        axis.setZValue(-1000)
    made.getAxis("left").setWidth(_AXIS_PX)
    made.getAxis("bottom").setStyle(showValues=with_x_labels)
    made.getViewBox().setBorder(theme.pen(theme.LINE))
    made.setMinimumHeight(40)
    return made


def set_range(plot: pg.PlotWidget, side: str, low: float, high: float, unit: str = "") -> None:
    """With round ticks that suit the chart's size."""
    room = plot.height() / 22 if side == "left" else plot.width() / 70
    step = round_step(2.5 * (high - low) / max(room, 5))
    if unit == "°" and step >= 50:
        step = 45 * math.ceil(step / 60)
    gap = "" if unit.startswith(("°", "%")) or not unit else " "
    ticks = [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    plot.getAxis(side).setTicks([[(tick, f"{tick:z.6g}{gap}{unit}") for tick in ticks]])
    (plot.setYRange if side == "left" else plot.setXRange)(low, high, padding=0)
