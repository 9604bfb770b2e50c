"""The figures beside the thruster craft: its load, its gyros, and a line for each thruster."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from groundstation.client.protocol.thrusters import Status
from groundstation.client.tracking.situation import Situation
from groundstation.client.units import DEGREES, Units
from groundstation.ui import theme
from groundstation.ui.widgets import LEFT, RIGHT, draw_backing, draw_text

_LINE_PX, _COLUMN_PX, _MOST_LINES = 16, 122, 12
_TOP_PX = 60
_SOUND, _FAILING = 0.8, 0.3
_LOADS = {"VERTICAL": "G, VERTICAL", "HORIZONTAL": "G, HORIZONTAL"}
_FULL_SCALE = 1.25  # of the limit


def health_colour(status: Status, number: int) -> str:
    health = status.health[number - 1]
    if number in status.lost or health < _FAILING:
        return theme.BAD
    return theme.GOOD if health >= _SOUND else theme.CAUTION


def health_text(status: Status, number: int) -> str:
    if number in status.lost:
        return "stuck" if number in status.stuck else "lost"
    return f"{status.health[number - 1]:.0%}"


def thruster_lines(count: int, right: float) -> list[QRectF]:
    """Down one column, then down the next."""
    columns = max(math.ceil(count / _MOST_LINES), 1)
    left, places = right - columns * _COLUMN_PX - 6, range(count)
    return [
        QRectF(left + x * _COLUMN_PX, _TOP_PX + y * _LINE_PX, _COLUMN_PX - 10, _LINE_PX)
        for x, y in (divmod(index, math.ceil(count / columns)) for index in places)
    ]


def paint_thrusters(
    painter: QPainter, lines: list[QRectF], status: Status, damaged: set[int], pointed: int
) -> None:
    """The bar is the command, and the figure the vehicle's estimate of health."""
    if not lines:
        return
    _backing(painter, lines[0].united(max(lines, key=QRectF.bottom)).united(lines[-1]), 22)
    painter.setFont(theme.font(10, bold=True))
    draw_text(painter, lines[0].topLeft() - QPointF(0, 10), "OUTPUT, HEALTH", theme.MUTED, LEFT)
    painter.setFont(theme.font(10, mono=True))
    for number, box in enumerate(lines, 1):
        if number == pointed:
            painter.fillRect(box.adjusted(-3, 0, 3, 0), theme.colour(theme.LINE))
        y, colour = box.center().y(), health_colour(status, number)
        name = f"{'✕' * (number in damaged)}{number}"
        named = theme.BAD if number in damaged else theme.MUTED
        draw_text(painter, QPointF(box.left() + 20, y), name, named, RIGHT)
        _bar(painter, QRectF(box.left() + 25, y - 3, 50, 6), status.outputs[number - 1])
        draw_text(painter, QPointF(box.right(), y), health_text(status, number), colour, RIGHT)


def paint_flight(
    painter: QPainter, now: Situation, status: Status, params: Mapping[str, float], units: Units
) -> None:
    box = QRectF(14, 14, 150, 196)
    _backing(painter, box)

    def line(y: float, name: str, figure: str, colour: str = theme.TEXT) -> QRectF:
        """Returns the room for a bar beneath."""
        painter.setFont(theme.font(10, bold=True))
        draw_text(painter, QPointF(box.left(), box.top() + y), name, theme.MUTED, LEFT)
        painter.setFont(theme.font(12, mono=True))
        draw_text(painter, QPointF(box.right(), box.top() + y), figure, colour, RIGHT)
        return QRectF(box.left(), box.top() + y + 10, box.width(), 6)

    line(6, "SPEED", units.speed.text(now.readout("SPEED")), theme.GOOD)
    line(26, "HEIGHT", units.length.text(now.readout("HEIGHT")))
    line(46, "OFF FRAME", DEGREES.text(now.readout("FRAME_ERROR")), theme.TARGET)
    for y, (way, name) in zip((74, 108), _LOADS.items(), strict=True):
        load, limit = abs(now.readout(f"LOAD_{way}")), params.get(f"G_{way}") or 1.0
        bar = line(y, name, f"{load:.1f}" if math.isfinite(load) else "–")
        _bar(
            painter, bar, load / limit / _FULL_SCALE, theme.CAUTION if load > limit else theme.GOOD
        )
        x = bar.left() + bar.width() / _FULL_SCALE
        painter.setPen(theme.pen(theme.TARGET if params.get("AID_G_LIMIT") else theme.FAINT, 2))
        painter.drawLine(QLineF(x, bar.top() - 2, x, bar.bottom() + 2))
    effort = max(map(abs, status.gyros))
    _bar(painter, line(142, "GYRO TORQUE", f"{effort:.0%}"), effort)
    colour = theme.CAUTION if status.momentum > _SOUND else theme.ACCENT
    _bar(painter, line(176, "GYROS FULL", f"{status.momentum:.0%}"), status.momentum, colour)


def paint_key(painter: QPainter, bottom: float) -> None:
    key = {"velocity": theme.GOOD, "real frame": theme.MUTED, "virtual frame": theme.TARGET}
    painter.setFont(theme.font(10))
    for line, (name, colour) in enumerate(key.items(), 1):
        draw_text(painter, QPointF(12, bottom - 14 * line), f"— {name}", colour, LEFT)


def _backing(painter: QPainter, box: QRectF, heading_px: float = 8) -> None:
    draw_backing(painter, box.adjusted(-8, -heading_px, 8, 6), 215, 6, theme.PANEL)


def _bar(painter: QPainter, box: QRectF, share: float, colour: str = theme.ACCENT) -> None:
    painter.fillRect(box, theme.colour(theme.LINE))
    if share > 0:
        filled = QRectF(box.x(), box.y(), box.width() * min(share, 1), box.height())
        painter.fillRect(filled, theme.colour(colour))
