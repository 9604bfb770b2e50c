"""The elevation of the ground below, from the rangefinder.

Height is altitude less this, so it rides out dropouts and spikes on inertia, and an error in the
altitude cancels.
"""

from firmware.estimation import health
from firmware.estimation.health import Health
from firmware.records import State

_GATE_M = 1.0
_GATE_SHARE = 0.02  # of the range, for an error in the attitude
_PROOF = 5  # readings that agree, before the first is used
_MEMORY = 40  # readings


class Terrain:
    def __init__(self, state: State) -> None:
        self._state = state
        self.health = Health(health.RANGEFINDER, 1.0)
        self._elevation_m = 0.0
        self._count = 0
        self.pulled_m = 0.0
        """How far the barometer has moved the altitude of late, which is no lie of this sensor."""

    def update(self, range_m: float, reach_m: float, risen_m: float) -> None:
        """The state's altitude is of a moment when it was `risen_m` higher than at the reading."""
        state = self._state
        tilt = state.down[2]
        if tilt < 0.8:  # too slanted to judge either the ground or the sensor
            self.health.doubted_s = 0.0
            return
        if range_m > reach_m:
            if self._count < _PROOF or state.altitude_m - self._elevation_m > reach_m * tilt * 0.8:
                self._forget()
                if not state.on_ground:
                    self.health.doubted_s = 0.0
            return
        if not (self.health.is_new(range_m) or state.on_ground):
            return
        error_m = state.altitude_m - risen_m - range_m * tilt - self._elevation_m
        self.pulled_m = pulled_m = self.pulled_m * (1 - 1 / _MEMORY)
        if abs(error_m) > _GATE_M + range_m * _GATE_SHARE + abs(pulled_m) and self._count:
            if self._count < _PROOF or self.health.failed:
                self._forget()  # the readings disagree, or the earlier ones were the liars
            return
        self._count = min(self._count + 1, _MEMORY)
        self._elevation_m += error_m / self._count
        if self._count >= (_MEMORY if self.health.failed else 1):
            self.health.doubted_s = 0.0
        if self._count >= _PROOF and not self.health.failed:
            state.ground_m = self._elevation_m

    def _forget(self) -> None:
        self._count, self.pulled_m = 0, 0.0
        self._state.ground_m = None
