"""Flies a flight to its end, however that comes, and leaves its files."""

import contextlib
from collections.abc import Callable

from boards.errors import TargetError
from firmware.link import wire
from groundstation.client.files.text import write_text
from groundstation.client.files.tlog import Log
from groundstation.client.files.ulog import write_ulog
from groundstation.client.logs.blackbox import logged_blackbox
from hil.flight.flight import Flight
from hil.flight.output_folder import REPORT, RESULT
from hil.result import Result

_SOFTWARE_TARGETS = ("python", "micropython")


def fly_and_record(flight: Flight, on_second: Callable[[Flight], None] | None = None) -> Result:
    """A broken flight is recorded too, and then raises `TargetError`."""
    flight.write_files = write_files
    try:
        try:
            flight.prepare()
            stream_blackboxes(flight)
            flight.finish(on_second)
        except KeyboardInterrupt:
            flight.abandon("interrupted", "stopped by the user")
        download_blackboxes(flight)
    except TargetError as error:
        flight.abandon("broken", str(error))
    except BaseException as error:
        flight.close(error)
        raise
    flight.close()
    result = flight.result()
    if result.outcome == "broken":
        raise TargetError(f"{result.detail}\nThe log so far is in {flight.log_path}")
    return result


def write_files(flight: Flight) -> None:
    """Beside a flight's log: its blackboxes, its report, and last its result."""
    from hil.report.page import write_report  # matplotlib is slow to load

    result, log_path = flight.result(), flight.log_path
    _write_blackboxes(flight)
    write_report(result, log_path, log_path.with_name(REPORT))
    write_text(log_path.with_name(RESULT), result.model_dump_json(indent=1) + "\n")


def stream_blackboxes(flight: Flight) -> None:
    """Where it delays nothing, the folder gets the whole flight's, unless BBOX_MODE says not."""
    options = flight.plan.options
    if options.out is None or options.clock == "free":
        return
    for member in flight.fleet:
        is_usual = "BBOX_MODE" not in member.plan.params and member.vehicle.params.get("BBOX_MODE")
        if is_usual and member.plan.options.target in _SOFTWARE_TARGETS:
            member.preflight.converse(member.vehicle.set_param("BBOX_MODE", wire.BLACKBOX_STREAM))


def download_blackboxes(flight: Flight) -> None:
    """Into the log, from each vehicle that has kept only a ring."""
    for member in flight.fleet if flight.plan.options.out is not None else ():
        if round(member.vehicle.params.get("BBOX_MODE", 0)) == 1:
            member.rig.set_fault("link", None)
            with contextlib.suppress(KeyboardInterrupt):
                member.preflight.converse(member.vehicle.download_blackbox())


def _write_blackboxes(flight: Flight) -> None:
    log = Log.open(flight.log_path) if flight.log_path.stat().st_size else None
    for number, member in enumerate(flight.fleet, 1):
        name = "blackbox.ulg" if number == 1 else f"blackbox-{number}.ulg"
        if log and (recording := logged_blackbox(log, member.rig.vehicle_system)).topics:
            write_ulog(flight.log_path.with_name(name), recording)
