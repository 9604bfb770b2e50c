"""What the maps, the views and the sticks need to know of a kind of vehicle."""

from collections.abc import Sequence
from typing import NamedTuple

from groundstation.client.input.scheme import Scheme
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.protocol.runway import Runway
from groundstation.client.tracking.vehicle import Vehicle
from groundstation.client.units import METRIC
from groundstation.ui.models import ANY_OTHER, Model


class Scales(NamedTuple):
    """What the instruments and the map show of a vehicle's world, and how much of it at once."""

    through_air: bool = False
    """The left tape shows airspeed, and otherwise ground speed."""
    speed_mps: float = 16.0
    height_m: float = 24.0
    map_m: float = 30.0
    waypoint_m: float = 10.0
    """The height of the first waypoint that is added to a plan."""


class VehicleTraits:
    """`vehicles.kind.Kind` adds the widgets, which are built on those that read this."""

    shape: Model | None = None
    scales = Scales()
    units = METRIC
    """Until the user has chosen some."""
    scheme: type[Scheme] = Scheme

    def model(self, vehicle: Vehicle) -> Model:
        return self.shape or ANY_OTHER

    def runways(self, mission: Sequence[MissionItem]) -> list[Runway]:
        """Those that the mission implies."""
        return []

    def is_paved(self, vehicle: Vehicle) -> bool:
        """Whether it lands on a runway, or else on a field."""
        return True

    def label(self, vehicle: Vehicle) -> tuple[str, bool]:
        """What it is doing, in few letters for a map, and whether that wants attention."""
        return vehicle.phase or vehicle.mode_name, False
