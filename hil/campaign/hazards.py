"""A campaign's `[[hazards]]`: each run draws an aircraft, a wind, and one thing that goes wrong."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel

from hil.campaign.draws import Drawn, Luck, wind_flag
from hil.campaign.ranges import rounded
from hil.campaign.spec import Hazard
from hil.scenario.faults import MANNERS

HAND_BACK = "hand-back"
"""The hazard, and the scenario that flies it."""

_LENGTHS_S = (3.0, 20.0, 60.0, math.inf)
_LONGER = 1.12  # than in calm air, that a flight may take

T = TypeVar("T")


class Exposed(BaseModel):
    """An aircraft, with what a flight in calm air has shown of it."""

    hazard: Hazard
    sensors: list[str]
    takeoff_s: float
    touchdown_s: float
    runway_deg: float


def draw(fleet: Sequence[Exposed], luck: Luck, touchdown_s: float | None = None) -> Drawn:
    """A fault may be timed after the touchdown. Draw again then, with the time of that."""
    exposed = _one_of(fleet, luck("aircraft"))
    hazard = exposed.hazard
    drawn: Drawn = {"aircraft": hazard.aircraft}
    drawn |= {name: each.at(luck(name)) for name, each in hazard.wind.ranges().items()}
    if luck("hazard") * 100 < hazard.hand_back_pct:
        return drawn | {"hazard": HAND_BACK}
    sensor = _one_of(exposed.sensors, luck("hazard.sensor"))
    drawn["hazard"] = f"{sensor}:{_one_of(MANNERS, luck('hazard.manner'))}"
    share = luck("hazard.at_s" if touchdown_s is None else "hazard.at_s again")
    last_s = exposed.touchdown_s * _LONGER if touchdown_s is None else touchdown_s
    drawn["hazard.at_s"] = rounded(exposed.takeoff_s + (last_s - exposed.takeoff_s) * share)
    length_s = _one_of(_LENGTHS_S, luck("hazard.duration_s"))
    length_s = min(length_s, hazard.longest_s.get(sensor, math.inf))
    return drawn | ({"hazard.duration_s": length_s} if length_s < math.inf else {})


def flags_for(fleet: Sequence[Exposed], drawn: Drawn) -> dict[str, Any]:
    """Those of `hilpilot fly` that the draw adds or replaces."""
    exposed = next(each for each in fleet if each.hazard.aircraft == drawn["aircraft"])
    flags: dict[str, Any] = {"aircraft": drawn["aircraft"], **wind_flag(drawn, exposed.runway_deg)}
    if drawn["hazard"] == HAND_BACK:
        return flags | {"scenario": HAND_BACK, "start_height": f"{exposed.hazard.hand_back_m:g}"}
    lasting = f"+{drawn['hazard.duration_s']:g}" if "hazard.duration_s" in drawn else ""
    return flags | {"fail": [f"{drawn['hazard']}@{drawn['hazard.at_s']}{lasting}"]}


def _one_of(choices: Sequence[T], share: float) -> T:
    return choices[int(share * len(choices)) % len(choices)]
