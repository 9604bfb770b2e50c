"""A watched loop's samples as a radio carries them, several to a message."""

import struct

from firmware.link import wire
from groundstation.client.protocol.framing import Packet, mavlink, tunnel_data

_HEAD = struct.Struct(wire.SAMPLES_HEAD)
_SAMPLE = struct.Struct(wire.SAMPLE)
_ARRAY = struct.Struct("<QH10s11f")
_LAST_US = 2**64 - 1


def unpacked_samples(packet: Packet) -> list[Packet]:
    """The DEBUG_FLOAT_ARRAY of each, as a faster link has them. None for any other packet."""
    data = tunnel_data(packet, wire.TUNNEL_SAMPLES)
    packets = []
    for at in range(_HEAD.size, len(data) - _SAMPLE.size + 1, _SAMPLE.size):
        first_us, loop, shape, low, high = _HEAD.unpack_from(data)
        steps, *terms = _SAMPLE.unpack_from(data, at)
        time_us = min(first_us + steps * wire.SAMPLE_STEP_US, _LAST_US)
        payload = _ARRAY.pack(time_us, loop, b"", *terms, shape, low, high)
        kind = mavlink.MAVLINK_MSG_ID_DEBUG_FLOAT_ARRAY
        packets.append(packet._replace(message=kind, payload=payload))
    return packets
