"""Keeps a vehicle that hovers inside the fence: it turns back while it can still stop short."""

from firmware.rotorcraft import modes as mode
from firmware.rotorcraft.guidance import ACCEL_MAX, BRAKING, Guide

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_ANSWER_S = 0.3  # for the supervisor to act, and the vehicle to lean


def guard(modes: mode.Modes, guide: Guide) -> "Iterator[None]":
    fence, state = guide.fence, guide.state
    if modes.mode == mode.RETURN and modes.flying:  # by a way through the fence before this one
        modes.begin_again()
    has_turned_back = False
    while True:
        yield
        if not state.home:
            continue
        here, velocity = fence.point(state), complex(state.north_mps, state.east_mps)
        if state.on_ground or not modes.flying:
            has_turned_back = False
            yield from fence.check_place(state)
        elif modes.mode not in (mode.RETURN, mode.LAND) and not state.must_turn_back:
            seconds = abs(velocity) / (2 * BRAKING * guide.param[ACCEL_MAX])
            stop = here + velocity * (seconds + _ANSWER_S + 2 * fence.sweep_s)
            is_crossing = (yield from fence.sweep(stop, here))[0] < 0
            # A pilot who takes over again is left alone until the vehicle is clear of the fence.
            is_automatic = modes.mode in (mode.MISSION, mode.GUIDED)
            state.must_turn_back = is_crossing and (is_automatic or not has_turned_back)
            has_turned_back = is_crossing
