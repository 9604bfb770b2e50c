"""`hilpilot doctor`."""

import itertools
import textwrap
from pathlib import Path

import click

from hilpilot.cli import EXIT_FAILED_CHECK
from hilpilot.cli._common import PATH, holding, storage_flag


@click.command("doctor")
@click.option("--target", help="One serial port, pyserial URL or emulator.  [default: every board]")
@storage_flag
@click.option(
    "--fly",
    is_flag=True,
    help="Test one board instead: flash the plane, land it, and write a report to pass on.",
)
@click.option(
    "--out",
    type=PATH,
    metavar="FILE",
    help="The report of --fly.  [default: board-report.json, or the next free number]",
)
def command(target: str | None, storage: Path | None, fly: bool, out: Path | None) -> None:
    """Say what is plugged in, what runs on it, and how to mend each fault.

    A board that is not armed is restarted. Exits with 1 if there is a fault.
    """
    if out and not fly:
        raise click.UsageError("--out goes with --fly.")
    with holding(storage):
        healthy = _fly(target or "auto", storage, out) if fly else _examine(target, storage)
    if not healthy:
        raise click.exceptions.Exit(EXIT_FAILED_CHECK)


def _examine(target: str | None, storage: Path | None) -> bool:
    from boards.flashing.doctor import examine
    from boards.targets.connect import check_board_name
    from boards.targets.ports import plugged_boards

    names = [target] if target else [board.port for board in plugged_boards()] or ["auto"]
    healthy = True
    for name in names:
        check_board_name(name)
        click.echo(name)
        for finding in examine(name, storage):
            healthy &= not finding.is_fault
            mark = click.style("fault", fg="red") if finding.is_fault else "ok   "
            click.echo(f"  {mark}  {textwrap.indent(finding.text, ' ' * 9).lstrip()}")
    return healthy


def _fly(target: str, storage: Path | None, out: Path | None) -> bool:
    from groundstation.client.files.text import replacing
    from hilpilot.board_report import fly_board

    names = (f"board-report{f'-{n}' if n > 1 else ''}.json" for n in itertools.count(1))
    out = out or next(path for path in map(Path, names) if not path.exists())
    with replacing(out) as file:  # first, so that a bad path costs no flight
        report, error = fly_board(target, storage, click.echo)
        file.write(report.model_dump_json(indent=1) + "\n")
    if error:
        click.echo(f"Error: {error}", err=True)
    load = report.firmware
    if load and load.tick_mean_ms is not None:
        times = f"{load.tick_mean_ms:.1f} ms mean, {load.tick_worst_ms:.1f} ms worst"
        click.echo(f"Tick: {times}, {load.overruns} late.")
    if load and load.heap_free_min is not None:
        click.echo(f"Least free heap: {load.heap_free_min // 1000} KB.")
    click.echo(f"Verdict: {report.verdict}. Wrote {out}, which holds nothing personal.")
    return report.verdict == "passed"
