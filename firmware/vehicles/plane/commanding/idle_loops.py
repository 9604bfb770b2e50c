"""Runs a loop that would be idle, in a place where it is safe to test."""

from firmware.control.maths import clamp
from firmware.geo import Line, Place
from firmware.link import wire
from firmware.records import Refused, State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane.commanding.modes import MODE_NAVIGATE, MODE_TAKEOFF, Modes
from firmware.vehicles.plane.control.cascade import NOSE
from firmware.vehicles.plane.control.guidance import STEER, TRACK
from firmware.vehicles.plane.tasks.navigate import Navigate
from firmware.vehicles.plane.tasks.piloted import Piloted
from firmware.vehicles.plane.tasks.takeoff import TKOFF_CROSS_MAX, TKOFF_DECIDE, Takeoff
from firmware.vehicles.plane.tasks.task import TAXI, TAXI_SPEED, Controls

_RUN_SHARE = 0.65  # of the decision speed: the rudder bites, and the wing cannot lift
_SLOWING_MPS2 = 1.0  # what the wheels of an aircraft with no brakes give


def run_idle_loop(
    modes: Modes, controls: Controls, state: State, loop_id: int, room_m: float
) -> None:
    """`room_m` is the runway that lies ahead. A negative id ends the run."""
    task = modes.task
    if loop_id < 0:
        if isinstance(task, SteeringRun):
            task.reject("the test is over")
        elif isinstance(task, StraightLine):
            task.loop_id = loop_id
    elif loop_id in (STEER, TAXI):
        if isinstance(task, SteeringRun):
            task.run_for(loop_id)
            return
        if not (isinstance(task, Piloted) and state.on_ground):
            raise Refused("It runs on the runway: line up and arm")
        if not room_m > 0:
            raise Refused("It needs the length of the runway ahead")
        modes.mode = MODE_TAKEOFF
        modes.fly(SteeringRun(controls, state, loop_id, room_m))
    elif state.on_ground or not task:
        raise Refused("It runs in flight")
    elif loop_id not in (TRACK, NOSE):
        raise Refused("It is idle in this mode")
    elif modes.mode != MODE_NAVIGATE or not isinstance(task, Navigate):
        raise Refused("It needs the navigate mode")
    else:
        modes.fly(StraightLine(controls, state, loop_id))


class StraightLine(Navigate):
    """Level along the present course, and for NOSE with the rudder holding the heading as in the
    flare. A new heading or pitch mode from the operator ends it."""

    def __init__(self, controls: Controls, state: State, loop_id: int) -> None:
        super().__init__(controls, state)
        self.loop_id = loop_id
        self._line = Line(Place(state.lat, state.lon, state.altitude_m), state.course)
        self._first_heading = self.heading

    def hold(self, state: State, dt: float) -> int:
        is_redirected = self.heading != self._first_heading or self.pitch_mode != wire.HOLD_ALTITUDE
        if self.loop_id < 0 or is_redirected:
            return super().hold(state, dt)
        cascade = self.cascade
        self._line.locate(state.lat, state.lon)
        cascade.hold_altitude(self.vertical, 0.0, state, dt)
        self.guidance.follow(self._line, 0.0, state, dt)
        if self.loop_id == NOSE:
            cascade.hold_speed(self.controls.cruise_speed(), state, dt)
            cascade.align_nose(self.heading, 0.0, state, dt)
        else:
            self.controls.cruise(state, dt)
        return self.phase


class SteeringRun(Takeoff):
    """A takeoff roll at a steady speed, which is rejected in time to stop within `room_m`.

    It is fast for STEER, which must hold at the speed of a landing, and slow for TAXI.
    """

    def __init__(self, controls: Controls, state: State, loop_id: int, room_m: float) -> None:
        super().__init__(controls, state, None, None, 0.0)
        self._room_m = room_m
        self.run_for(loop_id)

    def run_for(self, loop_id: int) -> None:
        self._loop_id = loop_id
        self.hazard = "not at its speed yet"

    def reject(self, reason: str) -> None:
        self.hazard = reason
        super().reject(reason)

    def roll(self, state: State, dt: float) -> int:
        speed_mps, fast_mps = state.ground_speed_mps, self.param[TKOFF_DECIDE] * _RUN_SHARE
        if self._loop_id == TAXI:
            wanted_mps = min(self.param[TAXI_SPEED], fast_mps)
            short = 1 - speed_mps / wanted_mps
            self.controls.hold_ground_speed(wanted_mps, 0.0, state, dt)
        else:
            short = 1 - max(speed_mps, state.airspeed_mps) / fast_mps
            self.cascade.move_throttle(clamp(0.5 + 5 * short, 0.0, 1.0), dt)
            self.outputs[air.WHEEL_BRAKE] = 0.0
        self._steer(state, dt)
        if abs(short) < 0.1:
            self.hazard = ""
        if abs(self.runway.cross_track_m) > self.param[TKOFF_CROSS_MAX]:
            self.reject("off the centreline")
        elif speed_mps * speed_mps / (2 * _SLOWING_MPS2) - self.runway.to_go_m > self._room_m:
            self.reject("no runway left")
        return self.phase
