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
_GAPS = 40  # about as many blocks of 16 bytes as lie free among the code

_chains: "list[Any]" = [None, None]  # a flight's and the modules': the last is marked first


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
    _chains[0] = None


def collect() -> None:
    """Then fill the gaps, or each larger block would be sought from the first of them on."""
    gc.collect()
    for number in range(_GAPS):
        number * 0.5  # a float takes one block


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
