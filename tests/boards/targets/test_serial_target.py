"""The host's end of a board's serial port."""

import contextlib
import time

import pytest
import serial

import hilpilot
from boards.launch import open_target
from boards.targets.connect import BOARD_PATIENCE_S
from boards.targets.ports import longest_save_s
from boards.targets.serial_target import SerialTarget
from groundstation.client.commanding.client import GROUND_SYSTEM
from tests.boards.rack import Talk, lay_out_bundle, plug_in


def test_no_tick_reconfigures_the_port(standin, monkeypatch):
    lay_out_bundle(standin.folder)
    standin.power_on()
    changes = []
    with hilpilot.start("holds", target=standin.port) as flight:
        monkeypatch.setattr(serial.Serial, "_reconfigure_port", lambda port: changes.append(port))
        flight.run(1)
    assert changes == []


@pytest.mark.parametrize("timeout_s", [0, 0.001, 0.007])
def test_a_read_gives_what_has_come_or_waits_its_whole_time(timeout_s):
    """The rig takes a read that ends early with nothing for a lost answer."""
    with contextlib.closing(SerialTarget("loop://", 1.0)) as target:
        target.write(b"abc")
        assert target.read(timeout_s) == b"abc"
        began = time.perf_counter()
        assert target.read(timeout_s) == b""
        assert time.perf_counter() - began >= timeout_s


def test_a_slow_save_does_not_end_the_flight(standin):
    lay_out_bundle(standin.folder)
    (standin.folder / "slow").touch()
    standin.power_on()
    with hilpilot.start(target=standin.port, scripted=False) as flight:
        began = time.monotonic()
        flight.vehicle._system = GROUND_SYSTEM  # what a script sets is not stored
        flight.wait(flight.vehicle.set_param("SPEED_CRUISE", 44.0))
        flight.run(1)
        assert time.monotonic() - began > BOARD_PATIENCE_S, "no save was made"
    standin.power_cycle()
    with contextlib.closing(open_target(standin.port)) as target:
        assert Talk(target).param("SPEED_CRUISE") == 44.0


def test_only_a_board_known_to_save_quickly_is_given_up_on_quickly(monkeypatch, tmp_path):
    plug_in(monkeypatch, ("/no/pico", 0x2E8A, 5), ("/no/nucleo", 0x0483, 0x374E))
    (tmp_path / "by-id").symlink_to("/no/pico")
    assert longest_save_s("/no/pico") == longest_save_s(str(tmp_path / "by-id")) == 0
    assert longest_save_s("/no/nucleo") == longest_save_s("/no/adapter") == 30
