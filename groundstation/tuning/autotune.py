"""Automatic tuning of one vehicle, from its start to the user's verdict. It does no I/O.

    tune = Autotune(client)
    while tune.is_busy:
        ...  # serve the link
        tune.poll(now_s)
    tune.accept()  # or tune.discard()

New gains fly on trial, which changes no parameter. The vehicle itself ends the trial when it is
disarmed or loses its link.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from enum import Enum

from firmware.link import wire
from groundstation.client.commanding.client import Client
from groundstation.client.protocol.description import LoopInfo
from groundstation.client.protocol.framing import Message, mavlink
from groundstation.client.tracking.vehicle import SILENT_S
from groundstation.errors import InputError
from groundstation.tuning.design import Aim
from groundstation.tuning.loops import gain_names, inside_out
from groundstation.tuning.pilot import Abandoned, Pilot, Steps
from groundstation.tuning.procedure import Procedure, present_gains
from groundstation.tuning.report import Outcome

LINK_LOST = "the link was lost"

_UNDONE = "Trial gains undone"
_RESTART_S = 2.0  # its clock going back by more than this is no straggling datagram


class State(Enum):
    FLYING = "flying"
    PROPOSED = "proposed"
    """It waits for `accept` or `discard`."""
    WRITING = "writing"
    ACCEPTED = "accepted"
    UNDONE = "undone"


def chosen_loops(client: Client, names: Sequence[str]) -> list[LoopInfo]:
    """In the order of tuning. All of them, if no name is given."""
    loops = client.description.loops
    known = [loop.name for loop in loops]
    if not loops:
        raise InputError("the vehicle describes no control loops")
    for name in names:
        if name not in known:
            raise InputError(f"there is no loop {name!r}; the loops are {', '.join(known)}")
    return [loop for loop in inside_out(loops) if not names or loop.name in names]


class Autotune:
    """Begins at the first `poll`. Raises InputError if it cannot."""

    def __init__(
        self,
        client: Client,
        aim: Aim | None = None,
        names: Sequence[str] = (),
        runway_m: float = 0.0,
        executor: Executor | None = None,
    ) -> None:
        """`runway_m` is how far a vehicle on the ground may roll, to run the loops used there.

        With an `executor` for the arithmetic, `poll` always returns at once.
        """
        self._loops = chosen_loops(client, names)
        if any(n not in client.params for loop in self._loops for n in gain_names(loop).values()):
            raise InputError("the vehicle's parameters have not all been read yet")
        if not client.armed:
            raise InputError("the vehicle is disarmed: tune it in flight, in a mode that holds it")
        self.state = State.FLYING
        self.error = ""
        self.pilot = Pilot(client, runway_m, executor)
        self.procedure = Procedure(client, self.pilot, self._loops, aim or Aim())
        self.reports = self.procedure.reports
        self._client = client
        self._steps = self._fly()
        self._heard_s: float | None = None
        self._interruption = ""
        client.listeners.append(self._hear)

    @property
    def is_busy(self) -> bool:
        return self.state in (State.FLYING, State.WRITING)

    @property
    def outcome(self) -> Outcome:
        return Outcome(list(self.reports.values()), self.error)

    def poll(self, now_s: float) -> None:
        """Call it often, with the time by which the link is judged."""
        if self._heard_s is None:
            self._heard_s = now_s
        if self.state == State.FLYING and (reason := self._trouble(now_s)):
            self.discard(reason)
        if self.is_busy:
            try:
                next(self._steps, None)
            except Abandoned as reason:
                self.discard(self._with_cause(str(reason)))

    def accept(self) -> None:
        """Set the parameters, as an operator would. Poll on until it is no longer busy."""
        if self.state == State.PROPOSED:
            self.state = State.WRITING
            self._steps = self._write()

    def discard(self, reason: str = "") -> None:
        """Stop, and go back to the old gains. The client goes on asking until that is heard."""
        if self.state in (State.ACCEPTED, State.UNDONE):
            return
        if self.state == State.FLYING:
            self._stand_down()
        if self.state == State.WRITING:
            for report in self.reports.values():
                for name, old in zip(report.changes, report.old_gains, strict=False):
                    self._client.set_param(name, old)
        self.state, self.error = State.UNDONE, reason
        self._client.command(wire.CMD_TRY_GAINS, -1)

    def finished_loops(self) -> list[str]:
        """Those whose whole cascade has its verdict."""
        return [
            loop.name
            for loop in self._loops
            if all(self.reports[each.name].result for each in self.procedure.relatives(loop))
        ]

    def _fly(self) -> Steps[None]:
        self._client.command(wire.CMD_TRY_GAINS, -1)  # of an earlier tuning that was cut off
        while not self.pilot.t_s:
            yield
        yield from self.procedure.run()
        self._stand_down()
        self.state = State.PROPOSED
        if not self.outcome.changes:
            self.discard()

    def _write(self) -> Steps[None]:
        writes = [self._client.set_param(*change) for change in self.outcome.changes.items()]
        for write in writes:
            while not write.done:
                yield
            if write.error:
                raise Abandoned(write.error)
        self._client.command(wire.CMD_TRY_GAINS, -1)
        self.state = State.ACCEPTED

    def _stand_down(self) -> None:
        self.pilot.stand_down()
        # A new list, since the client may be walking the old one.
        self._client.listeners = [each for each in self._client.listeners if each != self._hear]

    def _trouble(self, now_s: float) -> str:
        if self._heard_s is not None and now_s - self._heard_s > SILENT_S:
            return LINK_LOST
        if not self._client.armed:
            refusal = self.pilot.refusal
            return (
                f"the vehicle was disarmed ({refusal})" if refusal else "the vehicle was disarmed"
            )
        if self.pilot.is_taken_over:
            return self.pilot.failsafe or "the mode changed"
        return self._interruption

    def _with_cause(self, reason: str) -> str:
        return "; ".join(filter(None, (reason, self.pilot.failsafe)))

    def _hear(self, message: Message) -> None:
        self._heard_s, before_s = None, self.pilot.t_s
        self.pilot.hear(message)
        if self.pilot.t_s < before_s - _RESTART_S:
            self._interruption = "the vehicle restarted"
        elif message.get_msgId() == mavlink.MAVLINK_MSG_ID_STATUSTEXT:
            if message.text.startswith(_UNDONE):
                self._interruption = message.text
        elif message.get_msgId() == mavlink.MAVLINK_MSG_ID_PARAM_VALUE:
            for loop in self._loops:
                if present_gains(loop, self._client) != self.reports[loop.name].old_gains:
                    self._interruption = f"someone changed the gains of {loop.name}"
