"""A vehicle's loops as its description gives them: their gains, and what feeds what."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from groundstation.client.protocol.description import LoopInfo

TERMS = ("P", "I", "D", "FF")

_NOTCH = 1.25


def gain_names(loop: LoopInfo) -> dict[str, str]:
    """The parameter of each term."""
    return {term: f"{loop.name}_{term}" for term in TERMS}


def gains_of(loop: LoopInfo, params: Mapping[str, float]) -> dict[str, float]:
    """The value of each term, as far as it is known."""
    return {term: params[name] for term, name in gain_names(loop).items() if name in params}


def inner_loops(loop: LoopInfo, loops: Sequence[LoopInfo]) -> list[LoopInfo]:
    """Those of `loops` through which it reaches its actuator, innermost first."""
    others = [each for each in loops if each != loop]
    fed = next((each for each in others if each.name == loop.feeds), None)
    return [*inner_loops(fed, others), fed] if fed else []


def inside_out(loops: Sequence[LoopInfo]) -> list[LoopInfo]:
    """The quickest first, but none before a loop that it feeds."""
    ordered: dict[str, LoopInfo] = {}
    for loop in sorted(loops, key=lambda each: -each.chirp[1]):
        for each in (*inner_loops(loop, loops), loop):
            ordered.setdefault(each.name, each)
    return list(ordered.values())


def nudged(gain: float, direction: int, proportional: float) -> float:
    """A gain one notch up or down: about 2 dB. One that is zero starts at a tenth of P."""
    if not gain:
        return float(f"{proportional / 10 or 0.1:.2g}") if direction > 0 else 0.0
    return float(f"{gain * _NOTCH**direction:.3g}")


class Node(NamedTuple):
    """A loop or an actuator in a drawing of the cascade."""

    name: str
    feeds: str
    """Empty for an actuator."""
    depth: int
    """0 for an actuator, 1 for a loop that drives one, and so on outwards."""
    row: int


def cascade(loops: Sequence[LoopInfo]) -> list[Node]:
    """Each actuator and the tree of loops that leads to it. Every branch has a row of its own."""
    feeds = {loop.name: loop.feeds for loop in loops}
    nodes: dict[str, Node] = {}
    rows = 0

    def place(name: str, depth: int) -> None:
        nonlocal rows
        nodes[name] = Node(name, feeds.get(name, ""), depth, rows)
        for outer in feeds:
            if feeds[outer] == name and outer not in nodes:
                place(outer, depth + 1)
        rows = max(rows, nodes[name].row + 1)

    for actuator in dict.fromkeys(fed for fed in feeds.values() if fed not in feeds):
        place(actuator, 0)
    for name in feeds:  # loops that feed each other in a ring lead to no actuator
        if name not in nodes:
            place(name, 1)
    return list(nodes.values())
