"""The plane, as the core sees it. `firmware/vehicles/interface.py` describes each method."""

from math import atan2, ceil, degrees, sqrt

from firmware.link import mavlink as mav
from firmware.mission.item import Item
from firmware.mission.rows import Mission
from firmware.params import Params
from firmware.records import State, Sticks, new_outputs
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.commanding import modes as mode
from firmware.vehicles.plane.commanding.failsafes import Failsafes
from firmware.vehicles.plane.commanding.idle_loops import SteeringRun
from firmware.vehicles.plane.commanding.orders import MODE_COMMANDS, Fitting
from firmware.vehicles.plane.commanding.route import MISSION_COMMANDS
from firmware.vehicles.plane.control.cascade import RATE_OUTER, Cascade
from firmware.vehicles.plane.estimator import Estimator
from firmware.vehicles.plane.mixer import Mixer
from firmware.vehicles.plane.tasks.landing import Landing
from firmware.vehicles.plane.tasks.navigate import flight_path
from firmware.vehicles.plane.tasks.takeoff import TAKEOFF_IDLE, Takeoff
from firmware.vehicles.plane.tasks.task import Controls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable

    from firmware.link.link import Link
    from firmware.schedule import Table, Task
    from firmware.vehicles.interface import Stream

IDLE = declare.phase("idle", "Disarmed.")

HEIGHT = declare.readout(
    "HEIGHT", "m", "Wheel height above the ground if that is measured, or else above home."
)
FLIGHT_PATH = declare.readout("FLIGHT_PATH", "deg", "Angle of the velocity above the horizon.")
SIDESLIP = declare.readout(
    "SIDESLIP", "deg", "Sideslip, positive with the air coming from the right."
)
TRUE_AIRSPEED = declare.readout("TRUE_AIRSPEED", "m/s", "Speed through the air.")
WIND_FROM = declare.readout("WIND_FROM", "deg", "Where the wind is estimated to blow from.")
WIND_SPEED = declare.readout("WIND_SPEED", "m/s", "The estimated wind speed.")
TGT_SPEED = declare.readout("TGT_SPEED", "m/s", "The airspeed that is held.")
TGT_ALT = declare.readout("TGT_ALT", "m", "The altitude that is held, above sea level.")
TGT_CLIMB = declare.readout("TGT_CLIMB", "m/s", "The climb rate that is held.")
TGT_PATH = declare.readout("TGT_PATH", "deg", "The flight path that this climb rate makes.")
TGT_PITCH = declare.readout("TGT_PITCH", "deg", "The pitch that is held.")
TGT_HEADING = declare.readout("TGT_HEADING", "deg", "The heading or course that is held.")
TGT_ROLL = declare.readout("TGT_ROLL", "deg", "The bank that is held.")

TEST_HEIGHT_MIN = declare.param(
    "TEST_HEIGHT_MIN", 50, 5, 5000, "m", "A test signal ends below this height above home."
)

_CRASHED_S = 1.5
_TEST_MARGIN = 0.26  # rad past the bank and pitch limits


