"""One rule judges every sensor: it has failed when it has given nothing believable for a while.

That covers silence, a stuck value, and readings that the others contradict. A lone outlier is
dropped and forgotten.
"""

from firmware.link import mavlink as mav

# The bits of `State.faults`, which are those of SYS_STATUS.
GYRO = mav.SYS_STATUS_SENSOR_3D_GYRO
MAG = mav.SYS_STATUS_SENSOR_3D_MAG
BARO = mav.SYS_STATUS_SENSOR_ABSOLUTE_PRESSURE
PITOT = mav.SYS_STATUS_SENSOR_DIFFERENTIAL_PRESSURE
GPS = mav.SYS_STATUS_SENSOR_GPS
RANGEFINDER = mav.SYS_STATUS_SENSOR_LASER_POSITION
WOW = 1 << 27  # the weight-on-wheels switch, for which SYS_STATUS has no bit

SENSORS = (
    (GYRO, "gyro"),
    (MAG, "mag"),
    (BARO, "baro"),
    (PITOT, "pitot"),
    (GPS, "gps"),
    (RANGEFINDER, "rangefinder"),
)

_PROBATION_S = 4.0


class Health:
    def __init__(self, sensor: int, patience_s: float) -> None:
        self.bit = sensor
        self.patience_s = patience_s
        self._last: object = None
        self._probation_s = 0.0
        self.doubted_s = 0.0
        """Since the last reading that was believed. Whoever believes one zeroes it."""
        self.failed = False

    def is_new(self, reading: object) -> bool:
        """A live sensor has noise, so a repeat is no evidence that it works."""
        last, self._last = self._last, reading
        return reading is not None and reading != last

    def judge(self, dt: float, fitted: int) -> int:
        """Its bit if it has failed, else zero. One that is not among the `fitted` never has."""
        self.doubted_s += dt
        if not fitted & self.bit:
            self.doubted_s = self._probation_s = 0.0
        elif self.doubted_s > self.patience_s * (0.7 if self.failed else 1.0):
            self._probation_s = _PROBATION_S
        elif self.failed:
            self._probation_s -= dt
        self.failed = self._probation_s > 0
        return self.bit if self.failed else 0
