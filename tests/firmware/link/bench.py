"""The firmware on a bench: a target, spoken to in batches, with a state made up by the test."""

import contextlib
import math
import time

from boards.launch import open_target
from firmware.link import wire
from groundstation.client.protocol.framing import Packet, decode, mavlink
from hil.rig.lockstep import Lockstep
from tests.boards.rack import need_micropython

TARGETS = ["python", "micropython"]
GROUND, SCRIPT = (255, 190), (wire.SCRIPT_SYSTEM, 190)
LAT, LON, GROUND_M = -353600000, 1491600000, 584


def make(kind, /, **fields):
    """A pymavlink message for vehicle 1, whose other fields are zero."""
    definition = getattr(mavlink, f"MAVLink_{kind.lower()}_message")
    lengths = dict(zip(definition.ordered_fieldnames, definition.array_lengths, strict=True))
    blank = {
        name: b"" if ctype == "char" else [0] * lengths[name] if lengths[name] else 0
        for name, ctype in zip(definition.fieldnames, definition.fieldtypes, strict=True)
    }
    addressed = {name: 1 for name in ("target_system", "target") if name in blank}
    return definition(**blank | addressed | fields)


def quaternion(roll, pitch, heading):
    (cr, sr), (cp, sp), (ch, sh) = (
        (math.cos(angle / 2), math.sin(angle / 2)) for angle in (roll, pitch, heading)
    )
    return [
        cr * cp * ch + sr * sp * sh,
        sr * cp * ch - cr * sp * sh,
        cr * sp * ch + sr * cp * sh,
        cr * cp * sh - sr * sp * ch,
    ]


def of_kind(messages, kind):
    return [message for message in messages if message.get_type() == kind]


def texts(messages):
    return [message.text for message in of_kind(messages, "STATUSTEXT")]


def patiently(seconds=60):
    """For a loop that waits on a condition: fails if it has not ended in time."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield
        time.sleep(0.001)
    raise TimeoutError(f"waited for {seconds} s")


def open_or_skip(name, storage=None):
    if name == "micropython":
        need_micropython()
    return contextlib.closing(open_target(name, storage=storage))


@contextlib.contextmanager
def bench_on(name="python", storage=None):
    with open_or_skip(name, storage) as target:
        yield Bench(target)


class Bench:
    def __init__(self, target):
        self.target = target
        self.untagged = []
        self.link = Lockstep(target, lambda frame: self.untagged.append(decode(frame)))
        self.greeting = self.reset()

    def reset(self, located=True):
        self.time_us = 0
        self.on_ground = True
        self.state = {"attitude_quaternion": [1, 0, 0, 0], "lat": LAT, "lon": LON}
        self.state["alt"] = GROUND_M * 1000
        return self.exchange(self.sensors(1 << wire.SENSOR_RESET_BIT)[not located :])

    def sensors(self, flags=0):
        messages = [
            make("HIL_STATE_QUATERNION", **self.state),
            make("NAMED_VALUE_INT", name=b"WOW", value=self.on_ground),
            make("HIL_SENSOR", time_usec=self.time_us, fields_updated=flags),
        ]
        return [Packet.of(message, wire.SENSOR_SYSTEM, 1) for message in messages]

    def exchange(self, packets):
        self.link.send(packets)
        return [decode(frame) for frame in self.link.receive()]

    def tell(self, kind, /, sender=GROUND, **fields):
        """One message, in a batch in which no time passes."""
        return self.exchange([Packet.of(make(kind, **fields), *sender)])

    def tick(self, packets=()):
        self.time_us += 20_000
        return self.exchange([*packets, *self.sensors()])

    def run(self, seconds):
        return [message for _ in range(round(seconds * 50)) for message in self.tick()]

    def command(self, command, *params):
        """The result, and all that came with it."""
        numbered = {f"param{n}": value for n, value in enumerate(params, 1)}
        answer = self.tell("COMMAND_LONG", command=command, **numbered)
        (ack,) = of_kind(answer, "COMMAND_ACK")
        assert (ack.command, ack.target_system, ack.target_component) == (command, *GROUND)
        return ack.result, answer

    def arm(self, armed=True):
        result, answer = self.command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, armed, wire.FORCE)
        assert result == mavlink.MAV_RESULT_ACCEPTED, texts(answer)

    def fly(self, mode=7):
        """Armed and level at 300 m, northbound."""
        self.on_ground = False
        self.state |= {"alt": (GROUND_M + 300) * 1000, "vx": 4500}
        self.state |= {"ind_airspeed": 4500, "true_airspeed": 4500}
        self.tick()
        self.arm()
        self.command(mavlink.MAV_CMD_DO_SET_MODE, 1, mode)

    def get(self, name):
        answer = self.tell("PARAM_REQUEST_READ", param_id=name.encode(), param_index=-1)
        return of_kind(answer, "PARAM_VALUE")[0].param_value

    def set(self, name, value, sender=GROUND):
        return self.tell("PARAM_SET", sender, param_id=name.encode(), param_value=value)

    def upload(self, items, sender=GROUND, mission_type=0):
        """Each item is a dict of fields. Returns the answer that ended it."""
        answer = self.tell("MISSION_COUNT", sender, count=len(items), mission_type=mission_type)
        while not of_kind(answer, "MISSION_ACK"):
            row = of_kind(answer, "MISSION_REQUEST_INT")[0].seq
            fields = items[row] | {"seq": row, "mission_type": mission_type}
            answer = self.tell("MISSION_ITEM_INT", sender, **fields)
        return answer

    def mission(self):
        (listed,) = of_kind(self.tell("MISSION_REQUEST_LIST"), "MISSION_COUNT")
        answers = [self.tell("MISSION_REQUEST_INT", seq=row) for row in range(listed.count)]
        items = [of_kind(answer, "MISSION_ITEM_INT")[0] for answer in answers]
        return [{name: getattr(item, name) for name in waypoints(1)[0]} for item in items]


def waypoints(count, height_m=100.0):
    fixed = {"command": mavlink.MAV_CMD_NAV_WAYPOINT, "frame": 3, "y": LON, "z": height_m}
    return [fixed | {"x": LAT + 100_001 * (row + 1)} for row in range(count)]
