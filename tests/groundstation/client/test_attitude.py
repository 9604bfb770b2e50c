import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundstation.client.attitude import angles_of, body_to_world, quaternion_of
from groundstation.client.tracking.situation import Situation

ANGLES = st.tuples(st.floats(-180, 180), st.floats(-89, 89), st.floats(0, 360))


@given(ANGLES)
def test_angles_survive_being_a_quaternion(angles):
    back = angles_of(quaternion_of(angles))
    assert np.allclose(body_to_world(*back), body_to_world(*angles), atol=1e-9)


def test_a_picture_glides_straight_through_the_top_of_a_loop():
    before = Situation(roll_deg=0, pitch_deg=80, heading_deg=0)
    after = Situation(roll_deg=180, pitch_deg=80, heading_deg=180)
    assert before.towards(after, 0.25).angles == pytest.approx((0, 85, 0), abs=0.1)
