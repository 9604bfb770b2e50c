"""The rig's end of the serial link: sends a batch until its whole answer has come."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence

from boards.errors import TargetError
from boards.targets.target import Target
from firmware.link import wire
from firmware.link.inbound import INBOUND
from groundstation.client.protocol.framing import Packet, Splitter, encode, mavlink, peek

_SHORTEST_WAIT_S = 0.005
_LONGEST_WAIT_S = 1.0
_OUTPUTS = (
    mavlink.MAVLINK_MSG_ID_HIL_ACTUATOR_CONTROLS,
    mavlink.MAVLINK_MSG_ID_ACTUATOR_OUTPUT_STATUS,
)


def _answers_a_reset(frame: bytes) -> bool:
    message, _, _, payload = peek(frame)
    return message in _OUTPUTS and not any(payload[:8])


class Lockstep:
    """A resend is always harmless, so the timeouts bear on speed alone and never on a flight."""

    def __init__(self, target: Target, on_untagged: Callable[[bytes], None]) -> None:
        self._target = target
        self._on_untagged = on_untagged
        self._splitter = Splitter()
        self._sequences: dict[int, int] = defaultdict(int)
        self._parity = wire.TAG_PARITY
        self._batch = b""
        self._answer: list[bytes] = []
        self._usual_s = 0.1
        self._timed = 0
        self._opening = True
        self.waiting = False
        self.round_trip_s = 0.0
        self.resends = 0

    def send(self, packets: Sequence[Packet]) -> list[bytes]:
        """Send a new batch of messages in `INBOUND`, and return its frames. The first resets."""
        self._parity ^= wire.TAG_PARITY
        last = len(packets)
        frames = [
            self._encode(packet, self._parity | position | (position == last) * wire.TAG_LAST)
            for position, packet in enumerate(packets, 1)
        ]
        self._batch = b"".join(frames)
        self._answer = []
        self._resent = False
        self._wait_s = self._first_wait_s()
        self._sent_at = time.perf_counter()
        self._resend_at = self._sent_at + self._wait_s
        self.waiting = True
        self._target.write(self._batch)
        return frames

    def receive(self, deadline: float | None = None) -> list[bytes] | None:
        """The answer's frames, or None if `time.perf_counter` reaches the deadline first."""
        while True:
            until = self._resend_at if deadline is None else min(self._resend_at, deadline)
            data = self._target.read(max(until - time.perf_counter(), 0.0))
            whole, broken = self._collect(data)
            now = time.perf_counter()
            if whole:
                self.waiting = self._opening = False
                self.round_trip_s = now - self._sent_at
                if not self._resent:  # or else it is unknown which sending was answered
                    self._timed += 1
                    self._usual_s += (self.round_trip_s - self._usual_s) / min(self._timed, 10)
                return self._answer
            if now - self._sent_at > self._target.patience_s and self._resent:
                raise TargetError(f"the firmware gave no answer for {self._target.patience_s:g} s")
            if broken or now >= self._resend_at or (not data and now < until):
                self._resend(now, heard=broken)
            if deadline is not None and now >= deadline:
                return None

    def relay(self, packets: Sequence[Packet], timeout_s: float) -> list[bytes]:
        """While paused: pass packets on with no tag, so that they act at once."""
        frames = [self._encode(packet, 0) for packet in packets]
        if frames:
            self._target.write(b"".join(frames))
        self._collect(self._target.read(timeout_s))
        return frames

    def _encode(self, packet: Packet, tag: int) -> bytes:
        sequence = self._sequences[packet.system]
        self._sequences[packet.system] = sequence + 1
        size = INBOUND[packet.message][2]
        if len(packet.payload) > size:  # the firmware would take it for noise, and wait for ever
            packet = packet._replace(payload=packet.payload[:size])
        return encode(packet, sequence, tag)

    def _collect(self, data: bytes) -> tuple[bool, bool]:
        """Whether the answer is now whole, and whether it has ended with a gap."""
        whole = broken = False
        for frame in self._splitter.feed(data):
            tag = frame[3] if frame[0] == wire.MAGIC else 0
            if not tag:
                self._on_untagged(frame)
            elif self.waiting and not whole and tag & wire.TAG_PARITY == self._parity:
                position = tag & wire.TAG_POSITION
                if position == 1:
                    self._answer = []
                    if self._opening and not _answers_a_reset(frame):
                        continue  # left on the line by an earlier flight
                if position == len(self._answer) + 1:
                    self._answer.append(frame)
                if tag & wire.TAG_LAST:
                    whole = position == len(self._answer)
                    broken = not whole
        return whole, broken

    def _first_wait_s(self) -> float:
        return min(max(4 * self._usual_s, _SHORTEST_WAIT_S), _LONGEST_WAIT_S)

    def _resend(self, now: float, heard: bool) -> None:
        """Only silence lengthens the wait: half an answer shows a line that is bad, not slow."""
        self.resends += 1
        self._resent = True
        self._wait_s = self._first_wait_s() if heard else min(self._wait_s * 1.5, _LONGEST_WAIT_S)
        self._resend_at = now + self._wait_s
        self._target.write(self._batch)
