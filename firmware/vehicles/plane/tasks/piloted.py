"""The two modes in which a person flies: sticks to surfaces, or sticks to attitudes."""

from firmware.link import wire
from firmware.records import State, Sticks
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.tasks.task import Controls, Task

MANUAL = declare.phase("manual", "The sticks move the surfaces.")
STABILISED = declare.phase("stabilised", "The sticks set bank and pitch.")

_HANDOVER_S = 0.5
_STICK_SIDESLIP = 0.15  # rad at full rudder stick
# Flight is trimmed once the sticks and the aircraft have kept this still for this long.
_TRIMMED_S = 2.0
_STILL_STICKS = 0.15
_STILL_RATE = 0.1  # rad/s
_LEVEL = 0.25  # rad


class Piloted(Task):
    def __init__(self, controls: Controls, phase: int, state: State, sticks: Sticks) -> None:
        super().__init__(controls, phase)
        self.steps = {MANUAL: self.manual, STABILISED: self.stabilised}
        self._sticks = sticks
        self._handover_s = _HANDOVER_S
        self._still_s = 0.0
        self._still_at = (0.0, 0.0, 0.0)
        if sticks.fresh_s <= 0:  # nobody holds them yet
            sticks.throttle = 0.0 if state.on_ground else self.outputs[air.THROTTLE]
            sticks.buttons = wire.BUTTON_BRAKES if state.on_ground else 0
            if self.outputs[air.FLAPS] > 0.5:
                sticks.buttons |= wire.BUTTON_FLAPS

    def manual(self, state: State, dt: float) -> int:
        self._move(air.AILERON, self._sticks.roll, dt)
        self._move(air.ELEVATOR, self._sticks.pitch, dt)
        self._move(air.RUDDER, self._sticks.yaw, dt)
        self._levers(state, dt)
        return MANUAL

    def stabilised(self, state: State, dt: float) -> int:
        cascade, sticks = self.cascade, self._sticks
        cascade.hold_roll(sticks.roll * cascade.heading.high, state, dt)
        cascade.hold_pitch(sticks.pitch * cascade.climb.high, state, dt)
        if state.on_ground:
            self._move(air.RUDDER, sticks.yaw, dt)
        else:
            cascade.hold_sideslip(-sticks.yaw * _STICK_SIDESLIP, state, dt)
        self._levers(state, dt)
        return STABILISED

    def _levers(self, state: State, dt: float) -> None:
        outputs, buttons = self.outputs, self._sticks.buttons
        self._move(air.THROTTLE, self._sticks.throttle, dt)
        outputs[air.STEERING] = self._sticks.yaw if state.on_ground else 0.0
        outputs[air.WHEEL_BRAKE] = outputs[air.SPEED_BRAKE] = bool(buttons & wire.BUTTON_BRAKES)
        outputs[air.FLAPS] = bool(buttons & wire.BUTTON_FLAPS)
        outputs[air.GEAR] = state.on_ground or not buttons & wire.BUTTON_GEAR_UP
        self._handover_s -= dt
        self._watch_trim(state, dt)

    def _watch_trim(self, state: State, dt: float) -> None:
        """Tell the loops what holds steady flight, so that they can take over without a dip."""
        sticks, (roll, pitch, throttle) = self._sticks, self._still_at
        moved = (
            abs(sticks.roll - roll) + abs(sticks.pitch - pitch) + abs(sticks.throttle - throttle)
        )
        self._still_s += dt
        if (
            moved + abs(sticks.yaw) > _STILL_STICKS
            or abs(state.roll_rate) + abs(state.pitch_rate) > _STILL_RATE
            or max(abs(state.roll), abs(state.pitch)) > _LEVEL
            or state.airspeed_mps < self.param[air.SPEED_MIN]
            or state.on_ground
        ):
            self._still_s, self._still_at = 0.0, (sticks.roll, sticks.pitch, sticks.throttle)
        elif self._still_s > _TRIMMED_S:
            self._still_s = 0.0
            self.cascade.note_trim(state)

    def _move(self, channel: int, position: float, dt: float) -> None:
        """Follow the stick, easing over to it from where the autopilot left the control."""
        share = dt / self._handover_s if self._handover_s > dt else 1.0
        self.outputs[channel] += (position - self.outputs[channel]) * share
