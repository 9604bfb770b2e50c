"""Manoeuvres that leave the ground, or come back to it."""

from math import sqrt

from firmware.control.maths import clamp
from firmware.estimation.health import WOW
from firmware.geo import Place
from firmware.link import mavlink as mav
from firmware.records import GRAVITY
from firmware.rotorcraft import declare
from firmware.rotorcraft.guidance import BRAKING, CLIMB_ACCEL, GEAR_HEIGHT, WP_RADIUS, Guide
from firmware.rotorcraft.legs import fly_to, hover
from firmware.rotorcraft.loops import HOVER_THRUST
from firmware.supervisor import under_fence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator

    from firmware.rotorcraft.legs import Manoeuvre

TAKEOFF_SPOOL = declare.phase("takeoff.spool", "Waits for the rotors, and raises the thrust.")
TAKEOFF_CLIMB = declare.phase("takeoff.climb", "Climbs straight up.")
RETURN_CLIMB = declare.phase("return.climb", "Climbs clear of obstacles before it turns for home.")
LAND_DESCEND = declare.phase("land.descend", "Comes straight down.")
LAND_FINAL = declare.phase("land.final", "Sinks slowly until it touches.")
LAND_TOUCHDOWN = declare.phase("land.touchdown", "Lowers the thrust.")

THRUST_RAMP = declare.param(
    "THRUST_RAMP",
    0.4,
    0.05,
    30,
    "s",
    "Time to go between no thrust and hover thrust on the ground.",
)
TKOFF_HEIGHT = declare.param(
    "TKOFF_HEIGHT", 5, 0.5, 500, "m", "Height to climb to when a takeoff names none."
)
RETURN_HEIGHT = declare.param(
    "RETURN_HEIGHT",
    15,
    0,
    3000,
    "m",
    "Height above home that a return first climbs to, if it is lower.",
)
LAND_SINK = declare.param("LAND_SINK", 0.4, 0.1, 2, "m/s", "The sink rate at touchdown.")
LAND_SLOW_HGT = declare.param(
    "LAND_SLOW_HGT", 2, 0.3, 50, "m", "Below this height a landing slows to LAND_SINK."
)

_SUPPORT = 0.12  # of the weight
_STALLED = 0.6  # of the sink that was asked for
_SKIDDING_MPS = 2.5
_UNLOADING = 0.2  # of the thrust
_OVERHEAD = 3.0  # radii from home, within which a return does not climb
_FENCE_RADII = 5.0  # that the way home keeps from the fence


def lift_off(guide: Guide, rotor_is_ready: "Callable[[], bool]") -> "Manoeuvre":
    """Raise the thrust until the vehicle is light, and hand it to the loops."""
    loops, param = guide.loops, guide.param
    if not loops.demand.grounded:
        return
    while not rotor_is_ready():
        loops.rest(0.0)
        yield TAKEOFF_SPOOL
    while guide.state.on_ground and loops.demand.thrust < param[HOVER_THRUST]:
        loops.rest(loops.demand.thrust + param[HOVER_THRUST] * loops.dt / param[THRUST_RAMP])
        yield TAKEOFF_SPOOL
    guide.take_over()


def take_off(guide: Guide, rotor_is_ready: "Callable[[], bool]", altitude_m: float) -> "Manoeuvre":
    """Climb to that altitude, or by TKOFF_HEIGHT if it is no higher than the ground."""
    state, param = guide.state, guide.param
    if guide.loops.demand.grounded and not altitude_m > state.altitude_m + 0.2:
        altitude_m = state.altitude_m + under_fence(param[TKOFF_HEIGHT], param)
    yield from lift_off(guide, rotor_is_ready)
    while guide.altitude_m < altitude_m - 0.05:
        guide.move_at(0j)
        guide.climb_to(altitude_m)
        guide.loops.turn(0.0)
        yield TAKEOFF_CLIMB


def safe_sink(guide: Guide) -> float:
    """The fastest descent from which it can still slow to LAND_SINK in good time."""
    param = guide.param
    spare_m = guide.height_m() - param[LAND_SLOW_HGT]
    if spare_m <= 0:
        return param[LAND_SINK]
    return sqrt(param[LAND_SINK] ** 2 + BRAKING * param[CLIMB_ACCEL] * spare_m)


