"""What a pilot checks before and during a flight: the battery, the GPS and the way home."""

import math
from typing import NamedTuple

from groundstation.client.commanding.vehicle_view import VehicleView
from groundstation.client.geo import offset_m
from groundstation.client.tracking.situation import Situation

_FIXES = ("no GPS", "no fix", "2D fix", "3D fix", "corrected", "RTK float", "RTK fixed")
_3D_FIX = 3


class Battery(NamedTuple):
    """NaN for what it does not report."""

    percent: float
    volts: float
    amperes: float


class Gps(NamedTuple):
    fix: str
    is_usable: bool
    satellites: int | None


def battery(view: VehicleView) -> Battery | None:
    status = view.latest("SYS_STATUS")
    if status is None or (status.voltage_battery in (0, 0xFFFF) and status.battery_remaining < 0):
        return None
    return Battery(
        status.battery_remaining if status.battery_remaining >= 0 else math.nan,
        status.voltage_battery / 1000 if 0 < status.voltage_battery < 0xFFFF else math.nan,
        status.current_battery / 100 if status.current_battery != -1 else math.nan,
    )


def gps(view: VehicleView) -> Gps | None:
    if (raw := view.latest("GPS_RAW_INT")) is None:
        return None
    fix = _FIXES[raw.fix_type] if raw.fix_type < len(_FIXES) else _FIXES[_3D_FIX]
    satellites = raw.satellites_visible if raw.satellites_visible < 0xFF else None
    return Gps(fix, raw.fix_type >= _3D_FIX, satellites)


def way_home(view: VehicleView, now: Situation) -> tuple[float, float] | None:
    """The distance in metres, and the true bearing to fly in degrees."""
    if not (view.home and now.is_placed):
        return None
    north, east = offset_m(now.lat_deg, now.lon_deg, *view.home[:2])
    return math.hypot(north, east), math.degrees(math.atan2(east, north)) % 360
