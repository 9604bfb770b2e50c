"""Keeps the aircraft on a line or a circle over the ground, in the air and on the wheels."""

from math import cos, pi, sin

from firmware.control.maths import clamp, wrap
from firmware.control.pid import Pid
from firmware.geo import Line, Place
from firmware.records import State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.control.cascade import Cascade
from firmware.vehicles.plane.control.gale import Gale

# fmt: off
TRACK = declare.loop(
    "TRACK", "Cross-track distance to course; scales with ground speed", (0.16, 0.0, 0.0, 0.0),
    ("m", "rad"), "HEADING", step=20.0, chirp=(0.04, 0.01, 0.8, 240))
STEER = declare.loop(
    "STEER", "Heading to rudder and nose wheel, on the ground; feeds a wing's fall forward",
    (7.0, 2.0, 2.0, 0.0), ("rad", ""), "rudder", step=0.02, chirp=(0.08, 0.2, 12.0, 10))
# fmt: on

STEER_AHEAD = declare.param(
    "STEER_AHEAD", 2.0, 0.3, 20, "s", "On the ground, aim at the centreline this far ahead."
)
STEER_SPEED = declare.param(
    "STEER_SPEED", 15, 1, 100, "m/s", "Above this ground speed the nose wheel moves ever less."
)

_HOVER_RADII = 4.0  # leaves room to turn into the wind
_WITHOUT_GYRO = 0.3
_SKID_LAG_S = 3.0
_FALL_LEAD_S = 0.55
_MOST_SKID = 0.45  # rad, from the course to the heading
_STEEPEST_JOIN = 1.3  # rad, towards a line that is far away


class Guidance:
    def __init__(self, cascade: Cascade, gale: Gale) -> None:
        self._gale = gale
        self._cascade = cascade
        self._param = cascade.param
        self.track = Pid(TRACK, -_STEEPEST_JOIN, _STEEPEST_JOIN, 200.0)
        self.steer = Pid(STEER, -1.0, 1.0, 0.05, True)
        self.skid = 0.0
        cascade.loops += [self.track, self.steer]

    def follow(self, line: Line, bank: float, state: State, dt: float) -> None:
        """Join a located line and stay on it. Steering by course leaves the wind no say."""
        course = self._towards(line.course, line.cross_track_m, state, dt)
        self._steer(course, bank, state, dt)

    def circle(self, centre: Place, radius_m: float, state: State, dt: float) -> float:
        """Circle clockwise, or the other way for a negative radius. Returns how far outside."""
        inwards, distance_m = centre.approach_from(state.lat, state.lon)
        outside_m = distance_m - abs(radius_m)
        if self._gale.blows and distance_m < abs(radius_m) * _HOVER_RADII:
            self._gale.hover(inwards, distance_m, state, dt)
            return outside_m
        side = 1.0 if radius_m > 0 else -1.0
        course = self._towards(inwards - side * pi / 2, -side * outside_m, state, dt)
        curve_m = side * max(distance_m, abs(radius_m))
        bank = self._cascade.bank_for(curve_m, state) * max(cos(self.track.output), 0.0)
        self._steer(course, bank, state, dt)
        return outside_m

    def roll_along(self, line: Line, state: State, dt: float) -> None:
        """Hold a located centreline with the rudder and the nose wheel."""
        loop, outputs = self.steer, self._cascade.outputs
        if not loop.active:
            loop.engage(outputs[air.RUDDER])
            self.skid = 0.0
        full_speed = self._param[STEER_SPEED]
        speed = max(state.ground_speed_mps, full_speed)
        loop.integrating = state.ground_speed_mps > full_speed * 0.3
        if loop.integrating and state.on_ground:  # tyres slip, and a compass is never quite true
            skid = clamp(wrap(state.heading - state.course), -_MOST_SKID, _MOST_SKID)
            self.skid += (skid - self.skid) * dt / _SKID_LAG_S
        heading = line.course + self.skid - self.back_to(line, state)
        scale = _WITHOUT_GYRO if state.gyro_gap_s else 1.0  # the compass's word comes late
        # On one wheel it keeps its balance as a bicycle does, by steering under its fall.
        fall = state.roll - self._cascade.roll.target + state.roll_rate * _FALL_LEAD_S
        outputs[air.RUDDER] = loop.update(
            heading, state.heading, dt, rate=state.heading_rate, ahead=fall, scale=scale
        )
        outputs[air.STEERING] = loop.output * full_speed / speed

    def back_to(self, line: Line, state: State) -> float:
        """How far to the left the wheels must point, to regain a located centreline."""
        speed = max(state.ground_speed_mps, self._param[STEER_SPEED])
        return clamp(line.cross_track_m / (speed * self._param[STEER_AHEAD]), -0.2, 0.2)

    def _steer(self, course: float, bank: float, state: State, dt: float) -> None:
        if self._gale.blows:
            self._gale.steer(course, state, dt)
        else:
            self._cascade.hold_course(course, bank, state, dt)

    def _towards(self, course: float, cross_track_m: float, state: State, dt: float) -> float:
        loop = self.track
        if not loop.active:
            loop.i = 0.0
        speed = max(state.ground_speed_mps, 5.0)
        drift_mps = speed * sin(state.course - course)
        return course + loop.update(0.0, cross_track_m, dt, rate=drift_mps, scale=1 / speed)
