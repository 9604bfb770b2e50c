"""The plane's tabs in the autopilot panel."""

import math
from collections.abc import Callable
from typing import ClassVar

from PySide6.QtWidgets import QPushButton

from firmware.link import wire
from groundstation.client.commanding.requests import Request
from groundstation.client.tracking.situation import Situation
from groundstation.client.tracking.vehicle import Vehicle
from groundstation.client.units import DEGREES, HEADING
from groundstation.ui.section import Section
from groundstation.ui.stepper import Stepper

SEA_LEVEL_ALTITUDE = "Altitude MSL"


def lowest_altitude_m(vehicle: Vehicle) -> float:
    """That it takes for a target. Its own refusal would count from home, as the field does not."""
    return vehicle.home[2] + vehicle.params.get("TKOFF_SAFE_HGT", 0) if vehicle.home else -math.inf


class Takeoff(Section):
    title, mode, phases, prefixes = "Takeoff", "takeoff", ("takeoff",), ("TKOFF_",)
    captions: ClassVar = {
        "TKOFF_DECIDE": "Decision speed",
        "TKOFF_ROTATE": "Rotate at",
        "TKOFF_PITCH": "Rotate to",
        "TKOFF_SPEED": "Climb speed",
        "TKOFF_CLIMB": "Climb rate",
        "TKOFF_HEIGHT": "Climb to",
        "TKOFF_FLAPS": "Flaps",
        "TKOFF_SAFE_HGT": "Wings level to",
        "TKOFF_RUN_MAX": "Longest roll",
        "TKOFF_CROSS_MAX": "Most off line",
        "TKOFF_THROW": "A throw gains",
    }

    def hides(self, name: str) -> bool:
        for_wheels = ("TKOFF_DECIDE", "TKOFF_ROTATE", "TKOFF_RUN_MAX", "TKOFF_CROSS_MAX")
        return name in for_wheels and bool(self.vehicle.params.get("TKOFF_THROW"))

    def build(self) -> None:
        vehicle = self.vehicle
        tip = "Take off straight ahead, as soon as the vehicle is armed"
        self.start = self.order(
            "Start takeoff", tip, lambda: vehicle.set_mode("takeoff"), "primary"
        )
        tip = "Brake to a stop, if still below the decision speed"
        self.reject = self.order("Reject", tip, vehicle.reject_takeoff, "caution")
        self.add_buttons(self.start, self.reject)

    def refresh(self, now: Situation) -> None:
        rolling = self.vehicle.phase in ("takeoff.roll", "takeoff.rotate")
        self.reject.setEnabled(rolling and not self.vehicle.read_only)


class Land(Section):
    title, mode, phases = "Land", "land", ("landing", "intercept")
    prefixes = ("LAND_", "FLARE_", "CAPT_")
    captions: ClassVar = {
        "LAND_SPEED": "Approach speed",
        "LAND_SLOPE": "Glide slope",
        "LAND_FLAPS": "Flaps",
        "FLARE_HEIGHT": "Flare at",
        "FLARE_SINK": "Touchdown sink",
        "LAND_BELLY": "On its belly",
        "LAND_AIM": "Aim short by",
        "LAND_RETRIES": "Further tries",
        "LAND_GATE": "Steady from",
        "LAND_CROSS_MAX": "Most off line",
        "LAND_TIGHTEN": "Tighter on final",
        "LAND_LONG_MAX": "Most past mark",
        "LAND_ELEV_MAX": "Most over home",
        "LAND_ALPHA": "Angle of attack",
        "LAND_HEADWIND": "Headwind added",
        "LAND_DRAG": "Speed brake",
        "LAND_RUN_PITCH": "Roll-out pitch",
        "LAND_RUN_SPEED": "Nose down below",
        "LAND_RUN_LEAN": "Lean into wind",
        "LAND_RUN_YIELD": "Let go at bank",
        "FLARE_UNSURE": "Flare margin",
        "FLARE_PITCH_MIN": "Least flare pitch",
        "FLARE_PITCH_MAX": "Most flare pitch",
        "FLARE_BANK_MAX": "Most flare bank",
        "FLARE_POWER": "Power in flare",
        "FLARE_RETARD": "Throttle closes",
        "FLARE_LIFT": "Flap in flare",
        "FLARE_LIFT_LEAD": "Flap looks ahead",
        "FLARE_LIFT_SPARE": "Flap kept back",
        "FLARE_DECRAB": "Straighten at",
        "FLARE_CRAB": "Crab kept",
        "FLARE_SLIP_BANK": "Bank for slip",
        "CAPT_ANGLE": "Begin within",
        "CAPT_DIST_MIN": "Nearest start",
        "CAPT_DIST_MAX": "Furthest start",
        "CAPT_HEIGHT_MIN": "Lowest start",
        "CAPT_SLOPE_MIN": "Flattest start",
        "CAPT_SLOPE_MAX": "Steepest start",
    }

    def build(self) -> None:
        vehicle = self.vehicle
        tip = "Land straight in on the mission's runway. If it cannot be reached, it says why"
        self.start = self.order("Start landing", tip, lambda: vehicle.set_mode("land"), "primary")
        tip = "Fly the mission's landing sequence, from wherever the vehicle is"
        self.circuit = self.order("Via circuit", tip, vehicle.start_landing_sequence)
        tip = "Abandon the landing, and climb away"
        self.go_around = self.order("Go around", tip, vehicle.go_around, "caution")
        self.add_buttons(self.start, self.circuit, self.go_around)


