"""The functions of the Python API."""

from pathlib import Path
from typing import Any

from groundstation.errors import InputError
from hil.flight.plan import Plan
from hil.flight.record import fly_and_record
from hil.replay import run
from hil.replay.result import ReplayResult
from hil.result import Result
from hil.scenario.options import Options
from hilpilot.flight import Flight


def start(scenario: str | Path = "circuit", **options: Any) -> Flight:
    """A flight to use in a `with` block. The options are in `hil.scenario.options.Options`."""
    plan = Plan(scenario, Options.of(**options))
    plan.takes_any_order = True
    return Flight(plan)


def fly(scenario: str | Path = "circuit", **options: Any) -> Result:
    """Fly a scenario to its end. With `out`, that folder gets the log, result and report."""
    if not options.get("scripted", True):
        raise InputError("a flight with no script has no end: use hilpilot.start")
    return fly_and_record(Flight(Plan(scenario, Options.of(**options))))


def replay(
    log: str | Path,
    *,
    target: str = "python",
    params: str | Path | None = None,
    set: Any = (),
    controller: str | Path | None = None,
    system: int | None = None,
    tolerance: float = 0.0,
) -> ReplayResult:
    """Feed a flight's log to the present firmware, and compare the outputs."""
    options = Options.of(target=target, params=params, set=set, controller=controller)
    return run.replay(log, options, system, tolerance)
