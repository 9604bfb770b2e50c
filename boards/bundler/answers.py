"""Messages that a vehicle sends only on request, packed on the host to spare a board's heap."""

import json
import struct
from typing import Any

from pymavlink.dialects.v20 import all as mavlink

from firmware.link import wire
from firmware.link.outbound import OUTBOUND

_CAPABILITIES = (
    mavlink.MAV_PROTOCOL_CAPABILITY_MISSION_INT
    | mavlink.MAV_PROTOCOL_CAPABILITY_COMMAND_INT
    | mavlink.MAV_PROTOCOL_CAPABILITY_PARAM_ENCODE_C_CAST
    | mavlink.MAV_PROTOCOL_CAPABILITY_MAVLINK2
)


def answers_for(description: bytes) -> bytes:
    """The contents of the answers file of the vehicle that is so described."""
    described = json.loads(description)
    records = [_record(mavlink.MAVLINK_MSG_ID_AUTOPILOT_VERSION, 0, *_version(described))]
    modes = sorted(described["modes"], key=lambda mode: mode["number"])
    for index, mode in enumerate(modes, 1):
        name = mode["name"].replace("_", " ").capitalize().encode()[:34]
        fields = (mode["number"], 0, len(modes), index, mavlink.MAV_STANDARD_MODE_NON_STANDARD)
        records.append(_record(mavlink.MAVLINK_MSG_ID_AVAILABLE_MODES, index, *fields, name))
    return b"".join(records)


def _version(described: dict[str, Any]) -> tuple[object, ...]:
    major, minor, patch = map(int, described["version"].split("."))
    fence = mavlink.MAV_PROTOCOL_CAPABILITY_MISSION_FENCE if described["max_fence_items"] else 0
    version = major << 24 | minor << 16 | patch << 8
    return (_CAPABILITIES | fence, 0, version, 0, 0, 0, 0, 0, b"hilpilot", b"", b"", b"")


def _record(message: int, index: int, *fields: object) -> bytes:
    payload = struct.pack(OUTBOUND[message][1], *fields).rstrip(b"\0")
    return struct.pack(wire.ANSWER_HEADER, message, index, len(payload)) + payload
