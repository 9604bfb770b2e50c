"""Manoeuvres in the air.

A manoeuvre is a generator. It flies one step of the outer loops, yields its phase, and ends when
its job is done.
"""

from math import atan2, cos, pi, sin, sqrt

from firmware.control.maths import approach, blend, clamp
from firmware.geo import Place
from firmware.rotorcraft import declare
from firmware.rotorcraft.guidance import ACCEL_MAX, BRAKING, CLIMB_ACCEL, WP_RADIUS, Guide

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Manoeuvre = Iterator[int]

HOVER = declare.phase("hover", "Stays where it is, in the air or on the ground.")
LEG_BRAKE = declare.phase("leg.brake", "Slows down until it can join the leg.")
LEG_FLY = declare.phase("leg.fly", "Flies a straight line.")
LEG_ARRIVE = declare.phase("leg.arrive", "Closes the last of the distance.")
ORBIT = declare.phase("orbit", "Circles a place, with the nose on it.")

CORNER_SPEED = declare.param(
    "CORNER_SPEED", 0.8, 0.05, 10, "m/s", "Speed across the next leg with which a corner is taken."
)

FOREVER = -1.0
_LEAST_PUSH = 0.15  # of the planned acceleration, however strong the wind
_CHORDS = 16  # of a curve, at most
_CHORD_RADII = 3  # their length, at least


class Leg:
    """A straight line to a place from an offset, and how briskly it can be flown."""

    def __init__(self, guide: Guide, offset: complex, rise_m: float) -> None:
        param = guide.param
        level_m = abs(offset)
        self.length_m = length_m = sqrt(level_m * level_m + rise_m * rise_m) + 1e-6
        self.level, self.up = offset / length_m, rise_m / length_m  # a unit vector
        flat, steep = level_m / length_m + 1e-6, abs(self.up) + 1e-6
        self.flat = flat
        self.steepest_mps = guide.vertical_speed(rise_m > 0) / steep
        self.accel = min(param[ACCEL_MAX] / flat, param[CLIMB_ACCEL] / steep)
        self.course = atan2(offset.imag, offset.real) if level_m > 2 * param[WP_RADIUS] else None

    def split(self, velocity: complex, climb_mps: float) -> "tuple[float, float]":
        """A velocity's part in the leg's direction, and the size of the rest."""
        level = self.level
        along = velocity.real * level.real + velocity.imag * level.imag + climb_mps * self.up
        along = max(along, 0.0)
        return along, abs(complex(abs(velocity - level * along), climb_mps - self.up * along))

    def stopping_speed(self, to_go_m: float, end_mps: float) -> float:
        """The speed from which it can slow to `end_mps` in that distance."""
        return sqrt(end_mps * end_mps + 2 * BRAKING * self.accel * max(to_go_m, 0.0))


def hover(guide: Guide, seconds: float) -> "Manoeuvre":
    waited_s = 0.0
    while seconds == FOREVER or waited_s <= seconds:
        guide.hover()
        waited_s += guide.loops.dt
        yield HOVER


