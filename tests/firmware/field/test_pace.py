"""The schedule whose tasks wait when a tick has no time."""

from types import SimpleNamespace

from firmware.field.pace import PacedSchedule

PERIOD_US = 20_000


class Ticks:
    """Stands for the `Io`. Each task takes 4 ms."""

    def __init__(self, *rows):
        self.is_resting, self._spent_us, self._ran = False, 0, []
        ranging, marking = self._task("rangefinder"), self._task("light tick")
        estimator = SimpleNamespace(use_rangefinder=ranging)
        autopilot = SimpleNamespace(estimator=estimator, leave_for_collection=marking)
        self.schedule = PacedSchedule(self, autopilot)
        self.table = tuple((self._task(name), every_ms, 0) for name, every_ms in rows)
        self.table += ((ranging, 20, 0), (marking, 20, 0))  # which never run
        self.schedule.adopt(self.table, PERIOD_US)

    def latest_task_us(self):
        return 7000

    def spent_us(self):
        return self._spent_us

    def tick(self, is_resting=False, spent_us=2000):
        """Each task that ran, with the milliseconds that it was given."""
        self.is_resting, self._spent_us, self._ran = is_resting, spent_us, []
        self.schedule.run(PERIOD_US)
        return self._ran

    def _task(self, name):
        def run(dt):
            self._spent_us += 4000
            self._ran.append((name, round(dt * 1000)))

        return run


def test_a_resting_tick_leaves_its_tasks_to_the_next():
    ticks = Ticks(("a", 40))
    ran = [ticks.tick(is_resting=tick == 1) for tick in range(4)]
    assert ran == [[], [], [("a", 60)], [("a", 20)]]


def test_a_task_that_finds_no_time_goes_first_in_the_next_tick_even_under_a_new_table():
    ticks = Ticks(("a", 20), ("b", 20), ("c", 20))
    ticks.tick()
    assert ticks.tick() == [("a", 40), ("b", 40)]
    ticks.schedule.adopt(ticks.table, PERIOD_US)
    assert ticks.tick() == []  # it has the parameters to take in
    assert ticks.tick() == [("c", 80), ("a", 40)]


def test_on_too_slow_a_board_every_task_still_runs():
    ticks = Ticks(("a", 20), ("b", 20))
    ran = [ticks.tick(spent_us=9000) for _ in range(7)]
    assert ran == [[]] * 6 + [[("a", 140), ("b", 140)]]
