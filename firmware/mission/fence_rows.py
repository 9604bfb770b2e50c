"""A fence as it is sent and stored. Every vehicle has these rows, also one that cannot obey."""

from firmware.mission.item import ITEM_SIZE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
STEP_MS = 20


class FenceRows:
    current = -1

    def __init__(self) -> None:
        self.keeper: "Any" = None  # the `Fence` that obeys them
        self.unsaved: "bytes | None" = None
        self.revision = 0
        self.replace(b"", False)

    def replace(self, data: bytes, keep: bool) -> None:
        self.data = data
        self.count = len(data) // ITEM_SIZE
        if keep:
            self.unsaved = data
        self.revision += 1
        if self.keeper:
            self.keeper.begin(data)
