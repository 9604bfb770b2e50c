"""Judges a thruster craft on the plant's truth, and gives scenarios its signals."""

import math
from collections.abc import Callable, Sequence
from typing import cast

from groundstation.client.protocol.mission_item import MissionItem
from hil.airfield import Runway
from hil.judging.signals import Probe
from hil.plants.rigid_body import GRAVITY_MPS2
from hil.rig.aircraft import RiggedAircraft
from hil.timeline.actions import Action
from hil.vehicles.hovering.judge import HoverJudge
from hil.vehicles.thruster.plant import ThrusterCraft


class ThrusterJudge(HoverJudge):
    def __init__(self, plant: ThrusterCraft, pad: Runway, mission: Sequence[MissionItem]) -> None:
        super().__init__(plant, pad, mission)
        self.craft = plant
        self.note_spot()

    def note_spot(self) -> None:
        self.spot = self.place
        self._attitude, self._velocity = self.craft.body.attitude, self.craft.body.velocity

    def turned_deg(self) -> float:
        alike = sum(a * b for a, b in zip(self._attitude, self.craft.body.attitude, strict=True))
        return math.degrees(2 * math.acos(min(abs(alike), 1.0)))

    def velocity_change_mps(self) -> float:
        return math.dist(self._velocity, self.craft.body.velocity)

    def slide_mps(self) -> float:
        body = self.craft.body
        return math.hypot(*body.to_body(body.velocity)[1:])


def _judge_of(rigged: RiggedAircraft) -> ThrusterJudge:
    return cast(ThrusterJudge, rigged.judge)


def _judged(read: Callable[[ThrusterJudge], float], help: str) -> Probe:
    return Probe(lambda rigged: read(_judge_of(rigged)), help)


SIGNALS = {
    "turned_deg": _judged(
        ThrusterJudge.turned_deg, "From its attitude at the start or the latest `spot`."
    ),
    "velocity_change_mps": _judged(
        ThrusterJudge.velocity_change_mps, "From its velocity at the start or the latest `spot`."
    ),
    "slide_mps": _judged(ThrusterJudge.slide_mps, "Its speed across the line of its nose."),
    "tumble_dps": _judged(
        lambda judge: math.degrees(math.hypot(*judge.craft.body.rates)), "Its rate about any axis."
    ),
    "load_vertical_g": Probe(
        lambda rigged: -rigged.truth.accel_z / GRAVITY_MPS2,
        "Vertical load, positive into the seat.",
    ),
    "load_horizontal_g": Probe(
        lambda rigged: math.hypot(rigged.truth.accel_x, rigged.truth.accel_y) / GRAVITY_MPS2,
        "Load ahead, astern or sideways.",
    ),
    "gyro_momentum": _judged(lambda judge: judge.craft.gyros.fullness, "1 when they saturate."),
    "fuel_kg": _judged(lambda judge: judge.craft.fuel_kg, "What is left."),
}

ACTIONS = {
    "spot": Action(
        lambda rigged, _: _judge_of(rigged).note_spot(),
        "Measure from its present place, attitude and velocity.",
        asks=False,
    )
}
