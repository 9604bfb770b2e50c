"""Moving a board between its two states: running the firmware, and at MicroPython's prompt."""

import contextlib
import re
import time
from dataclasses import dataclass

from pymavlink.dialects.v20 import minimal as mavlink

from boards.bundler.description import vehicle_class
from boards.errors import SetupError
from boards.targets.serial_target import FirmwareCrash, SerialTarget

PROMPT_BAUD = 115_200
HEARTBEAT_WAIT_S = 1.5

_KNOCK = b"\r\x03"  # what mpremote opens with
_SILENCE_S = 0.25  # the firmware heeds a knock only after a silence
_ANSWER_S = 0.5
_START_ANSWERS = 6  # a Pico takes some seconds to load the firmware
_PROMPT = b">>> "
_CTRL_B, _CTRL_D = b"\x02", b"\x04"
# Sought by its header, since a stream parser can lose many seconds of heartbeats to one stray byte.
_HEARTBEAT = re.compile(rb"(?=(\xfd\x09\x00\x00...\x00\x00\x00.{11}))", re.DOTALL)
_HEARTBEAT_SIZE = 21


@dataclass(frozen=True)
class Heartbeat:
    armed: bool
    mav_type: int
    system: int
    is_wired: bool
    """It flies on its own chips, and is not in HIL."""


def await_heartbeat(target: SerialTarget, timeout_s: float) -> Heartbeat | None:
    """None if the time runs out, or a prompt shows that no program runs."""
    deadline = time.monotonic() + timeout_s
    data = b""
    while time.monotonic() < deadline and not data.endswith(b"\n" + _PROMPT):
        data = data[-_HEARTBEAT_SIZE:] + target.read(0.05)
        if heartbeat := _last_heartbeat(data):
            return heartbeat
    return None


def reach_prompt(target: SerialTarget) -> bool:
    """Stop whatever program runs. On success the port is left at the prompt's baud rate."""
    # Long enough for a board to notice that its firmware hangs.
    deadline = time.monotonic() + 3 * target.answer_s
    heard = b""
    while time.monotonic() < deadline:
        _set_baud(target, target.link_baud)
        time.sleep(_SILENCE_S)
        heartbeat = _last_heartbeat(heard + target.read_raw(0))
        if heartbeat and heartbeat.armed:
            raise SetupError(
                f"the firmware on {target.label} is armed, so it will not be stopped. Disarm it, "
                "or unplug the board and plug it in again."
            )
        target.write(_KNOCK)
        heard = _read_to(target, _PROMPT, 0.1)
        _set_baud(target, PROMPT_BAUD)
        # Ctrl-B leaves the raw prompt, where an interrupted tool may have left the board.
        target.write(_KNOCK + b"\r" + _CTRL_B)
        heard += _read_to(target, _PROMPT, _ANSWER_S)
        if _PROMPT in heard:
            return True
    _set_baud(target, target.link_baud)
    return False


def start_firmware(target: SerialTarget, wait: bool = True) -> Heartbeat | None:
    """From the prompt, restart MicroPython so that it runs main.py."""
    target.write(b"\r" + _CTRL_B + _CTRL_D)
    _read_to(target, b"soft reboot\r\n", target.answer_s)
    _set_baud(target, target.link_baud)
    return await_heartbeat(target, _START_ANSWERS * target.answer_s) if wait else None


def wake(target: SerialTarget, vehicle: str) -> None:
    """See that the firmware runs, restarting it if it has crashed or was left at the prompt."""
    heartbeat = None
    with contextlib.suppress(FirmwareCrash):
        heartbeat = await_heartbeat(target, HEARTBEAT_WAIT_S)
    if heartbeat is None and reach_prompt(target):
        heartbeat = start_firmware(target)
    if heartbeat is None:
        raise SetupError(
            f"no hilpilot firmware answers on {target.label}. Run `hilpilot flash`, "
            "or `hilpilot doctor` to see what is there."
        )
    check_held_vehicle(target, heartbeat, vehicle)


def check_held_vehicle(target: SerialTarget, heartbeat: Heartbeat, vehicle: str) -> None:
    if heartbeat.mav_type != vehicle_class(vehicle).mav_type:
        raise SetupError(
            f"{target.label} holds another vehicle. Run `hilpilot flash --vehicle {vehicle}`."
        )


def _last_heartbeat(data: bytes) -> Heartbeat | None:
    for frame in reversed(_HEARTBEAT.findall(data)):
        with contextlib.suppress(mavlink.MAVError):
            message = mavlink.MAVLink(None).decode(bytearray(frame))
            armed = bool(message.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)
            is_wired = not message.base_mode & mavlink.MAV_MODE_FLAG_HIL_ENABLED
            return Heartbeat(armed, message.type, message.get_srcSystem(), is_wired)
    return None


def _set_baud(target: SerialTarget, baud: int) -> None:
    with target.explaining_errors():
        target.port.baudrate = baud


def _read_to(target: SerialTarget, ending: bytes, timeout_s: float) -> bytes:
    """Read up to `ending` and no further, or until the time is up."""
    with target.explaining_errors():
        target.port.timeout = timeout_s
        return target.port.read_until(ending)
