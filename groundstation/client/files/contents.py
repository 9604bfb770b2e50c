"""What a mission, fence or rally file holds."""

from collections.abc import Sequence
from typing import NamedTuple

from groundstation.client.protocol.fence import Fence, Position
from groundstation.client.protocol.mission_item import MissionItem


class Contents(NamedTuple):
    """A part is None if the file is silent about it. A mission has home in row 0."""

    mission: Sequence[MissionItem] | None = None
    fence: Fence | None = None
    rally: tuple[Position, ...] | None = None

    def summary(self) -> str:
        parts = [f"home and {len(self.mission) - 1} mission items"] if self.mission else []
        if self.fence:
            parts.append(f"a fence of {_counted(len(self.fence.shapes), 'shape')}")
        if self.rally:
            parts.append(_counted(len(self.rally), "rally point"))
        return ", ".join(parts) or "nothing"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
