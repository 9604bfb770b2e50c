"""Profiles: which key, mouse movement, joystick axis or button moves what, and their files."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from groundstation.client.files.text import explaining, read_text, write_text
from groundstation.errors import InputError

MouseWay = Literal["", "right", "left", "up", "down"]

ARM, DISARM = "arm", "disarm"
MODE = "mode "
"""With a mode's name after it."""
FORMAT = 3

_NAME = re.compile(r"\w[\w \-()]{0,39}")


def clamp(value: float, low: float = -1.0, high: float = 1.0) -> float:
    return max(low, min(high, value))


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Axis(_Strict):
    """Keys go by Qt's names. `low`, `centre` and `high` are the joystick's calibration."""

    less_key: str = ""
    more_key: str = ""
    mouse: MouseWay = ""
    """The way of the captured mouse that counts as more."""
    device: str = ""
    """A joystick's name, or empty for the profile's own."""
    axis: int | None = Field(default=None, ge=0)
    buttons: int | None = Field(default=None, ge=0)
    """This button is less, and the next one more."""
    invert: bool = False
    dead_zone: float = Field(default=0.05, ge=0, le=0.5)
    expo: float = Field(default=0.3, ge=0, le=1)
    low: float = -1.0
    centre: float = 0.0
    high: float = 1.0

    def travel(self, raw: float) -> float:
        """A joystick's reading as -1 to 1."""
        reach = self.high - self.centre if raw > self.centre else self.centre - self.low
        share = clamp((raw - self.centre) / reach) if reach > 0 else 0.0
        return -share if self.invert else share

    def shape(self, share: float) -> float:
        """Nothing inside the dead zone, gentle beside it, and still full at the end."""
        size = max(abs(share) - self.dead_zone, 0.0) / (1 - self.dead_zone)
        size += self.expo * (size**3 - size)
        return size if share >= 0 else -size


class Switch(_Strict):
    key: str = ""
    device: str = ""
    button: int | None = Field(default=None, ge=0)


class Button(_Strict):
    device: str = ""
    button: int = Field(ge=0)


Order = Annotated[str, Field(pattern=rf"^({ARM}|{DISARM}|{MODE}.{{1,40}})$")]

# The joystick's numbers are those of most gamepads on Linux: the right stick steers.
_AXES = {
    "roll": Axis(less_key="Left", more_key="Right", axis=3),
    "pitch": Axis(less_key="Up", more_key="Down", axis=4),
    "yaw": Axis(less_key="A", more_key="D", axis=0),
    "throttle": Axis(less_key="S", more_key="W", axis=1, invert=True, dead_zone=0.15),
}
_SWITCHES = {
    "brakes": Switch(key="B", button=0),
    "flaps": Switch(key="F", button=1),
    "gear up": Switch(key="G", button=2),
}


class Profile(_Strict):
    """With no arguments, a plane's."""

    format: Annotated[Literal[2, 3], AfterValidator(lambda _: FORMAT)] = 3
    vehicle: str = "plane"
    joystick: str = ""
    """Its name, or empty for the keyboard and mouse alone."""
    sprung_throttle: bool = True
    """The throttle's stick returns to its centre, as on a gamepad, and so moves the lever."""
    mouse_speed: float = Field(default=1.0, ge=0.1, le=10)
    axes: dict[str, Axis] = _AXES
    switches: dict[str, Switch] = _SWITCHES
    orders: dict[Order, Button] = {}
    """New in format 3."""

    @property
    def devices(self) -> list[str]:
        """The names of all its joysticks, its own first."""
        bindings: list[Axis | Switch | Button] = [
            *self.axes.values(),
            *self.switches.values(),
            *self.orders.values(),
        ]
        names = (self.joystick, *(binding.device for binding in bindings))
        return list(dict.fromkeys(filter(None, names)))

    @property
    def keys(self) -> set[str]:
        keys = {key for axis in self.axes.values() for key in (axis.less_key, axis.more_key)}
        return (keys | {switch.key for switch in self.switches.values()}) - {""}

    @property
    def key_reminder(self) -> str:
        pairs = ((name, f"{a.less_key} {a.more_key}".strip()) for name, a in self.axes.items())
        return "    ".join(f"{name}: {keys}" for name, keys in pairs if keys)

    def misfit(self, axes: dict[str, Axis], switches: dict[str, Switch]) -> str:
        """Why it cannot stand in for these bindings, or empty."""
        for what, own, wanted in (("axes", self.axes, axes), ("switches", self.switches, switches)):
            if set(own) != set(wanted):
                return f"{what}: expected {_listed(wanted)}, not {_listed(own)}"
        return ""


def _listed(names: dict[str, Axis] | dict[str, Switch]) -> str:
    return ", ".join(names)[:200] or "none"


def read_profile(path: Path, like: Profile | None = None) -> Profile:
    """It must have the axes and switches of `like`."""
    try:
        profile = Profile.model_validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{part}: " for part in first["loc"])
        raise InputError(f"{path}: {where}{first['msg'].removeprefix('Value error, ')}") from None
    if like and (misfit := profile.misfit(like.axes, like.switches)):
        raise InputError(f"{path} is not a profile for a {like.vehicle}: {misfit}")
    return profile


def save_profile(folder: Path, name: str, profile: Profile) -> None:
    if not _NAME.fullmatch(name):
        raise InputError("A profile's name is 1 to 40 letters, digits, spaces, hyphens or brackets")
    with explaining("create", folder):
        folder.mkdir(parents=True, exist_ok=True)
    write_text(folder / f"{name}.json", profile.model_dump_json(indent=2) + "\n")
