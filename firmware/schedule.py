"""The scheduler. Each vehicle has one table, which says how often its slower tasks run, and when.

A row is `(task, every_ms, at_ms)`. The task runs in the first tick at or after each of its times,
and is given the seconds since its last run. The offsets spread the work over the ticks. Rows run
in the table's order, after the estimator's share of every tick and before the vehicle's.
"""

from array import array

from firmware.speed import fixed_point, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Task = Callable[[float], None]
    Table = tuple[tuple[Task, float, float], ...]

CLOCK_MASK = (1 << 29) - 1  # a board's larger integers take heap
_WRAP_US = 600_000_000


class Schedule:
    """Its times count whole periods, so a tick that comes early or late has the same tasks."""

    defers = False  # then a due row does not run, but joins `_waiting`

    def __init__(self) -> None:
        self.period_us = self._planned_us = self._now_us = 0
        self._ran_us = array("i")
        self._waiting: "list[int]" = []

    def adopt(self, table: "Table", period_us: int) -> None:
        """A later table must have the same tasks in the same order, but for its last rows."""
        self.period_us = period_us
        self._tasks = [row[0] for row in table]
        self._every_us, self._due_us = array("i"), array("i")
        self._ran_us = (self._ran_us + array("i", [self._now_us] * len(table)))[: len(table)]
        for _, every_ms, at_ms in table:
            every_us, planned_us = round(every_ms * 1000), self._planned_us
            self._every_us.append(every_us)
            self._due_us.append(planned_us + 1 + (round(at_ms * 1000) - planned_us - 1) % every_us)

    @fixed_point
    def run(self, elapsed_us: int) -> None:
        """If ticks were missed, each of their tasks runs once now."""
        if not elapsed_us:
            return
        period_us = int(self.period_us)
        step_us = (elapsed_us + (period_us >> 1)) // period_us * period_us
        self._planned_us = planned_us = int(self._planned_us) + (step_us or period_us)
        self._now_us = now_us = int(self._now_us) + elapsed_us & CLOCK_MASK
        due_us, every_us, ran_us = ptr32(self._due_us), ptr32(self._every_us), ptr32(self._ran_us)
        defers, waiting = self.defers, self._waiting
        for row in range(int(len(self._tasks))):  # noqa: RUF046
            if due_us[row] <= planned_us:
                while due_us[row] <= planned_us:
                    due_us[row] += every_us[row]
                if not defers:
                    since_us = now_us - ran_us[row] & CLOCK_MASK
                    ran_us[row] = now_us
                    self._tasks[row](float(since_us) * 1e-6)
                elif not waiting.count(row):
                    waiting.append(row)
        if planned_us >= _WRAP_US:
            self._wrap()

    def _wrap(self) -> None:
        self._planned_us -= _WRAP_US
        for row in range(len(self._due_us)):
            self._due_us[row] -= _WRAP_US
