"""The longer exchanges: a mission or a fence up or down, and a file by MAVLink FTP."""

import math
import struct
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice

from firmware.link import wire
from groundstation.client.blackbox import Recording, recording_of, ring_records, stored_texts
from groundstation.client.commanding.requests import TRIES, Channel, Request, enum_name, fit
from groundstation.client.protocol.description import Description
from groundstation.client.protocol.fence import Fence, fence_from
from groundstation.client.protocol.framing import Message, mavlink
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.errors import InputError

_ITEM_REQUESTS = ("MISSION_REQUEST", "MISSION_REQUEST_INT")
_UNSET = 2**31 - 1  # in a position's fields


def _scale(frame: int) -> float:
    """In the mission frame, the position fields are plain parameters."""
    return 1.0 if frame == mavlink.MAV_FRAME_MISSION else 1e7


def _integer(value: float) -> int:
    return max(-(2**31), min(2**31 - 1, round(value))) if math.isfinite(value) else 0


def _fits(item: MissionItem) -> bool:
    return fit("<HB5f", item.command, item.frame, item.alt_m, *item.params)


def item_from(message: Message) -> MissionItem:
    """The item in a MISSION_ITEM_INT or a MISSION_ITEM."""
    scale = _scale(message.frame) if message.get_type() == "MISSION_ITEM_INT" else 1
    return MissionItem(
        message.command,
        message.frame,
        0.0 if message.x == _UNSET else message.x / scale,
        0.0 if message.y == _UNSET else message.y / scale,
        message.z,
        (message.param1, message.param2, message.param3, message.param4),
        bool(message.autocontinue),
    )


class MissionUpload(Request):
    what = "uploading the mission"
    _name, _kind = "mission", mavlink.MAV_MISSION_TYPE_MISSION

    def __init__(self, channel: Channel, items: Sequence[MissionItem]) -> None:
        super().__init__(channel)
        self.items = list(items)
        self._wanted = self._furthest = -1

    def ask(self) -> None:
        """Late requests prove nothing, so a retry goes on from the furthest one."""
        channel = self.channel
        channel.complaint = ""
        if self._furthest >= 0:
            self._wanted = -1
            self._send(self._furthest)
        elif unfit := [str(row) for row, item in enumerate(self.items) if not _fits(item)]:
            self.finish(f"item {unfit[0]} holds a number that MAVLink cannot carry")
        else:
            count = min(len(self.items), 0xFFFF)
            channel.send(mavlink.MAVLink_mission_count_message(*channel.target, count, self._kind))

    def give_up(self, reason: str) -> None:
        is_open = self._furthest == len(self.items) - 1
        held = "may hold either" if is_open else "keeps its old"
        super().give_up(f"{reason}; the vehicle {held} {self._name}")

    def _send(self, row: int) -> None:
        channel, item = self.channel, self.items[row]
        scale = _scale(item.frame)
        place = (_integer(item.lat_deg * scale), _integer(item.lon_deg * scale), item.alt_m)
        kind = (item.frame, item.command, 0, item.autocontinue)
        channel.send(
            mavlink.MAVLink_mission_item_int_message(
                *channel.target, row, *kind, *item.params, *place, self._kind
            )
        )

    def hear(self, message: Message) -> None:
        if getattr(message, "mission_type", None) != self._kind:
            return
        if message.get_type() in _ITEM_REQUESTS and message.seq < len(self.items):
            # Answering a repeated request too would double the traffic with each delay. One that
            # skips ahead is left from another upload, which must not be finished with our items.
            if message.seq != self._wanted and message.seq <= self._furthest + 1:
                self._wanted = message.seq
                self._furthest = max(self._furthest, message.seq)
                self.advance(message.seq / len(self.items))
                self._send(message.seq)
        elif message.get_type() == "MISSION_ACK":
            if message.type != mavlink.MAV_MISSION_ACCEPTED:
                verdict = enum_name("MAV_MISSION_RESULT", message.type)
                what = f"item {self._furthest}" if self._furthest >= 0 else f"the {self._name}"
                reason = self.channel.complaint or f"{what} refused: {verdict}"
                if self._furthest >= 0 and message.type == mavlink.MAV_MISSION_UNSUPPORTED:
                    # A board has no room for the commands' names.
                    name = enum_name("MAV_CMD", self.items[self._furthest].command)
                    reason += f" ({name.upper().replace(' ', '_')})"
                self.finish(reason)
            elif self._furthest == len(self.items) - 1:
                self.finish()


class FenceUpload(MissionUpload):
    what = "uploading the fence"
    _name, _kind = "fence", mavlink.MAV_MISSION_TYPE_FENCE


