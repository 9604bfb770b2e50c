"""What the window asks of a kind of vehicle, and how it finds the kind of the one in view."""

import functools
import importlib
import pkgutil
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from groundstation.client.mission import MissionItem
from groundstation.client.scheme import Scheme
from groundstation.client.situation import Runway
from groundstation.client.units import METRIC
from groundstation.client.vehicle import Vehicle
from groundstation.ui import vehicles
from groundstation.ui.fly.models import ANY_OTHER, MODELS, Model

if TYPE_CHECKING:  # they all ask for a vehicle's kind
    from groundstation.ui.fly.plot import Chart
    from groundstation.ui.fly.sections import Section
    from groundstation.ui.fly.view import View
    from groundstation.ui.page import Page


class Scales(NamedTuple):
    """What the instruments and the map show of a vehicle's world, and how much of it at once."""

    through_air: bool = False
    """The tapes show airspeed and altitude. Otherwise, ground speed and height above home."""
    speed_mps: float = 16.0
    height_m: float = 24.0
    map_m: float = 30.0
    waypoint_m: float = 10.0
    """The height of the first waypoint that is added to a plan."""


class Kind:
    """As it stands, this serves a vehicle that has no folder here."""

    mav_types: tuple[int, ...] = ()
    """The heartbeat's types that stand for it, if a vehicle has no description to name it."""
    shape: Model | None = None
    scales = Scales()
    units = METRIC
    """Until the user has chosen some."""
    scheme: type[Scheme] = Scheme
    sections: Sequence[type["Section"]] = ()
    """The tabs of the autopilot panel."""
    views: Sequence[type["View"]] = ()
    """The first is shown at first. With none, it has the chase view."""
    starts_wide = False
    """Its view starts in place of the instruments."""
    charts: Sequence["Chart"] = ()
    """For the Fly page's plots, besides its loops."""
    plotted: tuple[str, str] = ("pitch", "altitude")
    """The loops or charts that those plots show at first."""
    pages: Sequence[type["Page"]] = ()
    """Pages that are there only while such a vehicle is in view."""

    def __init__(self, name: str = "") -> None:
        self.name = name

    def model(self, vehicle: Vehicle) -> Model:
        beat = vehicle.latest("HEARTBEAT")
        return MODELS.get(beat.type if beat else -1) or self.shape or ANY_OTHER

    def runways(self, mission: Sequence[MissionItem]) -> list[Runway]:
        """Those that the mission implies."""
        return []

    def label(self, vehicle: Vehicle) -> tuple[str, bool]:
        """What it is doing, in few letters for a map, and whether that wants attention."""
        return vehicle.phase or vehicle.mode_name, False

    def checked(self, params: Mapping[str, float]) -> tuple[bool, str]:
        """Whether a plan has been checked in full, and what to say if it raised no concern."""
        if self.name:
            return True, "Every item can be flown."
        return False, "Legs and turns are checked once a plane has given its limits."


_ANY_OTHER = Kind()


@functools.cache
def kinds() -> dict[str, Kind]:
    """By the name of the folder, which is the name that a vehicle's description gives."""
    names = (found.name for found in pkgutil.iter_modules(vehicles.__path__) if found.ispkg)
    return {
        name: importlib.import_module(f"{vehicles.__name__}.{name}.kind").Kind(name)
        for name in names
    }


def kind_of(vehicle: Vehicle) -> Kind:
    if kind := kinds().get(vehicle.description.vehicle):
        return kind
    beat = vehicle.latest("HEARTBEAT")
    alike = (kind for kind in kinds().values() if beat and beat.type in kind.mav_types)
    return next(alike, _ANY_OTHER)
