"""What the window shows of a thruster craft."""

from typing import ClassVar

from groundstation.client.protocol.thrusters import SWITCHES, layout
from groundstation.client.tracking.vehicle import Vehicle
from groundstation.client.units import Unit
from groundstation.ui.models import Model
from groundstation.ui.scene.chase import ChaseView
from groundstation.ui.section import Section
from groundstation.ui.traits import Scales
from groundstation.ui.vehicles.kind import Chart, Kind
from groundstation.ui.vehicles.thruster.controls import ThrusterControls
from groundstation.ui.vehicles.thruster.craft import CraftView
from groundstation.ui.vehicles.thruster.model import craft_model


class Aids(Section):
    title = "Flight control"
    captions: ClassVar = {
        "SPEED_LIMIT": "Speed limit",
        "STIFFNESS": "Stiffness",
        "G_VERTICAL": "Vertical load",
        "G_HORIZONTAL": "Horizontal load",
    }

    def build(self) -> None:
        tip = "Manual mode, armed and with the sticks on. Then click the view, to turn by mouse"
        self.start = self.order_by_hand("Fly by hand", tip)
        self.switches = {name: self.switch(name, caption) for name, caption in SWITCHES.items()}
        buttons = [self.start, *self.switches.values()]
        for first in range(0, len(buttons), 2):
            self.add_buttons(*buttons[first : first + 2])
        self.add_choices("G_LIMIT_BY", ("G limits the speed", "G limits the turn"))


class ThrusterKind(Kind):
    scales = Scales(speed_mps=40, height_m=120, map_m=150, waypoint_m=100)
    scheme = ThrusterControls
    sections = (Aids,)
    views = (CraftView, ChaseView)
    starts_wide = True
    charts = (
        Chart(
            "Load, g",
            Unit("g", step=0.5),
            {"LOAD_VERTICAL": "vertical", "LOAD_HORIZONTAL": "horizontal"},
        ),
        Chart("Off frame, °", Unit("°"), {"FRAME_ERROR": ""}),
    )
    plotted = (charts[0].name, charts[1].name)

    def model(self, vehicle: Vehicle) -> Model:
        return craft_model(tuple(layout(vehicle.params)))
