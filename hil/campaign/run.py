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
from hil.campaign import hazards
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
    exposed: list[hazards.Exposed] = []
    notices: list[str] = []
    """What `hilpilot fly` would say before the flight, such as warnings about the mission."""

    def fly(self, seed: int, on_second: Callable[[Flight], None] | None = None) -> Run:
        """Raises `SetupError` if this machine can fly none. Any other trouble breaks one run."""
        if program_digest() != self.program:
            raise SetupError(
                "a worker has other code than this campaign began with: every machine needs "
                "the same hilpilot and JSBSim, unchanged while it runs"
            )
        run, touchdown_s = self._fly(*self._begin(seed), on_second)
        if touchdown_s is not None and touchdown_s < float(run.drawn.get("hazard.at_s", 0)):
            run, _ = self._fly(*self._begin(seed, touchdown_s), on_second)
        return run

    def lost(self, seed: int, reason: str) -> Run:
        """Stands for a run that no worker lived through."""
        return self._begin(seed)[0].model_copy(update={"detail": reason})

    def _begin(self, seed: int, touchdown_s: float | None = None) -> tuple[Run, dict[str, Any]]:
        drawn = hazards.draw(self.exposed, luck_of(seed), touchdown_s) if self.exposed else {}
        own = draw(self.campaign, luck_of(seed))
        flags = flags_for(self.campaign, own, seed, self.runway_deg)
        if drawn:
            flags |= hazards.flags_for(self.exposed, drawn)
        run = Run(seed=seed, drawn=own | drawn, command=command_for(flags), outcome="broken")
        return run, flags

    def _fly(
        self, run: Run, flags: dict[str, Any], on_second: Callable[[Flight], None] | None
    ) -> tuple[Run, float | None]:
        """Also gives the time of its first touchdown."""
        touchdown_s = None
        with tempfile.TemporaryDirectory(prefix="hilpilot-") as folder:
            self.input_files.unpack(Path(folder))
            named = {k: name for k, name in self.carried.items() if flags[k] != hazards.HAND_BACK}
            flags |= {key: Path(folder, name) for key, name in named.items()}
            try:
                with Flight(plan_for(flags)) as flight:
                    result = flight.finish(on_second)
                run = _ended(run, result)
                touchdown_s = result.touchdown.t_s if result.touchdown else None
            except SetupError:
                raise
            except (InputError, TargetError) as error:
                run.detail = str(error)
            except Exception:
                run.detail = traceback.format_exc().rstrip()
            run.detail = run.detail.replace(folder, self.input_files.root)
        return run, touchdown_s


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
