"""What a plane does about each failure. docs/plane.md has the table."""

from firmware.control.wing import alpha_from_lift
from firmware.link import mavlink as mav
from firmware.records import Refused, State, Sticks
from firmware.supervisor import FENCE_BREACHED, LINK_LOST
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.commanding import modes as mode
from firmware.vehicles.plane.commanding.battery import Battery
from firmware.vehicles.plane.tasks.belly import is_sliding
from firmware.vehicles.plane.tasks.climb_out import GO_AROUND
from firmware.vehicles.plane.tasks.glide import Glide, must_glide
from firmware.vehicles.plane.tasks.hand_launch import IN_HAND
from firmware.vehicles.plane.tasks.landing import Landing
from firmware.vehicles.plane.tasks.loiter import CIRCLE
from firmware.vehicles.plane.tasks.piloted import Piloted
from firmware.vehicles.plane.tasks.takeoff import Takeoff
from firmware.vehicles.plane.tasks.task import Controls

ENGINE_WAIT = declare.param(
    "ENGINE_WAIT", 4, 0, 60, "s", "Losing energy at full power for this long is an engine failure."
)
LINK_LAND_WAIT = declare.param(
    "LINK_LAND_WAIT", 60, 0, 1e5, "s", "With the link lost, land after circling home this long."
)

_RUN_UP_S = 4.0  # a throw that has begun cannot be called off, and disarmed it would crash
_AFTER_A_BLOW = 4.0  # times as soon, it is taken to be stuck
_PAUSE_S = 3.0  # a slide is felt only now and then
_SIDEWAYS = 0.6  # a side force counts for less, since a gust gives more of it
_FULL_POWER = 0.9
_ALPHA_DOUBT = 0.02  # rad
_LOSING = -0.02  # energy a second, as a climb angle


