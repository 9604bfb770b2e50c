"""The blackbox, from the firmware to a file that pyulog reads."""

import math
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyulog import ULog

import hilpilot
from firmware import blackbox as firmware_blackbox
from firmware.link import wire
from groundstation.client.blackbox import TERMS, Receiver, recording_of, ring_records, spectrum
from groundstation.client.files.tlog import Log, Stream
from groundstation.client.files.ulog import read_ulog
from groundstation.client.live.links import UdpLink
from groundstation.client.logs.blackbox import logged_blackbox
from groundstation.client.protocol.description import Description
from groundstation.client.protocol.framing import Packet, peek
from tests.boards.rack import need_image, need_micropython
from tests.flights.support import ALOFT, accepted, flying, write
from tests.hilpilot.test_commands import run

STORED = Path(__file__).with_name("format_1")
QUAD = 'aircraft = "quad"\n[start]\nheight_m = 30\n'
TURN = """
outcome = "completed"
{}
[[timeline]]
at_s = 0.2
do = "heading_deg"
value = 40
[[timeline]]
at_s = 1.8
do = "set"
name = "ROLL_P"
value = 3.5
[[timeline]]
at_s = 2
do = "end"
"""


@pytest.fixture(autouse=True)
def _no_report(monkeypatch):
    monkeypatch.setattr("hil.report.page.write_report", lambda *_: None)


def need(target):
    {"micropython": need_micropython, "pico-emu": lambda: need_image(target)}.get(target, int)()


@pytest.mark.parametrize(
    ("start", "target"),
    [
        pytest.param(ALOFT, "python", id="plane"),
        pytest.param(QUAD, "python", id="quad"),
        pytest.param(QUAD.replace("quad", "heli"), "python", id="heli"),
        pytest.param(ALOFT, "micropython", id="plane-micropython"),
        pytest.param(QUAD, "micropython", id="quad-micropython"),
        pytest.param(ALOFT, "pico-emu", id="plane-pico"),
        pytest.param(QUAD, "pico-emu", id="quad-pico"),
    ],
)
def test_pyulog_reads_it_and_its_values_are_the_flight_s(tmp_path, start, target):
    """Against what crossed the link by other ways. A Pico gives its ring, others the stream."""
    need(target)
    result = hilpilot.fly(write(tmp_path, TURN.format(start)), target=target, out=tmp_path)
    ulog, log = ULog(str(tmp_path / "blackbox.ulg")), Log.open(tmp_path / "flight.tlog")
    assert not ulog.file_corruption

    def logged(system, kind, field, name=""):
        stream = Stream(system, 1, kind, name)
        times_us, values = (log.series(stream, each)[1] for each in ("time_usec", field))
        return dict(zip(times_us.tolist(), values, strict=True))

    gyro, outputs = ulog.get_dataset("gyro").data, ulog.get_dataset("outputs").data
    times_us, tick_us = gyro["timestamp"].tolist(), 1_000_000 // result.rate_hz
    first_us = times_us[0] if target == "pico-emu" else tick_us
    assert times_us == list(range(first_us, round(result.sim_s * 1e6) + 1, tick_us))
    assert times_us[-1] - times_us[0] >= (
        0.3e6 if (start, target) == (ALOFT, "pico-emu") else 1.5e6
    )
    for axis in "xyz":
        sensed = logged(wire.SENSOR_SYSTEM, "HIL_SENSOR", f"{axis}gyro")
        assert gyro[axis].tolist() == [sensed[t] for t in times_us]
    answers = logged(1, "HIL_ACTUATOR_CONTROLS", "controls")
    columns = np.column_stack([v for name, v in outputs.items() if name != "timestamp"])
    assert columns.std(axis=0).max() > 0.001
    assert np.array_equal(columns, [answers[t][: columns.shape[1]] for t in times_us])

    compared = 0
    for name in {dataset.name for dataset in ulog.data_list if dataset.name.isupper()}:
        loop = ulog.get_dataset(name).data
        told = logged(1, "DEBUG_FLOAT_ARRAY", "data", name[:10])
        for row, time_us in enumerate(loop["timestamp"].tolist()):
            if time_us in told:
                assert [loop[term][row] for term in TERMS] == told[time_us][:7].tolist()
                compared += 1
    assert compared >= 3
    assert ulog.initial_parameters["SYSID_THISMAV"] == 1
    assert [change[1:] for change in ulog.changed_parameters] == [("ROLL_P", 3.5)]
    assert [logged.message for logged in ulog.logged_messages[:2]] == [
        "Item 0 is home: not flown",
        "Armed",
    ]


