"""A three-axis sensor's errors, the parameters that undo them, and how they are fitted."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from groundstation.client.attitude import body_to_world

Floats = NDArray[np.float64]

_ANGLES = ("ROLL", "PITCH", "YAW")

SQUARE_TURNS = [
    turn
    for order in itertools.permutations(np.eye(3))
    for signs in itertools.product((1, -1), repeat=3)
    if np.linalg.det(turn := np.array(order) * signs) > 0
]
"""The 24 ways to mount a chip with its edges along the aircraft's axes."""


@dataclass(frozen=True)
class Correction:
    """A reading, less the offset, times the scale, and turned, is the truth in body axes."""

    offset: Floats
    scale: Floats
    turn: Floats

    @staticmethod
    def of(params: Mapping[str, float], sensor: str, turned: str) -> "Correction":
        """From the parameters that begin with `sensor`, and for the turn with `turned`."""
        offset = np.array([params[f"{sensor}_OFFSET_{axis}"] for axis in "XYZ"])
        scale = np.array([params.get(f"{sensor}_SCALE_{axis}") or 1.0 for axis in "XYZ"])
        turn = body_to_world(*(params[f"{turned}_{angle}"] for angle in _ANGLES))
        return Correction(offset, scale, turn)

    def apply(self, raw: ArrayLike) -> Floats:
        """To one reading, or to a row for each."""
        true: Floats = ((np.asarray(raw) - self.offset) * self.scale) @ self.turn.T
        return true

    def params(self, sensor: str, turned: str) -> dict[str, float]:
        """The scales come last, since they mark the sensor as calibrated."""
        offsets = axis_params(f"{sensor}_OFFSET", self.offset)
        return offsets | turn_params(turned, self.turn) | axis_params(f"{sensor}_SCALE", self.scale)


def axis_params(stem: str, vector: Floats) -> dict[str, float]:
    return {f"{stem}_{a}": round(float(v), 5) for a, v in zip("XYZ", vector, strict=True)}


def turn_params(stem: str, turn: Floats) -> dict[str, float]:
    """The yaw is found after the roll, so that the pair is right also at a pitch of 90 degrees."""
    roll = math.degrees(math.atan2(turn[2, 1], turn[2, 2]))
    rest = turn @ body_to_world(roll, 0, 0).T
    pitch, yaw = math.atan2(-rest[2, 0], rest[2, 2]), math.atan2(-rest[0, 1], rest[1, 1])
    angles = (roll, math.degrees(pitch), math.degrees(yaw))
    return {f"{stem}_{n}": round(a, 3) + 0.0 for n, a in zip(_ANGLES, angles, strict=True)}


def fit_ellipsoid(points: Floats) -> tuple[Floats, Floats] | None:
    """The centre and the radii of the one along the axes. None if the points lie on none."""
    mean = points.mean(axis=0)
    centred = points - mean
    terms = np.hstack([centred**2, centred])
    solution, _, rank, _ = np.linalg.lstsq(terms, np.ones(len(points)), rcond=None)
    squares, linear = solution[:3], solution[3:]
    if rank < 6 or squares.min() <= 0:
        return None
    centre = -linear / (2 * squares)
    return mean + centre, np.sqrt((1 + squares @ centre**2) / squares)


def best_turn(vectors: Floats, targets: Floats) -> Floats:
    """The rotation that brings the rows of the first nearest to those of the second."""
    left, _, right = np.linalg.svd(targets.T @ vectors)
    turn: Floats = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
    return turn


def shortest_turn(vector: Floats, target: Floats) -> Floats:
    """The least rotation from one direction to another, which must not be its opposite."""
    a, b = unit(vector), unit(target)
    skew = np.outer(b, a) - np.outer(a, b)
    turn: Floats = np.eye(3) + skew + skew @ skew / (1 + a @ b)
    return turn


def unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    directions: Floats = vectors / np.maximum(lengths, 1e-12)
    return directions


def degrees_between(vector: Floats, other: Floats) -> float:
    return math.degrees(math.acos(np.clip(unit(vector) @ unit(other), -1, 1)))
