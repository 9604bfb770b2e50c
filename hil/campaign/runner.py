"""A campaign from its request to its files."""

import contextlib
from collections.abc import Callable, Generator
from pathlib import Path

from boards.targets.connect import EMULATORS
from groundstation.client.files.text import write_text
from groundstation.errors import InputError
from hil.campaign import journal
from hil.campaign.cluster import fly_on_cluster
from hil.campaign.run import Job, Run
from hil.campaign.spec import Request
from hil.campaign.summary import Summary, Tally
from hil.campaign.tables import write_junit, write_table
from hil.campaign.validation import validated_job
from hil.campaign.workers import cores, fly_locally

_SOFTWARE_TARGETS = (None, "python", "micropython", *EMULATORS)

Watcher = Callable[[int, Run | None], None]
"""Gets the number of runs that are done: at the start, and with each run as it ends."""


def run_campaign(
    request: Request,
    out: Path,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    watch: Watcher = lambda done, run: None,
    warn: Callable[[str], None] = lambda notice: None,
) -> Summary:
    """Fly what `out` still lacks. After Ctrl-C, the summary is of the runs so far."""
    if scheduler and jobs:
        raise InputError("--jobs is for this machine: a scheduler uses all of its workers")
    if request.campaign.target not in _SOFTWARE_TARGETS:
        if scheduler or (jobs or 1) > 1:
            raise InputError("a board flies one run at a time: leave out --jobs and --scheduler")
        jobs = 1
    job = validated_job(request)
    for notice in job.notices:
        warn(notice)
    with journal.writing(out, journal.Heading.of(request.name, job), fresh) as kept:
        seeds = kept.seeds_left()
        done = job.campaign.runs - len(seeds)
        watch(done, None)
        flying = _fly(job, seeds, jobs, scheduler)
        with contextlib.suppress(KeyboardInterrupt), contextlib.closing(flying):
            for run in flying:
                kept.add(run)
                done += 1
                watch(done, run)
        return _write_up(Tally(kept), out)


def _fly(
    job: Job, seeds: list[int], jobs: int | None, scheduler: str | None
) -> Generator[Run, None, None]:
    if scheduler and seeds:
        return fly_on_cluster(job, seeds, scheduler)
    return fly_locally(job, seeds, jobs or cores())


def _write_up(tally: Tally, out: Path) -> Summary:
    from hil.campaign.report import write_report  # matplotlib is slow to load

    write_text(out / journal.SUMMARY, tally.summary.model_dump_json(indent=1) + "\n")
    write_table(tally, out / journal.TABLE)
    write_junit(tally, out / journal.JUNIT)
    write_report(tally, out / journal.PAGE)
    return tally.summary
