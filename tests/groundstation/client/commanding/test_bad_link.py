"""The client and the firmware, with a link between them that loses, repeats and delays."""

import heapq
import math
import random
from dataclasses import replace

import pytest

from boards.bundler.description import declared
from groundstation.client.commanding.client import Client
from groundstation.client.commanding.requests import single
from groundstation.client.protocol.framing import Packet, Splitter, encode, mavlink, peek
from groundstation.client.protocol.mission_item import MissionItem
from tests.firmware.link.bench import make, open_or_skip

STEP_S = 0.02
SEEDS = range(5)
DEFAULTS = {param["name"]: single(param["default"]) for param in declared("plane")["params"]}


def mission(count, height_m=100):
    return [
        MissionItem(16, 3, (-353600000 + row * 1001) / 1e7, 149.16, height_m + row, (row, 0, 0, 0))
        for row in range(count)
    ]


class Radio:
    """`fate(packet)` gives the delay of each copy that arrives, in either direction."""

    def __init__(self, target):
        self.target, self.firmware = target, target.loop.link
        target.port.write = self._from_firmware
        self.client = Client(lambda packet: self._carry(packet, target.write))
        self.fate = lambda packet: [0]
        self.now_s = 0.0
        self._in_flight = []
        self._count = 0

    def spoil(self, seed, loss=0.3, repeats=0.0, latest_s=0.0):
        rng = random.Random(seed)

        def fate(packet):
            copies = 0 if rng.random() < loss else 1 + (rng.random() < repeats)
            return [latest_s * rng.random() ** 4 for _ in range(copies)]

        self.fate = fate

    def mend(self):
        """Let all that is late arrive."""
        self.fate = lambda packet: [0]
        self.run(3)

    def run(self, seconds):
        for _ in range(round(seconds / STEP_S)):
            self.now_s += STEP_S
            self.client.poll(self.now_s)
            self.firmware.idle(STEP_S)
            while self._in_flight and self._in_flight[0][0] < self.now_s:
                _, _, frame, deliver = heapq.heappop(self._in_flight)
                deliver(frame)

    def wait(self, request):
        deadline_s = self.now_s + 600
        while not request.done:
            assert self.now_s < deadline_s
            self.run(STEP_S)
        return request

    def stored_mission(self):
        self.mend()
        return self.wait(self.client.download_mission()).items

    def _from_firmware(self, data):
        for frame in Splitter().feed(data):
            self._carry(peek(frame), self.client.receive)

    def _carry(self, packet, deliver):
        for delay_s in self.fate(packet):
            self._count += 1
            entry = (self.now_s + delay_s, self._count, encode(packet, self._count), deliver)
            heapq.heappush(self._in_flight, entry)


@pytest.fixture
def radio():
    with open_or_skip("python") as target:
        yield Radio(target)


LINKS = pytest.mark.parametrize("faults", [{}, {"repeats": 0.3, "latest_s": 2.0}], ids=["", "late"])


@LINKS
@pytest.mark.parametrize("seed", SEEDS)
def test_all_parameters_and_the_description_come_through_30_percent_loss(radio, seed, faults):
    radio.spoil(seed, **faults)
    requests = [radio.client.fetch_params(), radio.client.fetch_description()]
    assert [radio.wait(request).error for request in requests] == ["", ""]
    assert radio.client.params == DEFAULTS
    assert [param.name for param in radio.client.description.params] == list(DEFAULTS)


@LINKS
@pytest.mark.parametrize("seed", SEEDS[:3])
def test_all_parameters_are_written_through_30_percent_loss(radio, seed, faults):
    radio.spoil(seed, **faults)
    wanted = {param["name"]: single(param["max"]) for param in declared("plane")["params"]}
    writes = [radio.client.set_param(*setting) for setting in wanted.items()]
    assert {radio.wait(write).error for write in writes} == {""}
    radio.mend()
    radio.client.params.clear()
    radio.wait(radio.client.fetch_params())
    assert radio.client.params == wanted


@LINKS
@pytest.mark.parametrize("seed", SEEDS)
def test_100_items_go_up_and_come_down_through_30_percent_loss(radio, seed, faults):
    radio.spoil(seed, **faults)
    assert radio.wait(radio.client.upload_mission(mission(100))).error == ""
    download = radio.wait(radio.client.download_mission())
    assert (download.error, download.items) == ("", mission(100))
    assert radio.stored_mission() == mission(100)


