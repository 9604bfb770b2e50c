"""One aircraft on the rig: all that an action, a signal or a vehicle's judge may use of it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from groundstation.client.commanding.client import Client
from groundstation.client.geo import wrap_deg
from hil.airfield import Runway
from hil.plants.plant import Plant, Truth
from hil.result import Touchdown
from hil.rig.rig import Rig
from hil.rig.sticks import HeldSticks
from hil.rig.world import World
from hil.scenario.faults import parse_fault
from hil.scenario.plan import AircraftPlan


class Judge(ABC):
    """Judges one aircraft, on the truth alone."""

    def __init__(self) -> None:
        self.outcome = ""
        """Empty while it is under way. `crashed` ends the flight at once."""
        self.detail = ""
        self._touchdowns: list[Touchdown] = []

    @property
    def touchdown(self) -> Touchdown | None:
        """The first."""
        return self._touchdowns[0] if self._touchdowns else None

    @abstractmethod
    def watch(self, t_s: float, dt: float) -> None:
        """Called after each tick."""

    def _touch_down(self, t_s: float, truth: Truth, runway: Runway) -> None:
        along_m, right_m = runway.locate(truth.lat_deg, truth.lon_deg)
        touchdown = Touchdown(
            t_s=round(t_s, 3),
            sink_mps=truth.down_mps,
            lateral_m=right_m,
            past_threshold_m=along_m,
            crab_deg=wrap_deg(math.degrees(truth.heading) - runway.heading_deg),
            bank_deg=math.degrees(truth.roll),
            pitch_deg=math.degrees(truth.pitch),
            airspeed_mps=truth.airspeed_mps,
        )
        self._touchdowns.append(touchdown)

    def _crash(self, detail: str) -> None:
        if self.outcome != "crashed":
            self.outcome, self.detail = "crashed", detail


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
