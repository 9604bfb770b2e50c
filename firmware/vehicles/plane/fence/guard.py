"""Keeps a plane inside the fence, and brings it home there.

The plane always holds a refuge: a circle inside the fence that it can still join, and can fly in
this wind. When no new one is found, it must turn back, onto the last. From there it finds a way
home. A refuge is its centre, and its radius with a negative sign for a left turn.
"""

from math import cos, sqrt

from firmware.control.maths import clamp
from firmware.link import mavlink as mav
from firmware.mission.fence import Fence, direction
from firmware.mission.fence_rows import FenceRows
from firmware.records import Refused, State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane.commanding.modes import MODE_LAND, MODE_RETURN, Modes
from firmware.vehicles.plane.fence.final import fit_final
from firmware.vehicles.plane.tasks.climb_out import GO_AROUND, TKOFF_SAFE_HGT
from firmware.vehicles.plane.tasks.glide import Glide
from firmware.vehicles.plane.tasks.landing import Landing
from firmware.vehicles.plane.tasks.leg import WP_TURN_LEAD, Leg
from firmware.vehicles.plane.tasks.loiter import LOITER_RADIUS, Loiter
from firmware.vehicles.plane.tasks.piloted import Piloted
from firmware.vehicles.plane.tasks.task import Controls, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterator

    Refuge = tuple[complex, float]

_SWEEPS = 8  # at most, from the start of one search for a refuge to the failure of the next
_ANSWER_S = 0.2  # for the supervisor and the outer loops to act
_UNKNOWN_WIND = 1.35  # on the radius: with no pitot, the wind is learnt only in turns
_PILOTS_S = 5.0  # for which one who took over must have had room to turn, to be guarded again
_BULGE = 2.8  # how far, by the wind's share of the airspeed and the radius that a circle lacks
_SHARPEST = -0.5  # the cosine of a turn that can be cut. A sharper one swings wide.
_IDLE_S = 1.0
_SLOW, _OVER_STALL = 0.8, 1.2  # of SPEED_CRUISE, and of SPEED_MIN in a turn
_FLOWN = 0.65  # of the radius that is clear. The rest is for being blown wide.


def keep_fence(rows: FenceRows, modes: Modes, controls: Controls, state: State) -> None:
    fence = Fence(rows)
    fence.guard = lambda: _guard(fence, modes, controls, state)


def _guard(fence: Fence, modes: Modes, controls: Controls, state: State) -> "Iterator[None]":
    refuge = turned_back = None
    must_land = False  # it was on its way to: so it lands from home, and turns back no more
    homing: "tuple[Task, ...]" = ()
    cramped_s = 0.0  # when it last had no refuge
    while True:
        yield
        task, home = modes.task, state.home
        if state.must_turn_back or not home:
            continue
        last, refuge, is_new = refuge, None, task not in homing
        if state.on_ground or not task:
            turned_back, must_land = None, False
            yield from fence.check_place(state)
        elif modes.mode == MODE_RETURN:
            if isinstance(task, (Loiter, Leg)) and is_new:
                if not (turned_back and last):
                    last = (yield from _refuge(fence, controls, state, None)) or last
                homing = yield from _come_home(fence, modes, controls, state, last)
            elif must_land and homing and task is homing[-1]:
                try:
                    modes.land_from_anywhere()
                except Refused:
                    must_land = False
                if modes.mode == MODE_LAND and modes.waiting:
                    homing = (task, modes.task)  # type: ignore[assignment]
                    modes.fly(*(homing + modes.waiting))
                    room_m = _radius_m(controls, state)
                    yield from fit_final(fence, modes, state, room_m, modes.lands_at_home())
        elif must_land and modes.is_coming_down:
            if modes.mode == MODE_LAND and modes.waiting and isinstance(task, Loiter) and is_new:
                homing = (task,)  # after a go-around
                yield from fit_final(fence, modes, state, _radius_m(controls, state), False)
        elif not (
            (isinstance(task, (Landing, Glide)) and task.phase != GO_AROUND)
            or abs(state.altitude_m - home.altitude_m) < task.param[TKOFF_SAFE_HGT]
        ):
            must_land = False
            refuge = yield from _refuge(fence, controls, state, task)
            if refuge:
                if fence.clock_s > cramped_s + _PILOTS_S or not isinstance(task, Piloted):
                    turned_back = None
                continue
            cramped_s = fence.clock_s
            if not turned_back or not (task is turned_back or isinstance(task, Piloted)):
                state.must_turn_back, turned_back, refuge = True, task, last
                must_land = modes.is_coming_down
                if must_land and modes.task is task and not state.on_ground:
                    modes.select(MODE_RETURN)  # or a lost link would go on with the landing


