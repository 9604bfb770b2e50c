"""What the map, the profile and the table of the Plan page all show."""

from PySide6.QtCore import QObject, Signal

from groundstation.client.planning.checks import concerns
from groundstation.client.planning.draft import Draft
from groundstation.client.planning.flown_path import Point
from groundstation.client.planning.hazards import Concern, Known
from groundstation.client.planning.route import Stop, route
from groundstation.client.tracking.situation import situation
from groundstation.ui.session import Session
from groundstation.ui.vehicles.kind import kind_of


class PlanView(QObject):
    """The draft, what follows from it, and the selected row or shape of the fence."""

    changed = Signal()
    selected = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.draft = Draft(self.review)
        self.row = 0
        self.shape: int | None = None
        self.stops: list[Stop] = []
        self.concerns: list[Concern] = []
        self.doubtful: set[int] = set()
        self._checked_with = Known()

    def select(self, row: int) -> None:
        if (row, None) != (self.row, self.shape):
            self.row, self.shape = row, None
            self.selected.emit()

    def select_shape(self, index: int | None) -> None:
        if index != self.shape:
            self.shape = index
            self.selected.emit()

    def review(self) -> None:
        """The draft, the vehicle's limits or the units have changed."""
        items = self.draft.items
        self.row = min(self.row, len(items) - 1)
        if self.shape is not None and self.shape >= len(self.draft.fence.shapes):
            self.shape = None
        self.stops = route(items)
        vehicle = self.session.vehicle
        kind = kind_of(vehicle)
        if kind.name:
            self.draft.first_height_m = kind.scales.waypoint_m
        self._checked_with = self._known()
        self.concerns = concerns(items, vehicle.params, self._in_units, self._checked_with)
        self.doubtful = {concern.row for concern in self.concerns}
        self.changed.emit()

    def has_moved_on(self) -> bool:
        """Whether the vehicle's home or its world has changed since the plan was checked."""
        return self._known()._replace(start=None) != self._checked_with._replace(start=None)

    def _known(self) -> Known:
        vehicle, station = self.session.vehicle, self.session.station
        now = situation(vehicle)
        is_aloft = vehicle.armed and now.is_placed and now.height_m > 1
        return Known(
            home=vehicle.home,
            start=Point(now.lat_deg, now.lon_deg, now.height_m) if is_aloft else None,
            commands=vehicle.description.mission_commands,
            obstacles=station.obstacles,
            is_flat=bool(vehicle.home and station.rig),
            fence=self.draft.fence,
        )

    def _in_units(self, value: float, unit: str) -> str:
        units = self.session.units
        if unit == "m/s":
            return units.speed.text(value)
        return units.length._replace(decimals=0).text(value)
