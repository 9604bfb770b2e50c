"""A control scheme: a kind of vehicle's axes, their first bindings, and what is sent for them."""

import math
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

from groundstation.client.input.profiles import Profile
from groundstation.client.input.sticks import THROTTLE, Sticks
from groundstation.client.tracking.situation import situation
from groundstation.client.tracking.vehicle import Vehicle


class Pad(NamedTuple):
    """A stick on the screen. `up` is 1 if pushing it up is more, and -1 if less."""

    across: str
    along: str
    up: int = 1


class Scheme:
    """One for each time that a person takes the controls. This one has a plane's four axes."""

    ways: ClassVar[Mapping[str, tuple[str, str]]] = {
        "roll": ("Roll left", "Roll right"),
        "pitch": ("Nose down", "Nose up"),
        "yaw": ("Yaw left", "Yaw right"),
        "throttle": ("Less power", "More power"),
    }
    """What less and more of each axis do."""
    pads: tuple[Pad, ...] = (Pad("yaw", "throttle"), Pad("roll", "pitch", -1))
    shows_switches = True
    """The sticks hold its switches, and not the vehicle."""
    takes_mouse = False
    """It has a use for the captured mouse, even with no axis bound to it."""
    advice = ""
    """A sentence or two on how to fly with it."""

    @staticmethod
    def defaults() -> Profile:
        return Profile()

    def __init__(self, vehicle: Vehicle) -> None:
        self.vehicle = vehicle
        self.sticks = Sticks(self.defaults())

    def begin(self) -> None:
        """The sticks have been turned on."""

    def end(self) -> None:
        """They have been turned off."""

    def sweep(self, profile: Profile, right_px: float, down_px: float) -> None:
        """The captured mouse has moved."""
        self.sticks.sweep(profile, right_px, down_px)

    def follow(self) -> None:
        """Before each update. Taking over must not cut the power."""
        throttle = situation(self.vehicle).throttle
        if THROTTLE not in self.sticks.touched and math.isfinite(throttle):
            self.sticks.position[THROTTLE] = throttle

    def send(self, dt: float) -> None:
        """After each update."""
        at = self.sticks.position
        self.vehicle.move_sticks(
            at["roll"], at["pitch"], at["yaw"], at[THROTTLE], self.sticks.buttons
        )
