"""The guide: a point that moves as the vehicle should, never more abruptly than it can follow.

Manoeuvres move the guide, and the outer loops keep the vehicle on it. It outlives a change of
mode, so one manoeuvre goes on from where the last left off.
"""

from math import sqrt

from firmware.control.maths import approach, clamp
from firmware.geo import Place
from firmware.link import mavlink as mav
from firmware.mission.fence import Fence
from firmware.mission.item import Item
from firmware.mission.rows import Mission
from firmware.mission.targets import Speeds, Turn
from firmware.records import State
from firmware.rotorcraft import declare
from firmware.rotorcraft.loops import CLIMB_MAX, SINK_MAX, SPEED_MAX, OuterLoops
from firmware.speed import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

SPEED_CRUISE = declare.param("SPEED_CRUISE", 6, 0.2, 60, "m/s", "Speed over the ground on a leg.")
ACCEL_MAX = declare.param("ACCEL_MAX", 2.5, 0.1, 10, "m/s2", "Planned horizontal acceleration.")
CLIMB_ACCEL = declare.param("CLIMB_ACCEL", 2, 0.1, 8, "m/s2", "Planned vertical acceleration.")
WP_RADIUS = declare.param(
    "WP_RADIUS", 1, 0.2, 50, "m", "A waypoint counts as reached within this distance."
)
GEAR_HEIGHT = declare.param(
    "GEAR_HEIGHT", 0.07, 0, 10, "m", "Height of the centre of gravity above the ground, at rest."
)

BRAKING = 0.8  # the share of an acceleration that a stop is planned with
_LEASH = 4.0  # radii that the guide may be from the vehicle
_STAND_OFF = 0.4  # radii that it backs away from a wall
_REACH_M = 20.0  # from the origin, which keeps the loops' traces near zero


