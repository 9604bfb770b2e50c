"""The files that a flight leaves: report.html, result.json and flight.tlog."""

import json
import subprocess
import sys
import urllib.parse
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.path import Path as Outline

import hilpilot
from firmware import blackbox
from groundstation.client.files.tlog import Log, TlogWriter
from groundstation.client.protocol.framing import Packet, encode
from hil.flight.plan import Plan
from hil.report import drawing
from hil.report.fleet import fleet_of
from hil.report.page import write_report
from hil.report.recording import Recording
from hil.result import CheckResult, Message, Phase, Result, link_figures
from hil.scenario.options import Options
from tests.firmware.link.bench import LAT, LON, make, quaternion

SAMPLE = Path(__file__).with_name("result_format_1.json")
MARKUP = '<script>alert("x")</script><img src=//example.invalid onerror=x> $\\frac$ & 飛'


class Page(HTMLParser):
    """The text and the pictures of each section, by its id."""

    def __init__(self, path):
        super().__init__()
        self.text, self.plots, self.tags = {"": ""}, {}, Counter()
        self._section = ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags[tag] += 1
        assert "href" not in attributes
        if tag == "section":
            self._section = attributes["id"]
            self.text[self._section] = ""
        elif "src" in attributes:
            kind, _, svg = attributes["src"].partition(",")
            assert kind == "data:image/svg+xml"
            labels = " ".join(ElementTree.fromstring(urllib.parse.unquote(svg)).itertext())
            self.plots.setdefault(self._section, []).append(labels)

    def handle_data(self, data):
        self.text[self._section] += data


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flight")
    hilpilot.fly(out=folder, wind=(80, 12), turbulence="light", sensors="real")
    return folder