class Vehicle:
    declarations = declare
    estimator_class = Estimator
    mav_type = mav.TYPE_FIXED_WING
    mission_commands = MISSION_COMMANDS
    mode_commands = MODE_COMMANDS
    obeys_fence = True

    def __init__(
        self,
        params: Params,
        state: State,
        sticks: Sticks,
        mission: Mission,
        say: "Callable[[int, str], None]",
    ) -> None:
        self._param = params.values
        self._state = state
        self._sticks = sticks
        self._cascade = Cascade(params)
        self._controls = Controls(self._cascade, params, say)
        self._modes = Fitting.modes_class(self._controls, state, sticks, mission)
        self._orders = Fitting.orders_class(self._modes, self._controls, state)
        self._failsafes = Failsafes(self._modes, self._controls, state, sticks)
        if Fitting.fence:
            Fitting.fence(mission.fence, self._modes, self._controls, state)
        self.loops = self._cascade.loops
        self.outputs = self._cascade.outputs
        self.mixer = Mixer(params.values)
        self.safe_outputs = new_outputs()
        self.safe_outputs[air.GEAR] = self.safe_outputs[air.WHEEL_BRAKE] = 1.0
        self._unflown_s = 0.0  # since the outer loops last ran
        self._outer_is_due = self._taxi_is_due = False
        self._cascade.retune()
        self.disarm()

    def schedule(
        self, tick_ms: float, estimator: Estimator, supervise: "Task", collect: "Task"
    ) -> "Table":
        self.mixer.retune()
        if not self._state.is_armed:  # now, since a Pico's tick has no time for it and arming
            self._cascade.retune()
        outer_ms = tick_ms * max(ceil((1000 / self._param[RATE_OUTER] - 1) / tick_ms), 1)
        # fmt: off
        return (
            # task                        every ms  at ms
            (estimator.renew_motion,      min(outer_ms, 40), 0),
            (estimator.predict,           200,      140),
            (estimator.use_compass,       100,      20),
            (estimator.use_gps,           200,      60),
            (estimator.use_barometer,     100,      60),
            (estimator.use_rangefinder,   40,       0),
            (estimator.derive_path,       40,       20),
            (estimator.learn_wind,        100,      60),
            (estimator.judge,             100,      80),
            (supervise,                   100,      80),
            (self._release_outer_loops,   outer_ms, 0),
            (self._release_taxiing,       60,       0),
            (collect,                     100,      0),
        )
        # fmt: on

    def update(self, dt: float, watched: bool) -> None:
        if self._unflown_s:
            dt += self._unflown_s
        self._unflown_s = dt
        if not watched:
            if self.mode == mode.MODE_TAXI and not self._taxi_is_due:
                return
            if not self._outer_is_due and self._cascade.coast(self._state):
                return
        self._unflown_s, self._outer_is_due, self._taxi_is_due = 0.0, False, False
        self._cascade.begin_tick(self._state, dt)
        self.finished = self._modes.update(dt)
        if self._failsafes.motor_pause_s:
            self.outputs[air.THROTTLE] = 0.0
        self._cascade.end_tick()
        self._note_mode()

    def connect(self, link: "Link") -> "tuple[Stream, ...]":
        self._modes.connect(link)
        return ()

    def why_not_arm(self) -> str:
        sticks, param = self._sticks, self._param
        if sticks.fresh_s > 0 and sticks.throttle > 0.05:
            return "the throttle is up"
        if not param[air.SPEED_MIN] < param[air.SPEED_CRUISE] < param[air.SPEED_MAX]:
            return "SPEED_CRUISE is outside MIN to MAX"
        return "the battery is low" if self._failsafes.battery.is_low_at_rest() else ""

    def arm(self) -> None:
        self._failsafes.begin_flight()
        self._cascade.begin_flight(self._state)
        self._modes.begin_flight()
        self._note_mode()

    def disarm(self) -> None:
        """Leave nothing of this flight for the next: no flaps, no trim, no speed."""
        self.outputs[:] = self.safe_outputs
        self._cascade.end_tick()
        self._controls.speeds.forget()
        self._controls.ground_error_m = 0.0
        self._unflown_s = 0.0
        self._modes.end_flight()
        self.finished = False
        self._note_mode()

    def set_mode(self, number: int) -> None:
        self._modes.select(number)
        self._note_mode()

    def command(self, item: Item) -> bool:
        known = self._orders.carry_out(item)
        self._note_mode()
        return known

    def failsafe(self, causes: int, dt: float) -> int:
        waiting = self._failsafes.answer(causes, dt)
        if self._failsafes.stuck_s > _CRASHED_S:
            self._controls.say(mav.SEVERITY_CRITICAL, "Failsafe: crashed")
            self.finished = True
        self._note_mode()
        return waiting

    def test_hazard(self) -> str:
        state, cascade = self._state, self._cascade
        if isinstance(self._modes.task, SteeringRun):
            return self._modes.task.hazard
        near_runway = isinstance(self._modes.task, (Takeoff, Landing))
        if near_runway or self._height_m() < self._param[TEST_HEIGHT_MIN]:
            return "too near the ground"
        if self._modes.recovery:
            return "recovering from an upset"
        if not self._param[air.SPEED_MIN] <= state.airspeed_mps <= self._param[air.SPEED_MAX]:
            return "airspeed out of limits"
        if abs(state.roll) > cascade.heading.high + _TEST_MARGIN:
            return "bank out of limits"
        if abs(state.pitch) > cascade.climb.high + _TEST_MARGIN:
            return "pitch out of limits"
        return ""

    def report(self, readouts: "array[float]") -> None:
        state, cascade = self._state, self._cascade
        readouts[HEIGHT] = self._height_m()
        readouts[FLIGHT_PATH] = degrees(flight_path(state.climb_mps, state))
        readouts[SIDESLIP] = degrees(state.sideslip)
        readouts[TRUE_AIRSPEED] = state.true_airspeed_mps
        north, east = state.wind_north_mps, state.wind_east_mps
        readouts[WIND_FROM] = degrees(atan2(-east, -north)) % 360
        readouts[WIND_SPEED] = sqrt(north * north + east * east)
        if cascade.speed.active:
            readouts[TGT_SPEED] = cascade.speed.target
        if cascade.altitude.active:
            readouts[TGT_ALT] = cascade.altitude.target
        if cascade.climb.active:
            readouts[TGT_CLIMB] = cascade.climb.target
            readouts[TGT_PATH] = degrees(flight_path(cascade.climb.target, state))
        if cascade.pitch.active:
            readouts[TGT_PITCH] = degrees(cascade.pitch.target)
        if cascade.heading.active:
            readouts[TGT_HEADING] = degrees(cascade.heading.target) % 360
        if cascade.roll.active:
            readouts[TGT_ROLL] = degrees(cascade.roll.target)
        if self._modes.task:
            self._modes.task.report(state, readouts)

    def throttle(self) -> float:
        return self.outputs[air.THROTTLE]

    def clearance_m(self) -> float:
        return self._param[air.GEAR_HEIGHT]

    def _release_outer_loops(self, dt: float) -> None:
        self._outer_is_due = True

    def _release_taxiing(self, dt: float) -> None:
        self._taxi_is_due = True

    def _height_m(self) -> float:
        state = self._state
        home_m = state.home.altitude_m if state.home else state.altitude_m
        ground_m = home_m if state.ground_m is None else state.ground_m
        return state.altitude_m - ground_m - self.clearance_m()

    def _note_mode(self) -> None:
        task = self._modes.recovery or self._modes.task
        self.mode = self._modes.mode
        if task:
            self.phase = task.phase
        else:
            self.phase = TAKEOFF_IDLE if self.mode == mode.MODE_TAKEOFF else IDLE
