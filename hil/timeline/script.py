"""Plays one aircraft's timeline: the operator's commands, the weather and the faults."""

from collections import deque
from collections.abc import Mapping

from groundstation.client.commanding.requests import Request
from hil.judging.signals import Probe, condition
from hil.rig.aircraft import RiggedAircraft
from hil.scenario.scenario import Step
from hil.timeline.actions import Action
from hil.timeline.laps import Laps

ARMING_PATIENCE_S = 60
"""An operator waits so long for the vehicle's checks, and then asks and hears why not."""


class Script:
    def __init__(
        self,
        rigged: RiggedAircraft,
        actions: Mapping[str, Action],
        signals: Mapping[str, Probe],
        labels: set[str],
    ) -> None:
        plan = rigged.plan
        steps = plan.part.timeline if plan.options.scripted else []
        faults = plan.options.fail
        self._rigged = rigged
        self._actions = actions
        self._client = rigged.vehicle
        self._laps_wanted = plan.part.land_after_laps * plan.options.scripted
        self._laps = Laps(plan.mission, rigged.vehicle)
        self._laps_due_s = 0.0
        self._steps = deque((s, condition(s.when, signals) if s.when else None) for s in steps)
        changes = [(fault.start_s, fault.what, True) for fault in faults]
        changes += [(f.start_s + f.duration_s, f.what, False) for f in faults if f.duration_s]
        self._fault_changes = deque(sorted(changes))
        self._last_step_s = 0.0
        self._asked: tuple[Step, Request] | None = None
        self.labels = labels
        """The moments that have passed, for any aircraft."""
        self.surprise = ""
        """Set when the vehicle refuses a step, or accepts one that it should refuse."""

    @property
    def steps_left(self) -> int:
        return len(self._steps) + bool(self._asked)

    @property
    def faults_left(self) -> int:
        return sum(failed for _, _, failed in self._fault_changes)

    def goes_on_at_rest(self) -> bool:
        """Whether the next step can still happen with the aircraft standing where it is."""
        holds = self._steps[0][1] if self._steps and not self._asked else None
        return not holds or holds(self._rigged)

    def update(self, t_s: float) -> None:
        while self._fault_changes and self._fault_changes[0][0] <= t_s:
            _, what, failed = self._fault_changes.popleft()
            (self._rigged.fail if failed else self._rigged.repair)(what)
        if self._laps_wanted and t_s >= self._laps_due_s:
            self._laps_due_s += 1
            self._count_laps()
        while (self._asked or self._steps) and self._is_answered() and self._is_due(t_s):
            step, _ = self._steps.popleft()
            self._last_step_s = t_s
            if step.label:
                self.labels.add(step.label)
            request = self._actions[step.do].act(self._rigged, step)
            self._asked = (step, request) if request else None

    def _is_due(self, t_s: float) -> bool:
        if not self._steps:
            return False
        step, holds = self._steps[0]
        if t_s < step.at_s or t_s < self._last_step_s + step.after_s:
            return False
        if (step.after and step.after not in self.labels) or (holds and not holds(self._rigged)):
            return False
        is_patient = t_s - self._last_step_s <= ARMING_PATIENCE_S
        return step.do != "arm" or step.refused or self._client.may_arm or not is_patient

    def _count_laps(self) -> None:
        if self._laps.count(self._rigged.truth) >= self._laps_wanted:
            self._laps_wanted = 0
            self._client.start_landing_sequence()

    def _is_answered(self) -> bool:
        if self._asked and self._asked[1].done:
            step, request = self._asked
            if request.timed_out or bool(request.error) != step.refused:
                self.surprise = request.error or f"{request.what} should have been refused"
                return False
            self._asked = None
        return not self._asked
