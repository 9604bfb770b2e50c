"""The errors of common hobby sensors. docs/sensors.md names the parts behind these figures."""

import math
from collections import deque
from typing import NamedTuple

from groundstation.client.geo import displace
from groundstation.client.protocol.framing import mavlink
from hil.noise import Noise
from hil.plants.plant import Truth
from hil.sensors.frames import Vector

HPA_PER_SPEED_SQUARED = 1.225 / 200
RANGE_REACH_M = 40.0

_DEG = math.pi / 180
_MILLI_G = 0.00980665
_GPS_DELAY_S = 0.1


class GpsGrade(NamedTuple):
    horizontal_m: float
    """The wandering error's rms on each axis."""
    vertical_m: float
    every_us: int
    fix_type: int


GPS_GRADES = {
    "rtk": GpsGrade(0.03, 0.05, 100_000, mavlink.GPS_FIX_TYPE_RTK_FIXED),
    "corrected": GpsGrade(0.25, 0.4, 100_000, mavlink.GPS_FIX_TYPE_DGPS),
    "plain": GpsGrade(2.1, 3.5, 200_000, mavlink.GPS_FIX_TYPE_3D_FIX),  # 2.5 m CEP
}


class Wander:
    """Errors that drift, and forget their past in `memory_s`."""

    def __init__(self, noise: Noise, sizes: Vector, memory_s: float, dt: float) -> None:
        self._noise = noise
        self._keep = math.exp(-dt / memory_s)
        self._kicks = [size * math.sqrt(1 - self._keep**2) for size in sizes]
        self.errors = [size * noise() for size in sizes]

    def step(self) -> list[float]:
        keep, noise = self._keep, self._noise
        self.errors = [
            e * keep + k * noise() for e, k in zip(self.errors, self._kicks, strict=True)
        ]
        return self.errors


class Imu:
    """`bias` scales the offsets. Vibration is white noise that grows with the throttle."""

    def __init__(self, noise: Noise, bias: float, tick_s: float = 0.02) -> None:
        self._noise = noise
        self._root_bandwidth = math.sqrt(0.5 / tick_s)
        self._offsets = [0.17 * _DEG * bias * noise() for _ in range(3)]
        self._offsets += [7 * _MILLI_G * bias * noise() for _ in range(3)]
        self._warming = Wander(noise, (0.025 * _DEG * bias,) * 3 + (_MILLI_G * bias,) * 3, 300, 1)
        self.drift()

    def drift(self) -> None:
        """Call once a second."""
        self._errors = [a + b for a, b in zip(self._offsets, self._warming.step(), strict=True)]

    def read(self, truth: Truth, throttle: float) -> tuple[Vector, Vector]:
        noise = self._noise
        p, q, r, x, y, z = self._errors
        spin = (0.0028 * self._root_bandwidth + 0.25 * throttle) * _DEG
        shake = 0.07 * _MILLI_G * self._root_bandwidth + 0.4 * throttle
        gyro = (
            truth.p + p + spin * noise(),
            truth.q + q + spin * noise(),
            truth.r + r + spin * noise(),
        )
        force = (
            truth.accel_x + x + shake * noise(),
            truth.accel_y + y + shake * noise(),
            truth.accel_z + z + shake * noise(),
        )
        return gyro, force


class Magnetometer:
    """In the field of a dipole, turned by the declination."""

    def __init__(self, noise: Noise, bias: float, declination_deg: float) -> None:
        self._noise = noise
        self._offsets = [0.003 * bias * noise() for _ in range(3)]
        self._declination = declination_deg * _DEG

    def read(self, truth: Truth) -> Vector:
        lat, heading = truth.lat_deg * _DEG, truth.heading - self._declination
        level, down = 0.31 * math.cos(lat), 0.62 * math.sin(lat)
        ahead, right = level * math.cos(heading), -level * math.sin(heading)
        cos, sin = math.cos(truth.pitch), math.sin(truth.pitch)
        ahead, down = ahead * cos - down * sin, ahead * sin + down * cos
        cos, sin = math.cos(truth.roll), math.sin(truth.roll)
        field = (ahead, right * cos + down * sin, down * cos - right * sin)
        return tuple(
            f + o + 0.002 * self._noise() for f, o in zip(field, self._offsets, strict=True)
        )


class Barometer:
    def __init__(self, noise: Noise, bias: float, dt: float) -> None:
        self._noise = noise
        self._offset_pa = 17 * bias * noise()
        self._weather = Wander(noise, (30 * bias,), 1800, dt)

    def read(self, truth: Truth) -> Vector:
        error_pa = self._offset_pa + self._weather.step()[0] + 1.2 * self._noise()
        return ((truth.pressure_pa + error_pa) / 100,)


class Pitot:
    def __init__(self, noise: Noise, bias: float) -> None:
        self._noise = noise
        self._offset_hpa = 0.015 * bias * noise()  # what zeroing before the flight leaves
        self._scale = HPA_PER_SPEED_SQUARED * (1 + 0.0025 * bias * noise())

    def read(self, truth: Truth) -> Vector:
        return (self._scale * truth.airspeed_mps**2 + self._offset_hpa + 0.01 * self._noise(),)


class Rangefinder:
    def __init__(self, noise: Noise, ground_m: float) -> None:
        self._noise = noise
        self._ground_m = ground_m

    def read(self, truth: Truth) -> Vector:
        tilt = max(math.cos(truth.roll) * math.cos(truth.pitch), 1e-3)
        return ((truth.altitude_m - self._ground_m) / tilt + 0.025 * self._noise(),)


class Gps:
    def __init__(self, noise: Noise, grade: GpsGrade, tick_s: float = 0.02) -> None:
        self._noise = noise
        self._tick_s = tick_s
        self._delay_ticks = round(_GPS_DELAY_S / tick_s)
        sizes = (grade.horizontal_m, grade.horizontal_m, grade.vertical_m)
        self._wander = Wander(noise, sizes, 120, grade.every_us / 1e6)
        self._past: deque[Truth] = deque(maxlen=self._delay_ticks + 1)

    def remember(self, truth: Truth) -> None:
        """Each tick's truth. A flight that starts in the air was already moving before it began."""
        for ticks in () if self._past else range(-self._delay_ticks, 0):
            ago_s = ticks * self._tick_s
            moved = (truth.north_mps * ago_s, truth.east_mps * ago_s)
            lat, lon = displace(truth.lat_deg, truth.lon_deg, *moved)
            self._past.append(truth._replace(lat_deg=lat, lon_deg=lon))
        self._past.append(truth)

    def read(self, _: Truth) -> Vector:
        """Latitude, longitude, altitude, and the velocity north, east and down: 0.1 s ago."""
        then, noise = self._past[0], self._noise
        north, east, up = self._wander.step()
        velocity = (
            speed + 0.05 * noise() for speed in (then.north_mps, then.east_mps, then.down_mps)
        )
        return (*displace(then.lat_deg, then.lon_deg, north, east), then.altitude_m + up, *velocity)
