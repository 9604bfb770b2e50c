"""What a scenario can read of a plane."""

import math
from typing import cast

from hil.judging.signals import Probe
from hil.plants.battery import Battery
from hil.plants.fixed_wing import FixedWing
from hil.rig.aircraft import RiggedAircraft
from hil.vehicles.plane.ground_judge import GroundJudge

FAR_M = 100_000.0
"""The gap when there is no other plane."""


def _gap_m(rigged: RiggedAircraft) -> float:
    judge = rigged.judge
    return min(judge.gap_m if isinstance(judge, GroundJudge) else math.inf, FAR_M)


def _battery(rigged: RiggedAircraft) -> Battery | None:
    return cast(FixedWing, rigged.plant).battery


AIRFIELD_SIGNALS = {
    "gap_m": Probe(_gap_m, "On an airfield: to the nearest other plane, each taken as a sphere."),
    "fleet_gap_m": Probe(
        lambda rigged: min(map(_gap_m, rigged.fleet)),
        "On an airfield: between the nearest two of all planes.",
    ),
}
SIGNALS = AIRFIELD_SIGNALS | {
    "battery_volts": Probe(
        lambda rigged: getattr(_battery(rigged), "volts", 0.0), "Under its load; 0 with none."
    ),
    "battery_charge": Probe(
        lambda rigged: getattr(_battery(rigged), "charge", 1.0), "1 full, 0 empty."
    ),
}
