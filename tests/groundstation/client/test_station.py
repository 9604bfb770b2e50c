import math
import os
import socket
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundstation.client import connection as connection_module
from groundstation.client.connection import Connection
from groundstation.client.files.tlog import Log
from groundstation.client.framing import decode, mavlink
from groundstation.client.history import Trace
from groundstation.client.links import UdpLink, open_link
from groundstation.client.situation import Situation, Smoother
from groundstation.client.station import Station
from groundstation.client.units import AVIATION, METRIC, format_number, parse_number
from groundstation.errors import InputError
from tests.groundstation.frames import ListLink, attitude, frame, heartbeat, position


def kinds(frames):
    return {decode(each).get_type() for each in frames}


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_the_first_vehicle_is_selected_and_other_stations_are_not_vehicles():
    station = Station(lambda _: None)
    station.receive(heartbeat(254, kind=mavlink.MAV_TYPE_GCS))
    station.receive(heartbeat(7, autopilot=mavlink.MAV_AUTOPILOT_INVALID))
    for system in (2, 1):
        station.receive(heartbeat(system))
    assert (sorted(station.vehicles), station.selected.system_id) == ([1, 2], 2)


def test_a_vehicle_that_appears_is_asked_for_everything():
    sent = []
    Station(sent.append).receive(heartbeat())
    assert kinds(sent) == {"PARAM_REQUEST_LIST", "FILE_TRANSFER_PROTOCOL", "MISSION_REQUEST_LIST"}


def test_a_read_only_vehicle_refuses_at_once():
    station = Station()
    assert station.selected.arm().error == "No vehicle is connected"
    station.receive(heartbeat())
    assert station.selected.set_param("ROLL_P", 1).error == "This is a log"


def test_a_restart_empties_the_history_but_a_straggler_does_not():
    station = Station()
    for each in (heartbeat(), attitude(50), position(50, 1, 2), attitude(49.9)):
        station.receive(each)
    history = station.selected.history
    assert (len(history.attitude), len(history.track)) == (1, 1)
    station.receive(attitude(0.1))
    assert (len(history.track), station.selected.t_s) == (0, 0.1)


def test_a_full_trace_keeps_its_newer_half_in_order():
    trace = Trace(("t_s", "value"), 8)
    for t_s in range(21):
        trace.append((t_s, -t_s))
    assert trace.since(18)["value"].tolist() == [-18, -19, -20]
    assert 4 <= len(trace) <= 8


def test_the_error_against_truth_goes_the_short_way_through_north():
    station = Station()
    station.receive(heartbeat())
    half = math.radians(359) / 2
    for t_s in (1, 2):
        turn, place = (math.cos(half), 0, 0, math.sin(half)), (100_000_000, 200_000_000, 90_000)
        truth = mavlink.MAVLink_hil_state_quaternion_message(
            t_s * 10**6, turn, 0, 0, 0, *place, *[0] * 8
        )
        station.receive(frame(truth, 200, 1))
        station.receive(attitude(t_s, yaw=math.radians(1)))
        station.receive(position(t_s, 10.0001, 20))
    pairs = station.selected.history.against_truth(0)
    errors = {name: (estimate - truth)[-1] for name, (_, estimate, truth) in pairs.items()}
    expected = {"roll": 0, "pitch": 0, "heading": 2, "altitude": 10, "position": 11.06}
    assert errors == pytest.approx(expected, abs=0.01)


def test_the_picture_glides_through_north_and_jumps_after_a_seek():
    smoother = Smoother()
    smoother.step(Situation(heading_deg=358), 1.0, 0.0)
    assert smoother.step(Situation(heading_deg=2), 1.1, 0.06).heading_deg == pytest.approx(0)
    assert smoother.step(Situation(heading_deg=90), 40, 0.09).heading_deg == 90


def test_loss_is_counted_from_sequence_numbers(tmp_path):
    connection = Connection(link := ListLink(), tmp_path)
    for second in range(12):
        link.coming = [
            heartbeat(sequence=n) for n in range(second * 100, second * 100 + 100) if n % 4
        ]
        connection.pump(second)
    connection.close()
    assert (connection.frames_per_s, connection.loss) == pytest.approx((75, 0.25), abs=0.01)


