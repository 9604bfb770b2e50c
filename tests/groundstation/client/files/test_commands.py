import csv

import pytest

from groundstation.client.files.missions import read_mission
from groundstation.client.files.params import read_params

MISSION = "QGC WPL 120\n1 0 3 22 15 0 0 0 40 -3 30 1\n"


def test_convert_writes_the_format_that_the_extension_names(cli, saved, tmp_path):
    assert "home and 1 mission" in cli("convert", saved(MISSION), tmp_path / "m.plan").stdout
    assert [item.command for item in read_mission(tmp_path / "m.plan")] == [16, 22]
    assert "1 parameters" in cli("convert", saved("ROLL_P 2"), tmp_path / "p.params").stdout
    assert read_params(tmp_path / "p.params") == {"ROLL_P": 2}


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        (MISSION, "old.param", "is a mission"),
        ("ROLL_P 2", "old.plan", "is not a mission"),
        (MISSION, "old.kml", "must end in one of"),
        (MISSION[:-5], "old.plan", "line 2"),
    ],
)
def test_a_refused_conversion_keeps_the_old_file(cli, saved, tmp_path, text, name, cause):
    (tmp_path / name).write_text("old")
    result = cli("convert", saved(text), tmp_path / name)
    assert (result.exit_code, (tmp_path / name).read_text()) == (2, "old")
    assert cause in result.stderr


@pytest.fixture
def log(record, pack):
    frames = [
        pack("heartbeat", 1, 0, 1, 999, 3),
        pack("heartbeat", 1, 3, 129, 10, 4, system=2),
        pack("heartbeat", 6, 8, 0, 0, 4, system=255),
        pack("heartbeat", 1, 0, 1, 999, 3),
        pack("heartbeat", 1, 0, 129, 13, 4),
        pack("statustext", 4, b"[red]<b>\x1b[2J\nhot"),
        pack("statustext", 6, b"a" * 50, 9, 0),
        pack("statustext", 6, b" end", 9, 1),
        pack("statustext", 6, b'=HYPERLINK("x");-1'),
        pack("named_value_float", 0, b"@SUM", -0.1),
        pack("hil_actuator_controls", 2**60 + 1, [0.5] * 16, 0, 1),
    ]
    return record((n * 500_000, frame) for n, frame in enumerate(frames))


def test_a_summary_gives_rates_modes_and_texts_as_plain_text(cli, log):
    lines = [" ".join(line.split()) for line in cli("log", log).stdout.splitlines()]
    assert lines[:3] == [
        "11 messages in 5.0 s of simulated time",
        "",
        "System 1, component 1: fixed wing, autopilot generic",
    ]
    assert "HEARTBEAT 3 0.60 Hz" in lines
    assert lines[lines.index("Modes") + 1 : -1] == [
        "0.00 s 1:1 mode 999, disarmed",
        "0.50 s 2:1 AUTO, armed",
        "2.00 s 1:1 takeoff, armed",
        "",
        "Status texts",
        r"2.50 s 1:1 warning: [red]<b>\x1b[2J\nhot",
        f"3.00 s 1:1 info: {'a' * 50} end",
    ]


def test_a_summary_says_that_the_end_is_cut(cli, log):
    log.write_bytes(log.read_bytes()[:-1])
    assert "bytes that are damaged or cut short" in cli("log", log).stdout


def table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_in_csv_a_formula_stays_text_and_a_number_a_number(cli, log, tmp_path):
    assert cli("log", log, "--csv", tmp_path / "all").exit_code == 0
    assert table(tmp_path / "all/STATUSTEXT.csv")[-1]["text"] == "'=HYPERLINK(\"x\");'-1"
    (named,) = table(tmp_path / "all/NAMED_VALUE_FLOAT.csv")
    assert (named["t_s"], named["name"], named["value"]) == ("4.5", "'@SUM", "-0.1")
    (outputs,) = table(tmp_path / "all/HIL_ACTUATOR_CONTROLS.csv")
    assert (outputs["time_usec"], outputs["controls[15]"]) == (str(2**60 + 1), "0.5")


def test_one_type_goes_to_one_file_in_order_of_time(cli, log, tmp_path):
    cli("log", log, "--csv", tmp_path / "beats.csv", "--type", "heartbeat")
    assert [row["system"] for row in table(tmp_path / "beats.csv")] == ["1", "2", "255", "1", "1"]


def test_an_export_that_cannot_be_made_is_explained(cli, log, tmp_path):
    for words, cause in [
        (["--csv", tmp_path / "a.csv", "--type", "ATITUDE"], "It holds: HEARTBEAT"),
        (["--csv", log], "cannot write"),
        (["--type", "HEARTBEAT"], "needs --csv"),
    ]:
        result = cli("log", log, *words)
        assert result.exit_code == 2
        assert cause in result.stderr


@pytest.mark.parametrize(
    ("source", "name", "held"),
    [
        (None, "a.parm", "ROLL_P 2  # tuned in May\n"),
        (None, "a.waypoints", MISSION),
        (MISSION, "notes.txt", "Buy propellers\n"),
        (MISSION, "other.waypoints", MISSION),
        ("ROLL_P 2", "a.parm", "# hilpilot parameters, format 1\n# mine\nPITCH_P          1\n"),
    ],
)
def test_convert_destroys_neither_its_input_nor_another_file(
    cli, saved, tmp_path, source, name, held
):
    (tmp_path / name).write_text(held)
    files = (saved(source) if source else tmp_path / name, tmp_path / name)
    result = cli("convert", *files)
    assert (result.exit_code, (tmp_path / name).read_text()) == (2, held)
    assert "--force" in result.stderr
    assert cli("convert", *files, "--force").exit_code == 0
    assert (tmp_path / name).read_text() != held


@pytest.mark.parametrize("name", ["m.plan", "m.mission", "m.waypoints", "p.params", "p.param"])
def test_convert_replaces_an_earlier_output(cli, saved, tmp_path, name):
    text = MISSION + "2 0 2 177 1 3 nan 0 0 0 0 1\n" if name[0] == "m" else "ROLL_P 30"
    assert cli("convert", saved(text), tmp_path / name).exit_code == 0
    assert cli("convert", saved(text.replace("30", "31.5")), tmp_path / name).exit_code == 0
    assert "31.5" in (tmp_path / name).read_text()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("ROLL_P 2,5\nFENCE_RADIUS 1.200\n", "p.parm"),
        ("QGC WPL 120\n1 0 3 16 0 0 0 0 40,5 -3,25 1.200 1\n", "m.plan"),
    ],
)
def test_a_point_among_decimal_commas_is_ambiguous(cli, saved, tmp_path, text, name):
    result = cli("convert", saved(text), tmp_path / name)
    assert result.exit_code == 2
    assert "line 2: '1.200' is ambiguous" in result.stderr
    assert cli("convert", saved(text.replace(",", ".")), tmp_path / name).exit_code == 0


@pytest.mark.parametrize("count", [1, 2, 100])
def test_a_log_with_no_stamps_is_refused(cli, pack, tmp_path, count):
    (tmp_path / "a.tlog.raw").write_bytes(pack("heartbeat", 1, 0, 1, 999, 3) * count)
    result = cli("log", tmp_path / "a.tlog.raw")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "no time stamps" in result.stderr


def test_a_blackbox_does_not_replace_another_autopilots_log(cli, log, tmp_path):
    (tmp_path / "px4.ulg").write_bytes(b"ULog\x01\x12\x35 of a real flight")
    result = cli("blackbox", log, tmp_path / "px4.ulg")
    assert result.exit_code == 2
    assert "is not one of hilpilot's blackboxes" in result.stderr
