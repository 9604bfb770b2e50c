"""A helicopter's aircraft file, and its `[plant]` table in a scenario."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from groundstation.client.files.datafile import Table
from hil.plants.rigid_body import GRAVITY_MPS2
from hil.scenario.aircraft import Actuator, StrikePoint
from hil.vehicles.hovering.tables import HoveringAirframe, Surroundings

Axes = Literal["body", "world"]
Size = Annotated[float, Field(gt=0, le=1e7, strict=True)]
Damping = Annotated[float, Field(ge=0, le=50, strict=True)]

_HOVER_SHARES = (0.05, 0.9)


class Rotor(Table):
    """Its force lies along the mast, in proportion to its speed."""

    radius_m: Size = Field(description="Its tips must not touch the ground.")
    height_m: Size = Field(description="Above the centre of gravity.")
    idle_rpm: Size = Field(description="The least speed while the engine runs.")
    max_rpm: Size = Field(description="The speed at full output.")
    rise_rpm_per_s: Size = Field(description="The fastest that it speeds up.")
    decay_rpm_per_s: Size = Field(description="The fastest that it slows down.")
    newtons_per_rpm: Size = Field(description="Its force.")


class Body(Table):
    """Lists of three are for roll, pitch and yaw, or for ahead, sideways and up."""

    mass_kg: Size = Field(description="All of it.")
    inertia_kgm2: tuple[Size, Size, Size] = Field(description="About the centre of gravity.")
    torque_nm: tuple[Size, Size, Size] = Field(description="At full output.")
    torque_lag_s: float = Field(0.02, gt=0, le=10, description="Their first-order lag.")
    linear_damping: tuple[Damping, Damping, Damping] = Field(
        description="The share of its speed through the air that it loses in a second."
    )
    damping_axes: Axes = Field("body", description="Of that: `body`, or `world`, which stay level.")
    rotational_damping: tuple[Damping, Damping, Damping] = Field(
        description="Damping of its rates, always in body axes."
    )
    skids_m: tuple[Size, Size, Size] = Field(
        description="Their length, the track between them, and their depth."
    )
    tail_m: Size = Field(description="From the centre of gravity to its end.")
    rotor: Rotor = Field(description="See below.")

    @property
    def hover_share(self) -> float:
        """Of the rotor's highest speed."""
        return self.mass_kg * GRAVITY_MPS2 / (self.rotor.newtons_per_rpm * self.rotor.max_rpm)

    @model_validator(mode="after")
    def _can_hover(self) -> Self:
        rotor, (least, most) = self.rotor, _HOVER_SHARES
        low, high = max(rotor.idle_rpm, least * rotor.max_rpm), most * rotor.max_rpm
        hover_rpm = self.hover_share * rotor.max_rpm
        if not low < hover_rpm < high:
            raise ValueError(
                f"it would hover at {hover_rpm:.0f} rpm, which must lie above the idle and within "
                f"{least:.0%} to {most:.0%} of 'max_rpm'"
            )
        return self


class Helicopter(HoveringAirframe):
    """It has either a `body`, or a `model` with its `actuators`."""

    body: Body | None = Field(None, description="The simple helicopter; see below.")
    model: str = Field("", description="A JSBSim model: a folder beside this file, or a stock one.")
    actuators: list[Actuator] = Field([], description="As a plane's.")
    strike_points: list[StrikePoint] = Field([], description="Beside the model's own contacts.")
    hover_output: float = Field(
        0.5, ge=0.05, le=0.95, description="The rotor output at which the model hovers."
    )
    hover_bank_deg: float = Field(0, ge=-20, le=20, description="Its bank then, in calm air.")
    span_m: float | None = Field(
        None, gt=0, le=100, description="In place of the model's wingspan, which scales its gusts."
    )

    @model_validator(mode="after")
    def _has_one_plant(self) -> Self:
        if bool(self.body) == bool(self.model):
            raise ValueError("give either a 'body' or a 'model'")
        if self.model and not self.actuators:
            raise ValueError("a 'model' needs 'actuators'")
        of_a_model = {"actuators", "strike_points", "hover_output", "hover_bank_deg", "span_m"}
        if self.body and (stray := of_a_model & self.model_fields_set):
            raise ValueError(f"{min(stray)!r} goes with a 'model', not with a 'body'")
        return self


class Setup(Surroundings):
    """Only the simple helicopter takes these."""

    damping_axes: Axes | None = Field(None, description="In place of the aircraft's.")
