"""What Mission Planner and QGroundControl send, and what they wait for. Neither runs here.

The sequences follow their source: `MAVLinkInterface.cs`, `mav_mission.cs`, `FlightPlanner.cs` and
`FlightData.cs` of the one; `InitialConnectStateMachine.cc`, `StandardModes.cc`, `PlanManager.cc`
and `APMFirmwarePlugin.cc` of the other. Their timeouts run on the flight's clock.
"""

import contextlib
import math
import socket
import struct
from collections import deque

import hilpilot
from groundstation.client.protocol.framing import mavlink
from tests.firmware.link.bench import make
from tests.flights.support import write

MISSION, FENCE, RALLY = range(3)
ITEM_FIELDS = ("command", "frame", "x", "y", "z", "param1")
RELATIVE = mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT
# Both take the numbers from ArduPilot's tables.
PLANE_MODES = {"auto": 10, "rtl": 11, "loiter": 12, "takeoff": 13, "guided": 15}
COPTER_MODES = {"auto": 3, "guided": 4, "loiter": 5, "rtl": 6}


@contextlib.contextmanager
def connected(kind, folder, scenario, **options):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        gcs = f"127.0.0.1:{udp.getsockname()[1]}"
        with hilpilot.start(write(folder, scenario), scripted=False, gcs=gcs, **options) as flight:
            station = kind(flight, udp)
            station.connect()
            yield station


