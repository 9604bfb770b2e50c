"""Exchanges with a vehicle that outlast lost packets: commands and parameters."""

import struct
from collections.abc import Callable, Sequence
from typing import Self

from groundstation.client.protocol.framing import Message, mavlink

RETRY_S = 0.3
TRIES = 40
"""Sendings without progress before a request fails. With 30% loss each way, 2e-12 do."""
_LONGEST_RETRY_S = 0.9


class Channel:
    """The way to one vehicle."""

    def __init__(self, send: Callable[[Message], None], system: int, component: int) -> None:
        self.send = send
        self.target = (system, component)
        self.complaint = ""
        """The vehicle's latest warning: it sends its reason just ahead of a refusal."""


class Pending:
    """When it is `done`, an empty `error` means that it succeeded."""

    def __init__(self) -> None:
        self.done = False
        self.error = ""
        self._callbacks: list[Callable[[], None]] = []

    def then(self, callback: Callable[[Self], None]) -> Self:
        """Call back when it is done, however it ended."""
        if self.done:
            callback(self)
        else:
            self._callbacks.append(lambda: callback(self))
        return self

    def finish(self, error: str = "") -> None:
        if not self.done:
            self.done = True
            self.error = error
            for callback in self._callbacks:
                callback()


class Request(Pending):
    """Asks until it is answered."""

    what = "the request"
    only_reads = False

    def __init__(self, channel: Channel) -> None:
        super().__init__()
        self.channel = channel
        self.timed_out = False
        self.progress = 0.0
        self._asked_s: float | None = None
        self._tries = 0
        self._retry_s = RETRY_S

    def ask(self) -> None:
        """Send, or send again, whatever is now outstanding."""
        raise NotImplementedError

    def hear(self, message: Message) -> None:
        raise NotImplementedError

    def poll(self, now_s: float) -> None:
        if self._asked_s is None:
            self._asked_s = now_s
        elif now_s - self._asked_s >= self._retry_s:
            self._asked_s = now_s
            self._tries += 1
            if self._tries < TRIES:
                self.ask()
            else:
                self.timed_out = True
                self.give_up(f"{self.what} got no answer in {TRIES * self._retry_s:.0f} s")

    def give_up(self, reason: str) -> None:
        self.finish(reason)

    def advance(self, progress: float) -> None:
        """Note an answer, which restarts the count of tries."""
        self.progress = progress
        self._asked_s = None
        self._tries = 0

    def note_repeat(self) -> None:
        """An answer came twice, so the line is slow, and asking again so soon only clogs it."""
        self._retry_s = min(self._retry_s + RETRY_S / 2, _LONGEST_RETRY_S)


def enum_name(enum: str, value: int) -> str:
    """`MAV_RESULT_DENIED` as `denied`, and so on."""
    entry = mavlink.enums[enum].get(value)
    prefix = enum.removesuffix("_RESULT") if enum != "MAV_RESULT" else enum
    return entry.name.removeprefix(prefix + "_").lower().replace("_", " ") if entry else str(value)


def fit(layout: str, *values: float) -> bool:
    """Whether fields of these `struct` types can carry the values."""
    try:
        struct.pack(layout, *values)
    except (struct.error, OverflowError):
        return False
    return True