def _unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def _radius_m(controls: Controls, state: State) -> float:
    """Of the smallest circle over the ground that it can hold, downwind too."""
    speed_mps = state.true_airspeed_mps + abs(complex(state.wind_north_mps, state.wind_east_mps))
    downwind_m = controls.cascade.turn_radius_m(max(speed_mps, state.ground_speed_mps))
    return max(downwind_m, controls.tightest_circle_m(state) * _UNKNOWN_WIND)


def _slow_down(task: Task) -> None:
    """That task then flies slower downwind, where its turns are widest.

    With no pitot, a tailwind that is not yet learnt slows it already. Giving up only half of the
    known one never leaves it slower than that.
    """
    fly, speeds, param = task.update, task.controls.speeds, task.param
    least_mps = param[air.SPEED_MIN] * _OVER_STALL / sqrt(cos(task.cascade.heading.high))
    slow_mps = clamp(least_mps, param[air.SPEED_CRUISE] * _SLOW, param[air.SPEED_CRUISE])

    def update(state: State, dt: float) -> int:
        ordered = speeds.level_mps, speeds.is_over_ground
        wind = complex(state.wind_north_mps, state.wind_east_mps) / direction(state.course)
        cruise_mps = param[air.SPEED_CRUISE]
        speeds.level_mps = clamp(cruise_mps - wind.real / 2, slow_mps, cruise_mps)
        speeds.is_over_ground = False
        outcome = fly(state, dt)
        speeds.level_mps, speeds.is_over_ground = ordered
        return outcome

    task.update = update  # type: ignore[method-assign]


def _refuge(
    fence: Fence, controls: Controls, state: State, task: "Task | None"
) -> "Generator[None, None, Refuge | None]":
    """At the end of a leg that has room, or to either side, or ahead in a strait."""
    here, radius_m = fence.point(state), _radius_m(controls, state)
    lead_s = 2 * controls.cascade.param[WP_TURN_LEAD] + _ANSWER_S + _SWEEPS * fence.sweep_s
    lead_m, swing = state.ground_speed_mps * lead_s, direction(state.heading_rate * lead_s / 2)
    ahead = direction(state.course)
    homeward_m = radius_m if ((fence.point(state.home) - here) / ahead).imag > 0 else -radius_m
    # With this room it will find a refuge after idling, even if its speed has grown by 40%.
    far_m = 4 * radius_m + 2 * (lead_m + state.ground_speed_mps * _IDLE_S) if task else 1e9
    yield
    if isinstance(task, Leg):
        end = fence.point(task.line.place)
        onward = fence.point(task.following or task.line.place)
        is_near = abs(end - here) < 2 * radius_m + lead_m
        is_corner = task.following and (_unit(onward - end) / _unit(end - here)).real > _SHARPEST
        is_clear = ((end - here) / ahead).real > 0 and (is_corner or not is_near)
        for point, other in ((end, here), (onward, end))[: 1 + is_near]:
            if is_clear:
                room_m, gap_m, _ = yield from fence.sweep(point, other)
                is_clear = room_m > radius_m and gap_m > radius_m / 2
        if is_clear:
            yield from _idle_if_far(fence, here, room_m, far_m)
            return end, homeward_m
    start = here + ahead * swing * lead_m  # where a turn would begin
    ahead *= swing * swing
    for turn_m in (homeward_m, -homeward_m):
        centre = start + ahead * complex(0, turn_m)
        room_m = (yield from fence.sweep(centre, start))[0]
        if room_m > radius_m:
            yield from _idle_if_far(fence, here, room_m, far_m)
            return centre, turn_m
    # A circle ahead is joined by a swerve to one side and a turn to the other.
    centre, room_m = yield from fence.slide(start + ahead * (2 * radius_m), radius_m * 1.08, 3)
    offset = (centre - start) / ahead
    spare_m = radius_m - abs(offset.imag)
    swerve_m = abs(complex(offset.real, 2 * radius_m - spare_m))  # between the two turns' centres
    if room_m < radius_m * 0.95 or spare_m < 0 or swerve_m < 1.8 * radius_m:
        return None
    gap_m = (yield from fence.sweep(start + ahead * offset.real, here))[1]
    return (centre, _turn_m(offset, radius_m, state)) if gap_m > spare_m / 2 else None


def _idle_if_far(fence: Fence, here: complex, refuges_m: float, far_m: float) -> "Iterator[None]":
    """Only a refuge with as much room leaves the time for this look."""
    if refuges_m > far_m and (yield from fence.sweep(here, here))[0] > far_m:
        fence.idle_until_s = fence.clock_s + _IDLE_S


