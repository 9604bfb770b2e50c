"""The climb away from a runway, which ends both a takeoff and a go-around."""

from firmware.geo import Line
from firmware.records import State
from firmware.supervisor import under_fence
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.tasks.task import DONE, Controls, Task

TAKEOFF_CLIMB = declare.phase("takeoff.climb", "Climbing out along the runway.")
GO_AROUND = declare.phase("landing.go_around", "Climbing away from an abandoned landing.")

TKOFF_SPEED = declare.param("TKOFF_SPEED", 38, 3, 200, "m/s", "Airspeed in the climb-out.")
TKOFF_CLIMB = declare.param("TKOFF_CLIMB", 3.5, 0.5, 50, "m/s", "Climb rate in the climb-out.")
TKOFF_HEIGHT = declare.param(
    "TKOFF_HEIGHT", 60, 5, 1000, "m", "A takeoff or a go-around ends this high above the runway."
)
TKOFF_SAFE_HGT = declare.param(
    "TKOFF_SAFE_HGT",
    15,
    1,
    200,
    "m",
    "Until this height after takeoff, the wings stay level and gear and flaps down.",
)

_HASTE = 4.0  # of the throttle's travel, a second


class ClimbOut(Task):
    def __init__(self, controls: Controls, phase: int, runway: Line, height_m: float) -> None:
        """Climb to `height_m` above the runway, or to the usual height if that is more."""
        super().__init__(controls, phase)
        self.steps[phase] = self.climb
        self.runway = runway
        usual_m = max(under_fence(self.param[TKOFF_HEIGHT], self.param), self.param[TKOFF_SAFE_HGT])
        self.altitude_m = runway.place.altitude_m + max(height_m, usual_m)

    def is_low(self, state: State) -> bool:
        return state.altitude_m - self.runway.place.altitude_m < self.param[TKOFF_SAFE_HGT]

    def climb(self, state: State, dt: float) -> int:
        cascade, param = self.cascade, self.param
        # Climb gently until the speed has built, so that the power goes there first.
        spare_mps = state.airspeed_mps - param[air.SPEED_MIN]
        wanted_mps = param[TKOFF_SPEED] - param[air.SPEED_MIN]
        climb_mps = param[TKOFF_CLIMB] * min(1.0, spare_mps / max(wanted_mps, 1.0))
        self.outputs[air.WHEEL_BRAKE] = 0.0
        cascade.hold_sideslip(0.0, state, dt)
        if self.is_low(state):
            cascade.is_low = True
            self.outputs[air.THROTTLE] = min(self.outputs[air.THROTTLE] + dt * _HASTE, 1.0)
            cascade.move_throttle(1.0, dt)
            most_mps = cascade.climb_at(param[air.SPEED_MIN] * 0.9, state)
            climb_mps = min(max(climb_mps, param[TKOFF_CLIMB] * 0.25), max(most_mps, -0.5))
            cascade.force_climb_rate(climb_mps, state, dt)
            cascade.hold_roll(0.0, state, dt)
            return self.phase
        self.runway.locate(state.lat, state.lon)
        cascade.hold_speed(param[TKOFF_SPEED], state, dt)
        cascade.hold_climb_rate(climb_mps, state, dt)
        self.guidance.follow(self.runway, 0.0, state, dt)
        cascade.clean_up(state, dt)
        fast_enough = state.airspeed_mps >= min(param[air.SPEED_CLEAN], param[TKOFF_SPEED] * 0.95)
        return DONE if fast_enough and state.altitude_m >= self.altitude_m else self.phase
