"""A wired board's `Io` in flight: its chips, calibrated, and its pilot."""

from firmware.io import NOTHING
from firmware.io.hardware import Hardware

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.field.calibration import Calibration
    from firmware.field.direct import Direct
    from firmware.field.link import FieldLink
    from firmware.io.board import Board
    from firmware.link.port import Port
    from firmware.link.telemetry import Telemetry

_LATE_TICK = 1000  # what each adds to a sum that loses a 128th in every tick
_TOO_LATE = 6400  # which that sum reaches if one tick in twenty is late
_LATEST_TASK_US = 7000  # into a tick, with room left for the longest and then the outer loops
_LATEST_TALK_US = 15_000
_LONGEST_SILENCE_S = 0.11
_READING_US, _SENDING_US = 2500, 800  # of one message


class Flying(Hardware):
    telemetry: "Telemetry"
    _link: "FieldLink"

    def __init__(
        self, board: "Board", usb: "Port", direct: "Direct", calibration: "Calibration"
    ) -> None:
        Hardware.__init__(self, board, usb)
        self._direct = direct
        self._calibration = calibration
        self._lateness = 0
        self._has_ticked = self.is_late = False

    def wait(self) -> None:
        if self._has_ticked:
            self._has_ticked = False
            self._lateness -= self._lateness >> 7
            if self.spent_us() > self.period_us:
                self._lateness += _LATE_TICK
            self.is_late = self._lateness > _TOO_LATE
        link = self._link
        if not (link.radio and link.radio.parser.has_more):
            Hardware.wait(self)
        link.is_deaf = self.is_resting and self.left_us() < _READING_US

    def spent_us(self) -> int:
        """Since the last tick began, with any message that came with it."""
        spent_us: int = self._ticks_diff(self._ticks_us(), self._link.began_us)
        return spent_us

    def latest_task_us(self) -> int:
        """How far into this tick a slow task may begin."""
        return _LATEST_TASK_US - len(self._link.outbox) * _SENDING_US

    def read(self) -> int:
        """There is no tick in the turn whose message took the board into HIL."""
        due = Hardware.read(self) if self._link.on_reset_frame else NOTHING
        if due:
            self._has_ticked = True
            self._calibration.apply(self.readings)
            self._direct.pilot.poll()
        return due

    def write(self, outputs: "array[float]", armed: bool) -> None:
        """What the tick has to say waits for the next, if this one rests or has run long."""
        self._direct.servos.write(outputs)
        is_held = self.is_resting or self.spent_us() > _LATEST_TALK_US
        link = self._link
        link.is_held = self.telemetry.holds_streams = is_held and link.held_s < _LONGEST_SILENCE_S
