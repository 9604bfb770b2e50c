"""Holds simulated time to a multiple of the wall clock."""

import time

from hil.scenario.options import SLOWEST

_CATCH_UP_S = 0.1  # further behind than this, the lost time is written off


class Pace:
    def __init__(self, speed: float) -> None:
        """A speed of 1 is real time, and 0 is as fast as it goes."""
        self.set_speed(speed)

    def set_speed(self, speed: float) -> None:
        self.speed = max(speed, SLOWEST) if speed else 0.0
        self.due = time.perf_counter()
        """When the present tick should end."""

    def begin_tick(self, dt: float) -> None:
        self.due = max(self.due, time.perf_counter() - _CATCH_UP_S) + dt / self.speed

    def wait(self) -> None:
        time.sleep(max(self.due - time.perf_counter(), 0.0))
