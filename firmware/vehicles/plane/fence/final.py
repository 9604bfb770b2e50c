"""Lays a final approach of the firmware's own, with the circle that leads to it, in the fence."""

from math import sin

from firmware.control.maths import wrap
from firmware.geo import Line
from firmware.link import mavlink as mav
from firmware.mission.fence import Fence, direction
from firmware.records import State
from firmware.vehicles.plane.commanding.modes import Modes
from firmware.vehicles.plane.tasks.landing import Landing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_TURNS = (0.0, 0.5, -0.5, 1.0, -1.0, 1.57, -1.57)  # rad out of the wind
_CROSSWIND = 0.4  # at most, of the airspeed


def fit_final(
    fence: Fence, modes: Modes, state: State, wanted_m: float, may_turn: bool
) -> "Iterator[None]":
    """The last two tasks are that circle and the landing. It takes the first way with the room.

    The circle may go to either side. A plane that needs no runway `may_turn` the final too.
    """
    flying = modes.task
    tasks: "list[Any]" = list((flying,) + modes.waiting)
    circle, runway = tasks[-2], tasks[-1].runway
    end = fence.point(runway.place)
    usual = (fence.point(circle.centre) - end) / direction(runway.course)  # behind, and left
    wind = abs(complex(state.wind_north_mps, state.wind_east_mps)) / (state.airspeed_mps + 1)
    most_m = -1e9
    for turn in _TURNS if may_turn else (0.0,):
        ahead = direction(runway.course + turn)
        for right_m in (usual.imag, -usual.imag):
            if most_m < wanted_m and wind * abs(sin(turn)) <= _CROSSWIND:
                centre = end + ahead * complex(usual.real, right_m)
                room_m = (yield from fence.sweep(centre, end))[0]
                gate = end + ahead * usual.real
                if room_m > most_m and (yield from fence.sweep(gate, end))[0] > 0:
                    most_m, best = room_m, (centre, right_m, runway.course + turn)
    if modes.task is flying:
        if most_m < abs(usual.imag):
            circle.controls.say(mav.SEVERITY_WARNING, "No final fits: it will leave the fence")
        if most_m > 0:
            centre, right_m, course = best
            circle.move_to(fence.place(centre, circle.centre.altitude_m), right_m)
            circle.exit_course = lambda state: course
            tasks[-1] = Landing(circle.controls, Line(runway.place, wrap(course)), state)
            modes.waiting = tuple(tasks[1:])
        if flying is not circle:  # the circle at home, which it leaves towards that one
            tasks[0].seconds = 0.0
            tasks[0].exit_course = lambda at: circle.centre.approach_from(at.lat, at.lon)[0]
