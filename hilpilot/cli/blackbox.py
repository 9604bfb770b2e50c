"""`hilpilot blackbox`."""

from pathlib import Path

import click

from hilpilot.cli._common import PATH, baud_flag, say

_OF_A_VEHICLE = ("HIL_ACTUATOR_CONTROLS", "ATTITUDE", "TUNNEL")


@click.command("blackbox")
@click.argument("source")
@click.argument("out", type=PATH, default="blackbox.ulg")
@click.option("--system", type=int, metavar="N", help="Of several aircraft, this one.")
@baud_flag
def command(source: str, out: Path, system: int | None, baud: int) -> None:
    """Save a vehicle's blackbox as ULog, to OUT or else blackbox.ulg.

    SOURCE is a .tlog file, or a link to download the last seconds from: a board's serial port, a
    pyserial URL, or udp:HOST:PORT to listen on.
    """
    from groundstation.client.files.tlog import Log
    from groundstation.client.files.ulog import is_blackbox, write_ulog
    from groundstation.client.live.blocking import download_blackbox
    from groundstation.client.live.links import open_link
    from groundstation.client.logs.blackbox import logged_blackbox
    from groundstation.errors import InputError

    if out.suffix.lower() != ".ulg":
        raise InputError(f"{out}: the name of a ULog ends in .ulg")
    if out.is_file() and out.stat().st_size and not is_blackbox(out):
        raise InputError(f"{out} is not one of hilpilot's blackboxes. Name another file.")
    if source.lower().endswith(".tlog") or Path(source).is_file():
        log = Log.open(source)
        senders = sorted({s.system for s in log.streams if s.type in _OF_A_VEHICLE})
        if system is not None and senders and system not in senders:
            held = ", ".join(map(str, senders))
            raise InputError(f"--system: {source} holds {held}, not {system}")
        recording = logged_blackbox(log, min(senders, default=1) if system is None else system)
        remedy = "Set BBOX_MODE to 2, and each armed tick goes into the log"
    else:
        recording = download_blackbox(open_link(source, baud), system)
        remedy = "It records while armed, unless BBOX_MODE is 0, and a new flight empties it"
    if not recording.topics:
        raise InputError(f"{source} has no blackbox records. {remedy}")
    write_ulog(out, recording)
    t_s = recording.topics["status"].t_s
    say(f"Wrote {len(t_s)} ticks, from {t_s[0]:g} to {t_s[-1]:g} s, to {out}")
