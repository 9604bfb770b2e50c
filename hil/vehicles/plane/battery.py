"""An electric plane's sensors: the common ones, and its battery's monitor."""

from collections.abc import Sequence

from groundstation.client.protocol.framing import Packet
from hil.plants.fixed_wing import FixedWing
from hil.plants.plant import Truth
from hil.sensors import frames
from hil.sensors.suite import Suite

_EVERY_US, _AT_US = 500_000, 80_000


class WithBattery:
    def __init__(self, sensors: Suite, plant: FixedWing) -> None:
        self._sensors = sensors
        self._plant = plant
        self.failures = sensors.failures
        self._due_us = _AT_US

    def sense(
        self, truth: Truth, outputs: Sequence[float], time_us: int, reset: bool
    ) -> list[Packet]:
        packets, cells = self._sensors.sense(truth, outputs, time_us, reset), self._plant.battery
        if cells and (reset or time_us >= self._due_us):
            self._due_us += _EVERY_US * (not reset)
            report = frames.battery(cells.volts, cells.amperes, cells.used_mah, cells.charge)
            packets.insert(0, report)
        return packets
