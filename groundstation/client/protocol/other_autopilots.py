"""Where PX4 and ArduPilot differ from hilpilot in what their messages mean."""

import struct

from pymavlink import mavutil

from groundstation.client.protocol.framing import Message, mavlink

ARDUPILOT: int = mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA
PX4: int = mavlink.MAV_AUTOPILOT_PX4

CHECKSUM_PARAM = "_HASH_CHECK"
"""PX4 sends it ahead of its parameters, and it is not one of them."""

_INTEGERS = dict(zip(range(mavlink.MAV_PARAM_TYPE_UINT8, 7), "BbHhIi", strict=True))
# Those that pymavlink does not tell apart, by main mode and sub-mode.
_PX4_MODES = {
    (3, 1): "ORBIT",
    (4, 1): "READY",
    (4, 9): "PRECLAND",
    (4, 10): "VTOL_TAKEOFF",
    (10, 0): "TERMINATION",
    **{(4, 10 + number): f"EXTERNAL{number}" for number in range(1, 9)},
}


def mode_name(beat: Message) -> str:
    """Of a heartbeat of PX4 or ArduPilot, in capitals as they write it. Empty if it is unknown."""
    if beat.autopilot not in (ARDUPILOT, PX4):
        return ""
    parts = (beat.custom_mode >> 16 & 0xFF, beat.custom_mode >> 24)
    if beat.autopilot == PX4 and parts in _PX4_MODES:
        return _PX4_MODES[parts]
    name: str = mavutil.mode_string_v10(beat)
    return "" if name == "UNKNOWN" or name.startswith("Mode(") else name


def param_value(message: Message, payload: bytes, autopilot: int) -> float:
    """Of a PARAM_VALUE. PX4 puts an integer's bytes in the float; ArduPilot converts it.

    Any other autopilot is taken to do as PX4 does if the float is no whole number.
    """
    value: float = message.param_value
    layout = _INTEGERS.get(message.param_type)
    if layout and (autopilot == PX4 or not value.is_integer()):
        return float(struct.unpack_from("<" + layout, payload.ljust(4, b"\0"))[0])
    return value
