"""The host's framing against pymavlink, and against noise."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pymavlink.dialects.v10 import common as mavlink1

from groundstation.client.protocol.framing import Packet, Splitter, decode, encode, mavlink, peek
from tests.firmware.link.bench import make
from tests.firmware.link.test_codec import PADDING, cut, examples, noise, packed

KINDS = sorted(mavlink.mavlink_map)
MESSAGES = [message for message, _ in examples([0, 22, 30, 73, 76, 107, 110, 253, 350, 11020])]


def signed(message):
    sender = mavlink.MAVLink(None, 255, 190)
    sender.signing.secret_key, sender.signing.sign_outgoing = bytes(32), True
    return bytes(message.pack(sender))


FRAMES = [packed(message) for message in MESSAGES] + [signed(make("COMMAND_LONG", command=400))]
VERSION_1 = bytes(mavlink1.MAVLink_param_request_list_message(1, 0).pack(mavlink1.MAVLink(None, 9)))


def test_a_packet_is_framed_byte_for_byte_as_pymavlink_does():
    for message in MESSAGES:
        frame = encode(Packet.of(message, 7, 8), 9)
        assert frame == packed(message, 7, 8, 9)
        assert decode(frame).to_dict() == message.to_dict()


def test_a_message_with_a_field_called_id_keeps_its_kind():
    assert Packet.of(make("STATUSTEXT", id=22), 1, 1).message == mavlink.MAVLINK_MSG_ID_STATUSTEXT


@pytest.mark.parametrize("frame", [VERSION_1, FRAMES[-1]])
def test_version_1_and_signed_frames_become_plain_version_2(frame):
    assert Splitter().feed(frame) == [frame]
    assert decode(encode(peek(frame), 0)).to_dict() == decode(frame).to_dict()


@given(
    st.lists(st.tuples(noise, st.sampled_from([*FRAMES, VERSION_1]))),
    st.lists(st.integers(0, 9999)),
)
def test_every_frame_is_found_between_noise_however_the_bytes_are_cut(pieces, places):
    splitter = Splitter()
    stream = b"".join(junk + frame for junk, frame in pieces) + PADDING
    found = [frame for chunk in cut(stream, places) for frame in splitter.feed(chunk)]
    assert found == [frame for _, frame in pieces]


@pytest.mark.parametrize("payload", [b"", b"\xff" * 255, bytes(range(255)), b"\x80\0\xc3" * 9])
def test_a_sound_frame_of_any_known_message_decodes_whatever_it_holds(payload):
    for kind in KINDS:
        (frame,) = Splitter().feed(encode(Packet(kind, 1, 1, payload), 0))
        assert decode(frame).get_msgId() == kind


@given(st.text(st.characters(min_codepoint=1, codec="utf-8"), max_size=12))
@example("Rollwinkel über 30°")
def test_a_status_text_is_utf_8(text):
    packet = Packet.of(mavlink.MAVLink_statustext_message(4, text.encode(), 7, 1), 1, 1)
    assert decode(encode(packet, 0)).text == text
