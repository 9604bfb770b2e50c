"""result.json: what a flight came to."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from groundstation.client.commanding.vehicle_view import Load
from hil.airfield import Runway
from hil.scenario.weather import Weather


class Phase(BaseModel):
    t_s: float
    name: str


class Touchdown(BaseModel):
    """At first contact. Lateral, crab and bank are positive to the right."""

    t_s: float
    sink_mps: float
    lateral_m: float
    past_threshold_m: float
    crab_deg: float
    bank_deg: float
    pitch_deg: float
    airspeed_mps: float


class FirmwareLoad(BaseModel):
    """By the firmware's own clock. The worst tick includes its garbage collection."""

    tick_mean_ms: float | None = None
    tick_worst_ms: float | None = None
    overruns: int | None = None
    collection_worst_ms: float | None = None
    heap_free_min: int | None = None
    clock_mhz: int | None = None


class LinkFigures(BaseModel):
    resends: int
    late_ticks: int
    """With a free clock or stale outputs: ticks in which the plant went on with old outputs."""
    round_trip_ms: dict[str, float] | None
    """With a free clock: `min`, `p50`, `p90`, `p99` and `max`."""
    round_trip_counts: list[int] | None
    """With a free clock: how many took 0 to 1 ms, 1 to 2 ms, and so on up to 100 and over."""


def firmware_load(load: Load | None, timed: bool) -> FirmwareLoad:
    """An emulator that counts no cycles is not `timed`: its times would mean nothing."""
    if load and timed:
        return FirmwareLoad.model_validate(load._asdict())
    if load:
        return FirmwareLoad(heap_free_min=load.heap_free_min, clock_mhz=load.clock_mhz)
    return FirmwareLoad()


def link_figures(resends: int, late_ticks: int, round_trips_s: Sequence[float]) -> LinkFigures:
    spread = counts = None
    if round_trips_s:
        times = sorted(1000 * seconds for seconds in round_trips_s)
        shares = {"min": 0, "p50": 0.5, "p90": 0.9, "p99": 0.99, "max": 1}
        spread = {name: times[round(share * (len(times) - 1))] for name, share in shares.items()}
        bins = Counter(min(int(ms), 100) for ms in times)
        counts = [bins[ms] for ms in range(max(bins) + 1)]
    return LinkFigures(
        resends=resends, late_ticks=late_ticks, round_trip_ms=spread, round_trip_counts=counts
    )


class CheckResult(BaseModel):
    """A value of null means that the flight never got as far as the check."""

    name: str
    value: float | str | None
    limit: float | str
    passed: bool
    bound: Literal["min", "max", "equal"] = "max"


class Message(BaseModel):
    t_s: float
    text: str


class OtherResult(BaseModel):
    """Of an aircraft beside the first. Its checks stand among the flight's, under its name."""

    name: str
    system: int
    aircraft: str
    target: str
    outcome: str
    trace_sha256: str
    phases: list[Phase]
    touchdown: Touchdown | None
    firmware: FirmwareLoad
    link: LinkFigures
    messages: list[Message]


class Result(BaseModel):
    format: Literal[1] = 1
    scenario: str
    aircraft: str
    target: str
    sensors: str
    seed: int
    clock: str
    passed: bool
    outcome: str
    """landed, rejected, parked, completed, crashed, refused, timeout, interrupted or broken."""
    detail: str
    sim_s: float
    wall_s: float
    trace_sha256: str
    phases: list[Phase]
    runway: Runway
    weather: Weather
    touchdown: Touchdown | None
    firmware: FirmwareLoad
    link: LinkFigures
    checks: list[CheckResult]
    messages: list[Message]
    vehicle: str = "plane"
    rate_hz: int = 50
    others: list[OtherResult] = []
