"""Feeds a recording to the firmware's own estimator, on the vehicle's own schedule."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pymavlink.mavextra import get_mag_field_ef

from boards.bundler.description import vehicle_class
from firmware.mission.rows import Mission
from firmware.params import Params
from firmware.records import Readings, Refused, State, Sticks
from firmware.schedule import Schedule
from firmware.supervisor import Supervisor
from groundstation.client.files.text import explaining
from groundstation.errors import InputError
from hil.estimation import dataflash, own, px4
from hil.estimation.recorded import Recorded, Table

COLUMNS = (
    *("t_s", "roll_deg", "pitch_deg", "heading_deg", "lat_deg", "lon_deg", "altitude_m"),
    *("north_mps", "east_mps", "climb_mps", "speed_mps", "airspeed_mps"),
    *("wind_north_mps", "wind_east_mps", "gps_delay_s", "on_ground", "faults"),
)
TICK_S = {"plane": 0.02, "heli": 0.02, "quad": 0.01}
MAX_LOG_BYTES = 500_000_000

_PAUSE_S = 1.0  # a longer hole in the IMU's readings is the logger's, and the firmware starts anew
_FLYING_THROTTLE = 0.5


def read_log(path: Path) -> Recorded:
    """The format is told by the content."""
    with explaining("read", path), path.open("rb") as file:
        head = file.read(4)
        if path.stat().st_size > MAX_LOG_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_LOG_BYTES // 10**6} MB")
    if head.startswith(dataflash.MAGIC):
        recorded = dataflash.read_dataflash(path)
    else:
        recorded = px4.read_px4(path) if head == px4.MAGIC else own.read_own(path)
    sensors = recorded.sensors
    if (gps := sensors.get("gps")) is not None:
        is_fix = (gps[:, 7] >= 3) & (np.abs(gps[:, 1]) < 89) & (np.abs(gps[:, 2]) <= 180)
        sensors["gps"] = gps = gps[is_fix]
        if len(gps) and "MAG_DECLINATION" not in recorded.params:
            recorded.params["MAG_DECLINATION"] = (get_mag_field_ef(*gps[-1, 1:3]) or [0.0])[0]
    recorded.sensors = {name: rows for name, rows in sensors.items() if len(rows)}
    if len(sensors.get("imu", ())) < 2:
        raise InputError(f"{path} holds no gyro and accelerometer readings: log the IMU")
    if (step_s := np.median(np.diff(sensors["imu"][:, 0]))) > 0.11:
        raise InputError(f"{path} has the IMU at {1 / step_s:.2g} Hz: log it at 10 Hz or more")
    return recorded


class Firmware:
    """The parts of a vehicle that estimate, and that decide whether it may arm."""

    def __init__(self, vehicle: str, values: dict[str, float], period_s: float) -> None:
        kind = vehicle_class(vehicle)
        params, sticks = Params(kind.declarations.param_table), Sticks()
        for name, value in values.items():
            with contextlib.suppress(Refused):  # another vehicle's, or a damaged one
                params.set(params.find(name.encode()), value, False)
        self.state, self.readings = State(), Readings()
        self.estimator: Any = kind.estimator_class(self.state, self.readings, params.values)
        flown = kind(params, self.state, sticks, Mission(self.state, _ignore), _ignore)
        self.supervisor = Supervisor(flown, self.state, sticks, params.values, _ignore)
        self._schedule = Schedule()
        tasks = flown.schedule(period_s * 1000, self.estimator, _ignore, _ignore)
        self._schedule.adopt(tasks, round(period_s * 1e6))

    def hear(self, sensor: str, values: list[float]) -> None:
        readings, time_us = self.readings, round(values[0] * 1e6)
        if sensor == "gps":
            _, lat, lon, altitude_m, north, east, up, fix_type = values
            readings.fix = (round(lat * 1e7), round(lon * 1e7), altitude_m, north, east, up)
            readings.fix_us, readings.fix_is_corrected = time_us, fix_type > 3
        elif sensor == "mag":
            readings.field, readings.field_us = tuple(values[1:]), time_us
        elif sensor == "baro":
            readings.pressure_altitude_m, readings.pressure_us = values[1], time_us
        elif sensor == "rangefinder":
            readings.range_m, readings.reach_m, readings.range_us = values[1], values[2], time_us
        elif sensor == "pitot":
            readings.dynamic_pressure_hpa = values[1]
        else:
            readings.weight_on_wheels = bool(values[1])

    def tick(self, imu: list[float], dt: float, is_flying: bool) -> None:
        readings, state = self.readings, self.state
        readings.time_us = round(imu[0] * 1e6)
        readings.gyro, readings.force = tuple(imu[1:4]), tuple(imu[4:])
        state.is_armed, state.throttle = is_flying, _FLYING_THROTTLE * is_flying
        self.estimator.update(dt)
        self._schedule.run(round(dt * 1e6))
        readings.dynamic_pressure_hpa = None

    def row(self, t_s: float) -> tuple[float, ...]:
        """As `COLUMNS`."""
        s = self.state
        return (
            *(t_s, math.degrees(s.roll), math.degrees(s.pitch), math.degrees(s.heading) % 360),
            *(s.lat * 1e-7, s.lon * 1e-7, s.altitude_m, s.north_mps, s.east_mps, s.climb_mps),
            *(math.hypot(s.north_mps, s.east_mps), s.airspeed_mps),
            *(s.wind_north_mps, s.wind_east_mps, self.estimator.kalman.delay_s),
            *(s.on_ground, s.faults),
        )


def ticks(
    sensors: dict[str, Table], params: dict[str, float], vehicle: str, aloft: tuple[float, float]
) -> Iterator[tuple[float, Firmware]]:
    """The firmware after each tick. It counts as armed, with its throttle open, while `aloft`."""
    imu = _at_most_every(TICK_S[vehicle], sensors["imu"])
    period_s = min(round(float(np.median(np.diff(imu[:, 0]))), 3), 0.02) if len(imu) > 1 else 0.02
    waiting = [(name, row) for name in sensors if name != "imu" for row in sensors[name].tolist()]
    waiting.sort(key=lambda reading: -reading[1][0])
    last_s = -math.inf
    for row in imu.tolist():
        t_s = row[0]
        if t_s - last_s > _PAUSE_S:
            firmware, last_s = Firmware(vehicle, params, period_s), t_s - period_s
        while waiting and waiting[-1][1][0] <= t_s + 1e-6:
            sensor, values = waiting.pop()
            if values[0] > t_s - _PAUSE_S:
                firmware.hear(sensor, values)
        firmware.tick(row, t_s - last_s, aloft[0] <= t_s <= aloft[1])
        last_s = t_s
        yield t_s, firmware


def _at_most_every(tick_s: float, imu: Table) -> Table:
    """A faster IMU's readings are averaged over each tick, as its own filter would do."""
    count = max(int(tick_s / np.median(np.diff(imu[:, 0])) + 0.1), 1)
    groups = (
        imu[: len(imu) // count * count].reshape(-1, count, 7) if len(imu) > count else imu[None]
    )
    return np.column_stack([groups[:, -1, 0], groups[:, :, 1:].mean(axis=1)])


def _ignore(*_: object) -> None:
    """In place of the link, and of the tasks that fly."""
