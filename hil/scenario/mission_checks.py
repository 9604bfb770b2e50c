"""Puts a flight's mission through the Plan page's checks, with what the simulator knows."""

from groundstation.client.planning.checks import concerns
from groundstation.client.planning.flown_path import Point
from groundstation.client.planning.hazards import Concern, Known
from groundstation.client.protocol.description import Description
from groundstation.client.protocol.fence import Fence
from groundstation.errors import InputError
from hil.scenario.plan import AircraftPlan

_MOST_LINES = 10


def known_of(plan: AircraftPlan, description: Description) -> Known:
    start, runway = plan.start, plan.runway
    home = runway if start.height_m else start
    return Known(
        home=(home.lat_deg, home.lon_deg, runway.elevation_m),
        start=Point(start.lat_deg, start.lon_deg, start.height_m),
        commands=description.mission_commands,
        obstacles=plan.obstacles,
        is_flat=True,
        fence=plan.fence if description.max_fence_items else Fence(),
    )


def check_mission(plan: AircraftPlan, description: Description) -> list[str]:
    """Returns the warnings. Raises `InputError` for a mission that must end in a crash."""
    is_ordered = any(step.do == "mode" and step.name == "mission" for step in plan.part.timeline)
    if not (plan.mission_file or plan.part.waypoints or (is_ordered and plan.options.scripted)):
        return []  # the usual circuit is aboard, and nobody means to fly it
    source = plan.mission_file or plan.source(["waypoints"] if plan.part.waypoints else [])
    params = {param.name: param.default for param in description.params}
    params |= {name: s.value for name, s in (plan.aircraft_params | plan.params).items()}
    found = concerns(plan.mission, params, known=known_of(plan, description))
    if fatal := [concern for concern in found if concern.is_fatal]:
        raise InputError("\n  ".join([f"{source}: the mission cannot be flown.", *_lines(fatal)]))
    return [f"Mission: {line}" for line in _lines(found)]


def _lines(found: list[Concern]) -> list[str]:
    lines = [f"item {concern.row}: {concern.text}" for concern in found[:_MOST_LINES]]
    return lines + [f"and {len(found) - _MOST_LINES} more."] * (len(found) > _MOST_LINES)
