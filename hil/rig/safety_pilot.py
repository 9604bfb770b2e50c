"""The person at the transmitter of a wired flight, who does as the operator asks.

The mode switch stays at its automatic position, so the operator's modes count. An order to arm
waits until the arm switch is on, and the operator's sticks become the transmitter's.
"""

from collections import deque

from groundstation.client.protocol.framing import Packet, decode, encode, mavlink
from hil.chips.receivers import Transmitter

_SWITCH_TICKS = 5  # in which the board has surely seen a switch move


class SafetyPilot:
    def __init__(self, transmitter: Transmitter) -> None:
        self._transmitter = transmitter
        self.must_cycle = True
        """The board has not seen the arm switch go on since it started."""
        self._ticks = 0  # left of a cycle of the switch
        self._waiting: deque[Packet] = deque()

    def cycle_switch(self) -> None:
        self._ticks, self.must_cycle = _SWITCH_TICKS * (1 + self._transmitter.is_armed), False

    def pass_on(self, packets: list[Packet]) -> list[Packet]:
        """Call it in every tick with the operator's new packets. Returns those that may go."""
        for packet in packets:
            self._hear(packet)
        self._waiting += packets
        if self._ticks:
            self._transmitter.is_armed = self._ticks <= _SWITCH_TICKS
            self._ticks -= 1
            return []
        going, self._waiting = list(self._waiting), deque()
        return going

    def _hear(self, packet: Packet) -> None:
        transmitter = self._transmitter
        if packet.message == mavlink.MAVLINK_MSG_ID_MANUAL_CONTROL:
            sticks = decode(encode(packet, 0))
            axes = (
                0 if a == 0x7FFF else a / 1000 for a in (sticks.y, sticks.x, sticks.z, sticks.r)
            )
            transmitter.roll, forward, transmitter.throttle, transmitter.yaw = axes
            transmitter.pitch = -forward
        elif packet.message == mavlink.MAVLINK_MSG_ID_COMMAND_LONG:
            order = decode(encode(packet, 0))
            arms = order.command == mavlink.MAV_CMD_COMPONENT_ARM_DISARM and order.param1 == 1
            if arms and not self._ticks and (self.must_cycle or not transmitter.is_armed):
                self.cycle_switch()
