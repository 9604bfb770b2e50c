"""The Fly page's map, on which a click picks a vehicle and a right-click sends it somewhere."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QMenu

from groundstation.client.tracking.situation import Situation, whereabouts
from groundstation.client.tracking.vehicle import Vehicle
from groundstation.ui.map.map_view import MapView, Place
from groundstation.ui.session import Session
from groundstation.ui.widgets import toggle

_PICK_PX = 13


class FlightMap(MapView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.now = Situation()
        self.setToolTip("Drag to pan, turn the wheel to zoom, right-click to fly somewhere")
        self.fit_button = toggle("Fit", "Keep the mission and the vehicles in view", self._fit)
        self.follow = toggle("Follow", "Keep the vehicle in the middle", self._stop_fitting)
        self.add_buttons(self.fit_button, self.follow)

    def refresh(self) -> None:
        self.fit_button.setChecked(self.auto_fit)
        if self.follow.isChecked() and self.now.is_placed:
            self.centre = (self.now.lat_deg, self.now.lon_deg)
        self.update()

    def situation_of(self, vehicle: Vehicle) -> Situation:
        return self.now if vehicle is self.session.vehicle else whereabouts(vehicle)

    def pan(self, by: QPointF) -> None:
        self.follow.setChecked(False)
        super().pan(by)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        vehicle = self.vehicle_at(event.position())
        if vehicle and event.button() == Qt.MouseButton.LeftButton:
            self.session.select(vehicle.system_id)

    def vehicle_at(self, point: QPointF) -> Vehicle | None:
        """By its label, or else the nearest within reach: those in a queue lie close together."""
        for system_id, box in self.labels.boxes.items():
            if box.contains(point):
                return self.session.station.vehicles.get(system_id)
        apart = {
            vehicle: (self.to_screen(now.lat_deg, now.lon_deg) - point).manhattanLength()
            for vehicle in self.session.station.vehicles.values()
            if (now := self.situation_of(vehicle)).is_placed
        }
        near = (vehicle for vehicle, px in apart.items() if px < _PICK_PX)
        return min(near, key=apart.__getitem__, default=None)

    def fill_menu(self, menu: QMenu, place: Place) -> None:
        session, vehicle, height_m = self.session, self.session.vehicle, self.now.height_m
        if self.now.is_placed and not vehicle.read_only:
            action = menu.addAction(f"Fly here, {session.units.length.text(height_m)} above home")
            action.triggered.connect(lambda: session.ask(vehicle.fly_to(*place, height_m)))
        super().fill_menu(menu, place)

    def _fit(self) -> None:
        self.follow.setChecked(False)
        self.fit_all()

    def _stop_fitting(self) -> None:
        self.auto_fit = False
