"""The simulator as a MAVLink system of its own, with a heartbeat and parameters."""

from collections.abc import Callable
from typing import NamedTuple

from firmware.link import wire
from groundstation.client.protocol.framing import Message, Packet, mavlink
from groundstation.client.protocol.rig_choices import choices_packet
from groundstation.client.tracking.station import SHUT_DOWN

COMPONENT = mavlink.MAV_COMP_ID_ONBOARD_COMPUTER  # components 1 and up carry the vehicles' truth


class Knob(NamedTuple):
    """A parameter from 0 to `highest`."""

    highest: float
    read: Callable[[], float]
    write: Callable[[float], None]
    choices: tuple[str, ...] = ()
    """What its values are called, if they are a few."""


class Console:
    def __init__(self, publish: Callable[[Packet], None]) -> None:
        self.knobs: dict[str, Knob] = {}
        self.shut_down: Callable[[], None] = lambda: None
        self._publish = publish

    def heartbeat(self) -> None:
        kind = (mavlink.MAV_TYPE_ONBOARD_CONTROLLER, mavlink.MAV_AUTOPILOT_INVALID)
        self._send(mavlink.MAVLink_heartbeat_message(*kind, 0, 0, mavlink.MAV_STATE_ACTIVE, 3))

    def take(self, message: Message) -> bool:
        """Serve a message if it is addressed to the rig."""
        if getattr(message, "target_system", 0) != wire.RIG_SYSTEM:
            return False
        kind, names = message.get_type(), list(self.knobs)
        if kind == "PARAM_REQUEST_LIST":
            for name, knob in self.knobs.items():
                if knob.choices:
                    self._publish(choices_packet(name, knob.choices, COMPONENT))
                self._report(name)
        elif kind == "PARAM_REQUEST_READ" and 0 <= message.param_index < len(names):
            self._report(names[message.param_index])
        elif kind in ("PARAM_REQUEST_READ", "PARAM_SET") and message.param_id in names:
            if kind == "PARAM_SET":
                self._set(message.param_id, message.param_value)
            self._report(message.param_id)
        elif kind in ("COMMAND_LONG", "COMMAND_INT"):
            result = mavlink.MAV_RESULT_UNSUPPORTED
            if (message.command, message.param1) == SHUT_DOWN:
                self.shut_down()
                result = mavlink.MAV_RESULT_ACCEPTED
            self._send(mavlink.MAVLink_command_ack_message(message.command, result))
        return True

    def _set(self, name: str, value: float) -> None:
        knob = self.knobs[name]
        if 0 <= value <= knob.highest:
            knob.write(value)
        else:
            text = f"{name} must be 0 to {knob.highest:g}".encode()
            self._send(mavlink.MAVLink_statustext_message(mavlink.MAV_SEVERITY_WARNING, text))

    def _report(self, name: str) -> None:
        place = (len(self.knobs), list(self.knobs).index(name))
        value = self.knobs[name].read()
        real = mavlink.MAV_PARAM_TYPE_REAL32
        self._send(mavlink.MAVLink_param_value_message(name.encode(), value, real, *place))

    def _send(self, message: Message) -> None:
        self._publish(Packet.of(message, wire.RIG_SYSTEM, COMPONENT))
