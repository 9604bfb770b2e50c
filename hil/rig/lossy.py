"""A serial line that loses and corrupts frames, to show that lockstep does not care."""

import random
import time

from boards.targets.target import Target
from groundstation.client.protocol.framing import Splitter


class LossyLine:
    """A target behind such a line. Half of the harmed frames vanish, and half get a wrong byte."""

    def __init__(self, target: Target, share: float, seed: int) -> None:
        self._target = target
        self._share = share
        self._random = random.Random(f"serial {seed}")
        self._up, self._down = Splitter(), Splitter()
        self.patience_s = target.patience_s

    def write(self, data: bytes) -> None:
        self._target.write(self._harm(self._up.feed(data)))

    def read(self, timeout_s: float) -> bytes:
        """Waits on through half a frame, as the reader of a real line would."""
        deadline = time.perf_counter() + timeout_s
        while data := self._target.read(max(deadline - time.perf_counter(), 0.0)):
            if (line := self._harm(self._down.feed(data))) or time.perf_counter() >= deadline:
                return line
        return b""

    def close(self) -> None:
        self._target.close()

    def _harm(self, frames: list[bytes]) -> bytes:
        line = bytearray()
        for frame in frames:
            luck = self._random.random()
            if luck >= self._share / 2:
                line += frame
                if luck < self._share:
                    line[-1 - self._random.randrange(len(frame))] ^= self._random.randrange(1, 256)
        return bytes(line)
