"""Fly localizer intercepts, measure them on the truth, and draw docs/images/intercept.png.

    python -m tools.intercepts [FOLDER]

The baseline chases a point that lies on the localizer, a fixed distance ahead. It is flown from
here, by a heading command ten times a second, so that the firmware need not hold it.
"""

import cmath
import math
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

import hilpilot
from groundstation.client.geo import wrap_deg
from hil.flight.flight import Flight
from hil.units import KNOT_MPS
from hil.vehicles.plane.actions import tower

IMAGES = Path(__file__).parent.parent / "docs" / "images"
RUNWAY_DEG = 350
ROLLED_OUT_DEG = 3.0
"""The roll-out is when the course first comes this near to the runway's."""

_SAMPLE_S = 0.1
_DOWNWIND_S = 30.0
_SETTLE_S = 6.0  # before the clearance
_ON_HEADING_S = 15.0
_AFTER_S = 40.0  # past the roll-out
_BASE_TURN_MPS2 = 5.0
_CHASE_AHEAD_M = 463.0  # a quarter of a nautical mile
_COLOURS = {"heading": "#1f77b4", "turn": "#ff7f0e", "track": "#2ca02c"}


class Type(NamedTuple):
    airspeed_kt: float
    final_m: float
    height_m: float


TYPES = {"c172p": Type(85, 5500, 200), "737": Type(190, 13000, 400)}


class Case(NamedTuple):
    aircraft: str
    angle_deg: float
    side: int = 1
    """1 from the localizer's right, and -1 from its left."""
    wind_deg: float | None = None
    """Where 20 kt blow from, right of the runway's heading."""
    speed_change: float = 0.0
    """The share by which the airspeed is changed as the turn begins."""
    seed: int = 0
    vectored: bool = True
    """It is turned onto its heading from a downwind leg. Or else it starts on that heading."""

    @property
    def heading_deg(self) -> float:
        return (RUNWAY_DEG - self.side * self.angle_deg) % 360


class Sample(NamedTuple):
    t_s: float
    along_m: float
    right_m: float
    heading_deg: float
    course_deg: float
    bank_deg: float
    airspeed_kt: float
    phase: str


class Figures(NamedTuple):
    heading_error_deg: float
    """The largest, from the clearance to the turn."""
    overshoot_m: float
    off_line_m: float
    """The largest, from 10 s after the roll-out. So is the bank."""
    bank_deg: float
    weaves: int
    """How often it then goes from over 5 m on one side to over 5 m on the other."""


def fly(case: Case, chasing: bool = False) -> list[Sample]:
    """From the clearance until some time after the roll-out."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "intercept.toml")
        path.write_text(_scenario(case))
        with hilpilot.start(path, scripted=False, log=False, seed=case.seed) as flight:
            flight.run(_DOWNWIND_S * case.vectored)
            flight.vehicle.set_heading(case.heading_deg)
            flight.run_until(lambda: _is_on_heading(case, flight))
            flight.run(_SETTLE_S)
            if not chasing and (error := flight.wait(tower(flight.fleet[0]).clear_to_land()).error):
                raise RuntimeError(error)
            return _record(flight, case, chasing)


def measure(case: Case, track: list[Sample]) -> Figures:
    on_heading = [s for s in track if s.phase == "intercept.heading"]
    rolled_out_s = next(s.t_s for s in track if _has_rolled_out(case, s))
    settled = [s for s in track if s.t_s >= rolled_out_s + 10]
    sides = [s.right_m > 0 for s in settled if abs(s.right_m) > 5]
    return Figures(
        max(
            (abs(wrap_deg(s.heading_deg - case.heading_deg)) for s in on_heading), default=math.nan
        ),
        max(0.0, *(-case.side * s.right_m for s in track)),
        max(abs(s.right_m) for s in settled),
        max(abs(s.bank_deg) for s in settled),
        sum(a != b for a, b in pairwise(sides)),
    )


def _scenario(case: Case) -> str:
    """A start from which it meets the localizer at the type's usual distance."""
    kind, angle = TYPES[case.aircraft], math.radians(case.angle_deg)
    true_mps = kind.airspeed_kt * KNOT_MPS * 1.04
    wind_mps = 0.0 if case.wind_deg is None else 20 * KNOT_MPS
    wind = math.radians(case.wind_deg or 0.0)
    ahead_mps = true_mps * math.cos(angle) - wind_mps * math.cos(wind)
    closing_mps = true_mps * math.sin(angle) + case.side * wind_mps * math.sin(wind)
    speed_mps = math.hypot(ahead_mps, closing_mps)
    turn_s = speed_mps / 4 * closing_mps / (speed_mps + ahead_mps) + 5
    seconds = _SETTLE_S + _ON_HEADING_S + turn_s
    # As complex numbers: ahead, and towards the localizer.
    place_m = -kind.final_m - complex(ahead_mps, closing_mps) * seconds
    if case.vectored:
        radius_m = true_mps**2 / _BASE_TURN_MPS2
        drift_mps = complex(ahead_mps, closing_mps) - cmath.rect(true_mps, angle)
        place_m -= radius_m * 1j * (1 + cmath.rect(1, angle)) - true_mps * _DOWNWIND_S
        place_m -= drift_mps * (_DOWNWIND_S + radius_m * (math.pi - angle) / true_mps)
    return f"""
        aircraft = "{case.aircraft}"
        airfield = "regional"
        [start]
        along_m = {place_m.real}
        right_m = {-case.side * place_m.imag}
        height_m = {kind.height_m}
        heading_deg = {RUNWAY_DEG - 180 if case.vectored else case.heading_deg}
        airspeed_kt = {kind.airspeed_kt}
        [weather]
        wind_from_deg = {(RUNWAY_DEG + (case.wind_deg or 0.0)) % 360}
        wind_kt = {wind_mps / KNOT_MPS}
    """


