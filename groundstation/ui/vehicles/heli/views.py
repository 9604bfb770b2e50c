"""The helicopter's views. They look where the pilot does, and show the rotor's speed."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from groundstation.client.attitude import body_to_world
from groundstation.client.geo import wrap_deg
from groundstation.ui import theme
from groundstation.ui.scene.camera import Camera, Floats, Lens
from groundstation.ui.scene.scene import Scene
from groundstation.ui.scene.view import CameraView
from groundstation.ui.vehicles.heli.controls import HeliControls
from groundstation.ui.vehicles.heli.model import HELICOPTER
from groundstation.ui.widgets import LEFT, RIGHT, draw_backing, draw_text

_LENS = Lens(focal=0.95, axis=0.36)
_BEHIND_M, _ABOVE_M = 13.0, 3.8
_FAR_M = 1e5
_MARKS = {"ROTOR_IDLE": "idle", "HOVER_THRUST": "hover"}


class Behind(CameraView):
    title = "Behind"
    tip = "From behind, along the pilot's view. The ring is the view, and the amber mark the nose"

    def looking(self) -> tuple[float, float]:
        """The view's heading and pitch: the pilot's, or else the nose's and as dragged."""
        scheme, heading_deg = self.pilot.scheme, self.now.heading_deg
        if not (self.pilot.on and isinstance(scheme, HeliControls)):
            return heading_deg + self.orbit_deg, max(-60.0, min(60.0, -self.tilt_deg))
        view_deg = scheme.view_deg if math.isfinite(scheme.view_deg) else heading_deg
        return view_deg, scheme.look_up_deg

    def camera(self, at: Floats) -> Camera:
        heading_deg, up_deg = self.looking()
        turn = body_to_world(0, up_deg, heading_deg)
        place = at + turn @ (-_BEHIND_M, 0, -_ABOVE_M) * self.distance
        place[2] = min(place[2], -0.5)
        return Camera(place, turn, self.size(), _LENS)

    def paint_craft(self, scene: Scene) -> None:
        scene.paint_vehicle(self.session.vehicle, self.now)

    def paint(self, painter: QPainter) -> None:
        camera = self.camera(np.array([0, 0, -max(self.now.height_m, HELICOPTER.clearance_m)]))
        scene = Scene(painter, camera, self.session, self.now)
        scene.paint_world()
        self.paint_craft(scene)
        self._paint_sight(painter, camera)
        self._paint_rotor_bar(painter)

    def _paint_sight(self, painter: QPainter, camera: Camera) -> None:
        nose = camera.point(body_to_world(*self.now.angles)[:, 0] * _FAR_M)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for shade, width in ((theme.BACKGROUND, 3.5), ("", 1.5)):
            painter.setPen(theme.pen(shade or "#ffffff", width, 110 if shade else 255))
            painter.drawEllipse(camera.centre, 9, 9)
            if nose and self.rect().contains(nose.toPoint()):
                painter.setPen(theme.pen(shade or theme.CAUTION, width, 110 if shade else 255))
                arms = (QLineF(-5, 0, 5, 0), QLineF(0, -5, 0, 5))
                painter.drawLines([arm.translated(nose) for arm in arms])

    def _paint_rotor_bar(self, painter: QPainter) -> None:
        percent, params = self.now.readout("ROTOR"), self.session.vehicle.params
        bar = QRectF(16, self.height() - 38, min(self.width() * 0.42, 300), 10)
        draw_backing(painter, bar.adjusted(-10, -24, 10, 22), 200, 6)
        painter.fillRect(bar, theme.colour(theme.RAISED))
        painter.setFont(theme.font(10, bold=True))
        draw_text(painter, bar.topLeft() - QPointF(0, 11), "ROTOR", theme.MUTED, LEFT)
        if math.isfinite(percent):
            filled = QRectF(bar.x(), bar.y(), bar.width() * max(0, min(percent / 100, 1)), 10)
            painter.fillRect(filled, theme.colour(theme.GOOD))
            painter.setFont(theme.font(12, mono=True))
            draw_text(
                painter, bar.topRight() - QPointF(0, 11), f"{percent:.0f}%", theme.TEXT, RIGHT
            )
        painter.setFont(theme.font(10))
        for name, caption in _MARKS.items():
            if 0 <= params.get(name, -1) <= 1:
                x = bar.left() + bar.width() * params[name]
                painter.setPen(theme.pen(theme.TEXT, 1.5))
                painter.drawLine(QLineF(x, bar.top() - 2, x, bar.bottom() + 3))
                draw_text(painter, QPointF(x, bar.bottom() + 11), caption, theme.MUTED)


class Cockpit(Behind):
    title = "Cockpit"
    tip = "From the pilot's seat, which banks and pitches with the helicopter"

    def camera(self, at: Floats) -> Camera:
        heading_deg, up_deg = self.looking()
        swing = body_to_world(0, 0, wrap_deg(heading_deg - self.now.heading_deg))
        turn = swing @ body_to_world(*self.now.angles) @ body_to_world(0, up_deg, 0)
        return Camera(at, turn, self.size(), _LENS)

    def paint_craft(self, scene: Scene) -> None:
        """The pilot is inside it."""
