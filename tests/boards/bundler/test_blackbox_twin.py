"""The blackbox's viper twin reads a 32-bit interpreter's memory, so only `pico-emu` can try it."""

import contextlib

from boards.bundler.bundle import compile_module, load_order
from boards.bundler.folding import Sources, board_name
from boards.flashing.repl import Repl
from boards.targets.connect import connect
from tests.boards.rack import need_image

TRIAL = """
from array import array
from time import ticks_us
from hp_blackbox import Blackbox
from hp_control_pid import Pid

class Anything:
    revision, output_count, mode, phase, values = 0, 4, 101, 7, [1] * 50

world = Anything()
world.declarations = world
world.outputs = array("f", [0.25, -1, 0, 3] + [0] * 12)
world.loops = [Pid(4 * n, -1, 1, 1.0) for n in range(12)]
quick, plain = Blackbox(None), Blackbox(None)
for box in (quick, plain):
    box.begin_flight(world, world)
plain._plan = None
times_us, same = [], []
for tick in range(40):
    world.time_us = tick << (tick if tick < 36 else 0)
    world.gyro = {30: None, 31: [1.0, 2.0, 3.0], 32: (1, 2.0, 3)}.get(tick, (0.1, -0.2, tick / 7))
    if tick == 33:
        for n in range(30):
            setattr(world.loops[0], "more%d" % n, n)
    for loop in world.loops[:3] + world.loops[3 + tick % 3 :: 3]:
        loop._gains = (0.5, 0.25, 0.125, 0.01)
        loop.update(tick if tick > 33 else tick / 50, 0.3, 0.2, 0.1, 1.0, 0.01)
    began = ticks_us()
    quick.record(world, 0.01)
    times_us.append(ticks_us() - began)
    plain.record(world, 0.01)
size = quick._at
"""


def test_the_twin_writes_the_same_records_in_a_fifth_of_a_millisecond(record_property):
    """Six of twelve loops run in each tick. The emulator counts cycles."""
    need_image("pico-emu")
    sources = Sources(machine_code=True)
    with contextlib.closing(connect("pico-emu")) as target:
        repl = Repl(target)
        repl.load_helpers()
        for module in load_order(sources, ["firmware.blackbox", "firmware.control.pid"]):
            code = compile_module(sources.fold(module), "armv6m")
            repl.write_file(f"{board_name(module)}.mpy", code, "partial", lambda count: None)
        repl.run(TRIAL)
        assert repl.value("(bool(quick._plan), size, plain._at)") == (True, 40 * 59, 40 * 59)
        assert repl.value("bytes(quick._ring[:size]) == bytes(plain._ring[:size])")
        times_us = sorted(repl.value("times_us[1:30]"))
        record_property("blackbox on the Pico (us a tick)", times_us[15])
        assert times_us[15] <= 200
