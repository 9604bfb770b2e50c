"""An aircraft is data: a model, how the outputs map to it, its parameters and its limits."""

from typing import Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from groundstation.client.files.datafile import DataFile, Document, Table
from hil.scenario.build import Build
from hil.scenario.fitting import Fitting

CELL_VOLTS = 3.7
_CELL_OHM_MAH = 18.0  # a cell of 2,200 mAh has 8 milliohms, and a larger one less


class Actuator(Table):
    """Drives properties of the model from one of the firmware's outputs."""

    channel: int = Field(ge=0, le=15, description="The output's number.")
    properties: list[str] = Field(min_length=1, description="JSBSim properties to write.")
    gain: float = Field(1, description="The property is this times the output.")
    offset: float = Field(0, description="Added after the gain, as a trim.")
    lag_s: float = Field(0, ge=0, description="First-order lag; 0 where the model has its own.")
    rate: float = Field(1000, gt=0, description="Fastest movement, in output units a second.")
    switch: tuple[float, float] | None = Field(
        None, description="For a two-position control: off below the first, on above the second."
    )
    ground_only: bool = Field(False, description="It moves only with weight on the wheels.")
    steering: float = Field(
        0, description="For one wheel's brake: adds this times the steering, within 0 to 1."
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.switch and self.switch[0] > self.switch[1]:
            raise ValueError("'switch' is [off below, on above], the smaller first")
        if self.lag_s and self.is_gated:
            reason = "'switch', 'ground_only' and 'steering' act at once, and take no 'lag_s'"
            raise ValueError(reason)
        return self

    @property
    def is_gated(self) -> bool:
        return bool(self.switch or self.ground_only or self.steering)


class StrikePoint(Table):
    """A part of the airframe that must not touch the ground. From the centre of gravity."""

    ahead_m: float = Field(0, description="Towards the nose.")
    right_m: float = Field(0, description="Towards the right wing tip.")
    up_m: float = Field(0, description="Towards the top of the fin.")


class PlanePack(Table):
    """A lithium polymer battery, for a model with a `brushless_dc_motor`."""

    capacity_wh: float = Field(ge=0.1, le=1e5, description="From full to empty.")
    cells: int = Field(ge=1, le=14, description="In series. `maxvolts` is 3.7 V for each.")

    @property
    def volts(self) -> float:
        return self.cells * CELL_VOLTS

    @property
    def capacity_mah(self) -> float:
        return self.capacity_wh / self.volts * 1000

    @property
    def resistance_ohm(self) -> float:
        return self.cells * _CELL_OHM_MAH / self.capacity_mah


class RunwaySize(Table):
    """The runway that the aircraft gets where the scenario does not say."""

    length_m: float = Field(2500, gt=0, le=20000, description="From the threshold.")
    width_m: float = Field(45, gt=0, le=1000, description="Of the pavement.")
    start_m: float = Field(30, ge=0, le=20000, description="Where the takeoff roll begins.")

    @model_validator(mode="after")
    def _starts_on_it(self) -> Self:
        if self.start_m >= self.length_m:
            raise ValueError("'start_m' is beyond the runway's end")
        return self


class Circuit(Table):
    """The size of the left-hand circuit that suits the aircraft. Distances from the threshold."""

    height_m: float = Field(gt=0, le=15000, description="Of the downwind leg.")
    upwind_m: float = Field(gt=0, le=100_000, description="Where the first turn is.")
    width_m: float = Field(gt=0, le=100_000, description="From the runway to the downwind leg.")
    final_m: float = Field(
        gt=0, le=100_000, description="Where the last turn is, before the threshold."
    )
    final_height_m: float = Field(gt=0, le=15000, description="The height there.")
    touchdown_m: float = Field(gt=0, le=100_000, description="Where to touch down.")


class LandingLimits(Table):
    """What a landing must meet, at first contact."""

    lateral_m: float = Field(description="Most distance from the centreline.")
    sink_mps: float = Field(description="Most sink rate.")
    past_threshold_m: tuple[float, float] = Field(description="Least and most.")
    crab_deg: float | None = Field(None, description="Most angle between nose and runway.")
    airspeed_kt: float | None = Field(
        None,
        gt=0,
        description="Most airspeed. By default 1.25 times the `LAND_SPEED` in the aircraft's own "
        "parameter file, or with none its `cruise_kt`, plus twice the gusts' rms.",
    )

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.past_threshold_m[0] > self.past_threshold_m[1]:
            raise ValueError("'past_threshold_m' is [least, most], the smaller first")
        return self


class Airframe(Document):
    """What the file of every vehicle holds."""

    format: Literal[1] = Field(1, description="The file format's version.")
    description: str = Field("", description="One line.")
    vehicle: str = Field("plane", description="Which firmware flies it.")
    params: str | None = Field(None, description="A parameter file beside this one.")
    sensors: Fitting = Field(Fitting(), description="See below.")

    _model_files: dict[str, bytes] = PrivateAttr({})
    _derived_params: dict[str, float] = PrivateAttr({})

    @property
    def model_files(self) -> dict[str, bytes]:
        """A model that was made for it, and is in no folder. By their paths in one."""
        return self._model_files

    @property
    def derived_params(self) -> dict[str, float]:
        """Those that were worked out from its model. Its parameter file has the last word."""
        return self._derived_params

    def made(self, file: DataFile, model_files: dict[str, bytes], params: dict[str, float]) -> Self:
        """Itself, as what was worked out from that file."""
        self._file, self._model_files, self._derived_params = file, model_files, params
        return self


class Aircraft(Airframe):
    """A plane. With a `build`, or a `model` and no `circuit`, what is left out is worked out."""

    build: Build | None = Field(None, description="In place of a `model`: see below.")
    model: str = Field(description="A JSBSim model: a folder beside this file, or a stock one.")
    cruise_kt: float = Field(gt=0, description="Indicated airspeed for a start in the air.")
    layout: Literal["conventional", "vtail", "wing", "rudder"] = Field(
        "conventional", description="Its surfaces; `rudder` has no ailerons."
    )
    launch: Literal["wheels", "hand", "air"] = Field(
        "wheels", description="`hand` is thrown and lands on its belly; `air` starts aloft."
    )
    actuators: list[Actuator] = Field(description="See below.")
    battery: PlanePack | None = Field(None, description="See below. Without it, power never ends.")
    strike_points: list[StrikePoint] = Field([], description="Beside the model's own contacts.")
    runway: RunwaySize = Field(RunwaySize(), description="See below.")
    circuit: Circuit = Field(description="See below.")
    calm: LandingLimits = Field(description="Landing limits with no wind or turbulence.")
    windy: LandingLimits = Field(description="Landing limits otherwise.")
    faulted: LandingLimits | None = Field(None, description="In place of both, after a fault.")
    coarse: LandingLimits | None = Field(
        None, description="In place of all three, with a plain GPS or no rangefinder."
    )
