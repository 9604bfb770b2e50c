"""What the instruments show, gathered from a vehicle's messages. NaN stands for unknown."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import pairwise

from groundstation.client.attitude import Angles, between
from groundstation.client.commanding.vehicle_view import VehicleView
from groundstation.client.geo import displace, offset_m, wrap_deg
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import SEA_LEVEL_FRAMES, MissionItem
from groundstation.client.protocol.runway import Runway
from groundstation.client.tracking.vehicle import Vehicle

_NAN = math.nan
_LARGEST = 1e7  # past this a figure is garbage, and would overflow a drawing
_ANGLES = ("roll_deg", "heading_deg", "lon_deg")
_STEEP_DEG = 60
_FRESH_S = 0.5


@dataclass
class Situation:
    roll_deg: float = _NAN
    pitch_deg: float = _NAN
    heading_deg: float = _NAN
    lat_deg: float = _NAN
    lon_deg: float = _NAN
    altitude_m: float = _NAN
    """Above sea level."""
    height_m: float = _NAN
    """Above home."""
    airspeed_mps: float = _NAN
    north_mps: float = _NAN
    east_mps: float = _NAN
    climb_mps: float = _NAN
    throttle: float = _NAN
    wind_north_mps: float = _NAN
    """The way that the air moves."""
    wind_east_mps: float = _NAN
    readouts: dict[str, float] = field(default_factory=dict)

    @property
    def is_placed(self) -> bool:
        return math.isfinite(self.lat_deg)

    @property
    def has_attitude(self) -> bool:
        return math.isfinite(self.roll_deg + self.pitch_deg + self.heading_deg)

    @property
    def angles(self) -> Angles:
        return self.roll_deg, self.pitch_deg, self.heading_deg

    @property
    def ground_speed_mps(self) -> float:
        return math.hypot(self.north_mps, self.east_mps)

    @property
    def course_deg(self) -> float:
        return math.degrees(math.atan2(self.east_mps, self.north_mps)) % 360

    def readout(self, name: str) -> float:
        return self.readouts.get(name, _NAN)

    def towards(self, new: "Situation", share: float) -> "Situation":
        """That share of the way to `new`."""
        moved = {}
        for name in (each.name for each in fields(self) if each.name != "readouts"):
            change = getattr(new, name) - getattr(self, name)
            if math.isfinite(change):
                change = wrap_deg(change) if name in _ANGLES else change
                moved[name] = getattr(new, name) - change * (1 - share)
        if self.has_attitude and new.has_attitude and abs(new.pitch_deg) > _STEEP_DEG:
            angles = between(self.angles, new.angles, share)
            moved["roll_deg"], moved["pitch_deg"], moved["heading_deg"] = angles
        return replace(new, **moved)


def _sane(value: float) -> float:
    return value if abs(value) < _LARGEST else _NAN


def whereabouts(view: VehicleView) -> Situation:
    """Only its attitude, place and velocity, which is all that is drawn of other vehicles."""
    now = Situation()
    attitude, place = view.latest("ATTITUDE"), view.latest("GLOBAL_POSITION_INT")
    if attitude:
        angles = (attitude.roll, attitude.pitch, attitude.yaw)
        now.roll_deg, now.pitch_deg, heading = (wrap_deg(math.degrees(_sane(a))) for a in angles)
        now.heading_deg = heading % 360
    if place and (place.lat or place.lon) and abs(place.lat) < 90e7:
        # The position is older than the attitude; carry it on to the same moment.
        age_s = (
            min(max(attitude.time_boot_ms - place.time_boot_ms, 0), 500) / 1e3 if attitude else 0
        )
        now.north_mps, now.east_mps, now.climb_mps = place.vx / 100, place.vy / 100, -place.vz / 100
        moved = (now.north_mps * age_s, now.east_mps * age_s)
        now.lat_deg, now.lon_deg = displace(place.lat * 1e-7, place.lon * 1e-7, *moved)
        now.altitude_m = place.alt / 1000 + now.climb_mps * age_s
        now.height_m = place.relative_alt / 1000 + now.climb_mps * age_s
    elif place and place.relative_alt:  # with no fix, ArduPilot still has its barometer's height
        now.height_m = place.relative_alt / 1000
    return now


def situation(view: VehicleView) -> Situation:
    now = whereabouts(view)
    now.readouts = {name: value for name, value in view.readouts.items() if abs(value) < _LARGEST}
    if hud := view.latest("VFR_HUD"):
        now.airspeed_mps, now.throttle = _sane(hud.airspeed), hud.throttle / 100
        if not now.is_placed:
            now.altitude_m, now.climb_mps = _sane(hud.alt), _sane(hud.climb)
    from_deg, speed_mps = now.readout("WIND_FROM"), now.readout("WIND_SPEED")
    if wind := view.latest("WIND"):
        from_deg, speed_mps = _sane(wind.direction), _sane(wind.speed)
    now.wind_north_mps = -speed_mps * math.cos(math.radians(from_deg))
    now.wind_east_mps = -speed_mps * math.sin(math.radians(from_deg))
    return now


def as_seen(vehicle: Vehicle) -> tuple[Situation, float]:
    """Where a camera on it would be, and when: the simulator's truth, or else its own estimate."""
    now, true = situation(vehicle), vehicle.history.truth.last()
    is_fresh = true and abs(true["t_s"] - vehicle.t_s) < _FRESH_S
    if not (is_fresh and now.is_placed and abs(true["lat"]) < 90):
        return now, vehicle.t_s
    now.roll_deg, now.pitch_deg, now.heading_deg = true["roll"], true["pitch"], true["heading"]
    now.height_m += true["altitude"] - now.altitude_m
    now.lat_deg, now.lon_deg, now.altitude_m = true["lat"], true["lon"], true["altitude"]
    return now, true["t_s"]


