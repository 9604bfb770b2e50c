"""How much heap a bundle needs, and so what a board can hold."""

import importlib

from boards.bundler.bundle import Bundle, build_bundle
from boards.bundler.vehicles import part_names, vehicle_names
from boards.wiring import WIRED_VEHICLE, Wiring

# Fitted to the emulated Pico. tests/boards/bundler/test_heap.py flies each vehicle on this heap.
_BYTES_A_CODE_BYTE = 1.3
_BYTES_OF_DATA = 35_000
_BYTES_FOR_A_WIRING = 12_000  # its buffers, and denser code, which has no line numbers
_BYTES_FOR_GARBAGE = 26_000  # what the ticks leave between two collections


def heap_needed(bundle: Bundle) -> int:
    """In bytes, of the heap that is free at a 32-bit board's prompt."""
    vehicle = importlib.import_module(f"firmware.vehicles.{bundle.vehicle}")
    data: int = _BYTES_OF_DATA + getattr(vehicle, "EXTRA_HEAP", 0)
    data += _BYTES_FOR_A_WIRING if bundle.wiring else 0
    return round(bundle.code_bytes * _BYTES_A_CODE_BYTE) + data + _BYTES_FOR_GARBAGE


def kilobytes_needed(bundle: Bundle) -> int:
    return -(-heap_needed(bundle) // 1000)


def needs_by_title(wiring: Wiring) -> dict[str, int]:
    """The kilobytes for each vehicle, alone and with each of its parts, and with this wiring."""
    bundles = [
        build_bundle(vehicle, "armv6m", parts=parts)
        for vehicle in vehicle_names()
        for parts in [(), *((part,) for part in part_names(vehicle))]
    ]
    bundles.append(build_bundle(WIRED_VEHICLE, "armv6m", wiring=wiring))
    return {bundle.title: kilobytes_needed(bundle) for bundle in bundles}
