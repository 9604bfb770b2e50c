"""Manual control without the devices: the sticks, as keys, mouse and joysticks move them."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from firmware.link import wire
from groundstation.client.input.profiles import (
    Axis,
    Profile,
    clamp,
)

THROTTLE = "throttle"
"""The one axis that is a lever, from 0 to 1. Every other springs back, and runs from -1 to 1."""

SWITCH_BITS = {
    "brakes": wire.BUTTON_BRAKES,
    "flaps": wire.BUTTON_FLAPS,
    "gear up": wire.BUTTON_GEAR_UP,
}
_WHILE_HELD = ("brakes",)
_KEY_TRAVEL_PER_S = 2.5  # a tap is a small input, and a held key a full one
_KEY_RETURN_PER_S = 5.0
_LEVER_PER_S = 0.5
_LEAST_TRAVEL = 0.2
_MOUSE_FULL_PX = 160
_MOUSE_RETURN_S = 0.2
_MOUSE_WAYS = {"right": (1, 0), "left": (-1, 0), "up": (0, -1), "down": (0, 1)}


class Reading(NamedTuple):
    axes: Sequence[float] = ()
    buttons: Sequence[bool] = ()

    def is_down(self, button: int | None) -> bool:
        return button is not None and button < len(self.buttons) and self.buttons[button]


class Sticks:
    """Keys, mouse and joystick add up. Positive is right, nose up and more power."""

    def __init__(self, profile: Profile | None = None) -> None:
        profile = profile or Profile()
        self.position = dict.fromkeys(profile.axes, 0.0)
        self.switches = dict.fromkeys(profile.switches, False)
        self.struck: set[str] = set()
        """The switches that went down in the last update."""
        self.ordered: list[str] = []
        """The orders whose buttons went down in the last update."""
        self._released: set[str] = set()
        self.touched: set[str] = set()
        """The levers that a person has moved. Until then they may follow the autopilot."""
        self.mouse: dict[str, float] = {}
        """The axes that the mouse holds on the screen."""
        self.throttle_centres = False
        """The throttle springs back to a half, for modes in which that holds the height."""
        self._by_key = dict.fromkeys(self.position, 0.0)
        self._by_mouse = dict.fromkeys(self.position, 0.0)
        self._pressed: set[str] = set()

    @property
    def buttons(self) -> int:
        return sum(bit for name, bit in SWITCH_BITS.items() if self.switches.get(name))

    def sweep(self, profile: Profile, right_px: float, down_px: float) -> None:
        """The captured mouse has moved. It pushes its axes, and they return once it stops."""
        for name, axis in profile.axes.items():
            x, y = _MOUSE_WAYS.get(axis.mouse, (0, 0))
            push = (x * right_px + y * down_px) * profile.mouse_speed / _MOUSE_FULL_PX
            self._by_mouse[name] = clamp(self._by_mouse[name] + push)

    def forget_sweep(self, name: str) -> None:
        self._by_mouse[name] = 0.0

    def update(
        self,
        profile: Profile,
        keys: Collection[str],
        stick: Reading,
        dt: float,
        others: Mapping[str, Reading] | None = None,
    ) -> None:
        """`stick` is the profile's own joystick, and `others` are by name."""
        devices = {**(others or {}), "": stick}
        for name, axis in profile.axes.items():
            reading = devices.get(axis.device, Reading())
            keyed = clamp((axis.more_key in keys) - (axis.less_key in keys) + _push(axis, reading))
            has_axis = axis.axis is not None and axis.axis < len(reading.axes)
            travel = axis.travel(reading.axes[axis.axis or 0]) if has_axis else 0.0
            swept = self._by_mouse[name]
            self._by_mouse[name] *= math.exp(-dt / _MOUSE_RETURN_S)
            most = dt * (_KEY_TRAVEL_PER_S if keyed else _KEY_RETURN_PER_S)
            self._by_key[name] += clamp(keyed - self._by_key[name], -most, most)
            if name != THROTTLE:
                total = self._by_key[name] + travel + self.mouse.get(name, 0.0)
                self.position[name] = clamp(axis.shape(clamp(total)) + swept)
            elif name in self.mouse or (has_axis and not profile.sprung_throttle):
                self._set_throttle(self.mouse.get(name, (travel + 1) / 2))
            elif self.throttle_centres:
                self._set_throttle((axis.shape(clamp(self._by_key[name] + travel)) + swept + 1) / 2)
            elif push := keyed + axis.shape(travel) + swept:
                self._set_throttle(self.position[name] + push * _LEVER_PER_S * dt)
        self._switch(profile, keys, devices)
        self._order(profile, devices)

    def _order(self, profile: Profile, devices: dict[str, Reading]) -> None:
        """A button must be seen up first, so that a switch that was left on arms nothing."""
        states = {
            order: buttons[bound.button]
            for order, bound in profile.orders.items()
            if bound.button < len(buttons := devices.get(bound.device, Reading()).buttons)
        }
        self.ordered = [order for order in states if states[order] and order in self._released]
        self._released = {order for order in states if not states[order]}

    def _set_throttle(self, lever: float) -> None:
        self.position[THROTTLE] = clamp(lever, 0.0)
        self.touched.add(THROTTLE)

    def _switch(self, profile: Profile, keys: Collection[str], devices: dict[str, Reading]) -> None:
        """The brakes act while held, and the others change over at each press."""
        pressed = {
            name
            for name, switch in profile.switches.items()
            if switch.key in keys or devices.get(switch.device, Reading()).is_down(switch.button)
        }
        self.struck = pressed - self._pressed
        self.touched |= self.struck
        for name, is_on in self.switches.items():
            self.switches[name] = (
                name in pressed if name in _WHILE_HELD else is_on != (name in self.struck)
            )
        self._pressed = pressed


def _push(axis: Axis, reading: Reading) -> int:
    if axis.buttons is None:
        return 0
    push = reading.is_down(axis.buttons + 1) - reading.is_down(axis.buttons)
    return -push if axis.invert else push


class Calibration:
    """Begin with the sticks at rest, and show it readings while they go to all their ends."""

    def __init__(self, at_rest: Reading, device: str = "") -> None:
        """`device` is as an `Axis` names it."""
        self._device = device
        self._rest = list(at_rest.axes)
        self._low, self._high = self._rest, self._rest

    def see(self, reading: Reading) -> None:
        if len(reading.axes) == len(self._rest):
            self._low = list(map(min, self._low, reading.axes))
            self._high = list(map(max, self._high, reading.axes))

    def apply(self, profile: Profile) -> list[str]:
        """Returns the axes that did not move both ways, which keep their old calibration."""
        unmoved = []
        for name, axis in profile.axes.items():
            if axis.device == self._device and axis.axis in range(len(self._rest)):
                low, centre, high = (v[axis.axis or 0] for v in (self._low, self._rest, self._high))
                if name == THROTTLE and not profile.sprung_throttle:
                    centre = (low + high) / 2
                if min(centre - low, high - centre) < _LEAST_TRAVEL:
                    unmoved.append(name)
                else:
                    axis.low, axis.centre, axis.high = low, centre, high
        return unmoved
