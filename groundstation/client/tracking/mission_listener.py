"""A vehicle's mission, put together from whichever transfers pass on the link or lie in a log."""

from groundstation.client.commanding.transfers import item_from
from groundstation.client.protocol.framing import Message, mavlink
from groundstation.client.protocol.mission_item import MissionItem

MISSION_MESSAGES = frozenset(
    {
        mavlink.MAVLINK_MSG_ID_MISSION_ACK,
        mavlink.MAVLINK_MSG_ID_MISSION_COUNT,
        mavlink.MAVLINK_MSG_ID_MISSION_ITEM,
        mavlink.MAVLINK_MSG_ID_MISSION_ITEM_INT,
    }
)


class MissionListener:
    """The items that have passed in one direction."""

    def __init__(self) -> None:
        self._count: int | None = None
        self._items: dict[int, MissionItem] = {}

    def hear(self, message: Message) -> None:
        kind = message.get_msgId()
        if kind == mavlink.MAVLINK_MSG_ID_MISSION_COUNT:
            if message.count != self._count or len(self._items) == self._count:
                self._count, self._items = message.count, {}
        elif kind != mavlink.MAVLINK_MSG_ID_MISSION_ACK and message.seq < (self._count or 0):
            self._items[message.seq] = item_from(message)

    def take(self) -> list[MissionItem] | None:
        """The mission, once, if all of it has passed."""
        if len(self._items) != self._count:
            return None
        items, self._count, self._items = self._items, None, {}
        return [items[row] for row in range(len(items))]
