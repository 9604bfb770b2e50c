"""The mission as the vehicle holds it: packed rows, and a cursor."""

from struct import unpack_from

from firmware.link import mavlink as mav
from firmware.mission.fence_rows import FenceRows
from firmware.mission.item import ITEM_LAYOUT, ITEM_SIZE, Item
from firmware.records import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Format 1 has the same rows. In it, a first row that could be home always is, and a landing always
# ends the flight.
FORMAT = 2
_COMMAND_AT = 28

_MAP_ERROR_M = 30.0  # between a planner's elevation of home and the vehicle's own


class Mission:
    def __init__(self, state: State, say: "Callable[[int, str], None]") -> None:
        self.state = state
        self.say = say
        self.ground_level_m = 3.0  # a first row no higher than this above home is on the ground
        self.has_home_row = False  # its station is known to send one, at whatever height
        self.fence = FenceRows()
        self.revision = 0  # rises when the items or the cursor change from outside
        self.current = 0
        self.reached = -1
        self.unsaved: "bytes | None" = None
        self.replace(b"", False)

    def replace(self, data: bytes, keep: bool, version: int = FORMAT) -> None:
        self.data = data
        self.count = len(data) // ITEM_SIZE
        self.version = version
        if keep:
            self.unsaved = data
        row = self.item(0) if self.count else None
        is_like_home = row and row.command == mav.CMD_NAV_WAYPOINT and row.is_above_sea_level()
        self.first = 1 if is_like_home else 0  # the first row that is flown
        self._maybe_home = row if is_like_home else None
        self._is_told = False
        self.go_to(0)
        self.sort_out_home()

    def sort_out_home(self) -> None:
        """Most tools put home in row 0, as a waypoint above sea level, and some a real waypoint.

        Only the height tells them apart, so this waits until the vehicle knows its own home.
        """
        row, home = self._maybe_home, self.state.home
        if not (row and home):
            return
        level_m = self.ground_level_m
        if self.count > 1 and self.item(1).command == mav.CMD_NAV_TAKEOFF:
            level_m = _MAP_ERROR_M
        is_aloft = row.has_position() and row.altitude_m > home.altitude_m + level_m
        may_be_flown = self.version > 1 and not self.has_home_row
        first = 0 if is_aloft and row.altitude_m and may_be_flown else 1
        if first != self.first or not self._is_told:
            self._is_told = True
            what = "home: not flown" if first else "a waypoint, not home: it is aloft"
            self.say(mav.SEVERITY_INFO, "Item 0 is " + what)
            if self.current == self.first and not self._asked:
                self.current = first
            self.first = first

    def go_to(self, index: int) -> None:
        self._asked = index
        self.current = max(index, self.first)
        self.revision += 1
        self._jumps_made: "dict[int, int]" = {}

    def item(self, index: int) -> Item:
        fields = unpack_from(ITEM_LAYOUT, self.data, index * ITEM_SIZE)
        return Item(fields[7], fields[:4], fields[4], fields[5], fields[6], fields[8])

    def continues(self, index: int) -> bool:
        """The row's `autocontinue`."""
        return self.data[(index + 1) * ITEM_SIZE - 1] != 0

    def find(self, command: int, start: int = 0) -> int:
        """The first row from `start` on with that command, or -1."""
        data = self.data  # read by the byte: unpacking 200 items would take half of a Pico's tick
        for at in range(start * ITEM_SIZE + _COMMAND_AT, len(data), ITEM_SIZE):
            if data[at] == command & 0xFF and data[at + 1] == command >> 8:
                return at // ITEM_SIZE
        return -1

    def after(self, index: int, taking: bool) -> int:
        """The row that follows: the next one, or a jump's target. `taking` counts the jump."""
        item = self.item(index)
        if item.command == mav.CMD_DO_JUMP:
            made = self._jumps_made.get(index, 0)
            if item.number(2) < 0 or made < item.number(2):
                if taking:
                    self._jumps_made[index] = made + 1
                return max(int(item.number(1)), self.first)
        return index + 1
