"""Flies to a place and stays there, in whichever way the craft still can."""

from math import atan2, cos, radians, sin, sqrt

from firmware.control.maths import blend, clamp
from firmware.geo import Place
from firmware.link import mavlink as mav
from firmware.mission.targets import Speeds, Turn
from firmware.supervisor import under_fence
from firmware.vehicles.thruster import declare
from firmware.vehicles.thruster.capability import LEVEL, POINTING, WEIGHTLESS_MPS2
from firmware.vehicles.thruster.frame import FRAME_RESPONSE
from firmware.vehicles.thruster.piloted import TURN_RATE_MAX
from firmware.vehicles.thruster.spatial import (
    ZERO,
    add,
    apply,
    apply_transposed,
    at_most,
    cross,
    dot,
    length,
    rotation,
    scale,
    turn_between,
)
from firmware.vehicles.thruster.translation import SURGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.mission.item import Item
    from firmware.records import State
    from firmware.vehicles.thruster.capability import Capability
    from firmware.vehicles.thruster.estimator import Estimator
    from firmware.vehicles.thruster.frame import Frame
    from firmware.vehicles.thruster.spatial import Vector
    from firmware.vehicles.thruster.translation import Translation

WP_SPEED = declare.param("WP_SPEED", 15, 0.1, 300, "m/s", "The speed between waypoints.")
WP_ACCEL = declare.param(
    "WP_ACCEL", 6, 0.01, 100, "m/s2", "The most acceleration between waypoints."
)

_BRAKING = 0.6  # of the acceleration at hand
_LEANING = 0.25  # the most sideways force, as a share of the weight, when it steers by leaning
_HASTE = 2.0  # times the usual rate of turn, since it falls until its thrust points up
_ALIGNED = 0.985  # the cosine of the angle within which a weightless craft burns
_TURNS_BEYOND_M = 8.0
_SPINS_FROM, _SPINS_FULLY = 0.55, 0.7  # how full the gyros are
_SPIN = 0.1  # rad/s


def closing_speed(distance: float, braking: float, delay_s: float) -> float:
    """The speed from which it stops in that distance, if the braking begins that much later."""
    lost = braking * delay_s
    return sqrt(lost * lost + 2 * braking * distance) - lost


