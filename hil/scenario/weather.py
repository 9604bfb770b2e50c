"""Wind and turbulence."""

import math
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from groundstation.client.files.datafile import Table
from hil.units import FOOT_M, KNOT_MPS

Turbulence = Literal["none", "light", "moderate", "scaled"]
TURBULENCE: tuple[Turbulence, ...] = ("none", "light", "moderate", "scaled")
STRONGEST_WIND_KT, STRONGEST_GUST_KT = 100, 50

_GUST_WIND_KT = {"none": 0.0, "light": 15.0, "moderate": 30.0}

# MIL-F-8785C has one model up to 1,000 ft, set by the wind at 20 ft, and another from 2,000 ft.
_LOWEST_FT, _LOW_FT, _HIGH_FT = 10.0, 1000.0, 2000.0
_REFERENCE_FT, _ROUGHNESS_FT = 20.0, 0.15
_HIGH_LENGTH_FT = 1750.0
# The upper one is its figure 7: the rms in ft/s by altitude, on seven curves. It calls the third
# light, the fourth moderate and the sixth severe, as it does 15, 30 and 45 kt of wind at 20 ft.
_CURVE_WINDS_KT = (5.0, 10.0, 15.0, 30.0, 37.5, 45.0, 52.5)
_CURVE_ALTITUDES_FT = (500, 1750, 3750, 7500, 15e3, 25e3, 35e3, 45e3, 55e3, 65e3, 75e3, 80e3)
_CURVES_FPS = (
    (3.2, 2.2, 1.5, 0, 0, 0, 0, 0, 0, 0, 0, 0),
    (4.2, 3.6, 3.3, 1.6, 0, 0, 0, 0, 0, 0, 0, 0),
    (6.6, 6.9, 7.4, 6.7, 4.6, 2.7, 0.4, 0, 0, 0, 0, 0),
    (8.6, 9.6, 10.6, 10.1, 8.0, 6.6, 5.0, 4.2, 2.7, 0, 0, 0),
    (11.8, 13.0, 16.0, 15.1, 11.6, 9.7, 8.1, 8.2, 7.9, 4.9, 3.2, 2.1),
    (15.6, 17.6, 23.0, 23.6, 22.1, 20.0, 16.0, 15.1, 12.1, 7.9, 6.2, 5.1),
    (18.7, 21.5, 28.4, 30.2, 30.7, 31.0, 25.2, 23.1, 17.5, 10.7, 8.4, 7.2),
)


class Gusts(NamedTuple):
    """The rms and the scale length of the turbulence at one height."""

    level_mps: float
    vertical_mps: float
    level_m: float
    vertical_m: float


class Weather(Table):
    """The wind, and what disturbs it."""

    wind_from_deg: float = Field(0, ge=0, le=360, description="True direction it blows from.")
    wind_kt: float = Field(0, ge=0, le=STRONGEST_WIND_KT, description="Its speed.")
    turbulence: Turbulence = Field(
        "none", description="MIL-F-8785C, Dryden spectrum; `scaled` is that of this wind."
    )
    shear: bool = Field(
        False, description="The wind is that at 20 ft, weaker below and stronger up to 1,000 ft."
    )
    gust_kt: float = Field(
        0,
        ge=0,
        le=STRONGEST_GUST_KT,
        description="Single gusts add up to this much, for 2 to 6 s, about every 20 s.",
    )

    def share_at(self, height_m: float) -> float:
        """Of the wind. With shear, it follows the logarithmic profile of MIL-F-8785C."""
        if not self.shear:
            return 1.0
        height_ft = min(max(height_m / FOOT_M, _ROUGHNESS_FT), _LOW_FT)
        return math.log(height_ft / _ROUGHNESS_FT) / math.log(_REFERENCE_FT / _ROUGHNESS_FT)

    @property
    def gust_wind_kt(self) -> float:
        """The wind at 20 ft that sets the turbulence. Low vertical gusts are a tenth of it."""
        return _GUST_WIND_KT.get(self.turbulence, self.wind_kt)

    @property
    def severity(self) -> int:
        """The curve that holds aloft, from 1 to 7, or 0 in smooth air."""
        wind_kt = self.gust_wind_kt
        nearest_kt = min(_CURVE_WINDS_KT, key=lambda curve_kt: abs(curve_kt - wind_kt))
        return _CURVE_WINDS_KT.index(nearest_kt) + 1 if wind_kt else 0

    def gusts(self, height_m: float) -> Gusts:
        height_ft = max(height_m / FOOT_M, _LOWEST_FT)
        rms_mps = self.gust_wind_kt * KNOT_MPS / 10
        if height_ft <= _LOW_FT or not rms_mps:
            flattening, length_m = 0.177 + 0.000823 * height_ft, height_ft * FOOT_M
            return Gusts(rms_mps / flattening**0.4, rms_mps, length_m / flattening**1.2, length_m)
        aloft_fps = float(np.interp(height_ft, _CURVE_ALTITUDES_FT, _CURVES_FPS[self.severity - 1]))
        share = min((height_ft - _LOW_FT) / (_HIGH_FT - _LOW_FT), 1.0)
        rms_mps += share * (aloft_fps * FOOT_M - rms_mps)
        length_m = (_LOW_FT + share * (_HIGH_LENGTH_FT - _LOW_FT)) * FOOT_M
        return Gusts(rms_mps, rms_mps, length_m, length_m)

    @property
    def is_calm(self) -> bool:
        return not (self.wind_kt or self.gust_wind_kt or self.gust_kt)

    @property
    def wind_mps(self) -> tuple[float, float]:
        """The air's velocity to the north and the east."""
        speed, source = self.wind_kt * KNOT_MPS, math.radians(self.wind_from_deg)
        return -speed * math.cos(source), -speed * math.sin(source)

    def towards(self, goal: "Weather", most_mps: float) -> "Weather":
        """The goal's weather, but with a wind that differs from this by at most so much."""
        (north, east), (goal_north, goal_east) = self.wind_mps, goal.wind_mps
        apart_mps = math.hypot(goal_north - north, goal_east - east)
        if apart_mps <= most_mps:
            return goal
        north += (goal_north - north) * most_mps / apart_mps
        east += (goal_east - east) * most_mps / apart_mps
        source_deg = math.degrees(math.atan2(-east, -north)) % 360
        wind = {"wind_from_deg": source_deg, "wind_kt": math.hypot(north, east) / KNOT_MPS}
        return goal.model_copy(update=wind)
