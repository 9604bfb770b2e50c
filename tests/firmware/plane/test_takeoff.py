"""What rejects a takeoff that no built-in aircraft can be made to meet."""

from math import radians

import pytest

from boards.bundler.description import vehicle_class
from firmware.params import Params
from firmware.records import State
from firmware.vehicles.plane.control.cascade import Cascade
from firmware.vehicles.plane.tasks.takeoff import Takeoff
from firmware.vehicles.plane.tasks.task import Controls


@pytest.mark.parametrize(
    ("bank_deg", "on_ground", "rejects"),
    [(25, True, True), (-25, True, True), (15, True, False), (25, False, False)],
)
def test_it_stops_if_it_is_tipping_over_on_its_wheels(bank_deg, on_ground, rejects):
    state, params, said = State(), Params(vehicle_class("plane").declarations.param_table), []
    state.roll, state.on_ground = radians(bank_deg), on_ground
    cascade = Cascade(params)
    cascade.begin_tick(state, 0.02)
    controls = Controls(cascade, params, lambda severity, text: said.append(text))
    Takeoff(controls, state, None, None, 0.0).update(state, 0.02)
    assert said == ["Takeoff rejected: tipping over"] * rejects
