"""`hilpilot convert`: a mission or a parameter file, into another tool's format."""

import contextlib
from collections.abc import Callable
from pathlib import Path

import click

from hilpilot.cli._common import PATH, say


@click.command()
@click.argument("source", metavar="IN", type=PATH)
@click.argument("destination", metavar="OUT", type=PATH)
@click.option("--force", is_flag=True, help="Replace OUT, whatever it holds.")
@click.option(
    "--only",
    type=click.Choice(["mission", "fence", "rally"]),
    help="Take one part of a plan. Without it, a format that holds one gets the first.",
)
def command(source: Path, destination: Path, force: bool, only: str | None) -> None:
    """Convert a mission, a fence, rally points or a parameter file.

    The content of IN tells its format. The extension of OUT names the new one:

    \b
    .waypoints .txt  mission, fence or rally points for Mission Planner and MAVProxy
    .plan            all three, for QGroundControl
    .mission         mission for older QGroundControl
    .param           parameters for Mission Planner
    .parm            parameters for MAVProxy
    .params          parameters for QGroundControl

    An OUT that exists is replaced only if it is as hilpilot wrote it, and is not IN.
    """
    from groundstation.client.files import missions, params
    from groundstation.client.files.contents import Contents
    from groundstation.client.files.text import explaining, printable, read_text, write_text
    from groundstation.errors import InputError

    def note(text: str) -> None:
        click.echo(f"Note: {printable(text)}", err=True)

    def converted(
        path: Path, note: Callable[[str], None], only: str | None = None
    ) -> tuple[str, str]:
        """The file in OUT's format, and what it holds."""
        extension = destination.suffix.lower()
        if extension in missions.EXTENSIONS:
            contents = missions.read_contents(path, note)
            if only and not getattr(contents, only):
                raise InputError(f"{path} has no {only} part: it holds {contents.summary()}")
            chosen = Contents(**{only: getattr(contents, only)}) if only else contents
            text, written = missions.render_contents(destination, chosen, note)
            return text, written.summary()
        if extension in params.EXTENSIONS:
            values = params.read_params(path, note)
            return params.render_params(destination, values), f"{len(values)} parameters"
        raise InputError(
            f"{destination}: the name must end in one of {', '.join(missions.EXTENSIONS)} for a "
            f"mission, or {', '.join(params.EXTENSIONS)} for parameters"
        )

    def is_earlier_output() -> bool:
        with contextlib.suppress(InputError):
            held = read_text(destination)
            return not held or held == converted(destination, lambda _: None)[0]
        return False

    text, content = converted(source, note, only)
    with explaining("write", destination):
        is_at_risk = destination.is_file() and not force
        is_source = is_at_risk and destination.samefile(source)
    if is_source or (is_at_risk and not is_earlier_output()):
        what = "is the input too" if is_source else "holds something that hilpilot did not write"
        raise InputError(f"{destination} {what}. Name another file, or replace it with --force.")
    write_text(destination, text)
    say(f"Wrote {content} to {destination}")
