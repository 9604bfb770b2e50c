"""What a step of a timeline can do, with any vehicle."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from groundstation.client.requests import Request
from hil.datafile import unknown
from hil.scenario import Step
from hil.units import KNOT_MPS

if TYPE_CHECKING:
    from hil.member import Member

STICKS = ("roll", "pitch", "yaw", "throttle", "buttons", "aux1", "aux2", "aux3", "aux4")


class Action(NamedTuple):
    act: Callable[["Member", Step], Request | None]
    """The next step waits for the answer to a request that it returns."""
    help: str
    needs: tuple[str, ...] = ()
    """Of `name`, `value`, `values` and `weather`."""
    values: tuple[str, ...] = ()
    """The keys that `values` may have."""
    asks: bool = True
    """False if the vehicle has no say in it."""

    def check(self, step: Step) -> None:
        for key in ("name", "value", "values", "weather"):
            if (key in self.needs) != (getattr(step, key) is not None):
                verb = "needs" if key in self.needs else "takes no"
                raise ValueError(f"{step.do!r} {verb} {key!r}")
        for key in step.values or ():
            if key not in self.values:
                raise ValueError(unknown("value", key, self.values))
        if step.refused and not self.asks:
            raise ValueError(f"{step.do!r} asks nothing of the vehicle, so it cannot be refused")


def _own(act: Callable[["Member", Step], None], help: str, *needs: str) -> Action:
    return Action(act, help, needs, asks=False)


ACTIONS = {
    "wait": _own(lambda member, _: None, "Nothing."),
    "end": _own(lambda member, _: member.script.end(), "Its part ends as `completed`."),
    "arm": Action(lambda member, _: member.vehicle.arm(), "Arm, once the vehicle is ready."),
    "disarm": Action(lambda member, _: member.vehicle.disarm(), "Disarm."),
    "mode": Action(
        lambda member, step: member.vehicle.set_mode(step.name or ""), "Change mode.", ("name",)
    ),
    "speed_kt": Action(
        lambda member, step: member.vehicle.set_speed((step.value or 0.0) * KNOT_MPS),
        "Hold this speed.",
        ("value",),
    ),
    "heading_deg": Action(
        lambda member, step: member.vehicle.set_heading(step.value or 0.0),
        "Hold this heading.",
        ("value",),
    ),
    "set": Action(
        lambda member, step: member.vehicle.set_param(step.name or "", step.value or 0.0),
        "Set a parameter.",
        ("name", "value"),
    ),
    "sticks": Action(
        lambda member, step: member.script.hold_sticks(**step.values or {}),
        "Move these sticks, and hold all of them where they are.",
        ("values",),
        STICKS,
        asks=False,
    ),
    "weather": _own(
        lambda member, step: setattr(member.world, "weather", step.weather),
        "Change the weather.",
        "weather",
    ),
    "fail": _own(lambda member, step: member.fail(step.name or ""), "As `--fail` does.", "name"),
    "repair": _own(lambda member, step: member.repair(step.name or ""), "Undo that.", "name"),
}
