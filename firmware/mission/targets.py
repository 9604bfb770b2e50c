"""What DO_CHANGE_SPEED and CONDITION_YAW ask for, as items or as commands."""

from math import pi, radians

from firmware.control.maths import clamp, wrap
from firmware.mission.item import Item
from firmware.records import Refused

_USUAL = -2  # as a speed. Zero and other negatives change nothing.
_FASTEST_TURN = 3.0  # rad/s, more than any vehicle follows
_MOST_LEAD = 1.5  # rad. Much further ahead, the other way round would be the shorter.
_ON_HEADING = 0.05  # rad, from which it does not go all the way round


class Speeds:
    """Each is in m/s, or zero for the vehicle's own."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.level_mps = self.climb_mps = self.sink_mps = 0.0
        self.is_over_ground = False

    def change(self, item: Item) -> bool:
        """False for a kind of speed that the standard does not have."""
        kind, speed_mps = item.number(1), item.number(2)
        if speed_mps > 0 or speed_mps == _USUAL:
            speed_mps = max(speed_mps, 0.0)
            if kind in (0, 1):
                self.level_mps, self.is_over_ground = speed_mps, kind * speed_mps > 0
            elif kind == 2:
                self.climb_mps = speed_mps
            elif kind == 3:
                self.sink_mps = speed_mps
        return kind in (0, 1, 2, 3)

    def command(self, item: Item, low_mps: float, high_mps: float) -> None:
        """An operator can be refused, where a mission's speed is brought within the limits."""
        speed_mps = item.number(2)
        if item.number(1) < 2 and speed_mps > 0 and not low_mps <= speed_mps <= high_mps:
            raise Refused("Speed must be %g to %g" % (low_mps, high_mps))
        if not self.change(item):
            raise Refused("Speed refused: its type must be 0 to 3")

    def vertical(self, rising: bool, most_mps: float) -> float:
        """The fastest climb or descent, where the vehicle's own limit is `most_mps`."""
        return min((self.climb_mps if rising else self.sink_mps) or most_mps, most_mps)


class Turn:
    """Leads the nose to `heading`, in the direction and at the rate that were ordered."""

    def __init__(self, item: Item, heading: float, before: "Turn | None") -> None:
        """A relative turn adds to what is left of the one `before`."""
        angle, direction = radians(item.number(1)), item.number(3)
        if item.number(4):
            angle = wrap(angle) if not direction else angle if direction > 0 else -angle
            if before and before.left:
                heading, angle = before.aim, angle + before.left
        else:
            angle = wrap(angle - heading)
            if angle * direction < 0 and abs(angle) > _ON_HEADING:
                angle += 2 * pi if direction > 0 else -2 * pi
        self.aim: float = heading
        self.left: float = angle
        self.heading = wrap(heading + angle)
        self._rate = min(radians(abs(item.number(2))) or _FASTEST_TURN, _FASTEST_TURN)

    def lead(self, heading: float, dt: float) -> float:
        """The heading to steer for now. It waits for a nose that lags."""
        if self.left and wrap(self.aim - heading) * self.left < _MOST_LEAD * abs(self.left):
            step = clamp(self.left, -self._rate * dt, self._rate * dt)
            self.aim, self.left = wrap(self.aim + step), self.left - step
        return self.aim
