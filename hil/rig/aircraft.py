"""One aircraft on the rig: all that an action, a signal or a vehicle's judge may use of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Protocol

from groundstation.client.commanding.client import Client
from hil.plants.plant import Plant, Truth
from hil.result import Touchdown
from hil.rig.rig import Rig
from hil.rig.sticks import HeldSticks
from hil.rig.world import World
from hil.scenario.faults import parse_fault
from hil.scenario.plan import AircraftPlan


class Judge(Protocol):
    """Judges one aircraft, on the truth alone."""

    outcome: str
    """Empty while it is under way. `crashed` ends the flight at once."""
    detail: str

    @property
    def touchdown(self) -> Touchdown | None: ...

    def watch(self, t_s: float, dt: float) -> None:
        """Called after each tick."""


class RiggedAircraft(ABC):
    """`vehicle` commands its firmware, and `truth` reads its plant."""

    plan: AircraftPlan
    world: World
    fleet: "Sequence[RiggedAircraft]"
    """All the aircraft of the flight, this one among them."""
    plant: Plant
    rig: Rig
    vehicle: Client
    sticks: HeldSticks
    judge: Judge
    before_tick: list[Callable[[float], None]]
    """What its operator does before each tick, beside the timeline. Each gets the time."""
    has_ended = False
    """Its timeline has said so."""

    @property
    @abstractmethod
    def steps_left(self) -> int:
        """Of its timeline."""

    @property
    def truth(self) -> Truth:
        return self.plant.truth

    def fail(self, what: str) -> None:
        """Such as `"gps"` or `"pitot:stuck"`."""
        self.rig.set_fault(*parse_fault(what, self.plan.faults))

    def repair(self, what: str) -> None:
        self.rig.set_fault(parse_fault(what, self.plan.faults)[0], None)
