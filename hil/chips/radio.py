"""A pair of telemetry radios, which share one slow channel and lose some of the frames."""

import random
from collections import deque
from typing import Any

from groundstation.client.protocol.framing import Splitter
from hil.chips.serial import Format, SerialChip
from hil.chips.surroundings import Surroundings

BYTES_PER_S = 2500
"""Of both directions together."""
LOSS = 0.05

_BUFFER_BYTES = 1000
_DELAY_US = 30_000


class Radio(SerialChip):
    """Until the one on the ground `is_on`, it only counts what the board sends."""

    def __init__(self, part: Any, surroundings: Surroundings) -> None:
        super().__init__(part, surroundings)
        self.is_on = False
        self.sent_bytes = self.overflows = 0
        self._format = Format(part.baud)
        self._luck = random.Random(f"radio {surroundings.seed}")
        self._splitter = Splitter()
        self._free_us = 0.0
        self._landing: deque[tuple[float, bytes]] = deque()

    def advance(self, now_us: int) -> None:
        data = self.rx.take(now_us, self._format)
        self.sent_bytes += len(data)
        for frame in self._splitter.feed(data) if data and self.is_on else ():
            if at_us := self._carry(frame, now_us):
                self._landing.append((at_us, frame))

    def send_up(self, frame: bytes, now_us: int) -> None:
        if at_us := self._carry(frame, now_us):
            self.tx.send(frame, at_us, self._format)

    def landed(self, now_us: int) -> list[bytes]:
        """The frames that have reached the ground."""
        frames = []
        while self._landing and self._landing[0][0] <= now_us:
            frames.append(self._landing.popleft()[1])
        return frames

    def _carry(self, frame: bytes, now_us: int) -> float | None:
        """When it arrives, if it does."""
        if (self._free_us - now_us) * BYTES_PER_S / 1e6 + len(frame) > _BUFFER_BYTES:
            self.overflows += 1
            return None
        self._free_us = max(self._free_us, now_us) + len(frame) * 1e6 / BYTES_PER_S
        return None if self._luck.random() < LOSS else self._free_us + _DELAY_US
