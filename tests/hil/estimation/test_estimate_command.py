"""`hilpilot estimate`, on each kind of log."""

import csv
import json
import random

import numpy as np
import pytest
from click.testing import CliRunner

import hilpilot
from hilpilot.cli import main
from tests.hil.estimation.synthetic import (
    during,
    flight,
    write_blackbox,
    write_dataflash,
    write_px4,
)


def run(*arguments):
    return CliRunner().invoke(main, ["estimate", *map(str, arguments)], catch_exceptions=False)


def result_of(*arguments):
    done = run(*arguments, "--json")
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.parametrize("write", [write_dataflash, write_px4])
def test_it_reads_other_autopilots_logs(tmp_path, write, old):
    result = result_of(write(tmp_path / "log", flight(seconds=35), old))
    assert (result["vehicle"], result["would_arm"], result["alarms"]) == ("plane", True, [])
    assert result["sensors"] == ["baro", "gps", "imu", "mag", "pitot"]
    assert result["in_the_air_s"][0] == pytest.approx(10, abs=1)
    assert [error["rms_deg"] < 1.5 for error in result["errors"].values()] == [True] * 3


def test_it_reads_our_own_and_compares_with_the_truth(tmp_path):
    with hilpilot.start(aircraft="trainer", fail=["baro@12"], out=tmp_path) as flown:
        flown.run(16)
    result = result_of(tmp_path / "flight.tlog")
    assert (result["vehicle"], result["would_arm"], len(result["sensors"])) == ("plane", True, 7)
    assert [(alarm["sensor"], round(alarm["t_s"])) for alarm in result["alarms"]] == [("baro", 14)]
    assert [error["rms_deg"] < 2 for error in result["errors"].values()] == [True] * 3


def test_the_log_s_attitude_never_reaches_the_estimator(tmp_path):
    recorded = flight(seconds=20)
    run(write_dataflash(tmp_path / "a.bin", recorded), "--csv", tmp_path / "a.csv")
    recorded.attitude[:, 1] += 30
    result = result_of(write_dataflash(tmp_path / "b.bin", recorded), "--csv", tmp_path / "b.csv")
    assert result["errors"]["roll"]["rms_deg"] == pytest.approx(30, abs=1)
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()


def test_it_writes_rows_on_the_log_s_clock_and_plots(tmp_path):
    recorded = flight(seconds=20)
    recorded.sensors["gps"] = recorded.sensors["gps"][during(recorded.sensors["gps"], 0, 16)]
    log, out = write_dataflash(tmp_path / "a.bin", recorded), tmp_path / "out"
    assert "gps lost, from 17" in run(log, "--out", out, "--vehicle", "quad").output
    rows = list(csv.DictReader((out / "estimate.csv").read_text().splitlines()))
    assert np.diff([float(row["t_s"]) for row in rows]) == pytest.approx(0.02)
    assert float(rows[-1]["t_s"]) == pytest.approx(20, abs=0.1)
    assert float(rows[-1]["heading_deg"]) == pytest.approx(120, abs=3)
    assert json.loads((out / "estimate.json").read_text())["vehicle"] == "quad"
    assert (out / "estimate.png").read_bytes().startswith(b"\x89PNG")


def test_a_pause_in_the_logging_is_no_failure(tmp_path):
    recorded = flight(seconds=30, speed_mps=0)
    recorded.sensors = {k: rows[~during(rows, 5, 20)] for k, rows in recorded.sensors.items()}
    assert result_of(write_dataflash(tmp_path / "a.bin", recorded))["alarms"] == []


def test_it_says_when_the_log_s_imu_is_slower_than_a_board_s(tmp_path):
    recorded = flight(seconds=5)
    assert "logged at" not in run(write_dataflash(tmp_path / "a.bin", recorded)).output
    recorded.sensors["imu"] = recorded.sensors["imu"][::2]
    assert "logged at 25 Hz" in run(write_dataflash(tmp_path / "a.bin", recorded)).output


def test_with_no_fix_it_says_that_it_would_not_arm(tmp_path):
    recorded = flight(seconds=5)
    recorded.sensors["gps"][:, 7] = 1
    done = run(write_dataflash(tmp_path / "a.bin", recorded), "--out", tmp_path)
    assert "no: no position fix" in done.output


def test_what_it_cannot_use_is_refused_by_name_and_nothing_is_lost(tmp_path):
    slow = flight(seconds=5)
    slow.sensors["imu"] = slow.sensors["imu"][::10]
    notes, log = tmp_path / "notes.txt", write_dataflash(tmp_path / "a.bin", flight(seconds=3))
    notes.write_text("mine")
    for arguments, words in (
        ([tmp_path / "none.bin"], "cannot read"),
        ([notes], "notes.txt"),
        ([write_blackbox(tmp_path / "blackbox.ulg")], "Give flight.tlog"),
        ([write_dataflash(tmp_path / "slow.bin", slow)], "IMU at 5 Hz"),
        ([log, "--csv", log], "no earlier estimate"),
        ([log, "--csv", notes], "no earlier estimate"),
        ([log, "--out", notes], "cannot write"),
    ):
        done = run(*arguments)
        assert (done.exit_code, words in done.output) == (2, True), done.output
    assert notes.read_text() == "mine"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("write", [write_dataflash, write_px4])
def test_a_damaged_log_gives_a_result_or_a_refusal(tmp_path, write):
    sound, luck = write(tmp_path / "log", flight(seconds=4)).read_bytes(), random.Random(0)
    for _ in range(30):
        data = bytearray(sound[: luck.randrange(4, len(sound))])
        for _ in range(luck.choice([1, 10, 200])):
            data[luck.randrange(len(data))] = luck.randrange(256)
        (tmp_path / "log").write_bytes(data)
        assert run(tmp_path / "log").exit_code in (0, 2)
