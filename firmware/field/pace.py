"""The schedule of a board on its own clock, whose slow tasks wait when a tick has no time.

A small heap lasts only a few ticks, and its collection needs half of one. So the collector may ask
for a resting tick, which reads the IMU and the sticks, flies, moves the servos, and does no more.
"""

from firmware.schedule import CLOCK_MASK, Schedule
from firmware.speed import fixed_point, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.autopilot import Autopilot
    from firmware.field.io import Flying
    from firmware.schedule import Table

_OVERDUE_US = 120_000  # such a task runs whatever the time, so that too slow a board shows as late


class PacedSchedule(Schedule):
    """Tasks run in the order in which they fell due."""

    defers = True

    def __init__(self, io: "Flying", autopilot: "Autopilot") -> None:
        Schedule.__init__(self)
        self._io, self._autopilot = io, autopilot

    def adopt(self, table: "Table", period_us: int) -> None:
        """No wiring has a rangefinder, and here the collector asks for its own ticks."""
        autopilot: "Any" = self._autopilot
        needless = autopilot.estimator.use_rangefinder, autopilot.leave_for_collection
        table = tuple([row for row in table if row[0] not in needless])
        Schedule.adopt(self, table, period_us)
        self._is_new = True  # the rest of this tick goes to taking in the parameters
        self._waiting = [row for row in self._waiting if row < len(table)]

    def run(self, elapsed_us: int) -> None:
        Schedule.run(self, elapsed_us)
        if elapsed_us and not self._io.is_resting:
            self._run_waiting(0 if self._is_new else self._io.latest_task_us())
            self._is_new = False

    @fixed_point
    def _run_waiting(self, latest_us: int) -> None:
        waiting, spent_us, now_us = self._waiting, self._io.spent_us, int(self._now_us)
        ran_us, every_us = ptr32(self._ran_us), ptr32(self._every_us)
        while waiting:
            row = int(waiting[0])
            since_us = now_us - ran_us[row] & CLOCK_MASK
            if int(spent_us()) > latest_us and since_us < every_us[row] + _OVERDUE_US:
                break
            ran_us[row] = now_us
            self._tasks[waiting.pop(0)](float(since_us) * 1e-6)
