"""Aircraft that land at the first try on the parameters that are worked out for them."""

import pytest

import hilpilot
from firmware.vehicles.plane import airframe as air
from groundstation.client.files.params import write_params
from hil.design.sources import design_from
from hil.vehicles.lookup import load_aircraft
from tests.flights.support import until_phase, watch, write
from tests.hil.design.support import X8_DIMENSIONS, write_build
from tests.hilpilot.test_commands import run
from tools.random_builds import random_build, random_weather, why_it_fails

GLIDING_IN = """
outcome = "landed"
mission = "circuit"
start = {along_m = -1700, height_m = 240, airspeed_kt = 62}
params = {CAPT_SLOPE_MAX = 20}
timeline = [{do = "mode", name = "land"}]
"""


def assert_lands_at_once(result):
    assert [check for check in result.checks if not check.passed] == []
    assert [each.text for each in result.messages if "around" in each.text] == []


@pytest.mark.parametrize("number", [1, 3, 4, 5])
def test_a_random_build_lands_in_random_weather(number, tmp_path):
    assert why_it_fails(number, tmp_path, "light") == ""


@pytest.mark.parametrize("number", [131, 137], ids=["strong wash", "light nose wheel"])
def test_a_build_that_rolls_before_it_knows_stays_down_and_straight(number, tmp_path):
    assert why_it_fails(number, tmp_path, "light") == ""


@pytest.mark.parametrize("number", [41, 173])
def test_a_flying_wing_on_wheels_does_not_ground_loop(number, tmp_path):
    assert why_it_fails(number, tmp_path, "light") == ""


def test_a_slow_build_comes_down_its_slope_against_the_wind(tmp_path):
    assert "around" not in why_it_fails(404, tmp_path, "light")


def test_one_wild_fix_on_the_takeoff_roll_does_not_overrule_the_compass(tmp_path):
    (path := tmp_path / "build.toml").write_text(random_build(167))
    with hilpilot.start(aircraft=str(path), seed=167, log=False, **random_weather(167)) as flight:
        flight.run_until("height_m > 5", 10)


@pytest.mark.parametrize(
    "keys", [{"ailerons": False}, {"launch": "wheels", "tail_wheel": True}], ids=str
)
def test_a_trainer_with_no_ailerons_or_with_a_tail_wheel_lands(keys, tmp_path):
    path = write_build(tmp_path, layout="conventional", **keys)
    assert_lands_at_once(hilpilot.fly("circuit", aircraft=str(path), wind=(20, 6)))


def test_a_tail_wheel_is_held_up_after_touchdown_so_that_it_does_not_fly_again(tmp_path):
    path = write_build(tmp_path, layout="conventional", launch="wheels", tail_wheel=True)
    assert load_aircraft(str(path)).derived_params["LAND_RUN_PITCH"] < 2  # it rests at about 9


def test_a_model_on_wheels_comes_in_slower_with_a_pitot(tmp_path):
    path = write_build(tmp_path, layout="conventional", launch="wheels")
    without_mps = load_aircraft(str(path)).derived_params["LAND_SPEED"]
    (fitted := tmp_path / "fitted.toml").write_text(
        path.read_text() + "\n[sensors]\nwithout = []\n"
    )
    assert load_aircraft(str(fitted)).derived_params["LAND_SPEED"] < without_mps - 1


@pytest.mark.seeds(1)
def test_parameters_from_the_x8s_dimensions_land_the_published_x8(seed, tmp_path, record_property):
    guessed = load_aircraft(str(write_build(tmp_path, **X8_DIMENSIONS))).derived_params
    assert guessed.keys() == load_aircraft("x8").derived_params.keys()
    write_params(path := tmp_path / "guessed.parm", guessed)
    result = hilpilot.fly("circuit", aircraft="x8", params=path, seed=seed, **random_weather(seed))
    assert_lands_at_once(result)
    record_property("x8 on guessed parameters: sink (m/s)", result.touchdown.sink_mps)
    record_property("x8 on guessed parameters: off the line (m)", abs(result.touchdown.lateral_m))


def written(model, folder):
    assert run("aircraft", model, "--out", folder).exit_code == 0
    return str(folder / f"{model}.toml")


def assert_lands_on_written_files(model, folder, seed):
    result = hilpilot.fly("circuit", aircraft=written(model, folder), seed=seed)
    assert_lands_at_once(result)
    return result.touchdown.sink_mps


