"""A plan being edited. Every change can be undone, and every jump keeps its target."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from groundstation.client.files.items import checked, home_row
from groundstation.client.planning.commands import (
    JUMP,
    LAND,
    WAYPOINT,
    command_info,
    has_place,
    takes_place,
)
from groundstation.client.protocol.fence import Fence, Position
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import SEA_LEVEL_FRAMES, MissionItem
from groundstation.errors import InputError

Items = tuple[MissionItem, ...]

_UNDO_STEPS = 200


class Plan(NamedTuple):
    items: Items = (home_row(),)
    fence: Fence = Fence()
    rally: tuple[Position, ...] = ()


class PlanEditor:
    """Row 0 is home, and stays. A change that MAVLink could not carry raises InputError."""

    def __init__(self, on_change: Callable[[], None] = lambda: None) -> None:
        self.plan = Plan()
        self.first_height_m = 100.0
        """Of a waypoint that has no neighbour to take its height from."""
        self._on_change = on_change
        self._past: deque[Plan] = deque(maxlen=_UNDO_STEPS)
        self._future: list[Plan] = []
        self._gesture: object = None

    @property
    def items(self) -> Items:
        return self.plan.items

    @property
    def fence(self) -> Fence:
        return self.plan.fence

    @property
    def rally(self) -> tuple[Position, ...]:
        return self.plan.rally

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def undo(self) -> None:
        if self._past:
            self._future.append(self.plan)
            self._show(self._past.pop())

    def redo(self) -> None:
        if self._future:
            self._past.append(self.plan)
            self._show(self._future.pop())

    def load(self, items: Sequence[MissionItem]) -> None:
        """Take a whole mission, with its home row."""
        self._commit(tuple(items))

    def begin_with(self, plan: Plan) -> None:
        """Take a whole plan, with nothing before it to undo."""
        self._past.clear()
        self._future.clear()
        self._show(plan)

    def set_plan(self, plan: Plan, gesture: object = None) -> None:
        """Changes in a row with the same `gesture`, such as one drag, are one step of undo."""
        if plan != self.plan:
            if gesture is None or gesture != self._gesture:
                self._past.append(self.plan)
            self._future.clear()
            self._show(plan, gesture)

    def set_fence(self, fence: Fence, gesture: object = None) -> None:
        self.set_plan(self.plan._replace(fence=fence), gesture)

    def set_rally(self, rally: tuple[Position, ...]) -> None:
        self.set_plan(self.plan._replace(rally=rally))

    def clear(self) -> None:
        self._commit(self.items[:1])

    def change(self, row: int, item: MissionItem, gesture: object = None) -> None:
        self._commit((*self.items[:row], checked(item), *self.items[row + 1 :]), gesture)

    def set_param(self, row: int, slot: int, value: float) -> None:
        item = self.items[row]
        if item.command == JUMP and slot == 0 and value not in range(1, len(self.items)):
            raise InputError(f"a jump goes to an item from 1 to {len(self.items) - 1}")
        self.change(row, _with_param(item, slot, value))

    def set_command(self, row: int, command: int) -> None:
        """The old command's parameters would mean something else, so they start afresh."""
        item = self.items[row]
        if row == 0:
            raise InputError("row 0 is home")
        if command == item.command:
            return
        fresh = replace(item, command=command, params=(0.0, 0.0, 0.0, 0.0))
        for setting in command_info(command).settings:
            fresh = _with_param(fresh, setting.slot, setting.default)
        if takes_place(command) and not takes_place(item.command):
            frame, alt_m = self._level_near(row)
            fresh = replace(fresh, frame=frame, alt_m=alt_m)
        if command == LAND:
            ground_m = self.items[0].alt_m if fresh.frame in SEA_LEVEL_FRAMES else 0.0
            fresh = replace(fresh, alt_m=ground_m)
        self.change(row, fresh)

    def set_frame(self, row: int, frame: int) -> None:
        """Measure the altitude from elsewhere. The item stays as high as it was."""
        item = self.items[row]
        turned = (frame in SEA_LEVEL_FRAMES) - (item.frame in SEA_LEVEL_FRAMES)
        self.change(
            row, replace(item, frame=frame, alt_m=item.alt_m + turned * self.items[0].alt_m)
        )

    def add_waypoint(self, after: int, lat_deg: float, lon_deg: float) -> int:
        """At the height of its neighbours. Returns its row."""
        frame, alt_m = self._level_near(after)
        order: list[int | MissionItem] = list(range(len(self.items)))
        order.insert(after + 1, checked(MissionItem(WAYPOINT, frame, lat_deg, lon_deg, alt_m)))
        self._rearrange(order)
        return after + 1

    def delete(self, rows: Sequence[int]) -> None:
        """A jump to a deleted item goes to the one that followed it."""
        gone = set(rows) - {0}
        self._rearrange([row for row in range(len(self.items)) if row not in gone])

    def move(self, row: int, to: int) -> int:
        """Returns the row where the item then is."""
        if not (0 < row < len(self.items) and 0 < to < len(self.items)):
            return row
        order = list(range(len(self.items)))
        order.insert(to, order.pop(row))
        self._rearrange(order)
        return to

    def _level_near(self, row: int) -> tuple[int, float]:
        for item in (*self.items[row:0:-1], *self.items[row + 1 :]):
            if has_place(item) and item.command != LAND and math.isfinite(item.alt_m):
                return item.frame, item.alt_m
        return mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT, self.first_height_m

    def _rearrange(self, order: Sequence[int | MissionItem]) -> None:
        """`order` holds present rows and new items."""
        new_rows = {old: new for new, old in enumerate(order) if isinstance(old, int)}
        items = [self.items[entry] if isinstance(entry, int) else entry for entry in order]
        for row, item in enumerate(items):
            if item.command == JUMP and 0 <= item.params[0] < len(self.items):
                onwards = range(int(item.params[0]), len(self.items))
                target = next((new_rows[old] for old in onwards if old in new_rows), len(items) - 1)
                items[row] = _with_param(item, 0, target)
        self._commit(tuple(items))

    def _commit(self, items: Items, gesture: object = None) -> None:
        self.set_plan(self.plan._replace(items=items), gesture)

    def _show(self, plan: Plan, gesture: object = None) -> None:
        self.plan = plan
        self._gesture = gesture
        self._on_change()


def _with_param(item: MissionItem, slot: int, value: float) -> MissionItem:
    a, b, c, d = (float(value) if at == slot else old for at, old in enumerate(item.params))
    return replace(item, params=(a, b, c, d))
