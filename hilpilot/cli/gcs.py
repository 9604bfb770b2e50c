from pathlib import Path

import click

from hilpilot.cli._common import baud_flag


@click.command()
@click.argument("link", default="udp:127.0.0.1:14550")
@baud_flag
@click.option("--origin", hidden=True)  # the flight that opened it
def command(link: str, baud: int, origin: str | None) -> None:
    """Open the ground station.

    LINK is udp:HOST:PORT to listen on (udp:127.0.0.1:14550 unless given), a serial port or
    pyserial URL, or a .tlog file to replay.
    """
    from groundstation.client.files.tlog import Log
    from groundstation.client.live.links import open_link
    from groundstation.client.logs.replay import Replay
    from groundstation.ui.app import run
    from hilpilot.cli._window import catalog

    if link.lower().endswith(".tlog"):
        run(Replay(Log.open(link), Path(link).name), catalog())
    else:
        run(open_link(link, baud), catalog(origin))
