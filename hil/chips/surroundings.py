"""What the chips feel: the sensor models' readings, as functions of the board's time."""

import struct
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from groundstation.client.protocol.framing import Packet, mavlink
from hil.noise import white_noise
from hil.plants.plant import Truth
from hil.sensors.frames import Vector

_SENSORS = struct.Struct("<Q13fI")
_GPS = struct.Struct("<Q3i3H3hHBB")
_BATTERY = struct.Struct("<10xH18xh")
_NOISE_STREAM = 40


class Fix(NamedTuple):
    at_us: int
    lat: int
    lon: int
    altitude_mm: int
    velocity_cm_s: tuple[int, ...]
    grade: int
    """As MAVLink's fix types."""
    satellites: int


class Surroundings:
    """Vectors are in body axes. The flaws are those that calibration removes, and begin as none."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.noise = white_noise(seed, _NOISE_STREAM)
        self.gyro_noise = white_noise(seed, _NOISE_STREAM + 1)
        self.hard_iron_gauss: Vector = (0.0, 0.0, 0.0)
        self.force_offset: Vector = (0.0, 0.0, 0.0)
        self.force_scale: Vector = (1.0, 1.0, 1.0)
        self.pitot_offset_pa = 0.0
        self.sees_sky = True
        self.fix: Fix | None = None
        self.pressure_pa = 101325.0
        self.dynamic_pa = self.throttle = self.amperes = 0.0
        self.volts = 12.4
        """That of three full cells, for a plant that has no battery."""
        self.temperature_c = 31.0
        self._field: Vector = (0.0, 0.0, 0.0)
        self._static_error_pa = 0.0
        self._motion: deque[tuple[int, Vector]] = deque([(-1, (0.0,) * 6)], maxlen=16)

    def feel(self, time_us: int, truth: Truth, packets: Sequence[Packet]) -> None:
        """A tick's packets, as the firmware would have got them from the simulator."""
        for message, _, _, payload in packets:
            if message == mavlink.MAVLINK_MSG_ID_HIL_SENSOR:
                self._feel_sensors(time_us, truth, _unpack(_SENSORS, payload))
            elif message == mavlink.MAVLINK_MSG_ID_HIL_GPS and self.sees_sky:
                _, lat, lon, altitude, *rest = _unpack(_GPS, payload)
                self.fix = Fix(time_us, lat, lon, altitude, tuple(rest[3:6]), *rest[7:])
            elif message == mavlink.MAVLINK_MSG_ID_BATTERY_STATUS:
                millivolts, centiamperes = _unpack(_BATTERY, payload)
                self.volts, self.amperes = millivolts / 1000, max(centiamperes, 0) / 100

    def motion(self, time_us: float) -> Vector:
        """The specific force and the rates, between two ticks' readings."""
        later_us, later = self._motion[-1]
        for earlier_us, earlier in reversed(self._motion):
            if earlier_us <= time_us < later_us:
                share = (time_us - earlier_us) / (later_us - earlier_us)
                return tuple([a + (b - a) * share for a, b in zip(earlier, later, strict=True)])
            if earlier_us <= time_us:
                break
            later_us, later = earlier_us, earlier
        return later

    @property
    def gyro_is_live(self) -> bool:
        """Not stuck, by the sensor model's last two readings."""
        return len(self._motion) > 1 and self._motion[-1][1][3:] != self._motion[-2][1][3:]

    @property
    def field_gauss(self) -> Vector:
        return tuple(a + b for a, b in zip(self._field, self.hard_iron_gauss, strict=True))

    def _feel_sensors(self, time_us: int, truth: Truth, fields: Sequence[float]) -> None:
        """The slow readings are carried on by the truth, since a chip measures at any moment."""
        updated, (last_us, last) = int(fields[14]), self._motion[-1]
        flaws = zip(fields[1:4], self.force_scale, self.force_offset, strict=True)
        force = [value * scale + offset for value, scale, offset in flaws]
        rates = fields[4:7] if updated & mavlink.HIL_SENSOR_UPDATED_XGYRO else last[3:]
        self._motion.append((time_us, (*force, *rates)))
        if updated & mavlink.HIL_SENSOR_UPDATED_XMAG:
            self._field = tuple(fields[7:10])
        else:
            (x, y, z), dt = self._field, (time_us - last_us) * 1e-6
            p, q, r = truth.p * dt, truth.q * dt, truth.r * dt
            self._field = (x + r * y - q * z, y + p * z - r * x, z + q * x - p * y)
        if updated & mavlink.HIL_SENSOR_UPDATED_ABS_PRESSURE:
            self._static_error_pa = fields[10] * 100 - truth.pressure_pa
        self.pressure_pa = truth.pressure_pa + self._static_error_pa
        if updated & mavlink.HIL_SENSOR_UPDATED_DIFF_PRESSURE:
            self.dynamic_pa = fields[11] * 100 + self.pitot_offset_pa


def _unpack(layout: struct.Struct, payload: bytes) -> tuple[int, ...]:
    return layout.unpack_from(payload.ljust(layout.size, b"\0"))
