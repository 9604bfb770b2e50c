"""What one aircraft's firmware was sent in a flight, and what it answered, out of the rig's log."""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from firmware.link import wire
from firmware.link.inbound import INBOUND
from groundstation.client.commanding.requests import single
from groundstation.client.files.tlog import Log, Stream
from groundstation.client.logs.blackbox import logged_description
from groundstation.client.protocol.framing import Packet, mavlink, peek
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.tracking.mission_listener import MissionListener

_SENSORS = mavlink.MAVLINK_MSG_ID_HIL_SENSOR
_UPDATED = struct.Struct("<60xI")  # HIL_SENSOR.fields_updated
_OUTPUTS = {
    mavlink.MAVLINK_MSG_ID_HIL_ACTUATOR_CONTROLS: struct.Struct("<16x16f"),
    mavlink.MAVLINK_MSG_ID_ACTUATOR_OUTPUT_STATUS: struct.Struct("<12x32f"),
}


@dataclass
class Batch:
    """`outputs` is None if no time passed, or if the log ends before the answer."""

    t_s: float
    packets: list[Packet]
    outputs: tuple[float, ...] | None = None

    @property
    def is_tick(self) -> bool:
        return bool(self.packets[-1].message == _SENSORS)

    @property
    def resets(self) -> bool:
        payload = self.packets[-1].payload.ljust(_UPDATED.size, b"\0")
        return self.is_tick and bool(_UPDATED.unpack_from(payload)[0] >> wire.SENSOR_RESET_BIT)


def outputs_in(packet: Packet) -> tuple[float, ...] | None:
    """The first packet of a tick's answer holds them all."""
    layout = _OUTPUTS.get(packet.message)
    return layout.unpack_from(packet.payload.ljust(layout.size, b"\0")) if layout else None


def flown_systems(log: Log) -> dict[int, int]:
    """The system id of each aircraft whose reset the log holds, with its number in the rig."""
    systems, number = {}, 0
    kinds = ("HIL_SENSOR", "HIL_ACTUATOR_CONTROLS")
    for t_s, frame in log.frames(streams=[s for s in log.streams if s.type in kinds]):
        packet = peek(frame)
        if _tag(frame) and packet.message == _SENSORS:
            if not Batch(t_s, [packet]).resets:
                break
            number = packet.component
        elif _tag(frame) and number:
            systems[packet.system], number = number, 0
    return systems


class LoggedFlight:
    def __init__(self, log: Log, system: int) -> None:
        self.system = system
        self.description = logged_description(log, system)
        self.damaged_at_s: float | None = None
        """Once `batches` has come to a gap, past which nothing can be compared."""
        self._log = log
        systems = flown_systems(log)
        self._number = systems[system]
        self._vehicles = {(each, wire.AUTOPILOT_COMPONENT) for each in systems}
        sensed = {s.type for s in log.streams if s.system == wire.SENSOR_SYSTEM} | {
            "HIL_STATE_QUATERNION"
        }
        self._sensed = {getattr(mavlink, f"MAVLINK_MSG_ID_{kind}") for kind in sensed}
        self._parity = self._sequence = 0

    @property
    def tick_count(self) -> int:
        return self._log.count(Stream(wire.SENSOR_SYSTEM, self._number, "HIL_SENSOR"))

    def stored_params(self) -> dict[str, float]:
        """Those that the vehicle first listed with a value other than its default."""
        first: dict[str, float] = {}
        for _, message in self._log.messages(streams=self._streams("PARAM_VALUE")):
            first.setdefault(message.param_id, message.param_value)
        defaults = {param.name: single(param.default) for param in self.description.params}
        return {name: value for name, value in first.items() if value != defaults.get(name, value)}

    def stored_items(self, mission_type: int) -> list[MissionItem]:
        """Of the mission or the fence. The rig reads each out first, unless it uploads another."""
        transfer = MissionListener()
        streams = self._streams("MISSION_COUNT", "MISSION_ITEM_INT")
        for _, message in self._log.messages(end_s=self._log.start_s + 1e-6, streams=streams):
            if message.mission_type == mission_type:
                transfer.hear(message)
        return transfer.take() or []

    def batches(self) -> Iterator[Batch]:
        """In order, from the reset. What was passed on in a pause comes as batches of one."""
        sent: list[bytes] = []
        asked: Batch | None = None
        for t_s, frame in self._log.frames():
            packet, tag = peek(frame), _tag(frame)
            is_answer = (packet.system, packet.component) in self._vehicles
            if not tag:
                if not is_answer and self._was_passed_on(packet):
                    yield Batch(t_s, [packet])
                continue
            if is_answer:  # all that shows whose a batch with no sensor frame was
                is_own = packet.system == self.system
            else:
                sent = [*sent, frame] if tag & wire.TAG_POSITION > 1 else [frame]
                if packet.message != _SENSORS:
                    continue
                is_own = packet.component == self._number
            frames, sent = sent, []
            if is_own and frames:
                if asked or not self._follows(frames):
                    self.damaged_at_s = t_s
                    return
                asked = Batch(t_s, [p for p in map(peek, frames) if p.message in INBOUND])
            if is_own and is_answer and asked:
                is_first = tag & wire.TAG_POSITION == 1
                asked.outputs = outputs_in(packet) if asked.is_tick and is_first else None
                yield asked
                asked = None

    def _follows(self, frames: list[bytes]) -> bool:
        """Whether a batch is whole, and the one after the last."""
        tags = [self._parity | position for position in range(1, len(frames) + 1)]
        tags[-1] |= wire.TAG_LAST
        numbers = [frame[4] for frame in frames if frame[5] == wire.SENSOR_SYSTEM]
        wanted = [(self._sequence + n) & 0xFF for n in range(len(numbers))]
        self._parity ^= wire.TAG_PARITY
        self._sequence += len(numbers)
        return tags == [_tag(frame) for frame in frames] and numbers == wanted

    def _was_passed_on(self, packet: Packet) -> bool:
        """The rig logs what it keeps from the firmware too: its own, and strangers' sensors."""
        is_order = packet.message in INBOUND and packet.message not in self._sensed
        return is_order and packet.system != wire.RIG_SYSTEM

    def _streams(self, *kinds: str) -> Iterable[Stream]:
        return [Stream(self.system, wire.AUTOPILOT_COMPONENT, kind) for kind in kinds]


def _tag(frame: bytes) -> int:
    return frame[3] if frame[0] == wire.MAGIC else 0
