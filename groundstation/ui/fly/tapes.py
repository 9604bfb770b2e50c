"""The moving scales of the flight display. Each paints into the box that it is given."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from groundstation.client.geo import wrap_deg
from groundstation.client.units import Unit, round_step
from groundstation.ui import theme
from groundstation.ui.widgets import LEFT, RIGHT, draw_backing, draw_text

_POINTS = {0: "N", 90: "E", 180: "S", 270: "W"}
_COMPASS_PX_PER_DEG = 3.6
_SHADE = 135


def shape(painter: QPainter, corners: list[tuple[float, float]], fill: str, edge: str = "") -> None:
    painter.setPen(theme.pen(edge) if edge else Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(fill) if fill else Qt.BrushStyle.NoBrush)
    painter.drawPolygon([QPointF(*corner) for corner in corners])


def tape(
    painter: QPainter,
    box: QRectF,
    unit: Unit,
    value: float,
    target: float,
    span: float,
    side: int,
    low: float = -math.inf,
    safe: tuple[float, float] = (-math.inf, math.inf),
) -> None:
    """Figures are in the vehicle's units. `side` is 1 for ticks on the right edge, and -1 left."""
    draw_backing(painter, box, _SHADE)
    middle, px_per_si = box.center().y(), box.height() / span
    edge = box.right() if side > 0 else box.left()

    def y_of(si: float) -> float:
        return min(max(middle - (si - value) * px_per_si, box.top() - 20), box.bottom() + 20)

    painter.save()
    painter.setClipRect(box)
    if math.isfinite(value):
        for start, end in ((max(low, value - span), safe[0]), (safe[1], value + span)):
            if start < end:
                band = QRectF(QPointF(edge - 2, y_of(end)), QPointF(edge + 2, y_of(start)))
                painter.fillRect(band.translated(-2 * side, 0), theme.colour(theme.BAD))
        tick = round_step(span * unit.per_si / 4) / 2
        first = math.ceil(max(low, value - span * 0.55) * unit.per_si / tick)
        painter.setFont(theme.font(12, mono=True))
        for count in range(first, math.floor((value + span * 0.55) * unit.per_si / tick) + 1):
            y = y_of(count * tick / unit.per_si)
            painter.setPen(theme.pen(theme.TEXT))
            painter.drawLine(QLineF(edge, y, edge - side * (5 if count % 2 else 9), y))
            if count % 2 == 0:
                at, align = QPointF(edge - 14 * side, y), RIGHT if side > 0 else LEFT
                draw_text(painter, at, f"{count * tick:.0f}", theme.TEXT, align)
    painter.restore()

    tip, near, far = edge - 5 * side, edge - 12 * side, edge - (box.width() + 3) * side
    outline = [(tip, 0), (near, -6), (near, -14), (far, -14), (far, 14), (near, 14), (near, 6)]
    shape(painter, [(x, middle + y) for x, y in outline], "#05070a", theme.TEXT)
    painter.setFont(theme.font(16, bold=True, mono=True))
    draw_text(painter, QPointF((near + far) / 2, middle), _whole(unit, value), theme.TEXT)
    if math.isfinite(target + value):
        y = min(max(y_of(target), box.top()), box.bottom())
        notch = [(-3, -8), (6, -8), (6, -4), (1, 0), (6, 4), (6, 8), (-3, 8)]
        shape(painter, [(edge - x * side, y + dy) for x, dy in notch], theme.TARGET)
        painter.setFont(theme.font(13, bold=True, mono=True))
        _tag(painter, QPointF(box.center().x(), box.top() - 13), box.width(), _whole(unit, target))


def _whole(unit: Unit, si: float) -> str:
    return unit._replace(decimals=unit.decimals * (abs(si * unit.per_si) < 100)).number(si)


def _tag(painter: QPainter, at: QPointF, width: float, text: str) -> None:
    draw_backing(painter, QRectF(at.x() - width / 2, at.y() - 10, width, 20), 210)
    draw_text(painter, at, text, theme.TARGET)


