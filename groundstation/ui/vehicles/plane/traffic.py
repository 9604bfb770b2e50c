"""The Traffic page: every aircraft on the airfield and around it, and clearances for one."""

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QAbstractItemView

from groundstation.client.airfield.route_choice import RouteChoice, spot_name
from groundstation.client.tracking.situation import situation
from groundstation.ui import theme
from groundstation.ui.page import Page
from groundstation.ui.session import Session
from groundstation.ui.tables import TextTable, table_view
from groundstation.ui.vehicle_lists import Messages
from groundstation.ui.vehicles.plane.clearances import Clearances
from groundstation.ui.vehicles.plane.traffic_map import TrafficMap
from groundstation.ui.widgets import Card, Label, row

_FRAMES_A_LISTING = 8


class Strips(TextTable):
    """A line for each aircraft, as a controller's flight strips."""

    columns = ("No.", "Phase", "Speed", "Height")
    figures = ("No.", "Speed", "Height")

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.systems: list[int] = []
        self._lines: list[tuple[dict[str, str], str]] = []

    def review(self) -> None:
        station, units, lines = self.session.station, self.session.units, []
        self.systems = sorted(station.vehicles)
        for vehicle in map(station.vehicles.__getitem__, self.systems):
            now, (_, is_urgent) = situation(vehicle), self.session.traits_of(vehicle).label(vehicle)
            heard = station.hears(vehicle)
            doing = (vehicle.phase or vehicle.mode_name) if heard else "link lost"
            height_m = now.readouts.get("HEIGHT", now.height_m)
            figures = (units.speed.text(now.ground_speed_mps), units.length.text(height_m))
            texts = dict(zip(self.columns, (str(vehicle.system_id), doing, *figures), strict=True))
            colour = theme.TEXT if vehicle.armed else theme.MUTED
            lines.append((texts, theme.BAD if is_urgent or not heard else colour))
        if lines != self._lines:
            self._lines = lines
            self.renew(len(lines))

    def text(self, row: int, column: str) -> str:
        return self._lines[row][0][column]

    def colour(self, row: int, column: str) -> str:
        return self._lines[row][1]

    def tip(self, row: int) -> str:
        return "Click to select it. The speed is over the ground, and the height above it"


class TrafficPage(Page):
    title = "Traffic"
    tip = "The airfield, every aircraft, and clearances for the selected one"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.choice = RouteChoice()
        self.map, self.strips = TrafficMap(session, self.choice), Strips(session)
        self.table = table_view(self.strips, (36, 112, 78, 66))
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.clicked.connect(self._select)
        self.route, self.refusal = Label(wrap=True), Label("", "caution", wrap=True)
        self.messages, self.clearances = Messages(session), Clearances(session)
        self._frames = 0
        aircraft = Card("Aircraft").add(self.table)
        self._card = Card("Clearances")
        self._card.add(self.route, self.clearances, self.refusal, grows=self.clearances)
        side = self.splitter("side", {self._card: 330, self.messages: 350}, vertical=True)
        side.setMinimumWidth(310)
        whole = self.splitter("whole", {aircraft: 322, self.map: 700, side: 326})
        for index in (0, 2):
            whole.setStretchFactor(index, 0)
        self.setLayout(row(whole))
        session.vehicle_changed.connect(self._turn_to_vehicle)

    def refresh(self) -> None:
        vehicle = self.session.vehicle
        self.map.now = situation(vehicle)
        self.map.refresh()
        self.clearances.refresh(self.map.now)
        self.messages.refresh()
        self.route.say(*self._about_the_route())
        if self._frames % _FRAMES_A_LISTING == 0:
            self.strips.review()
            if vehicle.system_id in self.strips.systems:
                self.table.selectRow(self.strips.systems.index(vehicle.system_id))
        self._frames += 1

    def _about_the_route(self) -> tuple[str, str]:
        choice = self.choice
        if not self.session.station.airfield:
            return "No airfield is known, so there are no taxi routes.", "muted"
        if choice.problem:
            return choice.problem[:1].upper() + choice.problem[1:], "caution"
        if choice.goal is not None:
            start = "" if choice.start is None else f" from {spot_name(choice.start)}"
            length = self.session.units.distance(choice.length_m)
            return f"The route{start} to {spot_name(choice.goal)} is {length} long.", ""
        if choice.between_places:
            return f"Click where the route {'ends' if choice.start else 'begins'}.", "muted"
        return "Click a stand, a hold or any taxiway for a route.", "muted"

    def _select(self, cell: QModelIndex) -> None:
        self.session.select(self.strips.systems[cell.row()])

    def _turn_to_vehicle(self) -> None:
        vehicle, old = self.session.vehicle, self.clearances
        self.clearances = Clearances(self.session)
        self.clearances.choice = self.choice
        self.clearances.answered.connect(self.refusal.setText)
        self._card.body.replaceWidget(old, self.clearances)
        old.setParent(None)
        self._card.heading.setText(f"CLEARANCES FOR {vehicle.system_id or 'NO ONE'}")
        self.refusal.clear()
        self._frames = 0
        if not self.choice.between_places:
            self.choice.clear()
