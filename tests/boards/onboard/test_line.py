"""The serial line of a running board: what gets through, and what gets a prompt."""

import random
import struct
import subprocess
import sys
import time

import pytest

from boards.errors import SetupError
from boards.flashing.flash import flash
from boards.flashing.repl import Repl
from boards.targets.console import await_heartbeat, wake
from tests.boards.rack import WAIT_S, Talk

# The firmware's rules are about silences, so these tests must make some.
KNOCK_SILENCE_S = 0.3


def test_byte_0x03_inside_a_frame_is_data(board):
    with board.connected() as target:
        talk = Talk(target)
        (value,) = struct.unpack("<f", b"\r\x03\r\x42")
        frame = talk.pack("param_set", 1, 1, b"SPEED_CRUISE", value, 9)
        knock = frame.index(b"\r\x03\r")
        target.write(frame[:knock])
        time.sleep(KNOCK_SILENCE_S / 2)
        target.write(frame[knock:])
        talk.set_param("SPEED_MAX", 63.0)
        target.write(frame)
        assert talk.param("SPEED_CRUISE") == value


@pytest.mark.parametrize("board", ["stand-in", "pico-emu"], indirect=True)
def test_line_noise_gets_no_prompt(board):
    noise = random.Random(1).randbytes(3000)
    with board.connected() as target:
        talk = Talk(target)
        talk.set_param("SPEED_CRUISE", 41.0)
        for burst in (b"\x03", b"\x03\x03\r\x01", b"\r\x03x", b"x\r\x03\r\x01", noise + b"\r\x03"):
            time.sleep(KNOCK_SILENCE_S)
            target.write(burst)
        assert talk.param("SPEED_CRUISE") == 41.0


def test_a_frame_that_is_cut_short_does_not_stop_the_heartbeat(board):
    with board.connected() as target:
        target.write(Talk(target).sensors(1)[:30])
        for _ in range(2):
            assert await_heartbeat(target, WAIT_S)
        assert Repl(target).value("6 * 7") == 42


def test_writes_of_a_multiple_of_64_bytes_arrive_at_once(board):
    with board.connected() as target:
        talk = Talk(target)
        for size in (128, 192, 256):
            frame = talk.sensors(size)
            target.write(bytes(size - len(frame)) + frame)
            talk.expect("HIL_ACTUATOR_CONTROLS", lambda m, size=size: m.time_usec == size)

        # A heartbeat would push a held answer out, so each would come with one behind it.
        pushed_out = 0
        for size in (64, 128, 192) * 3:
            data_size = size - len(
                talk.pack("file_transfer_protocol", 0, 255, 0, [1] * 12 + [0] * 239)
            )
            request = struct.pack("<HBBBBBBI", size, 0, 5, data_size, 0, 0, 0, 0).ljust(251, b"\0")
            talk.send("file_transfer_protocol", 0, 1, 1, list(request))
            assert len(talk.expect("FILE_TRANSFER_PROTOCOL").get_msgbuf()) == size
            pushed_out += any(message.get_type() == "HEARTBEAT" for message in talk.heard)
        assert pushed_out < 9


def test_the_firmware_recovers_when_the_host_stops_reading_and_resumes(board):
    with board.connected() as target:
        talk = Talk(target)
        request = struct.pack("<HBBBBBBI", 0, 0, 5, 239, 0, 0, 0, 0).ljust(251, b"\0")
        for _ in range(120):  # 32 KB of answers: more than a terminal or a USB port holds
            talk.send("file_transfer_protocol", 0, 1, 1, list(request))
        time.sleep(KNOCK_SILENCE_S)
        assert talk.param("SYSID_THISMAV") == 1


# Not on the Nucleo's UART, which changes its baud rate on the way to the prompt.
@pytest.mark.parametrize("board", ["stand-in", "pico-emu"], indirect=True)
def test_mpremote_breaks_in_and_the_next_flight_starts_the_firmware_again(board):
    time.sleep(KNOCK_SILENCE_S)
    command = [sys.executable, "-m", "mpremote", "connect", board.port, "exec", "print(6 * 7)"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=WAIT_S)
    assert done.stdout.strip() == "42", done.stderr
    with board.connected() as target:
        wake(target, "plane")
        assert Talk(target).param("SYSID_THISMAV") == 1


def test_armed_firmware_is_not_stopped(board):
    with board.connected() as target:
        Talk(target).arm()
        with pytest.raises(SetupError, match=r"is armed.*Disarm it"):
            flash(target, "plane")
        assert await_heartbeat(target, WAIT_S).armed


def test_parameters_survive_a_power_cut_and_a_new_flash(board):
    with board.connected() as target:
        talk = Talk(target)
        talk.set_param("SPEED_CRUISE", 43.0)
        talk.store()
    board.power_cycle()
    with board.connected() as target:
        wake(target, "plane")
        assert Talk(target).param("SPEED_CRUISE") == 43.0
        Repl(target).run("import os; os.remove('hilpilot/lib/hp_v_vehicle.mpy')")
        assert flash(target, "plane").copied == ["hilpilot/lib/hp_v_vehicle.mpy"]
        assert Talk(target).param("SPEED_CRUISE") == 43.0
