"""Altitude hold and position hold: the sticks ask for motion, and centred sticks for none."""

from firmware.records import Sticks
from firmware.rotorcraft import declare
from firmware.rotorcraft.ground import feel_for_ground, lift_off, safe_sink, settle
from firmware.rotorcraft.guidance import Guide
from firmware.rotorcraft.loops import CLIMB_MAX, SINK_MAX, SPEED_MAX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from firmware.rotorcraft.legs import Manoeuvre

HOLD_GROUND = declare.phase("hold.ground", "Idles until the throttle is raised past its middle.")
HOLD_ALTITUDE = declare.phase("hold.altitude", "The sticks set the lean and the climb rate.")
HOLD_POSITION = declare.phase("hold.position", "The sticks set the velocity and the climb rate.")

_DEAD_BAND = 0.03
_THROTTLE_DEAD_BAND = 0.1  # wider, since a throttle has no spring to centre it


def _beyond(stick: float, band: float) -> float:
    if -band <= stick <= band:
        return 0.0
    return (stick - band if stick > 0 else stick + band) / (1 - band)


def rise_of(sticks: Sticks) -> float:
    """-1 to 1 about the throttle's middle. Without a pilot there is none."""
    return _beyond(2 * sticks.throttle - 1, _THROTTLE_DEAD_BAND) if sticks.fresh_s > 0 else 0.0


def hold(
    guide: Guide, rotor_is_ready: "Callable[[], bool]", sticks: Sticks, phase: int
) -> "Manoeuvre":
    loops, param = guide.loops, guide.param
    while True:
        rise = rise_of(sticks)
        if loops.demand.grounded:
            if rise > 0:
                yield from lift_off(guide, rotor_is_ready)
            else:
                loops.rest(0.0)
                yield HOLD_GROUND
        elif guide.state.on_ground and rise <= 0 and guide.climb_mps <= 0:
            yield from settle(guide)
            loops.rest(0.0)
        else:
            _steer(guide, sticks, phase)
            if rise < 0:
                guide.climb_at(max(rise * param[SINK_MAX], -safe_sink(guide)))
            else:
                guide.climb_at(rise * param[CLIMB_MAX])
            feel_for_ground(guide)
            yield phase


def _steer(guide: Guide, sticks: Sticks, phase: int) -> None:
    loops, push = guide.loops, 0j
    if sticks.pitch or sticks.roll:
        push = complex(-_beyond(sticks.pitch, _DEAD_BAND), _beyond(sticks.roll, _DEAD_BAND))
        push /= max(abs(push), 1.0)
    if phase == HOLD_POSITION:
        guide.move_at(push * loops.nose * guide.param[SPEED_MAX] if push else push)
    else:
        loops.lean(push * loops.tilt_max)
    turn = sticks.yaw and _beyond(sticks.yaw, _DEAD_BAND)
    if turn:
        guide.free_the_nose()
        loops.turn(turn * loops.turn_rate_max)
    else:
        guide.face(None)
