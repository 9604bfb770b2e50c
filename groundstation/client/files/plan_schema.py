"""The parts of QGroundControl's JSON that we read, under each name they have had."""

import math
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field, ValidationError

from groundstation.errors import InputError

Number = Annotated[float, BeforeValidator(lambda value: math.nan if value is None else value)]
Position = tuple[Number, Number, Number]


def _named(*names: str | AliasPath, **options: Any) -> Any:
    return Field(validation_alias=AliasChoices(*names), **options)


class Mission(BaseModel):
    """A `.mission` file, or the "mission" object of a `.plan`."""

    version: float = 2
    items: list[dict[str, Any]]
    separate_surveys: list[Any] = _named("complexItems", default=[])
    home: Position | None = _named(
        AliasPath("plannedHomePosition", "coordinate"), "plannedHomePosition", default=None
    )


class SimpleItem(BaseModel):
    """One command: seven params, or four (in a list, or by name) and a coordinate."""

    command: int
    frame: int
    params: list[Number] | None = None
    param1: Number = 0.0
    param2: Number = 0.0
    param3: Number = 0.0
    param4: Number = 0.0
    coordinate: Position | None = None
    autocontinue: bool = _named("autoContinue", default=True)
    label: int | None = _named("doJumpId", "id", default=None)


class Survey(BaseModel):
    """A survey or a corridor scan, which stores the items that it was planned into."""

    items: list[dict[str, Any]] = _named(AliasPath("TransectStyleComplexItem", "Items"), default=[])


class LandingPattern(BaseModel):
    approach: Position = _named("landingApproachCoordinate", "loiterCoordinate")
    touchdown: Position = _named("landCoordinate")
    approach_relative: bool = _named("altitudesAreRelative", "loiterAltitudeRelative")
    touchdown_relative: bool = _named("altitudesAreRelative", "landAltitudeRelative")
    radius_m: float = _named("loiterRadius")
    clockwise: bool = _named("loiterClockwise")
    loiter_down: bool = _named("useLoiterToAlt", default=True)
    change_speed: bool = _named("useDoChangeSpeed", default=False)
    speed_mps: float = _named("finalApproachSpeed", default=-1.0)  # -1 leaves the speed as it is
    stop_photos: bool = _named("stopTakingPhotos", default=False)
    stop_video: bool = _named("stopVideoPhotos", default=False)


Coordinate = Annotated[list[Number], Field(min_length=2, max_length=3)]


class Polygon(BaseModel):
    inclusion: bool
    polygon: list[Coordinate]


class Circle(BaseModel):
    inclusion: bool
    centre: Coordinate = _named(AliasPath("circle", "center"))
    radius_m: float = _named(AliasPath("circle", "radius"))


class GeoFence(BaseModel):
    """Version 1 has one `polygon`, which keeps the vehicle in."""

    version: float = 2
    polygon: list[Coordinate] = []
    polygons: list[Polygon] = []
    circles: list[Circle] = []
    return_point: Position | None = _named("breachReturn", default=None)


class RallyPoints(BaseModel):
    version: float = 2
    points: list[Position] = []


Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], value: object) -> Model:
    if not isinstance(value, dict):
        raise InputError("expected a JSON object")
    try:
        return model.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        field = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in first["loc"])
        raise InputError(f"{field.lstrip('.')}: {first['msg'].lower()}") from None
