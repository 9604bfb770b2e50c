"""Ends a user's endless loop under CPython, where the firmware shares the simulator's thread."""

import ctypes
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

PATIENCE_S = 5.0
_BEAT_S = 0.25

R = TypeVar("R")


class Stalled(BaseException):
    """Not an Exception, so that the looping code does not catch it."""


class Watchdog:
    """It counts its own beats, so a suspended machine does not look like a stall."""

    def __init__(self) -> None:
        self._caller = self._beats = 0
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def call(self, function: Callable[..., R], *arguments: object) -> R:
        """Raises `Stalled` from inside a call that hangs, also when Ctrl-C ends the wait."""
        self._beats, self._caller = 0, threading.get_ident()
        try:
            return function(*arguments)
        except KeyboardInterrupt as interrupt:
            if self._beats < 2:
                raise
            raise Stalled().with_traceback(interrupt.__traceback__) from None
        finally:
            self._caller = 0

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(_BEAT_S):
            if (caller := self._caller) and not _is_debugged(caller):
                self._beats += 1
                if self._beats * _BEAT_S >= PATIENCE_S:
                    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                    interrupt(ctypes.c_ulong(caller), ctypes.py_object(Stalled))


def _is_debugged(thread: int) -> bool:
    frame = sys._current_frames().get(thread)
    while frame and not frame.f_trace:
        frame = frame.f_back
    return frame is not None
