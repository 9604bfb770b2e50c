"""`hilpilot log`: what a telemetry log holds, or its messages as CSV."""

from pathlib import Path

import click

from hilpilot.cli._common import PATH, say


@click.command()
@click.argument("file", type=PATH)
@click.option(
    "--csv",
    "destination",
    type=PATH,
    help="Export: to a .csv file for one --type, or to a folder with a file for each type.",
)
@click.option(
    "--type",
    "types",
    multiple=True,
    metavar="MESSAGE",
    help="A type of message to export, such as ATTITUDE. May be repeated. Default: all.",
)
def command(file: Path, destination: Path | None, types: tuple[str, ...]) -> None:
    """Summarise a telemetry log (.tlog), or export it as CSV."""
    from groundstation.client.files.text import explaining
    from groundstation.client.files.tlog import Log
    from groundstation.client.logs.csv_export import write_csv
    from groundstation.client.logs.summary import summary
    from groundstation.errors import InputError

    if types and destination is None:
        raise InputError("--type chooses what to export, so it needs --csv")
    log = Log.open(file)
    if destination is None:
        for line in summary(log, _own_modes()):
            click.echo(line)
        return

    held = sorted({stream.type for stream in log.streams})
    chosen = sorted({name.upper() for name in types}) or held
    for name in chosen:
        if name not in held:
            raise InputError(f"{file} holds no {name!r}. It holds: {', '.join(held)}")
    if destination.suffix.lower() == ".csv":
        if len(chosen) > 1:
            raise InputError("a .csv file takes one --type; for several, give --csv a folder")
        paths = [destination]
    else:
        with explaining("write", destination):
            destination.mkdir(parents=True, exist_ok=True)
        paths = [destination / f"{name}.csv" for name in chosen]
    for name, path in zip(chosen, paths, strict=True):
        say(f"Wrote {write_csv(log, name, path)} rows to {path}")


def _own_modes() -> dict[tuple[int, int], str]:
    from boards.bundler.description import declared, vehicle_class
    from boards.bundler.vehicles import vehicle_names

    return {
        (vehicle_class(name).mav_type, mode["number"]): mode["name"]
        for name in vehicle_names()
        for mode in declared(name)["modes"]
    }
