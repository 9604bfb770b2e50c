"""Flies a fleet one aircraft at a time, from one meeting to the next, for the cache's sake.

Where twenty aircraft do not fit the processor's cache, taking turns at every tick makes each a
third slower. Strides avoid that, at the price of a seventh where they do fit.

Aircraft learn of each other only through ADS-B, which is later than a stride is long, and through
the judge, who compares them at the meetings. So the order between two meetings changes nothing in
the flight.
"""

import math
from collections.abc import Sequence
from operator import itemgetter

from hil.member import Member
from hil.world import MEETING_US, World


def ticks_apart(world: World, fleet: Sequence[Member]) -> int:
    """How many ticks the aircraft can now fly without each other: none, if anything ties them."""
    if len(fleet) < 2 or not world.is_undisturbed or not all(m.keeps_to_itself for m in fleet):
        return 0
    return math.ceil((MEETING_US - world.time_us % MEETING_US) / world.tick_us)


def stride(world: World, fleet: Sequence[Member], ticks: int) -> None:
    """All but the judges' turn after the last tick, which they must take together."""
    began_us, record = world.time_us, world.record
    frames: list[tuple[int, bytes]] = []
    world.record = lambda time_us, frame: frames.append((time_us, frame))
    try:
        for member in fleet:
            world.set_time(began_us)
            rigs = [member.rig]
            for tick in range(ticks):
                if tick:
                    member.watch(world.t_s, world.tick_s)
                member.command(world.t_s)
                world.tick(rigs)
    finally:
        world.record = record
        for time_us, frame in sorted(frames, key=itemgetter(0)):
            record(time_us, frame)