def climb_scale(painter: QPainter, box: QRectF, unit: Unit, climb: float, target: float) -> None:
    """It is finer near zero."""
    draw_backing(painter, box, _SHADE)
    most = round_step(10.5 * unit.per_si) / unit.per_si
    middle, left = box.center().y(), box.left()

    def y_of(mps: float) -> float:
        share = math.copysign(min(abs(mps) / most, 1) ** 0.7, mps)
        return middle - share * (box.height() / 2 - 10)

    painter.setFont(theme.font(10, mono=True))
    for share in (-1, -0.5, -0.25, 0, 0.25, 0.5, 1):
        y = y_of(share * most)
        painter.setPen(theme.pen(theme.TEXT))
        painter.drawLine(QLineF(left, y, left + (7 if share else box.width()), y))
        if abs(share) >= 0.5:
            shown = abs(share) * most * unit.per_si
            text = f"{shown / 1000 if shown >= 1000 else shown:.0f}"
            draw_text(painter, QPointF(left + 10, y), text, theme.TEXT, LEFT)
    if math.isfinite(climb):
        bar = QRectF(QPointF(left + 1, middle), QPointF(left + 6, y_of(climb))).normalized()
        painter.fillRect(bar, theme.colour(theme.GOOD))
    if math.isfinite(target):
        y = y_of(target)
        shape(painter, [(left + 6, y), (left + 14, y - 5), (left + 14, y + 5)], theme.TARGET)


def compass(painter: QPainter, box: QRectF, heading: float, target: float, course: float) -> None:
    draw_backing(painter, box, _SHADE)
    middle, top = box.center().x(), box.top()

    def x_of(degrees: float) -> float:
        return middle + wrap_deg(degrees - heading) * _COMPASS_PX_PER_DEG

    if math.isfinite(heading):
        painter.save()
        painter.setClipRect(box)
        painter.setFont(theme.font(12, mono=True))
        for degrees in range(0, 360, 5):
            x = x_of(degrees)
            if box.left() - 15 < x < box.right() + 15:
                painter.setPen(theme.pen(theme.TEXT))
                painter.drawLine(QLineF(x, top, x, top + (4 if degrees % 10 else 8)))
                if degrees % 10 == 0:
                    text = _POINTS.get(degrees, f"{degrees // 10:02d}")
                    draw_text(painter, QPointF(x, top + 19), text, theme.TEXT)
        painter.restore()
        if math.isfinite(target):
            x = min(max(x_of(target), box.left()), box.right())
            notch = [(-8, -3), (-8, 6), (-4, 6), (0, 1), (4, 6), (8, 6), (8, -3)]
            shape(painter, [(x + dx, top + y) for dx, y in notch], theme.TARGET)
        if math.isfinite(course):
            diamond(
                painter, min(max(x_of(course), box.left()), box.right()), top + 4, theme.GOOD, 4
            )
    outline = [(0, 5), (5, 10), (23, 10), (23, 31), (-23, 31), (-23, 10), (-5, 10)]
    shape(painter, [(middle + x, top + y) for x, y in outline], "#05070a", theme.TEXT)
    painter.setFont(theme.font(15, bold=True, mono=True))
    text = f"{round(heading) % 360:03d}°" if math.isfinite(heading) else "–"
    draw_text(painter, QPointF(middle, top + 21), text, theme.TEXT)


def diamond(painter: QPainter, x: float, y: float, colour: str, size: float) -> None:
    shape(painter, [(x - size, y), (x, y - size), (x + size, y), (x, y + size)], colour)


def deviation(painter: QPainter, at: QPointF, way: QPointF, share: float, name: str) -> None:
    """Two dots a side. The diamond is where the path lies; `way` reaches the outer dot."""
    reach = QPointF(abs(way.x()), abs(way.y())) + QPointF(9, 9)
    draw_backing(painter, QRectF(at - reach, at + reach), _SHADE)
    painter.setPen(theme.pen(theme.TEXT))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for dot in (-1, -0.5, 0.5, 1):
        painter.drawEllipse(at + way * dot, 2.5, 2.5)
    across = QPointF(way.y(), way.x()) * (9 / way.manhattanLength())
    painter.drawLine(at - across, at + across)
    spot = at + way * max(-1.0, min(1.0, share))
    diamond(painter, spot.x(), spot.y(), theme.TARGET if abs(share) <= 1 else theme.CAUTION, 7)
    painter.setFont(theme.font(9, bold=True))
    draw_text(
        painter, at + way * (1 + (22 if way.x() else 17) / way.manhattanLength()), name, theme.TEXT
    )
