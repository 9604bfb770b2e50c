"""Injects a test signal into one loop, and ends it if the flight leaves safe limits.

A step or a doublet moves the loop's target, which is held meanwhile so that outer loops do not
fight it. A chirp is added to the loop's output, where it measures the margins of the whole loop.

It also lets loops fly on trial gains. Those never reach the parameters, so nothing can store them.
"""

from math import exp, log, pi, sin

from firmware.control.pid import Injection, Pid
from firmware.link import mavlink as mav
from firmware.link import wire
from firmware.records import Refused
from firmware.supervisor import LINK_LOST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from firmware.supervisor import Supervisor
    from firmware.vehicles.interface import Vehicle

LEAD_S = 0.5  # quiet before the signal, as a baseline
TAIL = 0.1  # quiet after a chirp or a doublet, as a share of its length
_FADE = 0.05  # a chirp's rise and fall, likewise
LONGEST_S = 300
_HIGHEST_HZ = 100
_MOST_CYCLES_A_TICK = 0.42  # a chirp falls silent above this, before it aliases
_LARGEST_GAIN = 1e6
OUTPUT_SHARE = 0.15  # of the output's range, at most


class Tuner:
    def __init__(self, vehicle: "Vehicle", say: "Callable[[int, str], None]") -> None:
        self._vehicle = vehicle
        self._say = say
        self.watched: "Pid | None" = None  # telemetry sends this loop on every tick
        self.shape = wire.EXCITE_STOP
        self.signal = 0.0
        self.trying = False  # some loop flies on trial gains
        self._asked: "tuple[float, ...]" = ()

    def watch(self, loop_id: int) -> None:
        """Watch a loop, or none for a negative id."""
        chosen = self._loop(loop_id) if loop_id >= 0 else None
        if chosen is not self.watched:
            self.stop("another loop was chosen")
        self.watched = chosen

    def try_gains(self, loop_id: int, gains: "tuple[float, ...]") -> None:
        """Fly a loop on this P, I and D. A negative id ends the trial of every loop."""
        if loop_id < 0:
            self._end_trial()
            return
        if not all(0 <= gain <= _LARGEST_GAIN for gain in gains):
            raise Refused("No trial: gains must be 0 to %g" % _LARGEST_GAIN)
        self._loop(loop_id).try_gains(gains)
        self.trying = True

    def guard_trial(self, supervisor: "Supervisor") -> None:
        """A trial lasts only as long as the flight, and the link to whoever could end it."""
        if supervisor.troubles & LINK_LOST or not supervisor.armed:
            reason = "the link was lost" if supervisor.armed else "disarmed"
            self._end_trial()
            self.stop(reason)
            self._say(mav.SEVERITY_NOTICE, "Trial gains undone: " + reason)

    def start(
        self, shape: int, amplitude: float, duration_s: float, start_hz: float, end_hz: float
    ) -> None:
        """Excite the watched loop. A command sent again for a lost answer does not restart it."""
        loop = self.watched
        asked = (shape, amplitude, duration_s, start_hz, end_hz)
        if self.shape and asked == self._asked:
            return
        if not loop or not loop.active:
            raise Refused("No test: the loop is not in use")
        if not wire.EXCITE_STEP <= shape <= wire.EXCITE_CHIRP:
            raise Refused("No test: unknown shape")
        chirp = shape == wire.EXCITE_CHIRP
        most = (loop.high - loop.low) * OUTPUT_SHARE if chirp else loop.largest_step
        if not 0 < abs(amplitude) <= most * 1.001:  # the limit as it is printed, in any float
            raise Refused("No test: amplitude must be up to %.3g" % most)
        if not 0 < duration_s <= LONGEST_S:
            raise Refused("No test: length must be up to %d s" % LONGEST_S)
        if chirp and not 0.001 <= start_hz < end_hz <= _HIGHEST_HZ:
            raise Refused("No test: band must rise, up to %d Hz" % _HIGHEST_HZ)
        hazard = self._vehicle.test_hazard()
        if hazard:
            raise Refused("No test: " + hazard)
        if self.shape not in (wire.EXCITE_STEP, wire.EXCITE_DOUBLET):  # else it is held already
            self._held_target = loop.target
        self.stop("a new one begins")
        self._asked = asked
        self.shape = shape
        self._amplitude = amplitude
        self._duration_s = duration_s
        self._start_hz = start_hz
        self._growth = log(end_hz / start_hz) if chirp else 0.0
        self._mode = self._vehicle.mode
        self._time_s = -LEAD_S

    def stop(self, reason: str) -> None:
        if self.shape and self.watched:
            self.watched.injection = None
            self.watched.smooth_next()
            self.shape = wire.EXCITE_STOP
            self.signal = 0.0
            if reason:
                self._say(mav.SEVERITY_WARNING, "Test ended: " + reason)
            else:
                self._say(mav.SEVERITY_INFO, "Test complete")

    def update(self, dt: float) -> None:
        loop = self.watched
        if not self.shape or not loop:
            return
        self._time_s += dt
        progress = self._time_s / self._duration_s
        hazard = self._vehicle.test_hazard()
        if hazard:
            self.stop(hazard)
        elif self._vehicle.mode != self._mode or not loop.active:
            self.stop("the mode changed")
        elif progress >= (1 if self.shape == wire.EXCITE_STEP else 1 + TAIL):
            self.stop("")
        else:
            self.signal = self._amplitude * self._wave(progress, dt) if 0 <= progress < 1 else 0.0
            if self.shape == wire.EXCITE_CHIRP:
                loop.injection = Injection(None, self.signal)
            else:
                loop.injection = Injection(self._held_target + self.signal)

    def _loop(self, loop_id: int) -> "Pid":
        for loop in self._vehicle.loops:
            if loop.id == loop_id:
                return loop
        raise Refused("No loop %d" % loop_id)

    def _end_trial(self) -> None:
        self.trying = False
        for loop in self._vehicle.loops:
            loop.try_gains(())

    def _wave(self, progress: float, dt: float) -> float:
        if self.shape == wire.EXCITE_STEP:
            return 1.0
        if self.shape == wire.EXCITE_DOUBLET:
            return 1.0 if progress < 0.5 else -1.0
        now_hz = self._start_hz * exp(self._growth * progress)
        if now_hz * dt > _MOST_CYCLES_A_TICK:
            return 0.0
        cycles = (now_hz - self._start_hz) * self._duration_s / self._growth
        return sin(2 * pi * cycles) * min(1.0, min(progress, 1 - progress) / _FADE)
