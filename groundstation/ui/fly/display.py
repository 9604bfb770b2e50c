"""The primary flight display."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from groundstation.client.geo import wrap_deg
from groundstation.client.tracking.situation import Situation
from groundstation.ui import theme
from groundstation.ui.fly import tapes
from groundstation.ui.session import Session
from groundstation.ui.vehicles.kind import kind_of
from groundstation.ui.widgets import LEFT, RIGHT, draw_text

_LEAST = (480, 380)  # it is drawn at least this large, and scaled to the widget
_HEAD = 28
_FOOT = 24
_PX_PER_DEG = 6.4
_ROLL_RADIUS = 122
_MOVING_MPS = 3.0
_LOCALIZER_DEG, _LOCALIZER_BEYOND_M = 2.0, 1200  # full scale, seen from past the touchdown point
_SLOPE_DEG, _SLOPE_NEAREST_M = 0.7, 300


def landing_deviations(now: Situation) -> tuple[float, float]:
    """How far right the centreline lies, and how far up the glide slope, in full scales."""
    to_go_m = max(now.readout("RWY_DIST"), 0.0)
    right = math.atan2(-now.readout("RWY_CROSS"), to_go_m + _LOCALIZER_BEYOND_M)
    up = math.atan2(-now.readout("RWY_ABOVE"), max(to_go_m, _SLOPE_NEAREST_M))
    return math.degrees(right) / _LOCALIZER_DEG, math.degrees(up) / _SLOPE_DEG


class FlightDisplay(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.now = Situation()
        self.setMinimumSize(300, 230)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = min(self.width() / _LEAST[0], self.height() / _LEAST[1])
        whole = QRectF(0, 0, self.width() / scale, self.height() / scale)
        face = whole.adjusted(0, _HEAD, 0, -_FOOT)
        centre = face.center() + QPointF(-12, -6)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour(theme.PANEL))
            painter.scale(scale, scale)
            if self.now.has_attitude:
                painter.save()
                painter.setClipRect(face)
                painter.translate(centre)
                self._paint_attitude(painter, whole.width() + whole.height())
                painter.restore()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_scales(painter, face, centre)
            self._paint_captions(painter, whole)
            self._paint_flag(painter, centre)

    def _paint_attitude(self, painter: QPainter, reach: float) -> None:
        now = self.now
        painter.save()
        painter.rotate(-now.roll_deg)
        horizon = now.pitch_deg * _PX_PER_DEG
        for way, near, far in ((-1, "#5aa3dc", "#1c4f9c"), (1, "#86603a", "#47301c")):
            fade = QLinearGradient(0, horizon, 0, horizon + way * 220)
            fade.setColorAt(0, theme.colour(near))
            fade.setColorAt(1, theme.colour(far))
            half = QRectF(-reach, horizon, 2 * reach, way * (reach + abs(horizon)))
            painter.fillRect(half.normalized(), fade)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.pen(theme.TEXT, 1.5))
        painter.drawLine(QLineF(-reach, horizon, reach, horizon))
        self._paint_ladder(painter, horizon)
        self._paint_roll_scale(painter)
        painter.restore()

        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        top = 2 - _ROLL_RADIUS
        tapes.shape(painter, [(0, top), (-7, top + 11), (7, top + 11)], theme.CAUTION)
        slip = now.readout("SIDESLIP")
        if math.isfinite(slip):
            x = max(-20.0, min(20.0, slip * 2.5))
            painter.fillRect(QRectF(x - 8, top + 13, 16, 4), theme.colour(theme.CAUTION))
        for side in (-1, 1):
            wing = [(76, -2.5), (28, -2.5), (28, 11), (33, 11), (33, 2.5), (76, 2.5)]
            tapes.shape(painter, [(x * side, y) for x, y in wing], theme.CAUTION, "#05070a")
        tapes.shape(painter, [(-3, -3), (3, -3), (3, 3), (-3, 3)], theme.CAUTION, "#05070a")
        painter.rotate(-now.roll_deg)
        self._paint_flight_path(painter, horizon)

    def _paint_ladder(self, painter: QPainter, horizon: float) -> None:
        painter.setFont(theme.font(11, mono=True))
        for rung in range(-36, 37):
            y = horizon - rung * 2.5 * _PX_PER_DEG
            if rung and abs(y) < 98:
                half = 34 if rung % 4 == 0 else 18 if rung % 2 == 0 else 7
                painter.setOpacity(min(1.0, (98 - abs(y)) / 20))
                painter.setPen(theme.pen(theme.TEXT))
                painter.drawLine(QLineF(-half, y, half, y))
                for x in (-48, 48) if rung % 4 == 0 else ():
                    draw_text(painter, QPointF(x, y), f"{abs(rung) * 2.5:.0f}", theme.TEXT)
        painter.setOpacity(1)

    def _paint_roll_scale(self, painter: QPainter) -> None:
        radius = _ROLL_RADIUS
        painter.setPen(theme.pen(theme.TEXT))
        painter.drawArc(QRectF(-radius, -radius, 2 * radius, 2 * radius), 30 * 16, 120 * 16)
        for degrees in (-60, -45, -30, -20, -10, 10, 20, 30, 45, 60):
            way = QPointF(math.sin(math.radians(degrees)), -math.cos(math.radians(degrees)))
            painter.drawLine(way * radius, way * (radius + (6 if degrees % 30 else 12)))
        marks = ((0.0, theme.TEXT, 7), (self.now.readout("TGT_ROLL"), theme.TARGET, 5))
        for bank, colour, size in marks:
            if math.isfinite(bank):
                painter.rotate(bank)
                top = -radius - size * 1.6
                tapes.shape(painter, [(0, -radius), (-size, top), (size, top)], colour)
                painter.rotate(-bank)

    def _paint_flight_path(self, painter: QPainter, horizon: float) -> None:
        """Where the aircraft is going, and in magenta the path that it is holding."""
        now = self.now
        if not now.ground_speed_mps > _MOVING_MPS:
            return

        def y_of(path_deg: float) -> float:
            return max(-100.0, min(100.0, horizon - path_deg * _PX_PER_DEG))

        x = max(-90.0, min(90.0, wrap_deg(now.course_deg - now.heading_deg) * _PX_PER_DEG))
        if math.isfinite(target := now.readout("TGT_PATH")):
            tapes.diamond(painter, x, y_of(target), theme.TARGET, 4.5)
        painter.translate(x, y_of(math.degrees(math.atan2(now.climb_mps, now.ground_speed_mps))))
        painter.rotate(now.roll_deg)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (theme.pen("#05070a", 4, 120), theme.pen(theme.GOOD, 2)):
            painter.setPen(pen)
            painter.drawEllipse(QPointF(), 8, 8)
            painter.drawLines([QLineF(-20, 0, -8, 0), QLineF(8, 0, 20, 0), QLineF(0, -8, 0, -15)])

    def _paint_scales(self, painter: QPainter, face: QRectF, centre: QPointF) -> None:
        now, units, params = self.now, self.session.units, self.session.vehicle.params
        half = min(centre.y() - face.top() - 36, 150)
        left = max(face.left() + 12, centre.x() - 260)
        right = min(face.right() - 6, centre.x() + 290)
        speed = QRectF(left, centre.y() - half, 60, 2 * half)
        altitude = QRectF(right - 100, centre.y() - half, 68, 2 * half)
        climb = QRectF(right - 24, centre.y() - half * 0.8, 24, 1.6 * half)
        wanted, scales = now.readout, kind_of(self.session.vehicle).scales
        if scales.through_air:
            safe = (params.get("SPEED_MIN", -math.inf), params.get("SPEED_MAX", math.inf))
            speed_mps, name = now.airspeed_mps, "AIR"
        else:
            safe = (-math.inf, math.inf)
            speed_mps, name = now.ground_speed_mps, "GND"
        speeds = (speed_mps, wanted("TGT_SPEED"), scales.speed_mps)
        heights = (now.height_m, wanted("TGT_ALT") + now.height_m - now.altitude_m, scales.height_m)
        tapes.tape(painter, speed, units.speed, *speeds, 1, 0, safe)
        tapes.tape(painter, altitude, units.length, *heights, -1)
        tapes.climb_scale(painter, climb, units.climb, now.climb_mps, wanted("TGT_CLIMB"))
        painter.setFont(theme.font(10))
        labels = (f"{name} {units.speed.label}", f"{units.length.label} over home")
        for box, label in zip((speed, altitude), labels, strict=True):
            draw_text(painter, QPointF(box.center().x(), box.bottom() + 10), label, theme.TEXT)
        course = now.course_deg if now.ground_speed_mps > _MOVING_MPS else math.nan
        compass = QRectF(centre.x() - 130, face.bottom() - 36, 260, 30)
        tapes.compass(painter, compass, now.heading_deg, wanted("TGT_HEADING"), course)
        localizer, slope = landing_deviations(now)
        if math.isfinite(localizer):
            at = QPointF(centre.x(), compass.top() - 18)
            tapes.deviation(painter, at, QPointF(64, 0), localizer, "LOC")
        if math.isfinite(slope):
            at = QPointF(altitude.left() - 16, centre.y())
            tapes.deviation(painter, at, QPointF(0, -56), slope, "GS")

    def _paint_captions(self, painter: QPainter, whole: QRectF) -> None:
        now, units, vehicle = self.now, self.session.units, self.session.vehicle
        painter.setFont(theme.font(13, bold=True))
        y = _HEAD / 2
        draw_text(
            painter, QPointF(12, y), vehicle.mode_name.replace("_", " ").upper(), theme.GOOD, LEFT
        )
        draw_text(painter, QPointF(whole.center().x() - 12, y), vehicle.phase, theme.TEXT)
        if vehicle.system_id and vehicle.onboard_mode is None:
            armed = ("ARMED", theme.CAUTION) if vehicle.armed else ("DISARMED", theme.MUTED)
            draw_text(painter, QPointF(whole.right() - 12, y), *armed, RIGHT)
        figures = {
            "GND": units.speed.text(now.ground_speed_mps),
            "THR": f"{now.throttle:.0%}" if math.isfinite(now.throttle) else "–",
            "MSL": units.length.text(now.altitude_m),
            "V/S": units.climb.text(now.climb_mps),
        }
        y = whole.bottom() - _FOOT / 2
        for share, (name, text) in zip((0, 0.25, 0.46, 0.72), figures.items(), strict=True):
            x = 12 + share * (whole.width() - 12)
            painter.setFont(theme.font(10, bold=True))
            draw_text(painter, QPointF(x, y), name, theme.MUTED, LEFT)
            painter.setFont(theme.font(12, mono=True))
            draw_text(painter, QPointF(x + 31, y), text, theme.TEXT, LEFT)

    def _paint_flag(self, painter: QPainter, centre: QPointF) -> None:
        """A frozen horizon must never pass for a live one."""
        session = self.session
        painter.setFont(theme.font(14, bold=True))
        if not self.now.has_attitude:
            text = "No attitude yet" if session.vehicle.system_id else "Waiting for a vehicle"
            draw_text(painter, centre, text, theme.MUTED)
        elif session.station.alarm:
            painter.setPen(theme.pen(theme.BAD, 2))
            painter.setBrush(theme.colour(theme.BACKGROUND, 230))
            painter.drawRoundedRect(QRectF(centre.x() - 70, centre.y() - 62, 140, 30), 4, 4)
            draw_text(painter, centre - QPointF(0, 47), session.station.alarm, theme.BAD)
