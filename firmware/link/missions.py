"""The mission protocol. An upload replaces the mission only when its last item has come."""

from struct import pack_into, unpack_from

from firmware.link import mavlink as mav
from firmware.link import wire
from firmware.link.link import Link
from firmware.mission.item import Item, is_global
from firmware.mission.rows import ITEM_LAYOUT, ITEM_SIZE, Mission
from firmware.records import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.link.framing import Fields
    from firmware.vehicles.interface import Vehicle

_REMIND_S = 0.25
_REMINDERS = 40  # then the upload waits in silence, since a fast simulation outruns its operator
_FIRST_REMINDERS = 6  # a later one could be taken for the answer to another upload's count
_GUIDED = 2  # in an item's `current`: fly there now


def degrees_e7(degrees: float) -> int:
    """For the messages that carry a position as floats. NaN means that there is none."""
    return round(degrees * 1e7) if abs(degrees) <= 200 else 0


class MissionProtocol:
    def __init__(self, link: Link, mission: Mission, vehicle: "Vehicle") -> None:
        self._link = link
        self._mission = mission
        self._vehicle = vehicle
        self._upload: "bytearray | None" = None
        self._uploader = self._wanted = self._total = self._reminders = self._verdict = 0
        self._waited_s = 0.0
        handlers = link.handlers
        handlers[mav.MISSION_REQUEST_LIST] = self._on_list
        handlers[mav.MISSION_REQUEST] = handlers[mav.MISSION_REQUEST_INT] = self._on_request
        handlers[mav.MISSION_COUNT] = self._on_count
        handlers[mav.MISSION_ITEM] = self._on_float_item
        handlers[mav.MISSION_ITEM_INT] = self._on_item
        handlers[mav.MISSION_CLEAR_ALL] = self._on_clear
        handlers[mav.MISSION_SET_CURRENT] = self._on_set_current

    def remind(self, dt: float) -> None:
        if self._reminders:
            self._waited_s += dt
            if self._waited_s >= _REMIND_S:
                self._request(self._reminders - 1)

    def _on_list(self, fields: "Fields", sender: int) -> None:
        kind = fields[2]
        count = 0 if kind else self._mission.count  # there is no fence or rally list
        self._link.send(mav.MISSION_COUNT, count, sender >> 8, sender & 0xFF, kind)

    def _on_request(self, fields: "Fields", sender: int) -> None:
        index, _, _, kind = fields
        mission = self._mission
        if kind or index >= mission.count:
            self._acknowledge(sender, mav.MISSION_INVALID_SEQUENCE, kind)
            return
        row = unpack_from(ITEM_LAYOUT, mission.data, index * ITEM_SIZE)
        current = int(index == mission.current)
        tail = (index, row[7], sender >> 8, sender & 0xFF, row[8], current, row[9], 0)
        self._link.send(mav.MISSION_ITEM_INT, *(row[:7] + tail))

    def _on_count(self, fields: "Fields", sender: int) -> None:
        count, _, _, kind = fields
        if kind and count:
            self._refuse(sender, mav.MISSION_UNSUPPORTED, "No fences or rally points", kind)
        elif count > wire.MAX_MISSION_ITEMS:
            text = "Mission refused: over %d items" % wire.MAX_MISSION_ITEMS
            self._refuse(sender, mav.MISSION_NO_SPACE, text)
        elif not count:
            self._on_clear((0, 0, kind), sender)
        else:
            self._upload = bytearray(count * ITEM_SIZE)
            self._uploader = sender
            self._total = count
            self._wanted = 0
            self._request(_FIRST_REMINDERS)

    def _on_clear(self, fields: "Fields", sender: int) -> None:
        kind = fields[2]
        if kind in (mav.MISSION_TYPE_MISSION, mav.MISSION_TYPE_ALL):
            self._mission.replace(b"", sender >> 8 != wire.SCRIPT_SYSTEM)
        self._acknowledge(sender, mav.MISSION_ACCEPTED, kind)

    def _on_set_current(self, fields: "Fields", sender: int) -> None:
        if fields[0] < self._mission.count:
            self._mission.go_to(fields[0])
        else:
            self._link.say(mav.SEVERITY_WARNING, "No mission item %d" % fields[0])

    def _on_float_item(self, fields: "Fields", sender: int) -> None:
        position = (degrees_e7(fields[4]), degrees_e7(fields[5]))
        self._on_item(fields[:4] + position + fields[6:], sender)

    def _on_item(self, fields: "Fields", sender: int) -> None:
        index, command, _, _, frame, current, autocontinue, kind = fields[7:]
        item = Item(command, fields[:4], fields[4], fields[5], fields[6], frame)
        if current == _GUIDED:
            self._fly_to(item, sender)
        elif kind or sender != self._uploader:
            pass
        elif self._upload is None:
            if index == self._wanted - 1:  # the verdict was lost on its way
                self._acknowledge(sender, self._verdict)
        elif index == self._wanted:
            row = fields[:7] + (command, frame, autocontinue)
            pack_into(ITEM_LAYOUT, self._upload, index * ITEM_SIZE, *row)
            self._take(item, self._upload)
        elif not self._reminders:
            self._request(_REMINDERS)

    def _take(self, item: Item, upload: bytearray) -> None:
        self._verdict, fault = self._fault(item)
        self._wanted += 1
        if not fault and self._wanted < self._total:
            self._request(_REMINDERS)
            return
        self._upload = None
        self._reminders = 0
        if fault:
            text = "Mission refused: item %d %s" % (self._wanted - 1, fault)
            self._refuse(self._uploader, self._verdict, text)
        else:
            self._mission.replace(bytes(upload), self._uploader >> 8 != wire.SCRIPT_SYSTEM)
            self._acknowledge(self._uploader, mav.MISSION_ACCEPTED)

    def _fault(self, item: Item) -> "tuple[int, str]":
        command = item.command
        if command == mav.CMD_DO_JUMP and not 0 <= item.number(1) < self._total:
            return mav.MISSION_INVALID_PARAM1, "jumps outside it"
        if command <= mav.CMD_NAV_LAST:
            if command not in self._vehicle.mission_commands:
                return mav.MISSION_UNSUPPORTED, "has command %d" % command
            if not is_global(item.frame):
                return mav.MISSION_UNSUPPORTED_FRAME, "has frame %d" % item.frame
            if not item.is_placeable():
                return mav.MISSION_INVALID, "is out of range"
        return mav.MISSION_ACCEPTED, ""

    def _fly_to(self, item: Item, sender: int) -> None:
        item.command = mav.CMD_DO_REPOSITION
        item.params = (0.0, 0.0, 0.0, 0.0)
        try:
            self._vehicle.command(item)
            self._acknowledge(sender, mav.MISSION_ACCEPTED)
        except Refused as refusal:
            self._refuse(sender, mav.MISSION_DENIED, refusal.args[0])

    def _request(self, reminders: int) -> None:
        self._reminders = reminders
        self._waited_s = 0.0
        uploader = self._uploader
        self._link.send(mav.MISSION_REQUEST_INT, self._wanted, uploader >> 8, uploader & 0xFF, 0)

    def _refuse(self, sender: int, result: int, text: str, kind: int = 0) -> None:
        self._link.say(mav.SEVERITY_WARNING, text)
        self._acknowledge(sender, result, kind)

    def _acknowledge(self, sender: int, result: int, kind: int = 0) -> None:
        self._link.send(mav.MISSION_ACK, sender >> 8, sender & 0xFF, result, kind)
