"""What is worked out from a model, and what is refused."""

import json
import math
import re
import subprocess
import sys

import pytest

import hilpilot
from boards.bundler.description import describe
from groundstation.errors import InputError
from groundstation.tuning.experiment import Excitation, Experiment, Shape
from hil.design.gains import assess_gains
from hil.design.sources import design_from
from hil.flight.plan import own_params
from hil.scenario.options import Options
from hil.scenario.scenario import load_scenario
from hil.tuning.flights import ALOFT, on_test_site
from hil.vehicles.lookup import load_aircraft
from tests.hil.design.support import write_build
from tools.random_builds import random_build


def test_the_trainer_stalls_where_its_lift_table_says():
    """Its greatest lift coefficient is 1.22, of which trimming takes 0.05."""
    stall_mps = math.sqrt(2 * 2.2 * 9.81 / (1.225 * 0.3 * (1.22 - 0.05)))
    assert design_from("trainer").survey.stall_mps == pytest.approx(stall_mps, rel=0.02)


@pytest.mark.seeds(6)
def test_a_random_builds_parameters_are_in_range_and_keep_their_margins(tmp_path, seed):
    (tmp_path / "mine.toml").write_text(random_build(100 + seed))
    derived = design_from(str(tmp_path / "mine.toml")).derived
    known = {param["name"]: param for param in json.loads(describe("plane", None))["params"]}
    for name, value in derived.params.items():
        assert known[name]["min"] <= value <= known[name]["max"], name
    for loop, margins in derived.tuning.margins.items():
        assert margins.phase_deg > 44 and margins.gain_db > 6, loop


def test_the_design_declares_no_parameter_and_so_cannot_reorder_them():
    code = "import sys, hil.design.sources; sys.exit('firmware.vehicles.plane' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_too_much_gain_is_seen_to_be_unstable():
    design = design_from("wing")
    params = design.derived.params
    assert assess_gains(design.survey.points, params).is_stable
    assert not assess_gains(design.survey.points, params | {"ROLL_D": 3}).is_stable


@pytest.mark.parametrize("name", ["PITCH", "ROLL"])
def test_a_chirp_finds_the_margin_that_was_worked_out(tmp_path, name):
    design = design_from("x8")
    (tmp_path / "aloft.toml").write_text("duration_s = 100\n[start]\nheight_m = 200\n")
    options = {"aircraft": "x8", "sensors": "ideal", "scripted": False}
    with hilpilot.start(tmp_path / "aloft.toml", **options) as flight:
        flight.run(10)
        loop = next(each for each in flight.vehicle.description.loops if each.name == name)
        test = Experiment(flight.vehicle, loop, Excitation.suggested(loop, Shape.CHIRP))
        measured = flight.wait(test).result().margins.phase_deg.value
    at_cruise = assess_gains(design.survey.points[1:], design.derived.params).margins[name]
    # The design allows for a real gyro's filter and a servo's frame, which this flight lacks.
    assert -3 < measured - at_cruise.phase_deg < 15


def test_what_the_file_says_stands_over_what_is_worked_out(tmp_path):
    (tmp_path / "mine.parm").write_text("ROLL_P 1.25\n")
    after = '[circuit]\nheight_m = 77\n[sensors]\ngps = "rtk"\n'
    mine = load_aircraft(str(write_build(tmp_path, 'params = "mine.parm"\n', after)))
    wing = load_aircraft("wing")
    assert mine.circuit == wing.circuit.model_copy(update={"height_m": 77})
    assert (mine.sensors.gps, wing.sensors.gps) == ("rtk", "plain")
    assert mine.sensors.without == ["pitot", "rangefinder", "mag", "wow"]
    values = {name: setting.value for name, setting in own_params(mine).items()}
    assert values == wing.derived_params | {"ROLL_P": 1.25}


