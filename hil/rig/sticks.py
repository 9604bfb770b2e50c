"""The sticks of a scripted pilot, which stay where they were put."""

import math

from groundstation.client.commanding.client import Client
from hil.rig.world import World

STICKS = ("roll", "pitch", "yaw", "throttle", "buttons", "aux1", "aux2", "aux3", "aux4")
_RESEND_S = 0.5


class HeldSticks:
    def __init__(self, vehicle: Client, world: World) -> None:
        self._vehicle = vehicle
        self._world = world
        self._positions = dict.fromkeys(STICKS, 0.0)
        self._has_aux = False
        self._due_s = math.inf

    def hold(self, **moved: float) -> None:
        """Send these of `STICKS` with the next tick, and go on sending all of them."""
        self._positions |= moved
        self._has_aux |= any(name.startswith("aux") for name in moved)
        self._due_s = self._world.t_s + _RESEND_S
        roll, pitch, yaw, throttle, buttons, *aux = self._positions.values()
        more = aux if self._has_aux else ()
        self._vehicle.move_sticks(roll, pitch, yaw, throttle, int(buttons) & 0xFFFF, more)

    def resend(self, t_s: float) -> None:
        if t_s >= self._due_s:
            self.hold()
