"""Stands in the place of `serve.py` on a board that flies on its own chips."""

import time

from boards.onboard import serve as serving
from boards.onboard.wiring import parts
from firmware import wired
from firmware.io.board import Board
from firmware.loop import Collector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from boards.onboard.line import Line
    from firmware.loop import Loop
    from firmware.vehicles.interface import Vehicle

serve = serving.serve


def new_loop(vehicle_class: "type[Vehicle]", folder: str, line: "Line") -> "Loop":
    import machine

    board = Board(machine, time, parts)
    return wired.new_loop(vehicle_class, folder, board, line, serving.Housekeeping())


def stand_in_loop(vehicle_class: "type[Vehicle]", folder: str, *stand_in: "Any") -> "Loop":
    """On the unix port, with the stand-in's `machine`, `time` and USB port."""
    machine, clock, usb = stand_in
    if "pin" in parts.get("receiver", ()):
        parts["receiver"]["open"] = machine.pio_uart
    return wired.new_loop(vehicle_class, folder, Board(machine, clock, parts), usb, Collector())
