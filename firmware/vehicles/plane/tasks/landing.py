"""The landing: down the slope, flare, touch down and brake. Or go around."""

from math import radians

from firmware.control.maths import blend, clamp, wrap
from firmware.estimation import health
from firmware.geo import Line
from firmware.records import Refused, State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.tasks.belly import BELLY_SINK_P, aim_sink, hold_sink, is_sliding
from firmware.vehicles.plane.tasks.climb_out import GO_AROUND, ClimbOut
from firmware.vehicles.plane.tasks.descent import (
    ALIGN,
    APPROACH,
    FLARE,
    FLARE_HEIGHT,
    FLARE_RETARD,
    LAND_CROSS_MAX,
    LAND_DRAG,
    LAND_GATE,
    TOUCHDOWN,
    Descent,
)
from firmware.vehicles.plane.tasks.task import STOPPED, Controls

LAND_LONG_MAX = declare.param(
    "LAND_LONG_MAX",
    450,
    5,
    3000,
    "m",
    "Go around if still flying this far past the touchdown point.",
)
LAND_RUN_PITCH = declare.param(
    "LAND_RUN_PITCH", 0, -30, 10, "deg", "Pitch after touchdown; below 0 presses the wheels down."
)
LAND_RUN_SPEED = declare.param(
    "LAND_RUN_SPEED",
    0,
    0,
    150,
    "m/s",
    "Keep the nose 2° up until slowed to this ground speed; 0 takes LAND_RUN_PITCH at once.",
)
LAND_RUN_LEAN = declare.param(
    "LAND_RUN_LEAN", 0, 0, 20, "deg", "Most bank into a crosswind after touchdown, on one wheel."
)
LAND_RUN_YIELD = declare.param(
    "LAND_RUN_YIELD",
    0,
    0,
    45,
    "deg",
    "After touchdown, let go of the steering by this bank, to ride out a swing; 0 never does.",
)
FLARE_SINK = declare.param(
    "FLARE_SINK", 0.4, 0.05, 3, "m/s", "Sink rate to touch down at; twice that by LAND_LONG_MAX."
)
FLARE_PITCH_MIN = declare.param(
    "FLARE_PITCH_MIN",
    4.5,
    -10,
    15,
    "deg",
    "Lowest pitch at touchdown, for the nose wheel's sake. At most 2 if FLARE_RETARD is 0.",
)
FLARE_PITCH_MAX = declare.param(
    "FLARE_PITCH_MAX", 9, 1, 25, "deg", "Highest pitch in the flare, so that the tail stays clear."
)
FLARE_BANK_MAX = declare.param(
    "FLARE_BANK_MAX",
    45,
    0,
    45,
    "deg",
    "Most bank at touchdown, so that wing tips and engines stay clear.",
)
FLARE_POWER = declare.param(
    "FLARE_POWER", 0, 0, 1, "", "Throttle kept until touchdown, for an aircraft with much drag."
)
FLARE_CRAB = declare.param(
    "FLARE_CRAB", 0.5, 0, 20, "deg", "Crab angle to keep at touchdown in a crosswind."
)
FLARE_DECRAB = declare.param(
    "FLARE_DECRAB",
    3.5,
    0,
    50,
    "m",
    "Wheel height at which the rudder lines the nose up with the runway.",
)
FLARE_SLIP_BANK = declare.param(
    "FLARE_SLIP_BANK",
    0.35,
    0,
    3,
    "",
    "Bank into the wind in the flare, for each degree of sideslip.",
)