class MissionDownload(Request):
    """`items` is the vehicle's mission row for row. `Vehicle.plan` has the form that files use."""

    what = "downloading the mission"
    _name, _kind = "mission", mavlink.MAV_MISSION_TYPE_MISSION
    only_reads = True

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        self.items: list[MissionItem] = []
        self._count: int | None = None

    def ask(self) -> None:
        send, target, kind = self.channel.send, self.channel.target, self._kind
        if self._count is None:
            send(mavlink.MAVLink_mission_request_list_message(*target, kind))
        elif len(self.items) < self._count:
            send(mavlink.MAVLink_mission_request_int_message(*target, len(self.items), kind))
        else:
            send(mavlink.MAVLink_mission_ack_message(*target, mavlink.MAV_MISSION_ACCEPTED, kind))
            self._complete()

    def _complete(self) -> None:
        self.finish()

    def hear(self, message: Message) -> None:
        if getattr(message, "mission_type", None) != self._kind:
            return
        kind = message.get_type()
        if self._count is None:
            if kind != "MISSION_COUNT":
                return
            self._count = message.count
        elif kind == "MISSION_ITEM_INT" and message.seq == len(self.items):
            self.items.append(item_from(message))
        else:
            if kind == "MISSION_ACK" and message.type == mavlink.MAV_MISSION_INVALID_SEQUENCE:
                self.finish(f"the vehicle's {self._name} changed during the download")
            return
        self.advance(len(self.items) / max(self._count or 0, 1))
        self.ask()


class FenceDownload(MissionDownload):
    what = "downloading the fence"
    _name, _kind = "fence", mavlink.MAV_MISSION_TYPE_FENCE
    fence = Fence()

    def _complete(self) -> None:
        try:
            self.fence = fence_from(self.items)
        except InputError as error:
            self.finish(str(error))
        else:
            self.finish()


_FTP = struct.Struct("<HBBBBBxI")
_OPEN, _READ, _TERMINATE, _ACK = 4, 5, 1, 128
_CHUNK = 239
_RING_SESSION = 0xBB  # so that whoever overhears can tell the ring from the description


def file_chunk(message: Message) -> tuple[int, bool, int, bytes]:
    """Of an FTP answer: the opcode that it answers, whether it is an ACK, the offset, the data."""
    payload = bytes(message.payload)
    _, _, opcode, size, answered, _, offset = _FTP.unpack_from(payload)
    return answered, opcode == _ACK, offset, payload[_FTP.size : _FTP.size + size]


def _is_of_ring(message: Message) -> bool:
    return bool(message.payload[2] == _RING_SESSION)


def _file_request(channel: Channel, header: tuple[int, ...], offset: int, data: bytes) -> Message:
    """`header` is the sequence number, the session, the opcode and the size."""
    payload = (_FTP.pack(*header, 0, 0, offset) + data).ljust(251, b"\0")
    return mavlink.MAVLink_file_transfer_protocol_message(0, *channel.target, payload)


class DescriptionReader:
    """Puts the description file together from FTP answers, live or from a log."""

    _LARGEST = 1 << 20

    def __init__(self) -> None:
        self.size: int | None = None
        self.data = b""

    def hear(self, message: Message) -> bool:
        """True if the answer brought the file on."""
        answered, accepted, offset, data = file_chunk(message)
        if _is_of_ring(message):
            return False
        if accepted and data.startswith(wire.BLACKBOX_MAGIC[:4]) and not self.data:
            self.size = None  # another tool reads the ring
        elif accepted and answered == _OPEN and len(data) == 4:
            size = min(int.from_bytes(data, "little"), self._LARGEST)
            if size != self.size or self.is_whole():
                self.size, self.data = size, b""
                return True
        elif accepted and answered == _READ and self.size and offset == len(self.data):
            self.data += data
            return bool(data)
        return False

    def is_whole(self) -> bool:
        return self.size is not None and len(self.data) >= self.size

    def unpacked(self) -> bytes:
        """A wired board sends it as gzip."""
        try:
            return zlib.decompressobj(wbits=31).decompress(self.data, self._LARGEST)
        except zlib.error:
            return self.data


