"""`hilpilot tune` as its user sees it."""

import json

import pytest
from click.testing import CliRunner

from groundstation.client.files.params import read_params
from groundstation.client.live.links import UdpLink
from hilpilot.cli import main
from tests.groundstation.aloft import aloft, gains


def run(arguments, *more):
    words = ["tune", *arguments.split(), *map(str, more)]
    return CliRunner().invoke(main, words, catch_exceptions=False)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("circiut", "did you mean 'circuit'"),
        ("--loops ROLL,YAW", "no loop 'YAW'; the loops are SPEED, "),
        ("--phase-margin 90", "20 to 70 degrees"),
        ("--gain-margin nan", "3 to 20 dB"),
        ("--save gains.txt", "ends in one of"),
        ("--save no/such/folder.parm", "no folder"),
        ("--accept", "--accept is for tuning with --link"),
        ("--link udp:127.0.0.1:0 --wind 80/5", "--wind is for tuning without --link"),
        ("--link udp:127.0.0.1:99999", "expected udp:HOST:PORT"),
        ("--link udp:127.0.0.1:0 --runway nan", "--runway"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(arguments, words):
    outcome = run(arguments)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert words in outcome.stderr


def test_it_shows_before_and_after_and_saves_into_a_file(tmp_path):
    path = tmp_path / "mine.parm"
    path.write_text("BANK_MAX 25  # gentle\nROLL_P   0.8\n")
    outcome = run("--aircraft trainer --loops ROLL --params", path, "--save", path)
    saved = read_params(path)
    assert outcome.exit_code == 0
    assert (set(saved), saved["BANK_MAX"]) == ({"BANK_MAX", "ROLL_P", "ROLL_I", "ROLL_D"}, 25)
    assert f"0.8 → {saved['ROLL_P']:g}" in outcome.stdout
    assert "1 of 1 loops tuned" in outcome.stdout
    assert "in 3 circuits: 3 pass on the new gains" in outcome.stdout


def test_a_loop_that_shows_nothing_exits_1_and_saves_nothing(tmp_path):
    outcome = run("--aircraft trainer --loops ROLL --set ROLL_P=0 --save", tmp_path / "a.parm")
    assert (outcome.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "ROLL: left out. Its P is 0" in outcome.stdout


@pytest.mark.parametrize("accept", ["", "--accept"])
def test_on_a_link_the_gains_stay_only_if_accepted(accept, monkeypatch):
    link = UdpLink("127.0.0.1", 0)
    weak = gains("ROLL", 0.8, 0.15, 0.06, 0.3)
    with aloft(aircraft="trainer", set=weak, gcs=link.address) as flight:
        read = link.read
        # The flight moves as the link is read, so nothing depends on how fast the machine is.
        monkeypatch.setattr(link, "read", lambda: (flight.step(), read())[1])
        monkeypatch.setattr("hilpilot.cli._tuning.open_link", lambda name, baud: link)
        monkeypatch.setattr("signal.signal", lambda *_: None)
        outcome = run(f"--link {link.name} --loops ROLL --json {accept}")
        flight.wait(flight.vehicle.fetch_params())
        found = json.loads(outcome.stdout)
        assert (outcome.exit_code, found["format"], found["accepted"]) == (0, 1, bool(accept))
        assert found["changes"]["ROLL_P"] > 3
        slowest, fastest = found["loops"][0]["airspeeds_mps"]
        assert slowest - 0.5 < flight.truth.airspeed_mps < fastest + 0.5 < slowest + 3
        kept = found["changes"]["ROLL_P"] if accept else 0.8
        assert flight.vehicle.params["ROLL_P"] == pytest.approx(kept)
