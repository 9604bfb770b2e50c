"""What a step of a timeline can do, with any vehicle."""

from collections.abc import Callable
from typing import NamedTuple

from groundstation.client.commanding.requests import Request
from groundstation.client.files.datafile import unknown
from hil.rig.aircraft import RiggedAircraft
from hil.rig.sticks import STICKS
from hil.scenario.scenario import Step
from hil.timeline.hand_back import throw_about
from hil.units import KNOT_MPS


class Action(NamedTuple):
    act: Callable[[RiggedAircraft, Step], Request | None]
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


def _own(act: Callable[[RiggedAircraft, Step], None], help: str, *needs: str) -> Action:
    return Action(act, help, needs, asks=False)


ACTIONS = {
    "wait": _own(lambda rigged, _: None, "Nothing."),
    "end": _own(
        lambda rigged, _: setattr(rigged, "has_ended", True), "Its part ends as `completed`."
    ),
    "arm": Action(lambda rigged, _: rigged.vehicle.arm(), "Arm, once the vehicle is ready."),
    "disarm": Action(lambda rigged, _: rigged.vehicle.disarm(), "Disarm."),
    "mode": Action(
        lambda rigged, step: rigged.vehicle.set_mode(step.name or ""), "Change mode.", ("name",)
    ),
    "speed_kt": Action(
        lambda rigged, step: rigged.vehicle.set_speed((step.value or 0.0) * KNOT_MPS),
        "Hold this speed.",
        ("value",),
    ),
    "heading_deg": Action(
        lambda rigged, step: rigged.vehicle.set_heading(step.value or 0.0),
        "Hold this heading.",
        ("value",),
    ),
    "set": Action(
        lambda rigged, step: rigged.vehicle.set_param(step.name or "", step.value or 0.0),
        "Set a parameter.",
        ("name", "value"),
    ),
    "sticks": Action(
        lambda rigged, step: rigged.sticks.hold(**step.values or {}),
        "Move these sticks, and hold all of them where they are.",
        ("values",),
        STICKS,
        asks=False,
    ),
    "throw_about": _own(
        throw_about, "Fly by hand on random sticks for up to 4 s, then choose a holding mode."
    ),
    "weather": _own(
        lambda rigged, step: setattr(rigged.world, "weather", step.weather),
        "Change the weather.",
        "weather",
    ),
    "fail": _own(lambda rigged, step: rigged.fail(step.name or ""), "As `--fail` does.", "name"),
    "repair": _own(lambda rigged, step: rigged.repair(step.name or ""), "Undo a `fail`.", "name"),
}
