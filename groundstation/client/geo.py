"""Metres between nearby places on WGS 84. Good to centimetres across an airfield."""

import math

_EQUATOR_RADIUS_M = 6378137.0
_ECCENTRICITY_SQUARED = 6.69437999014e-3


def metres_per_degree(lat_deg: float) -> tuple[float, float]:
    """The length of a degree of latitude and of longitude."""
    lat = math.radians(lat_deg)
    w = 1 - _ECCENTRICITY_SQUARED * math.sin(lat) ** 2
    east_radius = _EQUATOR_RADIUS_M / math.sqrt(w)
    north_radius = east_radius * (1 - _ECCENTRICITY_SQUARED) / w
    return math.radians(north_radius), math.radians(east_radius * math.cos(lat))


def wrap_deg(angle_deg: float) -> float:
    """The same direction between -180 and 180."""
    return (angle_deg + 180) % 360 - 180


def offset_m(
    lat0_deg: float, lon0_deg: float, lat_deg: float, lon_deg: float
) -> tuple[float, float]:
    """How far north and east the second place lies from the first."""
    north, east = metres_per_degree(lat0_deg)
    return (lat_deg - lat0_deg) * north, wrap_deg(lon_deg - lon0_deg) * east


def displace(lat_deg: float, lon_deg: float, north_m: float, east_m: float) -> tuple[float, float]:
    """The place that far north and east: the inverse of `offset_m`."""
    north, east = metres_per_degree(lat_deg)
    return lat_deg + north_m / north, wrap_deg(lon_deg + east_m / east)


def to_mercator(lat_deg: float, lon_deg: float) -> tuple[float, float]:
    """On the square world of map tiles: from 0 to 1 eastwards, and from 0 to 1 southwards."""
    lat = math.radians(max(-89.9, min(89.9, lat_deg)))
    return (lon_deg + 180) / 360, 0.5 - math.asinh(math.tan(lat)) / math.tau


def from_mercator(x: float, y: float) -> tuple[float, float]:
    """The inverse of `to_mercator`. The square ends at 85° north and south."""
    lat = math.atan(math.sinh((0.5 - max(0.0, min(1.0, y))) * math.tau))
    return math.degrees(lat), wrap_deg(x * 360 - 180)