def _record(flight: Flight, case: Case, chasing: bool) -> list[Sample]:
    track: list[Sample] = []
    end_s, change = flight.t_s + 300, case.speed_change
    while flight.t_s < end_s:
        flight.run(_SAMPLE_S)
        values = (flight.read(name) for name in Sample._fields[1:-1])
        sample = Sample._make((flight.t_s, *values, flight.vehicle.phase))
        track.append(sample)
        if chasing:
            aim_deg = math.degrees(math.atan2(-sample.right_m, _CHASE_AHEAD_M))
            flight.vehicle.set_heading(RUNWAY_DEG + aim_deg)
        if change and sample.phase == "intercept.turn":
            flight.vehicle.set_speed(TYPES[case.aircraft].airspeed_kt * KNOT_MPS * (1 + change))
            change = 0.0
        if _has_rolled_out(case, sample):
            end_s = min(end_s, flight.t_s + _AFTER_S * (2 if chasing else 1))
    return track


def _is_on_heading(case: Case, flight: Flight) -> bool:
    """As the operator sees it."""
    attitude = flight.vehicle.latest("ATTITUDE")
    return bool(attitude and abs(wrap_deg(math.degrees(attitude.yaw) - case.heading_deg)) < 2)


def _has_rolled_out(case: Case, sample: Sample) -> bool:
    return case.side * wrap_deg(RUNWAY_DEG - sample.course_deg) < ROLLED_OUT_DEG


def _draw(axes: Axes, own: list[Sample], chased: list[Sample]) -> None:
    def plot(track: list[Sample], colour: str, label: str, style: str = "-") -> None:
        along_km, right_m = [s.along_m / 1000 for s in track], [s.right_m for s in track]
        axes.plot(along_km, right_m, style, color=colour, label=label)

    axes.axhline(0, color="black", linewidth=0.6)
    plot(chased, "grey", "chasing a point", "--")
    turn_s = next(s.t_s for s in own if s.phase == "intercept.turn")
    tracked_s = next(s.t_s for s in own if s.phase == "intercept.track")
    spans = ((0, turn_s), (turn_s, tracked_s), (tracked_s, math.inf))
    for (name, colour), (from_s, to_s) in zip(_COLOURS.items(), spans, strict=True):
        plot([s for s in own if from_s <= s.t_s <= to_s], colour, name)
    axes.invert_yaxis()
    axes.set_xlabel("Past the threshold (km)")


def main(images: Path) -> None:
    figure = Figure(figsize=(9, 3.4), dpi=90, layout="constrained")
    for index, aircraft in enumerate(TYPES):
        case, axes = Case(aircraft, 90), figure.add_subplot(1, len(TYPES), index + 1)
        tracks = {"intercept": fly(case), "chasing": fly(case, chasing=True)}
        for method, track in tracks.items():
            figures = measure(case, track)._asdict().items()
            print(f"{aircraft:6}{method:10}", *(f"{name} {value:.1f} " for name, value in figures))
        _draw(axes, *tracks.values())
        axes.set_title(f"{aircraft} at {TYPES[aircraft].airspeed_kt:g} kt")
    figure.axes[0].set_ylabel("Right of the localizer (m)")
    figure.axes[0].legend(loc="lower right")
    images.mkdir(parents=True, exist_ok=True)
    figure.savefig(images / "intercept.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else IMAGES)
