"""`hilpilot flash`."""

import contextlib
from pathlib import Path

import click

from hilpilot.cli._common import PATH, holding, storage_flag


@click.command("flash")
@click.option(
    "--target",
    default="auto",
    show_default=True,
    help="auto, a serial port, a pyserial URL, pico-emu or stm32-emu.",
)
@click.option("--vehicle", default="plane", show_default=True, help="The one that it will fly.")
@click.option(
    "--part",
    "parts",
    multiple=True,
    metavar="NAME",
    help="Put this optional part on it too, such as airfield. A flight adds those that it needs.",
)
@click.option(
    "--controller",
    type=PATH,
    metavar="FILE",
    help="Put this controller of your own on it too. Without this flag, one that it holds goes.",
)
@click.option(
    "--wiring",
    metavar="NAME|FILE",
    help="Put the drivers of these chips on it, to fly a real plane: pico, nucleo-h743 or a file "
    "of your own. Without this flag, a wiring that it holds goes.",
)
@click.option(
    "--aircraft",
    metavar="NAME|FILE",
    help="Store this aircraft's parameters on it, in place of those of any other.",
)
@click.option("--params", type=PATH, metavar="FILE", help="Store these parameters on it too.")
@click.option(
    "--image",
    type=PATH,
    metavar="FILE",
    help="Install this MicroPython image first. For an STM32, print the command that does.",
)
@storage_flag
def command(
    target: str,
    vehicle: str,
    parts: tuple[str, ...],
    controller: Path | None,
    wiring: str | None,
    aircraft: str | None,
    params: Path | None,
    image: Path | None,
    storage: Path | None,
) -> None:
    """Put the firmware on a board, keeping its parameters and mission."""
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    from boards.bundler.description import describe
    from boards.bundler.heap import kilobytes_needed
    from boards.bundler.vehicles import check_parts, check_vehicle
    from boards.flashing.flash import flash
    from boards.flashing.install import install_image
    from boards.launch import read_controller
    from boards.targets.connect import EMULATORS, connect
    from groundstation.client.protocol.description import Description
    from hil.flight.stored_params import settings_for, store_settings
    from hil.wiring.load import load_wiring

    check_vehicle(vehicle)
    check_parts(vehicle, parts)
    file = read_controller(controller, vehicle)
    wired = None if wiring is None else load_wiring(wiring, vehicle)[1]
    described = Description.model_validate_json(describe(vehicle, file))
    settings = settings_for(described, aircraft, params)
    defaults = {param.name: param.default for param in described.params if aircraft}
    replaced = None
    if image:
        target = install_image(image, target)
        click.echo(f"Installed {image.name}.")
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), DownloadColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with holding(storage), contextlib.closing(connect(target, storage)) as board, bar:
        task = bar.add_task("Flashing", total=None)
        report = flash(
            board,
            vehicle,
            lambda done, n: bar.update(task, completed=done, total=n),
            file,
            parts=parts,
            wiring=wired,
        )
        if aircraft or params:
            replaced = store_settings(board, settings, defaults)

    found = report.interpreter
    click.echo(f"{found.title} on {board.label}, with MicroPython {found.release}.")
    if not found.board:
        click.echo("This board has no data file, so its LED stays dark.")
    if found.power_cut_warning:
        click.echo(f"Take care: {found.power_cut_warning}")
    needed, heap = kilobytes_needed(report.bundle), found.heap_bytes // 1000
    click.echo(f"The {report.bundle.title} needs {needed} KB of its {heap} KB of heap.")
    for script, new_name in report.saved.items():
        click.echo(f"Its own {script} is kept on the board as {new_name}.")
    click.echo(f"Files copied and verified: {len(report.copied)}. Unchanged: {report.unchanged}.")
    if replaced is not None:
        click.echo(f"Parameters stored: {len(settings)}.")
        for name, (old, new) in replaced.items():
            click.echo(f"{name} was {old:g} on the board, and is now {new:g}.")
    where = f"--target {target}" + (f' --storage "{storage}"' if storage else "")
    step = "doctor" if wired else "fly"
    fitted = f" with {file.name}" if file else ""
    click.echo(f"The {vehicle} firmware is running{fitted}. Next: hilpilot {step} {where}")
    if target in EMULATORS and not storage:
        click.echo("Without --storage an emulated board forgets, and each flight flashes it anew.")
