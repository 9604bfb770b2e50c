"""A batch acts only when whole, and only once."""

import pytest

from firmware.link import wire
from groundstation.client.protocol.framing import Packet, Splitter, decode, encode, mavlink
from tests.firmware.link.bench import GROUND, make, of_kind, patiently

ARM = Packet.of(make("COMMAND_LONG", command=400, param1=1), *GROUND)


def tagged(packets, parity=wire.TAG_PARITY):
    """The frames of the batch that follows a reset."""
    last = len(packets)
    return [
        encode(packet, 0, parity | position | wire.TAG_LAST * (position == last))
        for position, packet in enumerate(packets, 1)
    ]


def answer_to(bench, frames):
    bench.target.write(b"".join(frames))
    return [frame for frame in Splitter().feed(bench.target.read(0)) if frame[3]]


@pytest.mark.parametrize("armed", [False, True])
def test_every_sensor_frame_gets_one_answer_first_and_with_its_time(each_bench, armed):
    each_bench.arm(armed)
    for _ in range(60):
        answer = each_bench.tick()
        assert of_kind(answer, "HIL_ACTUATOR_CONTROLS") == [answer[0]]
        assert (answer[0].time_usec, answer[0].flags) == (each_bench.time_us, wire.FLAG_LOCKSTEP)
        assert bool(answer[0].mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED) == armed


@pytest.mark.parametrize("missing", range(4))
def test_a_batch_with_a_frame_missing_does_nothing_until_it_comes_whole(bench, missing):
    frames = tagged([ARM, *bench.sensors()])
    assert answer_to(bench, frames[:missing] + frames[missing + 1 :]) == []
    assert not bench.target.autopilot.supervisor.armed
    answer = [decode(frame) for frame in answer_to(bench, frames)]
    assert [ack.result for ack in of_kind(answer, "COMMAND_ACK")] == [0]


def test_a_repeated_batch_gets_the_same_bytes_and_acts_once(bench):
    frames = tagged([ARM, *bench.sensors()])
    first = answer_to(bench, frames)
    assert "Armed" in [message.text for message in of_kind(map(decode, first), "STATUSTEXT")]
    assert answer_to(bench, frames) == first


def test_a_reset_acts_whatever_parity_came_before(bench):
    for parity in (0, wire.TAG_PARITY):
        answer_to(bench, [encode(ARM, 0)])
        assert bench.target.autopilot.supervisor.armed
        answer_to(bench, tagged(bench.sensors(1 << wire.SENSOR_RESET_BIT), parity))
        assert not bench.target.autopilot.supervisor.armed


def test_a_message_for_another_system_is_ignored(bench):
    answer = bench.tell("COMMAND_LONG", command=400, param1=1, target_system=2)
    assert [message.get_type() for message in answer] == ["HEARTBEAT"]
    assert not answer[0].base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED


def test_with_no_rig_it_sends_heartbeats_and_lists_its_parameters(each_bench):
    heard, target, splitter = [], each_bench.target, Splitter()
    target.write(encode(Packet.of(make("PARAM_REQUEST_LIST"), *GROUND), 0))

    def is_whole():
        values = of_kind(heard, "PARAM_VALUE")
        return values and len(values) == values[0].param_count and of_kind(heard, "HEARTBEAT")

    for _ in patiently():
        heard += map(decode, splitter.feed(target.read(0.1)))
        if is_whole():
            break
    values = of_kind(heard, "PARAM_VALUE")
    assert [value.param_index for value in values] == list(range(values[0].param_count))
