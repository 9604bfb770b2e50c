import math

import pytest

import hilpilot
from hil.plants.undercarriage import stands_on

TIPS = [(0, -5, 1), (0, 5, 1)]
STOCK = """
format = 1
model = "{model}"
cruise_kt = {knots}
actuators = [{{ channel = 1, properties = ["fcs/elevator-cmd-norm"], gain = -1 }}]
circuit.height_m = 150
circuit.upwind_m = 2000
circuit.width_m = 1300
circuit.final_m = 2000
circuit.final_height_m = 125
circuit.touchdown_m = 300
calm = {{ lateral_m = 1, sink_mps = 1, past_threshold_m = [60, 600] }}
windy = {{ lateral_m = 4, sink_mps = 2, past_threshold_m = [60, 800] }}
"""


def start(tmp_path, model, knots, height_m):
    aircraft, scenario = tmp_path / "stock.toml", tmp_path / "scenario.toml"
    aircraft.write_text(STOCK.format(model=model, knots=knots))
    scenario.write_text(f"[start]\nheight_m = {height_m}\n")
    return hilpilot.start(scenario, aircraft=str(aircraft), scripted=False, log=False)


@pytest.mark.parametrize(
    ("wheels", "others"),
    [
        ([(1.2, 0, -1.4), (-0.4, -1, -1.3), (-0.4, 1, -1.3)], [(-4, 0, -0.6), *TIPS]),
        ([(0.3, -1, -1.6), (0.3, 1, -1.6), (-5, 0, -0.4)], [(1.5, 0, -1.4), *TIPS]),
        ([(0.2, 0, -0.7), (-4, 0, -0.2), (0, -7, 0.3), (0, 7, 0.3)], [(2, 0, -0.2)]),
        ([(0.2, 0, -0.7), (-4, 0, -0.2)], []),
    ],
    ids=["nose wheel", "tail wheel", "a glider on its wing tip", "two wheels"],
)
def test_the_wheels_are_what_it_stands_on(wheels, others):
    assert stands_on(others + wheels) == [False] * len(others) + [True] * len(wheels)


def test_a_sprung_tail_skid_on_the_ground_is_a_crash(tmp_path):
    with start(tmp_path, "c182", 100, 0) as flight:
        plant = flight.rig.plant
        assert len(plant.wheels) == 3
        plant.fdm["ic/theta-rad"] = math.radians(20)
        plant.fdm.run_ic()
        flight.step()
        assert flight.judge.detail == "the airframe touched the ground"


@pytest.mark.parametrize("height_m", [0, 300])
def test_a_model_without_an_engine_loads(tmp_path, height_m):
    with start(tmp_path, "sgs233", 60, height_m) as flight:
        flight.run(2)
        assert flight.read("height_m") == pytest.approx(height_m, abs=15)
        assert not flight.outcome


@pytest.mark.parametrize(("roll", "outcome"), [(0.3, ""), (-1.5, "crashed")])
def test_a_plane_that_lies_on_its_side_has_crashed_though_nothing_struck(roll, outcome):
    with hilpilot.start(aircraft="trainer", scripted=False, log=False) as flight:
        flight.rig.plant.truth = flight.truth._replace(roll=roll)
        flight.judge.watch(flight.t_s, 0.02)
        assert flight.judge.outcome == outcome
