"""An operator's changes to parameters: what became of each, and how to take them back."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum

import numpy as np

from groundstation.client.commanding.requests import ParamWrite
from groundstation.client.protocol.framing import Message, mavlink
from groundstation.client.tracking.vehicle import NOT_STORED, Vehicle

_UNDO_STEPS = 200
_HEARTBEATS_TO_STORE = 2  # a disarmed vehicle has stored a change, or complained, within these


def tidy(value: float) -> float:
    """The shortest decimal that a vehicle holds as this value: 0.1, not 0.10000000149."""
    if abs(value) <= 2**32 and value % 1 == 0:  # it may be an integer, which has all its digits
        return float(value)
    with np.errstate(over="ignore"):
        return float(str(np.float32(value)))


class Status(Enum):
    PENDING = "pending"
    CONFIRMED = "confirmed"
    REFUSED = "refused"
    NOT_STORED = "not stored"
    """In use, but lost at the next restart."""


@dataclass
class Edit:
    name: str
    value: float
    before: float
    status: Status = Status.PENDING
    reason: str = ""


class ParamEdits:
    """It sends only what it is told to. `on_change` hears the name of each edit that moves on."""

    def __init__(
        self, client: Vehicle, on_change: Callable[[str], None] = lambda name: None
    ) -> None:
        self._client = client
        self._on_change = on_change
        self._latest: dict[str, Edit] = {}
        self._history: deque[list[Edit]] = deque(maxlen=_UNDO_STEPS)
        self._unstored: dict[str, int] = {}
        self.originals: dict[str, float] = {}
        """What each parameter was before its first edit here."""

    def value(self, name: str) -> float:
        """The value on its way to the vehicle, or else the one in force."""
        edit = self._latest.get(name)
        is_pending = edit is not None and edit.status == Status.PENDING
        return edit.value if edit and is_pending else tidy(self._client.params[name])

    def edit(self, name: str) -> Edit | None:
        """The last edit of that parameter, unless someone else has changed it since."""
        edit = self._latest.get(name)
        took = edit is not None and edit.status in (Status.CONFIRMED, Status.NOT_STORED)
        return None if edit and took and self.value(name) != tidy(edit.value) else edit

    def set(self, values: Mapping[str, float]) -> list[Edit]:
        """Send those that differ, as one step of undo."""
        edits = self._send(values)
        if edits:
            self._history.append(edits)
        return edits

    def defaults(self) -> dict[str, float]:
        return {name: tidy(value) for name, value in self._client.defaults().items()}

    def differences(self, values: Mapping[str, float]) -> dict[str, float]:
        """Those of the values that the vehicle has, and holds otherwise."""
        known = self._client.params
        return {n: v for n, v in values.items() if n in known and tidy(v) != self.value(n)}

    @property
    def undoable(self) -> dict[str, float]:
        """What `undo` would set. A refused edit changed nothing, so it leaves nothing to undo."""
        while self._history:
            step = self._history[-1]
            if values := {e.name: e.before for e in step if e.status != Status.REFUSED}:
                return values
            self._history.pop()
        return {}

    def undo(self) -> list[Edit]:
        values = self.undoable
        if values:
            self._history.pop()
        return self._send(values)

    def _send(self, values: Mapping[str, float]) -> list[Edit]:
        edits = [Edit(n, v, self.value(n)) for n, v in self.differences(values).items()]
        for edit in edits:
            self._write(edit)
        return edits

    def _write(self, edit: Edit) -> None:
        def on_answer(write: ParamWrite) -> None:
            edit.status = Status.REFUSED if write.error else Status.CONFIRMED
            edit.reason = write.error
            if not write.error:
                self._unstored[edit.name] = _HEARTBEATS_TO_STORE
            self._on_change(edit.name)

        if self._hear not in self._client.listeners:
            self._client.listeners.append(self._hear)
        self.originals.setdefault(edit.name, edit.before)
        self._latest[edit.name] = edit
        self._on_change(edit.name)
        self._client.set_param(edit.name, edit.value).then(on_answer)

    def _hear(self, message: Message) -> None:
        if message.get_msgId() == mavlink.MAVLINK_MSG_ID_HEARTBEAT and not self._client.armed:
            self._unstored = {name: left - 1 for name, left in self._unstored.items() if left}
        elif (
            message.get_msgId() == mavlink.MAVLINK_MSG_ID_STATUSTEXT and NOT_STORED in message.text
        ):
            for name in self._unstored:
                edit = self._latest[name]
                if edit.status == Status.CONFIRMED:
                    edit.status = Status.NOT_STORED
                    edit.reason = f"{message.text}. {name} is in use until the next restart."
                    self._on_change(name)
