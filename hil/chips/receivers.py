"""A transmitter, and the receivers that pass its channels on as CRSF or SBUS."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from hil.chips.serial import Format, SerialChip
from hil.chips.surroundings import Surroundings

MANUAL, STABILISED, AUTOMATIC = -1.0, 0.0, 1.0
"""The positions of the mode switch."""

_STATISTICS_EVERY = 25  # frames
_FAILSAFE_CHANNELS = (1300,) * 16  # what a receiver was set to send, which nothing should follow


@dataclass
class Transmitter:
    """Sticks run from -1 to 1, positive right and nose up, and the throttle from 0 to 1.

    As it comes, it is set up as EdgeTX is for ExpressLRS.
    """

    roll: float = 0.0
    pitch: float = 0.0
    throttle: float = 0.0
    yaw: float = 0.0
    is_armed: bool = False
    mode: float = AUTOMATIC
    channels: Sequence[int] = (1, 2, 3, 4, 5, 6)
    """Of each of the above."""
    reversed: set[int] = field(default_factory=set)
    """By channel."""
    travel_us: float = 512.0

    def counts(self) -> tuple[int, ...]:
        """All 16 channels, as both protocols carry them."""
        switch = 1.0 if self.is_armed else -1.0
        levers = (self.roll, -self.pitch, 2 * self.throttle - 1, self.yaw, switch, self.mode)
        counts = [992] * 16
        for channel, lever in zip(self.channels, levers, strict=True):
            sign = -1 if channel in self.reversed else 1
            counts[channel - 1] += round(sign * max(-1, min(lever, 1)) * self.travel_us * 1.6)
        return tuple(counts)


def _packed(counts: Sequence[int]) -> bytes:
    return sum(count << 11 * index for index, count in enumerate(counts)).to_bytes(22, "little")


def crsf_frame(kind: int, payload: bytes) -> bytes:
    """Its checksum is the remainder of a division by x^8 + x^7 + x^6 + x^4 + x^2 + 1."""
    body = bytes([kind]) + payload
    remainder = int.from_bytes(body, "big") << 8
    while remainder > 0xFF:
        remainder ^= 0x1D5 << (remainder.bit_length() - 9)
    return bytes([0xC8, len(body) + 1, *body, remainder])


def crsf_channels(counts: Sequence[int]) -> bytes:
    return crsf_frame(0x16, _packed(counts))


def crsf_statistics(quality_percent: int) -> bytes:
    return crsf_frame(0x14, bytes([60, 60, quality_percent, 9, 0, 5, 3, 62, quality_percent, 8]))


def sbus_frame(counts: Sequence[int], is_failsafe: bool = False) -> bytes:
    return b"\x0f" + _packed(counts) + (b"\x0c\0" if is_failsafe else b"\0\0")


class Receiver(SerialChip):
    format: Format
    period_us: float

    def __init__(self, part: Any, surroundings: Surroundings) -> None:
        super().__init__(part, surroundings)
        self.transmitter = Transmitter()
        self.loss: str | None = None
        """With no signal it falls `silent`, or sends its `failsafe` flag."""
        self.changed_us = 0.0
        """When the last byte ended of the first frame with the present channels."""
        self._frames = 0
        self._counts: tuple[int, ...] = ()
        self._frame = b""

    def advance(self, now_us: int) -> None:
        while (at_us := self._frames * self.period_us) <= now_us:
            self._frames += 1
            if self.loss == "failsafe":
                self.tx.send(self._flagged(), at_us, self.format)
            elif not self.loss:
                self._send_channels(at_us)

    def _send_channels(self, at_us: float) -> None:
        counts = self.transmitter.counts()
        has_changed = counts != self._counts
        if has_changed:
            self._counts, self._frame = counts, self._framed(counts)
        ended_us = self.tx.send(self._frame, at_us, self.format)
        if has_changed:
            self.changed_us = ended_us

    def _framed(self, counts: Sequence[int]) -> bytes:
        raise NotImplementedError

    def _flagged(self) -> bytes:
        raise NotImplementedError


class Crsf(Receiver):
    format, period_us = Format(420_000), 1e6 / 150
    _ALL_WELL = crsf_statistics(100)

    def _send_channels(self, at_us: float) -> None:
        super()._send_channels(at_us)
        if self._frames % _STATISTICS_EVERY == 0:
            self.tx.send(self._ALL_WELL, at_us, self.format)

    def _framed(self, counts: Sequence[int]) -> bytes:
        return crsf_channels(counts)

    def _flagged(self) -> bytes:
        return crsf_statistics(0) + crsf_channels(_FAILSAFE_CHANNELS)


class Sbus(Receiver):
    format, period_us = Format(100_000, 0, 2, True), 14_000.0

    def _framed(self, counts: Sequence[int]) -> bytes:
        return sbus_frame(counts)

    def _flagged(self) -> bytes:
        return sbus_frame(_FAILSAFE_CHANNELS, True)
