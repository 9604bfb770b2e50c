"""What all the aircraft of a flight share: the clock, the weather, the log and the ground link."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from groundstation.client.files.tlog import TlogWriter
from hil.ground_link import GroundLink
from hil.pace import Pace
from hil.router import Router
from hil.weather import Weather

if TYPE_CHECKING:
    from hil.rig import Rig

MEETING_US = 100_000
"""How often several aircraft are judged together: their gaps, and whether the flight is over."""

_WIND_CHANGE_MPS2 = 0.25  # a step would look to the firmware just like a failing pitot
_TRUTH_EVERY_US = 40_000
_PAUSED_POLL_S = 0.01


class World:
    """`tick` is the whole loop."""

    def __init__(
        self,
        weather: Weather,
        log: TlogWriter | None,
        router: Router | None,
        speed: float,
        free_clock: bool,
        operator_loss: float,
        seed: int,
        tick_us: int,
    ) -> None:
        self.rigs: list[Rig] = []
        self.weather = self._blowing = weather
        """Set it to change it. The wind takes about two seconds a knot to follow."""
        self.log = log
        self.record: Callable[[int, bytes], None] = (
            log.write if log else lambda time_us, frame: None
        )
        self.pace = Pace(speed)
        self.paused = False
        self.free_clock = free_clock
        self.tick_us = tick_us
        self.tick_s = tick_us / 1e6
        self.time_us = 0
        self.t_s = 0.0
        self.ground = GroundLink(self, router, operator_loss, seed)
        self._router = router

    @property
    def is_undisturbed(self) -> bool:
        """Whether nothing keeps to the wall clock, and the weather is not changing."""
        is_free = not (self._router or self.pace.speed or self.free_clock or self.paused)
        return is_free and self._blowing is self.weather

    def set_time(self, time_us: int) -> None:
        self.time_us, self.t_s = time_us, time_us / 1e6

    def is_due(self, every_us: int) -> bool:
        """Whether this is the first tick of such a period."""
        return self.time_us % every_us < self.tick_us

    def tick(self, rigs: "Sequence[Rig]" = ()) -> None:
        """Advance each plant on its last outputs, and get each firmware's answer to the result.

        Given `rigs`, it is only theirs.
        """
        rigs, pace = rigs or self.rigs, self.pace
        if self._router:
            self.ground.serve()
            self.ground.repeat_heartbeat()
        if pace.speed:
            pace.begin_tick(self.tick_s)
        if self._blowing is not self.weather:
            self._blowing = self._blowing.towards(self.weather, _WIND_CHANGE_MPS2 * self.tick_s)
            for rig in rigs:
                rig.plant.set_weather(self._blowing)
        self.set_time(self.time_us + self.tick_us)
        # In rounds, so that boards work at once.
        for rig in rigs:
            rig.advance()
        for rig in rigs:
            rig.ask()
        publishes = (self.log or self._router) and self.is_due(_TRUTH_EVERY_US)
        for rig in rigs:
            rig.listen(pace.due if self.free_clock else None)
            if publishes:
                rig.publish_truth()
        if self._router:
            self._router.flush()
        if pace.speed:
            pace.wait()

    def idle(self) -> None:
        """While paused: let ground stations and the firmware talk, for a moment."""
        began = time.perf_counter()
        self.ground.serve()
        for rig in self.rigs:
            rig.relay(_PAUSED_POLL_S / len(self.rigs))
        if self._router:
            self._router.flush()
        time.sleep(max(began + _PAUSED_POLL_S - time.perf_counter(), 0.0))