_GENTLE_SHARE = 0.2  # the last of the flare, flown at the touchdown sink
_BLIND_SINK = 0.2  # of FLARE_SINK more for each metre of doubt, or it would land too long
_SHED_RATE = 4.0  # m/s2 less speed, for each m/s by which it sinks too slowly
_SHED_LEAD_MPS = 2.0
_HELD_M = 0.3  # so far above its path since it last sank as told, it is floating or rolling
_LOW_FLARES = 3.0  # the approach is low within so many times the flare's height
_ROLLING_M = 0.2  # any lower, the wheels may be down
_STALE_S = 0.05  # the mean age of a height on the approach, which not every tick renews
_SKIP_SHARE = 0.07  # of the flare's height
_RISE_M = 3.0  # a bounce or a balloon of this, or of the flare's height, is given up
_FLOOR_SLOPE = 0.2  # rad less than FLARE_PITCH_MIN, for each flare's height above its gentle part
_EASY_SLIP, _HARD_SLIP = 0.1, 0.16  # rad
_BLOWING = 0.4  # throttle for a hard slip, which a rudder cannot hold behind an idle propeller
_NOSE_CLEAR = 0.034  # rad: clear of level by as much as a gust pitches a model
_SAG_RATE, _MOST_SAG = 3.0, 0.035  # 1/s, rad
_WING_LOW, _WING_DOWN = 0.03, 0.1  # rad
_BANK_PER_M = 0.01  # rad more than FLARE_BANK_MAX, for each metre of height
_NOSE_SHARE = 0.5  # of that bank, by which the nose turns too, since the flare allows little bank
_LEANING_MPS = 3.2  # of crosswind, for the whole of LAND_RUN_LEAN
_SLID_S = 0.6
_BELLY_FLOOR, _WHEELS_FLOOR = -0.17, -0.06  # rad: a model's lowest pitch, as it rides the gusts
_RIDING = 0.035  # rad: on wheels, it may ride them this far below FLARE_PITCH_MIN
_OVERDUE_SINK = 0.08  # m/s more, for each metre
_TRIES_BY_THE_BOOK = 2  # after so many go-arounds, an approach gets half as much room again


