"""The quad's sticks."""

import math
from typing import ClassVar

from groundstation.client.input.profiles import Profile
from groundstation.client.input.scheme import Scheme
from groundstation.client.input.sticks import THROTTLE
from groundstation.client.tracking.situation import situation

_THROTTLE_IS_THRUST = ("angle", "acro")


class QuadControls(Scheme):
    ways: ClassVar = {**Scheme.ways, THROTTLE: ("Sink, or less thrust", "Climb, or more thrust")}
    shows_switches = False
    advice = (
        "In Angle and Acro the throttle is the thrust, and stays where it is put. In the holds it "
        "springs to its middle, which keeps the height: arm, and push it up to lift off."
    )

    @staticmethod
    def defaults() -> Profile:
        """With no expo, since the firmware has its own."""
        axes = {name: axis.model_copy(update={"expo": 0}) for name, axis in Profile().axes.items()}
        return Profile(vehicle="quad", axes=axes, switches={})

    def follow(self) -> None:
        """The thrust starts where the autopilot left it. To follow it further would be a loop."""
        sticks, by_hand = self.sticks, self.vehicle.mode_name in _THROTTLE_IS_THRUST
        if not (by_hand and THROTTLE in sticks.touched):
            thrust = situation(self.vehicle).throttle
            self._thrust = thrust if self.vehicle.armed and math.isfinite(thrust) else 0.0
        if by_hand and (sticks.throttle_centres or THROTTLE not in sticks.touched):
            sticks.position[THROTTLE] = self._thrust
            sticks.touched.add(THROTTLE)
        sticks.throttle_centres = not by_hand
