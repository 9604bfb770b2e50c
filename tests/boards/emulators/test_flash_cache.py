"""The emulated Pico pays for reading its flash, as an RP2040 does."""

import contextlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from boards.flashing.repl import Repl
from boards.targets.connect import connect
from tests.boards.rack import need_image

FLASH, RAM = 0x10000000, 0x20000000
WAY = 8192
MISS = 56

SWEEP = """
import machine, time
@micropython.viper
def sweep(start: int, size: int):
    words = ptr32(start)
    for line in range(8192):
        word = words[2 * line & (size >> 2) - 1]
def cycles_a_read(size):
    sweep(0x10000000, size)
    began = time.ticks_us()
    sweep(0x10000000, size)
    return time.ticks_diff(time.ticks_us(), began) * (machine.freq() // 1000000) / 8192
"""


def costs(addresses, divider=2):
    if not shutil.which("node"):
        pytest.skip("there is no node on PATH")
    script = Path(__file__).with_name("flash_cache_trial.mjs")
    command = ["node", script, str(divider), json.dumps(addresses)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def test_a_miss_fetches_eight_bytes_at_the_flash_s_clock_and_ram_costs_nothing():
    assert costs([FLASH, FLASH + 7, FLASH + 8, RAM]) == [MISS, 0, MISS, 0]
    assert costs([FLASH], divider=4) == [2 * MISS]


def test_a_third_line_in_a_set_evicts_the_one_used_longest_ago():
    a, b, c = FLASH, FLASH + WAY, FLASH + 2 * WAY
    assert costs([a, b, a, c, a, b]) == [MISS, MISS, 0, MISS, 0, MISS]


@pytest.mark.parametrize(("size", "cost"), [(2 * WAY, 0), (3 * WAY, MISS)])
def test_it_holds_16_kb(size, cost):
    lines = list(range(FLASH, FLASH + size, 8))
    assert set(costs(2 * lines)[len(lines) :]) == {cost}


def test_the_misses_show_on_micropython_s_own_clock():
    need_image("pico-emu")
    with contextlib.closing(connect("pico-emu")) as target:
        repl = Repl(target)
        repl.run(SWEEP)
        for mhz, miss in [(125, MISS), (200, 2 * MISS)]:
            repl.run(f"machine.freq({mhz}_000_000)")
            extra = repl.value("cycles_a_read(65536) - cycles_a_read(4096)")
            assert extra == pytest.approx(miss, rel=0.05)
