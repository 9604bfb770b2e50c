"""A map that needs no network: runway, mission, tracks, vehicles, wind and scale, north up."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QWidget

from groundstation.client.geo import metres_per_degree, wrap_deg
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.tracking.situation import Runway, Situation, is_placed, situation
from groundstation.client.tracking.vehicle import Vehicle
from groundstation.client.units import round_step
from groundstation.ui import theme
from groundstation.ui.map.airfield import extent, paint_airfield
from groundstation.ui.map.labels import Labels, Tag
from groundstation.ui.session import Session
from groundstation.ui.widgets import LEFT, RIGHT, draw_text

Place = tuple[float, float]
"""Latitude and longitude in degrees."""

_GROUND = "#111a1f"
_GRID = "#1b272e"
_SCALES_M_PER_PX = (0.02, 5000.0)
_FIT_MARGIN_PX = 38
_ROOM_M = 50
_TRAIL_S = 45  # behind the vehicles that are not selected
_FAR_PX = 1e5  # Qt is slow to clip lines that reach much further
_CHEVRON = QPolygonF([QPointF(*p) for p in ((0, -11), (8, 9), (0, 4), (-8, 9))])


class MapView(QWidget):
    """Drag to pan, and turn the wheel to zoom. Until then it keeps everything in view."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.centre: Place = (0.0, 0.0)
        self.metres_per_px = 10.0
        self.auto_fit = True
        self.labels = Labels()
        self._dragged_from: QPointF | None = None
        self.setMinimumSize(220, 160)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def mission(self) -> Sequence[MissionItem]:
        """The mission to draw."""
        return self.session.vehicle.plan

    def marked_row(self) -> int:
        """The row to draw highlighted, with the leg into it."""
        return self.session.vehicle.current_row

    def paint_overlay(self, painter: QPainter) -> None:
        """For a subclass: over the mission, and under the vehicles."""

    def to_screen(self, lat_deg: float, lon_deg: float) -> QPointF:
        north, east = self._px_per_degree()
        x = wrap_deg(lon_deg - self.centre[1]) * east
        y = (self.centre[0] - lat_deg) * north
        shrink = _FAR_PX / max(abs(x), abs(y), _FAR_PX)
        return QPointF(self.width() / 2 + x * shrink, self.height() / 2 + y * shrink)

    def to_place(self, point: QPointF) -> Place:
        north, east = self._px_per_degree()
        lat_deg = self.centre[0] - (point.y() - self.height() / 2) / north
        lon_deg = self.centre[1] + (point.x() - self.width() / 2) / east
        return max(-89.0, min(89.0, lat_deg)), wrap_deg(lon_deg)

    def fit(self, places: Iterable[Place]) -> None:
        places = list(places)
        if not places:
            return
        lats = [lat for lat, _ in places]
        lons = [places[0][1] + wrap_deg(lon - places[0][1]) for _, lon in places]
        self.centre = ((min(lats) + max(lats)) / 2, wrap_deg((min(lons) + max(lons)) / 2))
        north, east = metres_per_degree(self.centre[0])
        least_m = self.session.traits_of(self.session.vehicle).scales.map_m
        high_m = max((max(lats) - min(lats)) * north, least_m)
        wide_m = max((max(lons) - min(lons)) * east, least_m)
        margin = 2 * _FIT_MARGIN_PX
        self._set_scale(max(high_m / (self.height() - margin), wide_m / (self.width() - margin)))

    def fit_all(self) -> None:
        """Keep the mission and the vehicles in view, until the next pan or zoom."""
        self.auto_fit = True
        self.update()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """A factor over 1 zooms in, and the place under `about` stays there."""
        middle = QRectF(self.rect()).center()
        offset = QPointF() if about is None else about - middle
        before = self.metres_per_px
        self.centre = self.to_place(middle + offset)
        self._set_scale(before / factor)
        self.centre = self.to_place(middle - offset)
        self.auto_fit = False
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.25 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:
            self._dragged_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged_from is not None:
            self.pan(event.position() - self._dragged_from)
            self._dragged_from = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = None

    def pan(self, by: QPointF) -> None:
        self.centre = self.to_place(QRectF(self.rect()).center() - by)
        self.auto_fit = False
        self.update()

    def situation_of(self, vehicle: Vehicle) -> Situation:
        return situation(vehicle)

    def paintEvent(self, event: QPaintEvent) -> None:
        station, mission = self.session.station, self.mission()
        vehicles = {each: self.situation_of(each) for each in station.vehicles.values()}
        placed = {each: now for each, now in vehicles.items() if now.is_placed}
        if self.auto_fit:
            points = [(item.lat_deg, item.lon_deg) for item in mission if is_placed(item)]
            points += extent(station.airfield) if station.airfield else []
            self.fit(points + [(now.lat_deg, now.lon_deg) for now in placed.values()])
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour(_GROUND))
            step_m = self._paint_grid(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_ground(painter, mission)
            painter.setFont(theme.font(10, bold=True))
            self._paint_mission(painter, mission)
            for vehicle in placed:
                self._paint_track(painter, vehicle, placed[vehicle])
            painter.save()
            self.paint_overlay(painter)
            painter.restore()
            painter.setFont(theme.font(11))
            in_order = sorted(placed, key=lambda vehicle: vehicle is station.selected)
            tags = [self._paint_vehicle(painter, each, placed[each]) for each in in_order]
            if len(station.vehicles) > 1 or station.airfield:
                self.labels.paint(painter, tags[::-1], QRectF(self.rect()))
            self._paint_scale(painter, step_m)
            self._paint_wind(painter, vehicles.get(station.selected, Situation()))

    def _px_per_degree(self) -> tuple[float, float]:
        north, east = metres_per_degree(self.centre[0])
        return north / self.metres_per_px, east / self.metres_per_px

    def _set_scale(self, metres_per_px: float) -> None:
        self.metres_per_px = max(_SCALES_M_PER_PX[0], min(_SCALES_M_PER_PX[1], metres_per_px))

    def _paint_grid(self, painter: QPainter) -> float:
        """Squares of a round size, fixed to the ground. Returns that size."""
        units, most_m = self.session.units, 110 * self.metres_per_px
        unit = units.far if most_m * units.far.per_si >= 0.1 else units.length
        step_m = round_step(most_m * unit.per_si) / unit.per_si
        step = step_m / self.metres_per_px
        anchor = self.to_screen(*next(iter(self._anchors()), self.centre))
        width, height = self.width(), self.height()
        lines = [QLineF(x, 0, x, height) for x in np.arange(anchor.x() % step, width, step)]
        lines += [QLineF(0, y, width, y) for y in np.arange(anchor.y() % step, height, step)]
        painter.setPen(theme.pen(_GRID))
        painter.drawLines(lines)
        return step_m

    def _anchors(self) -> Iterable[Place]:
        if home := self.session.vehicle.home:
            yield home[:2]
        yield from ((i.lat_deg, i.lon_deg) for i in self.mission() if is_placed(i))

    def _paint_ground(self, painter: QPainter, mission: Sequence[MissionItem]) -> None:
        station = self.session.station
        if station.airfield:
            paint_airfield(painter, station.airfield, self.to_screen, self.metres_per_px)
        else:
            for runway in self.session.traits_of(station.selected).runways(mission):
                self._paint_runway(painter, runway)
        painter.setPen(theme.pen(theme.MUTED))
        painter.setBrush(theme.colour(theme.FAINT))
        for box in station.obstacles:
            painter.drawPolygon([self.to_screen(*corner) for corner in box.outline()])

    def _paint_runway(self, painter: QPainter, runway: Runway) -> None:
        half_m = max(runway.WIDTH_M / 2, 4 * self.metres_per_px)
        start, end = -runway.BEFORE_M, runway.BEYOND_M
        corners = ((start, -half_m), (start, half_m), (end, half_m), (end, -half_m))
        painter.setPen(theme.pen(theme.MUTED))
        painter.setBrush(theme.colour("#39434f"))
        painter.drawPolygon([self.to_screen(*runway.place(*corner)) for corner in corners])

    def _paint_mission(self, painter: QPainter, mission: Sequence[MissionItem]) -> None:
        marked = self.marked_row()
        points = {
            row: self.to_screen(item.lat_deg, item.lon_deg)
            for row, item in enumerate(mission)
            if is_placed(item)
        }
        before = None
        for row, point in points.items():
            if before is not None:
                is_marked = row == marked
                painter.setPen(theme.pen(theme.TARGET, 2) if is_marked else theme.pen(theme.MUTED))
                painter.drawLine(before, point)
            before = point
        near = QRectF(self.rect()).adjusted(-10, -10, 10, 10)
        for row in sorted(points, key=lambda row: row == marked):
            if near.contains(points[row]):
                colour = theme.TARGET if row == marked else theme.TEXT
                painter.setPen(theme.pen(theme.TARGET if row == marked else theme.MUTED))
                painter.setBrush(theme.colour(theme.PANEL))
                painter.drawEllipse(points[row], 9, 9)
                draw_text(painter, points[row], str(row) if row else "H", colour)

    def _paint_track(self, painter: QPainter, vehicle: Vehicle, now: Situation) -> None:
        is_own = vehicle is self.session.vehicle
        track = vehicle.history.track.since(-math.inf if is_own else vehicle.t_s - _TRAIL_S)
        lat, lon = np.append(track["lat"], now.lat_deg), np.append(track["lon"], now.lon_deg)
        north, east = self._px_per_degree()
        x = self.width() / 2 + ((lon - self.centre[1] + 180) % 360 - 180) * east
        y = self.height() / 2 - (lat - self.centre[0]) * north
        painter.setPen(theme.pen(theme.ACCENT if is_own else theme.FAINT))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPath(pg.arrayToQPath(x.clip(-_FAR_PX, _FAR_PX), y.clip(-_FAR_PX, _FAR_PX)))

    def _paint_vehicle(self, painter: QPainter, vehicle: Vehicle, now: Situation) -> Tag:
        at, station = self.to_screen(now.lat_deg, now.lon_deg), self.session.station
        colour = theme.CAUTION if vehicle is station.selected else theme.TEXT
        colour = colour if station.hears(vehicle) else theme.FAINT
        text, is_urgent = self.session.traits_of(vehicle).label(vehicle)
        painter.save()
        painter.translate(at)
        painter.rotate(now.heading_deg if now.has_attitude else now.course_deg)
        if station.airfield:  # so that those on neighbouring stands stay apart
            size = max(0.55, min(1.0, _ROOM_M / 16 / self.metres_per_px))
            painter.scale(size, size)
        painter.setPen(theme.pen(theme.BACKGROUND, 1.5))
        painter.setBrush(theme.colour(colour))
        painter.drawPolygon(_CHEVRON)
        painter.restore()
        label = f"{vehicle.system_id} {text}".strip()
        return Tag(vehicle.system_id, at, label, theme.BAD if is_urgent else colour)

    def _paint_scale(self, painter: QPainter, step_m: float) -> None:
        units, y = self.session.units, self.height() - 12
        right = 12 + step_m / self.metres_per_px
        painter.setPen(theme.pen(theme.MUTED))
        painter.drawPolyline(
            [QPointF(12, y - 4), QPointF(12, y), QPointF(right, y), QPointF(right, y - 4)]
        )
        unit = units.far if step_m * units.far.per_si >= 0.0999 else units.length
        text = f"{step_m * unit.per_si:g} {unit.label}"
        draw_text(painter, QPointF(right + 6, y - 2), text, theme.MUTED, LEFT)
        draw_text(painter, QPointF(self.width() - 10, y - 2), "N ↑", theme.MUTED, RIGHT)

    def _paint_wind(self, painter: QPainter, now: Situation) -> None:
        speed_mps = math.hypot(now.wind_north_mps, now.wind_east_mps)
        if math.isnan(speed_mps):
            return
        towards_deg = math.degrees(math.atan2(now.wind_east_mps, now.wind_north_mps))
        text = f"{round(towards_deg + 180) % 360:03d}°  {self.session.units.speed.text(speed_mps)}"
        if speed_mps < 0.5:
            draw_text(painter, QPointF(12, 20), "Calm", theme.MUTED, LEFT)
            return
        draw_text(painter, QPointF(40, 20), text, theme.TEXT, LEFT)
        painter.translate(20, 20)
        painter.rotate(towards_deg)
        painter.setPen(theme.pen(theme.TEXT, 1.5))
        painter.drawLines([QLineF(0, 11, 0, -11), QLineF(-4, -5, 0, -11), QLineF(4, -5, 0, -11)])
