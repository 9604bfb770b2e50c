"""What the estimator made of a recording."""

import math
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from scipy.spatial.transform import Rotation, Slerp

from firmware.estimation.health import SENSORS
from groundstation.errors import InputError
from hil.estimation.recorded import Recorded, Table
from hil.estimation.run import COLUMNS, TICK_S, ticks

ANGLES = ("roll", "pitch", "heading")
_FULL_RATE_HZ = 45
_STEEPEST_DEG = 80  # of pitch, past which roll and heading say little


class Alarm(BaseModel):
    sensor: str
    t_s: float
    over_s: float | None = None


class Error(BaseModel):
    rms_deg: float
    worst_deg: float


class Estimate(BaseModel):
    format: int = 1
    vehicle: str
    sensors: list[str]
    imu_hz: int
    in_the_air_s: tuple[float, float] | None
    would_arm: bool = False
    """At some time before the takeoff."""
    arms_at_s: float | None = None
    why_not_arm: str = "the log begins in the air"
    errors: dict[str, Error] = {}
    """Against the log's attitude: in the air, or throughout if it never flew."""
    alarms: list[Alarm] = []
    gps_delay_s: float | None = None
    top_speed_mps: float | None = None

    def lines(self) -> list[str]:
        span = (
            "from {:.0f} to {:.0f} s".format(*self.in_the_air_s) if self.in_the_air_s else "never"
        )
        arms = f"at {self.arms_at_s} s" if self.would_arm else f"no: {self.why_not_arm}"
        rows = [("Vehicle", self.vehicle), ("Sensors", ", ".join(self.sensors))]
        rows += [("In the air", span), ("Would arm", arms)]
        for name, error in self.errors.items():
            rows.append(
                (f"{name.title()} error", f"{error.rms_deg} deg rms, {error.worst_deg} at worst")
            )
        if not self.errors:
            rows.append(("Errors", "unknown: no attitude to compare"))
        if self.imu_hz < _FULL_RATE_HZ:
            rows.append(("IMU", f"logged at {self.imu_hz} Hz: at 50 Hz the errors would be less"))
        if self.gps_delay_s is not None:
            rows += [
                ("GPS delay", f"{self.gps_delay_s} s"),
                ("Top speed", f"{self.top_speed_mps} m/s"),
            ]
        for alarm in self.alarms:
            until = "the end" if alarm.over_s is None else f"{alarm.over_s} s"
            rows.append(("Alarm", f"{alarm.sensor} lost, from {alarm.t_s} s to {until}"))
        return [
            f"{name:15}{text}" for name, text in rows + [("Alarms", "none")] * (not self.alarms)
        ]


def estimate(path: Path, recorded: Recorded, vehicle: str | None) -> tuple[Estimate, Table]:
    """The summary, and a row of `COLUMNS` for each tick since the estimator aligned."""
    vehicle = vehicle or recorded.vehicle or _guess_vehicle(recorded)
    if vehicle not in TICK_S:
        raise InputError(f"{path} is of a {vehicle}, which has an estimator of its own")
    span = recorded.in_the_air(vehicle)
    imu_hz = round(1 / np.median(np.diff(recorded.sensors["imu"][:, 0])))
    sensors = sorted(recorded.sensors)
    result = Estimate(vehicle=vehicle, sensors=sensors, imu_hz=imu_hz, in_the_air_s=span)
    aloft, rows = span or (math.inf, math.inf), []
    for t_s, firmware in ticks(recorded.sensors, recorded.params, vehicle, aloft):
        if t_s < aloft[0] and not result.would_arm:
            result.why_not_arm = firmware.supervisor.why_not_arm()
            if not result.why_not_arm:
                result.would_arm, result.arms_at_s = True, round(t_s, 1)
        if firmware.state.is_known:
            rows.append(firmware.row(t_s))
    track = np.array(rows, np.float64).reshape(-1, len(COLUMNS))
    if rows:
        result.alarms = _alarms(track)
        result.gps_delay_s = round(rows[-1][COLUMNS.index("gps_delay_s")], 2)
        result.top_speed_mps = round(track[:, COLUMNS.index("speed_mps")].max(), 1)
    errors = attitude_errors(track, recorded.attitude)
    errors = errors[(errors[:, 0] >= span[0]) & (errors[:, 0] <= span[1])] if span else errors
    for name, error in zip(ANGLES, errors.T[1:] if len(errors) else (), strict=False):
        rms, worst = np.sqrt(np.mean(error**2)), np.abs(error).max()
        result.errors[name] = Error(rms_deg=round(rms, 2), worst_deg=round(worst, 1))
    return result, track


def attitude_errors(track: Table, attitude: Table | None) -> Table:
    """The estimate less the log's attitude, at each time that the log has one."""
    if attitude is None or len(track) < 2:
        return np.empty((0, 4))
    t_s = attitude[:, 0]
    is_fair = (
        (t_s >= track[0, 0]) & (t_s <= track[-1, 0]) & (np.abs(attitude[:, 2]) < _STEEPEST_DEG)
    )
    attitude = attitude[is_fair]
    if not len(attitude):
        return np.empty((0, 4))
    between = Slerp(track[:, 0], Rotation.from_euler("ZYX", track[:, 3:0:-1], degrees=True))
    ours = between(attitude[:, 0]).as_euler("ZYX", degrees=True)[:, ::-1]
    return np.column_stack([attitude[:, 0], (ours - attitude[:, 1:] + 180) % 360 - 180])


def _alarms(track: Table) -> list[Alarm]:
    alarms = []
    for bit, sensor in SENSORS:
        failed = track[:, -1].astype(int) & bit > 0
        edges = track[np.diff(failed, prepend=False), 0].round(1).tolist()
        for t_s, over_s in zip(edges[::2], [*edges[1::2], None], strict=False):
            alarms.append(Alarm(sensor=sensor, t_s=t_s, over_s=over_s))
    return sorted(alarms, key=lambda alarm: alarm.t_s)


def _guess_vehicle(recorded: Recorded) -> str:
    """While it moves, a plane is nearly always fast."""
    gps = recorded.sensors.get("gps", np.zeros((1, 8)))
    speed = np.hypot(gps[:, 4], gps[:, 5])
    return "plane" if (speed > 9).sum() > 0.6 * (speed > 2).sum() else "quad"
