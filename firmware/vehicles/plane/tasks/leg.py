"""The straight line from one waypoint to the next, in three dimensions."""

from math import cos, tan

from firmware.control.maths import wrap
from firmware.geo import Line, Place
from firmware.records import State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.tasks.task import DONE, Controls, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

LEG = declare.phase("route.leg", "Following the leg to a waypoint.")

WP_TURN_LEAD = declare.param(
    "WP_TURN_LEAD", 2.5, 0, 20, "s", "A turn begins this much early, for the time to roll in."
)

WP_DIST = declare.readout("WP_DIST", "m", "Distance along the leg to its waypoint.")
WP_CROSS = declare.readout("WP_CROSS", "m", "Distance right of the leg.")

_FULL_BANK_TURN = 0.4  # rad. A gentler turn needs less bank, and less time to reach it.
_SHARPEST_CUT = 1.75  # rad. A sharper turn begins no earlier than this one would.
_NEAR_M, _NEAR_S = 10.0, 0.4  # a height is met within this, or within so much time's travel


class Leg(Task):
    def __init__(
        self, controls: Controls, start: Place, end: Place, following: "Place | None"
    ) -> None:
        super().__init__(controls, LEG)
        self.steps[LEG] = self.follow
        course, length_m = end.approach_from(start.lat, start.lon)
        self.line = Line(end, course)
        self.following = following
        self._length_m = length_m
        self._gradient = (end.altitude_m - start.altitude_m) / max(length_m, 1.0)
        turn = abs(wrap(following.approach_from(end.lat, end.lon)[0] - course)) if following else 0
        self._cut = tan(min(turn, _SHARPEST_CUT) / 2)
        self.roll_in_s = self.param[WP_TURN_LEAD] * min(turn / _FULL_BANK_TURN, 1.0)

    def follow(self, state: State, dt: float) -> int:
        """Fly the leg, and end it where a turn at the bank limit would roll out on the next."""
        line = self.line
        line.locate(state.lat, state.lon)
        speed = state.ground_speed_mps
        if line.to_go_m < self._length_m:
            altitude_m = line.place.altitude_m - self._gradient * line.to_go_m
            climb_mps = self._gradient * speed * cos(state.course - line.course)
        else:
            altitude_m = line.place.altitude_m - self._gradient * self._length_m
            climb_mps = 0.0
        self.controls.cruise_at(altitude_m, climb_mps, state, dt)
        self.guidance.follow(line, 0.0, state, dt)
        self.controls.cruise(state, dt)
        lead_m = self.cascade.turn_radius_m(speed) * self._cut + speed * self.roll_in_s
        return DONE if line.to_go_m <= lead_m or self._length_m < 1 else LEG

    def has_missed(self, state: State) -> bool:
        """Whether it ends too far from its waypoint's height to get there on the way past."""
        rise_m = self.line.place.altitude_m - state.altitude_m
        most_mps = self.param[air.CLIMB_MAX if rise_m > 0 else air.SINK_MAX]
        left_s = max(self.line.to_go_m, 0.0) / max(state.ground_speed_mps, 1.0)
        reach_m = self.controls.speeds.vertical(rise_m > 0, most_mps) * left_s
        return abs(rise_m) - reach_m > max(_NEAR_M, state.true_airspeed_mps * _NEAR_S)

    def report(self, state: State, readouts: "array[float]") -> None:
        readouts[WP_DIST] = self.line.to_go_m
        readouts[WP_CROSS] = self.line.cross_track_m
