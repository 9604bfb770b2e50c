"""`hilpilot estimate`."""

from pathlib import Path

import click

_PATH = click.Path(path_type=Path)


@click.command("estimate")
@click.argument("log", type=_PATH)
@click.option(
    "--vehicle", type=click.Choice(["plane", "quad"]), help="Default: what the log suggests."
)
@click.option("--csv", type=_PATH, metavar="FILE", help="Write the estimate, a row for each tick.")
@click.option("--out", type=_PATH, metavar="DIR", help="Write plots, the rows and the result.")
@click.option("--json", "as_json", is_flag=True, help="Print the result and nothing else.")
def command(
    log: Path, vehicle: str | None, csv: Path | None, out: Path | None, as_json: bool
) -> None:
    """Run the firmware's estimator over a recorded flight, to see if it suits that aircraft.

    LOG is an ArduPilot .bin, a PX4 .ulg, or the flight.tlog of `fly --out`.
    """
    from groundstation.client.files.text import explaining
    from groundstation.errors import InputError
    from hil.estimation.output import write_csv, write_folder
    from hil.estimation.result import estimate
    from hil.estimation.run import read_log

    if csv and csv.is_file():
        with explaining("read", csv), csv.open("rb") as file:
            if file.read(13) not in (b"t_s,roll_deg,", b""):
                raise InputError(f"--csv: {csv} exists, and is no earlier estimate. Name another")
    recorded = read_log(log)
    result, track = estimate(log, recorded, vehicle)
    if csv:
        write_csv(csv, track)
    if out:
        write_folder(out, recorded, result, track)
    click.echo(result.model_dump_json() if as_json else "\n".join(result.lines()))
