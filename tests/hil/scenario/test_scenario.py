from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hilpilot
from groundstation.errors import InputError
from hil.built_in import built_in
from hil.judging.signals import PROBES, condition
from hil.scenario.scenario import load_scenario
from tests.flights.support import ALOFT, failures, write

SAMPLE = Path(__file__).parent / "format_1" / "scenario.toml"
TEXT = built_in("scenarios")["holds"].read_text()
CHECK = '[[checks]]\nname = "x"\nsignal = "height_m"\nmeasure = "max"\n'


def test_a_format_1_file_opens_whole():
    scenario = load_scenario(SAMPLE)
    assert (scenario.aircraft, scenario.outcome) == ("c172p", "landed")
    assert [step.do for step in scenario.timeline] == ["mode", "arm", "wait", "go_around", "wait"]
    assert [(check.start, check.until, check.max) for check in scenario.checks] == [
        ("abort", "clear", 0),
        ("abort", "clear", 5),
    ]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("format = 1\n\nduration_s = = 3", 3, "not valid TOML"),
        ('\ndescription = "open', 2, "not valid TOML"),
        ("\nformat = 2", 2, "format"),
        ("[start]\n\nheigth_m = 3", 3, "did you mean 'height_m'"),
        ("[weather]\nwind_kt = nan", 2, "weather.wind_kt"),
        ('[weather]\nwind_kt = "lots"', 2, "weather.wind_kt"),
        ('[[timeline]]\n[[timeline]]\nat_s = 1\ndo = "goaround"', 4, "did you mean 'go_around'"),
        ('[[timeline]]\n\n[[timeline]]\ndo = "speed_kt"', 3, "needs 'value'"),
        ('[[timeline]]\nwhen = "hight_m < 3"', 2, "did you mean 'height_m'"),
        ('[[timeline]]\nwhen = "height_m is low"', 2, "should read like"),
        ('[[timeline]]\ndo = "fail"\nname = "pitot:stuk"', 1, "did you mean 'stuck'"),
        ('[[timeline]]\ndo = "mode"\nname = "lnad"', 3, "did you mean 'land'"),
        ("\n" + CHECK, 2, "needs 'min' or 'max'"),
        (CHECK + 'max = 1\nfrom = "never"', 6, "unknown label"),
        ("[params]\nROLL_P = 1\nROL_D = 1", 3, "did you mean 'ROLL_D'"),
        (CHECK + "max = true", 5, "makes no sense"),
        ('[[timeline]]\ndo = "end"\nrefused = true', 1, "cannot be refused"),
        ('mission = "a.plan"\n[[waypoints]]', 1, "not both"),
        ("[start]\nheight_m = 100\nairspeed_kt = 50", 3, "28 to 62 m/s"),
        ("[params]\nROLL_P = -1", 2, "must be 0 to 50"),
        ('\nmission = "a\\u0000.plan"', 2, "mission: text cannot hold"),
        ('[[others]]\n\naircraft = "\\u0000.toml"', 3, "others[1].aircraft: text cannot hold"),
        ('\naircraft = "c172"', 2, "did you mean 'c172p'"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(tmp_path, text, line, words):
    with pytest.raises(InputError) as refusal:
        hilpilot.fly(write(tmp_path, text))
    assert "scenario.toml" in str(refusal.value)
    assert f"line {line}" in str(refusal.value)
    assert words in str(refusal.value)


def test_an_empty_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="is empty"):
        load_scenario(write(tmp_path, "\n"))


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "holds.toml"
    path.write_bytes(b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode())
    assert load_scenario(path).model_dump() == load_scenario("holds").model_dump()


@given(st.integers(0, len(TEXT)), st.integers(0, 40), st.text(max_size=8))
def test_a_damaged_file_loads_or_is_refused_by_name(tmp_path_factory, at, cut, junk):
    path = tmp_path_factory.getbasetemp() / "damaged.toml"
    path.write_bytes((TEXT[:at] + junk + TEXT[at + cut :]).encode())
    try:
        assert load_scenario(path).name == "damaged"
    except InputError as error:
        assert "damaged.toml" in str(error)


