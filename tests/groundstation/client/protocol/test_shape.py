import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundstation.client.protocol.framing import rig_tunnel
from groundstation.client.protocol.shape import PAYLOAD_TYPE, heard_shapes, shape_packet
from hil.flight.plan import Plan
from hil.scenario.options import Options


def test_the_gliders_outline_arrives():
    shape = Plan("circuit", Options(aircraft="glider")).vehicle_type.shape()
    heard = heard_shapes(shape_packet(3, shape, 1))[3]
    assert (heard.layout, heard.span_m, heard.has_wheels, heard.has_motor) == ("vtail", 2, 0, 1)
    assert (heard.root_chord_m + heard.tip_chord_m) / 2 == pytest.approx(0.36 / 2)


@given(st.binary(max_size=40))
def test_any_bytes_give_a_sound_shape_or_none(noise):
    for shape in heard_shapes(rig_tunnel(1, PAYLOAD_TYPE, b"\1\1\2" + noise)).values():
        assert all(0 < metres < 1000 for metres in shape[1:5])
