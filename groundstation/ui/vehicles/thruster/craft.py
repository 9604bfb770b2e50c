"""The thruster craft from close by: its plumes, its virtual frame and where it is going."""

import time
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QMenu

from groundstation.client.attitude import angles_of, body_to_world
from groundstation.client.protocol import thrusters
from groundstation.client.tracking.situation import Situation, Smoother
from groundstation.ui import theme
from groundstation.ui.scene.camera import Camera, Floats, Lens
from groundstation.ui.scene.scene import Scene
from groundstation.ui.scene.solids import paint_solid
from groundstation.ui.scene.view import View
from groundstation.ui.session import Session
from groundstation.ui.vehicles.thruster import gauges
from groundstation.ui.vehicles.thruster.model import craft_model
from groundstation.ui.vehicles.thruster.space import paint_frame, paint_space, paint_velocity
from groundstation.ui.widgets import draw_text

_LENS = Lens(focal=1.25, axis=0.52)
_AWAY_SPANS = 1.7
_FROM_DEG = (-24.0, 28.0)  # looking down, and round from astern, so that no thruster hides another
_NOZZLE_SPANS, _PLUME_SPANS = 0.085, 0.42
_NOZZLE_PX = 7
_LOST = thrusters.DAMAGES.index("lost")


class CraftView(View):
    title = "Craft"
    tip = "Click a thruster to lose it or mend it, and right-click for other damage"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.status: thrusters.Status | None = None
        self.offset = Situation()
        """The turn from the craft to the attitude that the pilot has asked for."""
        self.nozzles: dict[int, QPointF] = {}
        """Where each thruster was last drawn, by its number."""
        self.lines: list[QRectF] = []
        self._layout: tuple[thrusters.Thruster, ...] = ()
        self._smoother = Smoother()
        self._pointed = 0
        self.setMouseTracking(True)

    def refresh(self, now: Situation) -> None:
        vehicle = self.session.vehicle
        self.status = thrusters.decode_status(vehicle.tunnel(thrusters.STATUS_TUNNEL))
        count = len(self.status.outputs) if self.status else 0
        self._layout = tuple(thrusters.layout(vehicle.params)[:count])
        if self.status and not vehicle.armed:  # it is sent no more
            self.status = self.status._replace(outputs=(0.0,) * count, gyros=(0.0,) * 3)
        if self.status:
            roll, pitch, heading = angles_of(self.status.offset)
            asked = Situation(roll_deg=roll, pitch_deg=pitch, heading_deg=heading)
            self.offset = self._smoother.step(asked, vehicle.t_s, time.monotonic())
        self.session.station.reread_rig()
        super().refresh(now)

    def damage(self, number: int, manner: int) -> None:
        """By its index in `thrusters.DAMAGES`. The vehicle is not told."""
        session, name = self.session, thrusters.damage_param(number)
        rig = session.station.rig_of(session.vehicle)
        if rig is None or name not in rig.params:
            session.notify("Only a simulator's first vehicle can be damaged from here", "caution")
        else:
            session.notify(f"Thruster {number}: {thrusters.DAMAGES[manner]}", "caution")
            session.ask(rig.set_param(name, manner))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        number = self._thruster_at(event.position())
        if number and event.button() == Qt.MouseButton.LeftButton:
            self.damage(number, 0 if number in self._damaged() else _LOST)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointed = 0 if event.buttons() else self._thruster_at(event.position())
        shape = Qt.CursorShape
        self.setCursor(shape.PointingHandCursor if self._pointed else shape.ArrowCursor)
        super().mouseMoveEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if number := self._thruster_at(QPointF(event.pos())):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for manner, name in enumerate(thrusters.DAMAGES):
                action = menu.addAction(f"Thruster {number}: {name}")
                action.triggered.connect(partial(self.damage, number, manner))
            menu.popup(event.globalPos())

    def paint(self, painter: QPainter) -> None:
        now, model = self.now, craft_model(self._layout)
        at, body = np.array([0, 0, -now.height_m]), body_to_world(*now.angles)
        down_deg, round_deg = _FROM_DEG[0] - self.tilt_deg, _FROM_DEG[1] + self.orbit_deg
        if self.pilot.on:
            down_deg, round_deg = down_deg + 3, self.orbit_deg
        turn = body @ body_to_world(0, down_deg, round_deg)
        place = at - turn[:, 0] * model.span_m * _AWAY_SPANS * self.distance
        camera = Camera(place, turn, self.size(), _LENS)
        paint_space(painter, camera, now, model.span_m)
        painter.setOpacity(0.4)  # so that it is not taken for the virtual frame
        Scene(painter, camera, self.session, now).paint_route()
        painter.setOpacity(1)
        self.nozzles = {}
        self._paint_thrusters(painter, camera, at, body, model.span_m, far=True)
        paint_solid(painter, camera, model.corners @ body.T + at, model.colours)
        if self.status:
            paint_frame(painter, camera, at, body, model.span_m, theme.TEXT)
            virtual = body @ body_to_world(*self.offset.angles)
            paint_frame(painter, camera, at, virtual, model.span_m, theme.TARGET)
        paint_velocity(painter, camera, at, now, model.span_m)
        self._paint_thrusters(painter, camera, at, body, model.span_m, far=False)
        self.lines = gauges.thruster_lines(len(self._layout), self.width())
        if self.status:
            params, units = self.session.vehicle.params, self.session.units
            gauges.paint_key(painter, self.height())
            gauges.paint_flight(painter, now, self.status, params, units)
            gauges.paint_thrusters(painter, self.lines, self.status, self._damaged(), self._pointed)

    def _paint_thrusters(
        self, painter: QPainter, camera: Camera, at: Floats, body: Floats, span_m: float, far: bool
    ) -> None:
        """Those beyond the craft's centre, or those before it. A nozzle's colour is its health."""
        status, centre_m = self.status, camera.view(at)[0]
        painter.setFont(theme.font(9, bold=True))
        for number, place_m, direction, _ in self._layout:
            root, exhaust = at + body @ place_m, -body @ direction * span_m
            nozzle = root + exhaust * _NOZZLE_SPANS
            start, spot = camera.point(root), camera.point(nozzle)
            if not status or start is None or spot is None:
                continue
            if (camera.view(nozzle)[0] > centre_m) != far:
                continue
            self.nozzles[number] = spot
            painter.setPen(theme.pen(theme.MUTED, 2))
            painter.drawLine(start, spot)
            is_stuck = number in status.stuck
            output = 1.0 if is_stuck else status.outputs[number - 1]
            tip = camera.point(nozzle + exhaust * _PLUME_SPANS * output**0.5)
            if output and tip is not None:
                _paint_plume(painter, spot, tip, theme.BAD if is_stuck else theme.ACCENT)
            colour = gauges.health_colour(status, number)
            painter.setPen(theme.pen(theme.TEXT if number == self._pointed else colour, 1.5))
            painter.setBrush(theme.colour(colour if colour == theme.BAD else theme.PANEL))
            painter.drawEllipse(spot, _NOZZLE_PX, _NOZZLE_PX)
            draw_text(painter, spot, str(number), theme.PANEL if colour == theme.BAD else colour)

    def _damaged(self) -> set[int]:
        """As the simulator has it, which the vehicle must find out."""
        rig = self.session.station.rig_of(self.session.vehicle)
        numbers = (thruster.number for thruster in self._layout)
        return {n for n in numbers if rig and rig.params.get(thrusters.damage_param(n))}

    def _thruster_at(self, point: QPointF) -> int:
        """Its number, or 0. A click that is meant to capture the mouse must not break one."""
        if self.pilot.capture.widget:
            return 0
        listed = (number for number, box in enumerate(self.lines, 1) if box.contains(point))
        apart = {number: QLineF(point, spot).length() for number, spot in self.nozzles.items()}
        near = [n for n, px in apart.items() if px <= _NOZZLE_PX + 3 and not self.pilot.wants_mouse]
        return next(listed, 0) or min(near, key=apart.__getitem__, default=0)


def _paint_plume(painter: QPainter, start: QPointF, tip: QPointF, flame: str) -> None:
    along = QLineF(start, tip)
    across = QLineF.fromPolar(1, along.angle() + 90).p2()
    painter.setPen(Qt.PenStyle.NoPen)
    for half_px, share, colour, alpha in ((7, 1.0, flame, 150), (3, 0.6, theme.TEXT, 255)):
        painter.setBrush(theme.colour(colour, alpha))
        painter.drawConvexPolygon(
            [start + across * half_px, along.pointAt(share), start - across * half_px]
        )
