from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundstation.client.input.profiles import Axis, Profile, read_profile, save_profile
from groundstation.client.input.sticks import Calibration, Reading, Sticks
from groundstation.errors import InputError
from groundstation.ui.vehicles.thruster.controls import ThrusterControls

PLANE = Path(__file__).with_name("plane_profile_format_2.json")
FORMAT_2 = Path(__file__).with_name("profile_format_2.json")


@given(st.floats(0, 0.5), st.floats(0, 1), st.floats(-1, 1), st.floats(-1, 1))
def test_shaping_keeps_the_order_the_centre_and_the_ends(dead_zone, expo, a, b):
    shape = Axis(dead_zone=dead_zone, expo=expo).shape
    assert shape(min(a, b)) <= shape(max(a, b)) + 1e-12
    assert (shape(-1), shape(dead_zone), shape(1)) == (-1, 0, 1)


def test_expo_is_gentler_near_the_centre():
    assert Axis(dead_zone=0, expo=1).shape(0.5) == 0.125


def test_calibration_maps_a_worn_stick_to_full_travel_and_names_unmoved_axes():
    profile = Profile()
    calibration = Calibration(Reading([0, 0, 0, 0.1, 0]))
    for roll in (-0.6, 0.8):
        calibration.see(Reading([0, 0, 0, roll, 0.05]))
    assert calibration.apply(profile) == ["pitch", "yaw", "throttle"]
    assert list(map(profile.axes["roll"].travel, (-0.6, 0.1, 0.8))) == [-1, 0, 1]
    assert profile.axes["pitch"] == Profile().axes["pitch"]
    assert Profile().axes["roll"].high == 1


@pytest.mark.parametrize(("sprung", "throttle"), [(True, 0.25), (False, 0.5)])
def test_a_sprung_stick_moves_the_throttle_and_a_lever_is_the_throttle(sprung, throttle):
    sticks, profile = Sticks(), Profile(sprung_throttle=sprung)
    sticks.update(profile, [], Reading([0, -1]), 0.5)
    sticks.update(profile, [], Reading([0, 0]), 0.5)
    assert sticks.position["throttle"] == throttle


def test_flaps_change_over_at_each_press_and_brakes_act_while_held():
    sticks, seen = Sticks(), []
    for keys in ("FB", "FB", "", "F", ""):
        sticks.update(Profile(), list(keys), Reading(), 0.03)
        seen.append(sticks.buttons)
    assert seen == [3, 3, 2, 0, 0]


def test_a_plane_s_profile_reads_and_is_written_back_the_same(tmp_path):
    profile = read_profile(PLANE)
    assert (profile.joystick, profile.axes["roll"].centre) == ("Gamepad", 0.04)
    save_profile(tmp_path / "new", "Mein Gerät (2)", profile)
    assert read_profile(tmp_path / "new" / "Mein Gerät (2).json") == profile


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 2', '"format": 4', "format"),
        ('"expo": 0.3', '"expo": 3', "axes: roll: expo"),
        ('"centre": 0.04', '"centre": NaN', "axes: roll: centre"),
        ('"yaw"', '"jaw"', "jaw"),
        ('"invert": true', '"invert" true', "line"),
    ],
)
def test_a_broken_profile_names_its_fault(tmp_path, old, new, cause):
    (path := tmp_path / "broken.json").write_text(PLANE.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"broken.json.*{cause}"):
        read_profile(path, Profile())


@pytest.mark.parametrize("name", ["", "../up", "a/b", "x" * 41])
def test_a_profile_stays_in_its_folder(tmp_path, name):
    with pytest.raises(InputError, match="name"):
        save_profile(tmp_path, name, Profile())


def test_a_profile_of_format_2_binds_two_joysticks_buttons_and_the_mouse():
    profile = read_profile(FORMAT_2, ThrusterControls.defaults())
    sticks = Sticks(profile)
    sticks.sweep(profile, 20, 0)
    left, right = Reading([-1, -1], [False, True]), Reading([0, 0, 0, 0, 1])
    sticks.update(profile, ["Q"], right, 1, {"Left hand": left})
    moved = {"ahead": 1, "right": -1, "up": 1, "roll": -1, "pitch": -1, "yaw": 0.25}
    assert (sticks.position, profile.devices) == (moved, ["Right hand", "Left hand"])
    sticks.update(profile, [], Reading(), 1)
    sticks.update(profile, [], Reading(), 1)
    assert sticks.position == pytest.approx(dict.fromkeys(moved, 0), abs=1e-4)


def test_a_profile_of_format_3_binds_buttons_to_orders():
    profile = read_profile(PLANE.with_name("plane_profile_format_3.json"))
    sticks = Sticks(profile)
    for is_down, ordered in ((False, []), (True, ["mode return"]), (True, [])):
        sticks.update(profile, [], Reading([], [False, is_down]), 1)
        assert sticks.ordered == ordered


def test_a_profile_for_another_vehicle_is_refused_with_the_axes_that_it_lacks():
    with pytest.raises(InputError, match=r"not a profile for a thruster: axes: expected ahead, "):
        read_profile(PLANE, ThrusterControls.defaults())
