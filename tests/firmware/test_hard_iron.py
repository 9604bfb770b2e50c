import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from firmware.estimation.aiding import HardIron

EARTH = (0.24, 0.05, -0.42)
OFFSETS = (0.006, -0.008, 0.004)


def readings(headings_deg, bank_deg=0.0, seed=0):
    angles = [(heading, 0, bank_deg) for heading in headings_deg]
    fields = Rotation.from_euler("ZYX", angles, degrees=True).inv().apply(EARTH) + OFFSETS
    return (fields + np.random.default_rng(seed).normal(0, 0.002, fields.shape)).tolist()


def turn(seed=0):
    """Half a minute straight, then half a turn."""
    return readings([0] * 300, 0, seed) + readings(np.linspace(0, 180, 300), 30, seed + 100)


TURN = turn()


def learned(fields):
    iron = HardIron()
    for field in fields:
        iron.remove(field)
    return -np.array(iron.remove((0.0, 0.0, 0.0)))


@pytest.mark.parametrize("seed", range(5))
def test_half_a_turn_shows_the_level_offsets(seed):
    assert learned(turn(seed))[:2] == pytest.approx(OFFSETS[:2], abs=0.002)


def test_an_hour_of_straight_flight_teaches_nothing():
    assert max(abs(learned(readings([40] * 36_000)))) < 0.001


@given(st.tuples(st.floats(width=32), st.floats(width=32), st.floats(width=32)))
def test_wild_readings_do_not_mislead_it(wild):
    fields = TURN.copy()
    fields[7::20] = [wild] * len(fields[7::20])
    assert learned(fields)[:2] == pytest.approx(OFFSETS[:2], abs=0.003)


@pytest.mark.parametrize("count", [1, 500])
def test_a_start_beside_a_magnet_does_not_stop_it_learning(count):
    fields = [(0.0, 0.9, 0.0)] * count + TURN
    assert learned(fields)[:2] == pytest.approx(OFFSETS[:2], abs=0.002)


def test_a_drifting_sensor_is_not_learned_away():
    drifting = [(x, y, z + 0.002 * n) for n, (x, y, z) in enumerate(readings([0] * 300))]
    assert math.hypot(*learned(readings([0] * 300) + drifting)) < 0.01
