"""Taxi: follow a route on nose wheel, throttle and brakes, and stop wherever it must."""

from math import sqrt

from firmware.control.maths import approach, clamp
from firmware.estimation import health
from firmware.link import clearances
from firmware.link import mavlink as mav
from firmware.records import State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.airfield.lookout import Lookout
from firmware.vehicles.plane.airfield.taxi_route import TaxiLeg, TaxiRoute, angle_of, refusal
from firmware.vehicles.plane.airfield.traffic import Traffic
from firmware.vehicles.plane.tasks.task import DONE, STOPPED, TAXI_SPEED, Controls, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

MOVE = declare.phase("taxi.move", "Following the taxi route.")
TRAFFIC = declare.phase("taxi.traffic", "Stopped for another aircraft, until the way clears.")
HEAD_ON = declare.phase("taxi.head_on", "Stopped, facing another aircraft.")
STALE = declare.phase("taxi.stale", "Stopped, since traffic that may be near has fallen silent.")
OVERRIDE = declare.phase("taxi.override", "Passing, slowly, an aircraft that it had stopped for.")
HOLD = declare.phase("taxi.hold", "Held by command or by a failsafe, until told to continue.")
HOLD_SHORT = declare.phase("taxi.hold_short", "Holding short of a runway, until cleared.")
ROUTE_END = declare.phase("taxi.end", "At the end of the route, waiting for another.")
LINE_UP = declare.phase("taxi.line_up", "Cleared for takeoff, and turning onto the runway.")

TAXI_ACCEL = declare.param(
    "TAXI_ACCEL",
    0.8,
    0.1,
    2,
    "m/s²",
    "Acceleration while taxiing: in speeding up, braking and turning.",
)
TAXI_TURN = declare.param(
    "TAXI_TURN", 15, 1, 100, "m", "Radius with which a taxi route's right angles are rounded."
)
TAXI_LOCK = declare.param(
    "TAXI_LOCK", 9.4, 0.1, 100, "m", "Turning radius with the nose wheel at full lock."
)

TAXI_TO_GO = declare.readout("TAXI_TO_GO", "m", "Distance to the next hold, or the route's end.")
TAXI_FREE = declare.readout("TAXI_FREE", "m", "Distance to a stop for traffic.")

_BLIND = health.GPS | health.GYRO
_AIM_TURNS = 1.3  # aiming this many TAXI_TURN ahead rounds a corner with about that radius
_AIM_S = 2.0
_ACCEL_LAG_S = 0.3
_QUARTER_TURN = 1.571
_LOOK_BEYOND_M = 20.0  # two braking distances, which is what it takes to meet head-on
_ARRIVED_M = 0.3
_SHORT_M = 2.0
_MOVE_UP_M = 4.0  # from rest it waits for this much room, so that noise does not make it creep
_AT_REST_MPS = 0.3
_LINE_UP_TURNS = 4.0  # the run in which it is straight on the runway, in TAXI_TURN
_LINED_UP_M = 1.0
_LINED_UP = 0.05  # rad