class Landing(Descent):
    def __init__(self, controls: Controls, runway: Line, state: State) -> None:
        super().__init__(controls, runway, state)
        self.climb_out = ClimbOut(controls, GO_AROUND, runway, 0.0)
        self.steps = {
            ALIGN: self.align,
            APPROACH: self.approach,
            FLARE: self.flare,
            TOUCHDOWN: self.touchdown,
            GO_AROUND: self.climb_out.climb,
        }
        if self.param[air.LAND_BELLY]:
            self.steps[FLARE] = self.steps[TOUCHDOWN] = self.slide_in
        self._still_s = 0.0
        self._flare_sink_mps = self._flare_height_m = self._floor = self._power = 0.0
        self._shed_mps = self._held_m = self._sag = 0.0
        self._lowest_m = self.height_m

    def abort(self, reason: str, state: State) -> None:
        if self.phase == TOUCHDOWN and state.on_ground:
            raise Refused("No go-around: already on the runway")
        if self.go_around(reason) != GO_AROUND:
            raise Refused("No go-around: no engine")

    def approach(self, state: State, dt: float) -> int:
        if self.param[air.LAND_BELLY] and is_sliding(state):  # the ground is higher than it seemed
            state.on_ground = True
            return TOUCHDOWN
        clear_m = self.height_m - self.unsure_m
        self.cascade.is_low = clear_m < self.param[FLARE_HEIGHT] * _LOW_FLARES
        state.expects_ground = self.cascade.is_low and not self.param[air.LAND_BELLY]
        self._fly_the_slope(state, dt)
        self._configure(state)
        self._work_flaps(state)
        deviation = self._deviation(state, 1.0)
        if not deviation and self.runway.to_go_m < self.param[LAND_GATE]:
            tolerance = 1.0 if self.controls.go_arounds < _TRIES_BY_THE_BOOK else 1.5
            deviation = self._approach.unstable(self._gradient, tolerance)
        if deviation:
            return self.go_around(deviation)
        if not self.unsure_m:
            clear_m += state.climb_mps * _STALE_S
        if clear_m > self.param[FLARE_HEIGHT] and not state.on_ground:
            return APPROACH
        self.begin_flare(state.ground_speed_mps * self._gradient, 1.0, state)
        return FLARE

    def begin_flare(self, sink_mps: float, stretch: float, state: State) -> None:
        param = self.param
        self._flare_sink_mps = max(sink_mps, param[FLARE_SINK])
        self._flare_height_m = param[FLARE_HEIGHT] * stretch
        self._lowest_m, self._is_flaring = self.height_m, True
        self.outputs[air.WHEEL_BRAKE] = 0.0  # still on, if it was armed on its final
        self._crab = self._crab or wrap(state.heading - state.course)
        slip = abs(self._crab) - radians(param[FLARE_CRAB])  # which the rudder will have to hold
        self._power = max(param[FLARE_POWER], blend(slip, _EASY_SLIP, _HARD_SLIP, 0.0, _BLOWING))
        self._floor = radians(param[FLARE_PITCH_MIN])
        if not param[FLARE_RETARD]:  # flown onto the ground on power, it has little speed to give
            self._floor = min(self._floor, _NOSE_CLEAR)

    def flare(self, state: State, dt: float) -> int:
        """Ease the descent as the wheels near the runway, and swing the nose onto it."""
        param = self.param
        self._locate(state)
        gentle_m, top_m = self._flare_height_m * _GENTLE_SHARE, self._flare_height_m
        firmer = self.unsure_m * _BLIND_SINK
        if not firmer:  # as a pilot does, it puts the wheels down when the runway is going by
            firmer = clamp(-self.runway.to_go_m / param[LAND_LONG_MAX], 0.0, 1.0)
        last_mps = self._approach.touchdown_sink(param[FLARE_SINK] * (1 + firmer))
        clear_m = self.height_m - self.unsure_m
        self._settle(blend(clear_m, gentle_m, top_m, last_mps, self._flare_sink_mps), state, dt)
        self._decrab(state, dt)
        if not state.on_ground:
            longest_s = self.unsure_m * 1.2 / last_mps
            return self._go_on_down("ballooned", longest_s * state.ground_speed_mps)
        if self.unsure_m:  # now it knows
            self.controls.ground_error_m += self.height_m
        return TOUCHDOWN

    def touchdown(self, state: State, dt: float) -> int:
        self._locate(state)
        state.expects_ground = True
        skip_m = self.param[FLARE_HEIGHT] * _SKIP_SHARE
        if state.on_ground or (
            self.guidance.steer.active and self.height_m - self._lowest_m < skip_m
        ):
            self._lowest_m = self.height_m if self.unsure_m else 0.0
            self.guidance.roll_along(self.runway, state, dt)
            pitch, slow_mps = radians(self.param[LAND_RUN_PITCH]), self.param[LAND_RUN_SPEED]
            if slow_mps:  # a skid that bites while it is fast and crabbed would swing it round
                pitch = blend(state.ground_speed_mps, slow_mps, slow_mps * 1.15, pitch, _NOSE_CLEAR)
            self.cascade.hold_pitch(pitch, state, dt)
            self._spare_the_low_wing(state)
            return STOPPED if self.brake_to_rest(self._lean(state), state, dt) else TOUCHDOWN
        self.cascade.climb.active = True  # a bounce: fly it down on the trim that the flare found
        self._settle(self.param[FLARE_SINK], state, dt)
        self._decrab(state, dt)
        self._spare_the_low_wing(state)
        self.outputs[air.WHEEL_BRAKE] = 0.0
        if self.height_m < self.param[FLARE_HEIGHT] * _GENTLE_SHARE:  # power would only prolong it
            self.outputs[air.THROTTLE] = 0.0
        return self._go_on_down("bounced", self.unsure_m * state.ground_speed_mps)

    def slide_in(self, state: State, dt: float) -> int:
        """On the belly. It may be on the grass before it knows, so the motor stays off."""
        cascade, param = self.cascade, self.param
        self._locate(state)
        # It may have found out its barometer, and a glide from high up would end in a stall.
        if self.phase == FLARE and self._has_risen() and self.go_around("ballooned") == GO_AROUND:
            return GO_AROUND
        cascade.may_coast = False
        cascade.is_low = state.expects_ground = True
        self.outputs[air.THROTTLE] = 0.0
        cascade.pitch_ceiling = radians(param[FLARE_PITCH_MAX])
        cascade.bank_ceiling = radians(param[FLARE_BANK_MAX])
        # A slide may end slowly, and must be over before it seems a crash.
        is_down = state.on_ground or state.airspeed_mps < param[air.SPEED_MIN]
        is_still = state.ground_speed_mps + abs(state.climb_mps) < (2 if is_down else 1)
        self._still_s = self._still_s + dt if is_still else 0.0
        if is_still or is_sliding(state):
            state.on_ground = True
        sink_mps = aim_sink(
            param[FLARE_SINK], self.height_m, self.runway.to_go_m, param[air.SPEED_MIN], state
        )
        hold_sink(cascade, sink_mps, _BELLY_FLOOR, state, dt)
        cascade.hold_sideslip(0.0, state, dt)
        self.guidance.follow(self.runway, 0.0, state, dt)
        if self._still_s > _SLID_S:
            return STOPPED
        return TOUCHDOWN if state.on_ground else self.phase

    def _settle(self, sink_mps: float, state: State, dt: float) -> None:
        """Sink onto the main wheels. While it is too fast for that, hold it off."""
        cascade, param = self.cascade, self.param
        cascade.may_coast = False
        cascade.is_low = state.expects_ground = True
        drag = self.outputs[air.SPEED_BRAKE] if param[LAND_DRAG] else 0.0
        above = max((self.height_m - self.unsure_m) / param[FLARE_HEIGHT] - _GENTLE_SHARE, 0.0)
        cascade.pitch_floor = floor = self._floor - above * _FLOOR_SLOPE
        if self.unsure_m:  # as the power and the speed come off, the nose sags below its command
            self._sag = clamp(self._sag + (floor - state.pitch) * _SAG_RATE * dt, 0.0, _MOST_SAG)
            cascade.pitch_floor += self._sag
        cascade.pitch_ceiling = radians(param[FLARE_PITCH_MAX])
        if param[BELLY_SINK_P]:
            sink_mps += self._overdue_sink()
            hold_sink(cascade, sink_mps, max(floor - _RIDING, _WHEELS_FLOOR), state, dt)
            cascade.climb.target, cascade.climb.output = -sink_mps, state.pitch
        else:
            cascade.force_climb_rate(-sink_mps, state, dt)
        self._work_flaps(state)
        is_held_off = cascade.climb.output < cascade.pitch_floor
        if self.unsure_m:
            self._feel_for_the_ground(is_held_off, state, dt)
        elif is_held_off or param[FLARE_RETARD]:
            rate = 1.0 if is_held_off else param[FLARE_RETARD]
            cascade.move_throttle(self._power, dt * rate)
        else:
            self._hold_speed(self._approach.speed_mps, state, dt)
        self.outputs[air.SPEED_BRAKE] = drag  # moving it now would upset the lift

    def _overdue_sink(self) -> float:
        """A model that finds the ground lower than it seemed must not float off the field."""
        return clamp(-self.height_m, 0.0, 3.0) * _OVERDUE_SINK

    def _feel_for_the_ground(self, is_held_off: bool, state: State, dt: float) -> None:
        """That may take a while, so stay on power, at the fastest speed that keeps the nose up."""
        floating_mps = state.climb_mps - self.cascade.climb.target
        self._held_m = max(self._held_m + floating_mps * (1 if floating_mps > 0 else 8) * dt, 0.0)
        if not is_held_off:
            floating_mps = min(floating_mps, 0.0)
        elif floating_mps > 0 and self.param[FLARE_RETARD]:  # trim for the speed that it loses
            self.cascade.climb.i += (self.cascade.pitch_floor - self.cascade.climb.output) * dt
        shed_mps = max(self._shed_mps + floating_mps * _SHED_RATE * dt, 0.0)
        speed_mps = self._approach.speed_mps - shed_mps
        is_too_fast = is_held_off and speed_mps < state.airspeed_mps - _SHED_LEAD_MPS
        if is_too_fast or self._held_m > _HELD_M:
            self.cascade.move_throttle(0.0, dt)
        else:
            self._shed_mps = shed_mps
            self._hold_speed(speed_mps, state, dt)

    def _spare_the_low_wing(self, state: State) -> None:
        """On light wheels, rudder towards a low wing rolls it lower than the ailerons can lift.

        On one wheel, that turn is what rights it.
        """
        if self.outputs[air.RUDDER] * state.roll > 0 and not self.param[LAND_RUN_LEAN]:
            self.outputs[air.RUDDER] *= blend(abs(state.roll), _WING_LOW, _WING_DOWN, 1.0, 0.0)
        most = radians(self.param[LAND_RUN_YIELD])
        if most:  # a brake that steers would trip it over its low wheel
            self.outputs[air.STEERING] *= blend(abs(state.roll), most / 3, most, 1.0, 0.0)

    def _lean(self, state: State) -> float:
        """Its weight then holds down the wing that the wind would lift."""
        to_left_mps = self.runway.along(-state.wind_east_mps, state.wind_north_mps)
        return radians(self.param[LAND_RUN_LEAN]) * clamp(to_left_mps / _LEANING_MPS, -1.0, 1.0)

    def _go_on_down(self, rise: str, further_m: float) -> int:
        """The same phase, unless it is out of room, or back up too far for the speed it has."""
        param = self.param
        if abs(self.runway.cross_track_m) > param[LAND_CROSS_MAX]:
            return self.go_around("off the centreline")
        is_rolling = self._held_m > _HELD_M * 3  # more likely than not
        if -self.runway.to_go_m > param[LAND_LONG_MAX] + further_m and not is_rolling:
            if self.unsure_m:  # the ground is at least this low
                self.controls.ground_error_m += min(self.height_m, 0.0)
            return self.go_around("floated too far")
        return self.go_around(rise) if self._has_risen() else self.phase

    def _has_risen(self) -> bool:
        """By more than a barometer seems to when the propeller's wash stops."""
        self._lowest_m = min(self._lowest_m, self.height_m)
        most_m = min(self.param[FLARE_HEIGHT], _RISE_M) + self.unsure_m * 0.6
        return self.height_m - self._lowest_m > most_m

    def _decrab(self, state: State, dt: float) -> None:
        """Rudder swings the nose towards the runway, and a wing into the wind stops the drift."""
        cascade, param = self.cascade, self.param
        slipped = 0.0
        clear_m = max(self.height_m - self.unsure_m, 0.0)
        if clear_m <= param[FLARE_DECRAB] or cascade.nose.active:
            kept = clamp(self._crab, -radians(param[FLARE_CRAB]), radians(param[FLARE_CRAB]))
            heading = self.runway.course + kept + self._tightening * _NOSE_SHARE
            if not state.fitted & health.WOW:  # it may be rolling already, so steer as well
                heading -= self.guidance.back_to(self.runway, state)
                self.outputs[air.STEERING] = self.outputs[air.RUDDER] * 0.5
                if clear_m < _ROLLING_M:  # it knows of the ground only once it is idle
                    self._power = 0.0
            cascade.align_nose(heading, self._crab - kept, state, dt)
            slipped = self._crab - (kept + wrap(state.heading - state.course)) / 2
        else:
            cascade.hold_sideslip(0.0, state, dt)
        cascade.bank_ceiling = radians(param[FLARE_BANK_MAX]) + clear_m * _BANK_PER_M
        self._hold_centreline(slipped * param[FLARE_SLIP_BANK], state, dt)
