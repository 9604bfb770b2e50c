"""Flight without an engine: at the best glide speed, to the runway if it can be reached."""

from math import pi

from firmware.control.maths import blend, clamp, wrap
from firmware.geo import Line, Place
from firmware.link import mavlink as mav
from firmware.records import GRAVITY, State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.control.guidance import TRACK
from firmware.vehicles.plane.tasks.approach import LAND_SPEED
from firmware.vehicles.plane.tasks.descent import FLARE, FLARE_HEIGHT, LAND_AIM
from firmware.vehicles.plane.tasks.landing import Landing
from firmware.vehicles.plane.tasks.runway import beside_final
from firmware.vehicles.plane.tasks.task import Controls

GLIDE_CIRCLE = declare.phase("glide.circle", "Gliding to the final, and losing height beside it.")
GLIDE_FINAL = declare.phase("glide.final", "Gliding to the runway, or straight ahead.")

GLIDE_SPEED = declare.param("GLIDE_SPEED", 35, 3, 200, "m/s", "Airspeed for the best glide.")
GLIDE_RATIO = declare.param(
    "GLIDE_RATIO", 8, 2, 60, "", "Distance for each metre of height that a glide can count on."
)

_RADIUS_RESERVE = 1.3
_FINALS = (4.0, 2.0)  # lengths, in radii
_STRAIGHT_RADII = 2.0  # the last of a final
_SETTLING = 2.4  # time constants of the TRACK loop, from the last weave to the ground
_LAP_RADII = 7.0
_STRETCHED = 1.5  # laps: with less to spare, one more might leave it short
_RESERVE_RADII = 20.0
_PLANNED = 0.9  # of the reach, which leaves the final something to spend
_FLOAT = 1.3  # times LAND_AIM: a glider's flare, which begins higher than a powered one
_LOW_DOUBTS = 3.0  # times FLARE_UNSURE
_MOST_HASTE = 0.3
_FLARE_SHARE = 0.4
# A dive for speed must be one that can be ended: this share of the glide's sink, and more if high.
_DIVE_SHARE = 1.4
_DIVE_S = 40.0
_LINED_UP = 0.3  # rad
_DRAG_SHARE = 0.7  # flaps come out when the runway is within this share of the reach


def _turn_m(controls: Controls, state: State) -> float:
    """The radius of a gliding turn, also downwind."""
    speed = (
        controls.cascade.param[GLIDE_SPEED]
        * (state.true_airspeed_mps + 1)
        / (state.airspeed_mps + 1)
    )
    speed += abs(complex(state.wind_north_mps, state.wind_east_mps)) / 2
    return controls.cascade.turn_radius_m(speed) * _RADIUS_RESERVE


def must_glide(controls: Controls, runway: Line, state: State) -> bool:
    """Whether a glider has no more height than it needs to get there and turn onto a final."""
    param = controls.cascade.param
    distance_m = runway.place.approach_from(state.lat, state.lon)[1]
    share = 1 - abs(complex(state.wind_north_mps, state.wind_east_mps)) / param[GLIDE_SPEED]
    reach_m = (state.altitude_m - runway.place.altitude_m) * param[GLIDE_RATIO] * max(share, 0.3)
    return reach_m < distance_m + _RESERVE_RADII * _turn_m(controls, state)


