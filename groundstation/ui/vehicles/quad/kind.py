"""What the window shows of a quadcopter."""

from typing import ClassVar

from groundstation.client.protocol.framing import mavlink
from groundstation.ui.scene.chase import ChaseView
from groundstation.ui.section import Section
from groundstation.ui.vehicles.hovering import Hover, Limits
from groundstation.ui.vehicles.kind import Kind
from groundstation.ui.vehicles.quad.controls import QuadControls
from groundstation.ui.vehicles.quad.first_person import FirstPerson
from groundstation.ui.vehicles.quad.model import QUAD


class Acro(Section):
    title, mode, prefixes = "Acro", "acro", ("ACRO_",)
    captions: ClassVar = {
        "ACRO_RATE": "Roll and pitch rate",
        "ACRO_YAW_RATE": "Yaw rate",
        "ACRO_EXPO": "Expo",
    }


class Filters(Section):
    title, mode, prefixes = "Filters", "acro", ("GYRO_", "DTERM_", "NOTCH_")
    captions: ClassVar = {
        "GYRO_LPF": "Gyro low-pass",
        "DTERM_LPF": "D-term low-pass",
        "NOTCH_Q": "Notch sharpness",
        "NOTCH_MIN": "Lowest notch",
    }


class QuadKind(Kind):
    mav_types = (mavlink.MAV_TYPE_QUADROTOR,)
    shape = QUAD
    scheme = QuadControls
    sections = (Hover, Limits, Acro, Filters)
    views = (FirstPerson, ChaseView)
    plotted = ("VEL_FWD", "CLIMB")
