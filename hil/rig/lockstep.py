"""The rig's end of the serial link: sends a batch until its whole answer has come."""

import itertools
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from boards.errors import TargetError
from boards.targets.target import Target
from firmware.link.inbound import INBOUND
from firmware.link.wire import MAGIC, TAG_LAST, TAG_PARITY, TAG_POSITION
from groundstation.client.protocol.framing import (
    Packet,
    Splitter,
    encode,
    mavlink,
    peek,
    whole_frames,
)

_SHORTEST_WAIT_S = 0.005
_LONGEST_WAIT_S = 1.0
_TRIPS_AVERAGED = 10
_OUTPUTS = (
    mavlink.MAVLINK_MSG_ID_HIL_ACTUATOR_CONTROLS,
    mavlink.MAVLINK_MSG_ID_ACTUATOR_OUTPUT_STATUS,
)


def _answers_a_reset(frame: bytes) -> bool:
    message, _, _, payload = peek(frame)
    return message in _OUTPUTS and not any(payload[:8])


class Lockstep:
    """A resend is always harmless, so the timeouts bear on speed alone and never on a flight."""

    def __init__(
        self, target: Target, on_untagged: Callable[[bytes], None], is_timed: bool = True
    ) -> None:
        """A firmware in this process answers at once and whole, so it need not be timed."""
        self._target = target
        self._is_timed = is_timed
        self._on_untagged = on_untagged
        self._split = Splitter().feed
        self._sequences: dict[int, Iterator[int]] = defaultdict(itertools.count)
        self._parity = TAG_PARITY
        self._batch = b""
        self._answer: list[bytes] = []
        self._usual_s = 0.0
        self._first_wait_s = 0.4
        self._timed = 0
        self._opening = True
        self.waiting = False
        self.round_trip_s = 0.0
        self.resends = 0

    def send(self, packets: Sequence[Packet]) -> list[bytes]:
        """Send a new batch of messages in `INBOUND`, and return its frames. The first resets."""
        self._parity ^= TAG_PARITY
        frames = self._encode(packets, self._parity + 1)
        self._batch = b"".join(frames)
        if self._is_timed:
            self._start_the_clock()
        self.waiting = True
        self._target.write(self._batch)
        return frames

    def receive(self, deadline: float = math.inf) -> list[bytes] | None:
        """The answer's frames, or None if `time.perf_counter` reaches the deadline first."""
        if not self._is_timed:
            data = self._target.read(0.0)
            frames = whole_frames(data)
            if frames and frames[-1][3] == self._parity | TAG_LAST | len(frames):
                self.waiting = self._opening = False
                return frames
            self._start_the_clock()  # there is more than the answer, or an interruption lost it
            self._collect(data)
            if not self.waiting:
                return self._answer
        while True:
            until = deadline if deadline < self._resend_at else self._resend_at
            left_s = until - time.perf_counter()
            data = self._target.read(left_s if left_s > 0.0 else 0.0)
            broken = self._collect(data)
            now = time.perf_counter()
            if not self.waiting:
                self.round_trip_s = now - self._sent_at
                if not self._resent:  # else it is unknown which sending was answered
                    self._learn_the_wait()
                return self._answer
            if now - self._sent_at > self._target.patience_s and self._resent:
                raise TargetError(f"the firmware gave no answer for {self._target.patience_s:g} s")
            if broken or now >= self._resend_at or (not data and now < until):
                self._resend(now, heard=broken)
            if now >= deadline:
                return None

    def relay(self, packets: Sequence[Packet], timeout_s: float) -> list[bytes]:
        """While paused: pass packets on with no tag, so that they act at once."""
        frames = self._encode(packets, 0)
        if frames:
            self._target.write(b"".join(frames))
        self._collect(self._target.read(timeout_s))
        return frames

    def _start_the_clock(self) -> None:
        self._answer = []
        self._resent = False
        self._wait_s = self._first_wait_s
        self._sent_at = now = time.perf_counter()
        self._resend_at = now + self._wait_s

    def _encode(self, packets: Sequence[Packet], tag: int) -> list[bytes]:
        """`tag` is the first frame's. With a tag of zero, none is tagged."""
        frames, last = [], tag and tag + len(packets) - 1
        for message, system, component, payload in packets:
            fitting = payload[: INBOUND[message][2]]  # the firmware would take more for noise
            sequence = next(self._sequences[system])
            if tag and tag == last:
                tag |= TAG_LAST
            frames.append(encode((message, system, component, fitting), sequence, tag))
            tag = tag and tag + 1
        return frames

    def _collect(self, data: bytes) -> bool:
        """Stop `waiting` once the answer is whole. True if it has ended with a gap."""
        broken = False
        for frame in self._split(data):
            tag = frame[3]
            if not tag or frame[0] != MAGIC:
                self._on_untagged(frame)
            elif self.waiting and tag & TAG_PARITY == self._parity:
                position = tag & TAG_POSITION
                if position == 1:
                    if self._opening and not _answers_a_reset(frame):
                        self._answer = []
                        continue  # left on the line by an earlier flight
                    self._answer = [frame]
                elif position == len(self._answer) + 1:
                    self._answer.append(frame)
                if tag & TAG_LAST:
                    broken = position != len(self._answer)
                    if not broken:
                        self.waiting = self._opening = False
        return broken

    def _learn_the_wait(self) -> None:
        """Four times the usual round trip, within limits."""
        if self._timed < _TRIPS_AVERAGED:
            self._timed += 1
        self._usual_s += (self.round_trip_s - self._usual_s) / self._timed
        self._first_wait_s = min(max(4 * self._usual_s, _SHORTEST_WAIT_S), _LONGEST_WAIT_S)

    def _resend(self, now: float, heard: bool) -> None:
        """Only silence lengthens the wait: half an answer shows a line that is bad, not slow."""
        self.resends += 1
        self._resent = True
        self._wait_s = self._first_wait_s if heard else min(self._wait_s * 1.5, _LONGEST_WAIT_S)
        self._resend_at = now + self._wait_s
        self._target.write(self._batch)
