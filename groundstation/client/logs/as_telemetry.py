"""The telemetry that an onboard log's flight would have sent, so that every page can replay it."""

import math
from collections.abc import Iterator

import numpy as np

from groundstation.client.files.tlog import Log
from groundstation.client.logs.onboard import Floats, Onboard
from groundstation.client.protocol.framing import Message, Packet, encode, mavlink

_STEP_S = 0.1
_MOST_STEPS = 40_000
_DEG = math.pi / 180
_GPS = "vehicle_gps_position"
# The first trace that a log holds is used, times its factor. ArduPilot's are in capitals.
_SOURCES: dict[str, dict[str, float]] = {
    "roll": {"ATT.Roll": _DEG, "attitude.roll": 1},
    "pitch": {"ATT.Pitch": _DEG, "attitude.pitch": 1},
    "yaw": {"ATT.Yaw": _DEG, "attitude.yaw": 1},
    "lat": {"POS.Lat": 1, "GPS.Lat": 1, "vehicle_global_position.lat": 1, f"{_GPS}.lat": 1e-7},
    "lon": {"POS.Lng": 1, "GPS.Lng": 1, "vehicle_global_position.lon": 1, f"{_GPS}.lon": 1e-7},
    "alt": {"POS.Alt": 1, "GPS.Alt": 1, "vehicle_global_position.alt": 1, f"{_GPS}.alt": 1e-3},
    "height": {"POS.RelHomeAlt": 1, "BARO.Alt": 1, "vehicle_local_position.z": -1},
    "speed": {"GPS.Spd": 1, f"{_GPS}.vel_m_s": 1},
    "course": {"GPS.GCrs": _DEG, f"{_GPS}.cog_rad": 1},
    "down": {"GPS.VZ": 1, "vehicle_local_position.vz": 1},
    "airspeed": {"ARSP.Airspeed": 1, "airspeed.indicated_airspeed_m_s": 1},
}


def as_telemetry(log: Onboard) -> Log:
    timed = [*_flight(log), *_texts(log)]
    timed.sort(key=lambda each: each[0])
    return Log.of_frames((t_s, encode(Packet.of(message, 1, 1), 0)) for t_s, message in timed)


def _flight(log: Onboard) -> Iterator[tuple[float, Message]]:
    times = _steps(log)
    held = np.array([_held(log, sources, times) for sources in _SOURCES.values()])
    beat = mavlink.MAVLink_heartbeat_message(
        log.mav_type, mavlink.MAV_AUTOPILOT_GENERIC, 0, 0, 0, 3
    )
    for step, (t_s, row) in enumerate(zip(times.tolist(), held.T.tolist(), strict=True)):
        roll, pitch, yaw, lat, lon, alt, height, speed, course, down, airspeed = row
        time_ms = round(t_s * 1000) % 2**32
        if step % 5 == 0 or step == len(times) - 1:
            yield t_s, beat
        if math.isfinite(roll + pitch + yaw):
            yield t_s, mavlink.MAVLink_attitude_message(time_ms, roll, pitch, yaw, 0, 0, 0)
        if math.isfinite(airspeed):
            yield t_s, mavlink.MAVLink_vfr_hud_message(airspeed, speed, 0, 0, alt, -down)
        if abs(lat) < 90 and abs(lon) <= 180:
            place = (round(lat * 1e7), round(lon * 1e7), _whole(alt * 1e3), _whole(height * 1e3))
            velocity = (speed * math.cos(course), speed * math.sin(course), down)
            cm_s = (_whole(each * 100, 2**15 - 1) for each in velocity)
            yield t_s, mavlink.MAVLink_global_position_int_message(time_ms, *place, *cm_s, 0xFFFF)


def _steps(log: Onboard) -> Floats:
    """Only where it holds data, so that a gap, or a damaged time, costs nothing."""
    steps = np.unique(np.ceil((log.times() - log.start_s) / _STEP_S).clip(0))
    steps = steps[:: math.ceil(len(steps) / _MOST_STEPS)]
    return np.unique(np.append(log.start_s + steps * _STEP_S, log.end_s).clip(max=log.end_s))


def _texts(log: Onboard) -> Iterator[tuple[float, Message]]:
    for t_s, severity, text in log.texts()[:_MOST_STEPS]:
        yield (
            t_s,
            mavlink.MAVLink_statustext_message(severity, text.encode("ascii", "replace")[:50]),
        )


def _held(log: Onboard, sources: dict[str, float], times: Floats) -> Floats:
    """The latest value at each time, or NaN."""
    trace = log.first_held(*sources)
    t_s, values = log.series(trace)
    values = np.where(np.abs(values) < 1e10, values, math.nan) * sources.get(trace, 1)
    if trace == "BARO.Alt":  # some count from the sea
        values -= next(iter(values[np.isfinite(values)]), 0)
    return np.append(math.nan, values)[t_s.searchsorted(times, side="right")]


def _whole(value: float, most: int = 2**31 - 1) -> int:
    return round(value) if abs(value) <= most else 0
