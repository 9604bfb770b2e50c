"""The mission protocol, for the mission and the fence, and messages that name a place to fly to.

An upload replaces the old list only when its last item has come.
"""

from struct import pack_into, unpack_from

from firmware.link import mavlink as mav
from firmware.link import wire
from firmware.link.link import Link
from firmware.mission.item import ITEM_LAYOUT, ITEM_SIZE, Item, is_global
from firmware.mission.rows import Mission
from firmware.records import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from firmware.link.framing import Fields
    from firmware.vehicles.interface import Vehicle

_REMIND_S = 0.25
_REMINDERS = 40  # then the upload waits in silence, since a fast simulation outruns its operator
_FIRST_REMINDERS = 6  # a later one could be taken for the answer to another upload's count
_GUIDED, _NEW_ALTITUDE = 2, 3  # in an item's `current`: fly there now, or only to its altitude
_IGNORE_XY, _IGNORE_Z = 3, 4  # in a position target's mask


def degrees_e7(degrees: float) -> int:
    """For the messages that carry a position as floats. NaN means that there is none."""
    return round(degrees * 1e7) if abs(degrees) <= 200 else 0


class MissionProtocol:
    def __init__(
        self, link: Link, mission: Mission, vehicle: "Vehicle", on_new_fence: "Callable[[], None]"
    ) -> None:
        self._link = link
        self._mission = mission
        self._vehicle = vehicle
        self._on_new_fence = on_new_fence
        self._upload: "bytearray | None" = None
        self._uploader = self._kind = self._wanted = self._total = 0
        self._reminders = self._verdict = self._asks_by = 0
        self._waited_s = 0.0
        handlers = link.handlers
        handlers[mav.MISSION_REQUEST_LIST] = self._on_list
        handlers[mav.MISSION_REQUEST] = handlers[mav.MISSION_REQUEST_INT] = self._on_request
        handlers[mav.MISSION_COUNT] = self._on_count
        handlers[mav.MISSION_ITEM] = self._on_float_item
        handlers[mav.MISSION_ITEM_INT] = self._on_item
        handlers[mav.MISSION_CLEAR_ALL] = self._on_clear
        handlers[mav.MISSION_SET_CURRENT] = self._on_set_current
        handlers[mav.SET_POSITION_TARGET_GLOBAL_INT] = self._on_target
        handlers[mav.SET_POSITION_TARGET_LOCAL_NED] = self._on_local_target

    def remind(self, dt: float) -> None:
        if self._reminders:
            self._waited_s += dt
            if self._waited_s >= _REMIND_S:
                self._request(mav.MISSION_REQUEST_INT, self._reminders - 1)

    def _on_list(self, fields: "Fields", sender: int) -> None:
        kind, mission = fields[2], self._mission
        count = mission.fence.count if kind == mav.MISSION_TYPE_FENCE else 0
        count = count if kind else mission.count
        self._link.send(mav.MISSION_COUNT, count, sender >> 8, sender & 0xFF, kind)

    def _on_request(self, fields: "Fields", sender: int) -> None:
        index, _, _, kind = fields
        rows = self._mission.fence if kind else self._mission
        if kind > mav.MISSION_TYPE_FENCE or index >= rows.count:
            self._acknowledge(sender, mav.MISSION_INVALID_SEQUENCE, kind)
            return
        row = unpack_from(ITEM_LAYOUT, rows.data, index * ITEM_SIZE)
        current = int(index == rows.current)
        tail = (index, row[7], sender >> 8, sender & 0xFF, row[8], current, row[9], kind)
        self._link.send(mav.MISSION_ITEM_INT, *(row[:7] + tail))

    def _on_count(self, fields: "Fields", sender: int) -> None:
        count, _, _, kind = fields
        most = wire.MAX_FENCE_ITEMS if kind else wire.MAX_MISSION_ITEMS
        if not count:
            self._on_clear((0, 0, kind), sender)
        elif kind > mav.MISSION_TYPE_FENCE:
            self._link.say(mav.SEVERITY_WARNING, "No rally points: it returns home")
            self._acknowledge(sender, mav.MISSION_UNSUPPORTED, kind)
        elif kind and not self._mission.fence.keeper:
            why = "it needs flash --part fence" if self._vehicle.obeys_fence else "use FENCE_RADIUS"
            self._refuse(sender, mav.MISSION_UNSUPPORTED, kind, why)
        elif count > most:
            self._refuse(sender, mav.MISSION_NO_SPACE, kind, "over %d items" % most)
        else:
            self._upload = bytearray(count * ITEM_SIZE)
            self._uploader, self._kind, self._total, self._wanted = sender, kind, count, 0
            self._asks_by = mav.MISSION_REQUEST_INT
            self._request(mav.MISSION_REQUEST_INT, _FIRST_REMINDERS)

    def _on_clear(self, fields: "Fields", sender: int) -> None:
        self._replace(b"", sender, fields[2])

    def _replace(self, data: bytes, sender: int, kind: int) -> None:
        keep = sender >> 8 != wire.SCRIPT_SYSTEM
        if kind in (mav.MISSION_TYPE_MISSION, mav.MISSION_TYPE_ALL):
            self._mission.replace(data, keep)
        if kind in (mav.MISSION_TYPE_FENCE, mav.MISSION_TYPE_ALL):
            self._mission.fence.replace(data, keep)
            self._on_new_fence()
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
        if current in (_GUIDED, _NEW_ALTITUDE):
            is_taken = self._steer(fields[4:7], frame, current == _GUIDED)
            self._acknowledge(sender, mav.MISSION_ACCEPTED if is_taken else mav.MISSION_DENIED, 0)
        elif kind != self._kind or sender != self._uploader:
            pass
        elif self._upload is None:
            if index == self._wanted - 1:  # the verdict was lost on its way
                self._acknowledge(sender, self._verdict, kind)
        elif index == self._wanted:
            row = fields[:7] + (command, frame, autocontinue)
            pack_into(ITEM_LAYOUT, self._upload, index * ITEM_SIZE, *row)
            item = Item(command, fields[:4], fields[4], fields[5], fields[6], frame)
            self._take(item, self._upload)
        else:
            if index == self._wanted - 1:  # Mission Planner hears only the older request
                self._asks_by = mav.MISSION_REQUEST
            elif self._reminders:
                return
            self._request(self._asks_by, _REMINDERS)

    def _take(self, item: Item, upload: bytearray) -> None:
        index = self._wanted
        self._verdict, fault = self._fault(item, index)
        self._wanted += 1
        if not fault and self._wanted < self._total:
            self._request(self._asks_by, _REMINDERS)
            return
        self._upload = None
        self._reminders = 0
        if fault:
            self._refuse(self._uploader, self._verdict, self._kind, "item %d %s" % (index, fault))
        else:
            self._replace(bytes(upload), self._uploader, self._kind)

    def _fault(self, item: Item, index: int) -> "tuple[int, str]":
        command = item.command
        if self._kind:
            fault = self._mission.fence.keeper.fault(item, self._total - index, not index)
            return mav.MISSION_INVALID if fault else mav.MISSION_ACCEPTED, fault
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

    def _on_target(self, fields: "Fields", sender: int) -> None:
        if not fields[12] & _IGNORE_Z:
            self._steer(fields[1:4], fields[15], not fields[12] & _IGNORE_XY)

    def _on_local_target(self, fields: "Fields", sender: int) -> None:
        """Only a climb or a descent by so much, which is all that QGroundControl uses it for."""
        is_offset = fields[15] == mav.FRAME_LOCAL_OFFSET_NED and not fields[12] & _IGNORE_Z
        if is_offset and not (fields[1] or fields[2]):
            self._steer((0, 0, self._mission.state.altitude_m - fields[3]), mav.FRAME_GLOBAL, False)

    def _steer(self, place: "Fields", frame: int, goes_there: bool) -> bool:
        """To that latitude, longitude and altitude, or to the altitude alone. False if refused."""
        lat, lon, altitude_m = place
        command = mav.CMD_DO_REPOSITION if goes_there else mav.CMD_DO_CHANGE_ALTITUDE
        params = (0, 0, 0, 0) if goes_there else (altitude_m, frame, 0, 0)
        try:
            return self._vehicle.command(Item(command, params, lat, lon, altitude_m, frame))
        except Refused as refusal:
            self._link.say(mav.SEVERITY_WARNING, refusal.args[0])
            return False

    def _request(self, message: int, reminders: int) -> None:
        self._reminders = reminders
        self._waited_s = 0.0
        uploader = self._uploader
        self._link.send(message, self._wanted, uploader >> 8, uploader & 0xFF, self._kind)

    def _refuse(self, sender: int, result: int, kind: int, why: str) -> None:
        what = "Fence" if kind else "Mission"
        self._link.say(mav.SEVERITY_WARNING, "%s refused: %s" % (what, why))
        self._acknowledge(sender, result, kind)

    def _acknowledge(self, sender: int, result: int, kind: int) -> None:
        self._link.send(mav.MISSION_ACK, sender >> 8, sender & 0xFF, result, kind)
