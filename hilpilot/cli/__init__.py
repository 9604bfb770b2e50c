"""The `hilpilot` command. Each module here is one subcommand, named `command`."""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from boards.errors import SetupError, TargetError
from firmware import VERSION
from groundstation.errors import InputError

EXIT_FAILED_CHECK = 1
EXIT_BAD_INPUT = 2
EXIT_BROKEN = 3


class _Commands(click.Group):
    """Imports a subcommand only when it is used, and turns known errors into exit codes."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [m.name for m in pkgutil.iter_modules(__path__) if not m.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, SetupError, TargetError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(EXIT_BROKEN if isinstance(error, TargetError) else EXIT_BAD_INPUT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="hilpilot")
def main() -> None:
    """Fly a MicroPython autopilot against a simulated aircraft."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe's code page may lack a file's name
        sys.stdout.reconfigure(errors="backslashreplace")
