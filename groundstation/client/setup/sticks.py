"""Which channel each stick and switch is on, and how far it goes."""

import numpy as np

from groundstation.client.setup.step import Ask, Dialogue, Step, StepFailed, Write, hear
from groundstation.client.tracking.vehicle import Vehicle

REST = "Let the sticks go, close the throttle, and put the arm switch off and the mode at manual."
MOVES = {
    "RC_ROLL_LEFT": "Hold the roll stick fully left.",
    "RC_ROLL_RIGHT": "Hold the roll stick fully right.",
    "RC_PITCH_DOWN": "Hold the pitch stick fully forward.",
    "RC_PITCH_UP": "Hold the pitch stick fully back.",
    "RC_YAW_LEFT": "Hold the rudder stick fully left.",
    "RC_YAW_RIGHT": "Hold the rudder stick fully right.",
    "RC_THR_HIGH": "Open the throttle fully.",
    "RC_MODE_": "Close the throttle. Put the mode switch at its other end.",
    "RC_ARM_": "Put the mode switch back, and the arm switch on. The motor will not run.",
}
"""By the parameter that each gives, or the stem of that."""

_READINGS = 3
_MOVED_US = 200
_LOW_US, _HIGH_US = 1300, 1700  # where the board takes a switch to be at an end


def _pulses(text: str) -> Dialogue[list[int]]:
    yield Ask(text)
    heard = []
    for count in range(_READINGS):
        heard.append((yield from hear(text, "pulses_us", count / _READINGS)).pulses_us)
    return [round(pulse) for pulse in np.median(np.array(heard), axis=0)]


def _calibrate(vehicle: Vehicle) -> Dialogue[str]:
    rest = yield from _pulses(REST)
    channels: dict[str, int] = {}
    values: dict[str, float] = {}
    for name, text in MOVES.items():
        stem = name.rpartition("_")[0]
        held = yield from _pulses(text)
        others = {channel for other, channel in channels.items() if other != stem}
        moved = [c for c in range(len(rest)) if abs(held[c] - rest[c]) > _MOVED_US]
        moved = [channel for channel in moved if channel not in others]
        if len(moved) != 1 or channels.setdefault(stem, moved[0]) != moved[0]:
            found = " and ".join(str(channel + 1) for channel in moved) or "none"
            raise StepFailed(
                f"“{text}” must move one channel of its own, and moved {found}. "
                "Turn off any mixing in the transmitter."
            )
        channel = moved[0]
        values[f"{stem}_CH"] = channel + 1
        if not name.endswith("_"):
            values[name] = held[channel]
            values[f"{stem}_LOW" if stem == "RC_THR" else f"{stem}_MID"] = rest[channel]
        elif not (rest[channel] < _LOW_US and held[channel] > _HIGH_US):
            raise StepFailed(
                f"That switch must go from below {_LOW_US} to above {_HIGH_US} µs, and went from "
                f"{rest[channel]} to {held[channel]}. Change that in the transmitter."
            )
    for low, high in zip(list(MOVES)[0:6:2], list(MOVES)[1:6:2], strict=True):
        middle = values[low.rpartition("_")[0] + "_MID"]
        if (values[low] - middle) * (values[high] - middle) > 0:
            raise StepFailed(f"“{MOVES[low]}” and “{MOVES[high]}” moved it the same way.")
    yield Ask("Put the arm switch off.")
    yield Write(values)
    names = ("roll", "pitch", "rudder", "throttle", "mode", "arm")
    found = ", ".join(f"{n} {c + 1}" for n, c in zip(names, channels.values(), strict=True))
    return f"The channels are: {found}."


STICKS = Step("Sticks", "Finds each stick's and switch's channel and travel.", _calibrate)
