"""`hilpilot replay`."""

from pathlib import Path
from typing import Any

import click

from hilpilot.cli import EXIT_FAILED_CHECK
from hilpilot.cli._common import PATH, say


@click.command("replay")
@click.argument("log", type=PATH)
@click.option("--target", default="python", metavar="T", help="What runs the firmware, as for fly.")
@click.option("--params", type=PATH, metavar="FILE", help="In place of the log's values.")
@click.option("--set", multiple=True, metavar="NAME=VALUE", help="One, likewise. Repeatable.")
@click.option("--controller", type=PATH, metavar="FILE", help="Replay with this file of your own.")
@click.option("--system", type=int, metavar="N", help="Of several aircraft, only this one.")
@click.option(
    "--tolerance", type=float, default=0.0, metavar="X", help="A difference this small is none."
)
@click.option("--json", "as_json", is_flag=True, help="Print the result and nothing else.")
def command(log: Path, system: int | None, tolerance: float, as_json: bool, **flags: Any) -> None:
    """Feed a log's inputs to the present firmware, and show where the outputs differ.

    LOG is the flight.tlog of `fly --out` or `sim --out`. Exits with 1 if any differ.
    """
    from rich.console import Console
    from rich.progress import Progress

    from hil.replay.run import replay
    from hil.scenario.options import Options

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Replaying", total=None)
        result = replay(
            log,
            Options.of(**flags),
            system,
            tolerance,
            lambda done, total: bar.update(task, completed=done, total=total),
        )
    if as_json:
        click.echo(result.model_dump_json())
    else:
        for comparison in result.aircraft:
            for line in comparison.lines(result.target):
                say(line)
    click.get_current_context().exit(0 if result.passed else EXIT_FAILED_CHECK)
