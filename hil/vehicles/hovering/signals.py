"""What a scenario can read of a hovering vehicle, and do with it, beside the common things."""

import math
from collections.abc import Callable
from typing import cast

from hil.judging.signals import Probe
from hil.rig.aircraft import RiggedAircraft
from hil.scenario.scenario import Step
from hil.timeline.actions import Action
from hil.vehicles.hovering.judge import HoverJudge


def judge_of(rigged: RiggedAircraft) -> HoverJudge:
    return cast(HoverJudge, rigged.judge)


def _judged(read: Callable[[HoverJudge], float], help: str) -> Probe:
    return Probe(lambda rigged: read(judge_of(rigged)), help)


def _note_spot(rigged: RiggedAircraft, _: Step) -> None:
    judge = judge_of(rigged)
    judge.spot = judge.place


SIGNALS = {
    "from_spot_m": _judged(
        lambda judge: math.dist(judge.place, judge.spot),
        "From its start or the latest `spot`, height included.",
    ),
    "from_mark_m": _judged(
        lambda judge: math.dist(judge.place[:2], judge.mark),
        "Over the ground, from where the mission lands, or else from the start.",
    ),
    "off_route_m": _judged(
        HoverJudge.off_route_m, "From the mission's nearest leg, height included."
    ),
    "waypoint_miss_m": _judged(
        lambda judge: judge.route.worst_miss_m,
        "Its nearest approach so far to the waypoint that it has missed by most.",
    ),
    "wall_hits": _judged(lambda judge: judge.wall_hits, "How often it has touched a wall."),
    "rolled_deg": _judged(lambda judge: judge.rolled_deg, "The roll rate's sum since the start."),
    "pitched_deg": _judged(
        lambda judge: judge.pitched_deg, "The pitch rate's sum since the start."
    ),
}

ACTIONS = {"spot": Action(_note_spot, "Measure `from_spot_m` from where it is now.", asks=False)}