class Taxi(Task):
    def __init__(self, controls: Controls, traffic: Traffic) -> None:
        """It stands until it is given a route."""
        super().__init__(controls, ROUTE_END)
        self._traffic = traffic
        self._lookout = Lookout(traffic)
        self.route: "TaxiRoute | None" = None
        self._limit = 0  # the leg at whose end it must stop
        self._to_go_m = self._wanted_mps = self._accel_mps2 = 0.0
        self._is_held = self._is_stopping = False

    def follow(self, route: TaxiRoute, state: State) -> None:
        """A new route releases any hold."""
        leg = route.locate(state)
        off_m = abs(complex(max(-route.gone_m, 0.0), route.off_m))
        if off_m > self.param[TAXI_TURN]:
            raise refusal("Taxi", "%.0f m from the route" % off_m)
        if (route.nose / leg.direction).real < 0:
            raise refusal("Taxi", "the route leads backwards")
        self.route = route
        self._limit = route.index - 1
        self._go_to_next_limit(route, state)

    def hold(self, reason: str) -> None:
        if not self._is_held:
            self.controls.say(mav.SEVERITY_NOTICE, "Holding: " + reason)
        self._is_held = True
        self.phase = HOLD

    def go_on(self, state: State) -> None:
        """Release one thing only: whatever the phase says that it is stopped for."""
        route, phase = self.route, self.phase
        if state.faults & _BLIND:
            raise refusal("Continue", "GPS or the gyro has failed")
        if not route or phase == ROUTE_END:
            raise refusal("Continue", "it needs a new route")
        if phase == HOLD:
            if abs(route.off_m) > self.param[TAXI_TURN]:
                raise refusal("Continue", "off the route")
            self._is_held = False
        elif phase == HOLD_SHORT:
            if self._limit + 1 == len(route.legs):
                raise refusal("Continue", "the route ends at this hold")
            self._go_to_next_limit(route, state)
        elif phase in (TRAFFIC, HEAD_ON, STALE):
            self._lookout.override()
        else:
            raise refusal("Continue", "nothing is stopping it")
        self.phase = MOVE

    def update(self, state: State, dt: float) -> int:
        route = self.route
        if not route:
            self._brake(state, dt)
            return self.phase
        leg = route.locate(state)
        if state.faults & _BLIND:
            self.hold("GPS or the gyro has failed")
        elif abs(route.off_m) > self.param[TAXI_TURN]:
            self.hold("off the route")
        free_m = self._look_ahead(route, leg, state, dt)
        curvature = self._steer(route, state)
        is_slow = state.ground_speed_mps < _AT_REST_MPS
        self._is_stopping = free_m < (_MOVE_UP_M if self._is_stopping and is_slow else _ARRIVED_M)
        if self._is_stopping or self._is_held:
            self._brake(state, dt)
        else:
            self._drive(self._speed_limit(route, free_m, curvature), state, dt)
        return self._choose_phase(route, leg, is_slow)

    def report(self, state: State, readouts: "array[float]") -> None:
        if self.route:
            readouts[TAXI_TO_GO] = max(self._to_go_m, 0.0)
        if self._lookout.cause:
            readouts[TAXI_FREE] = max(self._lookout.free_m, 0.0)

    def _go_to_next_limit(self, route: TaxiRoute, state: State) -> None:
        legs = route.legs
        self._limit += 1
        while self._limit + 1 < len(legs) and legs[self._limit].kind == clearances.PASS:
            self._limit += 1
        self._is_held = False
        self.phase = MOVE
        speed_mps = state.ground_speed_mps
        self._lookout.look_again(speed_mps * (1 + speed_mps / (2 * self.param[TAXI_ACCEL])))

    def _look_ahead(self, route: TaxiRoute, leg: TaxiLeg, state: State, dt: float) -> float:
        """The distance to the nearest stop, be it the route's or one for traffic."""
        param, lookout, last = self.param, self._lookout, route.legs[self._limit]
        self._to_go_m = to_go_m = last.end_m - route.gone_m
        if last.kind == clearances.HOLD_SHORT:  # with its nose, that is
            self._to_go_m = to_go_m = to_go_m - self._traffic.own_radius_m() - _SHORT_M
        reach_m = to_go_m + _MOVE_UP_M
        is_on_runway = leg.kind == clearances.TAKE_OFF
        if not is_on_runway:
            reach_m = min(reach_m, param[TAXI_SPEED] ** 2 / param[TAXI_ACCEL] + _LOOK_BEYOND_M)
        lookout.update(route, reach_m, state.ground_speed_mps * dt)
        if is_on_runway and lookout.cause:  # line up, and wait
            line_up_m = leg.begin_m + param[TAXI_TURN] * _LINE_UP_TURNS - route.gone_m
            return min(lookout.free_m, line_up_m)
        return min(lookout.free_m, to_go_m)

    def _steer(self, route: TaxiRoute, state: State) -> float:
        """Turn the nose wheel for an arc to the route ahead, and return the arc's curvature."""
        param, outputs = self.param, self.outputs
        aim_m = max(param[TAXI_TURN] * _AIM_TURNS, state.ground_speed_mps * _AIM_S)
        curvature = route.curvature(aim_m)
        outputs[air.STEERING] = outputs[air.RUDDER] = clamp(curvature * param[TAXI_LOCK], -1.0, 1.0)
        return curvature

    def _speed_limit(self, route: TaxiRoute, free_m: float, curvature: float) -> float:
        """The fastest from which it can still slow for each turn, and stop in `free_m`."""
        param = self.param
        accel, turn_m = param[TAXI_ACCEL], param[TAXI_TURN]
        room_m = min(2 * free_m, 1 / (abs(curvature) + 1e-4))  # speed squared, over TAXI_ACCEL
        for leg in route.ahead(param[TAXI_SPEED] ** 2 / accel + turn_m)[1:]:
            before_m = max(leg.begin_m - route.gone_m - turn_m, 0.0)
            room_m = min(room_m, 2 * before_m + turn_m * _QUARTER_TURN / (leg.turn + 1e-3))
        if self._lookout.overridden:
            room_m = min(room_m, turn_m)
        return min(sqrt(room_m * accel), param[TAXI_SPEED])

    def _drive(self, limit_mps: float, state: State, dt: float) -> None:
        accel = self.param[TAXI_ACCEL]
        before = self._wanted_mps if self.controls.taxi.active else state.ground_speed_mps
        self._wanted_mps = min(limit_mps, before + accel * dt)
        # Smoothed, since noise in the position makes the limit jitter.
        change = clamp(self._wanted_mps - before, -accel * dt * 2, accel * dt)
        self._accel_mps2 += (change - self._accel_mps2 * dt) / (_ACCEL_LAG_S + dt)
        self.controls.hold_ground_speed(self._wanted_mps, self._accel_mps2, state, dt)
        self._stow(dt)

    def _brake(self, state: State, dt: float) -> None:
        outputs = self.outputs
        self._accel_mps2 = 0.0
        outputs[air.THROTTLE] = 0.0
        outputs[air.WHEEL_BRAKE] = approach(outputs[air.WHEEL_BRAKE], self.param[air.BRAKE_MAX], dt)
        self._stow(dt)

    def _stow(self, dt: float) -> None:
        """Put away what a landing has left out."""
        outputs = self.outputs
        for channel in (air.AILERON, air.ELEVATOR, air.FLAPS, air.SPEED_BRAKE):
            if outputs[channel]:
                outputs[channel] = approach(outputs[channel], 0.0, dt)

    def _choose_phase(self, route: TaxiRoute, leg: TaxiLeg, is_slow: bool) -> int:
        lookout, kind = self._lookout, route.legs[self._limit].kind
        cause, is_stopped = lookout.cause, self._is_stopping and is_slow
        phase = OVERRIDE if lookout.overridden else MOVE
        if self._is_held:
            phase = HOLD
        elif is_stopped and self._to_go_m < _MOVE_UP_M:
            if kind == clearances.STAND:
                self.controls.say(mav.SEVERITY_NOTICE, "Parked")
                return STOPPED
            phase = HOLD_SHORT if kind == clearances.HOLD_SHORT else ROUTE_END
        elif is_stopped and cause:
            phase = STALE if lookout.is_lost else HEAD_ON if cause.is_head_on else TRAFFIC
            if phase != self.phase:
                self._say_why(phase, cause.name())
        elif leg.kind == clearances.TAKE_OFF:
            phase = LINE_UP
            is_straight = abs(angle_of(route.nose / leg.direction)) < _LINED_UP
            if is_straight and abs(route.off_m) < _LINED_UP_M and lookout.free_m > leg.length_m:
                return DONE
        self.phase = phase
        return phase

    def _say_why(self, phase: int, name: str) -> None:
        if phase == TRAFFIC:
            self.controls.say(mav.SEVERITY_INFO, "Stopped for " + name)
        else:
            why = "head-on with " if phase == HEAD_ON else "no news of "
            self.controls.say(mav.SEVERITY_WARNING, "Stopped: " + why + name)
