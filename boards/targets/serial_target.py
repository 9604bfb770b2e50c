"""Firmware at the far end of a serial port: a board, an emulator or the unix port."""

import contextlib
import re
import time
from collections.abc import Iterator

import serial

from boards.errors import TargetError
from boards.targets.ports import open_port

# MicroPython's own words for an uncaught exception. They are plain text between the frames, so
# they get through even when the firmware could not load.
CRASH_START = re.compile(rb"Traceback \(most recent call last\):\r?\n  File ")
_WHOLE_CRASH = re.compile(CRASH_START.pattern + rb".*\n(?:  .*\n)*[^ ].*\n")
_OVERLAP = 48
_LARGEST_READ = 1 << 14
# The port's own timeout. Setting it reconfigures the port, which on Windows takes milliseconds
# and can corrupt bytes. So it stays, and a longer wait is made of several.
_READ_S = 0.002
_POLL_S = 0.0002


class SerialTarget:
    """A `Target` on a pyserial port. Whatever is put on `cleanup` ends when the port closes.

    It answers within `answer_s`, unless it is saving, which may stall it for `save_s`.
    """

    def __init__(
        self, port_name: str, answer_s: float, label: str | None = None, save_s: float = 0.0
    ) -> None:
        self.label = label or port_name
        self.answer_s = answer_s
        self.save_s = save_s
        self.patience_s = answer_s + save_s
        self.port = open_port(port_name, write_timeout_s=self.patience_s)
        self.link_baud = self.port.baudrate
        self.cleanup = contextlib.ExitStack()
        self._recent = b""

    def write(self, data: bytes) -> None:
        with self.explaining_errors():
            self.port.write(data)

    def read(self, timeout_s: float) -> bytes:
        data = self.read_raw(timeout_s)
        recent = self._recent + data
        self._recent = recent[-_OVERLAP:]
        if crash := CRASH_START.search(recent):
            self._recent = b""
            raise self.crash_error(recent[crash.start() :])
        return data

    def read_raw(self, timeout_s: float) -> bytes:
        """Like `read`, but a traceback is just more bytes."""
        with self.explaining_errors():
            data = self._first_byte(timeout_s)
            # What arrived before a break is handed over first; the next read reports the break.
            with contextlib.suppress(OSError):
                while 0 < len(data) < _LARGEST_READ and (waiting := self.port.in_waiting):
                    data += self.port.read(waiting)
            return data

    def _first_byte(self, timeout_s: float) -> bytes:
        deadline = time.perf_counter() + timeout_s
        if self.port.timeout != _READ_S:  # at first, and after a visit to the prompt
            self.port.timeout = _READ_S
        while True:
            left_s = deadline - time.perf_counter()
            if left_s >= _READ_S or self.port.in_waiting:
                if data := self.port.read(1):
                    return data
            elif left_s > 0:
                time.sleep(min(left_s, _POLL_S))
            if left_s <= 0:
                return b""

    def crash_error(self, text: bytes) -> TargetError:
        """Read the rest of the traceback that `text` begins."""
        deadline = time.monotonic() + self.answer_s
        with contextlib.suppress(TargetError):
            while not _WHOLE_CRASH.match(text) and time.monotonic() < deadline:
                text += self.read_raw(0.1)
        if whole := _WHOLE_CRASH.match(text):
            text = whole[0]
        traceback = text.decode(errors="replace").replace("\r", "").rstrip()
        return FirmwareCrash(f"the firmware on {self.label} crashed:\n{traceback}")

    def close(self) -> None:
        with self.cleanup, contextlib.suppress(OSError):
            self.port.close()

    @contextlib.contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except serial.SerialTimeoutException:
            raise TargetError(f"{self.label} took no data for {self.patience_s:g} s.") from None
        except OSError as error:
            raise TargetError(f"{self.label} was unplugged or has stopped ({error}).") from None


class FirmwareCrash(TargetError):
    """The message ends with the firmware's own traceback."""
