"""What each run of a campaign draws, and the flags of `hilpilot fly` that come of it."""

import math
import os
import random
import shlex
import subprocess
from collections.abc import Callable
from typing import Any

from hil.campaign.ranges import rounded
from hil.campaign.spec import Campaign

Drawn = dict[str, float | str]
Luck = Callable[[str], float]
"""From the name of a quantity to a share between 0 and 1."""


def luck_of(seed: int) -> Luck:
    """Each quantity has its own stream, so that a change to one range leaves the others' draws."""
    return lambda name: random.Random(f"campaign {name} {seed}").random()


def draw(campaign: Campaign, luck: Luck) -> Drawn:
    drawn: Drawn = {name: each.at(luck(name)) for name, each in campaign.ranges().items()}
    for number, fault in enumerate(campaign.faults, 1):
        name = f"fault{number}"
        if luck(f"{name}.runs_pct") * 100 <= fault.runs_pct:
            drawn[name] = fault.what[int(luck(name) * len(fault.what)) % len(fault.what)]
        else:
            drawn = {key: value for key, value in drawn.items() if key.partition(".")[0] != name}
    return drawn


def flags_for(campaign: Campaign, drawn: Drawn, seed: int, runway_deg: float) -> dict[str, Any]:
    """As text, so that the run and the command that repeats it are read by the same code."""
    flags: dict[str, Any] = campaign.flags() | {"seed": seed}
    flags |= wind_flag(drawn, runway_deg)
    for table in ("plant", "set"):
        flags[table] = [f"{key}={drawn[f'{table}.{key}']}" for key in getattr(campaign, table)]
    flags["fail"] = []
    for name in (f"fault{number + 1}" for number in range(len(campaign.faults))):
        if name in drawn:
            lasting = f"+{drawn[f'{name}.duration_s']}" if f"{name}.duration_s" in drawn else ""
            flags["fail"].append(f"{drawn[name]}@{drawn[f'{name}.at_s']}{lasting}")
    return {key: value for key, value in flags.items() if value not in (None, [])}


def wind_flag(drawn: Drawn, runway_deg: float) -> dict[str, str]:
    """Empty if no wind was drawn."""
    if "wind.speed_kt" in drawn:
        return {"wind": f"{rounded(float(drawn['wind.from_deg']) % 360)}/{drawn['wind.speed_kt']}"}
    if not drawn.keys() & {"wind.head_kt", "wind.cross_kt"}:
        return {}
    head, cross = (float(drawn.get(f"wind.{way}_kt", 0)) for way in ("head", "cross"))
    source_deg = (runway_deg + math.degrees(math.atan2(cross, head))) % 360
    return {"wind": f"{rounded(source_deg)}/{rounded(math.hypot(head, cross))}"}


def command_for(flags: dict[str, Any]) -> str:
    words = ["hilpilot", "fly", flags["scenario"]]
    for key, value in flags.items():
        for each in [] if key == "scenario" else value if isinstance(value, list) else [value]:
            words += ["--" + key.replace("_", "-"), str(each)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