class Glide(Landing):
    """A landing that cannot go around."""

    def __init__(self, controls: Controls, runway: "Line | None", state: State) -> None:
        ahead = self._ahead(state)
        super().__init__(controls, runway or ahead, state)
        self.steps[GLIDE_CIRCLE] = self.circle
        self.steps[GLIDE_FINAL] = self.final
        self._radius_m = _turn_m(controls, state)
        self._side = 1.0
        self.phase = self._plan(state) if runway else 0
        if not self.phase:
            self.runway = ahead
            self.phase = GLIDE_FINAL
        where = "straight ahead" if self.runway is ahead else "to the runway"
        why = "Landing: gliding " if self.param[air.GLIDER] else "Failsafe: engine lost, gliding "
        controls.say(mav.SEVERITY_CRITICAL, why + where)

    def go_around(self, reason: str) -> int:
        return self.phase

    def circle(self, state: State, dt: float) -> int:
        """Circle to the left, touching the centreline. The last lap stretches to use up height."""
        runway, radius_m = self.runway, self._radius_m
        self._glide(0.0, state, dt)
        askew = abs(wrap(state.course - runway.course))
        spare = (self._reach_m(state) * _PLANNED - self._left_m()) / radius_m - askew  # in radii
        lap = self._lap_radii(state)
        if askew > pi - _LINED_UP:
            self._radius_m = _turn_m(self.controls, state)  # by now it may know more of the wind
            stretched_m = runway.to_go_m + radius_m * 0.7 if 0 < spare < lap * _STRETCHED else 0.0
            self._place_circle(max(self._final_m, stretched_m))
        outside_m = self.guidance.circle(self._centre, -radius_m, state, dt)
        # Blown wide, it must still leave a circle that it has no height for.
        may_leave = outside_m < radius_m or runway.to_go_m > 2 * abs(runway.cross_track_m)
        if askew < _LINED_UP and may_leave and spare < lap - 1:
            return GLIDE_FINAL
        if self.height_m * self.param[GLIDE_RATIO] < self._radius_m:  # too low to turn any more
            self.runway = self._ahead(state)
            return GLIDE_FINAL
        return GLIDE_CIRCLE

    def final(self, state: State, dt: float) -> int:
        """Lose any spare height by drag. A glider also weaves, and flies faster."""
        runway, radius_m, outputs = self.runway, self._radius_m, self.outputs
        self._locate(state)
        to_aim_m = self._left_m()
        reach_m = self._reach_m(state)
        spare_m = reach_m - abs(complex(to_aim_m, runway.cross_track_m))
        spare_m *= self.param[air.GLIDER]  # with an engine out, drag alone is the safer way
        low_m = self.unsure_m * _LOW_DOUBTS  # the ground may be near: no more diving or weaving
        spare_m *= blend(self.height_m, low_m, 2 * low_m, 0.0, 1.0)
        haste = clamp(spare_m / to_aim_m, 0.0, _MOST_HASTE) if to_aim_m > radius_m else 0.0
        self._glide(haste, state, dt)
        settling_m = _SETTLING * state.ground_speed_mps / (self.param[TRACK] + 0.01)
        room_m = (to_aim_m - max(_STRAIGHT_RADII * radius_m, settling_m)) * 0.7
        aside_m = max(min(spare_m, room_m, 3 * radius_m), 0.0)
        if runway.cross_track_m * self._side > aside_m * 0.4:
            self._side = -self._side
        runway.cross_track_m -= aside_m * self._side
        self.guidance.follow(runway, 0.0, state, dt)
        drag = blend(to_aim_m, reach_m * _DRAG_SHARE, reach_m, 1.0, 0.0)
        outputs[air.GEAR] = max(outputs[air.GEAR], drag > 0)
        outputs[air.FLAPS] = max(outputs[air.FLAPS], drag)
        outputs[air.SPEED_BRAKE] = drag if runway.to_go_m > 0 or self.param[air.GLIDER] else 0.0
        # The height that a flare takes goes with the square of the sink.
        steepness = state.climb_mps / (self.param[LAND_SPEED] * self._gradient)
        stretch = clamp(steepness * steepness * _FLARE_SHARE, 2.0, 6.0)
        if self.param[air.LAND_BELLY]:
            stretch = 1.5
        if self.height_m - self.unsure_m > self.param[FLARE_HEIGHT] * stretch:
            return GLIDE_FINAL
        outputs[air.GEAR], outputs[air.SPEED_BRAKE] = 1.0, 0.0
        self.begin_flare(-state.climb_mps, stretch, state)
        return FLARE

    def _glide(self, haste: float, state: State, dt: float) -> None:
        """`haste` is the share of speed to add."""
        cascade = self.cascade
        self._locate(state)
        cascade.move_throttle(0.0, dt)
        headwind_mps = max(state.true_airspeed_mps - state.ground_speed_mps, 0.0)
        speed_mps = self.param[GLIDE_SPEED] * (1 + haste)
        steepest = -speed_mps / self.param[GLIDE_RATIO] * _DIVE_SHARE - self.height_m / _DIVE_S
        if self.param[air.LAND_BELLY] and self.phase == GLIDE_FINAL:  # for its long flare
            speed_mps = clamp(self.param[LAND_SPEED], speed_mps, self.param[GLIDE_SPEED] * 1.3)
        speed_mps += headwind_mps * 0.4 * self.param[air.GLIDER]
        cascade.force_climb_rate(max(cascade.climb_at(speed_mps, state), steepest), state, dt)
        cascade.hold_sideslip(0.0, state, dt)

    def _plan(self, state: State) -> int:
        """The phase that reaches the runway, or zero."""
        bearing, distance_m = self.runway.place.approach_from(state.lat, state.lon)
        radius_m, reach_m = self._radius_m, self._reach_m(state)
        askew = abs(wrap(bearing - self.runway.course)) + abs(wrap(bearing - state.course))
        is_ahead = askew < 1.0 and reach_m > distance_m * 0.8
        lap = self._lap_radii(state)
        if is_ahead and reach_m < distance_m + lap * radius_m:
            return GLIDE_FINAL
        for radii in _FINALS:
            self._place_circle(radius_m * radii)
            inwards, away_m = self._centre.approach_from(state.lat, state.lon)
            turns = abs(wrap(inwards - state.course)) + (inwards - self.runway.course) % (2 * pi)
            if reach_m > away_m + radius_m * (radii + turns * lap / _LAP_RADII):
                return GLIDE_CIRCLE
        return GLIDE_FINAL if is_ahead else 0

    def _place_circle(self, final_m: float) -> None:
        self._final_m = final_m
        self._centre = beside_final(self.runway, final_m, self._radius_m, 0)

    def _left_m(self) -> float:
        """Along the runway, to where the glide should meet the ground."""
        return self.runway.to_go_m - self.param[LAND_AIM] * _FLOAT * self.param[air.GLIDER]

    def _reach_m(self, state: State) -> float:
        """Over the ground, along the runway."""
        fast_m = (state.airspeed_mps**2 - self.param[GLIDE_SPEED] ** 2) / (2 * GRAVITY)
        return (self.height_m + max(fast_m, 0.0)) * self.param[GLIDE_RATIO] * self._headway(state)

    def _headway(self, state: State) -> float:
        """The speed over the ground along the runway, as a share of that through the air."""
        north, east, speed_mps = state.wind_north_mps, state.wind_east_mps, self.param[GLIDE_SPEED]
        across = self.runway.along(-east, north) / speed_mps
        return max(1 - across * across / 2 + self.runway.along(north, east) / speed_mps, 0.2)

    def _lap_radii(self, state: State) -> float:
        """The reach that a lap costs. In any wind it takes longer."""
        wind = abs(complex(state.wind_north_mps, state.wind_east_mps)) / self.param[GLIDE_SPEED]
        return _LAP_RADII * self._headway(state) * (1 + wind * wind)

    @staticmethod
    def _ahead(state: State) -> Line:
        """Open country, taken to be level with home."""
        ground_m = state.home.altitude_m if state.home else 0.0
        return Line(Place(state.lat, state.lon, ground_m), state.course)
