"""Opens a log of any kind, for the window to plot and replay."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from firmware.link import wire
from groundstation.client.files.tlog import Log
from groundstation.client.logs.as_telemetry import as_telemetry
from groundstation.client.logs.onboard import read_onboard
from groundstation.client.logs.replay import Replay

EXTENSIONS = (".tlog", ".bin", ".ulg")

_RESTART_S = 2.0  # a clock that goes back further is another flight's


def open_replay(path: Path, progress: Callable[[float], None] | None = None) -> Replay:
    if onboard := read_onboard(path, progress):
        return Replay(as_telemetry(onboard), path.name, onboard)
    return Replay(on_simulated_time(Log.open(path, progress)), path.name)


def on_simulated_time(log: Log) -> Log:
    """A recording of a simulator, with its pauses and its speed taken out. Any other as it is.

    Time carries on through a later flight in the same log.
    """
    truths = [
        s for s in log.streams if (s.system, s.type) == (wire.RIG_SYSTEM, "HIL_STATE_QUATERNION")
    ]
    if log.unix_start_s is None or not truths:
        return log
    clock_s = log.series(truths[0], "time_usec")[1] / 1e6
    steps_s = np.diff(clock_s, prepend=0)
    restarts_s = np.where(steps_s < -_RESTART_S, -steps_s, 0).cumsum()
    return log.timed_by(truths[0], np.maximum.accumulate(clock_s + restarts_s))
