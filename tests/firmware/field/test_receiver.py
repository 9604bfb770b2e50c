"""The receiver's decoders, on bytes alone."""

import random
from types import SimpleNamespace

import pytest

from firmware.field.crsf import scan_crsf
from firmware.field.receiver import LOST_MS, Receiver
from firmware.field.sbus import scan_sbus
from hil.chips.receivers import crsf_channels, crsf_frame, crsf_statistics, sbus_frame

SCANS = {"crsf": scan_crsf, "sbus": scan_sbus}
FRAMED = {"crsf": crsf_channels, "sbus": sbus_frame}
CENTRED, MOVED = (992,) * 16, (172, 1811, *range(200, 1600, 100))

both = pytest.mark.parametrize("protocol", FRAMED)


class Listener:
    def __init__(self, protocol):
        self.now_ms, self._data = 0, b""
        time = SimpleNamespace(ticks_ms=lambda: self.now_ms, ticks_diff=int.__sub__)
        wiring = {"receiver": {"chip": protocol, "scan": SCANS[protocol]}}
        self.receiver = Receiver(SimpleNamespace(wiring=wiring, time=time, uart=lambda *_: self))

    def read(self):
        return self._data

    def hear(self, data):
        self._data = data
        return self.receiver.poll()


def test_the_models_checksum_is_dvb_s2s():
    assert crsf_frame(ord("1"), b"23456789")[-1] == 0xBC  # its check value


@both
def test_the_ends_of_a_stick_are_988_and_2012_microseconds(protocol):
    listener = Listener(protocol)
    assert listener.hear(FRAMED[protocol]((172, 992, 1811, *CENTRED[3:])) * 3)
    assert list(listener.receiver.pulses_us[:3]) == [988, 1500, 2012]


@both
@pytest.mark.parametrize("seed", range(5))
def test_any_channels_come_through_however_the_bytes_are_cut(protocol, seed):
    luck, listener = random.Random(seed), Listener(protocol)
    listener.hear(FRAMED[protocol](CENTRED) * 2)
    for _ in range(40):
        counts = [luck.randrange(2048) for _ in range(16)]
        frame = FRAMED[protocol](counts)
        cut = luck.randrange(len(frame))
        assert (listener.hear(frame[:cut]), listener.hear(frame[cut:])) == (False, True)
        wanted = [1500 + (count - 992) / 1.6 for count in counts]
        assert list(listener.receiver.pulses_us) == pytest.approx(wanted, abs=0.51)


@both
def test_it_believes_only_the_third_good_frame_in_a_row(protocol):
    listener, frame = Listener(protocol), FRAMED[protocol](MOVED)
    assert not listener.hear(frame * 2 + b"\x55" + frame * 2)
    assert not listener.receiver.has_signal
    assert listener.hear(frame) and listener.receiver.has_signal
    assert not listener.hear(b"\x55" + FRAMED[protocol](CENTRED) * 2)
    assert listener.receiver.pulses_us[0] == 988


@both
def test_noise_never_raises_and_moves_no_stick(protocol):
    luck, listener, frame = random.Random(1), Listener(protocol), FRAMED[protocol](MOVED)
    likely = b"\x00\x00\x0f\xc8\x18\x16\x14\x04\x03"
    for _ in range(300):
        noise = luck.randbytes(luck.randrange(400))
        assert not listener.hear(noise + b"\x55" + frame * luck.randrange(2) + b"\x55")
    assert not any(listener.receiver.pulses_us)
    for _ in range(300):  # these may well make frames
        listener.hear(bytes(luck.choices(likely, k=luck.randrange(400))))
    listener.hear(bytes(70))
    assert listener.hear(frame * 6) and listener.receiver.pulses_us[0] == 988


def test_no_wrong_bit_passes_in_crsf():
    frame = crsf_channels(MOVED)
    for bit in range(8 * len(frame)):
        listener = Listener("crsf")
        damaged = (int.from_bytes(frame, "big") ^ 1 << bit).to_bytes(len(frame), "big")
        assert not listener.hear(frame * 2 + damaged)


@pytest.mark.parametrize(
    ("protocol", "lost"),
    [
        ("crsf", b""),
        ("sbus", b""),
        ("crsf", crsf_statistics(0) + crsf_channels(CENTRED) * 4),
        ("sbus", sbus_frame(CENTRED, is_failsafe=True) * 4),
    ],
    ids=["crsf silent", "sbus silent", "crsf flagged", "sbus flagged"],
)
def test_silence_or_the_failsafe_flag_loses_the_signal(protocol, lost):
    listener, frame = Listener(protocol), FRAMED[protocol](MOVED)
    listener.hear(frame * 3)
    listener.now_ms = LOST_MS
    assert not listener.hear(lost) and listener.receiver.has_signal
    listener.now_ms += 1
    assert not listener.hear(lost) and not listener.receiver.has_signal
    assert listener.receiver.pulses_us[0] == 988
    assert not listener.hear(crsf_statistics(90) * (protocol == "crsf") + frame * 2)
    assert listener.hear(frame)


def test_other_traffic_between_the_frames_does_not_break_their_row():
    frame = crsf_channels(MOVED)
    assert Listener("crsf").hear((crsf_statistics(80) + crsf_frame(0x29, b"name") + frame) * 3)
    sbus2 = [sbus_frame(MOVED)[:-1] + bytes([footer]) for footer in (0x04, 0x14, 0x24)]
    assert Listener("sbus").hear(sbus2[0] + b"\x03\xc0\x0f" + sbus2[1] + sbus2[2])
