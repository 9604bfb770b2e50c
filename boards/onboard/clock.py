"""The processor's clock, which an RP2040 raises while the firmware runs."""

from time import sleep_ms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_REGULATOR = 0x40064000  # VREG, in the RP2040's VREG_AND_CHIP_RESET
_VOLTAGE_BITS = 0xF0
_1_10_VOLTS = 0xB0  # as at power-up
_1_15_VOLTS = 0xC0
_FASTEST_AT_1_10_VOLTS_MHZ = 133
_SETTLING_MS = 2  # so at least the 1 ms that pico-sdk waits


def clock_mhz() -> int:
    from machine import freq

    hertz: Any = freq()  # an STM32 gives its buses' clocks after the processor's
    return int(hertz[0] if isinstance(hertz, tuple) else hertz) // 1_000_000


def set_clock(mhz: int) -> None:
    """For an RP2040 alone. The voltage rises before the clock does, and falls after it."""
    from machine import freq, mem32

    others = mem32[_REGULATOR] & 0xFF & ~_VOLTAGE_BITS
    if mhz > _FASTEST_AT_1_10_VOLTS_MHZ:
        mem32[_REGULATOR] = others | _1_15_VOLTS
        sleep_ms(_SETTLING_MS)
    freq(mhz * 1_000_000)
    if mhz <= _FASTEST_AT_1_10_VOLTS_MHZ:
        mem32[_REGULATOR] = others | _1_10_VOLTS
