"""The link: hands messages to the protocols, and makes a lossy line look perfect to a flight.

A batch of tagged frames is acted on only when it is whole, and only once. Its answer is tagged
the same way and kept, so that a repeat gets the same bytes. Untagged frames act at once.
"""

from struct import pack

from firmware.link import mavlink as mav
from firmware.link import wire
from firmware.link.framing import Parser, frame
from firmware.link.messages import INBOUND, OUTBOUND
from firmware.speed import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from firmware.link.framing import Fields

_HEARTBEAT_S = 1.0


class Link:
    def __init__(self, write: "Callable[[bytes], object]") -> None:
        self.write = write
        self.parser = Parser(self._accept)
        self.receive = self.parser.feed
        self.system = 1
        self.handlers: "dict[int, Callable[[Fields, int], None]]" = {}
        self.before_tick: "list[Callable[[float], None]]" = []
        self.heartbeat: "Callable[[], None]" = lambda: None
        self.outbox: "list[tuple[int, bytes]]" = []
        self.time_us = 0  # of the last tick
        self.dt = 0.0  # the simulated time that the batch in hand covered
        self._sequence = 0
        self._batch: "list[tuple[int, Fields, int]]" = []
        self._batch_parity = 0
        self._answer = b""
        self._answered_parity = -1
        self._in_lockstep = False
        self._silent_s = _HEARTBEAT_S

    def send(self, message: int, *fields: object) -> None:
        self.outbox.append((message, pack(OUTBOUND[message][1], *fields)))

    def say(self, severity: int, text: str) -> None:
        """Tell the operator, in at most 50 characters."""
        self.send(mav.STATUSTEXT, severity, text.encode()[:50], 0, 0)

    def idle(self, dt: float) -> None:
        """Keep the heartbeat and transfers going on the wall clock.

        Between batches the chores wait, so that a slow line cannot change what a flight sees.
        """
        if not self._in_lockstep:
            for chore in self.before_tick:
                chore(dt)
        self._silent_s += dt
        if self._silent_s >= _HEARTBEAT_S:
            self.heartbeat()
        self._flush()

    @native
    def _accept(self, tag: int, message: int, fields: "Fields", sender: int) -> None:
        self._in_lockstep = tag != 0
        if not tag:
            self._act([(message, fields, sender)])
            self._flush()
            return
        position = tag & wire.TAG_POSITION
        parity = tag & wire.TAG_PARITY
        if position == 1:
            self._batch = []
            self._batch_parity = parity
        batch = self._batch
        if position != len(batch) + 1 or parity != self._batch_parity:
            return
        if position <= wire.MAX_BATCH_FRAMES:
            batch.append((message, fields, sender))
            if tag & wire.TAG_LAST:
                self._batch = []
                self._answer_batch(batch, parity)

    def _answer_batch(self, batch: "list[tuple[int, Fields, int]]", parity: int) -> None:
        # A new rig cannot know the last parity, so a reset always acts. Twice does no harm.
        message, fields, _ = batch[-1]
        resets = message == mav.HIL_SENSOR and fields[14] >> wire.SENSOR_RESET_BIT
        if resets or parity != self._answered_parity:
            self._act(batch)
            if not self.outbox:
                self.heartbeat()
            while len(self.outbox) > wire.TAG_POSITION:  # more than a tag can count
                self.outbox.pop()
            self._answer = self._seal(parity, True)
            self._answered_parity = parity
        self.write(self._answer)

    @native
    def _act(self, batch: "list[tuple[int, Fields, int]]") -> None:
        self.dt = 0.0
        for message, fields, sender in batch:
            addressee = INBOUND[message][3]
            is_ours = addressee < 0 or fields[addressee] == self.system or fields[addressee] == 0
            if is_ours and message in self.handlers:
                self.handlers[message](fields, sender)
        for chore in self.before_tick:
            chore(self.dt)

    def _flush(self) -> None:
        if self.outbox:
            self.write(self._seal(0, False))

    @native
    def _seal(self, tag: int, tagged: bool) -> bytes:
        """Empty the outbox into frames."""
        frames = b""
        left = len(self.outbox)
        for message, payload in self.outbox:
            left -= 1
            if tagged:
                tag += 1 if left else 1 + wire.TAG_LAST
            if message == mav.HEARTBEAT:
                self._silent_s = 0.0
            framed = frame(message, payload, tag, self._sequence, self.system)
            frames = frames + framed if frames else framed
            self._sequence = (self._sequence + 1) & 0xFF
        self.outbox = []
        return frames
