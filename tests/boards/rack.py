"""Boards for tests, and the little MAVLink that it takes to try them."""

import contextlib
import os
import subprocess
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from pymavlink.dialects.v20 import all as mavlink

from boards.bundler.bundle import (
    build_bundle,
    compile_module,
    compile_program,
    folded_modules,
    load_order,
)
from boards.bundler.folding import Sources, board_name
from boards.errors import SetupError
from boards.targets.connect import connect, start_emulator
from boards.targets.unix_port import find_micropython
from firmware.link import wire
from hil.flight.flight import Flight
from hil.flight.plan import Plan
from hil.scenario.options import Options

IMAGES = {"pico-emu": "HILPILOT_PICO_IMAGE", "stm32-emu": "HILPILOT_STM32_IMAGE"}
WAIT_S = 60


def need_micropython():
    try:
        return find_micropython()
    except SetupError as error:
        pytest.skip(str(error))


def need_image(emulator):
    if not os.environ.get(IMAGES[emulator]):
        pytest.skip(f"{IMAGES[emulator]} names no MicroPython image")


class Rack:
    """One board. Its port has a new name after each power cut."""

    def __init__(self, kind, folder):
        self.kind = kind
        self.folder = folder
        self.port = None
        self._power = contextlib.ExitStack()

    def power_on(self):
        if self.kind in IMAGES:
            self.port = start_emulator(self.kind, self.folder, self._power)
            return
        board_end, host_end = os.openpty()
        subprocess.run(["stty", "raw", "-echo"], stdin=host_end, check=True)
        os.set_blocking(board_end, False)
        script = Path(__file__).with_name("standin_prompt.py")
        process = subprocess.Popen(
            [need_micropython()[0], script], cwd=self.folder, stdin=board_end, stdout=board_end
        )
        os.close(board_end)
        self.port = os.ttyname(host_end)
        self._power.callback(os.close, host_end)
        self._power.callback(process.wait)
        self._power.callback(process.kill)

    def power_off(self):
        self._power.close()

    def power_cycle(self):
        self.power_off()
        self.power_on()

    def connected(self):
        target = connect(self.port)
        target.answer_s = WAIT_S / 3
        return contextlib.closing(target)


def lay_out_bundle(folder):
    """What a flash leaves on the stand-in."""
    lay_out(folder, build_bundle("plane", need_micropython()[1]))


def lay_out(folder, bundle):
    for path, data in bundle.files_for(None).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


def a_module():
    """The name of a file in the middle of the plane's bundle."""
    return build_bundle("plane", need_micropython()[1]).modules[5]


def compiled_apart(module, arch):
    """A module and its imports as files of their own, with their names as written."""
    sources = Sources(arch is not None)
    folded = {board_name(name): sources.fold(name) for name in load_order(sources, [module])}
    return {f"{name}.mpy": compile_module(m.path, m.text, arch) for name, m in folded.items()}


def with_a_fault(arch, module, line, fault):
    """The plane's bundle, with one line of one module replaced."""
    modules = dict(folded_modules("plane", arch, ()))
    folded = modules[board_name(module)]
    assert line in folded.text
    modules[board_name(module)] = replace(folded, text=folded.text.replace(line, fault))
    code, order = compile_program(modules, arch)
    return replace(build_bundle("plane", arch), code=code, modules=order)


def fly_for(target, seconds, scenario, **options):
    with Flight(Plan(scenario, Options(**options)), target) as flight:
        flight.run(seconds)
        height_m = flight.read("height_m")
    return flight.result(), height_m


def plug_in(monkeypatch, *devices):
    ports = [SimpleNamespace(device=name, vid=vid, pid=pid) for name, vid, pid in devices]
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: ports)


class Talk:
    """A ground station's end of the line."""

    def __init__(self, target):
        self.target = target
        self.link = mavlink.MAVLink(None, srcSystem=255)
        self.link.robust_parsing = True
        self.heard = []

    def pack(self, name, *fields):
        return getattr(self.link, f"{name}_encode")(*fields).pack(self.link)

    def send(self, name, *fields):
        self.target.write(self.pack(name, *fields))

    def expect(self, kind, wanted=lambda message: True, resend=b""):
        deadline = time.monotonic() + WAIT_S
        while time.monotonic() < deadline:
            while self.heard:
                message = self.heard.pop(0)
                if message.get_type() == kind and wanted(message):
                    return message
            data = self.target.read(0.2)
            if not data and resend:
                self.target.write(resend)
            self.heard += self.link.parse_buffer(data) or []
        pytest.fail(f"no {kind} came")

    def param(self, name):
        request = self.pack("param_request_read", 1, 1, name.encode(), -1)
        self.target.write(request)
        return self.expect("PARAM_VALUE", lambda m: m.param_id == name, request).param_value

    def set_param(self, name, value):
        self.send("param_set", 1, 1, name.encode(), value, mavlink.MAV_PARAM_TYPE_REAL32)
        assert self.expect("PARAM_VALUE", lambda m: m.param_id == name).param_value == value

    def command(self, number, *params):
        self.send("command_long", 1, 1, number, 0, *params, *[0] * (7 - len(params)))
        return self.expect("COMMAND_ACK", lambda m: m.command == number).result

    def sensors(self, time_us):
        return self.pack("hil_sensor", time_us, *[0.0] * 13, 0x1FFF)

    def arm(self):
        at_rest = (0, 0, 0, -353600000, 1491600000, 584000, *[0] * 8)
        self.send("hil_state_quaternion", 20_000, [1, 0, 0, 0], *at_rest)
        self.target.write(self.sensors(20_000))
        self.expect("HIL_ACTUATOR_CONTROLS")
        assert self.command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1, wire.FORCE) == 0

    def store(self):
        assert self.command(mavlink.MAV_CMD_PREFLIGHT_STORAGE, 1) == 0
