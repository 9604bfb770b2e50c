"""The accelerometer from six poses, and the level, the gyro and the pitot from one."""

import numpy as np

from firmware.records import GRAVITY
from groundstation.client.protocol.bench_readings import BenchReadings
from groundstation.client.setup import geometry
from groundstation.client.setup.geometry import Correction, Floats
from groundstation.client.setup.step import Ask, Dialogue, Step, StepFailed, Write, hear
from groundstation.client.tracking.vehicle import Vehicle

POSES = {
    "level": (0, 0, -1),
    "on its left side": (0, 1, 0),
    "on its right side": (0, -1, 0),
    "nose down": (-1, 0, 0),
    "nose up": (1, 0, 0),
    "on its back": (0, 0, 1),
}
"""Each with the direction of the force that holds it up, in body axes."""

_UP = np.array(POSES["level"], float)
_STILL_READINGS = 15
_STILL_MPS2, _STILL_RATE = 0.5, 0.08  # how far a reading may lie from the mean
_MOST_ASKEW_DEG = 25
_SQUARE_WITHIN_DEG = 12
_MOST_SCALE_ERROR, _MOST_OFFSET_MPS2 = 0.2, 4.0
_MOST_TILT_DEG = 20
_SCALE_WEIGHT = 1.0  # m/s2: a pose's usual error over a scale's
_ROUNDS = 8


def fit_accelerometer(forces: Floats) -> Correction:
    """From the mean force in each of the `POSES`, which need not have been held exactly.

    Offset and scale follow from each force's being one g. The poses only tell the mounting.
    """
    targets = np.array(list(POSES.values()), float)
    turn = geometry.best_turn(forces, targets)
    askew = [geometry.degrees_between(turn @ f, t) for f, t in zip(forces, targets, strict=True)]
    if max(askew) > _MOST_ASKEW_DEG:
        pose = list(POSES)[int(np.argmax(askew))]
        raise StepFailed(f"The pose “{pose}” does not fit the others. Run the step again.")
    offset, scale = _offset_and_scale(forces)
    if abs(scale - 1).max() > _MOST_SCALE_ERROR or abs(offset).max() > _MOST_OFFSET_MPS2:
        raise StepFailed("The accelerometer is further off than a sound one can be.")
    true = (forces - offset) * scale
    turn = geometry.best_turn(true, targets)
    square = max(geometry.SQUARE_TURNS, key=lambda each: float(np.trace(each.T @ turn)))
    if np.trace(square.T @ turn) > 1 + 2 * np.cos(np.radians(_SQUARE_WITHIN_DEG)):
        turn = square  # a hand holds a pose less squarely than a board is mounted
    return Correction(offset, scale, geometry.shortest_turn(turn @ true[0], _UP) @ turn)


def _offset_and_scale(forces: Floats) -> tuple[Floats, Floats]:
    """By Gauss and Newton. A scale stays at 1 as far as the poses leave it open, as at 45°."""
    offset, scale = forces.mean(axis=0), np.ones(3)
    leaning = np.hstack([np.zeros((3, 3)), np.eye(3) * _SCALE_WEIGHT])
    for _ in range(_ROUNDS):
        true = (forces - offset) * scale
        along = geometry.unit(true)
        slopes = np.vstack([np.hstack([-along * scale, along * (forces - offset)]), leaning])
        errors = np.append(GRAVITY - np.linalg.norm(true, axis=1), (1 - scale) * _SCALE_WEIGHT)
        change = np.linalg.lstsq(slopes, errors, rcond=None)[0]
        offset, scale = offset + change[:3], scale + change[3:]
    return offset, scale


def accelerometer_of(vehicle: Vehicle) -> Correction:
    if status := _status(vehicle):
        raise StepFailed(f"The accelerometer is {status}. Do that first.")
    return Correction.of(vehicle.params, "ACC", "IMU")


def _status(vehicle: Vehicle) -> str:
    return "" if all(vehicle.params.get(f"ACC_SCALE_{a}") for a in "XYZ") else "not calibrated"


def _held_still(text: str) -> Dialogue[list[BenchReadings]]:
    """The readings of a second or two in which it did not move."""
    yield Ask(text)
    heard: list[BenchReadings] = []
    while len(heard) < _STILL_READINGS:
        heard.append((yield from hear("Keep it still…", "force", len(heard) / _STILL_READINGS)))
        forces, rates = _column(heard, "force"), _column(heard, "gyro")
        if _spread(forces) > _STILL_MPS2 or _spread(rates) > _STILL_RATE:
            heard = heard[-1:]
    return heard


def _column(heard: list[BenchReadings], what: str) -> Floats:
    return np.array([getattr(readings, what) or (0.0, 0.0, 0.0) for readings in heard])


def _spread(rows: Floats) -> float:
    return float(abs(rows - rows.mean(axis=0)).max())


def _gyro_params(heard: list[BenchReadings]) -> dict[str, float]:
    return geometry.axis_params("GYRO_OFFSET", _column(heard, "gyro").mean(axis=0))


def _calibrate(vehicle: Vehicle) -> Dialogue[str]:
    poses = []
    for number, pose in enumerate(POSES, 1):
        poses.append((yield from _held_still(f"Pose {number} of 6. Hold the aircraft {pose}.")))
    found = fit_accelerometer(np.array([_column(heard, "force").mean(axis=0) for heard in poses]))
    yield Write(_gyro_params(poses[0]) | found.params("ACC", "IMU"))
    roll, pitch, yaw = geometry.turn_params("IMU", found.turn).values()
    angles = f"roll {roll:z.0f}°, pitch {pitch:z.0f}°, yaw {yaw:z.0f}°"
    return f"Calibrated. The IMU is turned from the wiring's axes by {angles}."


def _level(vehicle: Vehicle) -> Dialogue[str]:
    known = accelerometer_of(vehicle)
    heard = yield from _held_still(
        "Prop the aircraft level, as it is in cruise. Shield any pitot from the wind."
    )
    force = known.apply(_column(heard, "force").mean(axis=0))
    tilt_deg = geometry.degrees_between(force, _UP)
    if tilt_deg > _MOST_TILT_DEG:
        raise StepFailed(f"It is {tilt_deg:.0f}° from level. If not, calibrate the accelerometer.")
    values = geometry.turn_params("IMU", geometry.shortest_turn(force, _UP) @ known.turn)
    if pitot_pa := [each.pitot_pa for each in heard if each.pitot_pa is not None]:
        values["PITOT_ZERO"] = round(float(np.mean(pitot_pa)), 2)
    yield Write(values | _gyro_params(heard))
    return f"The level has moved by {tilt_deg:.1f}°. The gyro and any pitot are zeroed."


ACCELEROMETER = Step(
    "Accelerometer", "Six poses give its errors, and how it is mounted.", _calibrate, _status
)
LEVEL = Step("Level", "Sets the horizon, and zeroes the gyro and the pitot.", _level)
