"""What a right-click on a map offers for the simulated airfield."""

import math

from PySide6.QtWidgets import QMenu

from groundstation.client.geo import offset_m
from groundstation.ui.launcher import Launcher
from groundstation.ui.session import Session


def add_field_actions(menu: QMenu, session: Session, place: tuple[float, float]) -> None:
    launcher = Launcher.of(session)
    if launcher.why_not or launcher.is_starting or session.replay:
        return
    _, _, elevation, heading = [*launcher.setup.home.split(","), "", "", ""][:4]

    def move(lat_deg: float, lon_deg: float, heading: str) -> None:
        launcher.change(home=f"{lat_deg:.6f},{lon_deg:.6f},{elevation},{heading}".rstrip(","))
        launcher.start()

    menu.addSeparator()
    text = "Restart with the field here" if launcher.is_on_link else "Start a simulator here"
    menu.addAction(text).triggered.connect(lambda: move(*place, heading))
    if launcher.is_on_link and (runway := session.station.runway):
        north, east = offset_m(runway.lat_deg, runway.lon_deg, *place)
        towards = f"{math.degrees(math.atan2(east, north)) % 360:.0f}"
        action = menu.addAction(f"Restart with the runway pointing here, {towards}°")
        action.triggered.connect(lambda: move(runway.lat_deg, runway.lon_deg, towards))
