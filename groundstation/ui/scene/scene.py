"""The world as a camera sees it: flat ground at the height of home, the route and the vehicles."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from groundstation.client.airfield import Airfield
from groundstation.client.attitude import body_to_world
from groundstation.client.geo import offset_m
from groundstation.client.tracking.situation import Situation, height_of, is_placed, whereabouts
from groundstation.client.tracking.vehicle import Vehicle
from groundstation.ui import theme
from groundstation.ui.models import ANY_OTHER
from groundstation.ui.scene import ground
from groundstation.ui.scene.camera import Camera, Floats
from groundstation.ui.scene.solids import paint_shadow, paint_solid
from groundstation.ui.session import Session

_HAZE, _ZENITH, _PLAIN, _CONCRETE = "#b4cad8", "#3572b5", "#566c48", "#c9bfae"
_CROPS = [QColor(c) for c in ("#4c6840", "#62744a", "#787a4c", "#45603f", "#6c6d49", "#557046")]
_FIELD_M = 320
_FIELDS = 11  # each way from the vehicle
_TILE_M = 4
_FURTHEST_M = 30_000
_LEAST_SIZE = 0.012  # of its distance: another vehicle is drawn large enough to see
_MOST_IN_FULL = 3  # the nearest others; the rest are darts

_CELLS = np.mgrid[-_FIELDS:_FIELDS, -_FIELDS:_FIELDS].reshape(2, -1).T
_AS_IT_IS = np.eye(3)
_SQUARE = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])


_flats: dict[int, tuple[Airfield, ground.Flat]] = {}


def _flat_of(airfield: Airfield) -> ground.Flat:
    """The last is kept. An airfield cannot be hashed, and holding it keeps its id its own."""
    if id(airfield) not in _flats:
        _flats.clear()
        _flats[id(airfield)] = (airfield, ground.airfield_flat(airfield))
    return _flats[id(airfield)][1]


class Scene:
    """One picture. The world's origin is on the ground under the vehicle in view."""

    def __init__(self, painter: QPainter, camera: Camera, session: Session, now: Situation) -> None:
        self.painter, self.camera, self.session, self.now = painter, camera, session, now
        self._vehicle = session.vehicle
        self._traits = session.traits_of(session.vehicle)

    def place(self, lat_deg: float, lon_deg: float, height_m: float = 0.0) -> Floats:
        now = self.now
        return np.array([*offset_m(now.lat_deg, now.lon_deg, lat_deg, lon_deg), -height_m])

    def paint_world(self) -> None:
        """All but the vehicle in view."""
        self.painter.setPen(Qt.PenStyle.NoPen)
        self._paint_land()
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if airfield := self.session.station.airfield:
            self._lay(_flat_of(airfield), airfield.lat_deg, airfield.lon_deg)
        else:
            real, is_paved = self.session.station.runway, self._traits.is_paved(self._vehicle)
            for runway in [real] if real else self._traits.runways(self._vehicle.plan):
                self._lay(ground.runway_flat(runway, is_paved), runway.lat_deg, runway.lon_deg)
        if not self._traits.scales.through_air:
            self._paint_home()
        self.paint_route()
        self._paint_others()
        self._paint_obstacles()

    def paint_route(self) -> None:
        """A post under each waypoint, and the legs that are still to come."""
        painter, camera, vehicle = self.painter, self.camera, self._vehicle
        home_m = self.now.altitude_m - self.now.height_m
        ahead = vehicle.plan[max(vehicle.current_row, 1) :]
        points = [
            self.place(item.lat_deg, item.lon_deg, height_of(item, home_m))
            for item in ahead[:12]
            if is_placed(item)
        ]
        points = [point for point in points if np.linalg.norm(point) < _FURTHEST_M]
        painter.setPen(theme.pen(theme.TARGET, alpha=170))
        painter.drawLines(camera.lines(np.array(points)))
        painter.setBrush(theme.colour(theme.TARGET))
        for point in points:
            for post in camera.lines(np.array([point, point * (1, 1, 0)])):
                painter.drawLine(post)
                painter.drawEllipse(post.p1(), 2.5, 2.5)
        painter.setPen(Qt.PenStyle.NoPen)

    def paint_vehicle(self, vehicle: Vehicle, now: Situation, in_full: bool = True) -> None:
        model = self.session.traits_of(vehicle).model(vehicle)
        at = self.place(now.lat_deg, now.lon_deg, max(now.height_m, model.clearance_m))
        least_m = _LEAST_SIZE * float(np.linalg.norm(at - self.camera.place))
        in_full = in_full and model.span_m > least_m
        model = model if in_full else ANY_OTHER.scaled(max(model.span_m, least_m))
        turn = body_to_world(now.roll_deg, now.pitch_deg, now.heading_deg)
        faces = model.corners @ turn.T + at
        if in_full and now.height_m < max(4 * model.span_m, 10):
            opaque = [len(colour) == len("#rrggbb") for colour in model.colours]
            paint_shadow(self.painter, self.camera, faces[opaque])
        paint_solid(self.painter, self.camera, faces, model.colours)

    def _paint_others(self) -> None:
        seen = []
        for other in self.session.station.vehicles.values():
            now = whereabouts(other)
            if other is not self._vehicle and now.is_placed and now.has_attitude:
                at = self.place(now.lat_deg, now.lon_deg, now.height_m)
                ahead_m, right_m, _ = self.camera.view(at).tolist()
                if 0 < ahead_m < _FURTHEST_M and abs(right_m) < 2 * ahead_m + 30:
                    seen.append((ahead_m, other, now))
        seen.sort(key=lambda each: -each[0])
        for index, (_, other, now) in enumerate(seen):
            self.paint_vehicle(other, now, index >= len(seen) - _MOST_IN_FULL)

    def _paint_obstacles(self) -> None:
        boxes = self.session.station.obstacles
        placed = [(self.place(box.lat_deg, box.lon_deg), box) for box in boxes]
        for at, box in sorted(
            placed, key=lambda each: -np.linalg.norm(each[0] - self.camera.place)
        ):
            faces = ground.box_faces(box) + at
            outwards = faces.mean(1) - faces.mean((0, 1))
            faces = faces[((self.camera.place - faces.mean(1)) * outwards).sum(1) > 0]
            paint_solid(self.painter, self.camera, faces, [_CONCRETE] * len(faces))

    def _lay(
        self, flat: ground.Flat, lat_deg: float, lon_deg: float, by: Floats = _AS_IT_IS
    ) -> None:
        """`by` turns or scales it."""
        at = self.place(lat_deg, lon_deg)
        if np.linalg.norm(at) < _FURTHEST_M:
            self._fill(flat.corners @ by + at, flat.colours)

    def _fill(self, shapes: Floats, colours: Sequence[QColor]) -> None:
        for index, outline in self.camera.polygons(shapes):
            self.painter.setBrush(colours[index])
            self.painter.drawConvexPolygon(outline)

    def _paint_land(self) -> None:
        height_m, size = max(self.now.height_m, 0), self.camera.size
        reach = 30.0 * (size.width() + size.height())
        self._paint_band(-reach, [(0, _HAZE, 255), (-0.36, _ZENITH, 255)])
        self._paint_band(reach)

        field_m = _FIELD_M * 3 ** math.ceil(math.log(max(height_m / 450, 1), 3))
        cells, corners = self._squares(field_m)
        crops = ((cells[:, 0] * 73856093 ^ cells[:, 1] * 19349663) >> 7) % len(_CROPS)
        self._fill(corners, [_CROPS[crop] for crop in crops.tolist()])
        if not self._traits.scales.through_air:
            self._paint_tiles(height_m)

        depth = min(0.5, 0.04 + 3.5 * height_m / (field_m * _FIELDS))
        fade = ((0, 255), (0.12, 190), (0.4, 85), (1, 0))
        self._paint_band(depth * size.height(), [(s * depth, _HAZE, a) for s, a in fade])

    def _paint_band(self, down_px: float, fade: Sequence[tuple[float, str, int]] = ()) -> None:
        """From the horizon. Stops are in heights of the picture; with none, it is plain ground."""
        painter, size = self.painter, self.camera.size
        bank_deg, horizon = self.camera.horizon()
        half = (size.width() + size.height()) / 2 + 1
        painter.save()
        painter.translate(self.camera.centre)
        painter.rotate(-bank_deg)
        painter.translate(0, round(horizon))
        band = QRectF(-half, 0, 2 * half, down_px).normalized().adjusted(0, -1, 0, 0)  # no seam
        if fade:
            end = fade[-1][0]
            gradient = QLinearGradient(0, 0, 0, end * size.height())
            for at, colour, alpha in fade:
                gradient.setColorAt(at / end, theme.colour(colour, alpha))
            painter.fillRect(band, gradient)
        else:
            painter.fillRect(band, QColor(_PLAIN))
        painter.restore()

    def _squares(self, size_m: float) -> tuple[np.ndarray, Floats]:
        """Around the vehicle, and counted from a whole degree, so that they stay where they are."""
        now = self.now
        here = np.array(offset_m(round(now.lat_deg), round(now.lon_deg), now.lat_deg, now.lon_deg))
        cells = _CELLS + (here // size_m).astype(int)
        corners = np.zeros((len(cells), 4, 3))
        corners[..., :2] = (cells[:, None] + _SQUARE) * size_m - here
        return cells, corners

    def _paint_tiles(self, height_m: float) -> None:
        """Mown squares nearby, without which a slow drift would not show."""
        size_m = _TILE_M * 3 ** math.ceil(math.log(max(height_m / 12, 1), 3))
        cells, corners = self._squares(size_m)
        near = 1 - np.linalg.norm(corners.mean(1), axis=1) / (size_m * _FIELDS)
        mown = (cells.sum(1) % 2 == 0) & (near > 0)
        self._fill(corners[mown], [QColor(210, 235, 160, int(34 * n)) for n in near[mown].tolist()])

    def _paint_home(self) -> None:
        if home := self._vehicle.home:
            size = max(self._traits.model(self._vehicle).span_m * 0.7, 0.75)
            self._lay(ground.PAD, home[0], home[1], _AS_IT_IS * size)
