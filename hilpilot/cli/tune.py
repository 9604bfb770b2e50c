"""hilpilot tune"""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from groundstation.client.live.links import DEFAULT_BAUD
from groundstation.errors import InputError
from hilpilot.cli import EXIT_FAILED_CHECK
from hilpilot.cli._common import BAUD, PATH
from hilpilot.cli._flags import flight_flags

_NOT_FOR_TUNING = {"mission", "gcs", "gui", "gcs_loss", "radio", "out"}
_FOR_A_LINK = ("baud", "system", "runway", "accept")
_LONGEST_RUNWAY_M = 20_000


@click.command()
@click.option("--loops", metavar="A,B", default="", help="Tune only these.")
@click.option("--phase-margin", metavar="DEG", default=45.0, show_default=True, help="At least.")
@click.option("--gain-margin", metavar="DB", default=6.0, show_default=True, help="At least.")
@click.option(
    "--save",
    metavar="FILE",
    type=PATH,
    help="Write the new gains to this parameter file. The rest of it stays.",
)
@click.option(
    "--link",
    metavar="LINK",
    help="Tune a vehicle that is flying now: udp:HOST:PORT to listen on, or a serial port.",
)
@click.option(
    "--baud", metavar="N", type=BAUD, default=DEFAULT_BAUD, help="With --link: for a serial port."
)
@click.option("--system", metavar="N", type=int, help="With --link: which vehicle, of several.")
@click.option(
    "--runway",
    metavar="METRES",
    default=0.0,
    help="With --link: how far a vehicle on the ground may roll ahead.",
)
@click.option("--accept", is_flag=True, help="With --link: set the new gains without asking.")
@flight_flags
@click.pass_context
def command(
    context: click.Context, /, loops: str, phase_margin: float, gain_margin: float,
    save: Path | None, link: str | None, as_json: bool, **flags: Any,
) -> None:  # fmt: skip
    """Tune the control loops: excite each, fit a model, choose gains, and fly a check.

    Without --link it starts a simulated flight of its own, with the aircraft, sensors and
    parameters of SCENARIO, and offers no gains that land worse than the old.
    Nothing is kept unless you accept or save it. The exit code is 0 if
    every loop that could be run passed its check, 1 if not, 2 for bad input, and 3 if the
    firmware or its link broke.
    """
    from groundstation.tuning.design import Aim
    from groundstation.tuning.saving import check_destination
    from hilpilot.cli._tuning import Job

    for name in flags:
        is_given = context.get_parameter_source(name) != ParameterSource.DEFAULT
        if is_given and (name in _FOR_A_LINK) == (link is None):
            flag = name.upper() if name == "scenario" else "--" + name.replace("_", "-")
            raise InputError(f"{flag} is for tuning {'with' if link is None else 'without'} --link")
    if not 0 <= flags["runway"] <= _LONGEST_RUNWAY_M:
        raise InputError(f"--runway must be 0 to {_LONGEST_RUNWAY_M} m, not {flags['runway']:g}")
    if save:
        check_destination(save)
    names = [name.strip() for name in loops.split(",") if name.strip()]
    job = Job(Aim(phase_margin, gain_margin), names, save, as_json)
    for_link = {name: flags.pop(name) for name in _FOR_A_LINK}
    outcome = job.in_simulation(**flags) if link is None else job.on_link(link, **for_link)
    if not outcome.passed:
        raise SystemExit(EXIT_FAILED_CHECK)


command.params = [param for param in command.params if param.name not in _NOT_FOR_TUNING]