def fly_to(guide: Guide, place: Place, following: "Place | None" = None) -> "Manoeuvre":
    """Fly straight there. Stop, or pass as fast as the turn towards `following` allows."""
    param, loops = guide.param, guide.loops
    while True:
        guide.count_from(place)
        leg = Leg(guide, -guide.position, place.altitude_m - guide.altitude_m)
        speed, across = leg.split(guide.velocity, guide.climb_mps)
        slack = param[CORNER_SPEED] * 1.2
        if across <= slack and speed <= leg.stopping_speed(leg.length_m, slack) * 1.1:
            break
        guide.hover()
        yield LEG_BRAKE

    end_mps = _corner_speed(guide, leg, place, following) if following else 0.0
    to_go_m = leg.length_m
    while to_go_m > 0.001:
        dt, radius_m = loops.dt, param[WP_RADIUS]
        wanted = min(guide.cruise_speed() / leg.flat, leg.steepest_mps)
        lag_m = guide.lag_m + abs(guide.altitude_m - guide.state.altitude_m)
        if lag_m > radius_m:  # wait for a vehicle that the wind holds back
            wanted *= blend(lag_m, radius_m, 4 * radius_m, 1.0, 0.0)
        wanted = min(wanted, leg.stopping_speed(to_go_m - speed * dt, end_mps))
        accel = leg.accel
        if wanted > speed and leg.course is not None:
            spare = loops.spare_push(leg.level / leg.flat, guide.velocity)
            accel = clamp(spare / leg.flat, accel * _LEAST_PUSH, accel)
        gain = approach(speed, wanted, accel * dt) - speed
        to_go_m -= (speed + gain * 0.5) * dt
        speed += gain
        guide.position, guide.velocity = leg.level * -to_go_m, leg.level * speed
        guide.altitude_m, guide.climb_mps = place.altitude_m - leg.up * to_go_m, leg.up * speed
        guide.track(leg.level * (gain / dt))
        loops.hold_altitude(guide.altitude_m, guide.climb_mps, leg.up * gain / dt)
        guide.face(leg.course)
        yield LEG_FLY

    if not end_mps:
        guide.position = guide.velocity = 0j
        guide.altitude_m, guide.climb_mps = place.altitude_m, 0.0
        while not guide.is_followed():
            guide.hover()
            yield LEG_ARRIVE


def _corner_speed(guide: Guide, leg: Leg, place: Place, following: Place) -> float:
    offset = complex(*place.offset(following.lat, following.lon))
    onward = Leg(guide, offset, following.altitude_m - place.altitude_m)
    across = onward.split(leg.level, leg.up)[1] + 1e-3
    return min(guide.param[CORNER_SPEED] / across, onward.stopping_speed(onward.length_m, 0.0))


def curve_to(guide: Guide, end: Place, leaving: complex, arriving: complex) -> "Manoeuvre":
    """Fly a cubic Hermite curve with those directions at its ends, all but its last chord."""
    start = guide.place()
    span = complex(*start.offset(end.lat, end.lon))
    chords = min(int(abs(span) / (_CHORD_RADII * guide.param[WP_RADIUS])), _CHORDS)
    place = None
    for index in range(1, chords + 1):
        t = index / chords
        bulge = leaving / abs(leaving) * (1 - t) - arriving / abs(arriving) * t
        at = span * (t * t * (3 - 2 * t)) + bulge * (abs(span) * t * (1 - t))
        lat, lon = start.shifted(at.real, at.imag)
        following = Place(lat, lon, blend(t, 0.0, 1.0, start.altitude_m, end.altitude_m))
        if place:
            yield from fly_to(guide, place, following)
        place = following


def orbit(guide: Guide, centre: Place, radius_m: float, turns: float) -> "Manoeuvre":
    """Clockwise for a positive radius. It begins and ends at rest on the circle."""
    loops, size_m = guide.loops, abs(radius_m)
    guide.count_from(centre)
    angle = atan2(guide.position.imag, guide.position.real)
    lat, lon = centre.shifted(size_m * cos(angle), size_m * sin(angle))
    yield from fly_to(guide, Place(lat, lon, centre.altitude_m))
    guide.count_from(centre)
    to_go_m, speed = 2 * pi * size_m * turns, 0.0
    while to_go_m > 0.001:
        dt, accel = (
            loops.dt,
            guide.param[ACCEL_MAX] * 0.7,
        )  # along the circle, and towards its centre
        fastest = min(guide.cruise_speed(), sqrt(accel * size_m), loops.turn_rate_max * size_m)
        gain = approach(speed, min(fastest, sqrt(accel * to_go_m)), accel * dt) - speed
        speed += gain
        to_go_m -= speed * dt
        angle = (angle + speed * dt / radius_m) % (2 * pi)
        outward = complex(cos(angle), sin(angle))
        onward = outward * complex(0, radius_m / size_m)
        guide.position, guide.velocity = outward * size_m, onward * speed
        guide.track(onward * (gain / dt) - outward * (speed * speed / size_m))
        guide.climb_at(0.0)
        guide.face(angle + pi + speed / radius_m * 0.5)  # ahead by the lag of `turn_to`
        yield ORBIT