@given(st.text(max_size=30))
def test_a_condition_is_understood_or_refused(text):
    try:
        assert callable(condition(text, PROBES))
    except ValueError as error:
        assert "should read like" in str(error) or "unknown signal" in str(error)


def test_checks_measure_the_truth_and_can_fail(tmp_path):
    text = 'outcome = "completed"\n' + ALOFT
    text += '[[timeline]]\nat_s = 10\ndo = "height_m"\nvalue = 420\nlabel = "up"\n'
    text += '[[timeline]]\nafter_s = 30\ndo = "end"\n'
    for measure in ("max", "min", "final", "deviation", "overshoot", "settling_s"):
        text += f'[[checks]]\nname = "{measure}"\nsignal = "height_m"\nmeasure = "{measure}"\n'
        text += 'from = "up"\ntarget = 415\nband = 8\nmax = 10\n'
    result = hilpilot.fly(write(tmp_path, text), sensors="ideal")
    values = [check.value for check in result.checks[1:]]
    assert values == pytest.approx([420, 400, 420, 15, 5, 3], abs=1.5)
    assert [name for name, _ in failures(result)] == ["max", "min", "final", "deviation"]
    assert not result.passed


@pytest.mark.parametrize(
    ("text", "outcome", "detail"),
    [
        ("duration_s = 2", "timeout", "not over after 2 s"),
        ('[[timeline]]\ndo = "go_around"', "refused", "No go-around: not landing"),
        ('[[timeline]]\ndo = "disarm"\nrefused = true', "refused", "should have been refused"),
        (
            '[start]\nheight_m = 30\n[[timeline]]\ndo = "pitch_deg"\nvalue = -15',
            "crashed",
            "the ground",
        ),
    ],
)
def test_a_flight_that_goes_wrong_says_how(tmp_path, text, outcome, detail):
    result = hilpilot.fly(write(tmp_path, text))
    assert (result.outcome, result.passed) == (outcome, False)
    assert detail in result.detail


def test_a_takeoff_from_too_small_a_runway_fails_the_flight(tmp_path):
    text = 'outcome = "completed"\n[runway]\nwidth_m = 2\nlength_m = 100\n'
    text += '[[timeline]]\ndo = "arm"\n[[timeline]]\ndo = "mode"\nname = "takeoff"\n'
    result = hilpilot.fly(write(tmp_path, text + '[[timeline]]\nwhen = "height_m > 9"\ndo = "end"'))
    assert [name for name, _ in failures(result)] == [
        "wheels from the centreline (m)",
        "rolling before the runway's end (m)",
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"sensors": "Ideal"},
        {"speed": -1},
        {"wind": (-90, 15)},
        {"wind": 15},
        {"serial_loss": float("nan")},
        {"fail": "gps@10"},
        {"sede": 3},
    ],
)
def test_the_api_refuses_a_bad_option_by_name(options):
    with pytest.raises(InputError, match=next(iter(options)).replace("_", "-")):
        hilpilot.fly(**options)


def test_the_plant_flag_takes_a_word_only_where_the_vehicle_does():
    with hilpilot.start("heli-aim", plant="damping_axes=world") as flight:
        assert flight.plan.vehicle_type.setup.damping_axes == "world"
    for wrong in ("heavy", "nan"):
        with pytest.raises(InputError, match="--plant mass_pct"):
            hilpilot.start("circuit", plant=f"mass_pct={wrong}")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\n" + "a." * 20_000 + "a = 1", "line 2: a key has at most 16"),
        ("[" + "'a' . \"b\"." * 4_000 + "a]", "line 1: a key has at most 16"),
        ("# " + "x" * 1_000_000, "over the limit of 1 MB"),
        ("duration_s = " + "9" * 5000, "not valid TOML"),
    ],
    ids=["dotted", "quoted", "size", "digits"],
)
def test_a_file_past_a_limit_is_refused(tmp_path, text, words):
    (tmp_path / "big.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        load_scenario(tmp_path / "big.toml")