class Navigate(Section):
    title, mode, phases = "Navigate", "navigate", ("navigate", "route", "loiter")
    captions: ClassVar = {"BANK_MAX": "Bank limit", "CLIMB_MAX": "Climb limit"}
    _HOLDS: ClassVar = {
        wire.HOLD_PITCH: ("Pitch", "Pitch"),
        wire.HOLD_FLIGHT_PATH: ("Path", "Flight path"),
        wire.HOLD_CLIMB_RATE: ("Climb", "Climb rate"),
        wire.HOLD_ALTITUDE: ("Altitude", "Altitude"),
    }

    def build(self) -> None:
        vehicle = self.vehicle
        self._now = Situation()
        self._hold = wire.HOLD_ALTITUDE
        tip = "Hold the present heading and altitude, and take targets from here"
        self.start = self.order(
            "Hold targets", tip, lambda: vehicle.set_mode("navigate"), "primary"
        )
        self.waypoints = self.order("Start waypoints", "Fly the mission, or stop", self._toggle)
        self.add_buttons(self.start, self.waypoints)
        self.holds = {hold: self._hold_button(hold) for hold in self._HOLDS}
        self.add_buttons(*self.holds.values())

        def cruise() -> float:
            return vehicle.params.get("SPEED_CRUISE", math.nan)

        def level() -> float:
            return self._now.height_m if self._hold == wire.HOLD_ALTITUDE else 0.0

        def set_vertical(target: float) -> Request:
            return vehicle.set_pitch_mode(self._hold, target + self._datum_m())

        self.speed = self._target("Speed", "the cruise speed", vehicle.set_speed, cruise)
        self.heading = self._target(
            "Heading", "the present one", vehicle.set_heading, lambda: self._now.heading_deg
        )
        self.heading.low, self.heading.high, self.heading.wraps = 0, 360, True
        self.vertical = self._target("Altitude", "level flight", set_vertical, level)

    def refresh(self, now: Situation) -> None:
        units, vehicle, self._now = self.session.units, self.vehicle, now
        in_mission = vehicle.mode_name == "mission"
        self.waypoints.setText("Stop waypoints" if in_mission else "Start waypoints")
        holding = "NAV_PITCH_MODE" in now.readouts
        if not self.targets_are_reported:
            return
        if now.readout("NAV_PITCH_MODE") in self._HOLDS:
            self._hold = int(now.readout("NAV_PITCH_MODE"))
        elif not holding:
            self._hold = wire.HOLD_ALTITUDE
        for hold, choice in self.holds.items():
            choice.setChecked(holding and hold == self._hold)
            choice.setEnabled(holding and not vehicle.read_only)
        vertical = {wire.HOLD_ALTITUDE: units.length, wire.HOLD_CLIMB_RATE: units.climb}
        is_altitude = self._hold == wire.HOLD_ALTITUDE
        self.vertical.title.setText("Above home" if is_altitude else self._HOLDS[self._hold][1])
        self.vertical.low = vehicle.params.get("TKOFF_SAFE_HGT", 0) if is_altitude else -math.inf
        self.speed.low = vehicle.params.get("SPEED_MIN", 0.1)
        self.speed.high = vehicle.params.get("SPEED_MAX", math.inf)
        self.speed.show_value(now.readout("TGT_SPEED"), units.speed)
        self.speed.setEnabled("TGT_SPEED" in now.readouts)
        self.heading.show_value(now.readout("NAV_HEADING" if holding else "TGT_HEADING"), HEADING)
        self.heading.setEnabled(holding)
        target = now.readout("NAV_VERTICAL" if holding else "TGT_ALT")
        self.vertical.show_value(target - self._datum_m(), vertical.get(self._hold, DEGREES))
        self.vertical.setEnabled(holding)

    def _datum_m(self) -> float:
        """The vehicle holds an altitude above sea level. The field, like the tape, is from home."""
        if self._hold != wire.HOLD_ALTITUDE:
            return 0.0
        return (
            self.vehicle.home[2] if self.vehicle.home else self._now.altitude_m - self._now.height_m
        )

    def _toggle(self) -> Request:
        return self.vehicle.set_mode(
            "navigate" if self.vehicle.mode_name == "mission" else "mission"
        )

    def _hold_button(self, hold: int) -> QPushButton:
        text, name = self._HOLDS[hold]
        made = self.order(text, f"Pitch mode: hold the {name.lower()}", lambda: self._choose(hold))
        made.setCheckable(True)
        return made

    def _choose(self, hold: int) -> Request:
        self._asked_s = -math.inf
        return self.vehicle.set_pitch_mode(hold)

    def _target(
        self, name: str, reset: str, send: Callable[[float], Request], default: Callable[[], float]
    ) -> Stepper:
        tip = "The target to hold"
        return self.add_target(name, tip, send, (reset, default))
