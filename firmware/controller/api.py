"""`hilpilot.Controller`: what a user's file declares itself with. See docs/controllers.md."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.controller.craft import Craft
    from firmware.controller.loop import Law
    from firmware.records import State

    Pilot = Callable[[Craft, State, float], None]


class Number:
    """A parameter, whose `value` the file reads, or a readout, whose `value` it writes."""

    def __init__(self, value: float) -> None:
        self.value = value


class Controller:
    """A controller's file makes exactly one, at its top level."""

    def __init__(self) -> None:
        self._declared: "list[tuple[str, str, Any]]" = []

    def param(
        self, name: str, default: float, low: float, high: float, unit: str = "", help: str = ""
    ) -> Number:
        """A number that the operator may set between `low` and `high`, also in flight."""
        number = Number(default)
        self._declare("param", name, number, default, low, high, unit, help)
        return number

    def readout(self, name: str, unit: str = "", help: str = "") -> Number:
        """A number for the operator's eyes and the log."""
        number = Number(float("nan"))
        self._declare("readout", name, number, unit, help)
        return number

    def loop(self, name: str) -> "Callable[[Law], Law]":
        """Decorates `law(loop, state, dt)`, which returns the output in place of that PID."""
        return lambda law: self._declare("loop", name, law)

    def mode(self, name: str, base: str) -> "Callable[[Pilot], Pilot]":
        """Decorates `fly(craft, state, dt)`, a new mode. The mode `base` does all that it omits."""
        return lambda fly: self._declare("mode", name, fly, base)

    def vehicle(self, fly: "Pilot") -> "Pilot":
        """Decorates `fly(craft, state, dt)`, which runs whenever the vehicle is armed."""
        self._declare("vehicle", "", fly)
        return fly

    def _declare(self, kind: str, name: str, subject: "Any", *details: "Any") -> "Any":
        """The host checks and describes the details, so a board need not keep them."""
        self._declared.append((kind, name, subject))
        return subject


def declared_by(controller: Controller, kind: str) -> "list[tuple[str, Any]]":
    """The name, and the number or the function, of each declaration of that kind."""
    return [entry[1:] for entry in controller._declared if entry[0] == kind]