def test_every_connection_gets_a_log_of_its_own_with_both_directions(tmp_path):
    for _ in range(2):
        connection = Connection(link := ListLink(), tmp_path)
        link.coming = [heartbeat()]
        connection.pump(0)
        connection.close()
    logs = [Log.open(path) for path in tmp_path.iterdir()]
    assert [{stream.system for stream in log.streams} for log in logs] == [{1, 255}] * 2


def test_a_recording_goes_on_in_a_new_file_before_it_is_too_large_to_open(tmp_path, monkeypatch):
    monkeypatch.setattr(connection_module, "MAX_LOG_BYTES", 10_000)
    connection = Connection(link := ListLink(), tmp_path)
    for second in range(10):
        link.coming = [heartbeat()] * 50
        connection.pump(second)
    connection.close()
    assert max(path.stat().st_size for path in tmp_path.iterdir()) < 10_000


def test_a_folder_that_cannot_be_written_stops_only_the_recording(tmp_path):
    (tmp_path / "logs").write_text("a file")
    connection = Connection(link := ListLink(), tmp_path / "logs")
    link.coming = [heartbeat()]
    connection.pump(0)
    assert "Not recording" in connection.recorder.problem
    assert connection.station.selected.system_id == 1


def test_udp_answers_every_vehicle_that_it_has_heard():
    link, frames = UdpLink("127.0.0.1", 0), []
    with socket.socket(type=socket.SOCK_DGRAM) as one, socket.socket(type=socket.SOCK_DGRAM) as two:
        for system, peer in enumerate((one, two), 1):
            peer.settimeout(20)
            peer.sendto(b"noise" + heartbeat(system), link.address)
        wait_for(lambda: frames.extend(link.read()) or len(frames) == 2)
        link.write(b"answer")
        assert (one.recv(99), two.recv(99)) == (b"answer", b"answer")
    with pytest.raises(InputError, match="cannot listen on"):
        open_link(link.name)
    link.close()


@pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")
def test_a_serial_port_that_returns_is_opened_again(tmp_path):
    port = tmp_path / "ttyACM0"

    def plug_in():
        board, host = os.openpty()
        port.symlink_to(os.ttyname(host))
        return board, host

    def pump():
        connection.pump(time.monotonic())
        return connection.station.selected

    ends = plug_in()
    connection = Connection(open_link(str(port)), tmp_path / "logs")
    os.write(ends[0], heartbeat() + attitude(1))
    wait_for(lambda: pump().t_s == 1)
    port.unlink()
    list(map(os.close, ends))
    wait_for(lambda: pump() and "waiting for it to return" in connection.link.problem)
    ends = plug_in()
    wait_for(lambda: pump() and not connection.link.problem)
    os.write(ends[0], attitude(2))
    wait_for(lambda: pump().t_s == 2)
    connection.station.selected.fetch_description()
    assert b"\xfd" in os.read(ends[0], 999)
    connection.close()
    list(map(os.close, ends))


@pytest.mark.parametrize(
    ("typed", "value"),
    [("12.34", 12.34), ("12,34", 12.34), ("0,125", 0.125), (" −2e-3 ", -0.002), (".5", 0.5)],
)
def test_a_point_or_a_comma_marks_the_decimals(typed, value):
    assert parse_number(typed) == value


@pytest.mark.parametrize("typed", ["1,234", "1.234,5", "1 234", "1_0", "", "nan", "inf", "1e999"])
def test_an_ambiguous_or_unreal_number_is_refused(typed):
    with pytest.raises(ValueError, match=r"Type one|not a number|too large"):
        parse_number(typed)


@given(st.floats(-1e30, 1e30))
def test_a_number_that_is_shown_can_be_typed(value):
    assert parse_number(format_number(value)) == pytest.approx(value, rel=1e-5)


def test_units_tell_a_climb_from_a_speed():
    assert AVIATION.declared("LAND_SPEED", "m/s").text(33) == "64 kt"
    assert AVIATION.declared("FLARE_SINK", "m/s").text(-0.508) == "-100 ft/min"
    assert (METRIC.distance(950), AVIATION.distance(3704)) == ("950.0 m", "2.00 NM")
