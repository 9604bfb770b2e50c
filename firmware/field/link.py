"""The link of a wired board: USB and the radio, with the simulator kept out until it is let in."""

from struct import pack

from firmware.link import mavlink as mav
from firmware.link import wire
from firmware.link.link import Link

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from firmware.field.radio import Radio
    from firmware.link.framing import Fields

_TEXT_BYTES = 1000


class FieldLink(Link):
    """Outside HIL no handler takes a simulator's message. In HIL the radio is not read."""

    radio: "Radio | None" = None
    on_reset_frame: "Callable[[], None] | None" = None  # None in HIL
    texts = b""  # the latest that were said, each behind its size, severity and time

    def receive(self) -> None:
        Link.receive(self)
        if self.radio:
            self.radio.receive()

    def say(self, severity: int, text: str) -> None:
        Link.say(self, severity, text)
        if severity < mav.SEVERITY_DEBUG:
            said = text.encode()[:50]
            texts = self.texts + pack(wire.TEXT_HEAD, len(said), severity, self.time_us // 1000)
            while len(texts) > _TEXT_BYTES:
                texts = texts[wire.TEXT_HEAD_SIZE + texts[0] :]
            self.texts = texts + said

    def act(self, batch: "list[tuple[int, Fields, int]]") -> bool:
        return self._act(batch)

    def _accept(self, tag: int, message: int, fields: "Fields", sender: int) -> bool:
        if not (tag and self.on_reset_frame):
            return Link._accept(self, tag, message, fields, sender)
        if message == mav.HIL_SENSOR and fields[14] >> wire.SENSOR_RESET_BIT:
            self.on_reset_frame()  # the rig sends its batch again
        return False

    def _flush(self) -> bool:
        if self.radio:
            self.radio.send(self.outbox, self.system, self.time_us // 1000)
        return Link._flush(self)
