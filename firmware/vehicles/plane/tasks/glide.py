"""Flight without an engine: at the best glide speed, to the runway if it can be reached."""

from math import pi

from firmware.control.maths import blend, clamp, wrap
from firmware.geo import Line, Place
from firmware.link import mavlink as mav
from firmware.records import State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.tasks.approach import LAND_SPEED
from firmware.vehicles.plane.tasks.landing import FLARE, FLARE_HEIGHT, Landing
from firmware.vehicles.plane.tasks.runway import beside_final
from firmware.vehicles.plane.tasks.task import Controls

GLIDE_CIRCLE = declare.phase("glide.circle", "Gliding to the final, and losing height beside it.")
GLIDE_FINAL = declare.phase("glide.final", "Gliding to the runway, or straight ahead.")

GLIDE_SPEED = declare.param("GLIDE_SPEED", 35, 3, 200, "m/s", "Airspeed for the best glide.")
GLIDE_RATIO = declare.param(
    "GLIDE_RATIO", 8, 2, 60, "", "Distance for each metre of height that a glide can count on."
)

_RADIUS_RESERVE = 1.3
_FINAL_RADII = 2.0  # the final's length
_FLARE_SHARE = 0.4
# A dive for speed must be one that can be ended: this share of the glide's sink, and more if high.
_DIVE_SHARE = 1.4
_DIVE_S = 40.0
_LINED_UP = 0.3  # rad
_DRAG_SHARE = 0.7  # flaps come out when the runway is within this share of the reach


class Glide(Landing):
    """A landing that cannot go around."""

    def __init__(self, controls: Controls, runway: "Line | None", state: State) -> None:
        ahead = self._ahead(state)
        super().__init__(controls, runway or ahead, state)
        self.steps[GLIDE_CIRCLE] = self.circle
        self.steps[GLIDE_FINAL] = self.final
        speed = self.param[GLIDE_SPEED] * state.true_airspeed_mps / max(state.airspeed_mps, 1.0)
        self._radius_m = self.cascade.turn_radius_m(speed) * _RADIUS_RESERVE
        self._centre = beside_final(self.runway, self._radius_m * _FINAL_RADII, self._radius_m, 0)
        self.phase = self._plan(state) if runway else 0
        if not self.phase:
            self.runway = ahead
            self.phase = GLIDE_FINAL
        where = "straight ahead" if self.runway is ahead else "to the runway"
        controls.say(mav.SEVERITY_CRITICAL, "Failsafe: engine lost, gliding " + where)

    def go_around(self, reason: str) -> int:
        return self.phase

    def circle(self, state: State, dt: float) -> int:
        """Circle to the left, touching the centreline, until another turn would leave it short."""
        self._glide(state, dt)
        outside_m = self.guidance.circle(self._centre, -self._radius_m, state, dt)
        lined_up = abs(wrap(state.course - self.runway.course)) < _LINED_UP
        spare_m = self._reach_m(state) - self.runway.to_go_m
        if lined_up and outside_m < self._radius_m and spare_m < 2 * pi * self._radius_m:
            return GLIDE_FINAL
        if self.height_m * self.param[GLIDE_RATIO] < self._radius_m:  # too low to turn any more
            self.runway = self._ahead(state)
            return GLIDE_FINAL
        return GLIDE_CIRCLE

    def final(self, state: State, dt: float) -> int:
        self._glide(state, dt)
        self.guidance.follow(self.runway, 0.0, state, dt)
        reach_m, outputs = self._reach_m(state), self.outputs
        drag = blend(self.runway.to_go_m, reach_m * _DRAG_SHARE, reach_m, 1.0, 0.0)
        outputs[air.GEAR] = max(outputs[air.GEAR], drag > 0)
        outputs[air.FLAPS] = max(outputs[air.FLAPS], drag)
        outputs[air.SPEED_BRAKE] = drag if self.runway.to_go_m > 0 else 0.0
        # The height that a flare takes goes with the square of the sink.
        steepness = state.climb_mps / (self.param[LAND_SPEED] * self._gradient)
        stretch = clamp(steepness * steepness * _FLARE_SHARE, 2.0, 6.0)
        if self.height_m - self.unsure_m > self.param[FLARE_HEIGHT] * stretch:
            return GLIDE_FINAL
        outputs[air.GEAR], outputs[air.SPEED_BRAKE] = 1.0, 0.0
        self.begin_flare(-state.climb_mps, stretch, state)
        return FLARE

    def _glide(self, state: State, dt: float) -> None:
        cascade = self.cascade
        self._locate(state)
        cascade.move_throttle(0.0, dt)
        speed_mps = self.param[GLIDE_SPEED]
        steepest = -speed_mps / self.param[GLIDE_RATIO] * _DIVE_SHARE - self.height_m / _DIVE_S
        cascade.force_climb_rate(max(cascade.climb_at(speed_mps, state), steepest), state, dt)
        cascade.hold_sideslip(0.0, state, dt)

    def _plan(self, state: State) -> int:
        """The phase that reaches the runway, or zero."""
        bearing, distance_m = self.runway.place.approach_from(state.lat, state.lon)
        to_circle_m = self._centre.approach_from(state.lat, state.lon)[1]
        if self._reach_m(state) > to_circle_m + self._radius_m * (_FINAL_RADII + 2 * pi):
            return GLIDE_CIRCLE
        askew = abs(wrap(bearing - self.runway.course)) + abs(wrap(bearing - state.course))
        return GLIDE_FINAL if askew < 1.0 and self._reach_m(state) > distance_m * 0.8 else 0

    def _reach_m(self, state: State) -> float:
        """Over the ground, allowing for the wind along the runway."""
        tailwind_mps = self.runway.along(state.wind_north_mps, state.wind_east_mps)
        share = max(1 + tailwind_mps / self.param[GLIDE_SPEED], 0.2)
        return self.height_m * self.param[GLIDE_RATIO] * share

    @staticmethod
    def _ahead(state: State) -> Line:
        """Open country, taken to be level with home."""
        ground_m = state.home.altitude_m if state.home else 0.0
        return Line(Place(state.lat, state.lon, ground_m), state.course)