class Command(Request):
    """A COMMAND_LONG, or with a `position` (lat, lon, altitude, frame) a COMMAND_INT."""

    def __init__(
        self,
        channel: Channel,
        command: int,
        params: Sequence[float],
        position: tuple[float, float, float, int] | None = None,
    ) -> None:
        super().__init__(channel)
        self.command = command
        self.what = f"command {enum_name('MAV_CMD', command)}"
        self._params = [*params, *[0.0] * (7 - len(params))]
        self._position = position

    def ask(self) -> None:
        channel = self.channel
        channel.complaint = ""
        lat, lon, altitude, frame = self._position or (0.0, 0.0, 0.0, 0)
        is_placed = abs(lat) <= 90 and abs(lon) <= 180
        if not (is_placed and fit("<HB8f", self.command, frame, altitude, *self._params)):
            self.finish(f"{self.what} holds a number that is out of range")
            return
        if self._position:
            place = (round(lat * 1e7), round(lon * 1e7), altitude)
            message = mavlink.MAVLink_command_int_message(
                *channel.target, frame, self.command, 0, 0, *self._params[:4], *place
            )
        else:
            message = mavlink.MAVLink_command_long_message(
                *channel.target, self.command, self._tries, *self._params
            )
        channel.send(message)

    def hear(self, message: Message) -> None:
        if message.get_type() != "COMMAND_ACK" or message.command != self.command:
            return
        if message.result == mavlink.MAV_RESULT_IN_PROGRESS:
            self.advance(0.0)
        elif message.result == mavlink.MAV_RESULT_ACCEPTED:
            self.finish()
        else:
            verdict = enum_name("MAV_RESULT", message.result)
            self.finish(self.channel.complaint or f"{self.what}: {verdict}")


def single(value: float) -> float:
    """The value as a 32-bit float carries it."""
    rounded: float = struct.unpack("<f", struct.pack("<f", value))[0]
    return rounded


class ParamWrite(Request):
    """Succeeds when the vehicle reports the new value. `value` is then the one in force."""

    _LARGEST = 3e38
    _OLD_ANSWERS = 3  # one may be late, or part of a listing; to this many tries, it is a refusal

    def __init__(self, channel: Channel, name: str, value: float) -> None:
        super().__init__(channel)
        self.name = name
        self.value = self._wanted = value
        self.what = f"setting {name}"
        self._answered_tries: set[int] = set()

    def ask(self) -> None:
        if not (self.name.isascii() and len(self.name) <= 16):
            self.finish(f"{self.name}: a parameter's name has at most 16 ASCII characters")
        elif not abs(self._wanted) < self._LARGEST:
            self.finish(f"{self.name}: {self._wanted} is not a number that a vehicle can hold")
        else:
            self.channel.complaint = ""
            self.channel.send(
                mavlink.MAVLink_param_set_message(
                    *self.channel.target,
                    self.name.encode(),
                    self._wanted,
                    mavlink.MAV_PARAM_TYPE_REAL32,
                )
            )

    def hear(self, message: Message) -> None:
        complaint = self.channel.complaint
        if message.get_type() == "STATUSTEXT":
            if complaint == f"No parameter {self.name}":
                self.finish(complaint)
        elif message.get_type() == "PARAM_VALUE" and message.param_id == self.name:
            self.value = message.param_value
            self._answered_tries.add(self._tries)
            if self.value == single(self._wanted):
                self.finish()
            elif complaint.startswith(self.name + " "):
                self.finish(complaint)
            elif len(self._answered_tries) >= self._OLD_ANSWERS:
                self.finish(f"{self.name} stays at {self.value:g}")


class ParamDownload(Request):
    """Lists all parameters, then asks one by one for any that were lost."""

    what = "reading the parameters"
    only_reads = True
    _AT_ONCE = 8

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        self._missing: set[int] | None = None

    def ask(self) -> None:
        channel = self.channel
        if self._missing is None:
            channel.send(mavlink.MAVLink_param_request_list_message(*channel.target))
            return
        for index in sorted(self._missing)[: self._AT_ONCE]:
            channel.send(mavlink.MAVLink_param_request_read_message(*channel.target, b"", index))

    def hear(self, message: Message) -> None:
        if message.get_type() != "PARAM_VALUE":
            return
        if self._missing is None:
            self._missing = set(range(message.param_count))
        elif message.param_index not in self._missing:
            self.note_repeat()
            return
        self._missing.discard(message.param_index)
        self.advance(1 - len(self._missing) / max(message.param_count, 1))
        if not self._missing:
            self.finish()
