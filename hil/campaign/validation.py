"""Before the first run: try the ends of every range, so that bad input is refused at once."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from groundstation.client.files.datafile import Where, unknown
from groundstation.errors import InputError
from hil.campaign.draws import Drawn, flags_for
from hil.campaign.input_files import InputFiles, program_digest
from hil.campaign.run import TOUCHDOWN_FIGURES, Job, plan_for
from hil.campaign.spec import FILE_KEYS, Campaign, Request
from hil.flight.flight import Flight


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
        notices=flight.preflight.notices,
    )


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
