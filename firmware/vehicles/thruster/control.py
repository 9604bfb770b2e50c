"""One tick of the flight control system, from the sensors to the thrusters.

All of it would not fit into one tick of a Pico, so the schedule in `vehicle.py` gives each tick one
job or none. Every tick learns from the sensors. One with a job also gives one allocator one budget
of work: that of the thrusters if they need it, or else that of the survey.
"""

from math import radians

from firmware.control.maths import blend, clamp
from firmware.vehicles.thruster.capability import ADRIFT, POINTING, WEIGHTLESS_MPS2, Capability
from firmware.vehicles.thruster.layout import Layout
from firmware.vehicles.thruster.modes import MANUAL
from firmware.vehicles.thruster.propulsion import Propulsion
from firmware.vehicles.thruster.spatial import ZERO, length
from firmware.vehicles.thruster.translation import AID_ANTI_GRAVITY, AID_G_LIMIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable
    from typing import Protocol

    from firmware.records import State
    from firmware.vehicles.thruster.estimator import Estimator
    from firmware.vehicles.thruster.frame import Frame
    from firmware.vehicles.thruster.guidance import Guidance
    from firmware.vehicles.thruster.modes import Modes
    from firmware.vehicles.thruster.piloted import Piloted
    from firmware.vehicles.thruster.spatial import Vector
    from firmware.vehicles.thruster.translation import Translation

    class Parts(Protocol):
        frame: Frame
        translation: Translation
        piloted: Piloted
        guidance: Guidance
        modes: Modes
        outputs: array[float]


# The jobs of a tick, as bits.
TEND = 1  # the inspection, and the gyros' momentum
PLAN = 2  # the route and guidance
FLY = 4  # the loops

_HELD_S = 0.025  # the mean age of the loops' latest demand
# A damaged craft gives up thrust as its attitude strays from the first of these to the second.
_STRAYING, _ASTRAY = radians(1), radians(6)
_CALM = radians(4)  # of error, and of a second's turn


class Control:
    """It lasts from arming to disarming, and so does all that it learns."""

    def __init__(
        self,
        parts: "Parts",
        state: "State",
        param: "array[float]",
        say: "Callable[[int, str], None]",
    ) -> None:
        self._parts = parts
        self._state = state
        self._estimate: "Estimator" = state.own
        self._param = param
        layout = Layout(param)
        self.propulsion = Propulsion(layout, parts.outputs, say)
        self.able = Capability(self.propulsion, say)
        self._lag_s = sum(layout.lags_s) / layout.count + _HELD_S
        self._unflown_s = self._untended_s = self._unplanned_s = 0.0  # each job's `dt`
        self._is_urgent = self._is_tended = False

    def update(self, jobs: int, dt: float) -> None:
        state, propulsion = self._state, self.propulsion
        self._unflown_s += dt
        self._untended_s += dt
        self._unplanned_s += dt
        self._is_urgent |= propulsion.sense(state.force, state.body_rates, dt)
        self._is_tended |= jobs & TEND != 0
        if not (jobs and self._is_tended):  # the gyros' bounds come first
            return
        if jobs & TEND:
            propulsion.is_calm = self._parts.frame.error_rad + length(state.body_rates) < _CALM
            propulsion.tend(self._estimate.rotation, self._untended_s)
            self._untended_s = 0.0
        if jobs & PLAN:
            self._plan(self._unplanned_s)
            self._unplanned_s = 0.0
        if jobs & FLY:
            self._fly(self._unflown_s)
            self._unflown_s = 0.0
        is_busy, self._is_urgent = self._is_urgent or not propulsion.is_solved, False
        if is_busy or jobs & FLY:
            propulsion.allocate()
        if not is_busy and jobs != FLY and self._estimate.is_ready:
            self.able.update(self._estimate.gravity)

    def _plan(self, dt: float) -> None:
        parts = self._parts
        if parts.modes.mode != MANUAL and self._estimate.is_ready:
            parts.guidance.plan(self.able, parts.modes.steer(dt))

    def _fly(self, dt: float) -> None:
        parts, able = self._parts, self.able
        frame, translation, guidance = parts.frame, parts.translation, parts.guidance
        self._estimate.catch_up()
        frame.move(dt)
        translation.look(self._lag_s)
        holding, stiffness = translation.holding, 1.0
        if not self._estimate.is_ready:
            rates = acceleration = holding = ZERO
        elif parts.modes.mode == MANUAL:
            piloted = parts.piloted
            piloted.fly(able, dt)
            rates, acceleration, stiffness = piloted.rates, piloted.acceleration, piloted.stiffness
        else:
            guidance.fly(dt)
            rates, acceleration = guidance.rates, guidance.acceleration
            holding = guidance.holding or holding
        frame.follow(rates, stiffness, able, dt)
        self.propulsion.ask_turn(frame.reaction, frame.rotation)
        self._ask_force(holding, acceleration)

    def _ask_force(self, holding: "Vector", acceleration: "Vector") -> None:
        parts, propulsion, able = self._parts, self.propulsion, self.able
        leeway = 0.0
        if propulsion.inspection.lost:
            leeway = length(holding) * blend(parts.frame.error_rad, _STRAYING, _ASTRAY, 0.0, 1.0)
            if able.way == POINTING and parts.modes.mode != MANUAL:
                leeway += 0.3 * (length(holding) + length(acceleration))
            elif able.way == ADRIFT and length(self._estimate.gravity) > WEIGHTLESS_MPS2:
                # At full thrust, nothing would be left to steer with.
                lift = clamp(-holding[2], 0.0, 0.8 * max(able.reach[5], 0.0))
                holding, acceleration = (0.0, 0.0, -lift), ZERO
        # Anti-gravity's switch is the pilot's: the other modes could not do without it.
        holds = self._param[AID_ANTI_GRAVITY] or parts.modes.mode != MANUAL
        steady = holding if holds else propulsion.outside_force()
        propulsion.guards_load = bool(self._param[AID_G_LIMIT]) and parts.modes.mode == MANUAL
        if self._param[AID_G_LIMIT]:
            steady, acceleration = parts.translation.within_g_limit(steady, acceleration)
        propulsion.ask_force(steady if holds else None, acceleration, leeway)
