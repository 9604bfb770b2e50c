"""The recovery from an upset: unload, roll the wings level, and pull or push to level flight.

It comes before every automatic task, which waits for it. Roll and pitch angles lead nowhere near
the vertical, so it flies the body's own rates, on the gains of the ROLL and PITCH loops.
"""

from math import atan2, cos, degrees, radians, sin

from firmware.control.maths import blend, clamp
from firmware.link import mavlink as mav
from firmware.records import GRAVITY, State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.control.cascade import PITCH
from firmware.vehicles.plane.tasks.task import DONE, Controls, Task

RECOVER = declare.phase("recover", "Levelling the wings and the flight path after an upset.")

# How far past BANK_MAX or PITCH_MAX is an upset, in rad. Gusts and test signals need their room.
_UPSET = 0.35
_UPSET_FROM_A_PILOT = 0.05
_AHEAD_S = 1.0  # how far a pilot's rates are taken to carry it

_PULL = 0.8  # of LOAD_MAX
_PUSH = -0.2
_PATH_S = 1.0  # the time constant with which the path comes level
_ROLL_S = 0.4  # and the wings
_ALPHA_S = 1.0  # and the angle of attack comes to its limit; any quicker, and an airliner hunts
_USUAL_I, _STIFFEST = 0.36, 4.0  # of PITCH_P, and the most times that
_LOAD_GAIN = 1.0
_SPEED_AHEAD_S = 3.0
_STRAIGHT_DOWN = -1.35  # rad
_STALLED = 1.6  # of ALPHA_MAX
_UNLOAD_S = 1.0
_ROCK_DAMPING = 0.5  # of the ailerons, for each rad/s
_CLIMB = 0.03  # rad. It aims a little above level, so as to stop sinking.
_LEVEL = 0.08  # rad of bank or flight path, and rad/s


