"""What a scenario can read of a plane on an airfield."""

import math

from hil.judging.signals import Probe
from hil.rig.aircraft import RiggedAircraft
from hil.vehicles.plane.ground_judge import GroundJudge

FAR_M = 100_000.0
"""The gap when there is no other plane."""


def _gap_m(rigged: RiggedAircraft) -> float:
    judge = rigged.judge
    return min(judge.gap_m if isinstance(judge, GroundJudge) else math.inf, FAR_M)


SIGNALS = {
    "gap_m": Probe(_gap_m, "On an airfield: to the nearest other plane, each taken as a sphere."),
    "fleet_gap_m": Probe(
        lambda rigged: min(map(_gap_m, rigged.fleet)),
        "On an airfield: between the nearest two of all planes.",
    ),
}
