"""A flight with `--wiring`: what it may be combined with, and its board among the chips' models."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from boards.launch import check_wired_target, open_wired
from boards.wiring import Wiring
from groundstation.errors import InputError
from hil.chips.harness import Harness, check_models
from hil.plants.plant import Plant
from hil.rig.wired import WiredRig
from hil.rig.world import World
from hil.scenario.fitting import Without
from hil.scenario.plan import AircraftPlan
from hil.sensors.suite import Suite
from hil.wiring.file import WiringFile
from hil.wiring.load import load_wiring


class Wired(NamedTuple):
    file: WiringFile
    wiring: Wiring

    @property
    def lacks(self) -> Without:
        lacks: Without = ["rangefinder", "wow"]
        if not self.file.pitot:
            lacks.append("pitot")
        if not self.file.compass:
            lacks.append("mag")
        return lacks


def plan_wiring(plan: AircraftPlan, vehicle: str) -> Wired | None:
    options = plan.options
    if options.wiring is None:
        if options.radio:
            raise InputError("--radio needs a --wiring that has a telemetry radio")
        return None
    wired = Wired(*load_wiring(options.wiring, vehicle))
    check_models(wired.file)
    if options.radio and not wired.file.telemetry:
        raise InputError(f"--radio: the wiring {wired.wiring.name} has no [telemetry] table")
    check_wired_target(options.target, wired.wiring)
    clashes = {
        "--sensors ideal": plan.is_ideal,
        "--clock free": options.clock == "free",
        "--serial-loss": options.serial_loss,
        "a scenario with stale outputs": plan.part.stale,
        "a scenario with several aircraft": plan.scenario.others,
    }
    for clash in (name for name, is_given in clashes.items() if is_given):
        raise InputError(f"--wiring does not go with {clash}, which needs the simulator's frames")
    return wired


def wired_rig(
    plan: AircraftPlan,
    wired: Wired,
    parts: tuple[str, ...],
    world: World,
    plant: Plant,
    sensors: Suite,
    storage: Path | None,
    resources: contextlib.ExitStack,
) -> WiredRig:
    options, harness = plan.options, Harness(wired.file, wired.wiring, plan.seed)
    board = open_wired(
        options.target, wired.wiring, harness, resources, storage, options.controller, parts
    )
    rig = WiredRig(world, plant, sensors, board, harness)
    if options.radio:
        rig.use_radio()
    for sensor in plan.sensors.without:
        rig.unplug(sensor)
    return rig
