"""hilpilot campaign"""

from pathlib import Path
from typing import Any

import click

from hil.scenario.fitting import GPS_GRADE_NAMES
from hil.scenario.weather import TURBULENCE
from hilpilot.cli._common import PATH

_MOST_JOBS = 256


@click.command()
@click.argument("campaign", required=False)
@click.option("--runs", metavar="N", type=int, help="How many flights; 100 for a scenario.")
@click.option("--seed", metavar="N", type=int, help="Of the first run; each takes the next.")
@click.option("--headwind", metavar="RANGE", help="In knots; negative from behind.")
@click.option("--crosswind", metavar="RANGE", help="In knots; negative from the left.")
@click.option("--wind", metavar="RANGE/RANGE", help="From degrees and knots, such as 0..360/5..15.")
@click.option("--turbulence", type=click.Choice(TURBULENCE), help="Scaled is that of each wind.")
@click.option("--shear", type=click.Choice(["on", "off"]), help="As for fly.")
@click.option("--gusts", metavar="KT", type=float, help="As for fly.")
@click.option("--plant", metavar="NAME=RANGE", multiple=True, help="Such as mass_pct=-10..10.")
@click.option("--set", metavar="NAME=RANGE", multiple=True, help="A parameter. Repeatable.")
@click.option("--fail", metavar="WHAT@RANGE[+RANGE]", multiple=True, help="Such as gps,baro@5..60.")
@click.option("--aircraft", metavar="NAME|PATH", help="As for fly, like those down to --rate.")
@click.option("--target", metavar="T")
@click.option("--sensors", type=click.Choice(["real", "ideal"]))
@click.option("--gps", type=click.Choice(GPS_GRADE_NAMES))
@click.option("--without", metavar="A,B", multiple=True)
@click.option("--home", metavar="LAT,LON[,ELEVATION_M[,HEADING_DEG]]")
@click.option("--mission", metavar="FILE")
@click.option("--params", metavar="FILE")
@click.option("--controller", metavar="FILE")
@click.option("--rate", metavar="HZ", type=int)
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(1, _MOST_JOBS),
    help="Workers; one a core if left out.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Fly on this Dask scheduler's workers.")
@click.option("--out", metavar="DIR", type=PATH, help="For the results; else campaigns/NAME.")
@click.option("--fresh", is_flag=True, help="Discard the runs that the folder holds.")
@click.option(
    "--compare", metavar="DIR DIR", nargs=2, type=PATH, help="Compare two campaigns; fly none."
)
@click.option("--json", "as_json", is_flag=True, help="Print the summary and nothing else.")
def command(
    campaign: str | None,
    compare: tuple[Path, Path] | None,
    out: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Fly a scenario many times, over seeds and ranges.

    CAMPAIGN is `autoland`, `hazards`, a campaign file, or any scenario. A RANGE is a number, or
    MIN..MAX to draw from. The same command resumes a campaign that was stopped. The exit code is 0
    if it passed, 1 if not, 2 for bad input, and 3 if a run or the cluster broke.
    """
    from hilpilot.cli import _campaigning

    if compare and (campaign or any(flags.values())):
        raise click.UsageError("--compare takes only --out and --json.")
    if compare:
        _campaigning.compare_folders(*compare, out, as_json)
    elif campaign:
        raise SystemExit(_campaigning.run(campaign, out, as_json, **flags))
    else:
        raise click.UsageError("Name a campaign or a scenario, such as autoland or circuit.")