def is_placed(item: MissionItem) -> bool:
    """Whether the item is a place to fly to."""
    on_earth = abs(item.lat_deg) < 90 and abs(item.lon_deg) <= 180
    somewhere = bool(item.lat_deg or item.lon_deg) and item.frame != mavlink.MAV_FRAME_MISSION
    return on_earth and somewhere and item.command <= mavlink.MAV_CMD_NAV_LAST


def height_of(item: MissionItem, home_altitude_m: float) -> float:
    """Above home."""
    return item.alt_m - home_altitude_m if item.frame in SEA_LEVEL_FRAMES else item.alt_m


def runways(mission: Sequence[MissionItem]) -> list[Runway]:
    """One under each land item, along the leg into it. The size is a guess."""
    placed = [item for item in mission if is_placed(item)]
    found = []
    for before, land in pairwise(placed):
        north, east = offset_m(before.lat_deg, before.lon_deg, land.lat_deg, land.lon_deg)
        if land.command == mavlink.MAV_CMD_NAV_LAND and math.hypot(north, east) > 1:
            heading_deg = math.degrees(math.atan2(east, north)) % 360
            runway = Runway(land.lat_deg, land.lon_deg, heading_deg, 1500, 36, 300)
            found.append(Runway(*runway.place(-runway.touchdown_m), *runway[2:]))
    return found


_SENSORS = {
    "gyro": mavlink.MAV_SYS_STATUS_SENSOR_3D_GYRO,
    "accel": mavlink.MAV_SYS_STATUS_SENSOR_3D_ACCEL,
    "mag": mavlink.MAV_SYS_STATUS_SENSOR_3D_MAG,
    "baro": mavlink.MAV_SYS_STATUS_SENSOR_ABSOLUTE_PRESSURE,
    "pitot": mavlink.MAV_SYS_STATUS_SENSOR_DIFFERENTIAL_PRESSURE,
    "gps": mavlink.MAV_SYS_STATUS_SENSOR_GPS,
    "range": mavlink.MAV_SYS_STATUS_SENSOR_LASER_POSITION,
    "engine": mavlink.MAV_SYS_STATUS_SENSOR_PROPULSION,
}


def sensor_health(view: VehicleView) -> dict[str, bool]:
    """Each sensor that the vehicle says it has, and whether it trusts it."""
    status = view.latest("SYS_STATUS")
    if status is None:
        return {}
    present, healthy = status.onboard_control_sensors_present, status.onboard_control_sensors_health
    return {name: bool(healthy & bit) for name, bit in _SENSORS.items() if present & bit}


class Smoother:
    """Glides from one report to the next, so that ten a second move a picture evenly."""

    _JUMP_S = 0.6  # of the vehicle's time; a longer step is shown at once

    def __init__(self, glide_s: float = 0.12) -> None:
        """`glide_s` is a little over the time between reports, and is how far the picture lags."""
        self._glide_s = glide_s
        self.shown = Situation()
        self._t_s = self._drawn_s = self._arrives_s = -math.inf

    def step(self, new: Situation, t_s: float, now_s: float) -> Situation:
        """`t_s` is the vehicle's time, and `now_s` the wall clock's."""
        if t_s != self._t_s:
            glides = 0 < t_s - self._t_s < self._JUMP_S
            self._t_s, self._arrives_s = t_s, self._drawn_s + self._glide_s * glides
        if now_s < self._arrives_s:
            share = (now_s - self._drawn_s) / (self._arrives_s - self._drawn_s)
            new = self.shown.towards(new, share)
        self.shown, self._drawn_s = new, now_s
        return new
