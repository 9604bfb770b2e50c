"""The thruster craft, as the core sees it. `vehicles/interface.py` describes each method."""

from math import degrees, sqrt
from struct import pack

from firmware.link import mavlink as mav
from firmware.mission.item import Item
from firmware.mission.rows import Mission
from firmware.params import Params
from firmware.records import GRAVITY, State, Sticks, new_outputs
from firmware.vehicles.thruster import declare
from firmware.vehicles.thruster.capability import LEVEL
from firmware.vehicles.thruster.control import FLY, PLAN, TEND, Control
from firmware.vehicles.thruster.estimator import Estimator
from firmware.vehicles.thruster.frame import Frame
from firmware.vehicles.thruster.guidance import Guidance
from firmware.vehicles.thruster.layout import MOST_THRUSTERS
from firmware.vehicles.thruster.modes import MANUAL, MODE_COMMANDS, Modes
from firmware.vehicles.thruster.piloted import Piloted
from firmware.vehicles.thruster.route import MISSION_COMMANDS
from firmware.vehicles.thruster.spatial import length
from firmware.vehicles.thruster.tableau import GYROS
from firmware.vehicles.thruster.translation import Translation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable

    from firmware.link.link import Link
    from firmware.schedule import Table, Task
    from firmware.vehicles.interface import Stream

IDLE = declare.phase("idle", "Disarmed.")
AUTO_LEVEL = declare.phase("auto.level", "Flying level to a place, or holding there.")
declare.phase("auto.pointing", "Doing so by turning the best thrust that is left.")
declare.phase("auto.adrift", "Too little thrust is left, so it holds only its attitude.")

HEIGHT = declare.readout("HEIGHT", "m", "Height above home.")
SPEED = declare.readout("SPEED", "m/s", "In all three directions.")
TGT_SPEED = declare.readout("TGT_SPEED", "m/s", "The virtual frame's speed.")
LOAD_VERTICAL = declare.readout("LOAD_VERTICAL", "g", "Vertical load, positive into the seat.")
LOAD_HORIZONTAL = declare.readout("LOAD_HORIZONTAL", "g", "Load ahead, astern or sideways.")
FRAME_ERROR = declare.readout(
    "FRAME_ERROR", "deg", "Angle between the craft and the virtual frame."
)
FIELD = declare.readout("GRAVITY", "m/s2", "Gravity, as estimated.")
OUTSIDE_FORCE = declare.readout("OUTSIDE_FORCE", "m/s2", "The felt force that was not asked for.")
WP_DISTANCE = declare.readout("WP_DISTANCE", "m", "Distance to the place that it is making for.")

_STATUS_TUNNEL = 32808
_STATUS_FORMAT = 1
_TEST_HEIGHT_M = 20
_TEST_ERROR = 0.6  # rad


