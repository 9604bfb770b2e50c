"""The line over the Fly page: readiness, battery, GPS, the way home and the flight's time."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from groundstation.client.files.text import printable
from groundstation.client.tracking import vitals
from groundstation.client.tracking.situation import Situation
from groundstation.client.units import clock
from groundstation.ui import theme
from groundstation.ui.fly.tapes import shape
from groundstation.ui.session import Session
from groundstation.ui.widgets import LEFT, draw_backing, draw_text

_AT_HOME_M = 3.0
_LOW_PERCENT = 20  # for a vehicle that does not say what is low
_WIDTHS = {"": 290, "BATTERY": 250, "GPS": 190, "HOME": 170, "FLIGHT": 100}
_ICON_PX = 28


class VitalsBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.cells: dict[str, tuple[str, str]] = {}
        """By caption: the text and its colour."""
        self._charge = self._turn_deg = math.nan
        self.setFixedHeight(28)
        self.setToolTip("The arrow points home, with the nose as up. Flight is the time armed")

    def refresh(self, now: Situation) -> None:
        before = (self.cells, repr(self._turn_deg))
        self.session.vehicle.ask_why_not_arm()
        self.cells = {
            "": self._readiness(),
            "BATTERY": self._battery(),
            "GPS": self._gps(),
            "HOME": self._home(now),
            "FLIGHT": self._flight(),
        }
        if self.session.station.alarm:  # stale figures must not pass for live ones
            self.cells = {name: (text, theme.MUTED) for name, (text, _) in self.cells.items()}
        if before != (self.cells, repr(self._turn_deg)):
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        stretch, x, y = self.width() / sum(_WIDTHS.values()), 0.0, self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_backing(painter, QRectF(self.rect()), 255, 6, theme.PANEL)
            for name, (text, colour) in self.cells.items():
                left, x = x + 10, x + _WIDTHS[name] * stretch
                painter.setFont(theme.font(10, bold=True))
                draw_text(painter, QPointF(left, y), name, theme.MUTED, LEFT)
                left += painter.fontMetrics().horizontalAdvance(name) + 8 * bool(name)
                left += _ICON_PX * self._paint_icon(painter, name, QPointF(left + 10, y), colour)
                painter.setFont(theme.font(13, bold=not name))
                text = painter.fontMetrics().elidedText(
                    text, Qt.TextElideMode.ElideRight, int(x - left + 8)
                )
                draw_text(painter, QPointF(left, y), text, colour, LEFT)

    def _paint_icon(self, painter: QPainter, name: str, at: QPointF, colour: str) -> bool:
        if name == "BATTERY" and math.isfinite(self._charge):
            x, y = at.x() - 10, at.y() - 5
            shape(painter, [(x, y), (x + 19, y), (x + 19, y + 10), (x, y + 10)], "", colour)
            for part in (QRectF(x + 2, y + 2, 15 * self._charge, 6), QRectF(x + 19, y + 3, 3, 4)):
                painter.fillRect(part, theme.colour(colour))
        elif name == "HOME" and math.isfinite(self._turn_deg):
            painter.save()
            painter.translate(at)
            painter.rotate(self._turn_deg)
            shape(painter, [(0, -9), (6, 8), (0, 4), (-6, 8)], theme.ACCENT)
            painter.restore()
        else:
            return False
        return True

    def _readiness(self) -> tuple[str, str]:
        vehicle, alarm = self.session.vehicle, self.session.station.alarm
        if not vehicle.system_id or alarm:
            return alarm.capitalize() if vehicle.system_id else "No vehicle", theme.MUTED
        if vehicle.armed:
            return "Armed", theme.CAUTION
        if vehicle.may_arm:
            return "Ready to arm", theme.GOOD
        if vehicle.why_not_arm:
            return f"Cannot arm: {printable(vehicle.why_not_arm)}", theme.CAUTION
        return "Not ready to arm" if vehicle.description.vehicle else "", theme.MUTED

    def _battery(self) -> tuple[str, str]:
        vehicle = self.session.vehicle
        battery = vitals.battery(vehicle)
        self._charge = min(battery.percent / 100, 1) if battery else math.nan
        if battery is None:
            return "–", theme.MUTED
        figures = zip(battery, ("{:.0f}%", "{:.1f} V", "{:.1f} A"), strict=True)
        text = "   ".join(form.format(value) for value, form in figures if math.isfinite(value))
        low = vehicle.params.get("BATT_LOW") or _LOW_PERCENT
        if battery.percent < low * 1.5:
            return text, theme.BAD if battery.percent < low else theme.CAUTION
        return text, theme.TEXT

    def _gps(self) -> tuple[str, str]:
        if (gps := vitals.gps(self.session.vehicle)) is None:
            return "–", theme.MUTED
        count = "" if gps.satellites is None else f", {gps.satellites} sats"
        return gps.fix + count, theme.TEXT if gps.is_usable else theme.BAD

    def _flight(self) -> tuple[str, str]:
        vehicle = self.session.vehicle
        is_known = vehicle.system_id and vehicle.onboard_mode is None
        return (clock(vehicle.flight_s), theme.TEXT) if is_known else ("–", theme.MUTED)

    def _home(self, now: Situation) -> tuple[str, str]:
        way, self._turn_deg = vitals.way_home(self.session.vehicle, now), math.nan
        if way is None:
            return "–", theme.MUTED
        if way[0] < _AT_HOME_M:
            return "here", theme.TEXT
        self._turn_deg = round(way[1] - now.heading_deg, 0)
        return f"{self.session.units.distance(way[0])}   {round(way[1]) % 360:03d}°", theme.TEXT
