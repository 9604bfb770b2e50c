"""The helicopter flown as in a first-person game: keys tilt it, and its nose follows the view."""

import math
from typing import ClassVar

from firmware.link import wire
from groundstation.client.geo import wrap_deg
from groundstation.client.input.profiles import Axis, Profile, clamp
from groundstation.client.input.scheme import Pad, Scheme
from groundstation.client.tracking.situation import situation

_BY_VIEW = "manual"
_DEG_PER_PX = 0.15
_TURN_DEG_PER_S = 90.0
_MOST_LEAD_DEG = 30.0  # or a key that is held would lap a slow nose, which would then turn back
_MOST_LOOK_DEG = 60.0
_GRAPHS_HZ = 20


class HeliControls(Scheme):
    ways: ClassVar = {
        "roll": ("Bank left", "Bank right"),
        "pitch": ("Nose down", "Nose up"),
        "turn": ("Turn left", "Turn right"),
        "rise": ("Slow the rotor, or sink", "Speed the rotor up, or climb"),
    }
    pads = (Pad("roll", "pitch", -1), Pad("turn", "rise"))
    shows_switches = False
    takes_mouse = True
    advice = (
        "In Manual, click the view on the Fly page: the mouse then turns it, and the nose follows. "
        "The rotor's speed stays where rise leaves it. Esc frees the mouse."
    )

    view_deg = math.nan
    """The heading that the pilot looks along, or NaN while the nose does not follow it."""
    look_up_deg = 0.0

    @staticmethod
    def defaults() -> Profile:
        axes = {
            "roll": Axis(less_key="A", more_key="D", axis=0),
            "pitch": Axis(less_key="W", more_key="S", axis=1),
            "turn": Axis(less_key="Left", more_key="Right", mouse="right", axis=3),
            "rise": Axis(less_key="C", more_key="Space", axis=4, invert=True, dead_zone=0.15),
        }
        return Profile(vehicle="heli", axes=axes, switches={})

    def begin(self) -> None:
        self.vehicle.set_rate(wire.ARRAY_READOUTS, _GRAPHS_HZ)

    def end(self) -> None:
        self.vehicle.set_rate(wire.ARRAY_READOUTS, 0)

    def sweep(self, profile: Profile, right_px: float, down_px: float) -> None:
        per_px = _DEG_PER_PX * profile.mouse_speed
        self.look_up_deg = clamp(
            self.look_up_deg - down_px * per_px, -_MOST_LOOK_DEG, _MOST_LOOK_DEG
        )
        super().sweep(profile, right_px, down_px)
        if math.isfinite(self.view_deg):
            self.view_deg = wrap_deg(self.view_deg + right_px * per_px)
            self.sticks.forget_sweep("turn")

    def follow(self) -> None:
        """The view starts along the nose, so that taking over does not swing it."""
        if not (self.vehicle.mode_name == _BY_VIEW and self.vehicle.armed):
            self.view_deg = math.nan
        elif math.isnan(self.view_deg):
            self.view_deg = wrap_deg(situation(self.vehicle).heading_deg)

    def send(self, dt: float) -> None:
        at = self.sticks.position
        lead_deg = wrap_deg(self.view_deg - situation(self.vehicle).heading_deg)
        if lead_deg * math.copysign(1, at["turn"]) < _MOST_LEAD_DEG:
            self.view_deg = wrap_deg(self.view_deg + at["turn"] * _TURN_DEG_PER_S * dt)
        turn, view = (
            (0.0, [self.view_deg / 180]) if math.isfinite(self.view_deg) else (at["turn"], [])
        )
        self.vehicle.move_sticks(at["roll"], at["pitch"], turn, (at["rise"] + 1) / 2, aux=view)