class Guide:
    def __init__(self, state: State, param: "array[float]", mission: Mission) -> None:
        self.fence, self.say = Fence(mission.fence), mission.say
        self.state = state
        self.param = param
        self.loops = OuterLoops(state, param)
        self.origin = Place(0, 0, 0.0)
        self.position = self.velocity = 0j  # from the origin
        self._here = 0j  # the vehicle, likewise
        self.altitude_m = self.climb_mps = 0.0
        self.is_sinking_steadily = False
        self.lag_m = 0.0  # the vehicle's horizontal distance from it
        self.speeds = Speeds()
        self.forget_orders()

    def forget_orders(self) -> None:
        self.speeds.forget()
        self.free_the_nose()

    def free_the_nose(self) -> None:
        self.turn: "Turn | None" = None
        self.interest: "Place | None" = None  # the nose points at it
        self.item_heading: "float | None" = None  # of the waypoint that it is making for

    def obey(self, item: Item) -> bool:
        """Take an order about the speed or the nose. False if it is none."""
        command = item.command
        if command == mav.CMD_DO_CHANGE_SPEED:
            return self.speeds.change(item)
        if command == mav.CMD_CONDITION_YAW:
            self.turn, self.interest = Turn(item, self.state.heading, self.turn), None
        elif command in (mav.CMD_DO_SET_ROI, mav.CMD_DO_SET_ROI_LOCATION, mav.CMD_DO_SET_ROI_NONE):
            self.free_the_nose()
            if command != mav.CMD_DO_SET_ROI_NONE and item.has_position() and item.is_placeable():
                self.interest = Place(item.lat, item.lon, 0.0)
        else:
            return False
        return True

    def take_over(self) -> None:
        """Begin where the vehicle is, and as it moves within the limits."""
        self.join()
        self._join_altitude()
        self.loops.take_over()

    def join(self) -> None:
        state = self.state
        self.origin = Place(state.lat, state.lon, 0.0)
        self.position, self.velocity = 0j, complex(state.north_mps, state.east_mps)
        self.velocity /= max(abs(self.velocity) / self.param[SPEED_MAX], 1.0)
        self.lag_m = 0.0

    def _join_altitude(self) -> None:
        state, param = self.state, self.param
        self.altitude_m = state.altitude_m
        self.climb_mps = clamp(state.climb_mps, -param[SINK_MAX], param[CLIMB_MAX])

    def place(self) -> Place:
        lat, lon = self.origin.shifted(self.position.real, self.position.imag)
        return Place(lat, lon, self.altitude_m)

    def count_from(self, origin: Place) -> None:
        here = self.place()
        self.origin = origin
        self.position = complex(*origin.offset(here.lat, here.lon))

    def cruise_speed(self) -> float:
        return min(self.speeds.level_mps or self.param[SPEED_CRUISE], self.param[SPEED_MAX])

    def vertical_speed(self, rising: bool) -> float:
        return self.speeds.vertical(rising, self.param[CLIMB_MAX if rising else SINK_MAX])

    def height_m(self) -> float:
        """Of the vehicle's gear, above the ground in sight or else above home."""
        state = self.state
        ground_m = state.ground_m
        if ground_m is None:
            ground_m = state.home.altitude_m if state.home else state.altitude_m
        return state.altitude_m - ground_m - self.param[GEAR_HEIGHT]

    def is_followed(self) -> bool:
        radius_m = self.param[WP_RADIUS]
        return self.lag_m < radius_m and abs(self.altitude_m - self.state.altitude_m) < radius_m

    @native
    def track(self, push: complex) -> None:
        """Keep the vehicle on the guide, which has moved with the acceleration `push`."""
        state = self.state
        north, east = self.origin.offset(state.lat, state.lon)
        self._here = here = complex(north, east)
        self.lag_m = abs(self.position - here)
        self.loops.hold_position(self.position, here, self.velocity, push)

    def move_at(self, velocity: complex) -> None:
        """Speed up or slow down to this velocity. A vehicle that cannot follow drags the guide."""
        away = self.loops.way_off_a_wall(self._here, self.lag_m)
        if away:  # or else the guide would go on through it
            self.join()
            self.position = away * (self.param[WP_RADIUS] * _STAND_OFF)
        push = 0j
        if velocity or self.velocity:
            dt = self.loops.dt
            push = (velocity - self.velocity) / dt
            excess = abs(push) / self.param[ACCEL_MAX]
            if excess > 1:
                push /= excess
                velocity = self.velocity + push * dt
            self.position += (self.velocity + velocity) * (dt * 0.5)
            self.velocity = velocity
            if self.lag_m > self.param[WP_RADIUS] * _LEASH:
                self.join()
            elif abs(self.position) > _REACH_M:
                self.count_from(self.place())
        self.track(push)

    def climb_at(self, climb_mps: float) -> None:
        push = 0.0
        if climb_mps or self.climb_mps:
            state, dt, leash_m = self.state, self.loops.dt, self.param[WP_RADIUS] * _LEASH
            if abs(self.altitude_m - state.altitude_m) > leash_m:
                self._join_altitude()
            climb_mps = approach(self.climb_mps, climb_mps, self.param[CLIMB_ACCEL] * dt)
            push = (climb_mps - self.climb_mps) / dt
            self.altitude_m += (self.climb_mps + climb_mps) * (dt * 0.5)
            self.climb_mps = climb_mps
            self.is_sinking_steadily = climb_mps < 0 and push > -0.5
        self.loops.hold_altitude(self.altitude_m, self.climb_mps, push)

    def climb_to(self, altitude_m: float) -> None:
        param = self.param
        above_m = altitude_m - self.altitude_m
        speed = min(sqrt(2 * BRAKING * param[CLIMB_ACCEL] * abs(above_m)), 2 * abs(above_m))
        speed = min(speed, self.vertical_speed(above_m > 0))
        self.climb_at(speed if above_m > 0 else -speed)

    def face(self, course: "float | None") -> None:
        """Point the nose as ordered, or else along the course if there is one."""
        state = self.state
        if self.interest:
            bearing, distance_m = self.interest.approach_from(state.lat, state.lon)
            course = bearing if distance_m > self.param[WP_RADIUS] else None
        elif self.item_heading is not None:
            course = self.item_heading
        elif self.turn:
            course = self.turn.lead(state.heading, self.loops.dt)
        if course is None:
            self.loops.turn(0.0)
        else:
            self.loops.turn_to(course)

    def hover(self) -> None:
        """Come to a stop, and stay. On the ground, stay there."""
        if self.loops.demand.grounded:
            self.loops.rest(0.0)
        else:
            self.move_at(0j)
            self.climb_at(0.0)
            self.face(None)
