"""Several aircraft in one lockstep, and what a scenario may say about any vehicle."""

import socket

import pytest

import hilpilot
from groundstation.client.files.tlog import Log
from groundstation.client.protocol.framing import Packet, encode, mavlink
from groundstation.errors import InputError
from tests.boards.rack import need_micropython
from tests.flights.support import failures, write

FIRST = """outcome = "completed"
start = { height_m = 300 }
timeline = [{ after = "turned", do = "end" }]
"""
OTHER = """
[[others]]
name = "Wingman"
outcome = "completed"
start = { height_m = 500 }
"""
TURN = """
[[others.timeline]]
do = "heading_deg"
value = 10

[[others.timeline]]
when = "heading_deg < 180"
do = "end"
label = "turned"
"""


def test_each_aircraft_has_its_own_firmware_number_and_orders(tmp_path):
    with hilpilot.start(write(tmp_path, FIRST + OTHER + TURN), out=tmp_path) as flight:
        result = flight.finish()
        headings = [member.read("heading_deg") for member in flight.fleet]
    assert result.passed, failures(result)
    assert headings == pytest.approx([350, 0], abs=2)
    assert [(other.name, other.system) for other in result.others] == [("Wingman", 2)]
    streams = {stream[:3] for stream in Log.open(tmp_path / "flight.tlog").streams}
    for number in (1, 2):
        assert (number, 1, "HIL_ACTUATOR_CONTROLS") in streams
        assert {(200, number, "HIL_STATE_QUATERNION"), (201, number, "HIL_SENSOR")} <= streams


def test_targets_can_be_mixed_and_a_bad_line_changes_nothing(tmp_path):
    need_micropython()
    path = write(tmp_path, FIRST + OTHER + 'target = "micropython"\n' + TURN)
    clean, lossy = hilpilot.fly(path), hilpilot.fly(path, serial_loss=0.02)
    assert clean.passed and clean.others[0].target == "micropython"
    assert lossy.others[0].link.resends > 0
    assert lossy.trace_sha256 == clean.trace_sha256 != clean.others[0].trace_sha256


def test_any_aircraft_can_fail_the_flight(tmp_path):
    check = '[[others.checks]]\nname = "low"\nsignal = "height_m"\nmeasure = "max"\nmax = 100\n'
    result = hilpilot.fly(write(tmp_path, FIRST + OTHER + TURN + check))
    assert not result.passed
    assert [name for name, _ in failures(result)] == ["Wingman: low"]
    refused = TURN.replace('"heading_deg"\nvalue = 10', '"go_around"')
    result = hilpilot.fly(write(tmp_path, FIRST + OTHER + refused))
    assert (result.outcome, result.passed) == ("refused", False)
    assert result.detail.startswith("Wingman: No go-around")


def test_a_flight_does_not_wait_for_an_aircraft_with_no_outcome(tmp_path):
    text = FIRST.replace('after = "turned"', "at_s = 1") + "[[others]]\nstart = { height_m = 9e2 }"
    result = hilpilot.fly(write(tmp_path, text))
    assert (result.passed, round(result.sim_s)) == (True, 1)


def test_a_ground_station_s_message_reaches_only_its_addressee(tmp_path):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as ground:
        ground.bind(("127.0.0.1", 0))
        ground.settimeout(30)
        path = write(tmp_path, FIRST + OTHER + TURN)
        with hilpilot.start(path, gcs=ground.getsockname(), scripted=False) as flight:
            flight.step()
            _, rig = ground.recvfrom(65536)
            setting = mavlink.MAVLink_param_set_message(2, 1, b"RETURN_HEIGHT", 321, 9)
            ground.sendto(encode(Packet.of(setting, 255, 190), 0), rig)
            first, second = (member.vehicle.params for member in flight.fleet)
            flight.run_until(lambda: second["RETURN_HEIGHT"] == 321)
            assert first["RETURN_HEIGHT"] != 321


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (OTHER + TURN + OTHER + TURN.replace("heading_deg <", "heding <"), "line 29, others[2]."),
        (OTHER + TURN + "[others.params]\nROL_P = 1", "line 19, others[1].params.ROL_P"),
        (OTHER + 'aircraft = "quad"\n' + TURN, "all aircraft share one rate"),
        (OTHER + 'target = "pyhton"\n' + TURN, "Did you mean 'python'"),
        (OTHER, "unknown label 'turned'"),
        (OTHER + TURN + "[[others]]\n" * 31, "at most 31"),
    ],
)
def test_a_fault_in_another_aircraft_s_part_is_named(tmp_path, text, words):
    with pytest.raises((InputError, hilpilot.SetupError)) as refusal:
        hilpilot.fly(write(tmp_path, FIRST + text))
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("rate_hz = 100", {}, "line 1, rate_hz: a plane runs at 50 Hz, not 100"),
        ('aircraft = "quad"', {"rate": 1001}, "--rate: a quad runs at 100 to 1000 Hz"),
        ("\n[plant]\nmas_pct = 3", {}, "line 3, plant.mas_pct: unknown key"),
        ("format = 1", {"plant": "mass_pct=900"}, "--plant mass_pct"),
        ("[start]\nheight_m = 99\nbank_deg = 9", {}, "line 3, start.bank_deg"),
        ("[stale]\nstale_ticks = [3, 1]", {}, "line 1, stale"),
        ('[[timeline]]\ndo = "sticks"\nvalues = { rol = 1 }', {}, "did you mean 'roll'"),
        ('aircraft = "quad"\n[[timeline]]\ndo = "go_around"', {}, "line 3, timeline[1].do"),
    ],
)
def test_what_the_vehicle_does_not_offer_is_refused(tmp_path, text, options, words):
    with pytest.raises(InputError) as refusal:
        hilpilot.fly(write(tmp_path, text), **options)
    assert words in str(refusal.value)


@pytest.mark.parametrize("deaf", ["false", "true"])
def test_in_a_stale_tick_the_plant_keeps_the_old_outputs(tmp_path, deaf):
    pattern = f"stale = {{ fresh_ticks = [2, 2], stale_ticks = [3, 3], deaf = {deaf} }}\n"
    with hilpilot.start(write(tmp_path, "start = { height_m = 300 }\n" + pattern)) as flight:
        changed = []
        for _ in range(20):
            before = flight.rig.outputs
            flight.step()
            changed.append(flight.rig.outputs != before)
        result = flight.result()
    assert changed == [True, True, False, False, False] * 4
    assert result.link.late_ticks == 12


def test_a_flight_is_the_same_without_its_log(tmp_path):
    path = write(tmp_path, FIRST + OTHER + TURN)
    assert hilpilot.fly(path, log=False).trace_sha256 == hilpilot.fly(path).trace_sha256


@pytest.mark.parametrize("aircraft", ["c172p", "quad", "heli", "dart"])
def test_a_start_in_the_air_keeps_its_heading(tmp_path, aircraft):
    text = 'outcome = "completed"\nstart = { height_m = 300, heading_deg = 100 }'
    with hilpilot.start(write(tmp_path, text), aircraft=aircraft) as flight:
        flight.run(5)
        assert flight.read("heading_deg") == pytest.approx(100, abs=4)
