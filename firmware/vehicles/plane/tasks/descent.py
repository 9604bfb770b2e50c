"""The way down to a runway: its centreline, its glide slope, and the funnel round them."""

from math import atan2, degrees, radians, sqrt, tan

from firmware.control.maths import blend, clamp, wrap
from firmware.estimation import health
from firmware.geo import Line
from firmware.link import mavlink as mav
from firmware.records import GRAVITY, State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.tasks.approach import LAND_SPEED, Approach
from firmware.vehicles.plane.tasks.climb_out import GO_AROUND
from firmware.vehicles.plane.tasks.runway import highest_ground_m
from firmware.vehicles.plane.tasks.task import Controls, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

ALIGN = declare.phase("landing.align", "Joining the centreline and the glide slope.")
APPROACH = declare.phase("landing.approach", "Down the glide slope, with flaps and gear.")
FLARE = declare.phase("landing.flare", "Easing the descent, and swinging the nose straight.")
TOUCHDOWN = declare.phase("landing.touchdown", "On the wheels, braking to a stop.")

LAND_SLOPE = declare.param("LAND_SLOPE", 3.5, 1, 15, "deg", "The glide slope.")
LAND_FLAPS = declare.param("LAND_FLAPS", 0, 0, 1, "", "Flap setting on the approach.")
LAND_DRAG = declare.param("LAND_DRAG", 0, 0, 1, "", "Speed brake setting on the approach.")
LAND_AIM = declare.param(
    "LAND_AIM",
    100,
    0,
    1000,
    "m",
    "The glide slope aims this far short of the touchdown point, to allow for the flare.",
)
LAND_GATE = declare.param(
    "LAND_GATE",
    400,
    0,
    10000,
    "m",
    "From this distance to touchdown, go around unless aligned, on speed and sinking steadily.",
)
LAND_CROSS_MAX = declare.param(
    "LAND_CROSS_MAX", 10, 0.5, 100, "m", "Go around if this far off the centreline at the runway."
)
LAND_TIGHTEN = declare.param(
    "LAND_TIGHTEN", 0, 0, 20, "", "More bank on the final for each degree off course, up to 4."
)
FLARE_HEIGHT = declare.param("FLARE_HEIGHT", 5, 0.2, 50, "m", "Wheel height to flare at.")
FLARE_UNSURE = declare.param(
    "FLARE_UNSURE",
    3,
    0,
    20,
    "m",
    "With no rangefinder, flare this much higher: 40% of it on a corrected GPS.",
)
FLARE_RETARD = declare.param(
    "FLARE_RETARD",
    0.03,
    0,
    1,
    "1/s",
    "How fast the throttle closes in the flare; 0 holds the speed.",
)
FLARE_LIFT = declare.param(
    "FLARE_LIFT", 0, 0, 5, "s/m", "Flap added near the ground, for each m/s that it sinks too fast."
)
FLARE_LIFT_LEAD = declare.param(
    "FLARE_LIFT_LEAD", 0.08, 0, 3, "s", "FLARE_LIFT looks this far ahead; slow flaps need more."
)
FLARE_LIFT_SPARE = declare.param(
    "FLARE_LIFT_SPARE", 0, 0, 1, "", "Of LAND_FLAPS, so much is then kept back for FLARE_LIFT."
)

RWY_DIST = declare.readout("RWY_DIST", "m", "Distance to the touchdown point, along the runway.")
RWY_CROSS = declare.readout("RWY_CROSS", "m", "Distance right of the centreline.")
RWY_HEIGHT = declare.readout("RWY_HEIGHT", "m", "Height of the wheels above the runway.")
RWY_SLOPE = declare.readout("RWY_SLOPE", "deg", "Angle down to the glide slope's end.")
RWY_ABOVE = declare.readout("RWY_ABOVE", "m", "Height above the glide slope.")
RWY_ANGLE = declare.readout("RWY_ANGLE", "deg", "Course, right of the runway's heading.")

