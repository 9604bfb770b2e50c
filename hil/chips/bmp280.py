"""Bosch's BMP280, with the trimming values of its data sheet's worked example."""

import struct
from bisect import bisect_left
from collections.abc import Sequence
from typing import ClassVar

from hil.chips.registers import RegisterChip

TRIM = (27504, 26435, -1000, 36477, -10685, 3024, 2855, 140, -7, 15500, -14600, 6000)

_RESET, _CTRL_MEAS, _CONFIG, _DATA = 0xE0, 0xF4, 0xF5, 0xF7
_SKIPPED = 0x80000
_STANDBY_MS = (0.5, 62.5, 125, 250, 500, 1000, 2000, 4000)
_RAW = range(1 << 20)
_NOISE_PA = 0.5  # beside the sensor model's, so that no two results are alike


class Bmp280(RegisterChip):
    POWER_UP: ClassVar = {
        **dict(enumerate(struct.pack("<HhhHhhhhhhhh", *TRIM), 0x88)),
        0xD0: 0x58,
        _DATA: 0x80,
        _DATA + 3: 0x80,
    }
    WRITABLE = frozenset({_CTRL_MEAS, _CONFIG})
    START_US = 2000

    def power_up(self, now_us: int) -> None:
        super().power_up(now_us)
        self._done_us = 0.0
        self._filtered_pa: float | None = None

    def catch_up(self) -> None:
        control, config = self.registers[_CTRL_MEAS], self.registers[_CONFIG]
        self.registers[0xF3] = 0x08 if control & 3 and self.now_us < self._done_us else 0
        if not control & 3 or self.now_us < self._done_us:
            return
        period_us = self._measuring_us() + _STANDBY_MS[config >> 5] * 1000
        made = int((self.now_us - self._done_us) / period_us) + 1
        self._done_us += made * period_us
        if control & 3 != 3:  # one forced measurement, and back to sleep
            self.registers[_CTRL_MEAS] &= 0xFC
        felt_pa = self.surroundings.pressure_pa + _NOISE_PA * self.surroundings.noise()
        kept = (1 - 1 / (1 << min(config >> 2 & 7, 4))) ** made
        self._filtered_pa = wanted = felt_pa + ((self._filtered_pa or felt_pa) - felt_pa) * kept
        celsius = self.surroundings.temperature_c
        raw_t = bisect_left(_RAW, celsius * 5120, key=lambda raw: fine_temperature(TRIM, raw))
        fine = fine_temperature(TRIM, raw_t)
        raw_p = bisect_left(_RAW, -wanted, key=lambda raw: -pressure_pa(TRIM, raw, fine))
        results = (raw_p if control & 0x1C else _SKIPPED, raw_t if control & 0xE0 else _SKIPPED)
        self.registers[_DATA : _DATA + 6] = b"".join((raw << 4).to_bytes(3) for raw in results)

    def take(self, sent: Sequence[int]) -> None:
        """Its writes do not move on: each value has its register before it."""
        for value in sent:
            was_value = not self._awaits_register
            super().take([value])
            self._awaits_register = was_value

    def write(self, register: int, value: int) -> None:
        if register == _RESET:
            return self.power_up(self.now_us) if value == 0xB6 else None
        if register == _CONFIG and self.registers[_CTRL_MEAS] & 3 == 3:
            return self.refuse("a write to config while it measures")
        super().write(register, value)
        self._done_us = self.now_us + self._measuring_us()
        return None

    def _measuring_us(self) -> float:
        control = self.registers[_CTRL_MEAS]
        samples = [(1 << min(code, 5)) >> 1 for code in (control >> 5, control >> 2 & 7)]
        return 1500 + 2000 * sum(samples)


def fine_temperature(trim: Sequence[int], raw: int) -> int:
    """In 1/5120 of a degree. This and the next use integers, where the driver uses floats."""
    t1, t2, t3 = trim[:3]
    return (((raw >> 3) - 2 * t1) * t2 >> 11) + ((((raw >> 4) - t1) ** 2 >> 12) * t3 >> 14)


def pressure_pa(trim: Sequence[int], raw: int, fine: int) -> float:
    p1, p2, p3, p4, p5, p6, p7, p8, p9 = trim[3:]
    t = fine - 128000
    offset = t * t * p6 + (t * p5 << 17) + (p4 << 35)
    span = ((1 << 47) + (t * t * p3 >> 8) + (t * p2 << 12)) * p1 >> 33
    p = (((1 << 20) - raw << 31) - offset) * 3125 // span
    return ((p + (p9 * (p >> 13) ** 2 >> 25) + (p8 * p >> 19) >> 8) + (p7 << 4)) / 256
