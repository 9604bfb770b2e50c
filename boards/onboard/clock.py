"""The processor's clock, which an RP2040 raises while the firmware runs."""

from time import sleep_ms

from firmware.speed import fixed_point, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_REGULATOR = 0x40064000  # VREG, in the RP2040's VREG_AND_CHIP_RESET
_VOLTAGE_BITS = 0xF0
_1_10_VOLTS = 0xB0  # as at power-up
_1_15_VOLTS = 0xC0
_FASTEST_AT_1_10_VOLTS_MHZ = 133
_SETTLING_MS = 2  # so at least the 1 ms that pico-sdk waits
_SSI = 0x18000000  # the flash's controller
_SSI_ENABLE, _SSI_DIVIDER, _SSI_STATUS = 2, 5, 10  # its registers, in words
_SSI_BUSY = 1
_FLASH_DIVIDER = 2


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


def hasten_flash(machine: "Any") -> None:
    """Clock an RP2040's flash at half the processor's rate, as pico-sdk does on a Pico.

    Above 125 MHz MicroPython chooses a quarter, and again after each write to flash. The
    interpreter runs from there, and would spend half of a tick waiting for it.
    """
    if machine.mem32[_SSI + 4 * _SSI_DIVIDER] != _FLASH_DIVIDER:
        interrupts = machine.disable_irq()
        _set_flash_divider()
        machine.enable_irq(interrupts)


@fixed_point
def _set_flash_divider() -> None:
    """The flash cannot be read meanwhile, so this must be machine code, which runs from RAM."""
    registers = ptr32(_SSI)  # type: ignore[arg-type]
    while registers[_SSI_STATUS] & _SSI_BUSY:
        pass
    registers[_SSI_ENABLE] = 0
    registers[_SSI_DIVIDER] = _FLASH_DIVIDER
    registers[_SSI_ENABLE] = 1
