"""A timer beside the serving loop: it blinks the LED, and frees a loop that has stopped turning."""

from time import ticks_diff, ticks_ms

from micropython import kbd_intr

from boards.onboard.clock import hasten_flash
from boards.onboard.line import Line

# A second of the LED, in eighths.
STARTING = 0b00001111
READY = 0b00000001
ARMED = 0b11111111
CRASHED = 0b01010101

_BEAT_MS = 125
_STALLED_BEATS = 8
_HUNG_BEATS = 40
_CTRL_C = 3


class Watch:
    """The loop sets `pattern`, and zeroes `beats` on every turn."""

    def __init__(self, line: Line) -> None:
        self.pattern = STARTING
        self.beats = 0
        self._line = line
        self._eighth = 0
        self._beat_ms = ticks_ms()

    def start(self, led: "str | None", lit_when_low: bool, hastens_flash: bool = False) -> None:
        import machine
        from machine import Pin, Signal, Timer

        self._machine = machine if hastens_flash else None  # a timer must not import
        self._led = Signal(Pin(led, Pin.OUT), invert=lit_when_low) if led else None
        self._timer = Timer(-1, period=_BEAT_MS, callback=self._beat)

    def stop(self) -> None:
        self._timer.deinit()
        if self._led:
            self._led.off()

    def _beat(self, timer: object) -> None:
        self._eighth = (self._eighth + 1) & 7
        if self._led:
            self._led.value(self.pattern >> self._eighth & 1)
        # A write to flash holds up this timer too. It is no hang, and must not be interrupted.
        now_ms = ticks_ms()
        self.beats = 0 if ticks_diff(now_ms, self._beat_ms) > 2 * _BEAT_MS else self.beats + 1
        self._beat_ms = now_ms
        if self._machine:
            hasten_flash(self._machine)
        if self.beats >= _STALLED_BEATS and self._line.is_blocked:
            self._line.unblock()
        elif self.beats >= _HUNG_BEATS:
            # Let Ctrl-C end an endless loop. It is seen only while the input buffer has room.
            kbd_intr(_CTRL_C)
            self._line.drain()
        else:
            kbd_intr(-1)
