"""Boxes that a rigid body can hit or land on."""

import math

from pydantic import Field

from groundstation.client.files.datafile import Table
from hil.plants.vectors import Vector

_FARTHEST_M = 100_000


class Obstacle(Table):
    """An upright box: a wall, a building or a beam. It is placed from the aircraft's start."""

    north_m: float = Field(0, ge=-_FARTHEST_M, le=_FARTHEST_M, description="Of its middle.")
    east_m: float = Field(0, ge=-_FARTHEST_M, le=_FARTHEST_M, description="Of its middle.")
    heading_deg: float = Field(0, ge=0, le=360, description="The direction of its length.")
    length_m: float = Field(gt=0, le=_FARTHEST_M, description="Along that direction.")
    width_m: float = Field(gt=0, le=_FARTHEST_M, description="Across it.")
    height_m: float = Field(gt=0, le=_FARTHEST_M, description="From its base to its top.")
    base_m: float = Field(0, ge=0, le=_FARTHEST_M, description="Of its base, above the ground.")

    def clearance(self, point: Vector) -> tuple[float, Vector]:
        """How far outside a point is, negative inside, and the direction that leads away."""
        heading = math.radians(self.heading_deg)
        cos, sin = math.cos(heading), math.sin(heading)
        north, east = point[0] - self.north_m, point[1] - self.east_m
        below = point[2] + self.base_m + self.height_m / 2
        offsets = (north * cos + east * sin, east * cos - north * sin, below)
        beyond = (
            abs(offsets[0]) - self.length_m / 2,
            abs(offsets[1]) - self.width_m / 2,
            abs(below) - self.height_m / 2,
        )
        gap_m = max(beyond)
        if gap_m > 0:
            outside = [max(distance, 0.0) for distance in beyond]
            gap_m = math.hypot(*outside)
            away = [distance / gap_m for distance in outside]
        else:
            away = [float(axis == beyond.index(gap_m)) for axis in range(3)]
        along, across, down = map(math.copysign, away, offsets)
        return gap_m, (along * cos - across * sin, along * sin + across * cos, down)
