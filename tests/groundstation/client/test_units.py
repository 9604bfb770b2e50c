import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundstation.client.units import AVIATION, METRIC, format_number, parse_number


@pytest.mark.parametrize(
    ("typed", "value"),
    [("12.34", 12.34), ("12,34", 12.34), ("0,125", 0.125), (" −2e-3 ", -0.002), (".5", 0.5)],
)
def test_a_point_or_a_comma_marks_the_decimals(typed, value):
    assert parse_number(typed) == value


@pytest.mark.parametrize("typed", ["1,234", "1.234,5", "1 234", "1_0", "", "nan", "inf", "1e999"])
def test_an_ambiguous_or_unreal_number_is_refused(typed):
    with pytest.raises(ValueError, match=r"Type one|not a number|too large"):
        parse_number(typed)


@given(st.floats(-1e30, 1e30))
def test_a_number_that_is_shown_can_be_typed(value):
    assert parse_number(format_number(value)) == pytest.approx(value, rel=1e-5)


def test_units_tell_a_climb_from_a_speed():
    assert AVIATION.declared("LAND_SPEED", "m/s").text(33) == "64 kt"
    assert AVIATION.declared("FLARE_SINK", "m/s").text(-0.508) == "-100 ft/min"
    assert (METRIC.distance(950), AVIATION.distance(3704)) == ("950 m", "2.00 NM")
