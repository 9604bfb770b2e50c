"""A wired board's sensors and channels as they are now."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from groundstation.client.files.text import printable
from groundstation.client.protocol.bench_readings import BenchReadings, Vector
from groundstation.client.setup.geometry import Correction
from groundstation.client.tracking.vehicle import Vehicle
from groundstation.ui import theme
from groundstation.ui.widgets import LEFT, RIGHT, Card, Label, draw_backing, draw_text

_ROWS = ("Force", "Rates", "Field", "Attitude", "Pitot", "Battery", "GPS")
_ROLES = {"ROLL": "roll", "PITCH": "pitch", "YAW": "rudder", "THR": "throttle"} | {
    name: name.lower() for name in ("ARM", "MODE", "FLAPS")
}
_SHORTEST_US, _LONGEST_US = 900, 2100
_ROW_PX = 20


class SensorsCard(Card):
    """With the calibration applied, so that it shows what the autopilot is given."""

    def __init__(self) -> None:
        super().__init__("Sensors, as calibrated")
        self.values = {name: Label(font=theme.font(12, mono=True)) for name in _ROWS}
        self.arming = Label(wrap=True)
        grid = QGridLayout()
        for index, (name, value) in enumerate(self.values.items()):
            grid.addWidget(Label(name, "muted"), index, 0)
            grid.addWidget(value, index, 1)
        grid.setColumnStretch(1, 1)
        self.add(grid, self.arming)

    def show_readings(self, vehicle: Vehicle, readings: BenchReadings | None) -> None:
        texts = _texts(vehicle, readings) if readings else dict.fromkeys(_ROWS, "")
        for name, label in self.values.items():
            label.say(texts.get(name, "none"), "" if name in texts else "muted")
        if not readings:
            self.arming.say("")
        elif readings.why_not_arm:
            self.arming.say(
                f"Only manual can be armed: {printable(readings.why_not_arm)}", "caution"
            )
        else:
            self.arming.say("Ready to arm", "good")


def _texts(vehicle: Vehicle, readings: BenchReadings) -> dict[str, str]:
    params, texts = vehicle.params, {}

    def axes(raw: Vector, sensor: str, turned: str, unit: str, factor: float = 1.0) -> str:
        true = Correction.of(params, sensor, turned).apply(raw) * factor
        return "".join(f"{v:z7.2f}" for v in true) + f"  |{np.linalg.norm(true):.2f}| {unit}"

    if readings.force:
        texts["Force"] = axes(readings.force, "ACC", "IMU", "m/s²")
    if readings.gyro:
        texts["Rates"] = axes(readings.gyro, "GYRO", "IMU", "°/s", math.degrees(1))
    if readings.field:
        texts["Field"] = axes(readings.field, "MAG", "MAG", "G")
    if readings.pitot_pa is not None:
        texts["Pitot"] = f"{readings.pitot_pa - params['PITOT_ZERO']:z7.1f} Pa"
    if readings.volts is not None:
        texts["Battery"] = f"{readings.volts:7.2f} V"
    if (place := vehicle.latest("GLOBAL_POSITION_INT")) and (now := vehicle.latest("ATTITUDE")):
        roll, pitch, heading = map(math.degrees, (now.roll, now.pitch, now.yaw))
        texts["Attitude"] = f"{roll:z7.1f}{pitch:z7.1f}{heading % 360:7.1f}  roll, pitch, heading"
        texts["GPS"] = f" {place.lat / 1e7:.5f}, {place.lon / 1e7:.5f}, {place.alt / 1e3:.0f} m"
    return texts


class Channels(QWidget):
    """A bar for each of the receiver's."""

    def __init__(self) -> None:
        super().__init__()
        self.pulses_us: tuple[int, ...] = ()
        self._roles: dict[float | None, str] = {}
        self.setMinimumHeight(8 * _ROW_PX)

    def show_pulses(self, vehicle: Vehicle, readings: BenchReadings | None) -> None:
        self.pulses_us = (readings and readings.pulses_us) or ()
        self._roles = {vehicle.params.get(f"RC_{stem}_CH"): role for stem, role in _ROLES.items()}
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(theme.font(11))
            if not self.pulses_us:
                draw_text(painter, QRectF(self.rect()).center(), "No signal", theme.MUTED)
            for index, pulse_us in enumerate(self.pulses_us):
                wide = self.width() / 2
                left, y = index // 8 * wide, (index % 8 + 0.5) * _ROW_PX
                role = self._roles.get(index + 1, "")
                ink = theme.TEXT if role else theme.MUTED
                draw_text(painter, QPointF(left, y), f"{index + 1} {role}", ink, LEFT)
                draw_text(painter, QPointF(left + wide - 12, y), str(pulse_us), ink, RIGHT)
                bar = QRectF(left + 64, y - 4, wide - 112, 8)
                draw_backing(painter, bar, 255, 2, theme.RAISED)
                share = (pulse_us - _SHORTEST_US) / (_LONGEST_US - _SHORTEST_US)
                bar.setWidth(bar.width() * min(max(share, 0.0), 1.0))
                draw_backing(painter, bar, 255, 2, theme.ACCENT if role else theme.FAINT)
