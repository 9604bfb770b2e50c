"""What the rig tells the window beside the vehicles' telemetry."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware.link import wire
from groundstation.client.geo import offset_m
from groundstation.client.protocol import obstacles, rig_choices
from groundstation.client.protocol.framing import Packet, encode, mavlink
from groundstation.client.protocol.obstacles import Box, obstacle_packets
from groundstation.client.tracking.station import Station
from tests.groundstation.frames import frame

RIG = (wire.RIG_SYSTEM, 191)
SIZES = st.floats(0, 1e5, width=32)
BOXES = st.builds(Box, st.floats(-89, 89), st.floats(-180, 180), *[SIZES] * 5)
WORDS = st.text(st.characters(min_codepoint=32, max_codepoint=126), min_size=1, max_size=16)
OBSTACLES_FORMAT_1 = (
    "f1a100001f0100010011f1e9 0009e858 0000b442 0000a041 00000040 0000a040 0000803f"
)


def rig_heartbeat():
    return frame(
        mavlink.MAVLink_heartbeat_message(0, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, 0, 3), *RIG
    )


def after(*packets):
    station = Station()
    for packet in packets:
        station.receive(encode(packet, 0))
    return station


@given(st.lists(BOXES, max_size=10), st.randoms())
def test_obstacles_arrive_whole_in_any_order(boxes, random):
    packets = obstacle_packets(boxes, RIG[1]) * 2
    random.shuffle(packets)
    heard = after(*packets).obstacles
    assert len(heard) == len(boxes)
    assert all(got == pytest.approx(sent, abs=1e-7) for got, sent in zip(heard, boxes, strict=True))


def test_obstacles_of_format_1_still_read_and_lie_along_their_heading():
    packet = Packet(mavlink.MAVLINK_MSG_ID_TUNNEL, *RIG, bytes.fromhex(OBSTACLES_FORMAT_1))
    (box,) = after(packet).obstacles
    assert box[2:] == (90, 20, 2, 5, 1)
    assert offset_m(*box[:2], *box.outline()[0]) == pytest.approx((-1, 10), abs=1e-3)


@given(WORDS, st.lists(WORDS, min_size=1, max_size=6))
def test_the_names_of_a_faults_values_arrive(name, choices):
    packet = rig_choices.choices_packet(name, choices, RIG[1])
    assert after(packet).rig_choices == {name: choices}


@given(st.sampled_from([obstacles.PAYLOAD_TYPE, rig_choices.PAYLOAD_TYPE]), st.binary(max_size=131))
def test_any_payload_gives_only_boxes_that_can_be_drawn(kind, rest):
    station = after(Packet(mavlink.MAVLINK_MSG_ID_TUNNEL, *RIG, kind.to_bytes(2, "little") + rest))
    assert all(abs(lat) < 100 for box in station.obstacles for lat, _ in box.outline())


def test_a_rig_that_returns_after_a_silence_starts_with_no_scenery():
    station = Station(lambda _: None)
    wall = encode(obstacle_packets([Box(47, 8, 0, 1, 1, 1)], RIG[1])[0], 0)
    for each in (wall, rig_heartbeat(), rig_heartbeat()):
        station.receive(each)
    assert len(station.obstacles) == 1
    station.poll(10)
    station.receive(rig_heartbeat())
    assert station.obstacles == []