class Failsafes:
    def __init__(self, modes: mode.Modes, controls: Controls, state: State, sticks: Sticks) -> None:
        self._modes = modes
        self._cascade = controls.cascade
        self._controls = controls
        self._state = state
        self._sticks = sticks
        self._powerless_s = self._circled_s = self._troubled_s = 0.0
        self._is_coming_down = False
        self.begin_flight()

    def begin_flight(self) -> None:
        self.battery = Battery(self._state, self._cascade.param)
        self.stuck_s = 0.0  # how long it has lain still with the autopilot trying to fly
        self.motor_pause_s = 0.0  # still to come, after it has felt the grass

    def answer(self, causes: int, dt: float) -> int:
        """Act on these causes, and return those that must wait."""
        modes, task = self._modes, self._modes.task
        state = self._state
        if task and task.phase == IN_HAND:  # however it is carried about
            state.on_ground = True
        elif self._cascade.param[air.TKOFF_THROW]:
            self._watch_for_a_crash(dt)
        self._watch_engine(dt)
        if state.battery and not (state.on_ground or self.battery.is_answered):
            self._watch_battery(dt)
        if not causes & LINK_LOST:
            self._circled_s = 0.0
            self._is_coming_down = False
        self._troubled_s = self._troubled_s + dt if causes else 0.0
        if not causes or (task and task.phase == IN_HAND and self._troubled_s < _RUN_UP_S):
            return causes
        if self._state.on_ground:
            return self._on_the_ground(causes)
        causes &= LINK_LOST | FENCE_BREACHED
        if not causes or (isinstance(task, Landing) and task.phase != GO_AROUND):
            return causes
        if causes & LINK_LOST:
            self._without_operator(dt)
        else:
            modes.select(mode.MODE_RETURN)
        return causes & LINK_LOST

    def _on_the_ground(self, causes: int) -> int:
        task = self._modes.task
        if isinstance(task, Piloted) and causes & LINK_LOST:
            self._sticks.throttle = 0.0
        elif self._modes.mode == mode.MODE_TAXI and causes & (LINK_LOST | FENCE_BREACHED):
            self._modes.stop_taxiing("failsafe")
        elif isinstance(task, Takeoff):
            try:
                task.reject("failsafe")
            except Refused:
                return causes
        return causes & LINK_LOST

    def _without_operator(self, dt: float) -> None:
        """Return, circle for a while, and land. If that landing is given up, begin again."""
        modes = self._modes
        if modes.mode == mode.MODE_LOITER or not self._is_coming_down:
            self._is_coming_down = False
            modes.select(mode.MODE_RETURN)
        if modes.mode == mode.MODE_RETURN and modes.task and modes.task.phase == CIRCLE:
            self._circled_s += dt
        if self._circled_s > self._cascade.param[LINK_LAND_WAIT]:
            self._circled_s = 0.0
            try:
                modes.land_from_anywhere()
                self._is_coming_down = True
            except Refused:
                pass  # it knows no runway, so it goes on circling

    def _watch_for_a_crash(self, dt: float) -> None:
        """Under power it would slide on for good. A pause ends a slide, but not a flight."""
        state = self._state
        if isinstance(self._modes.task, Piloted):
            self.stuck_s = self.motor_pause_s = 0.0
            return
        is_still = state.ground_speed_mps + abs(state.climb_mps) < 2
        is_stuck = is_still and state.airspeed_mps < self._cascade.param[air.SPEED_MIN] * 0.9
        if state.has_crashed and (state.throttle or self.motor_pause_s):  # else it is a landing
            self.stuck_s += dt * _AFTER_A_BLOW
        else:
            self.stuck_s = self.stuck_s + dt if is_stuck else 0.0
        if self.motor_pause_s:
            is_down = is_stuck or is_sliding(state, _SIDEWAYS)
            self.motor_pause_s = _PAUSE_S if is_down else max(self.motor_pause_s - dt, 0.0)
        elif state.throttle and is_sliding(state, _SIDEWAYS):
            self.motor_pause_s = _PAUSE_S
            self._controls.say(mav.SEVERITY_WARNING, "Motor paused: it felt the ground")

    def _watch_battery(self, dt: float) -> None:
        """It acts once, so that the pilot can overrule it."""
        modes = self._modes
        if self.battery.is_low(dt):
            self.battery.is_answered = True
            self._controls.say(mav.SEVERITY_CRITICAL, "Failsafe: battery low")
            if not isinstance(modes.task, Landing) and modes.mode != mode.MODE_LAND:
                try:
                    modes.land_from_anywhere()
                except Refused:
                    modes.select(mode.MODE_RETURN)

    def _watch_engine(self, dt: float) -> None:
        """There is no engine sensor, so judge by what full power does to height and speed."""
        state, cascade, task = self._state, self._cascade, self._modes.task
        losing = cascade.energy_climb_mps < _LOSING * state.true_airspeed_mps
        if losing:  # so it does in sinking air, but then more pulls it on than its wing explains
            lift, speed, param = -state.force[2], state.airspeed_mps, cascade.param
            alpha = alpha_from_lift(lift, speed, param[air.SPEED_MIN], param[air.ALPHA_MAX])
            losing = state.force[0] < lift * (alpha + _ALPHA_DOUBT)
        automatic = not (
            state.on_ground or self._modes.recovery or isinstance(task, (Piloted, Glide))
        )
        straining = cascade.least_speed_mps and state.airspeed_mps > cascade.asked_speed_mps
        if isinstance(task, Landing) and state.airspeed_mps > cascade.param[air.SPEED_CRUISE]:
            straining = True  # down a steep slope, full power may be wanted for the speed alone
        if automatic and cascade.param[air.GLIDER]:
            runway = self._modes.field()
            if isinstance(task, Landing) or (runway and must_glide(self._controls, runway, state)):
                self._modes.glide()
        elif automatic and losing and not straining and cascade.outputs[air.THROTTLE] > _FULL_POWER:
            self._powerless_s += dt
            if 0 < cascade.param[ENGINE_WAIT] <= self._powerless_s:
                self._modes.glide()
        else:
            self._powerless_s = 0.0
