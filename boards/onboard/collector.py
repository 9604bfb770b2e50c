"""Garbage collection that stays quick however large the firmware is.

MicroPython marks live objects depth first, with a stack of 64 entries, and scans the heap over
again if that overflows. Coming upon things in no order, it soon does. But its first root is the
globals of whoever calls `gc.collect`. So this module holds the other modules in a chain, each
after those that it imports, and then a flight's large objects, each after its own parts. The
collector then meets one at a time.
"""

import gc
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LARGE = 12  # attributes
_GAPS_AT_ONCE = 4
_MOST_CODE = 1_000_000  # bytes. An address further off is in another heap.

_chains: "list[Any]" = [None, None]  # a flight's and the modules': the last is marked first
_gaps: "list[Any]" = [0, None]  # the address where the code ends, and a chain that fills its gaps


def load(name: str) -> object:
    gc.collect()  # so that each module fills the gaps that the last one left
    return __import__(name)


def hold_modules(modules: "list[object]") -> None:
    """Move all modules from `sys.modules` to the chain. Each must stand after its imports.

    A vehicle's `Fitting` leads to its parts, which come later, so it waits for the last.
    """
    fittings = [getattr(module, "Fitting", None) for module in modules]
    _chains[1] = fittings + [_chained(modules)]  # noqa: RUF005
    sys.modules.clear()
    gc.collect()
    _gaps[0] = id((None,) * 1000)


def load_later(name: str) -> "Any":
    """After `hold_modules`. It may import those."""
    chain = _chains[1] and _chains[1][-1]
    while chain:
        chain, module = chain
        sys.modules[module.__name__] = module
    module = load(name)
    sys.modules.clear()
    return module


def hold_flight(whole: object, hub: object) -> None:
    """Nearly every part leads to `hub` and from there to all others, so it waits for the last."""
    large: list[object] = []
    _gather(whole, large, {id(hub)})
    _chains[0] = (hub, _chained(large))


def drop_flight() -> None:
    _chains[0] = _gaps[1] = None


def collect() -> None:
    """Then fill the gaps for good, or each larger block would be sought from the first of them on.

    It takes a few at a time, so that objects that last may have them first.
    """
    gc.collect()
    for _ in range(_GAPS_AT_ONCE):
        block = (_gaps[1], None)
        if not 0 < _gaps[0] - id(block) < _MOST_CODE:
            break
        _gaps[1] = block


def _gather(thing: object, large: "list[object]", seen: "set[int]") -> None:
    parts = getattr(thing, "__dict__", None)
    if parts and id(thing) not in seen and not isinstance(thing, type):
        seen.add(id(thing))
        for part in parts.values():
            _gather(part, large, seen)
        if len(parts) >= _LARGE:
            large.append(thing)


def _chained(things: "list[object]") -> object:
    chain: object = None
    for thing in reversed(things):
        chain = (chain, thing)
    return chain
