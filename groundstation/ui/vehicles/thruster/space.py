"""What surrounds the thruster craft in its view, and the marks that show its motion."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QRect, Qt
from PySide6.QtGui import QPainter

from groundstation.client.geo import offset_m
from groundstation.client.tracking.situation import Situation
from groundstation.ui import theme
from groundstation.ui.scene.camera import Camera, Floats

_NIGHT = "#080c14"
_GRID_LINES = np.arange(-12, 13)
_DUST = np.random.default_rng(0).random((160, 3))
_DUST_SPANS = 14  # the side of the box that repeats
_STREAK_S = 0.06
_HALF_ARROW_MPS = 5.0  # the arrow has half its length at this speed
_STILL_MPS = 0.2

# An arrowhead lying in the wings' plane, and a fin: ahead, right and down, in spans.
_OUTLINE = np.array([(0.85, 0, 0), (-0.6, 0.55, 0), (-0.6, -0.55, 0), (0.85, 0, 0)])
_FIN = np.array([(-0.3, 0, 0), (-0.6, 0, -0.3), (-0.6, 0, 0)])


def paint_space(painter: QPainter, camera: Camera, now: Situation, span_m: float) -> None:
    """A grid at the height of home, and dust that is fixed in space, so that a drift shows."""
    painter.fillRect(QRect(0, 0, camera.size.width(), camera.size.height()), theme.colour(_NIGHT))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    here = offset_m(round(now.lat_deg), round(now.lon_deg), now.lat_deg, now.lon_deg)
    step_m = 10 * 3 ** math.ceil(math.log(max(abs(now.height_m) / 15, 1), 3))
    north, east = (_GRID_LINES * step_m - metres % step_m for metres in here)
    lines = [[(x, east[0], 0), (x, east[-1], 0)] for x in north]
    lines += [[(north[0], y, 0), (north[-1], y, 0)] for y in east]
    painter.setPen(theme.pen("#1a2738"))
    painter.drawLines(camera.segments(lines))

    box_m, at = span_m * _DUST_SPANS, np.array([0, 0, -now.height_m])
    dust = (_DUST * box_m - (*here, -now.height_m)) % box_m - box_m / 2 + at
    streak = _velocity(now) * _STREAK_S + span_m * 0.012
    painter.setPen(theme.pen(theme.FAINT))
    painter.drawLines(camera.segments(np.stack([dust, dust + streak], axis=1)))


def paint_frame(
    painter: QPainter, camera: Camera, at: Floats, turn: Floats, span_m: float, colour: str
) -> None:
    painter.setPen(
        theme.pen(colour, 1.5, 230) if colour == theme.TARGET else theme.pen(colour, 1, 90)
    )
    for outline in (_OUTLINE, _FIN):
        painter.drawLines(camera.lines(outline * span_m @ turn.T + at))


def paint_velocity(
    painter: QPainter, camera: Camera, at: Floats, now: Situation, span_m: float
) -> None:
    velocity = _velocity(now)
    speed_mps = float(np.linalg.norm(velocity))
    reach = velocity / (speed_mps + _HALF_ARROW_MPS) * span_m * 1.3
    start, tip = camera.point(at), camera.point(at + reach)
    if speed_mps > _STILL_MPS and start is not None and tip is not None:
        painter.setPen(theme.pen(theme.GOOD, 2))
        painter.drawLine(start, tip)
        back = QLineF(tip, start).angle()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(theme.GOOD))
        head = [
            tip + QLineF.fromPolar(px, back + by).p2() for px, by in ((-5, 0), (9, 35), (9, -35))
        ]
        painter.drawConvexPolygon(head)


def _velocity(now: Situation) -> Floats:
    return np.array([now.north_mps, now.east_mps, -now.climb_mps])