@pytest.fixture(scope="module")
def result(out):
    return Result.model_validate_json((out / "result.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def log(out):
    return Log.open(out / "flight.tlog")


def report(folder, result, log_path):
    write_report(result, log_path, folder / "report.html")
    return Page(folder / "report.html")


def test_a_circuits_report_has_every_part_and_stands_alone(out, result, log):
    page = Page(out / "report.html")
    assert "Passed" in page.text[""]
    assert all(check.name in page.text["checks"] for check in result.checks)
    assert f"{result.touchdown.past_threshold_m:.0f} m" in page.text["touchdown"]
    assert all(event.name in page.text["messages"] for event in result.phases)
    assert "Disarmed" in page.text["messages"]
    assert "landing.approach" in page.plots["profile"][0]
    assert "mission" in page.plots["track"][0]
    sent = {stream.name for stream in log.streams if stream.type == "DEBUG_FLOAT_ARRAY"}
    loops = {name for name in sent if name.isupper()}
    assert len(page.plots["loops"]) == len(loops) >= 8
    counts = {part: len(page.plots[part]) for part in ("touchdown", "estimate", "load")}
    assert counts == {"touchdown": 1, "estimate": 2, "load": 1}
    assert not page.tags["script"] + page.tags["link"]


def test_what_is_drawn_agrees_with_the_judge_and_the_plan(result, log):
    recording, contact = Recording(log, result.runway), result.touchdown
    truth = recording.truth

    def at_contact(values):
        return np.interp(contact.t_s, truth.t_s, values)

    place = [at_contact(values) for values in recording.on_runway()]
    assert place == pytest.approx([contact.past_threshold_m, contact.lateral_m], abs=0.2)
    assert at_contact(truth.roll_deg) == pytest.approx(contact.bank_deg, abs=0.3)
    assert at_contact(truth.airspeed_kt) == pytest.approx(contact.airspeed_mps * 1.944, abs=1.5)
    assert 1 < at_contact(truth.height_m) < 2
    items = Plan("circuit", Options()).mission
    waypoints = recording.mission()
    assert [point.row for point in waypoints] == [1, *range(3, len(items))]
    land_m = result.runway.locate(items[-1].lat_deg, items[-1].lon_deg)[0]
    assert np.hypot(*waypoints[-1][1:]) == pytest.approx(land_m, abs=0.1)
    assert np.abs(recording.errors()["heading"][1]).max() < 8
    heading = next(loop for loop in recording.loops() if loop.name == "HEADING")
    assert heading.measured[-1] - heading.measured[0] == pytest.approx(-360, abs=15)


def first_seconds(folder, scenario, seconds, **options):
    """The result, the aircraft in the log, and the report."""
    with hilpilot.start(scenario, out=folder, **options) as flight:
        flight.run(seconds)
        result = flight.result()
    fleet = fleet_of(Log.open(flight.log_path), result)
    return result, fleet, report(folder, result, flight.log_path)


def test_several_aircraft_are_drawn_over_each_other_and_show_what_old_outputs_do(tmp_path):
    result, fleet, page = first_seconds(tmp_path, "stale-outputs", 4.5)
    assert f"{result.others[0].link.late_ticks}" in page.text["fleet"]
    assert "stale outputs: hand" in page.text["messages"]
    for label in ("aircraft 1", "stale outputs", "roll rate", "motor1", "tilt"):
        assert label in page.plots["fleet"][0]
    lockstep, stale = (np.abs(each.recording.truth.roll_rate_dps).max() for each in fleet)
    assert lockstep == pytest.approx(120, abs=10)
    assert stale > 170
    assert len(fleet[1].recording.first_output()[1][0]) == pytest.approx(450, abs=2)
    assert [each.recording.truth.east_m[0] for each in fleet] == pytest.approx([0, 10], abs=0.02)
    starts = [each.recording.mission()[0].east_m for each in fleet]
    assert starts == pytest.approx([0, 10], abs=0.02)
    assert "mission" not in page.plots["track"][0], "it holds one, but did not fly it"


@pytest.mark.parametrize(("mode", "least", "most"), [(2, 290, 310), (1, 290, 310), (0, 1, 10)])
def test_the_loops_are_drawn_from_a_blackbox_that_spans_the_flight(tmp_path, mode, least, most):
    with hilpilot.start("quad-hover", out=tmp_path, set={"BBOX_MODE": mode}) as flight:
        flight.run(3)
        flight.blackbox()
    loops = Recording(Log.open(flight.log_path), flight.plan.runway).loops()
    assert least < len(next(loop for loop in loops if loop.name == "ROLL_RATE").t_s) < most


def test_the_last_seconds_in_a_ring_do_not_stand_for_the_flight(tmp_path, monkeypatch):
    monkeypatch.setattr(blackbox, "_LARGEST_RING", 9000)
    with hilpilot.start("quad-hover", out=tmp_path, set={"BBOX_MODE": 1}) as flight:
        flight.run(4)
        flight.blackbox()
    loops = Recording(Log.open(flight.log_path), flight.plan.runway).loops()
    assert len(loops) == 12 and all(loop.t_s[0] < 1.5 for loop in loops)


@pytest.mark.parametrize("scenario", ["quad-acro", "thruster-course"])
def test_a_vehicle_without_wings_has_a_pad_and_metres(tmp_path, scenario):
    _, (aircraft,), page = first_seconds(tmp_path, scenario, 1.5)
    assert "east of the pad (m)" in page.plots["track"][0]
    assert "runway" not in page.plots["track"][0]
    assert "airspeed" not in page.plots["profile"][0]
    assert len(page.plots["loops"]) >= 6
    assert "fleet" not in page.text
    if scenario == "quad-acro":
        ((_, east_m),) = aircraft.recording.scenery().obstacles
        assert sorted(east_m) == pytest.approx([16, 16, 17, 17], abs=0.02)


def test_an_aircraft_at_its_stand_is_drawn_on_the_airfield_s_pavement(tmp_path):
    _, (aircraft, *_), page = first_seconds(tmp_path, "gate-to-gate", 0.5)
    assert "mission" not in page.plots["ground"][0]
    truth, paved = aircraft.recording.truth, aircraft.recording.scenery().pavements
    outlines = [Outline(np.transpose(corners)) for corners in paved]
    assert any(each.contains_point((truth.north_m[0], truth.east_m[0])) for each in outlines)
    assert not any(each.contains_point((9000, 9000)) for each in outlines)


def made_up_log(path, times_s):
    """Heading south and weaving, with an estimate that is 2 degrees and 3 metres off."""
    rng = np.random.default_rng(0)
    with TlogWriter(path) as log:
        for t_s in times_s:
            heading, when = np.pi + rng.normal(0, 0.1), {"time_boot_ms": round(t_s * 1000)}
            place = {"lat": LAT + int(rng.integers(9999)), "lon": LON + int(rng.integers(9999))}
            attitude = {"attitude_quaternion": quaternion(rng.normal(0, 0.3), 0, heading)}
            yaw = (heading + np.radians(2) + np.pi) % (2 * np.pi) - np.pi
            for system, message in (
                (200, make("HIL_STATE_QUATERNION", alt=700_000, **place, **attitude)),
                (1, make("ATTITUDE", yaw=yaw, pitch=np.nan if t_s == 1 else 0, **when)),
                (1, make("GLOBAL_POSITION_INT", alt=703_000, **place, **when)),
            ):
                log.write(round(t_s * 1e6), encode(Packet.of(message, system, 1), 0))
    return path


def test_the_estimates_error_is_the_estimate_less_the_truth_also_through_south(tmp_path, result):
    errors = Recording(Log.open(made_up_log(tmp_path / "a", range(50))), result.runway).errors()
    for name, error in {"heading": 2, "height": 3, "north": 0, "east": 0}.items():
        assert errors[name][1] == pytest.approx([error] * 49, abs=0.01)


def test_a_long_and_eventful_flight_stays_small(tmp_path, result):
    times = range(0, 36000, 6)
    change = {
        "sim_s": 36000,
        "touchdown": None,
        "phases": [Phase(t_s=t_s, name=f"phase.{t_s}") for t_s in times],
        "messages": [Message(t_s=t_s, text=f"Message {t_s}.") for t_s in times],
    }
    page = report(tmp_path, result.model_copy(update=change), made_up_log(tmp_path / "a", times))
    assert (tmp_path / "report.html").stat().st_size < 600_000
    for text in ("Message 0.", "11600 more are in the log", "Message 35994."):
        assert text in page.text["messages"]


def test_a_thinned_curve_keeps_a_lone_peak_and_a_pause():
    t_s = np.concatenate([np.arange(0, 4000, 0.02), np.arange(6000, 9000, 0.02)])
    values = np.sin(t_s)
    values[[12345, 234567]] = 7, -9
    axes = Figure().add_subplot()
    drawing.curve(axes, t_s, values, "red")
    times, drawn = axes.lines[0].get_data()
    assert len(drawn) < 1000
    assert (np.nanmax(drawn), np.nanmin(drawn)) == (7, -9)
    (pause,) = np.flatnonzero(np.isnan(drawn))
    assert (times[pause - 1], times[pause + 1]) == pytest.approx((3999.98, 6000))


def test_markup_in_any_text_or_name_stays_text(tmp_path, result):
    change = dict.fromkeys(("scenario", "aircraft", "target", "outcome", "detail"), MARKUP)
    change["phases"] = [Phase(t_s=0, name=MARKUP)]
    change["messages"] = [Message(t_s=1, text=MARKUP)]
    change["checks"] = [CheckResult(name=MARKUP, value=MARKUP, limit=MARKUP, passed=False)]
    log_path = made_up_log(tmp_path / "a&amp;b.tlog", range(3))
    page = report(tmp_path, result.model_copy(update=change), log_path)
    assert not page.tags["script"]
    assert (page.text["checks"].count(MARKUP), page.text["messages"].count(MARKUP)) == (3, 2)
    assert MARKUP in page.plots["profile"][0]
    assert "a&amp;b.tlog" in page.text["messages"]


@pytest.mark.parametrize("kept", [None, 0, 30, 700, 40_000])
def test_a_missing_empty_or_cut_log_still_gives_a_report(tmp_path, out, result, kept):
    if kept is not None:
        (tmp_path / "cut.tlog").write_bytes((out / "flight.tlog").read_bytes()[:kept])
    change = {"sim_s": 0, "phases": [], "passed": False, "outcome": "broken", "touchdown": None}
    page = report(tmp_path, result.model_copy(update=change), tmp_path / "cut.tlog")
    assert "Failed" in page.text[""]
    assert ("track" in page.plots) == bool(kept and kept > 100) != ("No plots: " in page.text[""])


def test_a_free_clock_shows_its_late_ticks_and_the_round_trips(tmp_path, result):
    link = link_figures(0, 17, [0.004] * 98 + [0.031, 2.0])
    free = result.model_copy(update={"clock": "free", "link": link})
    page = report(tmp_path, free, made_up_log(tmp_path / "a", [0]))
    assert "Late ticks17" in page.text["link"]
    assert "Worst2000 ms" in page.text["link"]
    assert "deadline" in page.plots["link"][0]


def test_pymavlink_reads_the_whole_log(out, log):
    script = (
        "import collections, json, os, sys; os.environ['MAVLINK20'] = '1'\n"
        "from pymavlink import mavutil\n"
        "log = mavutil.mavlink_connection(sys.argv[1], dialect='all')\n"
        "print(json.dumps(collections.Counter(m.get_type() for m in iter(log.recv_msg, None))))"
    )
    theirs = json.loads(
        subprocess.check_output([sys.executable, "-c", script, out / "flight.tlog"])
    )
    ours = Counter()
    for stream in log.streams:
        ours[stream.type] += log.count(stream)
    assert theirs == ours
    assert (log.damaged_bytes, log.unknown_frames) == (0, 0)


def keys(value, path=""):
    """The path of every field in a JSON value."""
    if isinstance(value, list):
        return {key for each in value for key in keys(each, path)}
    if isinstance(value, dict):
        return {key for name, each in value.items() for key in keys(each, f"{path}.{name}")}
    return {path}


def test_a_result_of_format_1_still_loads_and_todays_has_all_its_fields(out):
    sample = Result.model_validate_json(SAMPLE.read_text("utf-8"))
    assert (sample.format, sample.outcome, sample.touchdown.t_s) == (1, "landed", 249.075)
    todays = json.loads((out / "result.json").read_text("utf-8"))
    assert keys(json.loads(SAMPLE.read_text("utf-8"))) <= keys(todays)
