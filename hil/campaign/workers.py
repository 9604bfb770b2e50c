"""Flies runs on this machine's cores. Each worker is a process, and one that dies is replaced."""

import faulthandler
import itertools
import multiprocessing
import os
import signal
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any

from pebble import ProcessExpired, ProcessPool

from hil.campaign.run import Job, Run

ATTEMPTS = 2
STALL_S = 300  # with no simulated second flown; long enough to start an emulator on a busy machine

_job: Job  # in a worker


def cores() -> int:
    """Those that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def fly_locally(job: Job, seeds: Sequence[int], jobs: int) -> Generator[Run, None, None]:
    """The runs, as they end."""
    waiting = ((seed, 1) for seed in seeds)
    under_way: dict[Future[Run], tuple[int, int]] = {}

    def new_pool() -> ProcessPool:
        spawn: Any = multiprocessing.get_context("spawn")
        return ProcessPool(min(jobs, len(seeds)), 0, _start_worker, (job,), spawn)

    pool = new_pool()

    def submit(runs: Iterable[tuple[int, int]]) -> None:
        nonlocal pool
        for seed, attempt in runs:
            try:
                future = pool.schedule(_fly, (seed,))
            except RuntimeError:  # a worker that dies between two runs may take the pool with it
                _close(pool)
                pool = new_pool()
                future = pool.schedule(_fly, (seed,))
            under_way[future] = (seed, attempt)

    try:
        submit(itertools.islice(waiting, jobs))
        while under_way:
            future = wait(under_way, return_when=FIRST_COMPLETED).done.pop()
            seed, attempt = under_way.pop(future)
            try:
                run = future.result()
            except (ProcessExpired, BrokenExecutor) as error:
                if attempt < ATTEMPTS:
                    submit([(seed, attempt + 1)])
                    continue
                cause = (
                    f"exit code {error.exitcode}" if isinstance(error, ProcessExpired) else error
                )
                run = job.lost(seed, f"its worker died or hung, {ATTEMPTS} times ({cause})")
            submit(itertools.islice(waiting, 1))
            yield run
    finally:
        _close(pool)


def _close(pool: ProcessPool) -> None:
    pool.stop()  # type: ignore[no-untyped-call]
    pool.join()


def _start_worker(job: Job) -> None:
    global _job
    _job = job
    os.dup2(2, 1)  # what a user's controller prints must stay out of the campaign's JSON


def _fly(seed: int) -> Run:
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # to close the target
        return fly_watched(_job, seed)
    except KeyboardInterrupt:
        os._exit(1)
    finally:  # raised while the process exits, it would print a traceback
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def fly_watched(job: Job, seed: int) -> Run:
    """In a worker's process, which ends if the run hangs."""

    def still_flying(_: object = None) -> None:
        parent = multiprocessing.parent_process()
        if parent and not parent.is_alive():  # it was killed, and must leave no worker behind
            raise KeyboardInterrupt
        faulthandler.dump_traceback_later(STALL_S, file=2, exit=True)

    try:
        still_flying()
        return job.fly(seed, still_flying)
    finally:
        faulthandler.cancel_dump_traceback_later()
