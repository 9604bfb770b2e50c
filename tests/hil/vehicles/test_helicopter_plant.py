"""The simple helicopter's physics, and the faults of a helicopter's file."""

import math

import pytest

import hilpilot
from hil.built_in import DATA
from hil.plants.rigid_body import GRAVITY_MPS2
from hil.scenario.start import Start
from hil.scenario.weather import Weather
from hil.vehicles.heli.aircraft import Setup
from hil.vehicles.heli.simple import SimpleHelicopter
from hil.vehicles.lookup import load_aircraft

BODY = load_aircraft("heli").body


def aloft(axes=None, **start):
    plant = SimpleHelicopter(BODY, Setup(damping_axes=axes))
    plant.reset(Start(-35, 149, 0, 5000, 0, 0, **start), Weather(), 0)
    return plant


def run(plant, seconds, torques=(0, 0, 0), rotor=BODY.hover_share, engine=1):
    for _ in range(round(seconds * 50)):
        plant.step((*torques, rotor, engine), 0.02)
    return plant.truth


def test_the_rotor_keeps_to_its_rates_and_limits():
    plant = aloft()
    speeds = [plant.rotor_rpm]
    for seconds, rotor, engine in [(0.5, 2, 1), (2, 2, 1), (1, 0, 1), (3, 0, 1), (1, 1, 0)]:
        run(plant, seconds, rotor=rotor, engine=engine)
        speeds.append(plant.rotor_rpm)
    assert speeds == pytest.approx([300, 450, 600, 350, 120, 0], abs=0.5)


def test_in_world_axes_a_leaning_rotor_meets_each_damping_alone():
    truth = run(aloft("world", pitch_deg=-30), 30)
    assert truth.north_mps == pytest.approx(GRAVITY_MPS2 * 0.5 / 0.25, rel=0.01)
    assert truth.down_mps == pytest.approx(GRAVITY_MPS2 * (1 - math.sqrt(0.75)) / 0.6, rel=0.01)


def test_in_body_axes_the_damping_leans_with_it():
    plant = aloft("body", pitch_deg=-30)
    run(plant, 30)
    ahead, down = GRAVITY_MPS2 * 0.5 / 0.25, GRAVITY_MPS2 * (math.sqrt(0.75) - 1) / 0.6
    assert plant.airflow() == pytest.approx((ahead, 0, down), rel=0.01, abs=1e-6)


def test_rotation_is_damped_in_body_axes():
    truth = run(aloft(bank_deg=70), 5, (0, 0.5, 0))
    assert (truth.p, truth.q, truth.r) == pytest.approx((0, 2100 / 700 / 2, 0), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        ("heli", "mass_kg = 600", "mass_kg = 1600", r"line 6, body: it would hover at 801 rpm"),
        ("heli", "[300, 700, 700]", "[300, 0, 700]", r"line 8, body.inertia_kgm2\[2\]"),
        ("heli", "[2400, 4200, 5600]", "[2400, true, 5600]", r"line 9, body.torque_nm"),
        ("heli", "idle_rpm", "idle", "did you mean 'idle_rpm'"),
        ("heli", "[body]", 'model = "ah1s"\n[body]', "either a 'body' or a 'model'"),
        ("heli", "[body]", "span_m = 3\n[body]", "'span_m' goes with a 'model'"),
        ("ah1s", "governor-active", "governor-on", "no property 'fcs/rpm-governor-on-norm'"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, name, old, new, complaint):
    text = (DATA / "aircraft" / f"{name}.toml").read_text()
    (tmp_path / "mine.toml").write_text(text.replace(old, new).replace("params =", "#"))
    with pytest.raises(hilpilot.InputError, match=complaint):
        hilpilot.fly("heli-mission", aircraft=str(tmp_path / "mine.toml"))


def test_jsbsims_helicopter_refuses_what_it_cannot_simulate(tmp_path):
    (tmp_path / "mine.toml").write_text('aircraft = "ah1s"\n[plant]\ndamping_axes = "world"\n')
    with pytest.raises(hilpilot.InputError, match=r"line 3, plant.damping_axes: .*JSBSim"):
        hilpilot.fly(tmp_path / "mine.toml")