class Station:
    """One end of a link, which moves the flight on while it waits."""

    def __init__(self, flight, udp):
        self.flight, self._udp = flight, udp
        self._codec = mavlink.MAVLink(None, 255, mavlink.MAV_COMP_ID_MISSIONPLANNER)
        self._unread, self._rig, self._beat_s = deque(), None, 0.0
        self.latest, self.texts = {}, []

    @property
    def sees_ardupilot(self):
        return self.latest["HEARTBEAT"].autopilot == mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA

    @property
    def is_plane(self):
        return self.latest["HEARTBEAT"].type == mavlink.MAV_TYPE_FIXED_WING

    def mode_number(self, name):
        return (PLANE_MODES if self.is_plane else COPTER_MODES)[name]

    def send(self, kind, /, **fields):
        message = make(kind, **fields)
        if "target_component" in message.fieldnames:
            message.target_component = fields.get("target_component", 1)
        self._udp.sendto(message.pack(self._codec), self._rig)

    def hear(self, *kinds, within_s=1.0, where=lambda message: True):
        """The next such message from the vehicle, or None."""
        end_s = self.flight.t_s + within_s
        while self._unread or self.flight.t_s < end_s:
            if not self._unread:
                self._step()
            elif (message := self._unread.popleft()).get_type() in kinds and where(message):
                return message
        return None

    def expect(self, *kinds, **options):
        message = self.hear(*kinds, **options)
        assert message, (kinds, self.texts)
        return message

    def post(self, command, *params):
        numbered = {f"param{n}": value for n, value in enumerate(params, 1)}
        self.send("COMMAND_LONG", command=command, **numbered)

    def verdict(self, command):
        return self.expect("COMMAND_ACK", where=lambda ack: ack.command == command).result

    def command(self, command, *params):
        self.post(command, *params)
        return self.verdict(command)

    def arm(self):
        assert self.command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1) == 0, self.texts

    def read_params(self):
        self.send("PARAM_REQUEST_LIST", target_component=self.param_component)
        values = [self.expect("PARAM_VALUE")]
        while len(values) < values[0].param_count:
            values.append(self.expect("PARAM_VALUE"))
        assert [value.param_index for value in values] == list(range(len(values)))
        self.params = {value.param_id: value for value in values}

    def set_param(self, name, value):
        kind = self.params[name].param_type
        self.send("PARAM_SET", param_id=name.encode(), param_value=value, param_type=kind)
        return self.expect("PARAM_VALUE", where=lambda echo: echo.param_id == name).param_value

    def download(self, kind):
        self.send("MISSION_REQUEST_LIST", mission_type=kind)
        count = self.expect("MISSION_COUNT", where=lambda m: m.mission_type == kind).count
        items = []
        for row in range(count):
            self.send("MISSION_REQUEST_INT", seq=row, mission_type=kind)
            item = self.expect("MISSION_ITEM_INT")
            assert (item.seq, item.mission_type, item.target_system) == (row, kind, 255)
            items.append({name: getattr(item, name) for name in ITEM_FIELDS})
        self.send("MISSION_ACK", mission_type=kind)
        return items

    def with_home(self, items, kind):
        """Only ArduPilot is sent a home row."""
        home = self.latest["HOME_POSITION"]
        row = (16, 0, home.latitude, home.longitude, float(home.altitude // 1000), 0)
        is_sent = kind == MISSION and self.sees_ardupilot
        return [dict(zip(ITEM_FIELDS, row, strict=True))] * is_sent + items

    def steer_by_item(self, current, lat_deg, lon_deg, height_m):
        """ArduPilot's way: 2 flies there, and 3 only to that height."""
        place = {"x": lat_deg, "y": lon_deg, "z": height_m, "frame": RELATIVE}
        self.send("MISSION_ITEM", command=16, current=current, autocontinue=1, **place)
        assert self.expect("MISSION_ACK").type == mavlink.MAV_MISSION_ACCEPTED, self.texts

    def _step(self):
        self.flight.step()
        with contextlib.suppress(BlockingIOError):
            while True:
                data, self._rig = self._udp.recvfrom(65536)
                for message in self._codec.parse_buffer(data) or ():
                    if (message.get_srcSystem(), message.get_srcComponent()) == (1, 1):
                        self._unread.append(message)
                        self.latest[message.get_type()] = message
                        if message.get_type() == "STATUSTEXT":
                            self.texts.append((message.severity, message.text))
        if self._rig and self.flight.t_s >= self._beat_s:
            self._beat_s = self.flight.t_s + 1
            self.send("HEARTBEAT", type=mavlink.MAV_TYPE_GCS, autopilot=8, mavlink_version=3)

    def _ask_for_streams(self):
        for stream in (1, 2, 3, 6, 10, 11, 12):
            self.send("REQUEST_DATA_STREAM", req_stream_id=stream, req_message_rate=2, start_stop=1)


class MissionPlanner(Station):
    param_component = 1

    def connect(self):
        self.expect("HEARTBEAT")
        self.send("STATUSTEXT", severity=6, text=b"Mission Planner 1.3")
        self.post(mavlink.MAV_CMD_REQUEST_MESSAGE, mavlink.MAVLINK_MSG_ID_AUTOPILOT_VERSION)
        self.post(mavlink.MAV_CMD_REQUEST_AUTOPILOT_CAPABILITIES)
        self.send("AUTOPILOT_VERSION_REQUEST")
        self.capabilities = self.expect("AUTOPILOT_VERSION").capabilities
        assert not self.capabilities & mavlink.MAV_PROTOCOL_CAPABILITY_FTP  # or it would use that
        self.post(mavlink.MAV_CMD_DO_SEND_BANNER)
        self.read_params()
        self._ask_for_streams()

    def upload(self, items, kind):
        assert self.capabilities & mavlink.MAV_PROTOCOL_CAPABILITY_MISSION_INT
        items = self.with_home(items, kind)
        self.send("MISSION_COUNT", count=len(items), mission_type=kind)
        assert self.expect("MISSION_REQUEST", "MISSION_REQUEST_INT", within_s=0.7).seq == 0
        for row, item in enumerate(items):
            self._send_item(item | {"seq": row, "mission_type": kind, "autocontinue": 1})
        self.send("MISSION_ACK", mission_type=kind)
        self.post(mavlink.MAV_CMD_GET_HOME_POSITION)
        self.expect("HOME_POSITION", within_s=0.7)
        return items

    def _send_item(self, fields):
        """It is deaf to MISSION_REQUEST_INT here."""
        for _ in range(11):
            self.send("MISSION_ITEM_INT", **fields)
            answer = self.hear("MISSION_ACK", "MISSION_REQUEST", within_s=0.45)
            if answer and answer.get_type() == "MISSION_ACK":
                assert answer.type == mavlink.MAV_MISSION_ACCEPTED, self.texts
                return
            if answer and answer.seq == fields["seq"] + 1:
                return
        raise TimeoutError(f"item {fields['seq']}")

    def set_mode(self, name):
        number = self.mode_number(name)
        self.post(mavlink.MAV_CMD_DO_SET_MODE, 1, number)
        for _ in range(2):
            self.send("SET_MODE", base_mode=1, custom_mode=number)

    def take_off(self, height_m):
        self.arm()
        self.set_mode("guided")
        assert self.command(mavlink.MAV_CMD_NAV_TAKEOFF, 0, 0, 0, 0, 0, 0, height_m) == 0

    def start_mission(self):
        self.set_mode("auto")
        self.arm()

    def fly_to(self, lat_deg, lon_deg, height_m):
        if self.sees_ardupilot:
            self.set_mode("guided")
        if self.sees_ardupilot and self.is_plane:
            self.steer_by_item(2, lat_deg, lon_deg, height_m)
        else:
            place = {"lat_int": int(lat_deg * 1e7), "lon_int": int(lon_deg * 1e7), "alt": height_m}
            only_place = {"coordinate_frame": RELATIVE, "type_mask": 0xFDF8}
            self.send("SET_POSITION_TARGET_GLOBAL_INT", **place, **only_place)

    def change_height(self, old_m, new_m):
        self.steer_by_item(3, 0, 0, new_m)


class QGroundControl(Station):
    param_component = 0

    def connect(self):
        self.expect("HEARTBEAT")
        if self.sees_ardupilot:
            self._ask_for_streams()
            for name in ("HOME_POSITION", "EXTENDED_SYS_STATE"):
                stream = getattr(mavlink, f"MAVLINK_MSG_ID_{name}")
                assert self.command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, stream, 1e6) == 0
        self.capabilities = self._request("AUTOPILOT_VERSION").capabilities
        modes = [self._request("AVAILABLE_MODES", 1)]
        while modes[-1].mode_index < modes[-1].number_modes:
            modes.append(self._request("AVAILABLE_MODES", modes[-1].mode_index + 1))
        self.mode_names = {mode.custom_mode: mode.mode_name for mode in modes}
        for absent in (397, 395, 259, 280):  # metadata, in two ways; a camera; a gimbal
            assert self.command(mavlink.MAV_CMD_REQUEST_MESSAGE, absent) != 0
        if self.sees_ardupilot:
            self._miss_the_parameter_file()
        self.read_params()
        self.send("SYSTEM_TIME", time_unix_usec=1_700_000_000_000_000)
        self.download(MISSION)
        self.download(FENCE)
        assert not self.capabilities & mavlink.MAV_PROTOCOL_CAPABILITY_MISSION_RALLY

    def _request(self, name, index=0):
        self.latest.pop(name, None)
        number = getattr(mavlink, f"MAVLINK_MSG_ID_{name}")
        assert self.command(mavlink.MAV_CMD_REQUEST_MESSAGE, number, index) == 0
        return self.latest.get(name) or self.expect(name)

    def _miss_the_parameter_file(self):
        """Only "file not found" sends it on at once to the list of parameters."""
        name = b"@PARAM/param.pck"
        opening = struct.pack("<HBBBBBBI", 0, 0, 4, len(name), 0, 0, 0, 0) + name
        self.send("FILE_TRANSFER_PROTOCOL", payload=list(opening.ljust(251, b"\0")))
        answer = self.expect("FILE_TRANSFER_PROTOCOL").payload
        assert (answer[0], answer[3], answer[12]) == (1, 129, 10)

    def upload(self, items, kind):
        items = self.with_home(items, kind)
        self.send("MISSION_COUNT", count=len(items), mission_type=kind)
        while True:
            answer = self.expect("MISSION_REQUEST", "MISSION_REQUEST_INT", "MISSION_ACK")
            assert answer.mission_type == kind
            if answer.get_type() == "MISSION_ACK":
                assert answer.type == mavlink.MAV_MISSION_ACCEPTED, self.texts
                return items
            row = {"seq": answer.seq, "current": answer.seq == 0, "mission_type": kind}
            unset_yaw = {"param4": math.nan, "autocontinue": 1} if kind == MISSION else {}
            self.send("MISSION_ITEM_INT", **items[answer.seq], **row, **unset_yaw)

    def set_mode(self, name):
        number = self.mode_number(name)
        if self.sees_ardupilot:
            self.post(mavlink.MAV_CMD_DO_SET_MODE, 1, number)
        else:
            flags = self.latest["HEARTBEAT"].base_mode & ~0x5D | 1
            self.send("SET_MODE", base_mode=flags, custom_mode=number)
        self.expect("HEARTBEAT", within_s=1.3, where=lambda beat: beat.custom_mode == number)

    def take_off(self, height_m):
        self.set_mode("takeoff" if self.is_plane else "guided")
        self.arm()
        if not self.is_plane:
            assert self.command(mavlink.MAV_CMD_NAV_TAKEOFF, 0, 0, 0, 0, 0, 0, height_m) == 0

    def start_mission(self):
        self.set_mode("auto" if self.is_plane else "guided")
        self.arm()
        if not self.is_plane:
            assert self.command(mavlink.MAV_CMD_MISSION_START) == 0

    def fly_to(self, lat_deg, lon_deg, height_m):
        """Its first time, it tries the newer way and the older together."""
        altitude_m = self.latest["HOME_POSITION"].altitude / 1000 + height_m
        place = {"x": int(lat_deg * 1e7), "y": int(lon_deg * 1e7), "z": altitude_m, "frame": 0}
        how = {"param1": -1, "param2": 1, "param4": math.nan}
        self.send("COMMAND_INT", command=mavlink.MAV_CMD_DO_REPOSITION, **place, **how)
        assert self.verdict(mavlink.MAV_CMD_DO_REPOSITION) == 0
        if self.sees_ardupilot:
            self.set_mode("guided")
            self.steer_by_item(2, lat_deg, lon_deg, height_m)

    def change_height(self, old_m, new_m):
        self.set_mode("guided")
        frame = mavlink.MAV_FRAME_LOCAL_OFFSET_NED
        offset = {"coordinate_frame": frame, "type_mask": 0xFFF8, "z": old_m - new_m}
        self.send("SET_POSITION_TARGET_LOCAL_NED", **offset)
