"""Flies runs on the workers of a Dask scheduler."""

import itertools
import threading
from collections.abc import Generator, Iterable
from concurrent.futures import CancelledError
from typing import Any

from boards.errors import SetupError, TargetError
from hil.campaign.run import Job, Run
from hil.campaign.workers import ATTEMPTS, fly_watched

CONNECT_S = 10
FIRST_WORKER_S = 120

_RUNS_A_THREAD = 2  # under way at once: enough that none waits, and few, to keep memory flat
_ONE_FLIGHT = threading.Lock()  # JSBSim and the firmware's declarations are one to a process


def fly_on_cluster(job: Job, seeds: Iterable[int], address: str) -> Generator[Run, None, None]:
    """The runs, as they end."""
    try:
        import distributed
    except ImportError:
        raise SetupError('--scheduler needs Dask: pip install "hilpilot[cluster]"') from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"--scheduler: no Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=FIRST_WORKER_S)
        except TimeoutError:
            raise SetupError(f"--scheduler: no worker joined in {FIRST_WORKER_S} s") from None
        try:
            yield from _share_out(dask, client, job, seeds)
        except (CancelledError, OSError) as error:
            raise TargetError(f"lost the scheduler at {address}: {error}") from None


def _share_out(
    dask: Any, client: Any, job: Job, seeds: Iterable[int]
) -> Generator[Run, None, None]:
    shared = client.submit(_same, job, pure=False)  # sent once, and made again if a worker dies
    waiting = iter(seeds)
    under_way: dict[Any, tuple[int, int]] = {}
    ended = dask.as_completed(loop=client.loop)

    def submit(seed: int, attempt: int) -> None:
        future = client.submit(_fly, shared, seed, pure=False)
        under_way[future] = (seed, attempt)
        ended.add(future)

    def top_up() -> None:
        room = max(sum(client.nthreads().values()), 1) * _RUNS_A_THREAD - len(under_way)
        for seed in itertools.islice(waiting, max(room, 0)):
            submit(seed, 1)

    top_up()
    for future in ended:
        seed, attempt = under_way.pop(future)
        try:
            yield future.result()
        except dask.KilledWorker:
            if attempt < ATTEMPTS:  # it may only have been in the queue of a worker that died
                submit(seed, attempt + 1)
            else:
                yield job.lost(seed, "every worker that took it died")
        except ImportError as error:
            raise SetupError(f"a worker lacks hilpilot or a part of it: {error}") from None
        top_up()


def _same(job: Job) -> Job:
    return job


def _fly(job: Job, seed: int) -> Run:
    with _ONE_FLIGHT:
        return fly_watched(job, seed)
