"""The mission on the Plan page, and how it stands to the vehicle's and to its file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from groundstation.client.files.items import FRAME_MISSION, Note
from groundstation.client.files.missions import read_mission, write_mission
from groundstation.client.parameters.edits import tidy
from groundstation.client.planning.commands import has_place
from groundstation.client.planning.editor import Items, PlanEditor
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.errors import InputError

MAX_ROWS = 1000  # more would be too slow to draw


class Draft(PlanEditor):
    """It shows the vehicle's mission, and follows it until it is edited or a file is opened."""

    def __init__(self, on_change: Callable[[], None] = lambda: None) -> None:
        super().__init__(on_change)
        self._aboard: Items = self.items
        self._saved: Items = self.items

    @property
    def is_aboard(self) -> bool:
        return _same(self.items, self._aboard)

    @property
    def would_be_lost(self) -> bool:
        return len(self.items) > 1 and self.items != self._saved and not self.is_aboard

    def hear_mission(self, mission: Sequence[MissionItem]) -> None:
        """The vehicle now holds this, with home in row 0."""
        follows, self._aboard = self.is_aboard, tuple(mission)
        if follows and not self.is_aboard and len(self._aboard) <= MAX_ROWS:
            (self.load if self.can_undo else self.begin_with)(self._aboard)

    def hear_home(self, lat_deg: float, lon_deg: float, alt_m: float) -> None:
        """An empty plan begins at the vehicle's home."""
        if len(self.items) == 1 and not has_place(self.items[0]) and (lat_deg or lon_deg):
            self._show((replace(self.items[0], lat_deg=lat_deg, lon_deg=lon_deg, alt_m=alt_m),))

    def open(self, path: Path, note: Note) -> None:
        self.take(read_mission(path, note), str(path))
        self._saved = self.items

    def take(self, items: Sequence[MissionItem], source: str) -> None:
        if len(items) > MAX_ROWS:
            raise InputError(f"{source} has {len(items)} items, and a plan holds {MAX_ROWS}")
        self.load(items)

    def save(self, path: Path) -> None:
        write_mission(path, self.items)
        self._saved = self.items


def _same(one: Items, other: Items) -> bool:
    """As far as the link carries them. Missions with no item but home are all alike."""
    if len(one) != len(other) or len(one) == 1:
        return len(one) == len(other)
    return all(a is b or _carried(a) == _carried(b) for a, b in zip(one, other, strict=True))


def _carried(item: MissionItem) -> tuple[object, ...]:
    scale = 1 if item.frame == FRAME_MISSION else 1e7
    place = np.nan_to_num([item.lat_deg * scale, item.lon_deg * scale]).round()
    floats = [str(tidy(value) + 0.0) for value in (item.alt_m, *item.params)]  # NaN equals NaN
    return item.command, item.frame, item.autocontinue, *place, *floats
