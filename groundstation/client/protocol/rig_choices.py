"""What the values of the rig's parameters are called. It says so whenever it lists them."""

from collections.abc import Sequence

from groundstation.client.protocol.framing import (
    TUNNEL_BYTES,
    Packet,
    rig_tunnel,
    tunnel_data,
)

PAYLOAD_TYPE = 0xA1F2


def choices_packet(name: str, choices: Sequence[str], component: int) -> Packet:
    """A TUNNEL with the parameter's name, and then those of its values from 0 up, a line each."""
    return rig_tunnel(component, PAYLOAD_TYPE, "\n".join([name, *choices]).encode()[:TUNNEL_BYTES])


def heard_choices(packet: Packet) -> dict[str, list[str]]:
    """By the parameter's name. Empty for any other packet."""
    name, *choices = tunnel_data(packet, PAYLOAD_TYPE).decode(errors="replace").split("\n")
    return {name: choices} if name else {}
