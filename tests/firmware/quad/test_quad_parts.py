"""The quad's mixer, filters, attitude error and display, each alone."""

import math
from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boards.bundler.bundle import build_bundle
from firmware.estimation.inertial import Inertial
from firmware.params import Params
from firmware.records import State
from firmware.vehicles.quad import declare, osd
from firmware.vehicles.quad.cascade import tilt_of
from firmware.vehicles.quad.gyro import GYRO_LPF, NOTCH_Q, GyroFilter
from firmware.vehicles.quad.mixer import mix
from firmware.vehicles.quad.vehicle import Vehicle
from groundstation.client.protocol.osd import (
    COLUMNS,
    PAYLOAD_TYPE,
    ROWS,
    Screen,
    Stroke,
    Text,
    decode,
)

IDLE = 0.01
ANGLES = st.floats(-math.pi, math.pi)


def mixed(*asked):
    """The thrust, roll, pitch and yaw that the motors then give, and whether that is all."""
    outputs = array("f", [0] * 4)
    whole = mix(outputs, *asked, IDLE)
    assert all(math.sqrt(IDLE) - 1e-6 <= output <= 1 + 1e-6 for output in outputs)
    a, b, c, d = (output**2 / 4 for output in outputs)
    return (a + b + c + d, b + c - a - d, a + c - b - d, a + b - c - d), whole


@given(st.floats(0, 1), st.floats(-0.24, 0.24), st.floats(-0.24, 0.24), st.floats(-0.2, 0.2))
def test_roll_and_pitch_are_kept_at_any_thrust(thrust, roll, pitch, yaw):
    given, whole = mixed(thrust, roll, pitch, yaw)
    assert given[1:3] == pytest.approx((roll, pitch), abs=1e-5)
    assert given[3] == pytest.approx(yaw, abs=1e-5) if whole else abs(given[3]) <= abs(yaw) + 1e-5


@given(st.floats(0, 1), ANGLES, st.floats(0.6, 5), st.floats(-5, 5))
def test_too_much_torque_keeps_its_direction(thrust, direction, size, yaw):
    (_, roll, pitch, _), whole = mixed(
        thrust, size * math.cos(direction), size * math.sin(direction), yaw
    )
    assert not whole
    assert roll * math.cos(direction) + pitch * math.sin(direction) > 0.34
    assert roll * math.sin(direction) == pytest.approx(pitch * math.cos(direction), abs=1e-5)


def test_what_fits_is_given_exactly():
    assert mixed(0.5, 0.1, -0.2, 0.05) == (pytest.approx((0.5, 0.1, -0.2, 0.05), abs=1e-6), True)


@given(ANGLES, st.floats(0, math.pi - 1e-3))
def test_the_tilt_is_the_turn_that_made_it(direction, angle):
    state, turn = State(), (angle * math.cos(direction), angle * math.sin(direction))
    inertial = Inertial(state)
    inertial.turn(*turn, 0.0, 1.0)
    assert tilt_of(state.down) == pytest.approx(turn, abs=1e-4)


def test_exactly_upside_down_still_has_a_way_back():
    assert math.hypot(*tilt_of((0.0, 0.0, -1.0))) == pytest.approx(math.pi)


def gain(hz, rpm, **changes):
    assert Vehicle.declarations is declare
    param = Params(declare.param_table).values
    param[GYRO_LPF], param[NOTCH_Q] = changes.get("low_pass", 0), 3
    gyro = GyroFilter(param)
    gyro.retune(0.001)
    waves = ((math.sin(math.tau * hz * n / 1000),) * 3 for n in range(1500))
    settled = [gyro.update(rates, rpm, 0.001)[2] for rates in waves][500:]
    return math.sqrt(2 * sum(rate * rate for rate in settled) / len(settled))


@pytest.mark.parametrize(("hz", "rpm"), [(150, 9000), (310, 18600), (400, 36000)])
def test_a_notch_stops_its_rotor_s_frequency_even_aliased_and_passes_the_pilot_s(hz, rpm):
    assert gain(hz, (0, 0, rpm, 0)) < 0.01
    assert gain(5, (rpm,) * 4) == pytest.approx(1, abs=0.01)


def test_no_notch_follows_a_rotor_down_among_the_loops():
    assert gain(20, (1200,) * 4) == pytest.approx(1)


def test_the_low_pass_is_3_db_down_at_its_cutoff():
    assert gain(50, None, low_pass=50) == pytest.approx(math.sqrt(0.5), abs=0.01)


@given(ANGLES, st.floats(-1.58, 1.58), st.floats(-1e6, 1e6), st.floats(0, 1e6), st.booleans())
def test_any_picture_fits_one_message_and_the_grid(roll, pitch, height_m, large, has_battery):
    state = State()
    state.roll, state.pitch, state.ground_speed_mps = roll, pitch, large
    state.battery = (65.535, -327.68, 1.27) if has_battery else None
    letters = osd.lettering(state, "POS HOLD", height_m, large, "RANGEFINDER LOST")
    payload = osd.tunnel(osd.horizon(state) + letters)[5:]
    screen = decode(PAYLOAD_TYPE, payload)
    assert len(payload) <= 128
    assert len(screen.texts) == 5 + 2 * has_battery
    assert all(text.column + len(text.text) <= COLUMNS and text.row < ROWS for text in screen.texts)
    assert all(max(x0, x1) <= COLUMNS and max(y0, y1) <= ROWS for x0, y0, x1, y1 in screen.strokes)


def test_the_horizon_sinks_as_the_nose_rises():
    state = State()
    state.pitch = 0.3
    _, y0, _, y1 = decode(PAYLOAD_TYPE, osd.tunnel(osd.horizon(state))[5:]).strokes[0]
    assert y0 == y1 > ROWS / 2 + 1


def test_a_picture_of_format_1_is_read_and_an_unknown_element_passed_over():
    picture = b"\x01\x03\x04\x48\x40\xa8\x44\x09\x01\x00\x01\x06\x0d\x01ACRO\x02\x04\x00\x0bH\xff"
    texts = (Text(13, 1, "ACRO", False), Text(0, 11, "H?", True))
    assert decode(PAYLOAD_TYPE, picture) == Screen(texts, (Stroke(9, 8, 21, 8.5),))
    assert decode(PAYLOAD_TYPE, picture[:-1]) is None
    assert decode(PAYLOAD_TYPE, b"\x02" + picture[1:]) is None
    assert decode(PAYLOAD_TYPE + 1, picture) is None


@given(st.binary(max_size=127))
def test_noise_gives_no_picture_or_a_printable_one(noise):
    screen = decode(PAYLOAD_TYPE, b"\x01" + noise)
    assert screen is None or all(text.text.isprintable() for text in screen.texts)


def test_the_bundle_fits_a_pico_and_leaves_out_the_plane_s_air_data():
    bundle = build_bundle("quad", "armv6m")
    code = bundle.code
    assert bundle.code_bytes <= 100_000
    assert len(code) <= 64
    assert b"estimation/inertial.py" in code["places.txt"]
    assert b"estimation/air.py" not in code["places.txt"]
