"""A mission item, or a command."""

from math import radians

from firmware.geo import Place, on_earth
from firmware.link import mavlink as mav

ITEM_LAYOUT = "<ffffiifHBB"  # four parameters, lat, lon, altitude, command, frame, autocontinue
ITEM_SIZE = 32

_UNSET = 0x7FFFFFFF  # the NaN of a position that is sent in integers
_SEA_LEVEL_FRAMES = (mav.FRAME_GLOBAL, mav.FRAME_GLOBAL_INT)
# The firmware has no map, so the terrain is taken to be level with home.
_HOME_FRAMES = (
    mav.FRAME_GLOBAL_RELATIVE_ALT,
    mav.FRAME_GLOBAL_RELATIVE_ALT_INT,
    mav.FRAME_GLOBAL_TERRAIN_ALT,
    mav.FRAME_GLOBAL_TERRAIN_ALT_INT,
    mav.FRAME_MISSION,
)


def is_global(frame: int) -> bool:
    return frame in _SEA_LEVEL_FRAMES or frame in _HOME_FRAMES


class Item:
    """A mission item or a command. A parameter that the sender left out is NaN or zero."""

    def __init__(
        self,
        command: int,
        params: "tuple[float, ...]",
        lat: int,
        lon: int,
        altitude_m: float,
        frame: int,
    ) -> None:
        self.command = command
        self.params = params
        self.lat, self.lon = (0, 0) if _UNSET in (lat, lon) else (lat, lon)
        self.altitude_m = altitude_m
        self.frame = frame

    def number(self, index: int, otherwise: float = 0.0) -> float:
        """Parameter `index`, counted from 1 as the standard does."""
        value = self.params[index - 1]
        return value if -1e9 < value < 1e9 else otherwise

    def yaw(self) -> "float | None":
        """A waypoint's own heading. Planners write zero for none, so north is 360."""
        has_one = self.command in (mav.CMD_NAV_WAYPOINT, mav.CMD_NAV_LOITER_UNLIM)
        return radians(self.number(4)) if has_one and self.number(4) else None

    def has_position(self) -> bool:
        return self.lat != 0 or self.lon != 0

    def is_above_sea_level(self) -> bool:
        return self.frame in _SEA_LEVEL_FRAMES

    def is_placeable(self) -> bool:
        altitude_m = self.altitude_m if self.altitude_m == self.altitude_m else 0.0
        return is_global(self.frame) and on_earth(self.lat, self.lon, altitude_m)

    def place(self, home: Place, here: Place) -> Place:
        """Where it is. With no position, or an altitude of NaN or zero, those of `here`."""
        altitude_m = self.altitude_m
        if altitude_m != altitude_m or not altitude_m:
            altitude_m = here.altitude_m
        elif not self.is_above_sea_level():
            altitude_m += home.altitude_m
        spot = self if self.has_position() else here
        return Place(spot.lat, spot.lon, altitude_m)
