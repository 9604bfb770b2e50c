"""The rigid body, its contact and its air, against what mechanics says."""

import math
from collections.abc import Sequence

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from hil.plants.air import Air, atmosphere
from hil.plants.collisions import Point
from hil.plants.obstacles import Obstacle
from hil.plants.rigid_body import GRAVITY_MPS2, RigidBody
from hil.plants.rigid_plant import RigidPlant
from hil.plants.vectors import ZERO, diagonal
from hil.scenario.start import Start
from hil.scenario.weather import Weather

LOPSIDED = ((0.02, 0.003, -0.002), (0.003, 0.03, 0.001), (-0.002, 0.001, 0.045))


def angular_momentum(body):
    """About the centre of mass, in world axes."""
    return body.to_world(np.dot(body.inertia, body.rates))


def energy_of(body):
    """Kinetic and potential, in joules."""
    moving = np.dot(body.velocity, body.velocity) / 2 - body.gravity_mps2 * body.position[2]
    return body.mass_kg * moving + np.dot(body.rates, np.dot(body.inertia, body.rates)) / 2


CORNERS = [(x, y) for x in (-0.15, 0.15) for y in (-0.15, 0.15)]
POINTS = [Point(x, y, 0.1, is_foot=True) for x, y in CORNERS]
POINTS += [Point(x, y, -0.02, radius_m=0.06) for x, y in CORNERS]


class Brick(RigidPlant):
    """Its actuators are a force in body axes, in weights."""

    def build(self, start: Start, seed: int) -> RigidBody:
        return RigidBody(1.0, diagonal(0.01, 0.01, 0.018))

    def fly(self, actuators: Sequence[float], dt: float) -> None:
        for _ in range(4):
            self.body.step(*(a * GRAVITY_MPS2 for a in actuators), 0, 0, 0, dt / 4)


def brick(height_m=0.0, obstacles=()):
    plant = Brick(POINTS, obstacles)
    plant.reset(Start(-35.0, 149.0, 584.0, height_m, 0.0, 0.0), Weather(), 0)
    return plant


def run(plant, seconds, force=ZERO, rate_hz=100):
    touches = []
    for _ in range(round(seconds * rate_hz)):
        plant.step(force, 1 / rate_hz)
        touches += plant.touches
    return touches


@pytest.mark.parametrize("rate_hz", [200, 3200])
def test_a_free_tumble_conserves_energy_and_angular_momentum(rate_hz):
    body = RigidBody(1.3, LOPSIDED)
    body.rates, body.velocity = (1.0, 7.0, -2.0), (3.0, 0.0, -20.0)
    momentum, energy_j = angular_momentum(body), energy_of(body)
    spin_j = np.dot(body.rates, np.dot(LOPSIDED, body.rates)) / 2
    for _ in range(10 * rate_hz):
        body.step(0, 0, 0, 0, 0, 0, 1 / rate_hz)
    assert math.dist(body.rates, (1.0, 7.0, -2.0)) > 1
    assert math.dist(angular_momentum(body), momentum) < 1e-11 * math.hypot(*momentum)
    assert abs(energy_of(body) - energy_j) < 1e-6 * spin_j


def test_a_driven_tumble_follows_scipys_solution():
    force, torque, inertia = (1.0, -2.0, -15.0), (0.02, -0.03, 0.01), np.array(LOPSIDED)

    def slope(_, state):
        turn, rates = Rotation.from_quat(state[6:10], scalar_first=True), state[10:]
        w, vector = state[6], state[7:10]
        spin = np.linalg.solve(inertia, torque - np.cross(rates, inertia @ rates))
        attitude = [-vector @ rates / 2, *(w * rates + np.cross(vector, rates)) / 2]
        return [*state[3:6], *turn.apply(force) / 1.3 + (0, 0, GRAVITY_MPS2), *attitude, *spin]

    exact = solve_ivp(slope, (0, 2), [0] * 6 + [1, 0, 0, 0, 1, 2, 3], rtol=1e-9, atol=1e-9).y[:, -1]
    body = RigidBody(1.3, LOPSIDED)
    body.rates = (1.0, 2.0, 3.0)
    for _ in range(2000):
        body.step(*force, *torque, 0.001)
    state = [*body.position, *body.velocity, *body.attitude, *body.rates]
    assert state == pytest.approx(exact, abs=1e-4)


@settings(derandomize=True, max_examples=60)
@given(st.floats(-3.2, 3.2), st.floats(-math.pi / 2, math.pi / 2), st.floats(0, 6.3))
def test_euler_angles_name_the_same_attitude(roll, pitch, heading):
    body = RigidBody(1, LOPSIDED)
    body.set_euler(roll, pitch, heading)
    for angles in ((roll, pitch, heading), body.euler):
        expected = Rotation.from_euler("ZYX", angles[::-1]).as_matrix()
        assert np.allclose(body.rotation, expected, atol=1e-9)


