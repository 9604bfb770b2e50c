"""Navigate: hold the speed, the heading and the vertical target that the operator sets."""

from math import atan2, degrees

from firmware.control.maths import clamp
from firmware.link import wire
from firmware.mission.targets import Turn
from firmware.records import State
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.tasks.task import Controls, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

NAVIGATE = declare.phase("navigate", "Holding the operator's targets.")

NAV_PITCH_MODE = declare.readout(
    "NAV_PITCH_MODE", "", "What is held: 0 pitch, 1 flight path, 2 climb rate, 3 altitude."
)
NAV_VERTICAL = declare.readout(
    "NAV_VERTICAL", "", "The target of NAV_PITCH_MODE, in degrees, m/s or m."
)
NAV_HEADING = declare.readout("NAV_HEADING", "deg", "The heading that is held.")


def flight_path(climb_mps: float, state: State) -> float:
    """The angle above the horizon that this climb rate makes."""
    return atan2(climb_mps, max(state.ground_speed_mps, 1.0))


class Navigate(Task):
    def __init__(self, controls: Controls, state: State) -> None:
        """It begins by holding the present heading and altitude."""
        super().__init__(controls, NAVIGATE)
        self.steps[NAVIGATE] = self.hold
        self.heading = state.heading
        self.ordered_turn: "Turn | None" = None  # if it is not simply the shortest
        self.pitch_mode = wire.HOLD_ALTITUDE
        self.vertical = state.altitude_m
        self._found = (self.heading, self.vertical)

    def begin_here(self, state: State) -> None:
        """What the operator has set meanwhile stays, and so does height that a dive has cost."""
        heading, altitude_m = self._found
        if self.heading == heading:
            self.heading = state.heading
        if self.vertical == altitude_m:
            self.vertical = max(altitude_m, state.altitude_m)

    def set_pitch_mode(self, pitch_mode: int, target: "float | None", state: State) -> None:
        """With no target, hold the present value."""
        path = flight_path(state.climb_mps, state)
        present = (state.pitch, path, state.climb_mps, state.altitude_m)
        self.pitch_mode = pitch_mode
        self.vertical = present[pitch_mode] if target is None else target
        self.cascade.smooth_next()

    def keep_above(self, altitude_m: float) -> None:
        self.vertical = max(self.vertical, altitude_m)

    def take_targets(self, other: "Navigate") -> None:
        self.heading = other.heading
        self.pitch_mode = other.pitch_mode
        self.vertical = other.vertical

    def target_altitude_m(self, state: State) -> float:
        return self.vertical if self.pitch_mode == wire.HOLD_ALTITUDE else state.altitude_m

    def hold(self, state: State, dt: float) -> int:
        self.hold_vertical(state, dt)
        heading = self.ordered_turn.lead(state.heading, dt) if self.ordered_turn else self.heading
        self.cascade.hold_heading(heading, state, dt)
        self.controls.cruise(state, dt)
        return NAVIGATE

    def hold_vertical(self, state: State, dt: float) -> None:
        cascade, target = self.cascade, self.vertical
        if self.pitch_mode == wire.HOLD_ALTITUDE:
            self.controls.cruise_at(target, 0.0, state, dt)
        elif self.pitch_mode == wire.HOLD_CLIMB_RATE:
            cascade.hold_climb_rate(target, state, dt)
        elif self.pitch_mode == wire.HOLD_FLIGHT_PATH:
            cascade.hold_flight_path(target, state, dt)
        else:
            cascade.hold_pitch(clamp(target, cascade.climb.low, cascade.climb.high), state, dt)

    def report(self, state: State, readouts: "array[float]") -> None:
        is_angle = self.pitch_mode <= wire.HOLD_FLIGHT_PATH
        readouts[NAV_PITCH_MODE] = self.pitch_mode
        readouts[NAV_VERTICAL] = degrees(self.vertical) if is_angle else self.vertical
        readouts[NAV_HEADING] = degrees(self.heading) % 360
