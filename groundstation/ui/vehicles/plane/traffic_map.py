"""The Traffic page's map: a click picks an aircraft, or a place to find a route to."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from firmware.link import clearances
from groundstation.client.airfield import RoutePoint
from groundstation.client.airfield.route_choice import RouteChoice, position_of, spot_at
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.ui import theme
from groundstation.ui.map.airfield import extent
from groundstation.ui.map.flight_map import FlightMap
from groundstation.ui.session import Session
from groundstation.ui.widgets import button, toggle

_REACH_PX = 12
_SHAKE_PX = 4


class TrafficMap(FlightMap):
    def __init__(self, session: Session, choice: RouteChoice) -> None:
        super().__init__(session)
        self.choice = choice
        self._pressed_at: QPointF | None = None
        self.setToolTip("Click an aircraft to select it, and a place to find its route there")
        tip = "Find the route between the next two places that you click"
        self.between = toggle("Two places", tip, self._toggle_between)
        self.ground = button("Airfield", "Bring the airfield alone into view", self._fit_airfield)
        self.add_buttons(self.between, self.ground)

    def refresh(self) -> None:
        for each in (self.between, self.ground):
            each.setEnabled(self.session.station.airfield is not None)
        super().refresh()

    def mission(self) -> Sequence[MissionItem]:
        """On an airfield, only while it is being flown."""
        is_flown = self.session.vehicle.mode_name == "mission"
        return super().mission() if is_flown or not self.session.station.airfield else []

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        is_free = self.choice.between_places or not self.vehicle_at(event.position())
        self._pressed_at = event.position() if is_left and is_free else None
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        airfield, at = self.session.station.airfield, self._pressed_at
        if airfield and at is not None and QLineF(at, event.position()).length() <= _SHAKE_PX:
            spot = spot_at(airfield, self.to_place(at), _REACH_PX * self.metres_per_px)
            if spot is None:
                self.choice.clear()
            else:
                self.choice.pick(spot, airfield, self.session.vehicle)

    def paint_overlay(self, painter: QPainter) -> None:
        """The route that the aircraft was given is magenta, and one that is only chosen cyan."""
        vehicle, airfield, choice = self.session.vehicle, self.session.station.airfield, self.choice
        if vehicle.mode_name == "taxi":
            self._paint_route(painter, vehicle.taxi_route, theme.TARGET)
        self._paint_route(painter, choice.route, theme.ACCENT)
        painter.setPen(theme.pen(theme.BAD if choice.problem else theme.ACCENT, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for spot in (choice.start, choice.goal):
            if airfield and spot is not None:
                painter.drawEllipse(self.to_screen(*position_of(airfield, spot)), 7, 7)

    def _paint_route(self, painter: QPainter, route: Sequence[RoutePoint], colour: str) -> None:
        points = [self.to_screen(point.lat_deg, point.lon_deg) for point in route]
        painter.setPen(theme.pen(colour, 2.5))
        painter.setBrush(theme.colour(theme.BAD))
        painter.drawPolyline(points)
        for point, at in zip(route, points, strict=True):
            if point.kind == clearances.HOLD_SHORT:
                painter.drawEllipse(at, 4, 4)

    def _toggle_between(self) -> None:
        self.choice.between_places = self.between.isChecked()
        self.choice.clear()

    def _fit_airfield(self) -> None:
        if airfield := self.session.station.airfield:
            self.follow.setChecked(False)
            self.auto_fit = False
            self.fit(extent(airfield))
