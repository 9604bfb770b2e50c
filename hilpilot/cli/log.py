"""`hilpilot log`: what a log holds, or its messages as CSV."""

import re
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
    """Summarise a log, or export it as CSV: a .tlog, ArduPilot's .bin, or any .ulg."""
    from groundstation.client.files.text import explaining, printable
    from groundstation.client.files.tlog import Log
    from groundstation.client.logs.csv_export import write_csv, write_topic_csv
    from groundstation.client.logs.onboard import Onboard, read_onboard
    from groundstation.client.logs.summary import onboard_summary, summary
    from groundstation.errors import InputError

    if types and destination is None:
        raise InputError("--type chooses what to export, so it needs --csv")
    log = read_onboard(file) or Log.open(file)
    if destination is None:
        for line in (
            onboard_summary(log) if isinstance(log, Onboard) else summary(log, _own_modes())
        ):
            click.echo(line)
        return

    held = sorted(
        log.recording.topics if isinstance(log, Onboard) else {s.type for s in log.streams}
    )
    spelt = {name.upper(): name for name in held} | {name: name for name in held}
    chosen = (
        sorted({spelt.get(name) or spelt.get(name.upper(), name.upper()) for name in types}) or held
    )
    for name in chosen:
        if name not in held:
            raise InputError(f"{file} holds no {name!r}. It holds: {printable(', '.join(held))}")
    if destination.suffix.lower() == ".csv":
        if len(chosen) > 1:
            raise InputError("a .csv file takes one --type; for several, give --csv a folder")
        paths = [destination]
    else:
        with explaining("write", destination):
            destination.mkdir(parents=True, exist_ok=True)
        paths = [destination / f"{stem}.csv" for stem in _stems(chosen)]
    for name, path in zip(chosen, paths, strict=True):
        if isinstance(log, Onboard):
            rows = write_topic_csv(log.recording.topics[name], path)
        else:
            rows = write_csv(log, name, path)
        say(f"Wrote {rows} rows to {path}")


def _stems(names: list[str]) -> list[str]:
    """A log's own names may hold anything, or differ only in case."""
    stems: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"\W", "_", name, flags=re.ASCII)[:100]
        while stem.lower() in stems:
            stem += "_"
        stems[stem.lower()] = stem
    return list(stems.values())


def _own_modes() -> dict[tuple[int, int], str]:
    from boards.bundler.description import declared, vehicle_class
    from boards.bundler.vehicles import vehicle_names

    return {
        (vehicle_class(name).mav_type, mode["number"]): mode["name"]
        for name in vehicle_names()
        for mode in declared(name)["modes"]
    }
