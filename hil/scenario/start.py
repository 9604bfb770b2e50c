"""Where a plant is put, the one time that anything but forces moves it."""

from typing import NamedTuple


class Start(NamedTuple):
    """At a height above the ground, or at rest on it for a height of zero."""

    lat_deg: float
    lon_deg: float
    ground_m: float
    height_m: float
    heading_deg: float
    airspeed_mps: float
    bank_deg: float = 0.0
    pitch_deg: float = 0.0
    rates_dps: tuple[float, float, float] = (0.0, 0.0, 0.0)
