"""A runway on flat ground and the coordinates that it defines, and the airfield around it."""

import math
from functools import cached_property
from pathlib import Path

from pydantic import Field

from groundstation.client.airfield import Airfield, Direction
from groundstation.client.files.datafile import Table
from groundstation.client.geo import displace, metres_per_degree, wrap_deg
from hil.built_in import locate


class Runway(Table):
    """The position is that of the landing threshold, on the centreline."""

    lat_deg: float = Field(-35.36, ge=-85, le=85, description="Latitude of the threshold.")
    lon_deg: float = Field(149.16, ge=-180, le=180, description="Longitude of the threshold.")
    elevation_m: float = Field(584, ge=-400, le=5000, description="Of all the ground.")
    heading_deg: float = Field(350, ge=0, le=360, description="True.")
    length_m: float = Field(2500, gt=0, le=20000, description="From the threshold.")
    width_m: float = Field(45, gt=0, le=1000, description="Of the pavement.")

    @cached_property
    def _frame(self) -> tuple[float, float, float, float]:
        heading = math.radians(self.heading_deg)
        return (*metres_per_degree(self.lat_deg), math.cos(heading), math.sin(heading))

    def locate(self, lat_deg: float, lon_deg: float) -> tuple[float, float]:
        """Metres past the threshold, and to the right of the centreline."""
        north_scale, east_scale, cos, sin = self._frame
        north = (lat_deg - self.lat_deg) * north_scale
        east = wrap_deg(lon_deg - self.lon_deg) * east_scale
        return north * cos + east * sin, east * cos - north * sin

    def place(self, along_m: float, right_m: float) -> tuple[float, float]:
        """The latitude and longitude there: the inverse of `locate`."""
        _, _, cos, sin = self._frame
        north, east = along_m * cos - right_m * sin, along_m * sin + right_m * cos
        return displace(self.lat_deg, self.lon_deg, north, east)


def load_airfield(name: str, beside: Path = Path()) -> Airfield:
    """A built-in airfield by name, or a user's by the path of its file."""
    return Airfield.read(locate("airfield", "airfields", name, beside))


def runway_of(airfield: Airfield, direction: Direction) -> Runway:
    line = direction.centreline
    lat_deg, lon_deg = airfield.position(line.start)
    return Runway.model_construct(
        lat_deg=lat_deg,
        lon_deg=lon_deg,
        elevation_m=airfield.elevation_m,
        heading_deg=airfield.heading_deg(line.direction),
        length_m=line.length_m,
        width_m=direction.strip.width_m,
    )
