"""What the selected vehicle of a log did and said, and when."""

from typing import NamedTuple

import numpy as np

from firmware.link import wire
from groundstation.client.files.tlog import Stream
from groundstation.client.logs.replay import Replay
from groundstation.client.logs.summary import mode_name, severities_and_texts
from groundstation.client.protocol.framing import mavlink
from groundstation.client.tracking.station import FLIGHT_OVER
from groundstation.client.tracking.vehicle import PREARM, Said


class Band(NamedTuple):
    start_s: float
    end_s: float
    mode: str


def bands(replay: Replay) -> list[Band]:
    began = replay.onboard.modes() if replay.onboard else _modes(replay)
    ends_s = [*(t_s for t_s, _ in began[1:]), replay.log.end_s]
    return [Band(t_s, end_s, mode) for (t_s, mode), end_s in zip(began, ends_s, strict=False)]


def marks(replay: Replay) -> list[Said]:
    """Its messages and the simulator's, among which a crash counts as an emergency."""
    if replay.onboard:
        return [Said(*each) for each in replay.onboard.texts()]
    found: list[Said] = []
    for t_s, stream, severity, text in severities_and_texts(replay.log):
        is_repeated = text.startswith(PREARM) and found and found[-1].text == text
        if (
            stream.system in (replay.station.selected.system_id, wire.RIG_SYSTEM)
            and not is_repeated
        ):
            is_crash = text.startswith(f"{FLIGHT_OVER}crashed")
            found.append(Said(t_s, mavlink.MAV_SEVERITY_EMERGENCY if is_crash else severity, text))
    return found


def _modes(replay: Replay) -> list[tuple[float, str]]:
    log, vehicle = replay.log, replay.station.selected
    stream = Stream(vehicle.system_id, vehicle.component, "HEARTBEAT")
    t_s, numbers = log.series(stream, "custom_mode")
    own = {mode.number: mode.name for mode in vehicle.description.modes}
    return [
        (float(t_s[row]), own.get(numbers[row]) or mode_name(log.message(stream, row), {}).lower())
        for row in np.flatnonzero(np.diff(numbers.astype(np.int64), prepend=-1)).tolist()
    ]
