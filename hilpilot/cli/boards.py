"""`hilpilot boards`."""

import contextlib
import time
from pathlib import Path

import click

from boards.targets.connect import EMULATORS, start_emulator
from hilpilot.cli._common import holding, storage_flag

_POWER_CUTS = {
    "safe": "Safe",
    "safe with littlefs": "Safe once formatted as littlefs",
    "unsafe": "Can lose all its files",
    None: "Not known",
}


@click.command("boards")
@click.option(
    "--emulate",
    type=click.Choice(EMULATORS),
    help="Run an emulated board until Ctrl-C, and print its port for other programs.",
)
@storage_flag
def command(emulate: str | None, storage: Path | None) -> None:
    """List the boards that hilpilot knows, how each was verified, and what it can hold."""
    if emulate:
        with (
            holding(storage),
            contextlib.ExitStack() as cleanup,
            contextlib.suppress(KeyboardInterrupt),
        ):
            click.echo(start_emulator(emulate, storage, cleanup))
            while True:
                time.sleep(60)
        return

    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from boards.bundler.heap import needs_by_title
    from boards.catalog import all_boards
    from hil.wiring.load import load_wiring

    whole = (Column(title, overflow="fold") for title in ("Board", "Image"))
    table = Table(*whole, "RAM", "Link", "Verified", box=None)
    for board in all_boards():
        link = "USB" if board.uart is None else f"UART, {board.baud} baud"
        cells = (board.title, board.image, f"{board.ram_kb} KB", link, board.verified)
        table.add_row(*map(Text, cells))
    Console().print(table)
    click.echo("\nImages are at https://micropython.org/download/IMAGE/\n")

    with Console(stderr=True).status("Compiling each vehicle, to measure it"):
        needs = needs_by_title(load_wiring("pico")[1])
    table = Table("Board", "Heap", "Holds", "Power cut in a save", box=None)
    for board in all_boards():
        heap = holds = "not known"
        if board.heap_kb:
            heap = f"{board.heap_kb} KB"
            holds = ", ".join(name for name in needs if needs[name] <= board.heap_kb) or "nothing"
        table.add_row(*map(Text, (board.title, heap, holds, _POWER_CUTS[board.power_cut])))
    Console().print(table)
    click.echo("\nHeap needed: " + ", ".join(f"{name} {kb} KB" for name, kb in needs.items()))