def test_no_mode_of_it_nor_a_download_changes_a_flight(tmp_path):
    traces, streamed = set(), []
    for mode in (0, 1, 2):
        with flying(tmp_path, settle_s=1, set={"BBOX_MODE": mode}) as flight:
            assert bool(flight.blackbox().topics) == bool(mode)
            heard = []
            flight.rig.witness = heard.append
            flight.run(1)
            streamed.append(len(received(map(peek, heard))))
        traces.add(flight.result().trace_sha256)
    assert len(traces) == 1
    assert streamed == [0, 0, 50]


@pytest.mark.parametrize("size", [1500, 9999, 10_003])
def test_a_full_ring_holds_the_newest_ticks_of_the_stream(tmp_path, monkeypatch, size):
    monkeypatch.setattr(firmware_blackbox, "_LARGEST_RING", size)
    with flying(tmp_path, settle_s=2, set={"BBOX_MODE": 2}) as flight:
        receiver = Receiver()
        flight.rig.witness = lambda frame: receiver.hear(peek(frame))
        for _ in range(7):
            flight.run(1.34)
            ring = flight.blackbox()
            count = len(ring.topics["gyro"].t_s)
            assert count >= (size - 1300) // 400
            stream = receiver.recording(flight.vehicle.description, last=count)
            assert ring.names == stream.names
            assert all(np.array_equal(ring.trace(n), stream.trace(n)) for n in ring.names)


def test_a_ring_of_one_tick_in_five_lasts_longer(tmp_path, monkeypatch):
    monkeypatch.setattr(firmware_blackbox, "_ring_size", lambda _: 8000)
    times = []
    for every in (1, 5):
        with flying(tmp_path, settle_s=6, set={"BBOX_EVERY": every}) as flight:
            times.append(flight.blackbox().trace("gyro.y")[0])
        assert np.diff(times[-1]) == pytest.approx(0.02 * every)
    assert np.ptp(times[1]) > 3 * np.ptp(times[0])


def test_the_ring_keeps_the_seconds_before_a_crash(tmp_path):
    with flying(tmp_path, "[start]\nalong_m = -900\nheight_m = 40\n", settle_s=0) as flight:
        flight.do("mode", "manual")
        flight.do("sticks", pitch=-0.5, throttle=0.5)
        flight.run_until(lambda: flight.outcome == "crashed", 20)
        crashed_s = flight.t_s
        accepted(flight, flight.vehicle.disarm(force=True))
        flight.run(1)
        t_s, pitch_rate = flight.blackbox().trace("gyro.y")
    assert t_s[-1] == pytest.approx(crashed_s)
    assert t_s[0] == 0.02
    assert pitch_rate.min() < -0.1


def test_the_command_downloads_over_a_lossy_link_and_converts_a_log(tmp_path):
    probe = UdpLink("127.0.0.1", 0)
    probe.close()
    options = {"gcs": probe.address, "gcs_loss": 0.05, "out": tmp_path}
    with flying(tmp_path, settle_s=0.5, **options) as flight:
        flight.world.paused = True
        stop = threading.Event()
        rig = threading.Thread(target=lambda: [flight.step() for _ in iter(stop.is_set, True)])
        rig.start()
        done = run("blackbox", probe.name, tmp_path / "ring.ulg")
        stop.set()
        rig.join()
    assert "25 ticks, from 0.02 to 0.5 s" in done.output
    assert run("blackbox", tmp_path / "flight.tlog", tmp_path / "log.ulg").exit_code == 0
    live, logged = read_ulog(tmp_path / "ring.ulg"), read_ulog(tmp_path / "log.ulg")
    assert "ROLL.target" in live.names
    assert live.params == logged.params != {}
    assert all(np.array_equal(live.trace(n), logged.trace(n)) for n in logged.names)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("missing.tlog", "cannot read missing.tlog"),
        (f"{STORED}/released.tlog", "no blackbox records"),
        (f"{STORED}/blackbox.tlog --system 2", "holds 1, not 2"),
        (f"{STORED}/blackbox.tlog flight.tlog", "ends in .ulg"),
        (f"{STORED}/blackbox.ulg", "not a telemetry log"),
        ("udp:nowhere", "udp:HOST:PORT"),
    ],
)
def test_bad_input_is_named(arguments, words):
    done = run("blackbox", *arguments.split())
    assert (done.exit_code, words in done.output) == (2, True), done.output


