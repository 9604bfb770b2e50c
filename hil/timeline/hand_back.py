"""A pilot throws the aircraft about, and hands it to an automatic mode."""

import random
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from hil.rig.aircraft import RiggedAircraft
from hil.scenario.scenario import Step

_MODES_BY_HAND = ("acro", "manual")
_HOLDING_MODES = ("navigate", "loiter", "guided")


class HandBack(NamedTuple):
    moves: list[tuple[float, dict[str, float]]]
    """Seconds, and the sticks."""
    mode: str


def draw(seed: str, modes: Sequence[str]) -> HandBack:
    """Up to 4 s of sticks, in one to three moves. Most deflections are full."""
    dice = random.Random(seed)

    def stick() -> float:
        return dice.choice([-1, 1, -1, 1, 0, dice.uniform(-1, 1), dice.uniform(-1, 1)])

    seconds, count = min(dice.uniform(0.3, 5.5), 4), dice.choice([1, 1, 2, 3])
    moves = []
    for _ in range(count):
        sticks = {"roll": stick(), "pitch": stick(), "yaw": stick(), "throttle": (stick() + 1) / 2}
        moves.append((seconds / count, sticks))
    return HandBack(moves, dice.choice(modes))


def throw_about(rigged: RiggedAircraft, _: Step) -> None:
    """As the flight's seed has it. The last sticks are still held in the automatic mode."""
    vehicle = rigged.vehicle
    modes = [mode.name for mode in vehicle.description.modes]
    holding = [name for name in _HOLDING_MODES if name in modes]
    hand_back = draw(f"hand-back {rigged.plan.seed}", holding)
    moves, due_s = deque(hand_back.moves), 0.0

    def move(t_s: float) -> None:
        nonlocal due_s
        if t_s >= due_s and moves:
            seconds, sticks = moves.popleft()
            rigged.sticks.hold(**sticks)
            due_s = t_s + seconds
        elif t_s >= due_s:
            vehicle.set_mode(hand_back.mode)
            due_s = float("inf")

    move(rigged.world.t_s)
    vehicle.set_mode(next(name for name in _MODES_BY_HAND if name in modes))
    rigged.before_tick.append(move)
