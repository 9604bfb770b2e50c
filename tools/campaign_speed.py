"""Measures a campaign on two workers beside one. Run it on a quiet machine: about a minute."""

import tempfile
import time
from pathlib import Path

from hil.campaign.runner import run_campaign
from hil.campaign.spec import Request

_RUNS_A_WORKER = 30


def seconds_a_run(jobs: int) -> float:
    """While every worker is busy: a campaign's start and its report take the same time always."""
    ends: list[float] = []
    with tempfile.TemporaryDirectory() as out:
        request = Request("autoland", runs=_RUNS_A_WORKER * jobs, headwind="10", turbulence="none")
        run_campaign(request, Path(out), jobs, watch=lambda *_: ends.append(time.perf_counter()))
    first, last = jobs, len(ends) - jobs
    return (ends[last] - ends[first]) / (last - first)


if __name__ == "__main__":
    times = [seconds_a_run(jobs) for jobs in (1, 2, 2, 1)]
    one, two = (times[0] + times[3]) / 2, (times[1] + times[2]) / 2
    print(f"One worker: {one:.3f} s a landing. Two: {two:.3f} s. Ratio {one / two:.2f}.")
