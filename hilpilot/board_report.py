"""A board's first test: it lands `short-final`, and a file says how that went.

The file is for strangers to read. So it takes only the fields below, and no port, path, serial
number, controller's name or system error's text, any of which may name its owner.
"""

import contextlib
import platform
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from boards.bundler.bundle import CONTROLLER_SOURCE
from boards.bundler.heap import heap_needed
from boards.errors import SetupError, TargetError
from boards.flashing.flash import flash
from boards.flashing.repl import Interpreter, Repl
from boards.targets.connect import EMULATORS, connect
from boards.targets.console import HEARTBEAT_WAIT_S, await_heartbeat, check_held_vehicle
from boards.targets.serial_target import FirmwareCrash, SerialTarget
from firmware import VERSION
from hil.flight.flight import Flight
from hil.flight.plan import Plan
from hil.result import CheckResult, FirmwareLoad, Result
from hil.scenario.options import Options

SCENARIO = "short-final"


class Versions(BaseModel):
    hilpilot: str = VERSION
    python: str = platform.python_version()
    system: str = platform.system()
    micropython: str | None = None


class FlightFacts(BaseModel):
    scenario: str
    outcome: str
    sim_s: float
    wall_s: float
    resends: int
    trace_sha256: str
    checks: list[CheckResult]


class BoardReport(BaseModel):
    """docs/boards.md explains the fields. What the test never got to is null."""

    format: Literal[1] = 1
    verdict: Literal["passed", "late", "failed", "broken", "not flashed"] = "not flashed"
    emulated: bool
    versions: Versions = Versions()
    machine: str | None = None
    heap_bytes: int | None = None
    heap_needed_bytes: int | None = None
    has_controller: bool | None = None
    firmware: FirmwareLoad | None = None
    flight: FlightFacts | None = None
    crash: str | None = None


def fly_board(
    name: str, storage: Path | None, say: Callable[[str], None]
) -> tuple[BoardReport, str]:
    """Returns the report, and for the user's own eyes the error that ended the test, if any."""
    report = BoardReport(emulated=name in EMULATORS)
    with contextlib.closing(connect(name, storage)) as target:
        with contextlib.suppress(FirmwareCrash):  # the flash may mend that
            if heartbeat := await_heartbeat(target, HEARTBEAT_WAIT_S):
                check_held_vehicle(target, heartbeat, "plane")
        try:
            say("Bringing the plane's firmware up to date.")
            _note_board(report, Repl(target).interpreter())
            bundle = flash(target, "plane", keep_controller=True).bundle
            report.heap_needed_bytes = heap_needed(bundle)
            report.has_controller = CONTROLLER_SOURCE in bundle.code
            report.verdict = "broken"
            say(f"Flying {SCENARIO}.")
            _fly(report, name, target)
        except (SetupError, TargetError) as error:
            if isinstance(error, FirmwareCrash):
                report.crash = _firmware_lines(str(error))
            return report, str(error)
    return report, ""


def _note_board(report: BoardReport, found: Interpreter) -> None:
    report.versions.micropython = found.release
    report.machine, report.heap_bytes = found.machine, found.heap_bytes


def _fly(report: BoardReport, name: str, target: SerialTarget) -> None:
    with Flight(Plan(SCENARIO, Options(target=name, log=False)), target) as flight:
        try:
            flight.finish()
        except TargetError:
            flight.abandon("broken", "")
            raise
        finally:
            _note_flight(report, flight.result())


def _note_flight(report: BoardReport, result: Result) -> None:
    facts = result.model_dump(include=set(FlightFacts.model_fields))
    report.flight = FlightFacts(**facts, resends=result.link.resends)
    report.firmware = result.firmware
    if result.passed:
        report.verdict = "late" if result.firmware.overruns else "passed"
    elif result.outcome != "broken":
        report.verdict = "failed"


def _firmware_lines(crash: str) -> str:
    """Where in hilpilot's own files it was, and the kind of error."""
    *frames, error = crash.splitlines()
    ours = [line for line in frames if line.startswith(('  File "firmware/', '  File "boards/'))]
    return "\n".join([*ours, error.partition(":")[0]])
