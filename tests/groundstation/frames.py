"""Frames as vehicles send them, for the cases that a real flight does not give."""

import struct

from groundstation.client.protocol.framing import Packet, encode, mavlink


def frame(message, system=1, component=1, sequence=0):
    return encode(Packet.of(message, system, component), sequence)


def heartbeat(system=1, sequence=0, kind=mavlink.MAV_TYPE_FIXED_WING, autopilot=0):
    return frame(
        mavlink.MAVLink_heartbeat_message(kind, autopilot, 0, 0, 0, 3), system, 1, sequence
    )


def attitude(t_s, roll=0.0, pitch=0.0, yaw=0.0, system=1):
    message = mavlink.MAVLink_attitude_message(round(t_s * 1000), roll, pitch, yaw, 0, 0, 0)
    return frame(message, system)


def position(t_s, lat, lon, height_m=100, system=1):
    place = (round(lat * 1e7), round(lon * 1e7), *[round(height_m * 1000)] * 2)
    message = mavlink.MAVLink_global_position_int_message(round(t_s * 1000), *place, 0, 0, 0, 0)
    return frame(message, system)


def text(words, severity=mavlink.MAV_SEVERITY_WARNING):
    return frame(mavlink.MAVLink_statustext_message(severity, words.encode()))


def description(system=1):
    """The answers to a station that opens and reads the shortest one that is hilpilot's."""
    file = b'{"vehicle": "plane"}'
    for opcode, data in ((4, struct.pack("<I", len(file))), (5, file)):
        payload = (struct.pack("<3xBBB6x", 128, len(data), opcode) + data).ljust(251, b"\0")
        yield frame(mavlink.MAVLink_file_transfer_protocol_message(0, 255, 0, payload), system)


class ListLink:
    """A link whose far end is two lists."""

    name, problem = "list", ""

    def __init__(self):
        self.coming, self.sent = [], []
        self.write = self.sent.append

    def read(self):
        frames, self.coming = self.coming, []
        return frames

    def close(self):
        pass
