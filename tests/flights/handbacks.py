"""A pilot throws the aircraft about, and hands it to an automatic mode."""

import random
from typing import NamedTuple


class HandBack(NamedTuple):
    moves: list[tuple[float, dict[str, float]]]
    """Seconds, and the sticks."""
    mode: str


def draw(seed, modes):
    """Up to 4 s of sticks, in one to three moves. Most deflections are full."""
    dice = random.Random(seed)

    def stick():
        return dice.choice([-1, 1, -1, 1, 0, dice.uniform(-1, 1), dice.uniform(-1, 1)])

    seconds, count = min(dice.uniform(0.3, 5.5), 4), dice.choice([1, 1, 2, 3])
    moves = []
    for _ in range(count):
        sticks = {"roll": stick(), "pitch": stick(), "yaw": stick(), "throttle": (stick() + 1) / 2}
        moves.append((seconds / count, sticks))
    return HandBack(moves, dice.choice(modes))


def throw_about(flight, hand_mode, hand_back):
    """The last sticks are still held when the automatic mode begins."""
    flight.do("sticks", **hand_back.moves[0][1])
    flight.do("mode", hand_mode)
    for seconds, sticks in hand_back.moves:
        flight.do("sticks", **sticks)
        flight.run(seconds)
    flight.do("mode", hand_back.mode)
