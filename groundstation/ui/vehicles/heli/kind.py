"""What the window shows of a helicopter."""

from typing import ClassVar

from groundstation.client.protocol.framing import mavlink
from groundstation.client.units import Unit
from groundstation.ui.section import Section
from groundstation.ui.traits import Scales
from groundstation.ui.vehicles.heli.controls import HeliControls
from groundstation.ui.vehicles.heli.model import HELICOPTER
from groundstation.ui.vehicles.heli.views import Behind, Cockpit
from groundstation.ui.vehicles.hovering import Hover, Limits
from groundstation.ui.vehicles.kind import Chart, Kind

_PRESETS = ("Beginner", "Intermediate", "Expert", "Custom")
_FORCES = {"FORCE_FWD": "ahead", "FORCE_RIGHT": "right", "FORCE_UP": "up"}
_TORQUES = {"TORQUE_ROLL": "roll", "TORQUE_PITCH": "pitch", "TORQUE_YAW": "yaw"}


class ByHand(Section):
    title, mode, phases = "By hand", "manual", ("hand",)
    captions: ClassVar = {
        "ROTOR_DECAY": "Rotor's decay",
        "STICK_TORQUE": "Stick's torque",
        "UPRIGHT_STIFF": "Upright: stiffness",
        "UPRIGHT_DAMP": "Upright: damping",
        "VIEW_RATE": "Fastest turn",
        "ROTOR_RISE": "Rotor's rise",
    }

    def build(self) -> None:
        tip = "Manual mode, armed and with the sticks on. Then click the view, to steer by mouse"
        self.start = self.order_by_hand("Fly by keyboard and mouse", tip)
        self.add_buttons(self.start)
        self.presets = self.add_choices("PRESET", _PRESETS)

    def show_params(self) -> None:
        """All but the first count only for the custom preset."""
        super().show_params()
        for stepper in list(self.steppers.values())[1:]:
            stepper.setEnabled(self.presets[-1].isChecked())


class HeliKind(Kind):
    mav_types = (mavlink.MAV_TYPE_HELICOPTER,)
    shape = HELICOPTER
    scales = Scales(speed_mps=24, height_m=60, map_m=80, waypoint_m=30)
    scheme = HeliControls
    sections = (ByHand, Hover, Limits)
    views = (Behind, Cockpit)
    starts_wide = True
    charts = (
        Chart("Forces, g", Unit("g", step=0.5), _FORCES),
        Chart("Torques, %", Unit("%", step=10), _TORQUES),
    )
    plotted = (charts[0].name, charts[1].name)
