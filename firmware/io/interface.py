"""What the loop asks of its surroundings. For readers and the type checker: no board loads it."""

from array import array
from typing import Protocol

from firmware.link.link import Link
from firmware.records import Readings


class Io(Protocol):
    """The only part of the firmware that knows whether it is flying or simulated."""

    readings: Readings
    """Its `time_us` is the firmware's clock."""

    period_us: int
    """The time between two ticks, as it is meant to be. A tick may come early or late."""

    def connect(self, link: Link) -> None:
        """Add any handlers of its own to the link. It is called anew for each flight."""

    def wait(self) -> None:
        """Until a tick is due or bytes come down the link, and at most for some tens of ms."""

    def read(self) -> int:
        """NOTHING if no tick is due. Otherwise renew `readings`, and return TICK or RESET."""

    def write(self, outputs: "array[float]", armed: bool) -> None: ...
