"""The thruster craft's physics against hand calculation, and the checks on its files."""

import math

import numpy as np
import pytest

import hilpilot
from hil.built_in import locate
from hil.flight.plan import Plan
from hil.scenario.options import Options
from hil.vehicles.lookup import load_aircraft
from hil.vehicles.thruster.plant import ThrusterCraft
from hil.vehicles.thruster.tables import Damage, MassShift, Space

DT = 0.005


def dart(fuel_share=1.0):
    """Weightless, and with exact thrusters."""
    craft, plan = load_aircraft("dart"), Plan("thruster-course", Options())
    exact = [thruster.model_copy(update={"accuracy": 0}) for thruster in craft.thrusters]
    space = Space(gravity_mps2=0, fuel_share=fuel_share)
    plant = ThrusterCraft(craft.model_copy(update={"thrusters": exact}), space)
    plant.reset(plan.start, plan.weather, 0)
    return plant


def burn(plant, seconds, thrusters=(), command=1.0, gyros=(0, 0, 0)):
    """Gives the change of velocity, north, east and down."""
    before = np.array(plant.body.velocity)
    outputs = [*gyros, *(command * (number in thrusters) for number in range(1, 19))]
    for _ in range(round(seconds / DT)):
        plant.fly(outputs, DT)
    return plant.body.velocity - before


def test_thrust_comes_with_its_lag_and_burns_fuel():
    plant = dart()
    impulse_ns = 32_000 * (0.5 - 0.1 * (1 - math.exp(-5)))
    assert burn(plant, 0.5, (1, 2)) == pytest.approx([impulse_ns / 1200, 0, 0], abs=0.01)
    assert 200 - plant.fuel_kg == pytest.approx(impulse_ns / 100_000)


def test_a_torque_turns_it_by_the_whole_tensor():
    plant = dart()
    burn(plant, 0.1, (1,), 0.1)
    impulse_nms = [0, 0, 0.5 * 1600 * 0.1 / math.e]
    expected = np.linalg.solve(plant.craft.inertia_kgm2, impulse_nms)
    assert plant.body.rates == pytest.approx(expected, abs=1e-5) and expected[0] > 5e-4


def test_the_gyros_saturate():
    plant = dart()
    burn(plant, 12, gyros=(0, 1, 0))
    assert plant.gyros.fullness == pytest.approx(1)
    assert plant.body.rates[1] == pytest.approx(2000 / 2000, rel=1e-3)


def test_thrusters_share_the_power():
    """32 kN ahead and 48 kN up are asked of 70."""
    plant, firing = dart(), (1, 2, 5, 6, 7, 8, 9, 10)
    burn(plant, 1, firing)
    assert burn(plant, 0.1, firing) * 12_000 == pytest.approx([28_000, 0, -42_000], abs=100)


def test_a_hot_thruster_derates_and_a_cooler_one_does_not():
    for command, share in ((0.8, 0.8), (1, 6 / 7)):
        plant = dart()
        plant.jets[0].heat = 0.79
        burn(plant, 0.5, (1, 2), command)
        assert plant.jets[0].thrust_n == pytest.approx(16_000 * command, rel=0.01)
        for _ in range(600):
            thrust_n = plant.jets[0].run(command, 0.8, 20, 0.1)
        assert thrust_n == pytest.approx(16_000 * share, rel=0.01)


def test_empty_tanks_give_no_thrust():
    plant = dart(fuel_share=0.0005)
    assert burn(plant, 1, (1, 2))[0] == pytest.approx(0.1 * 100_000 / 1000, rel=0.01)
    assert plant.fuel_kg == 0 and not burn(plant, 0.1, (1, 2)).any()


@pytest.mark.parametrize(
    ("damage", "command", "share"),
    [
        ({}, 1, 1 - math.exp(-2)),
        ({"strength": 0.4}, 1, 0.4 * (1 - math.exp(-2))),
        ({"slower": 4}, 1, 1 - math.exp(-0.5)),
        ({"stuck": 0.5}, 0, 0.5 * (1 - math.exp(-2))),
        ({"strength": 0}, 1, 0),
    ],
)
def test_damage_changes_the_thrust(damage, command, share):
    plant = dart()
    plant.jets[6].suffer(Damage(thruster=7, **damage))
    burn(plant, 0.1, (7,), command)
    assert plant.jets[6].thrust_n == pytest.approx(8000 * share, rel=0.03)


def test_damage_bends_a_thruster_and_shifts_the_mass():
    plant = dart()
    plant.jets[6].suffer(Damage(thruster=7, misaligned_deg=60))
    assert plant.jets[6].direction[2] == pytest.approx(-0.5)
    assert math.hypot(*plant.jets[6].direction) == pytest.approx(1)

    plant.shift_mass(MassShift(lost_share=0.2, right_m=0.5))
    ahead_mps = burn(plant, 0.1, (1, 2))[0]
    assert ahead_mps == pytest.approx(3200 / math.e / 1000, rel=0.01)
    assert plant.body.rates[2] == pytest.approx(0.5 * 1000 * ahead_mps / (0.8 * 2500), rel=0.02)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("direction = [1, 0, 0]", "direction = [0, 0, 0]", "a direction needs a length"),
        ("most_n = 16000", "most_n = -1", "most_n"),
        ("[900, 0, -60]", "[900, 0, 60]", "must be symmetric"),
        ("[0, 2000, 0]", "[0, -2000, 0]", "principal moments"),
        ("fuel_kg = 200", "fuel_kg = 1200", "part of 'mass_kg'"),
        ("torque_nm", "torque", "torque_nm"),
    ],
)
def test_a_fault_in_a_craft_s_file_is_named(tmp_path, old, new, complaint):
    path = tmp_path / "mine.toml"
    path.write_text(locate("aircraft", "aircraft", "dart").read_text().replace(old, new, 1))
    with pytest.raises(hilpilot.InputError, match=f"mine.toml.*{complaint}"):
        load_aircraft(str(path))


@pytest.mark.parametrize(
    ("values", "complaint"),
    [("thruster = 19", "only 18 thrusters"), ("thruster = 1, strength = 2", "strength")],
)
def test_so_is_one_in_a_scenario_s_damage(tmp_path, values, complaint):
    path = tmp_path / "mine.toml"
    step = f"[[timeline]]\ndo = 'damage'\nvalues = {{ {values} }}\n"
    path.write_text(f"aircraft = 'dart'\noutcome = 'completed'\n{step}")
    with pytest.raises(hilpilot.InputError, match=f"mine.toml, line 5.*{complaint}"):
        hilpilot.fly(path)
