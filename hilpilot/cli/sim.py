"""hilpilot sim"""

from typing import Any

import click

from hilpilot.cli import EXIT_FAILED_CHECK
from hilpilot.cli._flags import flight_flags


@click.command()
@flight_flags
@click.option(
    "--start",
    type=click.Choice(["ground", "air"]),
    help="In place of the scenario's. A hand-launched aircraft's ground is the hand.",
)
@click.option("--until-input-ends", is_flag=True, hidden=True)  # so that it ends with its window
def command(**flags: Any) -> None:
    """Run the simulator for a ground station to command.

    It takes the aircraft, runway, start and mission from SCENARIO, and runs in real time until
    Ctrl-C or a crash. It talks to 127.0.0.1:14550 unless --gcs or --gui says otherwise.
    """
    from hil.rig.router import DEFAULT_ADDRESS
    from hilpilot.cli._flying import run

    if not flags["gui"]:
        flags["gcs"] = flags["gcs"] or DEFAULT_ADDRESS
    if run(scripted=False, **flags).outcome == "crashed":
        raise SystemExit(EXIT_FAILED_CHECK)
