"""The processor's clock, by which the loop times its work. Flight code has only `dt`."""

import sys
import time

TYPE_CHECKING = False

if not TYPE_CHECKING and sys.implementation.name == "micropython":
    ticks_us = time.ticks_us
    ticks_diff = time.ticks_diff
else:

    def ticks_us() -> int:
        return int(time.perf_counter() * 1e6)  # type: ignore[attr-defined, unused-ignore]

    def ticks_diff(later: int, earlier: int) -> int:
        return later - earlier
