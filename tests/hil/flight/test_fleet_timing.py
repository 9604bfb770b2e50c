"""What the aircraft of a fleet learn of each other, and when."""

import itertools
import math

import pytest

import hilpilot
from groundstation.client.files.tlog import Log, Stream
from groundstation.client.geo import offset_m
from tests.flights.support import write

QUEUE = """airfield = "regional"
aircraft = "f16"
outcome = "completed"
start = { along_m = 460, right_m = 190, heading_deg = 170 }
timeline = [
    { do = "arm" },
    { do = "taxi", name = "B1" },
    { at_s = 14.03, do = "end" },
]
checks = [{ name = "gap", signal = "fleet_gap_m", measure = "min", min = 10 }]

[[others]]
aircraft = "f16"
start = { along_m = 400, right_m = 190, heading_deg = 170 }
timeline = [{ at_s = 9.25, do = "fail", name = "beacon" }, %s]

[[others]]
start = { along_m = 520, right_m = 190, heading_deg = 170 }
timeline = [{ do = "arm" }, { %s do = "taxi", name = "B1" }]
"""
ALONE = QUEUE % ("", "")


def test_a_label_of_one_aircraft_releases_a_step_of_another(tmp_path):
    path = write(tmp_path, QUEUE % ('{ label = "go" }', 'after = "go",'))
    with hilpilot.start(path, log=False) as flight:
        result = flight.finish()
    assert result.passed and result.sim_s == 14.06
    assert "taxi.stale" in [phase.name for phase in result.phases]
    assert min(p.t_s for p in result.others[1].phases if p.name.startswith("taxi")) > 9.25


def test_a_report_tells_where_the_other_was_three_tenths_of_a_second_before(tmp_path):
    text = "start = { height_m = 300 }\n[[others]]\nstart = { height_m = 500 }\n"
    with hilpilot.start(write(tmp_path, text), out=tmp_path, scripted=False) as flight:
        places = {}
        for _ in range(250):
            places[round(flight.t_s, 2)] = flight.truth[:2]
            flight.step()
    reports = list(Log.open(flight.log_path).messages(streams=[Stream(201, 2, "ADSB_VEHICLE")]))
    assert len(reports) >= 4
    for t_s, report in reports:
        off_m = offset_m(*places[round(t_s - 0.3, 2)], report.lat / 1e7, report.lon / 1e7)
        assert math.hypot(*off_m) < 0.9  # a tick's flight


def test_one_crash_ends_the_flight(tmp_path):
    text = """outcome = "landed"
        start = { height_m = 500 }
        timeline = [
            { do = "sticks", values = { roll = 0.5, throttle = 1 } },
            { do = "mode", name = "manual" },
            { do = "sticks", values = { pitch = -0.8 } },
        ]
        [[others]]
        start = { height_m = 900 }
    """
    with hilpilot.start(write(tmp_path, text), log=False) as flight:
        assert flight.finish().outcome == "crashed"
        assert flight.read("speed_mps") > 30


def test_ticks_of_the_rig_alone_carry_the_reports_too(tmp_path):
    with hilpilot.start(write(tmp_path, ALONE), out=tmp_path) as flight:
        for _ in range(150):
            flight.loop.tick()
    assert Log.open(flight.log_path).count(Stream(201, 1, "ADSB_VEHICLE")) >= 4


def test_a_fleet_s_log_is_in_the_order_of_time(tmp_path):
    with hilpilot.start(write(tmp_path, ALONE), out=tmp_path) as flight:
        flight.run(3)
    frames = list(Log.open(flight.log_path).frames())
    assert frames[-1][0] == 3
    assert all(a[0] <= b[0] for a, b in itertools.pairwise(frames))


@pytest.mark.parametrize("hook", [lambda a: a.before_tick, lambda a: a.vehicle.listeners])
def test_a_user_s_function_finds_all_aircraft_at_the_same_time(tmp_path, hook):
    with hilpilot.start(write(tmp_path, ALONE), log=False) as flight:
        times = []
        for aircraft in flight.fleet:
            hook(aircraft).append(lambda _: times.append(flight.t_s))
        flight.run(1)
    assert len(times) > 20
    assert times == sorted(times)
