"""Gives the pilot the servos while the rest of the firmware loads, or if that fails to."""

import time

from boards.onboard.wiring import parts
from firmware.field.direct import Direct
from firmware.io.board import Board

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EVERY_MS = 20

started: "list[Any]" = []  # the board, its `Direct`, and the timer that steps that


def begin_early(folder: str) -> None:
    import machine

    board = Board(machine, time, parts)
    direct = Direct(board, folder)
    direct.step()
    timer = machine.Timer(-1, period=_EVERY_MS, callback=lambda timer: direct.step())
    started.extend((board, direct, timer))
