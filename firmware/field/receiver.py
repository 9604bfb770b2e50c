"""The receiver: from its bytes to the pulse of each channel, and whether there is a signal."""

from array import array

from firmware.field.tally import FRAME, STREAK
from firmware.speed import fixed_point, ptr8, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.io.board import Board

CHANNELS = 16
LOST_MS = 500  # without a believed frame. Until then the last one holds.
_MOST_BYTES = 300  # of one look, which keeps the newest


@fixed_point
def _unpack(data: bytes, at: int, pulses_us: "array[int]") -> None:
    """Both protocols pack 11 bits a channel, with 992 for 1500 µs and 1.6 to a microsecond."""
    octets = ptr8(data)
    pulses = ptr32(pulses_us)
    bit = at << 3
    channel = 0
    while channel < CHANNELS:
        at = bit >> 3
        bits = octets[at] | octets[at + 1] << 8 | octets[at + 2] << 16
        pulses[channel] = 880 + ((bits >> (bit & 7) & 0x7FF) * 5 + 4 >> 3)
        bit += 11
        channel += 1


class Receiver:
    def __init__(self, board: "Board") -> None:
        part = board.wiring["receiver"]
        self._scan = part["scan"]
        if part["chip"] == "sbus":
            self._uart = board.uart("receiver", 100_000, 0, 2, True)
        else:
            self._uart = board.uart("receiver", 420_000)
        self._time = board.time
        self._tally = array("i", (0, 0, 0))
        self._rest = b""
        self._heard_ms = 0
        self.pulses_us = array("i", [0] * CHANNELS)
        self.has_signal = False

    def poll(self) -> bool:
        """True if a frame has been believed since the last call."""
        tally, data, now_ms = self._tally, self._uart.read(), self._time.ticks_ms()
        if data:
            data = self._rest + data if len(data) < _MOST_BYTES else data[-_MOST_BYTES:]
            tally[FRAME] = 0
            self._rest = data[self._scan(data, len(data), tally) :]
            if tally[FRAME]:
                _unpack(data, tally[FRAME], self.pulses_us)
                self._heard_ms, self.has_signal = now_ms, True
                return True
        if self.has_signal and self._time.ticks_diff(now_ms, self._heard_ms) > LOST_MS:
            self.has_signal, tally[STREAK] = False, 0
        return False
