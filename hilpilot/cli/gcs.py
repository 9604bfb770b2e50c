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
    pyserial URL, or a log to replay: .tlog, .bin or .ulg.
    """
    from groundstation.client.live.links import open_link
    from groundstation.client.logs.opening import EXTENSIONS, open_replay
    from groundstation.ui.app import run
    from hilpilot.cli._window import catalog

    if link.lower().endswith(EXTENSIONS):
        run(open_replay(Path(link)), catalog())
    else:
        run(open_link(link, baud), catalog(origin))
