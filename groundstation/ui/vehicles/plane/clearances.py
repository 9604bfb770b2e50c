"""What a controller tells a plane: the Fly page's Taxi tab, and the Traffic page's panel."""

import math
from collections.abc import Callable, Mapping
from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from groundstation.client.airfield import Airfield, Tower
from groundstation.client.airfield.route_choice import RouteChoice, Spot, spot_name
from groundstation.client.airfield.tower import Clearance
from groundstation.client.commanding.requests import Request
from groundstation.client.tracking.situation import Situation
from groundstation.client.units import HEADING
from groundstation.ui.section import Section
from groundstation.ui.vehicles.plane.sections import SEA_LEVEL_ALTITUDE, lowest_altitude_m
from groundstation.ui.widgets import drop_down

_NEAREST = "Nearest runway"


def _choice(tip: str) -> QComboBox:
    made = drop_down(tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


class Taxi(Section):
    title, mode, phases = "Taxi", "taxi", ("taxi",)
    captions: ClassVar[Mapping[str, str]] = {
        "TAXI_SPEED": "Speed",
        "TAXI_GAP": "Gap to others",
        "TAXI_TURN": "Turn radius",
    }

    @property
    def tower(self) -> Tower:
        return Tower(self.vehicle, self.session.station.airfield)

    def build(self) -> None:
        self._airfield: Airfield | None = None
        self.places = _choice("A stand, a hold-short point or a runway")
        self.runways = _choice("The runway to take off from or to land on")
        self.runways.addItem(_NEAREST)
        tip = "Arm if need be, and taxi there. While landing, it is for after the touchdown"
        self.taxi = self.order("Taxi to", tip, self._taxi, "primary")
        tip = "Stop, and stay until told to continue. In the air, circle"
        self.hold = self.order("Hold", tip, lambda: self.tower.hold(), "caution")
        tip = "Release a hold, or go past the traffic that it has stopped for, this once"
        self.proceed = self.order("Continue", tip, lambda: self.tower.proceed())
        tip = "Taxi onto the runway, line up, and take off"
        self.take_off = self.order("Take off", tip, self._take_off)
        self.add_buttons(self.taxi, self.places)
        self.add_buttons(self.hold, self.proceed)
        self.add_buttons(self.take_off, self.runways)

    def refresh(self, now: Situation) -> None:
        airfield = self.session.station.airfield
        if airfield is not self._airfield:
            self._airfield = airfield
            self.places.clear()
            self.runways.clear()
            self.runways.addItem(_NEAREST)
            for name in airfield.places if airfield else ():
                self.places.addItem(name, name)
            for runway in airfield.directions if airfield else ():
                self.runways.addItem(f"Runway {runway.name}", runway.name)
        self.taxi.setEnabled(self.goal() is not None and not self.vehicle.read_only)

    def goal(self) -> Spot | None:
        name: str | None = self.places.currentData()
        return name

    def _taxi(self) -> Request:
        return self._keep_route(self.tower.taxi_to(self.goal() or ""))

    def _take_off(self) -> Request:
        return self._keep_route(self.tower.take_off(self.runways.currentData()))

    def _keep_route(self, clearance: Clearance) -> Request:
        def keep(done: Clearance) -> None:
            if not done.error:
                self.vehicle.taxi_route = done.route

        return clearance.then(keep)


class Clearances(Taxi):
    """Its goal is the one picked on a map, and it also commands a plane in the air."""

    captions: ClassVar = {}

    def build(self) -> None:
        super().build()
        vehicle = self.vehicle
        self.choice = RouteChoice()
        self._now = Situation()
        self.places.activated.connect(self._choose_place)
        tip = "Hold the heading until the turn onto the localizer, and land"
        self.land = self.order(
            "Cleared to land", tip, lambda: self.tower.clear_to_land(self.runways.currentData())
        )
        self.add_buttons(self.land, self.order("Go around", "Climb away", vehicle.go_around))

        def present(name: str) -> tuple[str, Callable[[], float]]:
            return "the present one", lambda: getattr(self._now, name)

        self.heading = self.add_target(
            "Heading", "True", lambda deg: self.tower.fly_heading(deg), present("heading_deg")
        )
        self.heading.low, self.heading.high, self.heading.wraps = 0, 360, True
        cruise = ("the cruise speed", lambda: vehicle.params.get("SPEED_CRUISE", math.nan))
        self.speed = self.add_target(
            "Speed", "Indicated", lambda mps: self.tower.fly_speed(mps), cruise
        )
        self.altitude = self.add_target(
            SEA_LEVEL_ALTITUDE,
            "Above mean sea level",
            lambda m: self.tower.fly_height(m - self._now.altitude_m + self._now.height_m),
            present("altitude_m"),
        )

    def refresh(self, now: Situation) -> None:
        super().refresh(now)
        units, goal, self._now = self.session.units, self.goal(), now
        self.altitude.low = lowest_altitude_m(self.vehicle)
        self.places.setPlaceholderText(spot_name(goal) if goal else "Click the map")
        if not self.places.view().isVisible():
            self.places.setCurrentIndex(self.places.findData(goal) if isinstance(goal, str) else -1)
        if self.targets_are_reported:
            heading_deg = now.readouts.get("NAV_HEADING", now.readout("TGT_HEADING"))
            self.heading.show_value(heading_deg % 360, HEADING)
            self.speed.show_value(now.readout("TGT_SPEED"), units.speed)
            self.altitude.show_value(now.readout("TGT_ALT"), units.length)
        for stepper in (self.heading, self.speed, self.altitude):
            stepper.setEnabled(self.vehicle.armed and self.vehicle.mode_name != self.mode)

    def goal(self) -> Spot | None:
        return None if self.choice.between_places else self.choice.goal

    def _taxi(self) -> Request:
        return super()._taxi().then(lambda done: None if done.error else self.choice.clear())

    def _choose_place(self) -> None:
        if airfield := self.session.station.airfield:
            self.choice.pick(self.places.currentData(), airfield, self.vehicle)
