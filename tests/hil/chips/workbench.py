"""The drivers and the chips' models on the stand-in board, with no autopilot and no plant."""

import copy
import tomllib
from types import SimpleNamespace

from boards.standin.machine import StandIn
from boards.targets.stand_ins import fixed_pins
from firmware.io.board import Board
from firmware.io.hardware import Hardware
from groundstation.client.protocol.framing import mavlink
from hil.built_in import built_in
from hil.chips.harness import Harness
from hil.sensors import frames
from hil.wiring.load import load_wiring

TICK_US = 20_000
ON_I2C = {"scl": "GP21", "sda": "GP20", "sck": None, "mosi": None, "miso": None, "cs": None}
FORCE, RATES, FIELD = (1.5, -2.5, -9.0), (0.1, -0.2, 0.3), (0.21, -0.12, 0.43)
STATIC_HPA, DYNAMIC_HPA = 954.32, 2.5
FIX = (47.3977, -8.5456, 488.123, 1.0, -2.0, 0.3)


def wiring_file(folder, base="pico", **changes):
    """A built-in wiring with those keys of its tables changed. None removes a key or a table."""
    tables = tomllib.loads(built_in("wirings")[base].read_text(encoding="utf-8"))
    lines = [f"format = 1\nboard = {changes.pop('board', tables['board'])!r}"]
    for name, table in tables.items():
        if isinstance(table, dict) and changes.get(name, {}) is not None:
            keys = (table | changes.get(name, {})).items()
            lines += [f"[{name}]", *(f"{key} = {v!r}" for key, v in keys if v is not None)]
    path = folder / "mine.toml"
    path.write_text("\n".join(lines) + "\n")
    return path


class Workbench:
    """`ticks` has a copy of each tick's readings, and `longest_us` the most that one took."""

    def __init__(self, wiring):
        file, self.wiring = load_wiring(wiring)
        self.harness = Harness(file, self.wiring, seed=1)
        self.chips, self.surroundings = self.harness.chips, self.harness.surroundings
        self.board = StandIn(self.harness, fixed_pins(self.wiring), self._boot)
        self.now_us = self.longest_us = 0
        self.ticks = []

    @property
    def readings(self):
        return self.ticks[-1]

    @property
    def troubles(self):
        return {d.role: d.trouble for d in self.hardware.sensors.drivers if d.trouble}

    def run(self, seconds):
        truth = SimpleNamespace(p=0, q=0, r=0, pressure_pa=0)
        for _ in range(round(seconds * 1e6 / TICK_US)):
            self.now_us += TICK_US
            packets = [frames.closing(0, FORCE, RATES, FIELD, STATIC_HPA, DYNAMIC_HPA, False)]
            if self.now_us % 100_000 == 0:
                packets.append(frames.gps(self.now_us, FIX, mavlink.GPS_FIX_TYPE_3D_FIX))
            self.surroundings.feel(self.now_us, truth, packets)
            self.board.run(self.now_us, b"")
        return self

    def turn(self):
        hardware, clock = self.hardware, self.board.clock
        hardware.wait()
        began_us, readings = clock.now_us, hardware.readings
        if hardware.read():
            self.longest_us = max(self.longest_us, clock.now_us - began_us)
            self.ticks.append(copy.copy(readings))

    def _boot(self, machine, time, usb):
        self.hardware = Hardware(Board(machine, time, self.wiring.loaded()), usb)
        return self