class Recovery(Task):
    def __init__(self, controls: Controls, state: State) -> None:
        super().__init__(controls, RECOVER)
        self.steps[RECOVER] = self.recover
        self._pitch_lag = 0.0  # how far the nose is behind the rate that was asked of it
        self._unloading_s = 0.0
        attitude = (degrees(state.roll), degrees(state.pitch))
        controls.say(mav.SEVERITY_WARNING, "Recovering from bank %d, pitch %d" % attitude)

    def recover(self, state: State, dt: float) -> int:
        cascade, param = self.cascade, self.param
        path, alpha = _air_angles(state)
        self._set_power(path, state, dt)
        self._level_the_wings(state, dt)
        self._hold_load(self._load_for(path, state), alpha, state, dt)
        self._unloading_s -= dt
        if alpha > radians(param[air.ALPHA_MAX]) * _STALLED:
            self._unloading_s = _UNLOAD_S
        if self._unloading_s > 0:  # a stalled wing rocks, and chasing its bank would keep that up
            self._pitch_lag = self.outputs[air.ELEVATOR] = 0.0
            self.outputs[air.AILERON] = clamp(state.body_rates[0] * -_ROCK_DAMPING, -1.0, 1.0)
        cascade.slip.integrating = False
        cascade.hold_sideslip(0.0, state, dt)
        p, q, _ = state.body_rates
        is_level = abs(state.roll) < 2 * _LEVEL and -_LEVEL / 2 < path - self._aim(state) < _LEVEL
        if (
            is_level
            and abs(p) < 4 * _LEVEL
            and abs(q) < _LEVEL
            and alpha < radians(param[air.ALPHA_MAX]) * 1.1
        ):
            self.controls.say(mav.SEVERITY_NOTICE, "Recovered")
            return DONE
        return DONE if state.on_ground else RECOVER

    def _aim(self, state: State) -> float:
        """Too slow to fly level, it dives for speed."""
        return blend(state.airspeed_mps / self.param[air.SPEED_MIN], 0.7, 1.0, -0.3, _CLIMB)

    def _set_power(self, path: float, state: State, dt: float) -> None:
        """For the speed that this climb or dive is about to bring."""
        param, outputs = self.param, self.outputs
        coming_mps = state.airspeed_mps - GRAVITY * sin(path) * _SPEED_AHEAD_S
        cruise_mps, most_mps = param[air.SPEED_CRUISE], param[air.SPEED_MAX]
        outputs[air.THROTTLE] = blend(coming_mps, cruise_mps * 0.9, cruise_mps * 1.2, 1.0, 0.0)
        outputs[air.SPEED_BRAKE] = param[air.SPEED_BRAKE_MAX] * (coming_mps > most_mps * 0.8)

    def _level_the_wings(self, state: State, dt: float) -> None:
        """Straight up or down, any bank is as good as another."""
        loop, scale = self.cascade.roll, self.cascade.surface_scale
        bank = state.roll * min(3 * cos(state.pitch), 1.0)
        loop.integrating = False
        self.outputs[air.AILERON] = loop.update(
            0.0, bank, dt, rate=state.body_rates[0], scale=scale
        )

    def _load_for(self, path: float, state: State) -> float:
        """The load factor that bends the path to level. A wing that points sideways gets none."""
        most = self.param[air.LOAD_MAX] * _PULL
        bend = (self._aim(state) - path) / _PATH_S * state.true_airspeed_mps / GRAVITY
        # Nearly straight down, rolling only turns the heading, so it pulls through at any bank.
        upright = 1.0 if state.pitch < _STRAIGHT_DOWN else state.cos_roll * abs(state.cos_roll)
        load = clamp(cos(path) + bend, -most, most) * upright
        return max(load, self.param[air.LOAD_MAX] * _PUSH)

    def _hold_load(self, load: float, alpha: float, state: State, dt: float) -> None:
        """Pitch at the rate that gives this load factor, as far as the wing does not stall."""
        loop, scale = self.cascade.pitch, self.cascade.surface_scale
        rate_per_g = GRAVITY / max(state.true_airspeed_mps, self.param[air.SPEED_MIN])
        felt = -state.force[2] / GRAVITY
        path_rate = (felt - state.cos_roll * cos(state.pitch)) * rate_per_g
        alpha_max = radians(self.param[air.ALPHA_MAX])
        alpha_rate = (load - felt) * rate_per_g * (1 + _LOAD_GAIN)
        # A stiff aircraft, whose I is large beside its P, yields little to P: ask it sooner.
        haste = clamp(self.param[PITCH + 1] / (self.param[PITCH] * _USUAL_I + 1e-3), 1.0, _STIFFEST)
        lag_s = _ALPHA_S / haste
        alpha_rate = clamp(
            alpha_rate, (-alpha_max / 2 - alpha) / lag_s, (alpha_max - alpha) / lag_s
        )
        excess = state.body_rates[1] - path_rate - alpha_rate
        if abs(loop.output) < 1 or excess * loop.output > 0:
            self._pitch_lag -= excess * dt
        loop.integrating = False
        target = state.pitch + self._pitch_lag
        self.outputs[air.ELEVATOR] = loop.update(target, state.pitch, dt, rate=excess, scale=scale)


def is_upset(state: State, controls: Controls, from_a_pilot: bool) -> bool:
    cascade = controls.cascade
    bank_max, pitch_max = cascade.heading.high, cascade.climb.high
    if state.on_ground:
        return False
    if not from_a_pilot:
        return abs(state.roll) - _UPSET > bank_max or abs(state.pitch) - _UPSET > pitch_max
    path, alpha = _air_angles(state)
    bank = max(abs(state.roll), abs(state.roll + state.roll_rate * _AHEAD_S))
    pitch = max(abs(path), abs(state.pitch), abs(state.pitch + state.pitch_rate * _AHEAD_S))
    past = max(bank - bank_max, pitch - pitch_max, alpha - radians(cascade.param[air.ALPHA_MAX]))
    return past > _UPSET_FROM_A_PILOT


def _air_angles(state: State) -> "tuple[float, float]":
    """The flight path's angle above the horizon, and the angle of attack, at any attitude."""
    north = state.north_mps - state.wind_north_mps
    east = state.east_mps - state.wind_east_mps
    up = state.climb_mps
    cos_heading, sin_heading = cos(state.heading), sin(state.heading)
    cos_pitch, sin_pitch = cos(state.pitch), sin(state.pitch)
    ahead = north * cos_heading + east * sin_heading
    right = east * cos_heading - north * sin_heading
    below = (ahead * sin_pitch - up * cos_pitch) * state.cos_roll - right * state.sin_roll
    path = atan2(up, abs(complex(north, east)))
    return path, atan2(below, ahead * cos_pitch + up * sin_pitch)
