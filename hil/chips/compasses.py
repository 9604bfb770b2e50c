"""QST's QMC5883L and iSentek's IST8310."""

import struct
from typing import ClassVar

from hil.chips.registers import RegisterChip, counts

_NOISE_GAUSS = 0.0005  # beside the sensor model's


class _Compass(RegisterChip):
    def _field(self) -> list[float]:
        surroundings = self.surroundings
        felt = self.in_chip_axes(surroundings.field_gauss)
        return [gauss + _NOISE_GAUSS * surroundings.noise() for gauss in felt]


class Qmc5883l(_Compass):
    _STATUS, _CONTROL_1, _CONTROL_2, _PERIOD = 0x06, 0x09, 0x0A, 0x0B
    _READY, _OVERFLOW, _SKIPPED = 1, 2, 4

    POWER_UP: ClassVar = {0x0C: 0x01, 0x0D: 0xFF}
    WRITABLE = frozenset({_CONTROL_1, _CONTROL_2, _PERIOD, 0x20, 0x21})
    START_US = 350

    def power_up(self, now_us: int) -> None:
        super().power_up(now_us)
        self._measured_us = now_us

    def catch_up(self) -> None:
        registers, control = self.registers, self.registers[self._CONTROL_1]
        period_us = (100_000, 20_000, 10_000, 5000)[control >> 2 & 3]
        made = (self.now_us - self._measured_us) // period_us
        if control & 3 != 1:
            self._measured_us = self.now_us
        elif made:
            self._measured_us += made * period_us
            raw = [gauss * (3000 if control & 0x10 else 12000) for gauss in self._field()]
            warmth = round(self.surroundings.temperature_c * 100)
            skipped = made > 1 or registers[self._STATUS] & self._READY
            status = self._READY | bool(skipped) * self._SKIPPED
            status |= (max(map(abs, raw)) > 32767) * self._OVERFLOW
            struct.pack_into("<3hBh", registers, 0, *map(counts, raw), status, warmth)

    def read(self, register: int) -> int:
        if register < self._STATUS:
            self.registers[self._STATUS] &= self._OVERFLOW
        return self.registers[register]

    def write(self, register: int, value: int) -> None:
        if register == self._CONTROL_2 and value & 0x80:
            self.power_up(self.now_us)
        else:
            super().write(register, value)


class Ist8310(_Compass):
    _STATUS, _DATA, _CONTROL_1, _CONTROL_2, _AVERAGING = 0x02, 0x03, 0x0A, 0x0B, 0x41

    POWER_UP: ClassVar = {0x00: 0x10, _CONTROL_2: 0x0C}
    WRITABLE = frozenset({_CONTROL_1, _CONTROL_2, 0x0C, 0x0D, 0x40, _AVERAGING, 0x42})
    START_US = 5000

    def power_up(self, now_us: int) -> None:
        super().power_up(now_us)
        self._done_us, self._result = 0, b""

    def catch_up(self) -> None:
        if self._result and self.now_us >= self._done_us:
            self.registers[self._DATA : self._DATA + 6], self._result = self._result, b""
            self.registers[self._STATUS], self.registers[self._CONTROL_1] = 1, 0

    def read(self, register: int) -> int:
        if self._DATA <= register < self._DATA + 6:
            self.registers[self._STATUS] = 0
        return self.registers[register]

    def write(self, register: int, value: int) -> None:
        if register == self._CONTROL_2 and value & 1:
            return self.power_up(self.now_us)
        if register == self._CONTROL_1 and value & 0xF == 1:
            x, y, z = (gauss / 0.003 for gauss in self._field())
            self._result = struct.pack("<3h", counts(x, 5334), counts(y, 5334), counts(-z, 8334))
            self._done_us = self.now_us + (6000 if self.registers[self._AVERAGING] else 5000)
        return super().write(register, value)
