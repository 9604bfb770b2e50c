"""Before the first run: try the ends of every range, so that bad input is refused at once."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from groundstation.client.files.datafile import Where, unknown
from groundstation.errors import InputError
from hil.campaign.draws import Drawn, flags_for, wind_flag
from hil.campaign.hazards import Exposed
from hil.campaign.input_files import InputFiles, program_digest
from hil.campaign.run import TOUCHDOWN_FIGURES, Job, plan_for
from hil.campaign.spec import FILE_KEYS, Campaign, Hazard, Request, Wind
from hil.flight.flight import Flight
from hil.scenario.faults import SENSOR_FAULTS
from hil.vehicles.lookup import load_aircraft

_ARMING_S = 1.5  # by which it may take longer on another seed


def validated_job(request: Request) -> Job:
    request.check_files()
    campaign = request.campaign
    bare = campaign.model_copy(update={"plant": {}, "set": {}})
    flags = flags_for(bare, {}, 0, 0.0)
    try:
        plan = plan_for(flags)
    except InputError as error:
        flag, _, reason = str(error).partition(": ")
        if flag.startswith("--") and flag[2:] in flags:
            raise request.error([flag[2:]], reason) from None
        raise
    runway_deg = plan.runway.heading_deg
    with Flight(plan) as flight:
        description = flight.vehicle.description
        figures = [*TOUCHDOWN_FIGURES, "sim_s", *(check.name for check in flight.result().checks)]
    for where, trial in _extremes(campaign, bare, runway_deg):
        try:
            plan_for(trial).check_against(description)
        except InputError as error:
            flag, _, reason = str(error).partition(": ")
            raise request.error(where, reason if flag.startswith("--") else str(error)) from None
    for index, risk in enumerate(campaign.risks):
        if risk.figure not in figures:
            raise request.error(["risks", index, "figure"], unknown("figure", risk.figure, figures))
    named = {key: flags[key] for key in FILE_KEYS if Path(flags.get(key, "")).is_absolute()}
    input_files = InputFiles.of(plan, map(Path, named.values()))
    carried = {key: input_files.name_of(path) for key, path in named.items()}
    return Job(
        campaign=campaign,
        runway_deg=runway_deg,
        input_files=input_files,
        carried={key: name for key, name in carried.items() if name in input_files.files},
        program=program_digest(),
        exposed=[_exposed(request, flags, *each) for each in _hazards(request)],
        notices=flight.preflight.notices,
    )


def _hazards(request: Request) -> list[tuple[int, Hazard]]:
    """Each with its place in the file. An aircraft that is named for the whole campaign flies
    alone: as its own entry has it, or else the first of its kind."""
    campaign = request.campaign
    listed = list(enumerate(campaign.hazards))
    if not (listed and campaign.aircraft):
        return listed
    vehicle = load_aircraft(campaign.aircraft).vehicle
    own = [each for each in listed if each[1].aircraft == campaign.aircraft]
    own += [each for each in listed if load_aircraft(each[1].aircraft).vehicle == vehicle]
    if not own:
        raise request.error(["aircraft"], f"the campaign has no hazards for a {vehicle}")
    index, hazard = own[0]
    return [(index, hazard.model_copy(update={"aircraft": campaign.aircraft}))]


def _exposed(request: Request, flags: dict[str, Any], index: int, hazard: Hazard) -> Exposed:
    """Flies it once in calm air, to learn when it is between takeoff and touchdown."""
    campaign, where = request.campaign, ("hazards", index)
    flags = flags | {"aircraft": hazard.aircraft}
    if campaign.wind.ranges():
        hazard = hazard.model_copy(update={"wind": Wind()})
    try:
        plan = plan_for(flags | {"wind": "0/0", "turbulence": "none"})
        for wind in _strongest(hazard.wind):
            plan_for(flags | wind_flag(wind, 0))
    except InputError as error:
        raise request.error(where, str(error)) from None
    if plan.is_ideal:
        raise request.error(["sensors"], "hazards need real sensors")
    with Flight(plan) as flight:
        result = flight.finish()
    if not result.touchdown:
        reason = f"{hazard.aircraft} must land with nothing wrong, but ends as {result.outcome}"
        raise request.error(where, reason)
    return Exposed(
        hazard=hazard,
        sensors=[name for name in SENSOR_FAULTS if name in plan.faults],
        takeoff_s=next(m.t_s for m in result.messages if m.text == "Armed") + _ARMING_S,
        touchdown_s=result.touchdown.t_s,
        runway_deg=plan.runway.heading_deg,
    )


def _strongest(wind: Wind) -> list[Drawn]:
    winds: list[Drawn] = [{}]
    for name, each in wind.ranges().items():
        winds = [drawn | {name: end} for drawn in winds for end in each.ends]
    return winds


def _extremes(
    campaign: Campaign, bare: Campaign, runway_deg: float
) -> Iterator[tuple[Where, dict[str, Any]]]:
    """The flags of a flight at each end of each range, with the key to blame for it."""
    base = flags_for(bare, {}, 0, runway_deg)
    for table in ("plant", "set"):
        for key, each in getattr(campaign, table).items():
            for end in each.ends:
                yield (table, key), base | {table: [f"{key}={end}"]}
    winds: list[Drawn] = [{}]
    for key, each in campaign.wind:
        if each:
            winds = [wind | {f"wind.{key}": end} for wind in winds for end in each.ends]
            for wind in winds if key != "from_deg" else []:
                yield ("wind", key), flags_for(bare, wind, 0, runway_deg)
    for index, fault in enumerate(campaign.faults):
        for what in fault.what:
            for side in (0, 1):
                lasting = f"+{fault.duration_s.ends[side]}" if fault.duration_s else ""
                text = f"{what}@{fault.at_s.ends[side]}{lasting}"
                yield ("faults", index), base | {"fail": [text]}
