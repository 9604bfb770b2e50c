"""What the aircraft file and the scenario's `[plant]` table hold for any vehicle that hovers."""

from pydantic import Field

from groundstation.client.files.datafile import Table
from hil.plants.obstacles import Obstacle
from hil.scenario.aircraft import Airframe

MOST_OBSTACLES = 100


class Square(Table):
    """The mission that it flies where the scenario gives none: a square from its pad and back."""

    side_m: float = Field(20, gt=0, le=100_000, description="Of the square.")
    height_m: float = Field(10, gt=0, le=15000, description="Of all four legs.")


class PadLimits(Table):
    """What a landing must meet, at first contact."""

    from_mark_m: float = Field(0.5, gt=0, description="Most distance from the mission's mark.")
    sink_mps: float = Field(0.7, gt=0, description="Most sink rate.")


class HoveringAirframe(Airframe):
    circuit: Square = Field(Square(), description="See below.")
    landing: PadLimits = Field(PadLimits(), description="See below.")


class Surroundings(Table):
    obstacles: list[Obstacle] = Field([], max_length=MOST_OBSTACLES, description="See below.")
