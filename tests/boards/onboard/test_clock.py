"""An RP2040 never runs faster than its core's voltage allows."""

import contextlib
import importlib
import shutil
import sys
import time

import pytest

from boards.catalog import DATA, read_board
from boards.errors import SetupError
from boards.flashing.repl import Repl
from boards.launch import open_target
from tests.boards.rack import fly_for

VREG = 0x40064000


class Chip:
    """Stands for `machine`, and lists what is done to it."""

    def __init__(self):
        self.mem32 = self
        self.regulator = 0x10B1  # as at power-up: in regulation, 1.10 V, enabled
        self.events = []

    def __getitem__(self, address):
        return {VREG: self.regulator}[address]

    def __setitem__(self, address, value):
        assert (address, value & 0xF) == (VREG, 1)
        self.regulator = value
        self.events.append(("mV", 550 + 50 * (value >> 4)))

    def freq(self, hertz):
        self.events.append(("MHz", hertz / 1e6))


def test_the_voltage_rises_and_settles_before_the_clock_and_falls_after_it(monkeypatch):
    chip = Chip()
    monkeypatch.setitem(sys.modules, "machine", chip)
    monkeypatch.setattr(time, "sleep_ms", lambda ms: chip.events.append(("ms", ms)), raising=False)
    clock = importlib.import_module("boards.onboard.clock")
    clock.set_clock(200)
    clock.set_clock(125)
    assert chip.events == [("mV", 1150), ("ms", 2), ("MHz", 200), ("MHz", 125), ("mV", 1100)]


@pytest.mark.parametrize(("board", "mhz"), [("pico-2", 200), ("pybd-sf6", 200), ("pico", 250)])
def test_a_board_s_file_cannot_ask_for_a_clock_that_is_not_supported(tmp_path, board, mhz):
    text = (DATA / f"{board}.toml").read_text().replace("clock_mhz = 200\n", "")
    (tmp_path / "mine.toml").write_text(f"{text}clock_mhz = {mhz}\n")
    with pytest.raises(SetupError, match=r"mine\.toml: clock_mhz"):
        read_board(tmp_path / "mine.toml")


def test_a_pico_flies_at_200_mhz_and_gives_its_prompt_at_125(flashed_storage, tmp_path):
    storage = shutil.copytree(flashed_storage("pico-emu"), tmp_path / "flash")
    with contextlib.closing(open_target("pico-emu", storage=storage)) as target:
        assert Repl(target).value("__import__('machine').freq()") == 125_000_000
    with contextlib.closing(open_target("pico-emu", storage=storage)) as target:
        assert fly_for(target, 1.5, "holds")[0].firmware.clock_mhz == 200
