"""Flight in a wind that is near the airspeed, or above it.

There the track over the ground no longer follows the nose, and steering by course goes round in
circles. So it flies faster, steers by the heading that the wind triangle gives, and where even that
makes no way, holds its nose into the wind.
"""

from math import asin, atan2, cos, sin

from firmware.control.maths import clamp
from firmware.link import mavlink as mav
from firmware.records import State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane.control.cascade import Cascade

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# The wind at which each state begins and ends: as a share of the airspeed that the task asks for,
_BLOWS, _ABATES = 0.9, 0.8
# and of the airspeed that there is.
_OVERPOWERS, _YIELDS = 1.0, 0.93
_HEADWAY = 0.15  # of the wind, to fly faster than it by
_FASTEST = 0.9  # of SPEED_MAX, above which the nose is raised
_LAG_S = 2.0
_HOVER_S = 15.0  # the time constant with which it closes on a place


class Gale:
    def __init__(self, cascade: Cascade, say: "Callable[[int, str], None]") -> None:
        self._cascade = cascade
        self._say = say
        self.blows = self._overpowers = self._hovered = False
        self._wind = 0j  # north and east, as measured in the last seconds
        self._true_mps = 0.0
        self._indicated = 1.0  # over true airspeed

    def update(self, state: State, dt: float) -> None:
        """The estimator's wind is of the last half minute, which is too slow for a squall."""
        cascade, true_mps = self._cascade, state.true_airspeed_mps
        if state.on_ground or not (self.blows or state.ground_speed_mps < true_mps / 2):
            self._wind = complex(state.wind_north_mps, state.wind_east_mps)
            self._true_mps = true_mps
            if state.on_ground or abs(self._wind) < true_mps / 2:
                self.blows = self._overpowers = False
                cascade.least_speed_mps = 0.0
                return
        through_air = complex(cos(state.heading), sin(state.heading)) * true_mps
        wind = complex(state.north_mps, state.east_mps) - through_air * cos(state.climb_angle)
        self._wind += (wind - self._wind) * (dt / _LAG_S)
        self._true_mps += (true_mps - self._true_mps) * dt / _LAG_S
        wind_mps = abs(self._wind)
        indicated_mps = wind_mps * state.airspeed_mps / max(true_mps, 1.0)
        asked_mps = cascade.asked_speed_mps if cascade.speed.active else state.airspeed_mps
        asked_mps = max(asked_mps, cascade.param[air.SPEED_MIN])
        blows = indicated_mps > asked_mps * (_ABATES if self.blows else _BLOWS)
        overpowers = wind_mps > self._true_mps * (_YIELDS if self._overpowers else _OVERPOWERS)
        if self._hovered:  # as slow as the wind by choice
            overpowers = self._true_mps < wind_mps * _YIELDS or (overpowers and self._overpowers)
            self._hovered = False
        if blows != self.blows:
            text = "Wind %d m/s: near the airspeed" if blows else "Wind down to %d m/s"
            self._say(mav.SEVERITY_WARNING if blows else mav.SEVERITY_NOTICE, text % wind_mps)
        if blows and overpowers and not self._overpowers:
            self._say(mav.SEVERITY_CRITICAL, "Wind %d m/s: above the airspeed" % wind_mps)
        self.blows, self._overpowers = blows, blows and overpowers
        self._indicated = indicated_mps / max(wind_mps, 1.0)
        self._ask_for(wind_mps * (1 + _HEADWAY) * blows)

    def steer(self, course: float, state: State, dt: float) -> None:
        """Make good this course, or with no airspeed to spare, lose as little ground as can be."""
        wind = self._wind
        if self._overpowers:
            heading = atan2(-wind.imag, -wind.real)
        else:
            across = wind.imag * cos(course) - wind.real * sin(course)
            heading = course - asin(clamp(across / max(self._true_mps, 1.0), -1.0, 1.0))
        self._cascade.hold_heading(heading, state, dt)

    def hover(self, bearing: float, distance_m: float, state: State, dt: float) -> None:
        """Stay over a place with the nose into the wind: a circle would be blown away."""
        closing_mps = min(distance_m / _HOVER_S, abs(self._wind) * _HEADWAY)
        through_air = complex(cos(bearing), sin(bearing)) * closing_mps - self._wind
        self._ask_for(abs(through_air))
        self._hovered = True
        self._cascade.hold_heading(atan2(through_air.imag, through_air.real), state, dt)

    def _ask_for(self, true_mps: float) -> None:
        cascade = self._cascade
        most_mps = cascade.param[air.SPEED_MAX] * _FASTEST
        cascade.least_speed_mps = min(true_mps * self._indicated, most_mps)
