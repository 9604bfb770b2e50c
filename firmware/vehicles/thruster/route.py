"""Gives guidance the place of one mission item after another."""

from firmware.link import mavlink as mav
from firmware.mission.runner import COMMANDS, Runner
from firmware.vehicles.thruster import declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.mission.item import Item
    from firmware.mission.rows import Mission
    from firmware.vehicles.thruster.guidance import Guidance

WP_RADIUS = declare.param("WP_RADIUS", 2, 0.1, 1000, "m", "A waypoint is reached within this.")

MISSION_COMMANDS = COMMANDS + (mav.CMD_CONDITION_YAW,)


class Route(Runner):
    def __init__(self, mission: "Mission", param: "array[float]", guidance: "Guidance") -> None:
        super().__init__(mission, guidance.obey)
        self._param = param
        self._guidance = guidance
        self._item: "Item | None" = None
        self._stay_s = self._radius_m = 0.0

    def begin(self) -> None:
        super().begin()
        self._item = None

    def update(self, dt: float) -> bool:
        """False when the mission is over."""
        mission, item = self.mission, self._item
        if self.has_changed():
            self.begin()
        elif not item:
            self._item = item = self.take_up()
            if item:
                self._steer(item)
        elif self._guidance.distance_m < self._radius_m:
            self._stay_s -= dt
            if self._stay_s < 0:
                self._item = None
                self.reach()
                if item.command == mav.CMD_NAV_RETURN_TO_LAUNCH and mission.version > 1:
                    self.note_the_rest(mission.current)
                    mission.current = mission.count
        return not self.is_over()

    def _steer(self, item: "Item") -> None:
        command, guidance = item.command, self._guidance
        if command == mav.CMD_NAV_RETURN_TO_LAUNCH:
            guidance.go_home()
        else:
            guidance.go_to(self.place_of(item), item.yaw())
        self._radius_m, self._stay_s = self._param[WP_RADIUS], 0.0
        if command == mav.CMD_NAV_WAYPOINT and item.number(2) > 0:
            self._radius_m = item.number(2)
        if command in (mav.CMD_NAV_WAYPOINT, mav.CMD_NAV_LOITER_TIME):
            self._stay_s = item.number(1)
        elif command == mav.CMD_NAV_LOITER_UNLIM:
            self._radius_m = -1.0
