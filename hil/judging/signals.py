"""What a scenario's conditions and checks can read. All of it is the plant's truth."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from firmware.records import GRAVITY
from groundstation.client.files.datafile import unknown
from hil.plants.plant import Truth
from hil.rig.aircraft import RiggedAircraft
from hil.units import KNOT_MPS


class Probe(NamedTuple):
    """Reads a signal from an aircraft's truth, or from its plant or its judge."""

    read: Callable[[RiggedAircraft], float]
    help: str
    circular: bool = False


def _true(read: Callable[[Truth], float], help: str, circular: bool = False) -> Probe:
    return Probe(lambda rigged: read(rigged.plant.truth), help, circular)


def _on_runway(rigged: RiggedAircraft) -> tuple[float, float]:
    return rigged.plan.runway.locate(rigged.truth.lat_deg, rigged.truth.lon_deg)


def _tilt(truth: Truth) -> float:
    return math.degrees(math.acos(math.cos(truth.roll) * math.cos(truth.pitch)))


def _course(truth: Truth) -> float:
    return math.degrees(math.atan2(truth.east_mps, truth.north_mps)) % 360


PROBES = {
    "height_m": Probe(
        lambda rigged: rigged.truth.altitude_m - rigged.plan.runway.elevation_m,
        "Of the centre of gravity, above the ground.",
    ),
    "along_m": Probe(lambda rigged: _on_runway(rigged)[0], "Past the threshold."),
    "runway_used": Probe(
        lambda rigged: _on_runway(rigged)[0] / rigged.plan.runway.length_m,
        "0 at the threshold, and 1 at the far end.",
    ),
    "right_m": Probe(lambda rigged: _on_runway(rigged)[1], "Right of the centreline."),
    "airspeed_kt": _true(lambda t: t.airspeed_mps / KNOT_MPS, "Indicated."),
    "ground_speed_kt": _true(
        lambda t: math.hypot(t.north_mps, t.east_mps) / KNOT_MPS, "Over the ground."
    ),
    "climb_mps": _true(lambda t: -t.down_mps, "Positive up."),
    "heading_deg": _true(lambda t: math.degrees(t.heading) % 360, "True.", circular=True),
    "course_deg": _true(_course, "Of the track over the ground.", circular=True),
    "bank_deg": _true(lambda t: math.degrees(t.roll), "Positive right."),
    "pitch_deg": _true(lambda t: math.degrees(t.pitch), "Positive nose up."),
    "tilt_deg": _true(_tilt, "From upright."),
    "roll_rate_dps": _true(lambda t: math.degrees(t.p), "About the body's long axis."),
    "pitch_rate_dps": _true(lambda t: math.degrees(t.q), "About its cross axis."),
    "yaw_rate_dps": _true(lambda t: math.degrees(t.r), "About its vertical axis."),
    "speed_mps": _true(
        lambda t: math.hypot(t.north_mps, t.east_mps, t.down_mps), "In all three directions."
    ),
    "angle_of_attack_deg": _true(lambda t: math.degrees(t.angle_of_attack), "Of the fuselage."),
    "load_g": _true(lambda t: -t.accel_z / GRAVITY, "The load factor; 1 in level flight."),
    "sideslip_deg": _true(lambda t: math.degrees(t.sideslip), "Positive from the right."),
    "on_ground": _true(lambda t: t.on_ground, "1 with weight on a wheel, else 0."),
}

_COMPARISON = re.compile(r"\s*(\w+)\s*(<=|>=|<|>)\s*([-+]?\d+(?:\.\d*)?)\s*")
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def probe(name: str, known: Mapping[str, Probe]) -> Probe:
    if name not in known:
        raise ValueError(unknown("signal", name, known))
    return known[name]


def condition(text: str, known: Mapping[str, Probe]) -> Callable[[RiggedAircraft], bool]:
    """Comparisons joined by `and`, such as `height_m < 20 and climb_mps < 0`, or by `or`."""
    if len(choices := re.split(r"\bor\b", text)) > 1:
        each = [condition(choice, known) for choice in choices]
        return lambda rigged: any(holds(rigged) for holds in each)
    tests = []
    for part in re.split(r"\band\b", text):
        match = _COMPARISON.fullmatch(part)
        if not match:
            raise ValueError(f"{part.strip()!r} should read like 'height_m < 20'")
        tests.append((probe(match[1], known).read, _OPERATORS[match[2]], float(match[3])))
    return lambda rigged: all(is_(read(rigged), number) for read, is_, number in tests)
