"""One run of a campaign: all that a worker needs to fly it, and what is kept of it."""

import math
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from boards.errors import SetupError, TargetError
from groundstation.errors import InputError
from hil.campaign.draws import Drawn, command_for, draw, flags_for, luck_of
from hil.campaign.input_files import InputFiles, program_digest
from hil.campaign.spec import Campaign
from hil.flight.flight import Flight
from hil.flight.plan import Plan
from hil.judging.controller import CONTROLLER
from hil.result import Result, Touchdown
from hil.scenario.options import Options

TOUCHDOWN_FIGURES = tuple(name for name in Touchdown.model_fields if name != "t_s")


class Run(BaseModel):
    """Nothing in it depends on where or when it was flown."""

    seed: int
    drawn: Drawn
    command: str
    outcome: str
    detail: str = ""
    passed: bool = False
    went_around: bool = False
    failed_checks: list[str] = []
    figures: dict[str, float] = {}
    """The touchdown's, the flight's length, and the value of each check."""
    trace_sha256: str = ""


def plan_for(flags: dict[str, Any]) -> Plan:
    options = {key: value for key, value in flags.items() if key != "scenario"}
    return Plan(flags["scenario"], Options.of(log=False, **options))


class Job(BaseModel):
    campaign: Campaign
    runway_deg: float
    input_files: InputFiles
    carried: dict[str, str]
    """For each flag that names a file of the user's, its name in `input_files`."""
    program: str
    notices: list[str] = []
    """What `hilpilot fly` would say before the flight, such as warnings about the mission."""

    def fly(self, seed: int, on_second: Callable[[Flight], None] | None = None) -> Run:
        """Raises `SetupError` if this machine can fly none. Any other trouble breaks one run."""
        if program_digest() != self.program:
            raise SetupError(
                "a worker has other code than this campaign began with: every machine needs "
                "the same hilpilot and JSBSim, unchanged while it runs"
            )
        run, flags = self._begin(seed)
        with tempfile.TemporaryDirectory(prefix="hilpilot-") as folder:
            self.input_files.unpack(Path(folder))
            flags |= {key: Path(folder, name) for key, name in self.carried.items()}
            try:
                with Flight(plan_for(flags)) as flight:
                    run = _ended(run, flight.finish(on_second))
            except SetupError:
                raise
            except (InputError, TargetError) as error:
                run.detail = str(error)
            except Exception:
                run.detail = traceback.format_exc().rstrip()
            run.detail = run.detail.replace(folder, self.input_files.root)
        return run

    def lost(self, seed: int, reason: str) -> Run:
        """Stands for a run that no worker lived through."""
        return self._begin(seed)[0].model_copy(update={"detail": reason})

    def _begin(self, seed: int) -> tuple[Run, dict[str, Any]]:
        drawn = draw(self.campaign, luck_of(seed))
        flags = flags_for(self.campaign, drawn, seed, self.runway_deg)
        return Run(seed=seed, drawn=drawn, command=command_for(flags), outcome="broken"), flags


def _ended(run: Run, result: Result) -> Run:
    touchdown = result.touchdown
    figures = {name: getattr(touchdown, name) for name in TOUCHDOWN_FIGURES if touchdown}
    figures["sim_s"] = result.sim_s
    for check in result.checks:
        if isinstance(check.value, int | float) and math.isfinite(check.value):
            figures.setdefault(check.name, float(check.value))
    mishaps = [
        f"{c.name}: {c.value}" for c in result.checks if c.name == CONTROLLER and not c.passed
    ]
    ending = {
        "outcome": result.outcome,
        "detail": "; ".join(filter(None, [result.detail, *mishaps])),
        "passed": result.passed,
        "went_around": any(phase.name.endswith("go_around") for phase in result.phases),
        "failed_checks": [check.name for check in result.checks if not check.passed],
        "figures": figures,
        "trace_sha256": result.trace_sha256,
    }
    return run.model_copy(update=ending)
