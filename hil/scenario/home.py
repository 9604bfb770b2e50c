"""`--home`: the scenario's runway or airfield, and all that is laid out from it, elsewhere."""

import cmath
import math
import re
from typing import NamedTuple

from groundstation.client.airfield import Airfield
from groundstation.client.geo import displace
from groundstation.errors import InputError
from hil.scenario.scenario import Scenario

_TRUE_DIRECTION = re.compile(r"(heading|course)_deg")


class Home(NamedTuple):
    """Of the runway's threshold. None leaves the scenario's."""

    lat_deg: float
    lon_deg: float
    elevation_m: float | None = None
    heading_deg: float | None = None

    def __str__(self) -> str:
        """As the flag takes it."""
        return ",".join("" if value is None else repr(value) for value in self).rstrip(",")


def moved_scenario(scenario: Scenario, home: Home) -> Scenario:
    """One with an airfield has no runway of its own: see `moved_airfield`."""
    if scenario.airfield is not None:
        return scenario
    given = {key: value for key, value in home._asdict().items() if value is not None}
    runway = type(scenario.runway)(**scenario.runway.model_dump(exclude_unset=True) | given)
    return scenario.model_copy(update={"runway": runway})


def moved_airfield(airfield: Airfield, home: Home) -> Airfield:
    """By its first runway."""
    line, grid_deg = airfield.directions[0].centreline, airfield.grid_deg
    if home.heading_deg is not None:
        grid_deg = (grid_deg + home.heading_deg - airfield.heading_deg(line.direction)) % 360
    back = -line.start * cmath.rect(1, math.radians(grid_deg))
    lat_deg, lon_deg = displace(home.lat_deg, home.lon_deg, back.real, back.imag)
    place = {"lat_deg": lat_deg, "lon_deg": lon_deg, "grid_deg": grid_deg}
    if home.elevation_m is not None:
        place["elevation_m"] = home.elevation_m
    moved = Airfield(**airfield.model_dump() | place)
    moved._file = airfield.file
    return moved


def check_may_turn(scenario: Scenario) -> None:
    """A script that steers or judges by true headings holds only for its own runway."""
    for part in (scenario, *scenario.others):
        script = part.model_dump_json(include={"start", "timeline", "checks"}, exclude_none=True)
        if _TRUE_DIRECTION.search(script):
            raise InputError(
                f"--home: the scenario {scenario.name} flies by true headings, "
                "so its runway cannot be turned. Leave the heading out."
            )
