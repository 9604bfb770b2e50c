"""The mission and fence on the Plan page, and how it stands to the vehicle's and to its file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from groundstation.client.files.contents import Contents
from groundstation.client.files.items import FRAME_MISSION, Note
from groundstation.client.files.missions import read_contents, write_contents
from groundstation.client.parameters.edits import tidy
from groundstation.client.planning.commands import has_place
from groundstation.client.planning.editor import Plan, PlanEditor
from groundstation.client.protocol.fence import Fence
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.errors import InputError

MAX_ROWS, MAX_FENCE_POINTS = 1000, 500  # more would be too slow to draw


class Draft(PlanEditor):
    """Its mission and its fence each follow the vehicle's, until edited or opened from a file."""

    def __init__(self, on_change: Callable[[], None] = lambda: None) -> None:
        super().__init__(on_change)
        self._aboard = self._saved = self.plan

    @property
    def is_mission_aboard(self) -> bool:
        """Missions with no item but home are all alike."""
        aboard = self._aboard.items
        return len(self.items) == len(aboard) == 1 or _same(self.items, aboard)

    @property
    def is_fence_aboard(self) -> bool:
        return _same(self.fence.items(), self._aboard.fence.items())

    @property
    def is_aboard(self) -> bool:
        return self.is_mission_aboard and self.is_fence_aboard

    @property
    def would_be_lost(self) -> bool:
        items, fence, _ = self._saved
        if self.fence and self.fence != fence and not self.is_fence_aboard:
            return True
        return len(self.items) > 1 and self.items != items and not self.is_mission_aboard

    def hear_vehicle(self, mission: Sequence[MissionItem], fence: Fence) -> None:
        """The vehicle now holds these, with home in row 0."""
        plan, follows_mission, follows_fence = (
            self.plan,
            self.is_mission_aboard,
            self.is_fence_aboard,
        )
        self._aboard = Plan(tuple(mission), fence)
        if follows_mission and not self.is_mission_aboard and len(mission) <= MAX_ROWS:
            plan = plan._replace(items=self._aboard.items)
        if follows_fence and not self.is_fence_aboard and len(fence.items()) <= MAX_FENCE_POINTS:
            plan = plan._replace(fence=fence)
        if plan is not self.plan:
            (self.set_plan if self.can_undo else self.begin_with)(plan)

    def hear_home(self, lat_deg: float, lon_deg: float, alt_m: float) -> None:
        """An empty plan begins at the vehicle's home."""
        if len(self.items) == 1 and not has_place(self.items[0]) and (lat_deg or lon_deg):
            home = replace(self.items[0], lat_deg=lat_deg, lon_deg=lon_deg, alt_m=alt_m)
            self._show(self.plan._replace(items=(home,)))

    def open(self, path: Path, note: Note) -> None:
        contents = read_contents(path, note)
        self.take(contents, str(path))
        self._saved = _with(self._saved, contents)
        if contents.rally:
            note("Its rally points are kept for other autopilots: ours returns home.")

    def take(self, contents: Contents, source: str) -> None:
        """A part that it is silent about stays as it is."""
        sizes = (
            (len(contents.mission or ()), MAX_ROWS, "items"),
            (len((contents.fence or Fence()).items()), MAX_FENCE_POINTS, "points in its fence"),
            (len(contents.rally or ()), MAX_ROWS, "rally points"),
        )
        for count, most, what in sizes:
            if count > most:
                raise InputError(f"{source} has {count} {what}, and a plan holds {most}")
        self.set_plan(_with(self.plan, contents))

    def save(self, path: Path, note: Note) -> None:
        """`note` hears of what the format cannot hold."""
        is_fence_alone = len(self.items) == 1 and self.fence and path.suffix.lower() != ".plan"
        contents = Contents(None if is_fence_alone else self.items, self.fence, self.rally)
        self._saved = _with(self._saved, write_contents(path, contents, note))


def _with(plan: Plan, contents: Contents) -> Plan:
    mission, fence, rally = contents
    return Plan(
        plan.items if mission is None else tuple(mission),
        plan.fence if fence is None else fence,
        plan.rally if rally is None else rally,
    )


def _same(one: Sequence[MissionItem], other: Sequence[MissionItem]) -> bool:
    """As far as the link carries them."""
    pairs = zip(one, other, strict=True)
    return len(one) == len(other) and all(a == b or _carried(a) == _carried(b) for a, b in pairs)


def _carried(item: MissionItem) -> tuple[object, ...]:
    scale = 1 if item.frame == FRAME_MISSION else 1e7
    place = np.nan_to_num([item.lat_deg * scale, item.lon_deg * scale]).round()
    floats = [str(tidy(value) + 0.0) for value in (item.alt_m, *item.params)]  # NaN equals NaN
    return item.command, item.frame, item.autocontinue, *place, *floats
