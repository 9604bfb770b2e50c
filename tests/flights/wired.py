"""What the tests of a wired plane with a pilot share."""

import contextlib
import os

import pytest

import hilpilot
from hil.built_in import built_in
from hil.chips.receivers import MANUAL
from tests.flights.support import write
from tests.hil.chips.workbench import wiring_file

AILERON, ELEVATOR, RUDDER, THROTTLE = range(4)
ALOFT = "[start]\nalong_m = -400\nheight_m = 90\n"
TARGET = os.environ.get("HILPILOT_WIRED_TARGET", "python")
"""Set it to `pico-emu` or `micropython` to fly these tests there."""

on_python = pytest.mark.skipif(TARGET != "python", reason="it reaches into the firmware")

# With its chip unplugged, this driver does what a fault in the autopilot might.
_TRAP = """
def run(chip, readings):
    while True:
        try:
            chip.read(None, 2)
        except OSError:
            {fault}
        yield True
"""
RAISES = 'readings.dynamic_pressure_hpa = "no number"'
HANGS = """while True:
                try:
                    chip.read(None, 2)
                    break
                except OSError:
                    pass"""


@contextlib.contextmanager
def wired(folder, text="", aircraft="trainer", wiring="pico", **options):
    """A flight with no script. With no `text` it stands on the ground."""
    options = {"log": False, "scripted": False, "target": TARGET} | options
    with hilpilot.start(
        write(folder, "format = 1\n" + text), aircraft=aircraft, wiring=wiring, **options
    ) as flight:
        yield flight


def fitted_wing(folder):
    """The built-in one, with a compass and a pitot."""
    path = folder / "fitted.toml"
    text = built_in("aircraft")["wing"].read_text(encoding="utf-8")
    path.write_text(text + "[sensors]\nwithout = []\n")
    return path


def trapped_wiring(folder, fault):
    (folder / "trap.py").write_text(_TRAP.format(fault=fault))
    return wiring_file(folder, pitot={"driver": "trap.py"})


def servos(flight):
    """Where they stand, as outputs."""
    return flight.rig.outputs


def cycle_arm_switch(flight, mode=MANUAL):
    transmitter = flight.rig.transmitter
    transmitter.mode, transmitter.throttle, transmitter.is_armed = mode, 0.0, False
    flight.run(0.12)
    transmitter.is_armed = True
    flight.run(0.16)


def motor_runs(flight):
    """Whether it follows the stick, which is left open."""
    flight.rig.transmitter.throttle = 0.7
    flight.run(0.1)
    assert servos(flight)[THROTTLE] == 0 or abs(servos(flight)[THROTTLE] - 0.7) < 0.01
    return servos(flight)[THROTTLE] > 0


def seconds_until(flight, holds, most_s):
    began_s = flight.t_s
    flight.run_until(holds, most_s)
    return flight.t_s - began_s
