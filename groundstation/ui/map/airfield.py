"""Paints an airfield on a map: pavements, centrelines, hold-short bars and names."""

from collections.abc import Callable

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter, QPen

from groundstation.client.airfield import Airfield, LatLon
from groundstation.client.airfield.layout import Hold
from groundstation.ui import theme
from groundstation.ui.widgets import draw_text

_RUNWAY, _TAXIWAY, _CENTRELINE = "#46515f", "#2b3641", "#8a7a3a"
_LOCALIZER_M = 15_000
_NAMES_M_PER_PX = 3.2
_DETAIL_M_PER_PX = 8.0


def extent(airfield: Airfield) -> list[LatLon]:
    return [airfield.position(end) for each in airfield.pavements for end in each.line]


def hold_bar(airfield: Airfield, hold: Hold) -> tuple[complex, complex]:
    """Its ends on the grid, across its taxiway."""
    at = complex(*hold.at)
    lanes = ((line, each.width_m) for each in airfield.taxiways for line in each.segments)
    line, width_m = min(lanes, key=lambda lane: lane[0].distance_m(at))
    half = line.direction * 0.5j * width_m
    return at - half, at + half


def paint_airfield(
    painter: QPainter, airfield: Airfield, to_screen: Callable[..., QPointF], metres_per_px: float
) -> None:
    def at(point: complex) -> QPointF:
        return to_screen(*airfield.position(point))

    painter.setPen(theme.pen(theme.FAINT, alpha=150, dashed=metres_per_px > 2))
    for runway in airfield.directions:
        line = runway.centreline
        painter.drawLine(at(line.start), at(line.start - line.direction * _LOCALIZER_M))
    lanes = [
        (each.width_m, [QLineF(*map(at, segment)) for segment in each.segments])
        for each in (*airfield.taxiways, *airfield.stands)
    ]
    for width_m, lines in lanes:
        pen = QPen(theme.pen(_TAXIWAY, max(width_m / metres_per_px, 1)))
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        painter.setPen(pen)
        painter.drawLines(lines)
    for strip in airfield.runways:
        painter.setPen(theme.pen(_RUNWAY, max(strip.width_m / metres_per_px, 4)))
        painter.drawLine(*map(at, strip.segments[0]))
    painter.setFont(theme.font(11, bold=True))
    for runway in airfield.directions:
        line = runway.centreline
        draw_text(
            painter, at(line.start - line.direction * 14 * metres_per_px), runway.name, theme.TEXT
        )
    if metres_per_px > _DETAIL_M_PER_PX:
        return

    painter.setPen(theme.pen(_CENTRELINE))
    painter.drawLines([line for _, lines in lanes for line in lines])
    painter.setPen(theme.pen(theme.MUTED, dashed=True))
    painter.drawLines([QLineF(*map(at, strip.segments[0])) for strip in airfield.runways])
    painter.setFont(theme.font(9, bold=True))
    for hold in airfield.holds:
        bar = QLineF(*map(at, hold_bar(airfield, hold)))
        reach = bar.unitVector().p2() - bar.p1()
        half = max(bar.length() / 2, 5)
        painter.setPen(theme.pen(theme.BAD, 2.5))
        painter.drawLine(bar.center() - reach * half, bar.center() + reach * half)
        draw_text(painter, bar.center() + reach * (half + 11), hold.name, theme.BAD)
    for stand in airfield.stands:
        spot = at(complex(*stand.at))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(theme.MUTED))
        painter.drawEllipse(spot, 2, 2)
        if metres_per_px < _NAMES_M_PER_PX:
            way_in = stand.segments[0].direction
            draw_text(
                painter,
                at(complex(*stand.at) - way_in * 22 * metres_per_px),
                stand.name,
                theme.MUTED,
            )