@pytest.mark.seeds(1)
@pytest.mark.parametrize("model", ["c182", pytest.param("pa28", marks=pytest.mark.long), "sgs233"])
def test_a_stock_model_lands(model, seed, tmp_path, record_property):
    record_property(f"{model}: sink (m/s)", assert_lands_on_written_files(model, tmp_path, seed))


@pytest.fixture(scope="module")
def sgs233(tmp_path_factory):
    return written("sgs233", tmp_path_factory.mktemp("hangar"))


def test_a_glider_on_one_wheel_keeps_its_wings_up_until_it_is_slow(sgs233):
    weather = {"wind": (224.2, 7.4), "turbulence": "light", "seed": 5}
    assert_lands_at_once(hilpilot.fly(aircraft=sgs233, **weather))


@pytest.mark.parametrize(("from_deg", "side"), [(80, 1), (260, -1)])
def test_a_glider_on_one_wheel_leans_into_a_crosswind(sgs233, from_deg, side, tmp_path):
    scenario = write(tmp_path, GLIDING_IN)
    with hilpilot.start(scenario, aircraft=sgs233, wind=(from_deg, 8), log=False) as flight:
        until_phase(flight, "landing.touchdown")
        assert watch(flight, 3, "bank_deg")[-1] * side > 2
        assert_lands_at_once(flight.finish())


def test_a_landing_run_may_let_go_of_the_steering_when_banked(sgs233, tmp_path):
    options = {"aircraft": sgs233, "wind": (80, 8), "set": {"LAND_RUN_YIELD": 2}}
    with hilpilot.start(write(tmp_path, GLIDING_IN), log=False, **options) as flight:
        until_phase(flight, "landing.touchdown")
        flight.run_until("bank_deg > 3", 5)
        assert flight.rig.outputs[air.STEERING] == 0 != flight.rig.outputs[air.RUDDER]


def test_an_aircraft_whose_wheels_castor_steers_its_takeoff_with_the_brakes(tmp_path):
    weather = {"wind": (286, 8.9), "turbulence": "light", "seed": 6}
    with hilpilot.start(aircraft=written("c182", tmp_path), log=False, **weather) as flight:
        flight.run_until(lambda: flight.vehicle.phase in ("takeoff.rotate", "takeoff.reject"), 60)
        assert flight.vehicle.phase == "takeoff.rotate"


def test_an_airliner_whose_wheel_hardly_steers_takes_off_in_a_crosswind(tmp_path):
    weather = {"wind": (285.8, 7.1), "turbulence": "light", "seed": 0}
    with hilpilot.start(aircraft=written("A320", tmp_path), log=False, **weather) as flight:
        flight.run_until(lambda: flight.vehicle.phase in ("takeoff.rotate", "takeoff.reject"), 60)
        assert flight.vehicle.phase == "takeoff.rotate"


@pytest.fixture(scope="module")
def pa28(tmp_path_factory):
    return written("pa28", tmp_path_factory.mktemp("hangar"))


def test_an_elevator_that_barely_clears_the_nose_wheel_gets_a_gentler_flare():
    """The `pa28`'s nose wheel touches first below 5.8 degrees. It is the faster of the two."""
    tight, usual = (design_from(model).derived.params for model in ("pa28", "c182"))
    assert tight["FLARE_PITCH_MIN"] > 7 and tight["FLARE_SINK"] < usual["FLARE_SINK"]


def test_a_heavy_aircraft_keeps_its_height_as_it_slows_for_the_approach(pa28):
    weather = {"wind": (339.274, 1.53841), "turbulence": "light", "seed": 100}
    with hilpilot.start(aircraft=pa28, log=False, **weather) as flight:
        until_phase(flight, "landing.align")
        assert min(watch(flight, 25, "height_m")) > 30


def test_a_wing_that_cruises_nose_down_outwaits_sinking_air_but_not_a_dead_engine(pa28):
    weather = {"wind": (84.977, 1.0317), "turbulence": "light", "seed": 4}
    with hilpilot.start(aircraft=pa28, log=False, **weather) as flight:
        flight.run(90)
        assert flight.vehicle.phase == "route.leg"
        flight.fleet[0].fail("engine")
        flight.run_until(lambda: flight.vehicle.phase.startswith("glide"), 15)


@pytest.mark.seeds(0)
def test_a_stock_airliner_lands(seed, tmp_path, record_property):
    record_property("A320: sink (m/s)", assert_lands_on_written_files("A320", tmp_path, seed))
