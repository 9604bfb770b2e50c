"""Watches the battery, and brings the quad down before it is empty."""

from firmware.link import mavlink as mav
from firmware.records import State
from firmware.rotorcraft import modes as mode
from firmware.rotorcraft.failsafes import go_home
from firmware.vehicles.quad import declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable

BATT_LOW = declare.param(
    "BATT_LOW", 25, 0, 90, "%", "Return when the battery's charge is under this; 0 is never."
)
BATT_CRITICAL = declare.param(
    "BATT_CRITICAL", 10, 0, 90, "%", "Land when the battery's charge is under this; 0 is never."
)

SOUND, LOW, CRITICAL = 0, 1, 2


class Battery:
    def __init__(self, state: State, param: "array[float]") -> None:
        self._state = state
        self._param = param
        self.answered = SOUND

    def level(self) -> int:
        battery = self._state.battery
        if not battery or battery[2] < 0:  # it does not say how full it is
            return SOUND
        percent = battery[2] * 100 + 0.01
        if percent < self._param[BATT_CRITICAL]:
            return CRITICAL
        return LOW if percent < self._param[BATT_LOW] else SOUND

    def watch(self, modes: mode.Modes, say: "Callable[[int, str], None]") -> None:
        """Each level acts once, so that the pilot can overrule it."""
        level = self.level()
        if level > self.answered:
            self.answered = level
            say(mav.SEVERITY_CRITICAL, "Failsafe: battery " + ("low", "critical")[level - LOW])
            if level == LOW:
                go_home(modes, self._state)
            else:
                modes.select(mode.LAND)
