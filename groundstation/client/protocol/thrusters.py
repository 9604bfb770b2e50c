"""A thruster craft as the ground station knows it: its layout, its status and its switches."""

import math
import struct
from collections.abc import Mapping
from typing import NamedTuple

STATUS_TUNNEL = 32808
"""The `payload_type` of the TUNNEL that carries the status. docs/protocol.md has its layout."""

SWITCHES = {
    "AID_COUPLED": "Coupled",
    "AID_REACTION": "Reaction control",
    "AID_ANTI_GRAVITY": "Anti-gravity",
    "AID_TURN": "Turn control",
    "AID_G_LIMIT": "G limit",
}
"""The parameters that switch an aid on with 1 and off with 0."""

DAMAGES = ("sound", "lost", "stuck", "weak", "slow", "misaligned")
"""By the value of the rig's parameter that `damage_param` names."""

_FORMAT = 1
_WHOLE = 32000  # of a quaternion's part
_HEAD = struct.Struct("<BB3hII3bB")


class Thruster(NamedTuple):
    """In body axes: ahead, right and down from the centre of mass."""

    number: int
    place_m: tuple[float, float, float]
    direction: tuple[float, float, float]
    """The way that it pushes the craft. The exhaust goes the other way."""
    most_n: float


class Status(NamedTuple):
    offset: tuple[float, ...]
    """The turn from the craft to the virtual frame, as a quaternion (w, x, y, z) in body axes."""
    outputs: tuple[float, ...]
    """Each thruster's command, from 0 to 1. Thruster 1 comes first."""
    health: tuple[float, ...]
    """The share of its rated thrust that each is estimated to give, from 0 to 1."""
    lost: frozenset[int]
    """The numbers of those that do not answer."""
    stuck: frozenset[int]
    """Those among the lost that go on pushing."""
    gyros: tuple[float, ...]
    """The gyros' roll, pitch and yaw torque, from -1 to 1."""
    momentum: float
    """How full the gyros are, from 0 to 1."""


def damage_param(number: int) -> str:
    return f"SIM_FAIL_THR{number}"


def layout(params: Mapping[str, float]) -> list[Thruster]:
    """The thrusters that the vehicle's parameters describe, as far as those have come."""
    thrusters = []
    for number in range(1, int(params.get("THR_COUNT", 0)) + 1):
        try:
            x, y, z, azimuth, elevation, most_n = (
                params[f"THR{number}_{column}"] for column in ("X", "Y", "Z", "AZ", "EL", "MAX")
            )
        except KeyError:
            break
        azimuth, elevation = math.radians(azimuth), math.radians(elevation)
        level = math.cos(elevation)
        direction = (level * math.cos(azimuth), level * math.sin(azimuth), -math.sin(elevation))
        thrusters.append(Thruster(number, (x, y, z), direction, most_n))
    return thrusters


def decode_status(payload: bytes) -> Status | None:
    """From a TUNNEL's `payload`. None if it is cut short, or of a format that is not known."""
    if len(payload) < _HEAD.size or payload[0] != _FORMAT:
        return None
    _, count, x, y, z, lost, stuck, roll, pitch, yaw, momentum = _HEAD.unpack_from(payload)
    shares = [min(percent / 100, 1.0) for percent in payload[_HEAD.size : _HEAD.size + 2 * count]]
    if len(shares) < 2 * count:
        return None
    w = math.sqrt(max(_WHOLE**2 - x * x - y * y - z * z, 0))
    size = math.hypot(w, x, y, z)
    return Status(
        offset=(w / size, x / size, y / size, z / size),
        outputs=tuple(shares[0::2]),
        health=tuple(shares[1::2]),
        lost=_numbers(lost, count),
        stuck=_numbers(stuck, count),
        gyros=(roll / 100, pitch / 100, yaw / 100),
        momentum=momentum / 100,
    )


def _numbers(bits: int, count: int) -> frozenset[int]:
    return frozenset(index + 1 for index in range(count) if bits >> index & 1)
