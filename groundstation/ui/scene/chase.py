"""The chase view: the vehicle from behind."""

import math

from PySide6.QtGui import QPainter

from groundstation.client.attitude import body_to_world
from groundstation.ui.models import Model
from groundstation.ui.scene.camera import Camera
from groundstation.ui.scene.scene import Scene
from groundstation.ui.scene.view import View

_BEHIND_SPANS = 1.9
_NOSE_MPS = 8.0  # at this speed, the nose and the course count alike


class ChaseView(View):
    title = "Chase"

    def paint(self, painter: QPainter) -> None:
        vehicle = self.session.vehicle
        scene = Scene(
            painter,
            self.camera(self.session.traits_of(vehicle).model(vehicle)),
            self.session,
            self.now,
        )
        scene.paint_world()
        scene.paint_vehicle(vehicle, self.now)

    def facing_deg(self) -> float:
        """For a plane, between the nose and the course, so that a crab shows."""
        now = self.now
        if not self.session.traits_of(self.session.vehicle).scales.through_air:
            return now.heading_deg
        nose = body_to_world(0, 0, now.heading_deg)[:2, 0]
        north, east = nose * _NOSE_MPS + (now.north_mps, now.east_mps)
        return math.degrees(math.atan2(east, north))

    def camera(self, model: Model) -> Camera:
        """It stays level, so that it is the vehicle that banks."""
        heading = math.radians(self.facing_deg() + self.orbit_deg)
        behind_m = model.span_m * _BEHIND_SPANS * self.distance
        up_m = max(self.now.height_m, model.clearance_m) + behind_m * 0.27
        place = (-behind_m * math.cos(heading), -behind_m * math.sin(heading), -up_m)
        return Camera(place, math.degrees(heading), self.size())
