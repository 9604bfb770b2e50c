"""`hilpilot doctor --fly`."""

import getpass
import json
import platform
from pathlib import Path

import pytest
from click.testing import CliRunner

import hilpilot
from boards.flashing.flash import flash
from hil.flight.flight import Flight
from hilpilot import board_report
from hilpilot.board_report import BoardReport
from hilpilot.cli import main
from tests.boards.conftest import standin  # noqa: F401
from tests.boards.rack import a_module, lay_out_bundle

SAMPLE = Path(__file__).with_name("format_1") / "board-report.json"


@pytest.fixture
def board(standin, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    lay_out_bundle(standin.folder)
    standin.power_on()
    return standin


def doctor_fly(board, *more):
    return CliRunner().invoke(main, ["doctor", "--fly", "--target", board.port, *more])


def anonymous(path, board):
    text = Path(path).read_text()
    for private in (board.port, str(board.folder.parent), platform.node(), getpass.getuser()):
        assert private not in text
    return json.loads(text)


def test_a_board_is_brought_up_to_date_and_lands_and_no_older_report_is_lost(board):
    (board.folder / f"hilpilot/lib/{a_module()}.mpy").write_bytes(b"old")
    board.power_cycle()
    Path("board-report.json").write_text("older")
    done = doctor_fly(board)
    report = anonymous("board-report-2.json", board)
    is_late = report["firmware"]["overruns"] > 0  # the stand-in keeps this machine's time
    assert (report["verdict"], done.exit_code) == (("late", 1) if is_late else ("passed", 0))
    assert (report["format"], report["flight"]["outcome"]) == (1, "landed")
    assert report["versions"]["hilpilot"] == hilpilot.__version__
    assert report["versions"]["micropython"].startswith("1.")
    assert 0 < report["firmware"]["heap_free_min"] < report["heap_bytes"]
    assert 0 < report["firmware"]["tick_mean_ms"] < report["firmware"]["tick_worst_ms"]
    assert Path("board-report.json").read_text() == "older"


def test_a_board_that_is_unplugged_in_flight_still_gets_its_report(board, monkeypatch):
    step = Flight.step
    monkeypatch.setattr(Flight, "step", lambda f: (f.t_s >= 1 and board.power_off(), step(f)))
    done = doctor_fly(board, "--out", "mine.json")
    assert done.exit_code == 1 and "was unplugged" in done.output
    report = anonymous("mine.json", board)
    assert report["verdict"] == "broken" and report["flight"]["sim_s"] >= 1


def test_a_crash_is_reported_by_the_firmware_s_lines_alone():
    crash = (
        "the firmware on /dev/serial/by-id/usb-E661 crashed:\nTraceback (most recent call last):\n"
        '  File "firmware/autopilot.py", line 5, in tick\n  File "zoe.py", line 2, in update\n'
        "ValueError: Zoe's words"
    )
    kept = '  File "firmware/autopilot.py", line 5, in tick\nValueError'
    assert board_report._firmware_lines(crash) == kept


def test_a_bad_path_or_another_vehicle_is_refused_and_nothing_changes(board):
    done = doctor_fly(board, "--out", "no/folder/report.json")
    assert done.exit_code == 2 and "cannot write" in done.output and "Flying" not in done.output
    with board.connected() as target:
        flash(target, "quad")
    done = doctor_fly(board)
    assert done.exit_code == 2 and "holds another vehicle" in done.output
    assert [path.name for path in Path().iterdir()] == ["flash"]


def test_a_report_of_format_1_opens_whole():
    stored = json.loads(SAMPLE.read_text())
    assert BoardReport.model_validate(stored).model_dump(exclude_unset=True) == stored
