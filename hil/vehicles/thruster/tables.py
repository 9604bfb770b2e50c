"""What a thruster craft's file holds, and what a scenario can say of it.

Body axes are ahead, right and down, from the undamaged craft's centre of mass.
"""

import math
from typing import Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from groundstation.client.files.datafile import Table
from hil.plants.rigid_body import GRAVITY_MPS2
from hil.plants.vectors import Matrix, Vector, scale
from hil.vehicles.hovering.tables import HoveringAirframe, Surroundings

MOST_THRUSTERS = 24
_FURTHEST_M = 1e4


class Thruster(Table):
    place_m: Vector = Field(description="Ahead, right and down from the centre of mass.")
    direction: Vector = Field(description="The way that it pushes the craft, at any length.")
    most_n: float = Field(gt=0, le=1e11, description="The thruster's rated thrust.")
    response_s: float = Field(0.05, ge=0.001, le=2, description="The time constant of its lag.")
    accuracy: float = Field(
        0.02, ge=0, le=0.5, description="It is off by up to this share, and flickers by half that."
    )

    @field_validator("place_m")
    @classmethod
    def _is_aboard(cls, place_m: Vector) -> Vector:
        if max(map(abs, place_m)) > _FURTHEST_M:
            raise ValueError(f"a thruster is at most {_FURTHEST_M:g} m from the centre of mass")
        return place_m

    @field_validator("direction")
    @classmethod
    def _to_unit_length(cls, direction: Vector) -> Vector:
        if not 1e-9 < math.hypot(*direction) < 1e9:
            raise ValueError("a direction needs a length, such as [0, 0, -1] for up")
        return scale(direction, 1 / math.hypot(*direction))


class Gyros(Table):
    """The control moment gyros, as one cluster."""

    torque_nm: float = Field(0, ge=0, le=1e12, description="The most about each axis.")
    momentum_nms: float = Field(0, ge=0, le=1e12, description="They saturate when they hold this.")
    response_s: float = Field(0.05, ge=0.001, le=2, description="The time constant of their lag.")


class Supply(Table):
    """What all the thrusters share."""

    fuel_kg: float = Field(gt=0, description="Part of the mass. It lies at the centre.")
    exhaust_mps: float = Field(ge=1, le=3e8, description="The fuel flow is the thrust over this.")
    power_mw: float = Field(gt=0, le=1e6, description="Of all the jets. Past it, all are weaker.")
    heating_s: float = Field(20, ge=0.1, description="The time constant of a thruster's heat.")
    sustained: float = Field(
        0.8,
        ge=0.01,
        le=1,
        description="The share of its thrust that it can keep up without derating.",
    )

    @property
    def most_thrust_n(self) -> float:
        return 2e6 * self.power_mw / self.exhaust_mps


class Craft(HoveringAirframe):
    mass_kg: float = Field(ge=0.1, le=1e9, description="Mass with full tanks.")
    inertia_kgm2: Matrix = Field(description="The whole tensor, about the centre of mass.")
    radius_m: float = Field(gt=0, le=_FURTHEST_M, description="Of a ball round it, for contact.")
    supply: Supply = Field(description="See below.")
    gyros: Gyros = Field(Gyros(), description="See below.")
    thrusters: list[Thruster] = Field(
        min_length=1, max_length=MOST_THRUSTERS, description="Numbered from 1; see below."
    )

    @field_validator("inertia_kgm2")
    @classmethod
    def _is_a_body_s(cls, inertia: Matrix) -> Matrix:
        tensor = np.array(inertia)
        if (tensor != tensor.T).any():
            raise ValueError("the tensor must be symmetric")
        moments = np.linalg.eigvalsh(tensor)
        if not (moments[0] >= 1e-4 and moments[2] <= 1e14):
            raise ValueError("its principal moments must be from 1e-4 to 1e14")
        return inertia

    @model_validator(mode="after")
    def _is_more_than_fuel(self) -> Self:
        if self.supply.fuel_kg >= self.mass_kg:
            raise ValueError("'supply.fuel_kg' is part of 'mass_kg', and must be less")
        return self


class Space(Surroundings):
    gravity_mps2: float = Field(GRAVITY_MPS2, ge=0, le=100, description="Straight down.")
    fuel_share: float = Field(1, ge=0, le=1, description="How full the tanks are at the start.")


class Damage(Table):
    """The state of one thruster. What is left out is sound."""

    thruster: int = Field(ge=1, le=MOST_THRUSTERS, description="Its number.")
    strength: float = Field(1, ge=0, le=1, description="The share of its thrust that is left.")
    slower: float = Field(1, ge=1, le=100, description="The factor on its response time.")
    misaligned_deg: float = Field(0, ge=0, le=90, description="In a direction that the seed draws.")
    stuck: float | None = Field(None, ge=0, le=1, description="The command that it is stuck at.")


class MassShift(Table):
    """Counted from the undamaged craft. The inertia shrinks with the mass."""

    lost_share: float = Field(0, ge=0, le=0.9, description="Of the mass without fuel.")
    ahead_m: float = Field(0, ge=-1e3, le=1e3, description="Where the centre of mass now is.")
    right_m: float = Field(0, ge=-1e3, le=1e3, description="To the right.")
    down_m: float = Field(0, ge=-1e3, le=1e3, description="Downwards.")


class Impact(Table):
    ahead_ns: float = Field(0, ge=-1e9, le=1e9, description="The impulse, in body axes.")
    right_ns: float = Field(0, ge=-1e9, le=1e9, description="Impulse to the right.")
    down_ns: float = Field(0, ge=-1e9, le=1e9, description="Impulse downwards.")
    ahead_m: float = Field(0, ge=-1e3, le=1e3, description="Where it lands.")
    right_m: float = Field(0, ge=-1e3, le=1e3, description="To the right.")
    down_m: float = Field(0, ge=-1e3, le=1e3, description="Downwards.")


class Push(Table):
    """A steady force at the centre of mass, in place of any earlier one."""

    north_n: float = Field(0, ge=-1e9, le=1e9, description="In the world's axes.")
    east_n: float = Field(0, ge=-1e9, le=1e9, description="Force to the east.")
    down_n: float = Field(0, ge=-1e9, le=1e9, description="Force downwards.")


class Losses(Table):
    share: float = Field(ge=0, le=1, description="Of all the thrusters. The seed draws which.")
