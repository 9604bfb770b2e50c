import os
import socket
import time

import pytest

from groundstation.client.files.tlog import Log
from groundstation.client.live import connection as connection_module
from groundstation.client.live.connection import Connection
from groundstation.client.live.links import UdpLink, open_link
from groundstation.errors import InputError
from tests.groundstation.frames import ListLink, attitude, heartbeat


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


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
