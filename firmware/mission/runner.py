"""Walks the mission for any vehicle, which flies one steering item after another."""

from firmware.geo import Place
from firmware.link import mavlink as mav
from firmware.mission.item import Item
from firmware.mission.rows import Mission
from firmware.records import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

COMMANDS = (
    mav.CMD_NAV_WAYPOINT,
    mav.CMD_NAV_LOITER_UNLIM,
    mav.CMD_NAV_LOITER_TIME,
    mav.CMD_NAV_RETURN_TO_LAUNCH,
    mav.CMD_NAV_TAKEOFF,
    mav.CMD_DO_JUMP,
    mav.CMD_DO_CHANGE_SPEED,
    mav.CMD_DO_LAND_START,
)
"""Those that every vehicle acts on."""

_ROWS_AT_ONCE = 12  # which bounds a tick
_IDLE_LAPS = 50  # of a loop that goes nowhere and takes no time


class Runner:
    """`obey` gets each item that does not steer, and is false if the vehicle cannot act on it."""

    def __init__(self, mission: Mission, obey: "Callable[[Item], bool]") -> None:
        self.mission = mission
        self._obey = obey
        self._revision = -1
        self._idle_laps = 0
        self._last_goal: "tuple[int, int, float] | None" = None

    def check(self) -> None:
        self.mission.sort_out_home()
        if self.mission.count <= self.mission.first:
            raise Refused("Mode refused: there is no mission")

    def begin(self) -> None:
        """From the current item, or from the first if the mission is over."""
        self.mission.sort_out_home()
        if self.is_over():
            self.mission.go_to(0)
        self._revision, self._idle_laps = self.mission.revision, 0

    def is_over(self) -> bool:
        return self.mission.current >= self.mission.count

    def has_changed(self) -> bool:
        """Whether the operator has replaced the items or moved the cursor since `begin`."""
        return self._revision != self.mission.revision

    def take_up(self) -> "Item | None":
        """The item to steer by, after those before it. None if it `is_over`, or needs more time."""
        mission = self.mission
        for _ in range(_ROWS_AT_ONCE):
            if self.is_over():
                break
            row = mission.current
            item = mission.item(row)
            if item.command == mav.CMD_NAV_DELAY and item.number(1) < 0:
                self.pass_over("no time of day")
            elif item.command <= mav.CMD_NAV_LAST:
                self._note_progress(item)
                return item
            elif item.command in (mav.CMD_DO_JUMP, mav.CMD_DO_LAND_START) or self._obey(item):
                self._move_on(row)
            else:
                self.pass_over("command %d" % item.command)
        return None

    def reach(self) -> None:
        if not self.is_over():
            self.mission.reached = self.mission.current
            self.mission.current += 1

    def pass_over(self, why: str) -> None:
        mission = self.mission
        if self._idle_laps < 2:
            mission.say(mav.SEVERITY_INFO, "Item %d passed over: %s" % (mission.current, why))
        mission.current += 1

    def note_the_rest(self, row: int) -> None:
        """The flight ends before that row."""
        if row < self.mission.count:
            self.mission.say(mav.SEVERITY_NOTICE, "Items from %d on are not flown" % row)

    def following(self, past: int = -1) -> "Item | None":
        """The next item that steers, not counting those with the command `past`."""
        mission = self.mission
        row = mission.current
        for _ in range(_ROWS_AT_ONCE):
            row = mission.after(row, False)
            if row >= mission.count:
                break
            item = mission.item(row)
            if item.command <= mav.CMD_NAV_LAST and item.command != past:
                return item
        return None

    def place_of(self, item: Item, here: "Place | None" = None) -> Place:
        """What the item leaves unset is as `here`, or else as where the vehicle is."""
        state = self.mission.state
        here = here or Place(state.lat, state.lon, state.altitude_m)
        return item.place(state.home or here, here)

    def _move_on(self, row: int) -> None:
        mission = self.mission
        mission.current = mission.after(row, True)
        self._idle_laps += mission.current <= row
        if self._idle_laps > _IDLE_LAPS:
            mission.say(mav.SEVERITY_ERROR, "Mission ended: item %d loops, going nowhere" % row)
            mission.current = mission.count

    def _note_progress(self, item: Item) -> None:
        goal, command = (item.lat, item.lon, item.altitude_m), item.command
        if command != mav.CMD_NAV_TAKEOFF:
            is_new = (item.has_position() or abs(item.altitude_m) > 0) and goal != self._last_goal
            if is_new or item.number(1) > 0 or command == mav.CMD_NAV_LAND:
                self._idle_laps, self._last_goal = 0, goal
