"""Runs under MicroPython: serves recorded batches, and prints what that took of the heap.

The automatic collector is off, so memory runs out unless the serving loop collects in time.
"""

import builtins
import gc
import json
import math
import struct
import sys

sys.path.insert(0, "hilpilot/lib")
MODULES = sys.argv[1:]


class RecordedLine:
    def __init__(self):
        self.batches = open("batches", "rb")  # noqa: SIM115
        self.allocated = open("allocated", "w")  # noqa: SIM115
        self.least_in_use = 1 << 30
        self.is_wanted = False

    def wait(self, timeout_ms):
        pass

    def drain(self):
        gc.disable()

    def read(self, least):
        batch = self.batches.read(int.from_bytes(self.batches.read(2), "little"))
        self.in_use = gc.mem_alloc()
        self.least_in_use = min(self.least_in_use, self.in_use)
        self.is_wanted = not batch
        return batch

    def write(self, answer):
        print(gc.mem_alloc() - self.in_use, file=self.allocated)


def widest(module):
    """About how many entries of the collector's stack this module needs.

    What it imports takes none: that is in ROM, or in an earlier module and marked already.
    """
    values = [value for value in module.__dict__.values() if id(value) not in marked]
    marked.update(map(id, values))
    inner = [len(v.__dict__ if isinstance(v, type) else v) for v in values if type(v) in WIDE]
    return len(values) + max(inner + [0])  # noqa: RUF005


WIDE = (type, dict, list, tuple)
marked = {id(getattr(module, name)) for module in (builtins, math, struct) for name in dir(module)}
widths = {name: widest(__import__(name)) for name in MODULES}
marked.clear()
line = RecordedLine()
start = sys.modules["hp_onboard_start"]
crash = start.run(MODULES, "hilpilot/plane", line, start.Watch(line), 0)
if crash:
    raise crash
line.allocated.close()
print(json.dumps({"widths": widths, "live": line.least_in_use}))
