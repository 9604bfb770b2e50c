"""The status message and the layout, as the ground station reads them."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundstation.client.attitude import angles_of
from groundstation.client.protocol.thrusters import decode_status, layout
from hil.vehicles.lookup import load_aircraft
from hil.vehicles.thruster.vehicle_type import layout_params

FORMAT_1 = bytes.fromhex("0103 0000 0000 5a20 06000000 04000000 e70064 2a 3264 0000 007d")


def test_a_status_of_format_1_is_read():
    status = decode_status(FORMAT_1)
    assert angles_of(status.offset) == pytest.approx((0, 0, 30), abs=0.01)
    assert status[1:] == ((0.5, 0, 0), (1, 0, 1), {2, 3}, {3}, (-0.25, 0, 1), 0.42)


def test_one_that_is_cut_short_or_of_another_format_is_not():
    assert {decode_status(FORMAT_1[:size]) for size in range(len(FORMAT_1))} == {None}
    assert decode_status(b"\x02" + FORMAT_1[1:]) is None


@given(st.integers(0, 4), st.binary(min_size=26, max_size=40))
def test_whatever_the_bytes_a_status_is_in_range(count, rest):
    status = decode_status(bytes([1, count]) + rest)
    assert math.hypot(*status.offset) == pytest.approx(1)
    assert all(0 <= share <= 1 for share in status.outputs + status.health)
    assert status.lost | status.stuck <= set(range(1, count + 1))


@pytest.mark.parametrize("name", ["dart", "hauler"])
def test_the_layout_comes_back_from_the_parameters(name):
    craft = load_aircraft(name)
    for shown, rated in zip(layout(layout_params(craft)), craft.thrusters, strict=True):
        assert (shown.place_m, shown.most_n) == (rated.place_m, rated.most_n)
        assert shown.direction == pytest.approx(rated.direction)