class DescriptionDownload(Request):
    """`size` is the file's, from when the vehicle has opened it. Another autopilot `denies` it."""

    what = "reading the vehicle's description"
    only_reads = True
    _FIRST_SEQUENCE = 0x6800  # other stations count from 0, and their refusals are not ours

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        self.denies = False
        self._reader = DescriptionReader()
        self._sequence = self._FIRST_SEQUENCE

    @property
    def size(self) -> int | None:
        return self._reader.size

    def ask(self) -> None:
        if self._reader.size is None:
            self._send(_OPEN, len(wire.DESCRIPTION_FILE), wire.DESCRIPTION_FILE.encode())
        elif self._reader.is_whole():
            self._send(_TERMINATE, 0, b"")
            self.finish()
        else:
            self._send(_READ, _CHUNK, b"")

    def hear(self, message: Message) -> None:
        if message.get_type() != "FILE_TRANSFER_PROTOCOL" or _is_of_ring(message):
            return
        answered, accepted, _, _ = file_chunk(message)
        sequence = int.from_bytes(message.payload[:2], "little")
        if self._reader.hear(message):
            self.advance(len(self._reader.data) / (self._reader.size or 1))
            self.ask()
        elif answered == _READ and accepted:
            self.note_repeat()
        elif answered == _OPEN and not accepted and 0 <= self._sequence + 1 - sequence <= 2 * TRIES:
            self.denies = True
            self.finish("this vehicle has no description of its parameters and loops")

    def _send(self, opcode: int, size: int, data: bytes) -> None:
        self._sequence = (self._sequence + 2) & 0xFFFF
        header = (self._sequence, 0, opcode, size)
        self.channel.send(_file_request(self.channel, header, len(self._reader.data), data))


class RingReader:
    """Puts the blackbox's ring together from FTP answers in any order, live or from a log."""

    _LARGEST = 1 << 22

    def __init__(self) -> None:
        self.size: int | None = None
        self.missing: dict[int, None] = {}
        """The offsets of the chunks to come, in order."""
        self._data = bytearray()

    @property
    def data(self) -> bytes:
        return bytes(self._data)

    def hear(self, message: Message) -> bool:
        """True if the answer brought the file on."""
        answered, accepted, offset, data = file_chunk(message)
        if not (accepted and _is_of_ring(message)):
            return False
        if answered == _OPEN and len(data) == 4:
            self.size = min(int.from_bytes(data, "little"), self._LARGEST)
            self.missing = dict.fromkeys(range(0, self.size, _CHUNK))
            self._data = bytearray(self.size)
            return True
        if answered == _READ and offset in self.missing:
            del self.missing[offset]
            self._data[offset : offset + len(data)] = data
            return True
        return False

    def is_whole(self) -> bool:
        return self.size is not None and not self.missing


class BlackboxDownload(Request):
    """`recording` is then the last seconds that the vehicle was armed. Its ring waits meanwhile."""

    what = "downloading the blackbox"
    only_reads = True
    _AT_ONCE = 3

    def __init__(self, channel: Channel, description: Description) -> None:
        super().__init__(channel)
        self.recording = Recording()
        self._description = description
        self._reader = RingReader()
        self._unasked: Iterator[int] = iter(())
        self._sequence = 0

    def ask(self) -> None:
        if self._reader.size is None:
            self._send(_OPEN, len(wire.BLACKBOX_FILE), 0, wire.BLACKBOX_FILE.encode())
        elif self._reader.is_whole():
            self._send(_TERMINATE, 0, 0)
        else:
            self._unasked = iter(list(self._reader.missing))
            self._read(self._AT_ONCE)

    def hear(self, message: Message) -> None:
        if message.get_type() != "FILE_TRANSFER_PROTOCOL" or not _is_of_ring(message):
            return
        reader = self._reader
        answered, accepted, _, _ = file_chunk(message)
        if reader.is_whole():
            if answered == _TERMINATE:
                self._decode()
        elif not accepted:
            is_none = answered == _OPEN
            self.finish("this vehicle has no blackbox" if is_none else "the blackbox has moved on")
        elif reader.hear(message):
            self.advance(1 - len(reader.missing) * _CHUNK / ((reader.size or 0) + _CHUNK))
            if answered == _OPEN or reader.is_whole():
                self.ask()
            else:
                self._read(1)
        else:
            self.note_repeat()

    def _decode(self) -> None:
        try:
            self.recording = recording_of(ring_records(self._reader.data), self._description)
            self.recording.texts = stored_texts(self._reader.data)
        except ValueError as error:
            self.finish(str(error))
        else:
            self.finish()

    def _read(self, chunks: int) -> None:
        for offset in islice(self._unasked, chunks):
            self._send(_READ, _CHUNK, offset)

    def _send(self, opcode: int, size: int, offset: int, data: bytes = b"") -> None:
        self._sequence = (self._sequence + 2) & 0xFFFF
        header = (self._sequence, _RING_SESSION, opcode, size)
        self.channel.send(_file_request(self.channel, header, offset, data))
