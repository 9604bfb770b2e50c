"""The flight modes, the operator's orders and the failsafes. The numbers are ArduCopter's."""

from math import cos, radians, sin

from firmware.control.maths import wrap
from firmware.link import mavlink as mav
from firmware.records import Refused
from firmware.supervisor import FENCE_BREACHED, LINK_LOST
from firmware.vehicles.thruster import declare
from firmware.vehicles.thruster.guidance import WP_SPEED
from firmware.vehicles.thruster.piloted import TURN_RATE_MAX, strafe
from firmware.vehicles.thruster.route import Route
from firmware.vehicles.thruster.spatial import at_most, scale

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable

    from firmware.mission.item import Item
    from firmware.mission.rows import Mission
    from firmware.records import State, Sticks
    from firmware.vehicles.thruster.guidance import Guidance
    from firmware.vehicles.thruster.piloted import Piloted
    from firmware.vehicles.thruster.spatial import Vector

MANUAL = declare.mode(0, "manual", "Six sticks move the virtual frame, through the aids.")
MISSION = declare.mode(3, "mission", "Fly the waypoints, and hold at the last.")
GUIDED = declare.mode(4, "guided", "Fly to the place that the operator names, and hold there.")
RETURN = declare.mode(6, "return", "Fly to above home at the present height, and hold there.")
HOLD = declare.mode(16, "position_hold", "Stop and stay level. The sticks shift and yaw it.")

MODE_COMMANDS = {
    mav.CMD_MISSION_START: MISSION,
    mav.CMD_NAV_RETURN_TO_LAUNCH: RETURN,
    mav.CMD_NAV_LOITER_UNLIM: HOLD,
}
_FASTEST_MPS = 300


class Modes:
    def __init__(
        self,
        state: "State",
        sticks: "Sticks",
        mission: "Mission",
        param: "array[float]",
        helms: "tuple[Piloted, Guidance]",
        say: "Callable[[int, str], None]",
    ) -> None:
        self._state = state
        self._sticks = sticks
        self._param = param
        self._piloted, self._guidance = helms
        self._say = say
        self._route = Route(mission, param, self._guidance)
        self.mode = HOLD

    def select(self, number: int) -> None:
        if number not in (MANUAL, MISSION, GUIDED, RETURN, HOLD):
            raise Refused("Mode refused: a thruster craft has no such mode")
        if number != self.mode:
            if number == MISSION:
                self._route.check()
            self.mode = number
            self.begin()

    def begin(self) -> None:
        """Start the mode afresh from where the craft is."""
        self._piloted.begin()
        self._guidance.stop()
        if self.mode == MISSION:
            self._route.begin()
        elif self.mode == RETURN:
            self._guidance.go_home()

    def steer(self, dt: float) -> "Vector | None":
        """Move guidance's goal on. Gives the velocity that the sticks ask for, if they do."""
        guidance, sticks = self._guidance, self._sticks
        if self.mode == MISSION and not self._route.update(dt):
            self.mode = HOLD
            self._say(mav.SEVERITY_NOTICE, "Mission complete")
        if guidance.turn:
            guidance.face(guidance.turn.lead(self._state.heading, dt))
        if self.mode != HOLD or sticks.fresh_s <= 0:
            return None
        if sticks.yaw:
            guidance.turn = None
            turn = sticks.yaw * radians(self._param[TURN_RATE_MAX]) * 0.5 * dt
            guidance.face(wrap(guidance.heading + turn))
        push = strafe(sticks)
        if not any(push):
            return None
        guidance.goal = None
        ahead, right, down = scale(at_most(push, 1.0), self._param[WP_SPEED])
        cosine, sine = cos(guidance.heading), sin(guidance.heading)
        return ahead * cosine - right * sine, ahead * sine + right * cosine, down

    def carry_out(self, item: "Item") -> bool:
        command, guidance = item.command, self._guidance
        if command in MODE_COMMANDS:
            self.select(MODE_COMMANDS[command])
        elif command == mav.CMD_DO_PAUSE_CONTINUE:
            self.select(MISSION if item.number(1) else HOLD)
        elif command in (mav.CMD_DO_REPOSITION, mav.CMD_NAV_WAYPOINT):
            if not item.is_placeable():
                raise Refused("Refused: position out of range")
            self.select(GUIDED)
            guidance.turn = None
            guidance.go_to(self._route.place_of(item))
        elif command == mav.CMD_DO_CHANGE_SPEED:
            guidance.speeds.command(item, 0, _FASTEST_MPS)
        elif command == mav.CMD_CONDITION_YAW and self.mode == MANUAL:
            raise Refused("Heading refused: the pilot steers in manual")
        else:
            return guidance.obey(item)
        return True

    def failsafe(self, causes: int) -> None:
        """A mission goes on without the operator. Without fixes, only a pilot can go anywhere."""
        if self._state.faults:
            if causes and (self.mode != MANUAL or causes & LINK_LOST):
                self.select(HOLD)
        elif causes & FENCE_BREACHED or (causes & LINK_LOST and self.mode != MISSION):
            self.select(RETURN)