def test_short_uploads_end_although_late_packets_overtake_their_last_item(radio):
    for seed in range(60):
        items = mission(1 + seed % 4, height_m=seed)
        radio.spoil(seed, loss=0.2, repeats=0.6, latest_s=1.0)
        assert radio.wait(radio.client.upload_mission(items)).error == ""
        assert radio.stored_mission() == items


@pytest.mark.parametrize("progress", [0, 0.5, 0.98])
def test_an_upload_that_breaks_off_fails_clearly_and_keeps_the_old_mission(radio, progress):
    radio.wait(radio.client.upload_mission(mission(3, 50)))
    upload = radio.client.upload_mission(mission(100))
    radio.fate = lambda packet: [0] if upload.progress < progress else []
    assert radio.wait(upload).error == (
        "uploading the mission got no answer in 12 s; the vehicle keeps its old mission"
    )
    assert radio.stored_mission() == mission(3, 50)
    assert radio.wait(radio.client.upload_mission(mission(7))).error == ""
    assert radio.stored_mission() == mission(7)


def test_an_upload_never_completes_one_that_another_program_left_open(radio):
    abandoned = radio.client.upload_mission(mission(10, 50))
    while abandoned.progress < 0.5:
        radio.run(STEP_S)
    count, item = mavlink.MAVLINK_MSG_ID_MISSION_COUNT, mavlink.MAVLINK_MSG_ID_MISSION_ITEM_INT
    radio.fate = lambda packet: [] if packet.message == item else [0]
    radio.run(0.1)
    abandoned.finish("closed")
    radio.fate = lambda packet: [] if packet.message == count and radio.now_s < 2 else [0]
    assert radio.wait(radio.client.upload_mission(mission(10))).error == ""
    assert radio.stored_mission() == mission(10)


def test_an_upload_whose_verdict_never_comes_does_not_claim_that_nothing_changed(radio):
    radio.fate = lambda packet: [] if packet.message == mavlink.MAVLINK_MSG_ID_MISSION_ACK else [0]
    assert radio.wait(radio.client.upload_mission(mission(3))).error.endswith("either mission")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"command": 82}, "Mission refused: item 1 has command 82 (NAV_SPLINE_WAYPOINT)"),
        ({"alt_m": 1e39}, "item 1 holds a number that MAVLink cannot carry"),
        ({"frame": -1}, "item 1 holds a number that MAVLink cannot carry"),
    ],
)
def test_a_refused_upload_names_the_item(radio, change, reason):
    first, second, third = mission(3)
    upload = radio.client.upload_mission([first, replace(second, **change), third])
    assert radio.wait(upload).error == reason
    assert radio.stored_mission() == []


def test_a_download_fails_at_once_when_the_mission_shrinks_under_it(radio):
    radio.wait(radio.client.upload_mission(mission(50)))
    download = radio.client.download_mission()
    radio.run(0.2)
    radio.target.write(encode(Packet.of(make("MISSION_CLEAR_ALL"), 254, 190), 0))
    radio.run(0.2)
    assert download.error == "the vehicle's mission changed during the download"


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("NO_SUCH", 1, "No parameter NO_SUCH"),
        ("ROLL_P", -1, "ROLL_P must be 0 to "),
        ("ROLL_P", math.nan, "ROLL_P: nan is not a number"),
        ("RÖLL_P", 1, "RÖLL_P: a parameter's name has at most 16 ASCII"),
    ],
)
def test_a_refused_parameter_fails_at_once_with_the_reason(radio, name, value, reason):
    assert radio.wait(radio.client.set_param(name, value)).error.startswith(reason)
    assert radio.now_s < 0.2


def test_late_copies_of_the_old_value_are_no_refusal(radio):
    radio.fate = lambda packet: [0, 0.1, 0.12, 0.14] if packet.system == 1 else [0]
    radio.wait(radio.client.set_param("ROLL_P", 1))
    radio.fate = lambda packet: [0.25]
    assert radio.wait(radio.client.set_param("ROLL_P", 2)).error == ""


@pytest.mark.parametrize("seed", SEEDS)
def test_a_command_gets_its_verdict_through_30_percent_loss(radio, seed):
    radio.spoil(seed)
    assert radio.wait(radio.client.set_mode(5)).error == ""
    assert radio.wait(radio.client.set_mode(99)).error in (
        "No mode 99",
        "command do set mode: denied",
    )


def test_a_command_that_the_wire_cannot_carry_fails_and_does_not_raise(radio):
    client = radio.client
    for request in (client.set_speed(1e39), client.fly_to(math.nan, 0, 9), client.command(70000)):
        assert request.error.endswith("holds a number that is out of range")
    assert radio.wait(client.set_mode(5)).error == ""