class Guidance:
    """It sets `rates` and `acceleration`, and also `holding` if the craft steers by turning."""

    def __init__(
        self, state: "State", param: "array[float]", frame: "Frame", translation: "Translation"
    ) -> None:
        self._state = state
        self._estimate: "Estimator" = state.own
        self._param = param
        self._frame = frame
        self._translation = translation
        self.goal: "Vector | None" = None  # with none, it stops wherever it can
        self.distance_m = self.heading = 0.0
        self.speeds = Speeds()
        self.turn: "Turn | None" = None
        self.rates: "Vector" = ZERO
        self.acceleration: "Vector" = ZERO
        self.holding: "Vector | None" = None
        self._wanted: "Vector" = ZERO
        self._most = 0.0  # of the acceleration; 0 is no limit
        self._is_burning = self._is_facing = False

    def stop(self) -> None:
        self.goal = self.holding = self.turn = None
        self.rates = self._wanted = ZERO
        self.heading, self._is_facing = self._state.heading, False

    def face(self, heading: float) -> None:
        """Even a craft that steers by turning does so, between its burns."""
        self.heading, self._is_facing = heading, True

    def obey(self, item: "Item") -> bool:
        """Take an order about the speed or the nose. False if it is none."""
        if item.command == mav.CMD_CONDITION_YAW:
            self.turn = Turn(item, self._state.heading, self.turn)
            return True
        return item.command == mav.CMD_DO_CHANGE_SPEED and self.speeds.change(item)

    def go_to(self, place: Place, heading: "float | None" = None) -> None:
        """With the nose on that heading. With none, nose first if it is far."""
        origin = self._estimate.origin
        self.goal = origin.offset(place.lat, place.lon) + (origin.altitude_m - place.altitude_m,)
        self._is_facing = False
        north, east, _ = gap = add(self.goal, self._estimate.place, -1.0)
        self.distance_m = length(gap)
        if heading is not None:
            self.turn = None
            self.face(heading)
        elif abs(north) + abs(east) > _TURNS_BEYOND_M:
            self.heading = atan2(east, north)

    def go_home(self) -> None:
        """It cannot land, so it returns at its present height, or else under the fence."""
        home = self._state.home or self._state
        height_m = under_fence(self._state.altitude_m - home.altitude_m, self._param)
        self.go_to(Place(home.lat, home.lon, home.altitude_m + height_m))

    def plan(self, able: "Capability", drift: "Vector | None") -> None:
        """Choose the rates and the velocity. A `drift` is one to take up, in place of the goal."""
        param, estimate = self._param, self._estimate
        most = min(able.spare_mps2, param[WP_ACCEL])
        if able.way == POINTING:
            weight = length(estimate.gravity)
            if weight > WEIGHTLESS_MPS2:
                self._lean(able, drift, min(most, _LEANING * weight))
            else:
                self._turn_and_burn(able, drift, most)
            return
        if able.is_current:
            self._level(able)
        else:  # it might not be able to stop a turn
            self.rates = ZERO
        wanted = drift or self._closing(able, most, 3 / (param[SURGE] + 0.01))
        is_in_hand = able.way == LEVEL and length(estimate.velocity) < 1.2 * self._top_speed(able)
        self.holding, self._most = None, max(most, 0.5) if is_in_hand else 0.0
        self._wanted = wanted if able.way == LEVEL else ZERO  # adrift, it can only slow down

    def fly(self, dt: float) -> None:
        if self.holding is None:
            goal = apply_transposed(self._estimate.rotation, self._wanted)
            acceleration = self._translation.follow(goal, ZERO, 1.0, dt)
            self.acceleration = at_most(acceleration, self._most) if self._most else acceleration

    def _closing(self, able: "Capability", most: float, delay_s: float) -> "Vector":
        """The velocity that brings it to rest at the goal."""
        estimate = self._estimate
        if self.goal is None:
            if length(estimate.velocity) < 0.3:
                self.goal = estimate.place
            return ZERO
        gap = add(self.goal, estimate.place, -1.0)
        self.distance_m = distance = length(gap)
        speed = min(
            closing_speed(distance, max(most, 0.01) * _BRAKING, delay_s), self._top_speed(able)
        )
        vertical = self.speeds.climb_mps if gap[2] < 0 else self.speeds.sink_mps
        if vertical:
            speed = min(speed, vertical * distance / (abs(gap[2]) + 1e-6))
        return scale(gap, speed / (distance + 1e-6))

    def _top_speed(self, able: "Capability") -> float:
        return min(self.speeds.level_mps or self._param[WP_SPEED], able.top_speed_mps)

    def _lean(self, able: "Capability", drift: "Vector | None", most: float) -> None:
        """As a multicopter flies, but about the craft's best thrust, wherever that points."""
        estimate = self._estimate
        # The attitude must keep up with the velocity loop.
        slowest_s = 1.0 + sqrt(0.5 / min(able.agility))
        wanted = drift or self._closing(able, most, 3 * slowest_s)
        north, east, down = add(wanted, estimate.velocity, -1.0)
        north, east, _ = at_most((north / slowest_s, east / slowest_s, 0.0), most)
        down = clamp(down, -able.spare_mps2, 2 * most)
        force = add((north, east, down), estimate.gravity, -1.0)
        self._point(force, able, _HASTE)
        axis = able.thrust_axis
        # Turning about the thrust brings the gyros' momentum round to where thrusters can take it.
        spin = blend(able.gyros.fullness, _SPINS_FROM, _SPINS_FULLY, 0.0, _SPIN)
        self.rates = add(self.rates, axis, min(spin, 0.3 * min(able.top_rates)))
        along = dot(apply(estimate.rotation, axis), force)
        self.holding = scale(axis, clamp(along, 0.0, 0.95 * able.thrust_mps2))
        self.acceleration = ZERO
        self._translation.goal = wanted

    def _turn_and_burn(self, able: "Capability", drift: "Vector | None", most: float) -> None:
        """Weightless: turn the thrust along the change of velocity that is wanted, then burn."""
        estimate = self._estimate
        top_rate = min(min(able.top_rates), radians(self._param[TURN_RATE_MAX]))
        flip_s = 3.2 / top_rate + top_rate / min(able.agility) + 2.0
        wanted = drift or self._closing(able, most, flip_s)
        change = add(wanted, estimate.velocity, -1.0)
        size = length(change)
        # Each turn takes long, so a small error waits until it has grown.
        self._is_burning = size > (0.03 if self._is_burning else 0.06) + 0.1 * length(wanted)
        self.rates = self.acceleration = self.holding = ZERO
        self._translation.goal = wanted
        if self._is_burning:
            self._point(change, able, 1.0)
            along = dot(apply(estimate.rotation, able.thrust_axis), change)
            if along > _ALIGNED * size:
                self.acceleration = scale(able.thrust_axis, min(1.5 * along, most))
        elif self._is_facing:
            self._level(able)

    def _level(self, able: "Capability") -> None:
        half = self.heading * 0.5
        self._turn(turn_between(self._frame.attitude, (cos(half), 0.0, 0.0, sin(half))), able, 1.0)

    def _point(self, direction: "Vector", able: "Capability", haste: float) -> None:
        seen = apply_transposed(rotation(self._frame.attitude), direction)
        axis = cross(able.thrust_axis, seen)
        sine, cosine = length(axis), dot(able.thrust_axis, seen)
        if sine < -0.01 * cosine:  # straight behind, so any way round will do
            axis = cross(able.thrust_axis, (0.48, 0.6, 0.64))
        self._turn(scale(axis, atan2(sine, cosine) / (length(axis) + 1e-9)), able, haste)

    def _turn(self, turn: "Vector", able: "Capability", haste: float) -> None:
        """Set the rates that take the frame through that turn, about its one axis."""
        param, angle = self._param, length(turn) + 1e-9
        top, braking = radians(param[TURN_RATE_MAX]) * haste, 1e9
        for axis in range(3):
            share = abs(turn[axis]) / angle + 1e-6
            top = min(top, able.top_rates[axis] / share)
            braking = min(braking, able.agility[axis] / share)
        rate = min(closing_speed(angle, braking * _BRAKING, 2.5 / param[FRAME_RESPONSE]), top)
        self.rates = scale(turn, rate / angle)
