"""What a step of the setup is: a generator that asks, listens, and returns what it found."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from groundstation.client.protocol.bench_readings import BenchReadings
from groundstation.client.tracking.vehicle import Vehicle

T = TypeVar("T")


class StepFailed(Exception):
    """Its text says what was wrong, and what to do."""


@dataclass(frozen=True)
class Ask:
    """Waits for one of the `answers`, or if it has a `unit` for a number."""

    text: str
    answers: tuple[str, ...] = ("Next",)
    unit: str = ""


@dataclass(frozen=True)
class Listen:
    """Waits for the board's next `BenchReadings`."""

    text: str
    progress: float = 0.0


@dataclass(frozen=True)
class Write:
    """Waits until the board has taken these parameters."""

    values: Mapping[str, float]
    text = "Writing to the board…"


Prompt = Ask | Listen | Write
Dialogue = Generator[Prompt, Any, T]


@dataclass(frozen=True)
class Step:
    """`run` returns a sentence on what was done, and `status` what is lacking, if it can tell."""

    title: str
    help: str
    run: Callable[[Vehicle], Dialogue[str]]
    status: Callable[[Vehicle], str] | None = None
    tilts_surfaces: bool = False


def hear(text: str, what: str, progress: float = 0.0) -> Dialogue[BenchReadings]:
    """The next readings, which must have that field."""
    for _ in range(_PATIENCE):
        readings: BenchReadings = yield Listen(text, progress)
        if getattr(readings, what) is not None:
            return readings
    raise StepFailed(_SILENT[what])


_PATIENCE = 10  # readings
_SILENT = {
    "force": "The IMU gives no readings. `hilpilot doctor` names the chips that the board misses.",
    "field": "No compass gives readings. If none is fitted, pass this step over.",
    "volts": "The battery's voltage is not wired. Pass this step over.",
    "pulses_us": "The receiver has no signal. Switch the transmitter on, and bind it.",
}
