"""The thruster craft's six axes, and the keys that switch its aids."""

from typing import ClassVar

from groundstation.client.input.profiles import Axis, Profile, Switch
from groundstation.client.input.scheme import Pad, Scheme
from groundstation.client.protocol.thrusters import SWITCHES

_PARAMS = {caption.lower(): name for name, caption in SWITCHES.items()}


class ThrusterControls(Scheme):
    ways: ClassVar = {
        "ahead": ("Backwards", "Forwards"),
        "right": ("Slide left", "Slide right"),
        "up": ("Slide down", "Slide up"),
        "roll": ("Roll left", "Roll right"),
        "pitch": ("Nose down", "Nose up"),
        "yaw": ("Yaw left", "Yaw right"),
    }
    pads = (Pad("right", "ahead"), Pad("roll", "up"), Pad("yaw", "pitch"))
    shows_switches = False
    advice = (
        "In Manual, click the view on the Fly page to turn with the mouse; Esc frees it. "
        "Each axis may be on another joystick, or on a pair of buttons."
    )

    @staticmethod
    def defaults() -> Profile:
        axes = {
            "ahead": Axis(less_key="S", more_key="W", axis=1, invert=True),
            "right": Axis(less_key="A", more_key="D", axis=0),
            "up": Axis(less_key="C", more_key="Space", buttons=0),
            "roll": Axis(less_key="Q", more_key="E", buttons=4),
            "pitch": Axis(less_key="Down", more_key="Up", mouse="up", axis=4, invert=True),
            "yaw": Axis(less_key="Left", more_key="Right", mouse="right", axis=3),
        }
        switches = {name: Switch(key=str(number)) for number, name in enumerate(_PARAMS, 1)}
        return Profile(vehicle="thruster", axes=axes, switches=switches)

    def follow(self) -> None:
        """Every axis springs back, so there is nothing to take over."""

    def send(self, dt: float) -> None:
        at, vehicle = self.sticks.position, self.vehicle
        sliding = (at["ahead"], at["right"], at["up"])
        vehicle.move_sticks(at["roll"], at["pitch"], at["yaw"], 0, aux=sliding)
        for name in map(_PARAMS.__getitem__, self.sticks.struck):
            vehicle.set_param(name, float(not vehicle.params.get(name)))
