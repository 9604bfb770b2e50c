"""A busy port, a missing one or a stuck board is explained, and can be recovered."""

import errno
import re

import pytest
import serial
from click.testing import CliRunner

from boards.targets.ports import explain_open_failure
from hilpilot.cli import main
from tests.boards.rack import a_module, lay_out_bundle


def doctor(*arguments):
    result = CliRunner().invoke(main, ["doctor", *arguments])
    return result.exit_code, result.output


def test_a_healthy_board_gets_its_round_trip_and_a_busy_port_its_remedy(standin):
    lay_out_bundle(standin.folder)
    standin.power_on()
    with serial.Serial(standin.port, exclusive=True):
        code, output = doctor("--target", standin.port)
    assert code == 1
    assert "is busy" in output and "Close Thonny" in output

    code, output = doctor("--target", standin.port)
    assert code == 0, output
    assert re.search(r"round trip \d+\.\d ms", output)
    assert "files are up to date" in output


def test_a_board_stuck_in_its_program_is_explained(standin, monkeypatch):
    (standin.folder / "main.py").write_text("import time\nwhile True: time.sleep(1)\n")
    standin.power_on()
    monkeypatch.setattr("boards.targets.connect.BOARD_PATIENCE_S", 0.1)
    code, output = doctor("--target", standin.port)
    assert code == 1
    assert "stuck in its program" in output and "BOOTSEL" in output


def test_a_crashed_board_shows_its_traceback_and_its_missing_file(standin):
    lay_out_bundle(standin.folder)
    (standin.folder / f"hilpilot/lib/{a_module()}.mpy").unlink()
    standin.power_on()
    code, output = doctor("--target", standin.port)
    assert code == 1
    assert "ImportError" in output
    assert "1 of the firmware's files are missing" in output


def test_with_nothing_plugged_in_it_says_where_to_begin(monkeypatch):
    monkeypatch.setattr("serial.tools.list_ports.comports", list)
    monkeypatch.setattr("boards.image.boot_drives", list)
    code, output = doctor()
    assert code == 1
    assert "no board found" in output and "download/RPI_PICO/" in output


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (serial.SerialException(errno.EACCES, "Permission denied"), "usermod -aG"),
        (serial.SerialException(errno.EBUSY, "Device or resource busy"), "is busy"),
        (serial.SerialException("could not open port 'COM3': PermissionError(13, ...)"), "is busy"),
        (serial.SerialException("could not open port 'COM3': FileNotFoundError(2)"), "no port"),
    ],
)
def test_each_way_that_a_port_fails_to_open_has_its_remedy(error, remedy, tmp_path):
    assert remedy in explain_open_failure(str(tmp_path), error)
