"""The fits, and that the board undoes exactly what they found."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from firmware.field.calibration import Calibration
from firmware.field.settings import declare
from firmware.params import Params
from firmware.records import GRAVITY
from groundstation.client.setup.compass import coverage, declination_deg, fit_compass
from groundstation.client.setup.geometry import SQUARE_TURNS
from groundstation.client.setup.inertial import POSES, fit_accelerometer
from groundstation.client.setup.step import StepFailed

UPS = np.array(list(POSES.values()), float)
ASKEW = Rotation.from_euler("z", 45, degrees=True).as_matrix()


def on_board(values, **raw):
    setup = Params(declare.param_table)
    for name, value in values.items():
        setup.set(setup.find(name.encode()), value, False)
    nothing = dict.fromkeys(("force", "gyro", "field", "dynamic_pressure_hpa"))
    readings = SimpleNamespace(**nothing | {name: tuple(value) for name, value in raw.items()})
    Calibration(setup.values).apply(readings)
    return readings


def flawed(mounting, luck, most_offset, most_scale):
    offset, scale = luck.uniform(-most_offset, most_offset, 3), luck.uniform(-1, 1, 3) * most_scale
    return lambda body: np.asarray(body) @ mounting * (1 + scale) + offset


def tumble(luck, earth):
    attitudes = Rotation.from_quat(luck.normal(size=(200, 4)))
    return attitudes.apply(earth), attitudes.apply([0, 0, -GRAVITY]) + luck.normal(0, 0.5, (200, 3))


def test_there_are_24_square_mountings():
    assert len({turn.tobytes() for turn in np.array(SQUARE_TURNS) + 0.0}) == 24


@pytest.mark.parametrize("index", range(25))
def test_six_rough_poses_give_the_accelerometer_in_any_mounting(index):
    luck, mounting = np.random.default_rng(index), [*SQUARE_TURNS, ASKEW][index]
    read = flawed(mounting, luck, 1.5, 0.05 * (index < 24))
    slips = luck.uniform(-8, 8, (6, 3)) * (index < 24) * np.sign(np.arange(6))[:, None]
    poses = Rotation.from_rotvec(slips, degrees=True).apply(UPS) * GRAVITY
    values = fit_accelerometer(read(poses)).params("ACC", "IMU")
    true = np.array([3.0, -4.0, -8.0])
    readings = on_board(values, force=read(true), gyro=true @ mounting)
    assert readings.force == pytest.approx(true, abs=0.01)
    assert readings.gyro == pytest.approx(true, abs=0.01)


@pytest.mark.parametrize("order", [(0, 2, 1, 3, 4, 5), (0, 0, 2, 3, 4, 5), (0,) * 6])
def test_poses_that_were_mixed_up_are_refused(order):
    with pytest.raises(StepFailed, match="does not fit"):
        fit_accelerometer(UPS[list(order)] * GRAVITY)


@pytest.mark.parametrize("index", range(24))
def test_a_tumble_gives_a_badly_offset_compass_in_any_mounting(index):
    luck, dip = np.random.default_rng(index), np.radians(index * 6 - 66)
    read = flawed(SQUARE_TURNS[index], luck, 1.5, 0.1)
    fields, forces = tumble(luck, [0.5 * np.cos(dip), 0, 0.5 * np.sin(dip)])
    raw = read(fields) + luck.normal(0, 0.004, fields.shape)
    assert coverage(raw) == 1
    found = np.array(
        on_board(fit_compass(raw, forces).params("MAG", "MAG"), field=read(fields[0])).field
    )
    assert found / np.linalg.norm(found) == pytest.approx(fields[0] / 0.5, abs=0.01)


def test_turning_on_the_spot_or_standing_still_is_no_tumble():
    level = Rotation.from_euler("z", np.linspace(0, 7, 200)[:, None]).apply([0.3, 0, 0.4])
    noise = np.random.default_rng(0).normal(0, 0.004, level.shape)
    assert coverage(level + noise) < 0.1 and coverage(noise) == coverage(level[:1]) == 0


def test_a_disturbed_or_crooked_compass_is_refused():
    fields, forces = tumble(np.random.default_rng(0), [0.3, 0, 0.4])
    for raw, reason in (
        (fields * np.linspace(0.8, 1.2, 200)[:, None], "changed meanwhile"),
        (fields * 3, "not the Earth's"),
        (fields * [1, 1, 0], "sphere"),
        (fields @ ASKEW, "mounting is not clear"),
    ):
        with pytest.raises(StepFailed, match=reason):
            fit_compass(raw, forces)


def test_the_declination_is_east_in_seattle_and_west_in_cape_town():
    assert declination_deg(47.6, -122.3, 2026) == pytest.approx(15, abs=1)
    assert declination_deg(-33.9, 18.4, 2026) == pytest.approx(-26.5, abs=1)
