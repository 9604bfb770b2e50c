"""What several commands share."""

import contextlib
from pathlib import Path

import click

from groundstation.client.files.folders import exclusive_folder
from groundstation.client.files.text import printable

PATH = click.Path(path_type=Path)
BAUD = click.IntRange(50, 100_000_000)

baud_flag = click.option(
    "--baud", type=BAUD, default=921600, show_default=True, metavar="N", help="For a serial port."
)
storage_flag = click.option(
    "--storage",
    type=PATH,
    metavar="DIR",
    help="Where an emulated board keeps its flash between runs.",
)


def say(line: str) -> None:
    click.echo(printable(line))


def holding(storage: Path | None) -> contextlib.AbstractContextManager[None]:
    """Two emulators on one folder would each overwrite the other's flash."""
    return exclusive_folder(storage) if storage else contextlib.nullcontext()
