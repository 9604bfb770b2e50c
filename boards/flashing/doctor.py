"""Finding out what runs on a board, and what to do if that is wrong."""

import contextlib
import re
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pymavlink.dialects.v20 import all as mavlink

from boards.bundler.description import vehicle_class
from boards.bundler.heap import kilobytes_needed
from boards.bundler.vehicles import vehicle_names
from boards.errors import SetupError, TargetError
from boards.flashing.flash import held_controller, held_parts, held_wiring, plan_flash
from boards.flashing.repl import Repl
from boards.targets.connect import connect
from boards.targets.console import HEARTBEAT_WAIT_S, Heartbeat, await_heartbeat, start_firmware
from boards.targets.serial_target import FirmwareCrash, SerialTarget
from boards.targets.target import Target
from firmware.io.hardware import CHIPS_REQUEST

_ROUND_TRIPS = 20
_CHIP = re.compile(r"(imu|gps|pitot|compass|barometer|battery) (\S+): (.*)")
_SEARCH_MS = 6000  # of the board's clock: a GPS at an unusual baud rate takes that long to find
_ASK_EVERY_S = 0.5
_REMEDIES = {
    "battery": "Plug it in, or check its divider.",
    "gps": "Check its power, and that its TX goes to the wiring's rx, and its RX to tx.",
}
_BUS_REMEDY = "Check its power, its wires and its address."


@dataclass(frozen=True)
class Finding:
    text: str
    is_fault: bool = False


def examine(name: str, storage: Path | None = None) -> Iterator[Finding]:
    """Unless the board is armed, its program is stopped for a moment and started again."""
    try:
        with contextlib.closing(connect(name, storage)) as target:
            yield from _examine(target)
    except (SetupError, TargetError) as error:
        yield Finding(str(error), is_fault=True)


def _examine(target: SerialTarget) -> Iterator[Finding]:
    heartbeat = None
    try:
        heartbeat = await_heartbeat(target, HEARTBEAT_WAIT_S)
    except FirmwareCrash as crash:
        yield Finding(f"{crash}\nMend that, and run `hilpilot flash`.", is_fault=True)
    vehicle = _vehicle_of(heartbeat)
    if heartbeat:
        yield Finding(f"the {vehicle} firmware runs, {'armed' if heartbeat.armed else 'disarmed'}")
        yield _round_trip(target)
        if heartbeat.is_wired:
            yield from chips(target)
        if heartbeat.armed:
            return
    repl = Repl(target)
    try:
        interpreter = repl.interpreter()
        yield Finding(
            f"{interpreter.title}, MicroPython {interpreter.release}, "
            f"{interpreter.heap_bytes // 1000} KB of heap"
        )
        if controller := held_controller(repl, vehicle):
            yield Finding(f"it holds the controller {controller.name}")
        if warning := interpreter.power_cut_warning:
            yield Finding(warning)
        parts, wiring = held_parts(repl, vehicle), held_wiring(repl, vehicle)
        needed = parts if wiring else ()
        plan = plan_flash(repl, interpreter, vehicle, controller, needed, parts, wiring)
        yield Finding(f"the {plan.bundle.title} needs {kilobytes_needed(plan.bundle)} KB of heap")
    finally:
        start_firmware(target, wait=False)
    if len(plan.changed) == len(plan.files):
        yield Finding("it has no hilpilot firmware. Run `hilpilot flash`.", is_fault=True)
    elif not plan.is_empty:
        yield Finding(
            f"{len(plan.changed + plan.stale)} of the firmware's files are missing, or differ from "
            "this hilpilot's. Run `hilpilot flash`.",
            is_fault=True,
        )
    else:
        yield Finding("the firmware's files are up to date")
        if not heartbeat and await_heartbeat(target, 3 * target.answer_s):
            yield Finding("the firmware was not running, and has been started")
            yield _round_trip(target)
        elif not heartbeat:
            yield Finding("the firmware does not start. See that boot.py returns.", is_fault=True)


def chips(target: Target) -> Iterator[Finding]:
    """Asks a wired board until it has found them all, or has had the time to."""
    link = mavlink.MAVLink(None, srcSystem=255)
    link.robust_parsing = True
    request = link.named_value_int_encode(0, CHIPS_REQUEST, 0).pack(link)
    states: dict[tuple[str, str], str] = {}
    deadline, board_ms = time.monotonic() + 10 * target.patience_s, 0
    while time.monotonic() < deadline and set(states.values()) != {"found"}:
        is_last = board_ms >= _SEARCH_MS
        target.write(request)
        asked = time.monotonic()
        while time.monotonic() < asked + _ASK_EVERY_S:
            for message in link.parse_buffer(target.read(0.05)) or []:
                board_ms = getattr(message, "time_boot_ms", board_ms)
                if message.get_type() == "STATUSTEXT" and (said := _CHIP.fullmatch(message.text)):
                    states[said[1], said[2]] = said[3]
        if is_last and states:
            break
    for (role, chip), state in states.items():
        if state == "found":
            yield Finding(f"{role}: {chip} found")
        else:
            remedy = _REMEDIES.get(role, _BUS_REMEDY)
            yield Finding(f"{role}: {chip} missing ({state}). {remedy}", is_fault=role != "battery")


def _vehicle_of(heartbeat: Heartbeat | None) -> str:
    kind = heartbeat and heartbeat.mav_type
    return next((name for name in vehicle_names() if vehicle_class(name).mav_type == kind), "plane")


def _round_trip(target: SerialTarget) -> Finding:
    """Times requests for a parameter, which change nothing."""
    link = mavlink.MAVLink(None, srcSystem=255)
    link.robust_parsing = True
    request = link.param_request_read_encode(0, 0, b"", 0).pack(link)
    times_ms = []
    for _ in range(_ROUND_TRIPS):
        began = time.perf_counter()
        target.write(request)
        while not any(
            message.get_type() == "PARAM_VALUE"
            for message in link.parse_buffer(target.read(0.05)) or []
        ):
            if time.perf_counter() - began > target.answer_s:
                return Finding("a request got no answer. Try another cable.", is_fault=True)
        times_ms.append((time.perf_counter() - began) * 1000)
    median, worst = statistics.median(times_ms), max(times_ms)
    return Finding(
        f"round trip {median:.1f} ms, at worst {worst:.1f} ms, over {_ROUND_TRIPS} requests"
    )
