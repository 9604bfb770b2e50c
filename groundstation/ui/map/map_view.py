"""A map in Web Mercator: tiles or a grid, runway, mission, tracks, vehicles, wind and scale."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QMenu, QWidget

from groundstation.client.geo import from_mercator, metres_per_degree, to_mercator, wrap_deg
from groundstation.client.protocol.fence import Fence
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.protocol.runway import Runway
from groundstation.client.tracking.situation import Situation, is_placed, situation, whereabouts
from groundstation.client.tracking.vehicle import Vehicle
from groundstation.client.units import round_step
from groundstation.ui import theme
from groundstation.ui.map.airfield import extent, paint_airfield
from groundstation.ui.map.fence import paint_fence
from groundstation.ui.map.field_menu import add_field_actions
from groundstation.ui.map.labels import Labels, Tag
from groundstation.ui.map.provider_dialog import ProviderDialog
from groundstation.ui.map.tiles import Tiles
from groundstation.ui.session import Session
from groundstation.ui.widgets import LEFT, button, column, draw_tag, draw_text

Place = tuple[float, float]
"""Latitude and longitude in degrees."""

_GROUND = "#111a1f"
_TARMAC, _GRASS = "#39434f", "#2f4a2c"
_GRID = "#1b272e"
_WORLD_PX = (700.0, 2e9)  # the length of the equator, zoomed right out and right in
_DIMMING = 60  # of 255, so that what is drawn on the tiles stands out
_FIT_MARGIN_PX = 38
_UNDER_BUTTONS_PX = 12  # more at the top
_ROOM_M = 50
_TRAIL_S = 45  # behind the vehicles that are not selected
_FAR_PX = 1e5  # Qt is slow to clip lines that reach much further
_CHEVRON = QPolygonF([QPointF(*p) for p in ((0, -11), (8, 9), (0, 4), (-8, 9))])


class MapView(QWidget):
    """Drag to pan, and turn the wheel to zoom. Until then it keeps everything in view."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.tiles = Tiles.of(session)
        self.centre: Place = (0.0, 0.0)
        self.world_px = _WORLD_PX[0] if self.tiles.source else 4e6
        self.auto_fit = True
        self.labels = Labels()
        self._dragged_from: QPointF | None = None
        self.setMinimumSize(220, 160)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.tiles.changed.connect(self.update)
        self.buttons = QHBoxLayout()
        self.buttons.setSpacing(4)
        self.buttons.addStretch()
        tip = "Show streets or satellite pictures"
        self.provider = button("Map…", tip, lambda: ProviderDialog(self.tiles, self).open())
        self.zoom_in = button("+", "Zoom in", lambda: self.zoom(2))
        self.zoom_out = button("−", "Zoom out", lambda: self.zoom(0.5))
        self.add_buttons(self.provider, self.zoom_out, self.zoom_in)
        layout = column(self.buttons, None)
        layout.setContentsMargins(6, 6, 6, 6)
        self.setLayout(layout)

    @property
    def metres_per_px(self) -> float:
        """At the centre."""
        return 360 * metres_per_degree(self.centre[0])[1] / self.world_px

    def add_buttons(self, *buttons: QAbstractButton) -> None:
        """To the left of those that it has."""
        for each in reversed(buttons):
            each.setCursor(Qt.CursorShape.ArrowCursor)
            self.buttons.insertWidget(1, each)

    def fill_menu(self, menu: QMenu, place: Place) -> None:
        """Add what a right-click there offers."""
        add_field_actions(menu, self.session, place)

    def mission(self) -> Sequence[MissionItem]:
        """The mission to draw."""
        return self.session.vehicle.plan

    def fence(self) -> Fence:
        """The fence to draw."""
        return self.session.vehicle.fence

    def marked_row(self) -> int:
        """The row to draw highlighted, with the leg into it."""
        return self.session.vehicle.current_row

    def paint_overlay(self, painter: QPainter) -> None:
        """For a subclass: over the mission, and under the vehicles."""

    def pens(self, colour: str, width: float = 1.0, dashed: bool = False) -> Sequence[QPen]:
        """Draw a line with each in turn. On tiles it has a dark edge, and grey becomes white."""
        if self.tiles.source is None:
            return [theme.pen(colour, width, dashed=dashed)]
        return theme.cased(theme.TEXT if colour == theme.MUTED else colour, width, dashed)

    def to_screen(self, lat_deg: float, lon_deg: float) -> QPointF:
        x = wrap_deg(lon_deg - self.centre[1]) / 360 * self.world_px
        y = (to_mercator(lat_deg, lon_deg)[1] - to_mercator(*self.centre)[1]) * self.world_px
        shrink = _FAR_PX / max(abs(x), abs(y), _FAR_PX)
        return QPointF(self.width() / 2 + x * shrink, self.height() / 2 + y * shrink)

    def to_place(self, point: QPointF) -> Place:
        on_world = (point - self._corner()) / self.world_px
        return from_mercator(on_world.x(), on_world.y())

    def fit(self, places: Iterable[Place]) -> None:
        places = list(places)
        if not places:
            return
        ys = [to_mercator(*place)[1] for place in places]
        xs = [(places[0][1] + wrap_deg(lon - places[0][1]) + 180) / 360 for _, lon in places]
        self.centre = from_mercator((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2)
        least_m = self.session.traits_of(self.session.vehicle).scales.map_m
        least = least_m / self.metres_per_px / self.world_px
        wide, high = (max(max(each) - min(each), least) for each in (xs, ys))
        margin = 2 * _FIT_MARGIN_PX
        room = self.height() - margin - _UNDER_BUTTONS_PX
        self._set_scale(min(room / high, (self.width() - margin) / wide))
        self.centre = self.to_place(
            QRectF(self.rect()).center() - QPointF(0, _UNDER_BUTTONS_PX / 2)
        )

    def fit_all(self) -> None:
        """Keep the mission and the vehicles in view, until the next pan or zoom."""
        self.auto_fit = True
        self.update()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """A factor over 1 zooms in, and the place under `about` stays there."""
        middle = QRectF(self.rect()).center()
        offset = QPointF() if about is None else about - middle
        self.centre = self.to_place(middle + offset)
        self._set_scale(self.world_px * factor)
        self.centre = self.to_place(middle - offset)
        self.auto_fit = False
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.25 ** (event.angleDelta().y() / 120), event.position())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fill_menu(menu, self.to_place(QPointF(event.pos())))
        if menu.isEmpty():
            menu.setParent(None)
        else:
            menu.popup(event.globalPos())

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
        return situation(vehicle) if vehicle is self.session.vehicle else whereabouts(vehicle)

    def paintEvent(self, event: QPaintEvent) -> None:
        station, mission = self.session.station, self.mission()
        vehicles = {each: self.situation_of(each) for each in station.vehicles.values()}
        placed = {each: now for each, now in vehicles.items() if now.is_placed}
        if self.auto_fit:
            points = [(item.lat_deg, item.lon_deg) for item in mission if is_placed(item)]
            points += extent(station.airfield) if station.airfield else []
            points = points or _reach_of(station.selected)
            self.fit(points + [(now.lat_deg, now.lon_deg) for now in placed.values()])
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour(_GROUND))
            step_m = self._step_m()
            if self.tiles.paint(painter, self.rect(), self._corner(), self.world_px):
                painter.fillRect(self.rect(), theme.colour(theme.BACKGROUND, _DIMMING))
            else:
                self._paint_grid(painter, step_m)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_ground(painter, mission)
            paint_fence(painter, self.fence(), self.to_screen)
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
            self._paint_credit(painter)
            self._paint_wind(painter, vehicles.get(station.selected, Situation()))

    def _corner(self) -> QPointF:
        """Where the world's north-west corner lies."""
        return QRectF(self.rect()).center() - QPointF(*to_mercator(*self.centre)) * self.world_px

    def _set_scale(self, world_px: float) -> None:
        self.world_px = max(_WORLD_PX[0], min(_WORLD_PX[1], world_px))

    def _step_m(self) -> float:
        """A round length, for the scale and the grid."""
        units, most_m = self.session.units, 110 * self.metres_per_px
        unit = units.far if most_m * units.far.per_si >= 0.1 else units.length
        return round_step(most_m * unit.per_si) / unit.per_si

    def _paint_grid(self, painter: QPainter, step_m: float) -> None:
        """It is fixed to the ground."""
        step = step_m / self.metres_per_px
        anchor = self.to_screen(*next(iter(self._anchors()), self.centre))
        width, height = self.width(), self.height()
        lines = [QLineF(x, 0, x, height) for x in np.arange(anchor.x() % step, width, step)]
        lines += [QLineF(0, y, width, y) for y in np.arange(anchor.y() % step, height, step)]
        painter.setPen(theme.pen(_GRID))
        painter.drawLines(lines)

    def _anchors(self) -> Iterable[Place]:
        if home := self.session.vehicle.home:
            yield home[:2]
        yield from ((i.lat_deg, i.lon_deg) for i in self.mission() if is_placed(i))

    def _paint_ground(self, painter: QPainter, mission: Sequence[MissionItem]) -> None:
        station = self.session.station
        if station.airfield:
            paint_airfield(painter, station.airfield, self.to_screen, self.metres_per_px)
        elif station.runway:
            self._paint_runway(painter, station.runway)
        elif self.tiles.source is None:  # a guess must not hide the real ground
            for runway in self.session.traits_of(station.selected).runways(mission):
                self._paint_runway(painter, runway)
        painter.setPen(theme.pen(theme.MUTED))
        painter.setBrush(theme.colour(theme.FAINT))
        for box in station.obstacles:
            painter.drawPolygon([self.to_screen(*corner) for corner in box.outline()])

    def _paint_runway(self, painter: QPainter, runway: Runway) -> None:
        half_m, end = max(runway.width_m / 2, 2 * self.metres_per_px), runway.length_m
        corners = ((0, -half_m), (0, half_m), (end, half_m), (end, -half_m))
        vehicle, on_tiles = self.session.vehicle, self.tiles.source is not None
        is_paved = self.session.traits_of(vehicle).is_paved(vehicle)
        painter.setPen(theme.pen(theme.TEXT if on_tiles else theme.MUTED))
        painter.setBrush(theme.colour(_TARMAC if is_paved else _GRASS, 150 if on_tiles else 255))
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
                for pen in self.pens(*((theme.TARGET, 2) if row == marked else (theme.MUTED, 1))):
                    painter.setPen(pen)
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
        x = self.width() / 2 + ((lon - self.centre[1] + 180) % 360 - 180) / 360 * self.world_px
        south = 0.5 - np.arcsinh(np.tan(np.radians(lat))) / math.tau
        y = self._corner().y() + south * self.world_px
        path = pg.arrayToQPath(x.clip(-_FAR_PX, _FAR_PX), y.clip(-_FAR_PX, _FAR_PX))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self.tiles.source:  # a wide pen would take several times as long
            painter.setPen(theme.pen(theme.BACKGROUND))
            painter.drawPath(path.translated(1, 1))
        painter.setPen(theme.pen(theme.ACCENT if is_own else theme.FAINT))
        painter.drawPath(path)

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
        bar = [QPointF(12, y - 4), QPointF(12, y), QPointF(right, y), QPointF(right, y - 4)]
        for pen in self.pens(theme.MUTED):
            painter.setPen(pen)
            painter.drawPolyline(bar)
        unit = units.far if step_m * units.far.per_si >= 0.0999 else units.length
        text = f"{step_m * unit.per_si:g} {unit.label}"
        draw_tag(painter, QPointF(right + 8, y - 2), text, theme.TEXT, LEFT)

    def _paint_credit(self, painter: QPainter) -> None:
        """It wraps, so that all of it shows on a small map."""
        source = self.tiles.source
        text = "\n".join(filter(None, (self.tiles.problem, source.credit if source else "N ↑")))
        painter.setFont(theme.font(10))
        flags = (
            Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
        )
        room = QRectF(self.rect()).adjusted(min(185, self.width() / 2), 0, -4, -2)
        if text:
            box = painter.boundingRect(room, flags, text).adjusted(-4, -1, 4, 2)
            painter.fillRect(box, theme.colour(theme.BACKGROUND, 190))
            painter.setPen(theme.colour(theme.TEXT))
            painter.drawText(room, flags, text)

    def _paint_wind(self, painter: QPainter, now: Situation) -> None:
        speed_mps = math.hypot(now.wind_north_mps, now.wind_east_mps)
        if math.isnan(speed_mps):
            return
        towards_deg = math.degrees(math.atan2(now.wind_east_mps, now.wind_north_mps))
        text = f"{round(towards_deg + 180) % 360:03d}°  {self.session.units.speed.text(speed_mps)}"
        if speed_mps < 0.5:
            draw_tag(painter, QPointF(12, 20), "Calm", theme.MUTED, LEFT)
            return
        draw_tag(painter, QPointF(40, 20), text, theme.TEXT, LEFT)
        painter.translate(20, 20)
        painter.rotate(towards_deg)
        arrow = [QLineF(0, 11, 0, -11), QLineF(-4, -5, 0, -11), QLineF(4, -5, 0, -11)]
        for pen in self.pens(theme.TEXT, 1.5):
            painter.setPen(pen)
            painter.drawLines(arrow)


def _reach_of(vehicle: Vehicle) -> list[Place]:
    """The points of its track that lie furthest north, south, east and west."""
    track = vehicle.history.track.since(-math.inf)
    lat, lon = track["lat"], track["lon"]
    if not len(lat):
        return []
    east = (lon - lon[0] + 180) % 360
    rows = (lat.argmin(), lat.argmax(), east.argmin(), east.argmax())
    return [(float(lat[row]), float(lon[row])) for row in rows]
