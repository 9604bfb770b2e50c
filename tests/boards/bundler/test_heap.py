"""A board that `flash` accepts has the heap to fly."""

import contextlib

import pytest

from boards.bundler.bundle import build_bundle
from boards.bundler.heap import kilobytes_needed
from boards.emulators.pico import emulated_pico
from boards.errors import SetupError
from boards.launch import open_target
from tests.boards.rack import fly_for, need_image


@pytest.mark.parametrize(
    ("vehicle", "scenario"),
    [
        ("plane", "holds"),
        ("quad", "quad-hover"),
        ("heli", "heli-mission"),
        ("thruster", "thruster-course"),
    ],
)
def test_each_vehicle_flies_on_the_heap_that_it_is_said_to_need(monkeypatch, vehicle, scenario):
    need_image("pico-emu")
    needed_kb = kilobytes_needed(build_bundle(vehicle, "armv6m"))
    monkeypatch.setenv("HILPILOT_PICO_HEAP_KB", str(needed_kb + 1))
    with contextlib.closing(open_target("pico-emu", vehicle=vehicle)) as target:
        load = fly_for(target, 3, scenario)[0].firmware
    least = 10_000 if vehicle == "plane" else 20_000  # so that it may fly on a Pico W
    assert least <= load.heap_free_min <= 40_000


@pytest.mark.parametrize("size", ["194k", "-1", "500"])
def test_an_emulated_heap_must_be_one_that_a_pico_could_have(monkeypatch, tmp_path, size):
    need_image("pico-emu")
    monkeypatch.setenv("HILPILOT_PICO_HEAP_KB", size)
    with pytest.raises(SetupError, match="from 32 to 240"), emulated_pico(tmp_path, tmp_path):
        pass