class Vehicle:
    declarations = declare
    estimator_class = Estimator
    mav_type = mav.TYPE_SPACECRAFT_ORBITER
    mission_commands = MISSION_COMMANDS
    obeys_fence = False
    mode_commands = MODE_COMMANDS

    def __init__(
        self,
        params: Params,
        state: State,
        sticks: Sticks,
        mission: Mission,
        say: "Callable[[int, str], None]",
    ) -> None:
        self._params = params
        self._state = state
        self._say = say
        param = params.values
        self.frame = frame = Frame(state, param, say)
        self.translation = translation = Translation(state, param)
        self.piloted = Piloted(state, sticks, param, frame, translation)
        self.guidance = Guidance(state, param, frame, translation)
        self.modes = Modes(state, sticks, mission, param, (self.piloted, self.guidance), say)
        self.loops = translation.loops + frame.loops
        self.outputs = new_outputs(GYROS + MOST_THRUSTERS)
        self.safe_outputs = new_outputs(GYROS + MOST_THRUSTERS)
        self.finished = False
        self._jobs = 0  # those that the schedule has released
        self._control: "Control | None" = None
        self._retune()
        self._note_mode()

    def connect(self, link: "Link") -> "tuple[Stream, ...]":
        self._link = link
        return ((mav.TUNNEL, 125, self._send_status),)

    def schedule(
        self, tick_ms: float, estimator: Estimator, supervise: "Task", collect: "Task"
    ) -> "Table":
        # fmt: off
        return (
            # task                 every ms  at ms
            (estimator.use_pose,   100,      0),
            (self._release_plan,   100,      0),
            (collect,              100,      0),  # if it fits: a round nearly fills a Pico's heap
            (self._release_loops,  100,      20),
            (collect,              100,      40),
            (self._release_tend,   100,      60),
            (supervise,            100,      60),
            (self._release_loops,  100,      80),
        )
        # fmt: on

    def update(self, dt: float, watched: bool) -> None:
        if self._params.revision != self._revision:
            self._retune()
        if dt and self._control:
            jobs, self._jobs = self._jobs | FLY if watched else self._jobs, 0
            self._control.update(jobs, dt)
            if jobs & FLY:
                self._end_tick()

    def why_not_arm(self) -> str:
        return ""

    def arm(self) -> None:
        self._control = Control(self, self._state, self._params.values, self._say)
        self._jobs = 0
        self.frame.begin()
        self.modes.begin()
        for loop in self.loops:
            loop.i = 0.0
        self._note_mode()

    def disarm(self) -> None:
        self._control = None
        self.outputs[:] = self.safe_outputs
        self._end_tick()

    def set_mode(self, number: int) -> None:
        self.modes.select(number)
        self._note_mode()

    def command(self, item: Item) -> bool:
        known = self.modes.carry_out(item)
        self._note_mode()
        return known

    def failsafe(self, causes: int, dt: float) -> int:
        if causes:
            self.modes.failsafe(causes)
            self._note_mode()
        return 0

    def test_hazard(self) -> str:
        if self._height_m() < _TEST_HEIGHT_M:
            return "too near the ground"
        return "attitude out of limits" if self.frame.error_rad > _TEST_ERROR else ""

    def report(self, readouts: "array[float]") -> None:
        estimate: Estimator = self._state.own
        x, y, z = self._state.force
        readouts[HEIGHT] = self._height_m()
        readouts[SPEED] = length(estimate.velocity)
        readouts[LOAD_VERTICAL] = -z / GRAVITY
        readouts[LOAD_HORIZONTAL] = sqrt(x * x + y * y) / GRAVITY
        readouts[FIELD] = length(estimate.gravity)
        if self._control:
            readouts[TGT_SPEED] = length(self.translation.goal)
            readouts[FRAME_ERROR] = degrees(self.frame.error_rad)
            readouts[OUTSIDE_FORCE] = length(self._control.propulsion.outside_force())
            if self.mode != MANUAL and self.guidance.goal:
                readouts[WP_DISTANCE] = self.guidance.distance_m

    def throttle(self) -> float:
        return max(self.outputs[GYROS:])

    def clearance_m(self) -> float:
        return 0.0

    def _release_plan(self, dt: float) -> None:
        self._jobs |= PLAN

    def _release_loops(self, dt: float) -> None:
        self._jobs |= FLY

    def _release_tend(self, dt: float) -> None:
        self._jobs |= TEND

    def _height_m(self) -> float:
        state = self._state
        return state.altitude_m - state.home.altitude_m if state.home else 0.0

    def _retune(self) -> None:
        self._revision = self._params.revision
        for loop in self.loops:
            loop.tune(self._params)

    def _end_tick(self) -> None:
        for loop in self.loops:
            loop.active, loop.ran = loop.ran, False
        self._note_mode()

    def _note_mode(self) -> None:
        self.mode = self.modes.mode
        if not self._control:
            self.phase = IDLE
        elif self.mode == MANUAL:
            self.phase = self.piloted.phase
        else:
            self.phase = AUTO_LEVEL + self._control.able.way - LEVEL

    def _send_status(self) -> None:
        """Nothing is known of the thrusters until it is armed."""
        if not self._control:
            return
        propulsion = self._control.propulsion
        inspection, commands = propulsion.inspection, propulsion.effects.commands
        fields = [round(part * -16000) for part in self.frame.error]
        fields += [inspection.lost, inspection.stuck]
        fields += [commands[axis] * 100 + 8192 >> 14 for axis in range(GYROS)]
        fields.append(min(round(propulsion.gyros.fullness * 100), 100))
        thrusters = propulsion.percentages()
        body = pack("<BB3hII3bB", _STATUS_FORMAT, len(thrusters) // 2, *fields) + thrusters
        self._link.outbox.append(
            (mav.TUNNEL, pack("<HBBB", _STATUS_TUNNEL, 0, 0, len(body)) + body)
        )
