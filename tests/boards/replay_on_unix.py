"""Runs under MicroPython: serves recorded batches, and prints what that took of the heap.

The automatic collector is off, so memory runs out unless the serving loop collects in time.
"""

import gc
import json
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


line = RecordedLine()
start = __import__("hp_onboard_start")
crash = start.run(MODULES, "hilpilot/plane", line, start.Watch(line), 0)
if crash:
    raise crash
line.allocated.close()
print(json.dumps({"live": line.least_in_use}))
