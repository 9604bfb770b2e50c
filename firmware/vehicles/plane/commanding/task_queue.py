"""The task that flies now, and those that wait for it. A recovery goes before them all."""

from firmware.geo import Line, Place
from firmware.records import State
from firmware.vehicles.plane.tasks.climb_out import TAKEOFF_CLIMB, ClimbOut
from firmware.vehicles.plane.tasks.landing import Landing
from firmware.vehicles.plane.tasks.piloted import Piloted
from firmware.vehicles.plane.tasks.recovery import RECOVER, Recovery, is_upset
from firmware.vehicles.plane.tasks.takeoff import Takeoff
from firmware.vehicles.plane.tasks.task import Controls, Task


class TaskQueue:
    def __init__(self, controls: Controls, state: State) -> None:
        self._controls = controls
        self._state = state
        self.task: "Task | None" = None  # None while disarmed
        self.waiting: "tuple[Task, ...]" = ()
        self.recovery: "Recovery | None" = None
        self._from_a_pilot = False  # the task has yet to fly its first tick after one

    def recover(self, task: Task, dt: float) -> bool:
        """Fly this tick in the task's place, if the aircraft is upset. True if so."""
        state, controls = self._state, self._controls
        if not self.recovery:
            if isinstance(task, Piloted) or not is_upset(state, controls, self._from_a_pilot):
                self._from_a_pilot = False
                return False
            self.recovery = Recovery(controls, state)
        if self.recovery.update(state, dt) == RECOVER:
            return True
        if self._from_a_pilot:
            task.begin_here(state)
        self.recovery, self._from_a_pilot = None, False
        controls.cascade.let_go()
        return False

    def fly(self, task: "Task | None", *waiting: Task) -> None:
        """Change at once."""
        if isinstance(self.task, Piloted):
            self._from_a_pilot = True
            self._controls.cascade.let_go()
        if self.recovery and (not task or isinstance(task, Piloted)):
            self.recovery = None
            self._controls.cascade.let_go()
        self.task = task
        self.waiting = waiting
        self._controls.cascade.smooth_next()

    def hand_over(self, first: Task, *rest: Task) -> None:
        """Change to tasks that may turn: close to the ground, only after climbing away from it."""
        present = self.task
        climb_out = self._climb_out()
        if not (climb_out and climb_out.is_low(self._state)):
            self.fly(first, *rest)
            return
        if isinstance(present, Landing):
            present.go_around("the mode changed")
        first.keep_above(climb_out.altitude_m)
        self.fly(climb_out if isinstance(present, Piloted) else present, first, *rest)

    def _climb_out(self) -> "ClimbOut | None":
        """How the present task would climb away, if it is one that goes near the ground."""
        present, state = self.task, self._state
        if isinstance(present, (Takeoff, Landing)):
            return present.climb_out
        if isinstance(present, Piloted) and state.home:
            ground_m = state.home.altitude_m if state.ground_m is None else state.ground_m
            ahead = Line(Place(state.lat, state.lon, ground_m), state.course)
            return ClimbOut(self._controls, TAKEOFF_CLIMB, ahead, 0.0)
        return present if isinstance(present, ClimbOut) else None
