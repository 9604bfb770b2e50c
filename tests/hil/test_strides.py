"""A fleet that is flown an aircraft at a time must fly just as it does a tick at a time."""

import itertools
import math

import pytest

import hilpilot
from groundstation.client.files.tlog import Log, Stream
from groundstation.client.geo import offset_m
from hil.strides import ticks_apart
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


def fly(path, folder, by_ticks):
    with hilpilot.start(path, out=folder) as flight:
        if by_ticks:
            flight.after_step = lambda: None
        flight.run(0.06)
        result = flight.finish()
    untimed = {"wall_s": True, "firmware": True, "others": {"__all__": {"firmware"}}}
    return result.model_dump(exclude=untimed), list(Log.open(folder / "flight.tlog").frames())


def sensed(frames):
    """What each aircraft was sent. Its own frames tell its load, which differs from run to run."""
    return sorted((t_s, frame) for t_s, frame in frames if frame[5] in (200, 201))


@pytest.mark.parametrize(
    "text",
    [
        ALONE,
        QUEUE % ('{ label = "go" }', 'after = "go",'),
        QUEUE % ('{ do = "weather", weather = { wind_kt = 1 } }', ""),
    ],
    ids=["alone", "label", "weather"],
)
def test_the_result_and_the_log_are_those_of_flying_tick_by_tick(tmp_path, text):
    path = write(tmp_path, text)
    result, frames = fly(path, tmp_path / "strides", by_ticks=False)
    expected, expected_frames = fly(path, tmp_path / "ticks", by_ticks=True)
    assert result == expected
    assert result["passed"] and result["sim_s"] == 14.1
    assert "taxi.stale" in [phase["name"] for phase in result["phases"]]
    assert sensed(frames) == sensed(expected_frames)
    assert all(a[0] <= b[0] for a, b in itertools.pairwise(frames))


def test_a_stride_ends_at_the_next_meeting_and_none_is_taken_by_the_wall_clock(tmp_path):
    with hilpilot.start(write(tmp_path, ALONE), log=False) as flight:
        lengths = []
        for _ in range(6):
            lengths.append(ticks_apart(flight.world, flight.fleet))
            flight.step()
        assert lengths == [5, 4, 3, 2, 1, 5]
        flight.world.pace.set_speed(1)
        assert ticks_apart(flight.world, flight.fleet) == 0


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


def test_a_wreck_is_a_crash_though_the_others_fly_on_to_the_meeting(tmp_path):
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
        assert not flight.rig.is_frozen


@pytest.mark.parametrize("hook", [lambda m: m.chores, lambda m: m.vehicle.listeners])
def test_a_user_s_function_finds_all_aircraft_at_the_same_time(tmp_path, hook):
    with hilpilot.start(write(tmp_path, ALONE), log=False) as flight:
        times = []
        for member in flight.fleet:
            hook(member).append(lambda _: times.append(flight.t_s))
        flight.run(1)
    assert len(times) > 20
    assert times == sorted(times)


def test_ticks_of_the_rig_alone_carry_the_reports_too(tmp_path):
    with hilpilot.start(write(tmp_path, ALONE), out=tmp_path) as flight:
        for _ in range(150):
            flight.rig.tick()
    assert Log.open(flight.log_path).count(Stream(201, 1, "ADSB_VEHICLE")) >= 4
