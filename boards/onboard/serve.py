"""The serving loop: it passes bytes and time to the firmware, and measures its ticks."""

from time import ticks_diff, ticks_ms, ticks_us

from boards.onboard import watch as patterns
from boards.onboard.housekeeping import Housekeeping
from boards.onboard.line import Line
from boards.onboard.watch import Watch
from firmware.autopilot import Autopilot
from firmware.link import mavlink as mav

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.vehicles.interface import Vehicle

_IDLE_MS = 25
_STALLED_MS = 1000


class Server:
    def __init__(
        self, vehicle_class: "type[Vehicle]", folder: str, line: Line, watch: Watch
    ) -> None:
        self.autopilot = Autopilot(vehicle_class, folder, self._write)
        self._housekeeping = Housekeeping(self.autopilot.load)
        self._flown: object = None
        self._line = line
        self._watch = watch
        self._answered = False
        self._tick_us = self._reading_us = 0
        self._idled_ms = ticks_ms()

    def run(self) -> None:
        """Serve until a tool asks for the prompt."""
        line, watch = self._line, self._watch
        line.drain()
        while True:
            watch.beats = 0
            if line.ready(_IDLE_MS) and not self._receive():
                return
            if self._answered:
                self._after_answer()
            if ticks_diff(ticks_ms(), self._idled_ms) >= _IDLE_MS:
                self._idle()

    def make_safe(self, reason: str) -> None:
        """After a crash: send the safe outputs, and tell any ground station."""
        autopilot, link = self.autopilot, self.autopilot.link
        autopilot.supervisor.armed = False
        link.outbox = []
        link.before_tick = []
        link.send(mav.HIL_ACTUATOR_CONTROLS, 0, 0, bytes(autopilot.supervisor.gate()), 0)
        link.say(mav.SEVERITY_CRITICAL, reason)
        link.idle(0.0)

    def _write(self, data: bytes) -> None:
        self._line.write(data)
        self._answered = True

    def _receive(self) -> bool:
        """Pass on what has come. False if it was a request for the prompt."""
        began_us = ticks_us()
        data = self._read()
        if not data:
            return False
        read_us = ticks_us()
        self.autopilot.link.receive(data)
        self._tick_us += ticks_diff(ticks_us(), read_us)
        self._reading_us += ticks_diff(read_us, began_us)
        return True

    def _read(self) -> "bytes | None":
        line, watch, parser = self._line, self._watch, self.autopilot.link.parser
        watch.reading = True
        disarmed = not self.autopilot.supervisor.armed
        data = line.read_more(parser.wanted) if parser.rest else line.read_next(disarmed)
        watch.end_reading()
        return data

    def _after_answer(self) -> None:
        """The answer is out and the next batch is a tick away."""
        autopilot, link = self.autopilot, self.autopilot.link
        if autopilot.vehicle is not self._flown:  # a reset builds a new one
            self._flown = autopilot.vehicle
            self._housekeeping.begin_flight()
        else:
            resting = autopilot.supervisor.state.resting
            self._housekeeping.after_answer(self._tick_us, self._reading_us, bool(link.dt), resting)
        if link.dt:
            link.dt = 0.0
            self._idled_ms = ticks_ms()
        self._watch.pattern = patterns.ARMED if autopilot.supervisor.armed else patterns.READY
        self._answered = False
        self._tick_us = self._reading_us = 0

    def _idle(self) -> None:
        link = self.autopilot.link
        if link.parser.rest and self._line.silent_ms() >= _STALLED_MS:
            link.receive(bytes(link.parser.wanted))
        now_ms = ticks_ms()
        link.idle(ticks_diff(now_ms, self._idled_ms) / 1000)
        self._idled_ms = now_ms
