"""`hilpilot aircraft`: how a plane will fly, worked out from its dimensions or its model."""

from pathlib import Path

import click

from hilpilot.cli._common import PATH, say


@click.command()
@click.argument("source", metavar="FILE|JSBSIM_MODEL")
@click.option("--out", type=PATH, metavar="DIR", help="Write its files here, to edit.")
@click.option("--force", is_flag=True, help="Replace files in DIR that differ.")
def command(source: str, out: Path | None, force: bool) -> None:
    """Work out a plane's speeds, climb, glide, endurance and gains.

    Give an aircraft's file or a built-in name, or a JSBSim model's name, folder or XML file.
    `--out` writes an aircraft file, its parameters and its model, for `fly --aircraft`.
    """
    from hil.design.aircraft import is_worked_out
    from hil.design.sources import design_from
    from hil.design.summary import editable_files, summary
    from hil.flight.plan import own_params

    design = design_from(source)
    aircraft = design.aircraft
    params, is_afresh = aircraft.derived_params, not is_worked_out(aircraft.file)
    if not is_afresh:
        params = {name: setting.value for name, setting in own_params(aircraft).items()}
    for line in summary(design, params):
        say(line)
    if is_afresh:
        say("Its file is complete, so it flies on its own parameters. These are worked out afresh.")
    if out:
        _write(out, editable_files(design, params), aircraft.file.path, force)
        say(f"Fly it with: hilpilot fly --aircraft {out / f'{aircraft.name}.toml'}")


def _write(folder: Path, files: dict[str, bytes], source: Path, force: bool) -> None:
    """All are checked before any is written."""
    from groundstation.client.files.text import explaining
    from groundstation.errors import InputError

    changed = {}
    for name, content in files.items():
        path = folder / name
        with explaining("write", path):
            if path.exists() and source.exists() and path.samefile(source):
                raise InputError(f"{path} is the file that was read: give --out another folder")
            if path.exists() and path.read_bytes() == content:
                continue
            if path.exists() and not force:
                raise InputError(f"{path} exists, and differs: give --force to replace it")
            changed[path] = content
    for path, content in changed.items():
        with explaining("write", path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
