"""A scenario's pilot, who has a view to turn as well as sticks to hold."""

import math

from groundstation.client.geo import wrap_deg
from hil.judging.signals import Probe
from hil.rig.aircraft import RiggedAircraft
from hil.scenario.scenario import Step
from hil.timeline import actions
from hil.timeline.actions import Action


class Pilot:
    """It acts before each tick. It looks in a fixed direction, or keeps its eye on a place."""

    def __init__(self, rigged: RiggedAircraft) -> None:
        self._rigged = rigged
        self._view_deg = math.degrees(rigged.truth.heading)
        self._target: tuple[float, float] | None = None
        self._has_sticks = False

    def __call__(self, t_s: float) -> None:
        if self._target:
            self.hold(aux1=self.view_deg / 180)

    @property
    def view_deg(self) -> float:
        """True, from -180 to 180."""
        if not self._target:
            return wrap_deg(self._view_deg)
        truth, pad = self._rigged.truth, self._rigged.plan.runway
        along_m, right_m = pad.locate(truth.lat_deg, truth.lon_deg)
        bearing = math.atan2(self._target[1] - right_m, self._target[0] - along_m)
        return wrap_deg(pad.heading_deg + math.degrees(bearing))

    def hold(self, **moved: float) -> None:
        """The throttle begins at its middle, which neither raises nor lowers anything."""
        if not self._has_sticks:
            moved.setdefault("throttle", 0.5)
        self._has_sticks = True
        self._rigged.sticks.hold(**moved)

    def look(self, view_deg: float, target: tuple[float, float] | None = None) -> None:
        self._view_deg, self._target = view_deg, target
        self.hold(aux1=self.view_deg / 180)


def pilot_of(rigged: RiggedAircraft) -> Pilot:
    for task in rigged.before_tick:
        if isinstance(task, Pilot):
            return task
    rigged.before_tick.append(pilot := Pilot(rigged))
    return pilot


def _aim(rigged: RiggedAircraft, step: Step) -> None:
    values = step.values or {}
    pilot_of(rigged).look(0.0, (values.get("along_m", 0.0), values.get("right_m", 0.0)))


def _off_view_deg(rigged: RiggedAircraft) -> float:
    return wrap_deg(math.degrees(rigged.truth.heading) - pilot_of(rigged).view_deg)


ACTIONS = {
    "sticks": actions.ACTIONS["sticks"]._replace(
        act=lambda rigged, step: pilot_of(rigged).hold(**step.values or {})
    ),
    "look": Action(
        lambda rigged, step: pilot_of(rigged).look(step.value or 0.0),
        "Turn the view to this true heading.",
        ("value",),
        asks=False,
    ),
    "aim": Action(
        _aim, "Keep the view on this place.", ("values",), ("along_m", "right_m"), asks=False
    ),
}

SIGNALS = {
    "off_view_deg": Probe(_off_view_deg, "Of the nose, to the right of the view or its target."),
}
