"""Everything on one link, or in one log: the vehicles, the selected one, and the rig."""

from collections.abc import Callable

from firmware.link import wire
from groundstation.client.airfield import Airfield, AirfieldListener
from groundstation.client.protocol.aircraft_params import AircraftParamsListener
from groundstation.client.protocol.framing import Packet, decode, encode, mavlink, peek
from groundstation.client.protocol.obstacles import Box, ObstacleListener
from groundstation.client.protocol.rig_choices import heard_choices
from groundstation.client.protocol.runway import Runway, heard_runway
from groundstation.client.protocol.shape import heard_shapes
from groundstation.client.tracking.mission_listener import MISSION_MESSAGES
from groundstation.client.tracking.vehicle import SILENT_S, Vehicle

FLIGHT_OVER = "Flight over: "
"""How the rig's last status text begins."""
SHUT_DOWN = (mavlink.MAV_CMD_PREFLIGHT_REBOOT_SHUTDOWN, 2)
"""The command that ends the rig's flight, and its first parameter."""

_REREAD_S = 2.0
_MOST_CHOICES = 1000


class Station:
    """It does no I/O and reads no clock. With no way to `send`, it is read-only."""

    def __init__(self, send: Callable[[bytes], None] | None = None) -> None:
        self.vehicles: dict[int, Vehicle] = {}
        self.selected = Vehicle()
        """Until one is heard, a blank and read-only one."""
        self.rig: Vehicle | None = None
        self.rig_choices: dict[str, list[str]] = {}
        """What the values of some of its parameters are called."""
        self.runway: Runway | None = None
        """The simulator's."""
        self.now_s = 0.0
        self._send = send
        self._sequence = 0
        self._reread_s = 0.0
        self._aircraft = AircraftParamsListener()
        self._airfields, self._obstacles = AirfieldListener(), ObstacleListener()

    @property
    def airfield(self) -> Airfield | None:
        """The simulator's."""
        return self._airfields.airfield

    @property
    def obstacles(self) -> list[Box]:
        return [box for _, box in sorted(self._obstacles.boxes.items())]

    @property
    def ending(self) -> str:
        """How the simulator's flight ended, such as `crashed: ...`. Empty until it has."""
        said = self.rig.messages[-1].text if self.rig and self.rig.messages else ""
        return said.removeprefix(FLIGHT_OVER) if said.startswith(FLIGHT_OVER) else ""

    @property
    def alarm(self) -> str:
        """Why the selected vehicle's instruments have stopped, in a word or two. Or empty."""
        lost = "" if self.hears(self.selected) else "link lost"
        return (self.ending.partition(":")[0] or lost).upper()

    def select(self, system_id: int) -> None:
        self.selected = self.vehicles[system_id]

    def hears(self, vehicle: Vehicle | None) -> bool:
        return vehicle is not None and self.now_s - vehicle.heard_s < SILENT_S

    def everyone(self) -> list[Vehicle]:
        return [*self.vehicles.values(), *([self.rig] if self.rig else [])]

    def rig_of(self, vehicle: Vehicle) -> Vehicle | None:
        """The rig, if its faults act on this vehicle: that is, on the first."""
        return self.rig if vehicle.system_id == min(self.vehicles, default=None) else None

    def reread_rig(self) -> None:
        """Call it while its settings are in view: a scenario changes them and tells no one."""
        rig = self.rig
        if rig and self.hears(rig) and not rig.busy and self.now_s > self._reread_s + _REREAD_S:
            self._reread_s = self.now_s
            rig.fetch_params()

    def poll(self, now_s: float) -> None:
        self.now_s = now_s
        for vehicle in self.everyone():
            vehicle.poll(now_s)

    def receive(self, frame: bytes) -> None:
        packet = peek(frame)
        is_rig = packet.system == wire.RIG_SYSTEM
        sender = self.rig if is_rig else self.vehicles.get(packet.system)
        if is_rig and packet.message == mavlink.MAVLINK_MSG_ID_HIL_STATE_QUATERNION:
            if packet.component in self.vehicles:
                self.vehicles[packet.component].history.hear_truth(packet)
            return
        if is_rig:
            self._hear_rig(packet)
        if sender is None and packet.message == mavlink.MAVLINK_MSG_ID_HEARTBEAT:
            sender = self._admit(packet, frame)
        if sender is None:
            self._hear_upload(packet, frame)
        elif packet.component == sender.component:
            if not self.hears(sender):
                sender.fetch_all()
            sender.heard_s = self.now_s
            sender.receive(frame)
            if sender.is_replaced and not is_rig:
                self._replace(sender)

    def _hear_rig(self, packet: Packet) -> None:
        rig = self.rig
        if self._send and rig and packet.component == rig.component and not self.hears(rig):
            # After a silence it may be another flight, in another place.
            rig.params.clear()
            rig.messages.clear()
            self.runway = None
            for vehicle in self.vehicles.values():
                vehicle.shape = None
            self._aircraft = AircraftParamsListener()
            self._airfields, self._obstacles = AirfieldListener(), ObstacleListener()
        if rig and self.ending and packet.message == mavlink.MAVLINK_MSG_ID_HEARTBEAT:
            rig.messages.clear()
        self._airfields.hear(packet)
        self._obstacles.hear(packet)
        self.runway = heard_runway(packet) or self.runway
        for system_id, values in self._aircraft.hear(packet).items():
            if system_id in self.vehicles:
                self.vehicles[system_id].hear_aircraft_params(values)
        for system_id, shape in heard_shapes(packet).items():
            if system_id in self.vehicles:
                self.vehicles[system_id].shape = shape
        if len(self.rig_choices) < _MOST_CHOICES:
            self.rig_choices |= heard_choices(packet)

    def _replace(self, old: Vehicle) -> None:
        """Nothing that was known of the old one holds for the new."""
        new = Vehicle(self._send_packet, old.system_id, old.component)
        self.vehicles[old.system_id] = new
        if self.selected is old:
            self.selected = new

    def _admit(self, packet: Packet, frame: bytes) -> Vehicle | None:
        vehicle = None
        send = self._send_packet if self._send else None
        beat = decode(frame)
        if packet.system == wire.RIG_SYSTEM:
            if beat.autopilot == mavlink.MAV_AUTOPILOT_INVALID:
                vehicle = self.rig = Vehicle(send, packet.system, packet.component)
        elif beat.autopilot != mavlink.MAV_AUTOPILOT_INVALID and beat.type != mavlink.MAV_TYPE_GCS:
            vehicle = self.vehicles[packet.system] = Vehicle(send, packet.system, packet.component)
            if len(self.vehicles) == 1:
                self.selected = vehicle
        return vehicle

    def _hear_upload(self, packet: Packet, frame: bytes) -> None:
        if packet.message in MISSION_MESSAGES:
            message = decode(frame)
            if message.target_system in self.vehicles:
                self.vehicles[message.target_system].hear_upload(message)

    def _send_packet(self, packet: Packet) -> None:
        assert self._send
        frame = encode(packet, self._sequence)
        self._sequence += 1
        self._hear_upload(packet, frame)
        self._send(frame)