def feel_for_ground(guide: Guide) -> None:
    """After a step of a descent. With no switch, ease off while something holds the vehicle up.

    Or the loops would fight the ground until it tipped over. No integrator is touched, so after a
    gust it only sinks again.
    """
    state, loops = guide.state, guide.loops
    if state.fitted & WOW:
        return
    demand, contact = loops.demand, loops.contact
    if contact:
        demand.roll *= 1 - contact
        demand.pitch *= 1 - contact
        demand.thrust *= 1 - contact * _UNLOADING
    is_held = (
        guide.is_sinking_steadily
        and state.climb_mps > guide.climb_mps * _STALLED
        and state.ground_speed_mps < _SKIDDING_MPS
        and -state.force[2] / GRAVITY - demand.thrust / state.own.hover > _SUPPORT
    )
    loops.contact = clamp(contact + loops.dt * (6 if is_held else -3), 0.0, 1.0)


def land(guide: Guide, mark: "Place | None") -> "Manoeuvre":
    """Fly level to above the mark, if there is one, and come down."""
    state, param = guide.state, guide.param
    if mark and not guide.loops.demand.grounded:
        yield from fly_to(guide, Place(mark.lat, mark.lon, guide.altitude_m))
    while guide.turn and guide.turn.left and not guide.loops.demand.grounded:
        yield from hover(guide, 0.0)  # a turn that the mission ordered is finished first
    guide.interest = None  # which could swing the nose as it comes down
    while not state.on_ground:
        sink = safe_sink(guide)
        guide.move_at(0j)
        guide.climb_at(-min(sink, guide.vertical_speed(False)))
        feel_for_ground(guide)
        guide.face(None)
        yield LAND_DESCEND if sink > param[LAND_SINK] else LAND_FINAL
    yield from settle(guide)


def settle(guide: Guide) -> "Manoeuvre":
    loops, param = guide.loops, guide.param
    while loops.demand.thrust > 0 or not guide.state.on_ground:
        less = param[HOVER_THRUST] * loops.dt / param[THRUST_RAMP]
        loops.rest(max(loops.demand.thrust - less, 0.0))
        yield LAND_TOUCHDOWN


def come_home(guide: Guide) -> "Manoeuvre":
    state, param, home = guide.state, guide.param, guide.state.home
    if home and not guide.loops.demand.grounded:
        height_m = guide.altitude_m - home.altitude_m
        if home.approach_from(state.lat, state.lon)[1] > _OVERHEAD * param[WP_RADIUS]:
            height_m = max(height_m, param[GEAR_HEIGHT] + param[RETURN_HEIGHT])
        altitude_m = home.altitude_m + under_fence(height_m, param)
        is_rising = altitude_m > guide.altitude_m  # or else it is above the fence
        while (altitude_m - guide.altitude_m) * (1 if is_rising else -1) > 0.05:
            guide.move_at(0j)
            guide.climb_to(altitude_m)
            guide.face(None)
            yield RETURN_CLIMB
        if guide.fence.shapes and not (yield from _thread_fence(guide, home)):
            guide.say(mav.SEVERITY_CRITICAL, "No way home inside the fence: landing")
            home = None
    yield from land(guide, home)


def _thread_fence(guide: Guide, home: Place) -> "Generator[int, None, bool]":
    """Stop, find a way inside the fence, and fly it. False if there is none."""
    fence, margin_m, way = guide.fence, guide.param[WP_RADIUS] * _FENCE_RADII, []

    def search() -> "Generator[None, None, None]":
        here, there = fence.point(guide.place()), fence.point(home)
        start = (yield from fence.slide(here, margin_m))[0]
        goal, _ = yield from fence.slide(there, margin_m)
        for point in (yield from fence.way(start, goal, margin_m)):
            way.append(fence.place(point, guide.altitude_m))
            yield

    while guide.velocity:
        yield from hover(guide, 0.0)
    for _ in search():
        yield from hover(guide, 0.0)
    for place in way:
        yield from fly_to(guide, place)
    return bool(way)