@pytest.mark.parametrize(("aircraft", "grade"), [("wing", "plain"), ("c172p", "corrected")])
def test_the_circuit_is_flown_on_the_aircrafts_own_gps(aircraft, grade):
    with hilpilot.start("circuit", aircraft=aircraft) as flight:
        assert flight.plan.sensors.gps == grade


def test_a_small_battery_does_not_cut_tuning_short(tmp_path):
    options = Options(aircraft=str(write_build(tmp_path, battery_wh=0.2)))
    with on_test_site(load_scenario("circuit"), ALOFT, options) as flight:
        flight.run(30)
        assert flight.vehicle.mode_name == "navigate" and flight.read("height_m") > 395


def test_an_edited_model_is_worked_out_anew(tmp_path):
    for path, text in design_from("wing").built.files("own").items():
        (tmp_path / "own" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "own" / path).write_text(text)
    elevons = ", ".join(
        f'{{ channel = {channel}, properties = ["fcs/{name}-cmd-norm"] }}'
        for channel, name in ((0, "left-elevon"), (1, "right-elevon"), (3, "throttle"))
    )
    file, model = tmp_path / "own.toml", tmp_path / "own/own.xml"
    file.write_text(f'model = "own"\nlayout = "wing"\nlaunch = "hand"\nactuators = [{elevons}]')
    light = design_from(str(file)).survey.stall_mps
    model.write_text(model.read_text().replace(">0.95</emptywt>", ">1.3</emptywt>"))
    heavy = design_from(str(file)).survey.stall_mps
    assert heavy / light == pytest.approx(math.sqrt(1.3 / 0.95), rel=0.01)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"motor_w": 25}, r"line 6, build.motor_w: it is too heavy .* climbs at .* about \d+ W"),
        ({"balance_m": 0.21}, r"line 9, build.balance_m: it is tail heavy: .* about 0.17\d m"),
        ({"balance_m": 0.1}, "build.balance_m: .* move the balance aft"),
        ({"mass_kg": 3, "motor_w": 700}, r"build.launch: .* stalls at 1\d.\d m/s.* kg"),
        ({"layout": "vtail", "fin_m2": 0.001}, "build.fin_m2: it would not fly straight"),
        ({"wing_area_m2": 4.5}, "aspect ratio of 0.32"),
        ({"span_m": 1200}, "line 3, build.span_m: .* less than or equal to 6"),
        ({"spam_m": 1}, "did you mean 'span_m'"),
        ({"layout": "delta"}, "line 2, build.layout"),
        ({"battery_wh": 0}, "a motor needs a battery"),
        ({"motor_w": 0, "launch": "wheels"}, "a pure glider cannot take off"),
        ({"aileron_span_m": 0.9}, "room for 0.57 m"),
        ({"inertia_kgm2": [1.229, 0.1702, 0.8808, 0.9343]}, "no body has this"),
        ({"before": 'model = "c172p"\n'}, r"line 1, model: this follows from \[build\]"),
        ({"after": "[circiut]\n"}, "did you mean 'circuit'"),
    ],
)
def test_a_build_that_cannot_fly_is_refused_with_the_remedy(tmp_path, keys, words):
    with pytest.raises(InputError, match=words):
        load_aircraft(str(write_build(tmp_path, **keys)))


@pytest.mark.parametrize(
    ("key", "bad", "likely"),
    [("motor_w", 25, (30, 100)), ("mass_kg", 2.6, (1.8, 2.3)), ("balance_m", 0.21, (0.15, 0.2))],
)
def test_a_refusals_remedy_works(tmp_path, key, bad, likely):
    with pytest.raises(InputError) as refusal:
        load_aircraft(str(write_build(tmp_path, **{key: bad})))
    good = float(re.search(r"(about|under) ([\d.]+)", str(refusal.value))[2])
    assert likely[0] < good < likely[1]
    assert getattr(load_aircraft(str(write_build(tmp_path, **{key: good}))).build, key) == good
