"""Whatever comes down the line, the firmware goes on answering with finite outputs."""

import math
import random
import struct

import pytest

from boards.bundler.description import declared
from firmware.link import mavlink as mav
from firmware.link import wire
from firmware.link.inbound import INBOUND
from groundstation.client.protocol.framing import Packet, encode, mavlink
from tests.firmware.link.bench import LAT, LON, SCRIPT, make, of_kind, waypoints

PLANE = declared("plane")
COMMANDS = [v for module in (mav, wire) for k, v in vars(module).items() if k.startswith("CMD_")]
MODES = [mode["number"] for mode in PLANE["modes"]]
LOOPS = [loop["id"] for loop in PLANE["loops"]]
WILD = [math.nan, math.inf, -math.inf, 3.4e38, -3.4e38, 1e-44, -1e-30, 9.9e8, -9.9e8, -0.0]
TAME = [0, 0, 0, 1, 1, -1, 2, 3, 0.01, 0.5, 45, 200, 900, wire.FORCE, *MODES[::2], *LOOPS[::3]]
ROUNDS = 1500


def value(name, ctype, rng):
    if ctype in ("float", "double"):
        return rng.choice(WILD if rng.random() < 0.3 else TAME)
    bits = int(ctype.strip("uint_"))
    low = 0 if ctype.startswith("u") else -(2 ** (bits - 1))
    if name == "command":
        return rng.choice(COMMANDS)
    if name.startswith("target") or name == "mission_type":
        return int(rng.random() < 0.05)
    if bits == 32 and name in ("x", "y", "lat", "lon") and rng.random() < 0.7:
        return (LAT if name in ("x", "lat") else LON) + rng.choice([0, 0, 1, 50_000, -9_000_000])
    if name == "time_usec" and rng.random() < 0.8:
        return rng.randrange(700_000)
    if name == "fields_updated":
        return rng.getrandbits(31)
    return rng.choice([0, 0, 1, 2, 3, low, low + 2**bits - 1, rng.randrange(low, low + 2**bits)])


def fields_of(kind, rng):
    fields = {}
    lengths = dict(zip(kind.ordered_fieldnames, kind.array_lengths, strict=True))
    for name, ctype in zip(kind.fieldnames, kind.fieldtypes, strict=True):
        if ctype == "char":
            known = rng.choice([b"WOW", rng.choice(PLANE["params"])["name"].encode()])
            fields[name] = known if rng.random() < 0.7 else b""
        else:
            values = [value(name, ctype, rng) for _ in range(lengths[name] or 1)]
            fields[name] = values if lengths[name] else values[0]
    return fields


def wild_packet(rng):
    """A sound frame's worth of random bytes, or of fields that are extreme, NaN or just odd."""
    luck = rng.random()
    favourites = [mav.COMMAND_LONG, mav.COMMAND_INT] * 6 + [mav.HIL_SENSOR, mav.HIL_GPS] * 2
    kind = mavlink.mavlink_map[rng.choice([*INBOUND, *favourites])]
    if luck < 0.1:
        param = rng.choice(PLANE["params"][1:])
        limit = param[rng.choice(["min", "max", "default"])]
        return Packet.of(
            make("PARAM_SET", param_id=param["name"].encode(), param_value=limit), *SCRIPT
        )
    if luck < 0.8:
        return Packet.of(kind(**fields_of(kind, rng)), *SCRIPT)
    payload = bytearray(rng.randbytes(kind.unpacker.size))
    if kind.id == mav.HIL_SENSOR:
        payload[63] &= 0x7F  # a reset would end the flight
    addressee = INBOUND[kind.id][-1]
    if addressee >= 0:
        fields = list(kind.unpacker.unpack(payload))
        fields[addressee] = 1
        payload = kind.unpacker.pack(*fields)
    return Packet(kind.id, *SCRIPT, bytes(payload))


def wild_mission(rng):
    """Wild in all that the firmware does not refuse an item for."""
    items = []
    for _ in range(rng.randrange(1, 7)):
        fields = fields_of(mavlink.MAVLink_mission_item_int_message, rng)
        item = {name: fields[name] for name in ("param1", "param2", "param3", "param4")}
        item |= rng.choice(waypoints(3)) | {"z": rng.choice([math.nan, 0, -900, 100, 4e4])}
        item["command"] = rng.choice([16, 16, 17, 18, 19, 20, 21, 22, 31, 177, 178, 189])
        item["param1"] = 0 if item["command"] == 177 else item["param1"]
        items.append(item | rng.choice([{}, {}, {"x": 0, "y": 0}, {"x": LAT}]))
    return items