# The funnel that an approach must stay in widens with distance, by these gradients.
_FUNNEL_SIDEWAYS = 0.05
_FUNNEL_VERTICAL = 0.025
_FUNNEL_COURSE = 0.35  # rad
_FAR_GATES = 2.0  # times LAND_GATE: further out, it may still be swinging onto the centreline
_STEEPEST = 1.55  # times the slope's sink: a steeper return to it would not be stabilised
_BLIND_LEAD = 0.8  # seconds of flight by which it aims shorter, for each metre of doubt
_CORRECTED_SHARE = 0.4  # of FLARE_UNSURE
_LULL = 0.85  # the share of the approach speed at which the throttle is fully open
_MOST_TIGHTENING = 0.07  # rad: with more, a slow roll would weave as it joins the centreline
_BELLY_TAIL_S = 7.0  # of the tailwind's drift, which the slower approach does not make up for
_LOW_WIND = 0.7  # near the ground, as a share of that on the approach


class Descent(Task):
    def __init__(self, controls: Controls, runway: Line, state: State) -> None:
        super().__init__(controls, ALIGN)
        self.runway = runway
        self.unsure_m = 0.0  # how far the ground may be above or below its place
        self._is_flaring = False
        self._highest_m = highest_ground_m(runway, state, self.param)
        self._locate(state)
        self._entry_altitude_m: "float | None" = None
        self._crab = self._tightening = 0.0
        self._approach = Approach(self.param)

    def go_around(self, reason: str) -> int:
        if self.phase != GO_AROUND:
            self.controls.say(mav.SEVERITY_WARNING, "Going around: " + reason)
            self.controls.go_arounds += 1
            if self.phase == TOUCHDOWN or self.param[FLARE_LIFT]:  # flaps raised, or worked
                self.outputs[air.FLAPS] = self.param[LAND_FLAPS]
            self.phase = GO_AROUND
        return GO_AROUND

    def align(self, state: State, dt: float) -> int:
        """Turn onto the centreline. Wait level for the slope, or come down to it with flaps."""
        self._fly_the_slope(state, dt)
        self.cascade.lower_flaps(self.param[air.TKOFF_FLAPS])
        if self.above_slope_m > self._vertical_room_m():
            self._configure(state)
        if not self._deviation(state, 0.5):
            return APPROACH
        if self.runway.to_go_m < self.param[LAND_GATE]:
            return self.go_around(self._deviation(state, 0.5))
        return ALIGN

    def report(self, state: State, readouts: "array[float]") -> None:
        self._locate(state)
        readouts[RWY_DIST] = self.runway.to_go_m
        readouts[RWY_CROSS] = self.runway.cross_track_m
        readouts[RWY_HEIGHT] = self.height_m
        readouts[RWY_ANGLE] = degrees(wrap(state.course - self.runway.course))
        if self.phase in (ALIGN, APPROACH):
            readouts[RWY_SLOPE] = degrees(atan2(self.height_m, self._to_aim_m))
            readouts[RWY_ABOVE] = self.above_slope_m

    def _locate(self, state: State) -> None:
        runway, param = self.runway, self.param
        runway.locate(state.lat, state.lon)
        ground_m, sees_ground = state.ground_m, state.fitted & ~state.faults & health.RANGEFINDER
        if ground_m is None or ground_m > self._highest_m:
            ground_m = runway.place.altitude_m
            if state.altitude_m - ground_m < state.reach_m * 0.5:  # it should have seen it by now
                sees_ground = 0
        if not self._is_flaring:
            share = _CORRECTED_SHARE if state.fix_is_corrected else 1.0
            self.unsure_m = 0.0 if sees_ground else param[FLARE_UNSURE] * share
        if self.unsure_m:
            ground_m += self.controls.ground_error_m
        self.height_m = state.altitude_m - ground_m - param[air.GEAR_HEIGHT]
        self._gradient = tan(radians(param[LAND_SLOPE]))
        aim_m = param[LAND_AIM]
        tail_mps = runway.along(state.wind_north_mps, state.wind_east_mps) * _LOW_WIND
        if param[air.LAND_BELLY]:  # the float and the slide are longer with the wind behind
            aim_m += tail_mps * _BELLY_TAIL_S
        else:  # and feeling for the ground would take it far past its point
            aim_m += (param[LAND_SPEED] + tail_mps) * self.unsure_m * _BLIND_LEAD
        along_m, across_m = max(runway.to_go_m - aim_m, 0.0), runway.cross_track_m
        self._to_aim_m = sqrt(along_m * along_m + across_m * across_m)
        self.above_slope_m = self.height_m - self._to_aim_m * self._gradient

    def _fly_the_slope(self, state: State, dt: float) -> None:
        cascade = self.cascade
        self._locate(state)
        to_slope_m = -self.above_slope_m
        if self._entry_altitude_m is None:
            self._entry_altitude_m = state.altitude_m
        to_level_m = self._entry_altitude_m - state.altitude_m
        if to_level_m < to_slope_m:
            cascade.hold_altitude(state.altitude_m + to_level_m, 0.0, state, dt)
        else:
            climb_mps = -state.ground_speed_mps * self._gradient
            least_mps = climb_mps * _STEEPEST if self.phase == APPROACH else -1e3
            cascade.hold_altitude(state.altitude_m + to_slope_m, climb_mps, state, dt, least_mps)
        self._hold_speed(self._approach.update(self._gradient, state, dt), state, dt)
        self._hold_centreline(0.0, state, dt)
        cascade.hold_sideslip(0.0, state, dt)

    def _hold_speed(self, speed_mps: float, state: State, dt: float) -> None:
        """Low down, an engine that works to the end answers a lull at once."""
        self.cascade.hold_speed(speed_mps, state, dt)
        if self.cascade.is_low and not self.param[FLARE_RETARD]:
            least = blend(state.airspeed_mps, speed_mps * _LULL, speed_mps, 1.0, 0.0)
            self.outputs[air.THROTTLE] = max(self.outputs[air.THROTTLE], least)

    def _hold_centreline(self, bank: float, state: State, dt: float) -> None:
        """The wind weakens towards the ground, which shrinks the crab and sets it upwind."""
        self._crab += (wrap(state.heading + state.sideslip - state.course) - self._crab) * dt * 0.5
        gain = self.param[LAND_TIGHTEN]
        if gain:
            error = wrap(self.cascade.heading.target - state.course)
            self._tightening = clamp(error * gain, -_MOST_TIGHTENING, _MOST_TIGHTENING)
            bank += self._tightening
        self.guidance.follow(self.runway, bank, state, dt)

    def _configure(self, state: State) -> None:
        """Gear down, speed brake set, and the flaps as the speed comes back."""
        speed_mps, flaps = self.param[LAND_SPEED], self.param[LAND_FLAPS]
        allowed = blend(state.airspeed_mps, speed_mps * 1.2, speed_mps * 1.6, flaps, 0.0)
        self.cascade.lower_flaps(allowed)
        self.outputs[air.GEAR] = 1.0
        if self.param[LAND_DRAG]:
            self.outputs[air.SPEED_BRAKE] = self.param[LAND_DRAG]

    def _work_flaps(self, state: State) -> None:
        """Flaps answer a gust at once, where the elevator must first pitch."""
        param = self.param
        if param[FLARE_LIFT] and self.cascade.is_low:
            rising_mps2 = -state.force[2] * state.cos_roll - GRAVITY
            coming_mps = state.climb_mps + rising_mps2 * param[FLARE_LIFT_LEAD]
            extra = (self.cascade.climb.target - coming_mps) * param[FLARE_LIFT]
            # A flare by feel, on power, keeps them all for a lull.
            if param[FLARE_RETARD] or not (self._is_flaring and self.unsure_m):
                extra += param[LAND_FLAPS] - param[FLARE_LIFT_SPARE]
            self.outputs[air.FLAPS] = clamp(extra, 0.0, 1.0)

    def _vertical_room_m(self) -> float:
        return self.param[FLARE_HEIGHT] + self.unsure_m / 2 + self._to_aim_m * _FUNNEL_VERTICAL

    def _deviation(self, state: State, share: float) -> str:
        """How the aircraft is outside that share of the funnel, or an empty text."""
        runway = self.runway
        if state.faults & health.GPS and runway.to_go_m < self.param[LAND_GATE]:
            return "no GPS"
        room_m = self.param[LAND_CROSS_MAX] + max(runway.to_go_m, 0.0) * _FUNNEL_SIDEWAYS
        if abs(runway.cross_track_m) > room_m * share:
            return "off the centreline"
        may_swing = self.phase == APPROACH and runway.to_go_m > self.param[LAND_GATE] * _FAR_GATES
        if abs(wrap(state.course - runway.course)) > _FUNNEL_COURSE * share and not may_swing:
            return "not lined up"
        if abs(self.above_slope_m) > self._vertical_room_m() * share:
            return "too high" if self.above_slope_m > 0 else "too low"
        return ""
