"""What the values of the rig's parameters are called. It says so whenever it lists them."""

import struct
from collections.abc import Sequence

from groundstation.client.protocol.framing import Message, Packet, mavlink

PAYLOAD_TYPE = 0xA1F2

_HEAD = struct.Struct("<HxxB")  # the payload's type and length
_MOST_BYTES = 128


def choices_message(name: str, choices: Sequence[str]) -> Message:
    """A TUNNEL with the parameter's name, and then those of its values from 0 up, a line each."""
    text = "\n".join([name, *choices]).encode()[:_MOST_BYTES]
    payload = list(text.ljust(_MOST_BYTES, b"\0"))
    return mavlink.MAVLink_tunnel_message(0, 0, PAYLOAD_TYPE, len(text), payload)


def heard_choices(packet: Packet) -> dict[str, list[str]]:
    """By the parameter's name. Empty for any other packet."""
    kind, length = _HEAD.unpack_from(packet.payload.ljust(_HEAD.size, b"\0"))
    if (packet.message, kind) != (mavlink.MAVLINK_MSG_ID_TUNNEL, PAYLOAD_TYPE):
        return {}
    name, *choices = packet.payload[_HEAD.size :][:length].decode(errors="replace").split("\n")
    return {name: choices}
