"""Links with a PX4 or an ArduCopter at the far end: enough of each to be read from."""

import struct

from groundstation.client.protocol.framing import Packet, decode, encode, mavlink
from tests.groundstation.frames import attitude, frame, position

HOME = (47.3977, 8.5456, 488.0)
WAYPOINTS = [(47.3980, 8.5460, 20.0), (47.3990, 8.5470, 30.0)]
READINGS = {
    "FILE_TRANSFER_PROTOCOL",
    "MISSION_ACK",
    "MISSION_REQUEST_INT",
    "MISSION_REQUEST_LIST",
    "PARAM_REQUEST_LIST",
    "PARAM_REQUEST_READ",
}

_INT32, _REAL32 = mavlink.MAV_PARAM_TYPE_INT32, mavlink.MAV_PARAM_TYPE_REAL32


class StandIn:
    """It is armed and in the air. `heard` has every message that was sent to it."""

    name, problem = "stand-in", ""

    def __init__(self):
        self.heard, self._coming, self._t_s = [], [], 10.0

    def read(self):
        self._t_s += 0.01
        flags = mavlink.MAV_MODE_FLAG_SAFETY_ARMED | mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED
        quad = mavlink.MAV_TYPE_QUADROTOR
        beat = mavlink.MAVLink_heartbeat_message(quad, self.autopilot, flags, self.mode, 4, 3)
        place = (round(HOME[0] * 1e7), round(HOME[1] * 1e7), round(HOME[2] * 1e3))
        home = mavlink.MAVLink_home_position_message(*place, 0, 0, 0, [1, 0, 0, 0], 0, 0, 0)
        last = len(self.rows) - 1
        progress = mavlink.MAVLink_mission_current_message(last, len(WAYPOINTS))
        streams = [*map(frame, (beat, home, progress)), attitude(self._t_s)]
        answers, self._coming = self._coming, []
        return [*streams, position(self._t_s, *HOME[:2], 20), *answers]

    def write(self, sent):
        self.heard.append(message := decode(sent))
        kind = message.get_type()
        if kind == "PARAM_REQUEST_LIST":
            self._coming += [self._param(index, *each) for index, each in enumerate(self.params)]
        elif kind == "MISSION_REQUEST_LIST":
            self._answer(mavlink.MAVLink_mission_count_message(255, 0, len(self.rows)))
        elif kind == "MISSION_REQUEST_INT":
            reference, lat, lon, altitude = self.rows[message.seq]
            item = (reference, 16, 0, 1, 0, 0, 0, 0, round(lat * 1e7), round(lon * 1e7), altitude)
            self._answer(mavlink.MAVLink_mission_item_int_message(255, 0, message.seq, *item))
        elif kind == "FILE_TRANSFER_PROTOCOL":
            sequence, session, opcode = struct.unpack_from("<HBB", bytes(message.payload))
            refusal = struct.pack("<HBBBB6xB", sequence + 1, session, 129, 1, opcode, 10)
            payload = refusal.ljust(251, b"\0")
            self._answer(mavlink.MAVLink_file_transfer_protocol_message(0, 255, 0, payload))

    def close(self):
        pass

    def _answer(self, message):
        self._coming.append(frame(message))

    def _param(self, index, name, value):
        is_integer = isinstance(value, int)
        raw = struct.pack("<i" if is_integer and self.sends_bytes else "<f", value)
        kind = _INT32 if is_integer else _REAL32
        rest = struct.pack("<HH16sB", len(self.params), index, name.encode(), kind)
        return encode(Packet(mavlink.MAVLINK_MSG_ID_PARAM_VALUE, 1, 1, raw + rest), 0)


class Px4(StandIn):
    autopilot, mode, mode_name, sends_bytes = mavlink.MAV_AUTOPILOT_PX4, 3 << 16, "posctl", True
    params = (("SYS_AUTOSTART", 4001), ("CAL_ROT", -1), ("CAL_ID", 2**31 - 1), ("MC_ROLL_P", 6.5))
    rows = tuple((0, lat, lon, HOME[2] + height_m) for lat, lon, height_m in WAYPOINTS)


class ArduCopter(StandIn):
    autopilot = mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA
    mode, mode_name, sends_bytes = 0, "stabilize", False
    params = (("FRAME_CLASS", 1), ("BATT_PIN", -1), ("ATC_ANG_RLL_P", 4.5))
    rows = ((0, *HOME), *((3, *waypoint) for waypoint in WAYPOINTS))
