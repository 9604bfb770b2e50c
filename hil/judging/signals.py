"""What a scenario's conditions and checks can read. All of it is the plant's truth."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from firmware.records import GRAVITY
from groundstation.client.files.datafile import unknown
from hil.airfield import Runway
from hil.plants.plant import Truth
from hil.rig.aircraft import RiggedAircraft
from hil.units import KNOT_MPS

S = TypeVar("S")


class Signal(NamedTuple):
    read: Callable[[Truth, Runway], float]
    help: str
    circular: bool = False


class Probe(NamedTuple):
    """A signal that may read more than the common truth: a vehicle's plant, or its judge."""

    read: Callable[[RiggedAircraft], float]
    help: str
    circular: bool = False


def _tilt(truth: Truth, _: Runway) -> float:
    return math.degrees(math.acos(math.cos(truth.roll) * math.cos(truth.pitch)))


def _course(truth: Truth, _: Runway) -> float:
    return math.degrees(math.atan2(truth.east_mps, truth.north_mps)) % 360


SIGNALS = {
    "height_m": Signal(
        lambda t, r: t.altitude_m - r.elevation_m, "Of the centre of gravity, above the ground."
    ),
    "along_m": Signal(lambda t, r: r.locate(t.lat_deg, t.lon_deg)[0], "Past the threshold."),
    "runway_used": Signal(
        lambda t, r: r.locate(t.lat_deg, t.lon_deg)[0] / r.length_m,
        "0 at the threshold, and 1 at the far end.",
    ),
    "right_m": Signal(lambda t, r: r.locate(t.lat_deg, t.lon_deg)[1], "Right of the centreline."),
    "airspeed_kt": Signal(lambda t, _: t.airspeed_mps / KNOT_MPS, "Indicated."),
    "ground_speed_kt": Signal(
        lambda t, _: math.hypot(t.north_mps, t.east_mps) / KNOT_MPS, "Over the ground."
    ),
    "climb_mps": Signal(lambda t, _: -t.down_mps, "Positive up."),
    "heading_deg": Signal(lambda t, _: math.degrees(t.heading) % 360, "True.", circular=True),
    "course_deg": Signal(_course, "Of the track over the ground.", circular=True),
    "bank_deg": Signal(lambda t, _: math.degrees(t.roll), "Positive right."),
    "pitch_deg": Signal(lambda t, _: math.degrees(t.pitch), "Positive nose up."),
    "tilt_deg": Signal(_tilt, "From upright."),
    "roll_rate_dps": Signal(lambda t, _: math.degrees(t.p), "About the body's long axis."),
    "pitch_rate_dps": Signal(lambda t, _: math.degrees(t.q), "About its cross axis."),
    "yaw_rate_dps": Signal(lambda t, _: math.degrees(t.r), "About its vertical axis."),
    "speed_mps": Signal(
        lambda t, _: math.hypot(t.north_mps, t.east_mps, t.down_mps), "In all three directions."
    ),
    "angle_of_attack_deg": Signal(lambda t, _: math.degrees(t.angle_of_attack), "Of the fuselage."),
    "load_g": Signal(lambda t, _: -t.accel_z / GRAVITY, "The load factor; 1 in level flight."),
    "sideslip_deg": Signal(lambda t, _: math.degrees(t.sideslip), "Positive from the right."),
    "on_ground": Signal(lambda t, _: t.on_ground, "1 with weight on a wheel, else 0."),
}


def _probe(common: Signal) -> Probe:
    return Probe(lambda rigged: common.read(rigged.plant.truth, rigged.plan.runway), *common[1:])


PROBES = {name: _probe(common) for name, common in SIGNALS.items()}

_COMPARISON = re.compile(r"\s*(\w+)\s*(<=|>=|<|>)\s*([-+]?\d+(?:\.\d*)?)\s*")
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def signal(name: str) -> Signal:
    return _find(name, SIGNALS)


def probe(name: str, known: Mapping[str, Probe]) -> Probe:
    return _find(name, known)


def condition(text: str, known: Mapping[str, Signal | Probe] = SIGNALS) -> Callable[..., bool]:
    """Comparisons joined by `and`, such as `height_m < 20 and climb_mps < 0`.

    The function takes whatever the `known` signals read.
    """
    tests = []
    for part in re.split(r"\band\b", text):
        match = _COMPARISON.fullmatch(part)
        if not match:
            raise ValueError(f"{part.strip()!r} should read like 'height_m < 20'")
        tests.append((_find(match[1], known).read, _OPERATORS[match[2]], float(match[3])))
    return lambda *source: all(is_(read(*source), number) for read, is_, number in tests)


def _find(name: str, known: Mapping[str, S]) -> S:
    if name not in known:
        raise ValueError(unknown("signal", name, known))
    return known[name]
