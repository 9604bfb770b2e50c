"""What keeps the nose from going too far, where no built-in aircraft comes near it."""

from math import radians

import pytest

from boards.bundler.description import vehicle_class
from firmware.estimation import health
from firmware.params import Params
from firmware.records import GRAVITY, State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane.control.cascade import Cascade
from firmware.vehicles.plane.tasks.task import Controls, Task


def new_controls():
    params = Params(vehicle_class("plane").declarations.param_table)
    return Controls(Cascade(params), params, lambda severity, text: None)


def pull_up(times_least_speed, load, fitted=health.PITOT):
    """The elevator after 4 s of asking for a high nose, on a path 20 degrees below it."""
    cascade, state = new_controls().cascade, State()
    cascade.param[air.SPEED_MAX] = 200
    state.airspeed_mps = times_least_speed * cascade.param[air.SPEED_MIN]
    state.on_ground, state.cos_roll, state.climb_angle = False, 1.0, radians(-20)
    state.fitted = fitted
    state.force = (0.0, 0.0, -GRAVITY * load)
    for _ in range(200):
        cascade.begin_tick(state, 0.02)
        cascade.pitch.integrating = False
        cascade.hold_pitch(radians(20), state, 0.02)
        cascade.end_tick()
    return cascade.outputs[air.ELEVATOR]


def test_far_from_the_stall_it_may_pull_as_hard_at_any_speed():
    assert pull_up(2.0, load=1) == pytest.approx(pull_up(1.3, load=1), rel=0.02)
    assert pull_up(2.0, load=1) > 0 > pull_up(2.0, load=3.5)
    assert pull_up(2.0, load=1, fitted=0) < pull_up(2.0, load=1) / 2  # it may be slower


@pytest.mark.parametrize(
    ("pitch_deg", "target_deg", "gyro_gap_s", "brakes"),
    [(-8, 0, 0, False), (-3, 0, 0, True), (0, 10, 0, True), (-8, -25, 0, True), (-8, 0, 1, True)],
)
def test_it_lets_go_of_the_brakes_only_as_it_noses_over(pitch_deg, target_deg, gyro_gap_s, brakes):
    controls, state = new_controls(), State()
    state.on_ground, state.pitch, state.gyro_gap_s = True, radians(pitch_deg), gyro_gap_s
    controls.cascade.pitch.target = radians(target_deg)
    outputs = controls.cascade.outputs
    outputs[air.WHEEL_BRAKE] = 0.2
    controls.cascade.begin_tick(state, 0.02)
    Task(controls, 0).brake_to_rest(0.0, state, 0.02)
    assert bool(outputs[air.WHEEL_BRAKE]) == brakes
