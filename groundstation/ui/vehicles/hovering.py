"""The panel's tabs that the quad and the helicopter share, as they share their outer loops."""

from typing import ClassVar

from groundstation.client.tracking.situation import Situation
from groundstation.client.units import HEADING
from groundstation.ui.section import Section

_FIRST_HEIGHT_M = 5.0


class Hover(Section):
    title, mode, phases = "Hover", "position_hold", ("takeoff", "land", "return", "leg")
    captions: ClassVar = {
        "TKOFF_HEIGHT": "Take off to",
        "SPEED_CRUISE": "Cruise speed",
        "RETURN_HEIGHT": "Return at",
        "LAND_SINK": "Touchdown sink",
    }

    def build(self) -> None:
        vehicle = self.vehicle
        self._now = Situation()
        tip = "Arm, climb straight up, and hover"
        self.start = self.order("Take off", tip, lambda: self.arm_in("takeoff"), "primary")
        tip = "Stop, and hover here"
        self.stop = self.order("Stop here", tip, lambda: vehicle.set_mode("position_hold"))
        self.land = self.order("Land here", "Come straight down", lambda: vehicle.set_mode("land"))
        self.add_buttons(self.start, self.stop, self.land)
        self.climb_to = self.add_target(
            "Above home",
            "The height to hold",
            vehicle.set_height,
            ("the takeoff's", lambda: vehicle.params.get("TKOFF_HEIGHT", _FIRST_HEIGHT_M)),
        )
        present = ("the present one", lambda: self._now.heading_deg)
        self.heading = self.add_target("Heading", "True", vehicle.set_heading, present)
        self.heading.low, self.heading.high, self.heading.wraps = 0, 360, True

    def refresh(self, now: Situation) -> None:
        self._now, length = now, self.session.units.length
        self.start.setEnabled(not self.vehicle.read_only and not now.height_m > 1)
        if self.targets_are_reported:
            height_m = now.readout("TGT_ALT") - now.altitude_m + now.height_m
            self.climb_to.show_value(height_m, length._replace(step=length.step / 10))
            self.heading.show_value(now.readout("TGT_HEADING") % 360, HEADING)
        self.climb_to.setEnabled("TGT_ALT" in now.readouts)
        self.heading.setEnabled("TGT_HEADING" in now.readouts)


class Limits(Section):
    title, mode, phases = "Limits", "position_hold", ()
    captions: ClassVar = {
        "SPEED_MAX": "Speed",
        "CLIMB_MAX": "Climb rate",
        "SINK_MAX": "Sink rate",
        "TILT_MAX": "Lean",
        "TURN_RATE": "Turn rate",
        "ACCEL_MAX": "Acceleration",
    }