def test_a_blow_off_the_centre_spins_it_and_is_felt():
    body = RigidBody(2.0, diagonal(1, 1, 4), gravity_mps2=0)
    body.strike((0, 6, 0), at=(2, 0, 0))
    assert (body.velocity, body.rates) == ((0, 3, 0), (0, 0, 3))
    body.step(0, 0, 0, 0, 0, 0, 0.01)
    assert body.read_accelerometer() == pytest.approx((0, 300, 0))


def test_a_shift_of_the_centre_of_mass_leaves_the_airframe_in_its_motion():
    body = RigidBody(2.0, diagonal(1, 1, 1))
    body.rates = (0, 0, 2)
    body.set_mass(1.5, centre=(0.5, 0, 0))
    assert (body.position, body.velocity, body.rates) == ((0.5, 0, 0), (0, 1, 0), (0, 0, 2))


@pytest.mark.parametrize("inertia", [diagonal(1, -1, -1), ((1, 0.5, 0), (0, 1, 0), (0, 0, 1))])
def test_an_impossible_inertia_is_refused(inertia):
    with pytest.raises(ValueError, match="inertia tensor"):
        RigidBody(1, inertia)


@pytest.mark.parametrize("rate_hz", [50, 1000])
def test_dropped_askew_it_comes_to_rest_on_its_feet_and_feels_its_weight(rate_hz):
    plant = brick(0.15)
    plant.body.set_euler(0.2, -0.1, 1.0)
    run(plant, 1, rate_hz=rate_hz)
    truth = plant.truth
    assert truth.on_ground and plant.contact is None
    assert truth.altitude_m == pytest.approx(584.1, abs=1e-4)
    assert math.hypot(*plant.body.velocity, *plant.body.rates) < 1e-4
    force = (truth.accel_x, truth.accel_y, truth.accel_z)
    assert force == pytest.approx((0, 0, -GRAVITY_MPS2), abs=0.01)


def test_friction_holds_up_to_its_limit():
    held, sliding = brick(), brick()
    run(held, 1, (0.7, 0, 0))
    run(sliding, 1, (0.9, 0, 0))
    assert abs(held.body.velocity[0]) < 1e-5
    assert sliding.body.velocity[0] == pytest.approx(0.1 * GRAVITY_MPS2, rel=0.1)


def test_the_ground_does_not_hold_it_down():
    plant = brick()
    run(plant, 0.5, (0, 0, -2))
    assert plant.truth.down_mps == pytest.approx(-GRAVITY_MPS2 / 2, rel=0.03)
    assert not plant.truth.on_ground


@pytest.mark.parametrize(("roll", "on_gear"), [(0, True), (math.pi, False)])
def test_contact_tells_the_sink_and_what_touched(roll, on_gear):
    plant = brick(1.0)
    plant.body.set_euler(roll, 0, 0)
    while not plant.contact:
        plant.step(ZERO, 0.01)
    assert plant.contact.on_gear == on_gear
    assert plant.contact.truth.down_mps == pytest.approx(math.sqrt(2 * GRAVITY_MPS2), abs=0.15)


@pytest.mark.parametrize("into_mps", [2.0, 40.0])
def test_it_glances_off_a_thin_wall_and_gains_no_energy(into_mps):
    plant = brick(50, [Obstacle(east_m=1, length_m=100, width_m=0.05, height_m=100)])
    plant.body.velocity = (5.0, into_mps, 0.0)
    energy_j = energy_of(plant.body)
    touches = run(plant, 0.8)
    assert not any(touch.is_floor for touch in touches)
    assert touches[0].speed_mps == pytest.approx(into_mps)
    assert plant.body.position[1] < 1 and plant.body.velocity[1] <= 0
    assert energy_of(plant.body) < energy_j


def test_it_lands_on_a_roof():
    plant = brick(3.2, [Obstacle(length_m=4, width_m=2, height_m=3, heading_deg=30)])
    run(plant, 1)
    assert plant.truth.on_ground
    assert plant.truth.altitude_m == pytest.approx(587.1, abs=1e-3)


def winds(turbulence, seed, seconds, rate_hz=50):
    air = Air(Weather(wind_from_deg=270, wind_kt=10, turbulence=turbulence), seed)
    samples = []
    for _ in range(seconds * rate_hz):
        air.step(10.0, (60.0, 0.0, 0.0), 1 / rate_hz)
        samples.append(air.wind)
    return np.array(samples)


@pytest.mark.parametrize(("turbulence", "rms"), [("none", 0), ("light", 0.77), ("moderate", 1.54)])
def test_turbulence_has_the_strength_of_the_specification(turbulence, rms):
    samples = winds(turbulence, 1, 400)
    assert samples.mean(axis=0) == pytest.approx((0, 5.14, 0), abs=0.01 + rms / 3)
    assert samples.std(axis=0) == pytest.approx((1.89 * rms, 1.89 * rms, rms), rel=0.1, abs=1e-9)


def test_a_seed_means_the_same_gusts_at_any_rate():
    assert (winds("light", 1, 2) == winds("light", 1, 2, 1000)[::20]).all()
    assert (winds("light", 1, 2) != winds("light", 2, 2)).all()


def test_the_atmosphere_is_the_standard_one():
    assert atmosphere(1000) == pytest.approx((89875, 0.9075), rel=1e-4)
