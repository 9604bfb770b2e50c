"""What a ground station gets from the rig over UDP."""

import contextlib
import itertools
import socket
from types import SimpleNamespace

import pytest

import hilpilot
from firmware.io.simulator import Simulator
from firmware.link import wire
from groundstation.client.commanding.client import Client
from groundstation.client.protocol.framing import Packet, Splitter, encode, mavlink, peek
from hil.rig.console import COMPONENT
from tests.firmware.link.bench import patiently
from tests.groundstation.client.commanding.test_bad_link import DEFAULTS, mission


class Ground:
    """A ground station that takes turns with the flight, on the flight's clock."""

    def __init__(self, port, flight):
        self.flight = flight
        self.datagrams = []
        self.vehicle = Client(self._send)
        self.rig = Client(self._send, wire.RIG_SYSTEM, component=COMPONENT)
        self._port, self._peer, self._steps = port, None, 0
        self.run_until(lambda: self._peer)

    def run_until(self, condition):
        for _ in patiently(120):
            for _ in range(20):
                if condition():
                    return
                self._step()

    def wait(self, request):
        self.run_until(lambda: request.done)
        return request

    def frames(self):
        return list(itertools.chain(*self.datagrams))

    def _step(self):
        self.flight.step()
        self._steps += 1
        with contextlib.suppress(BlockingIOError):
            while True:
                data, self._peer = self._port.recvfrom(2048)
                self.datagrams.append(Splitter().feed(data))
                for frame, client in itertools.product(
                    self.datagrams[-1], (self.vehicle, self.rig)
                ):
                    client.receive(frame)
        if self._peer:
            self.vehicle.poll(self._steps * 0.02)
            self.rig.poll(self._steps * 0.02)

    def _send(self, packet):
        self._port.sendto(encode(packet, 0), self._peer)


@contextlib.contextmanager
def ground_station(**options):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as port:
        port.bind(("127.0.0.1", 0))
        port.setblocking(False)
        with hilpilot.start(scripted=False, gcs=port.getsockname(), **options) as flight:
            yield Ground(port, flight)


def test_all_parameters_and_100_items_pass_a_link_that_loses_30_percent():
    with ground_station(gcs_loss=0.3) as ground:
        vehicle = ground.vehicle
        assert ground.wait(vehicle.fetch_params()).error == ""
        assert list(vehicle.params.keys() ^ DEFAULTS.keys()) == []
        assert vehicle.params == ground.flight.vehicle.params
        assert ground.wait(vehicle.upload_mission(mission(100))).error == ""
        assert ground.wait(vehicle.download_mission()).items == mission(100)


@pytest.mark.parametrize("loss", [0, 0.3])
def test_the_gaps_in_the_sequence_numbers_are_the_links_loss(loss):
    with ground_station(gcs_loss=loss) as ground:
        ground.run_until(lambda: ground.flight.t_s > 15)
    numbers = [frame[4] for frame in ground.frames() if peek(frame).system == 1]
    sent = sum((after - before) % 256 for before, after in itertools.pairwise(numbers))
    assert 1 - (len(numbers) - 1) / sent == pytest.approx(loss, abs=loss / 5)
    assert {frame[3] for frame in ground.frames()} == {0}  # no tags


def test_a_listener_meets_the_vehicle_before_the_rig_in_any_datagram():
    with ground_station() as ground:
        ground.run_until(lambda: ground.flight.t_s > 5)
    assert {peek(frames[0]).system for frames in ground.datagrams} == {1}
    kinds = [peek(frame)[:2] for frame in ground.frames()]
    assert kinds.count((mavlink.MAVLINK_MSG_ID_HIL_STATE_QUATERNION, wire.RIG_SYSTEM)) > 120
    beats = [system for kind, system in kinds if kind == mavlink.MAVLINK_MSG_ID_HEARTBEAT]
    assert beats[0] == 1
    assert wire.RIG_SYSTEM in beats


def test_with_the_vehicles_link_cut_the_rig_is_still_heard_and_can_mend_it():
    with ground_station() as ground:
        assert ground.wait(ground.rig.set_param("SIM_FAIL_LINK", 1)).error == ""
        ground.datagrams.clear()
        ground.run_until(lambda: len(ground.datagrams) > 20)
        assert {peek(frame).system for frame in ground.frames()[5:]} == {wire.RIG_SYSTEM}
        assert ground.wait(ground.rig.set_param("SIM_FAIL_LINK", 0)).error == ""
        assert ground.wait(ground.vehicle.set_mode(5)).error == ""


def test_nothing_that_the_firmware_takes_for_a_sensor_is_passed_on():
    link = SimpleNamespace(handlers={})
    Simulator(None).connect(link)
    with ground_station() as ground:
        passed = []
        ground.flight.rig.operator = lambda packet: passed.append(packet.message)
        for message in (*link.handlers, mavlink.MAVLINK_MSG_ID_MANUAL_CONTROL):
            ground.vehicle._send(Packet(message, 255, 190, b"\0"))
        ground.run_until(lambda: mavlink.MAVLINK_MSG_ID_MANUAL_CONTROL in passed)
    assert link.handlers and not link.handlers.keys() & passed


def test_while_paused_both_still_serve_their_parameters():
    with ground_station() as ground:
        assert ground.wait(ground.rig.set_param("SIM_PAUSE", 1)).error == ""
        paused_at_s = ground.flight.t_s
        assert ground.wait(ground.vehicle.set_param("ROLL_P", 1.5)).error == ""
        assert ground.wait(ground.vehicle.upload_mission(mission(3))).error == ""
        refused = ground.wait(ground.rig.set_param("SIM_WIND_KT", 500))
        assert refused.error.startswith("SIM_WIND_KT must be 0 to ")
        assert ground.flight.t_s == paused_at_s
