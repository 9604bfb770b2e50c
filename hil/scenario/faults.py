"""What can be made to fail, and how. The firmware is never told."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from groundstation.client.files.datafile import unknown

Manner = Literal["silent", "stuck", "drift", "spike"]
MANNERS: tuple[Manner, ...] = get_args(Manner)

SENSOR_FAULTS = ("gps", "baro", "pitot", "mag", "rangefinder", "gyro")
FAULTS = (*SENSOR_FAULTS, "engine", "link")

Faults = Mapping[str, tuple[str, ...]]
"""What can fail, each with its manners, the usual one first. With none, it just fails."""

COMMON_FAULTS: Faults = {name: MANNERS if name in SENSOR_FAULTS else () for name in FAULTS}


class Fault(NamedTuple):
    what: str
    """A name, and for a sensor a manner other than silent if wanted: `pitot:stuck`."""
    start_s: float
    duration_s: float | None = None
    """None is for good."""


def parse_fault(what: str, known: Faults = COMMON_FAULTS) -> tuple[str, str]:
    """The name and the manner."""
    name, _, manner = what.partition(":")
    if name not in known:
        raise ValueError(unknown("fault", name, known))
    if manner and not known[name]:
        raise ValueError(f"{name} just fails: leave out ':{manner}'")
    if manner and manner not in known[name]:
        raise ValueError(unknown("manner of failing", manner, known[name]))
    return name, manner or (*known[name], "silent")[0]
