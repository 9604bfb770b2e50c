"""Puts what an operator once sent into the terms of the firmware that is replayed."""

from firmware.link import wire
from groundstation.client.protocol.description import Description
from groundstation.client.protocol.framing import Packet, decode, encode, mavlink
from hil.replay.logged import Batch, LoggedFlight

_READING = {
    mavlink.MAVLINK_MSG_ID_FILE_TRANSFER_PROTOCOL,
    mavlink.MAVLINK_MSG_ID_PARAM_REQUEST_LIST,
    mavlink.MAVLINK_MSG_ID_PARAM_REQUEST_READ,
}
_STORING = {
    mavlink.MAVLINK_MSG_ID_PARAM_SET,
    mavlink.MAVLINK_MSG_ID_MISSION_CLEAR_ALL,
    mavlink.MAVLINK_MSG_ID_MISSION_COUNT,
    mavlink.MAVLINK_MSG_ID_MISSION_ITEM,
    mavlink.MAVLINK_MSG_ID_MISSION_ITEM_INT,
}
_LOOP_COMMANDS = (
    wire.CMD_WATCH_LOOP,
    wire.CMD_EXCITE_LOOP,
    wire.CMD_TRY_GAINS,
    wire.CMD_RUN_IDLE_LOOP,
)
_TO_DEFAULTS = (mavlink.MAV_CMD_PREFLIGHT_STORAGE, 2)


class Translation:
    """`settings` override whatever the log sets. What a real board has stored is left alone."""

    def __init__(
        self,
        flight: LoggedFlight,
        present: Description,
        system: int,
        settings: dict[str, float],
        is_board: bool,
    ) -> None:
        self.unknown_params: set[str] = set()
        """Those that the log sets and knew, and the present firmware lacks."""
        self._logged_system = flight.system
        self._system = system
        self._settings = settings
        self._is_board = is_board
        self._gone = {p.name for p in flight.description.params} - {p.name for p in present.params}
        ids = {loop.name: loop.id for loop in present.loops}  # they change between versions
        self._loop_ids = {loop.id: ids.get(loop.name, -1) for loop in flight.description.loops}

    def packets(self, batch: Batch) -> list[Packet]:
        """None of those that cannot bear on the outputs."""
        if not batch.is_tick and batch.packets[-1].system == wire.SENSOR_SYSTEM:
            return []
        packets = (p if p.system == wire.SENSOR_SYSTEM else self._order(p) for p in batch.packets)
        return [packet for packet in packets if packet]

    def _order(self, packet: Packet) -> Packet | None:
        if packet.message in _READING:
            return None
        message = decode(encode(packet, 0))
        for addressee in ("target_system", "target"):
            if getattr(message, addressee, None) == self._logged_system:
                setattr(message, addressee, self._system)
        if packet.message == mavlink.MAVLINK_MSG_ID_PARAM_SET:
            message.param_value = self._settings.get(message.param_id, message.param_value)
            self.unknown_params |= self._gone & {message.param_id}
        elif message.get_type() in ("COMMAND_LONG", "COMMAND_INT"):
            if message.command in _LOOP_COMMANDS:
                message.param1 = self._loop_ids.get(message.param1, message.param1)
            elif self._is_board and (message.command, message.param1) == _TO_DEFAULTS:
                return None
        is_fleeting = self._is_board and packet.message in _STORING
        return Packet.of(
            message, wire.SCRIPT_SYSTEM if is_fleeting else packet.system, packet.component
        )
