"""The processor's watchdog, which resets a board whose loop has stopped turning."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STRICT_MS = 400
_PATIENT_MS = 32_000, 8000  # the most that an STM32 takes, and an RP2


class Watchdog:
    """It runs from the first `feed`."""

    def __init__(self, machine: "Any") -> None:
        self._machine = machine
        self._timer: "Any" = None
        self._is_strict = False

    @property
    def is_running(self) -> bool:
        return self._timer is not None

    def feed(self, is_strict: bool) -> None:
        if is_strict and not self._is_strict:
            self._timer, self._is_strict = self._machine.WDT(timeout=_STRICT_MS), True
        if self._timer:
            self._timer.feed()

    def allow_a_stall(self) -> None:
        """Such as a write to flash, until the next strict `feed`."""
        if self._is_strict:
            self._is_strict = False
            try:
                self._timer = self._machine.WDT(timeout=_PATIENT_MS[0])
            except ValueError:
                self._timer = self._machine.WDT(timeout=_PATIENT_MS[1])