def test_format_1_still_opens():
    """The log has three ticks of the stream and a download of the ring's five."""
    stored = read_ulog(STORED / "blackbox.ulg")
    logged = logged_blackbox(Log.open(STORED / "blackbox.tlog"))
    assert sorted(stored.names) == sorted(logged.names)
    assert all(np.array_equal(stored.trace(n), logged.trace(n)) for n in stored.names)
    assert stored.trace("gyro.x")[0].tolist() == [0.02, 0.04, 0.06, 0.08, 0.1]
    assert stored.trace("SPEED.target")[1][0] == pytest.approx(90 * 0.514444)
    assert (stored.vehicle, stored.units["SPEED.target"]) == ("plane", "m/s")


@given(st.data())
def test_a_damaged_ulog_is_read_or_refused(tmp_path_factory, data):
    whole = bytearray((STORED / "blackbox.ulg").read_bytes())
    at = data.draw(st.integers(0, len(whole) - 1))
    whole[at : at + data.draw(st.integers(1, 9000))] = data.draw(st.binary(max_size=4))
    path = tmp_path_factory.getbasetemp() / "damaged.ulg"
    path.write_bytes(whole)
    try:
        recording = read_ulog(path)
    except hilpilot.InputError as error:
        assert "damaged.ulg" in str(error)
    else:
        assert all(len({*map(len, recording.trace(name))}) == 1 for name in recording.names)


def test_a_file_on_which_pyulog_would_loop_for_ever_is_refused(tmp_path):
    head = (STORED / "blackbox.ulg").read_bytes()[:59]
    (tmp_path / "cut.ulg").write_bytes(head + b"\x05\0\0")
    with pytest.raises(hilpilot.InputError, match="holds no data"):
        read_ulog(tmp_path / "cut.ulg")


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    heard = []
    with flying(tmp_path_factory.mktemp("pieces"), settle_s=0, set={"BBOX_MODE": 2}) as flight:
        flight.rig.witness = lambda frame: heard.append(peek(frame))
        flight.run(0.4)
    return [packet for packet in heard if packet.message == 385]


def received(packets):
    receiver = Receiver()
    for packet in packets:
        receiver.hear(packet)
    return list(receiver.records)


@given(lost=st.sets(st.integers(0, 39), max_size=8))
def test_a_lost_piece_costs_its_own_tick_and_splices_nothing(pieces, lost):
    whole = received(pieces)
    kept = received(packet for at, packet in enumerate(pieces) if at not in lost)
    assert len(whole) == 20
    assert set(kept) <= set(whole)
    assert 20 - len(lost) <= len(kept) <= 20 - bool(lost)


@given(st.binary(max_size=120), st.integers(0, 9), st.integers(0, 40))
def test_noise_never_breaks_the_decoder(noise, outputs, size):
    data = noise + bytes([outputs, 0, size, 0])
    head = wire.TUNNEL_BLACKBOX.to_bytes(2, "little") + bytes([0, 0, len(data) + 1, 0x80])
    for records in (
        ring_records(wire.BLACKBOX_MAGIC + data),
        received([Packet(385, 1, 1, head + data)]),
    ):
        topics = recording_of(records, Description()).topics
        assert bool(topics) == bool(records)


def test_the_spectrum_finds_a_tone_and_its_power_across_a_gap():
    t_s = np.delete(np.arange(8000) / 1000, np.s_[3000:3333])
    hz, db = spectrum(t_s, 0.2 * np.sin(2 * math.pi * 187.5 * t_s))
    assert hz[db.argmax()] == pytest.approx(187.5)
    assert (10 ** (db / 10)).sum() * hz[1] == pytest.approx(0.2**2 / 2, rel=0.01)
    assert db[abs(hz - 187.5) > 20].max() < db.max() - 60
    assert [len(part) for part in spectrum(t_s[:5], t_s[:5])] == [0, 0]
