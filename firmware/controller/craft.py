"""What a user's mode, or a controller of the whole vehicle, flies with."""

from firmware.control.maths import clamp
from firmware.controller.loop import finite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.control.pid import Pid
    from firmware.records import Sticks

    Channels = dict[str, tuple[int, float, float]]  # by name: the index, lowest and highest


def _named(things: "dict[str, Any]", kind: str, name: str) -> "Any":
    if name not in things:
        raise ValueError("no %s %r, only %s" % (kind, name, " ".join(sorted(things))))
    return things[name]


class Craft:
    """An order lasts for one tick. The built-in autopilot flies whatever has none."""

    def __init__(self, loops: "dict[str, Pid]", channels: "Channels", sticks: "Sticks") -> None:
        self.t_s = 0.0  # since this function was given control
        self.sticks = sticks
        self._loops = loops
        self._channels = channels
        self._targets: "dict[Pid, float]" = {}
        self._outputs: "dict[int, float]" = {}

    def hold(self, loop: str, target: float) -> None:
        """Give a loop this target, in place of the built-in autopilot's."""
        self._targets[_named(self._loops, "loop", loop)] = finite(target, loop)

    def set(self, output: str, value: float) -> None:
        """Move an actuator. The value is kept within the output's range."""
        channel, low, high = _named(self._channels, "output", output)
        self._outputs[channel] = clamp(finite(value, output), low, high)

    def target(self, loop: str) -> "float | None":
        """What a loop last aimed at, or None while it is not in use."""
        pid: "Pid" = _named(self._loops, "loop", loop)
        return pid.target if pid.active else None


def take_orders(craft: Craft) -> "tuple[dict[Pid, float], dict[int, float]]":
    """The targets by loop and the values by channel, which the craft then forgets."""
    orders = craft._targets, craft._outputs
    craft._targets, craft._outputs = {}, {}
    return orders