def assert_sound(answer):
    for outputs in of_kind(answer, "HIL_ACTUATOR_CONTROLS"):
        assert all(abs(output) <= 1 for output in outputs.controls), outputs


def real_sensors(bench, rng):
    """Level and northbound, with the noise that tells a live sensor from a stuck one."""
    speed, state = bench.state.get("vx", 0), bench.state
    place = {name: state[name] for name in ("lat", "lon", "alt")}
    readings = {"zacc": -9.8, "xgyro": 0, "xmag": 0.25, "zmag": -0.5}
    readings |= {"diff_pressure": 0.006 * (speed / 100) ** 2, "pressure_alt": state["alt"] / 1000}
    noisy = {name: value + rng.gauss(0, 0.001) for name, value in readings.items()}
    messages = [
        make("HIL_GPS", fix_type=3, vn=speed + rng.randrange(3), **place),
        make("NAMED_VALUE_INT", name=b"WOW", value=bench.on_ground),
        make("HIL_SENSOR", time_usec=bench.time_us, fields_updated=0x1FFF, **noisy),
    ]
    return [Packet.of(message, wire.SENSOR_SYSTEM, 1) for message in messages]


def begin_anywhere(bench, rng):
    """Flying in any mode, rolling, or not yet knowing where it is."""
    luck = rng.random()
    bench.reset(located=luck > 0.1)
    bench.upload(wild_mission(rng), SCRIPT)
    if luck > 0.3:
        bench.fly(rng.choice([*MODES, 10, 10, 10]))
    elif luck > 0.1:
        bench.arm()
        bench.command(mav.CMD_DO_SET_MODE, 1, rng.choice([0, 5, 10, 13]))


def batter(bench, seed, rounds=ROUNDS):
    """Returns the share of ticks in which it was armed."""
    rng = random.Random(seed)
    armed = 0
    for turn in range(rounds):
        if turn % 30 == 0:
            begin_anywhere(bench, rng)
        bench.time_us += 20_000
        packets = real_sensors(bench, rng) if turn % 60 < 30 else bench.sensors()
        for _ in range(3):
            packets.insert(rng.randrange(len(packets)), wild_packet(rng))
        answer = bench.exchange(packets)
        assert_sound(answer)
        assert answer[0].time_usec == bench.time_us
        armed += answer[0].mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED > 0
    return armed / rounds


def test_sound_frames_with_wild_payloads_never_raise_armed_or_flying(each_bench):
    assert batter(each_bench, seed=0) > 0.5


def test_random_bytes_in_flight_change_no_output(each_bench):
    def outputs(noise):
        each_bench.reset()
        each_bench.fly(mode=12)
        flown = []
        for _ in range(100):
            each_bench.target.write(noise())
            flown.append(each_bench.tick()[0].controls)
        return flown

    rng = random.Random(3)
    headers = [struct.pack("<BBxxxBBHx", 0xFD, INBOUND[m][2], 1, 1, m) for m in INBOUND]
    noisy = outputs(lambda: rng.randbytes(rng.randrange(200)) + rng.choice(headers))
    assert noisy == outputs(lambda: b"")
    assert len({tuple(controls) for controls in noisy}) > 20


@pytest.mark.parametrize("parity", [0, wire.TAG_PARITY])
def test_frames_with_any_tag_leave_the_next_flight_untouched(bench, parity):
    rng = random.Random(parity)
    bench.fly()
    for _ in range(1000):
        bench.target.write(
            encode(wild_packet(rng), 0, rng.choice([0x81, 1, 2, 0x83, 255]) ^ parity)
        )
    bench.target.read(0)
    assert bench.reset()[0].time_usec == 0
    assert bench.tick()[0].time_usec == 20_000


def test_a_batch_that_provokes_more_frames_than_tags_can_count_is_still_answered(bench):
    bench.upload(waypoints(3))
    bench.command(mav.CMD_DO_SET_MODE, 1, 13)
    arming = [{"command": mav.CMD_COMPONENT_ARM_DISARM, "param1": n % 2} for n in range(1, 17)]
    for _ in range(2):
        answer = bench.exchange([Packet.of(make("COMMAND_LONG", **f), *SCRIPT) for f in arming])
        assert 48 <= len(answer) <= wire.TAG_POSITION