def _turn_m(offset: complex, radius_m: float, state: State) -> float:
    """Round a centre that lies so far ahead and to the right; into the wind, given the choice."""
    wind = complex(state.wind_north_mps, state.wind_east_mps) / direction(state.course)
    return (
        radius_m if offset.imag / radius_m > 2 * wind.imag / (state.airspeed_mps + 1) else -radius_m
    )


def _come_home(
    fence: Fence, modes: Modes, controls: Controls, state: State, refuge: "Refuge | None"
) -> "Generator[None, None, tuple[Task, ...]]":
    """Circle the refuge until the way is known. Returns the tasks that fly it."""
    here, ahead, radius_m = fence.point(state), direction(state.course), _radius_m(controls, state)
    if not refuge:  # the best that is near
        centre = (yield from fence.slide(here + ahead * radius_m * 1.5, radius_m))[0]
        refuge = centre, _turn_m((centre - here) / ahead, radius_m, state)
    home = (modes.waiting or (modes.task,))[-1]
    if modes.mode != MODE_RETURN or not isinstance(home, Loiter):
        return ()
    altitude_m = home.centre.altitude_m
    hold = Loiter(controls, fence.place(refuge[0], altitude_m), refuge[1] * _FLOWN)
    hold.keep_above(state.altitude_m)  # a descent would add speed, and widen the turn
    if ((refuge[0] - here) / ahead).imag / refuge[1] > _FLOWN:
        hold.roll_in_s = 2 * hold.param[WP_TURN_LEAD]
    _slow_down(hold)
    modes.fly(hold)
    for _ in _plan(fence, modes, hold, refuge, state, altitude_m):
        yield
        if modes.task is not hold:
            return ()
    return (hold,) + modes.waiting


def _plan(
    fence: Fence, modes: Modes, hold: Loiter, refuge: "Refuge", state: State, altitude_m: float
) -> "Iterator[None]":
    """The circle at home is moved and shrunk until it fits."""
    controls, start, radius_m = hold.controls, refuge[0], abs(refuge[1])
    goal, _ = yield from fence.slide(fence.point(state.home), radius_m * 1.2)
    way = yield from fence.way(start, goal, radius_m)
    if not way:
        controls.say(mav.SEVERITY_CRITICAL, "No way home inside the fence: circling")
        return
    while len(way) > 2 and abs(way[1] - start) < radius_m:  # the refuge's circle passes there
        way = way[1:]
    start, ahead, final = way[0], _unit(way[1] - way[0]), _unit(goal - way[-2])
    room_m, gap_m, _ = yield from fence.sweep(goal, way[-2])
    most_m = min(room_m, gap_m) * _FLOWN
    circle_m = clamp(hold.param[LOITER_RADIUS], -most_m, most_m)
    if len(way) > 2:
        if room_m < 2 * radius_m and (final / _unit(way[-2] - way[-3])).imag * circle_m < 0:
            circle_m = -circle_m  # the last turn leads into it
        if ((way[2] - way[1]) / ahead).imag * refuge[1] < 0:
            # It leaves the refuge on the inside of the first turn, and keeps there if it may.
            spare = clamp((yield from fence.sweep(way[1], start))[1] / radius_m - 0.5, 0, 0.5)
            shift = ahead * complex(0, -spare * refuge[1])
            way = (start + shift, way[1] + shift) + way[2:]
    # A circle too tight to hold downwind bulges there, so it lies a little upwind.
    wind = complex(state.wind_north_mps, state.wind_east_mps) / (state.airspeed_mps + 1)
    goal -= wind * (_BULGE * max(radius_m * _SLOW - abs(circle_m), 0))
    circle = Loiter(controls, fence.place(goal, altitude_m), circle_m)
    circle.roll_in_s = roll_in_s = 2 * hold.param[WP_TURN_LEAD]
    tasks: "tuple[Task, ...]" = (circle,)
    # The last leg is aimed at the circle's side, which spares a swerve.
    end, following = fence.place(goal - final * complex(0, circle_m), altitude_m), None
    for index in range(len(way) - 2, -1, -1):
        yield
        begin = fence.place(way[index], altitude_m)
        leg = Leg(controls, begin, end, following)
        leg.roll_in_s = 2 * leg.roll_in_s if following else roll_in_s
        tasks = (leg,) + tasks
        end, following = begin, end
    if room_m < 2 * radius_m:
        for task in tasks[-2:]:
            _slow_down(task)
    first = fence.place(way[0] + ahead * max(abs(way[1] - way[0]), 2.5 * radius_m), 0.0)
    hold.exit_course = lambda state: first.approach_from(state.lat, state.lon)[0]
    hold.seconds, modes.waiting = 0.0, tasks
