"""Infineon's DPS310, with coefficients of a usual size, made for its second thermometer."""

import struct
from typing import ClassVar

from hil.chips.registers import RegisterChip

_PRS_CFG, _TMP_CFG, _MEAS_CFG, _CFG_REG, _RESET = 0x06, 0x07, 0x08, 0x09, 0x0C
_C0, _C1, _C00, _C10 = 204, -261, 80469, -54769
_C01, _C11, _C20, _C21, _C30 = -2100, 1335, -10226, 180, -1293
_COEFFICIENTS = (
    ((_C0 & 0xFFF) << 12 | _C1 & 0xFFF).to_bytes(3)
    + ((_C00 & 0xFFFFF) << 20 | _C10 & 0xFFFFF).to_bytes(5)
    + struct.pack(">5h", _C01, _C11, _C20, _C21, _C30)
)
# By the oversampling's code.
_SCALES = (524288, 1572864, 3670016, 7864320, 253952, 516096, 1040384, 2088960)
_MEASURING_US = (3600, 5200, 8400, 14800, 27600, 53200, 104400, 206800)
_SENSOR_READY_US, _COEFFICIENTS_READY_US = 12_000, 40_000
_WRONG_THERMOMETER_C = 25.0
_NOISE_PA = 0.3


class Dps310(RegisterChip):
    POWER_UP: ClassVar = {0x0D: 0x10, 0x28: 0x80}
    WRITABLE = frozenset({_PRS_CFG, _TMP_CFG, _CFG_REG, 0x0E, 0x0F, 0x62})
    START_US = 2500

    def power_up(self, now_us: int) -> None:
        super().power_up(now_us)
        self._reset_us = now_us
        self._due_us: dict[int, float] = {}
        """Of each measurement that is under way, by its settings' register."""

    def catch_up(self) -> None:
        registers, since_us = self.registers, self.now_us - self._reset_us
        if since_us >= _SENSOR_READY_US:
            registers[_MEAS_CFG] |= 0x40
        if since_us >= _COEFFICIENTS_READY_US and not registers[_MEAS_CFG] & 0x80:
            registers[_MEAS_CFG] |= 0x80
            registers[0x10:0x22] = _COEFFICIENTS
        for which, due_us in list(self._due_us.items()):
            if self.now_us >= due_us:
                self._measure(which)
                period_us = 1e6 / (1 << (registers[which] >> 4 & 7))
                self._due_us[which] = due_us + ((self.now_us - due_us) // period_us + 1) * period_us
                if not registers[_MEAS_CFG] & 4:  # it was asked for one
                    registers[_MEAS_CFG] &= 0xF8
                    self._due_us = {}

    def read(self, register: int) -> int:
        if register < 6:
            self.registers[_MEAS_CFG] &= ~(0x10 if register < 3 else 0x20)
        return self.registers[register]

    def write(self, register: int, value: int) -> None:
        if register == _RESET:
            return self.power_up(self.now_us) if value & 0xF == 9 else None
        if register != _MEAS_CFG:
            return super().write(register, value)
        registers = self.registers
        wanted = [which for bit, which in ((1, _PRS_CFG), (2, _TMP_CFG)) if value & bit]
        each_us = {which: _MEASURING_US[registers[which] & 7] for which in wanted}
        if value & 4 and sum(us << (registers[w] >> 4 & 7) for w, us in each_us.items()) > 1e6:
            self.refuse("more measuring than fits a second")
        registers[_MEAS_CFG] = registers[_MEAS_CFG] & 0xF0 | value & 7
        self._due_us = {which: self.now_us + us for which, us in each_us.items()}
        return None

    def _measure(self, which: int) -> None:
        surroundings, registers = self.surroundings, self.registers
        t = (surroundings.temperature_c - _C0 / 2) / _C1
        if which == _TMP_CFG:
            scaled = t if registers[_TMP_CFG] & 0x80 else t + _WRONG_THERMOMETER_C / _C1
        else:
            scaled = _scaled_pressure(
                surroundings.pressure_pa + _NOISE_PA * surroundings.noise(), t
            )
        code, is_pressure = registers[which] & 7, which == _PRS_CFG
        raw = round(scaled * _SCALES[code])
        if code > 3 and not registers[_CFG_REG] & (0x04 if is_pressure else 0x08):
            self.refuse("over 8 samples with no shift, which overflows")
            raw <<= 6
        at = 0 if is_pressure else 3
        registers[at : at + 3] = (raw & 0xFFFFFF).to_bytes(3)
        registers[_MEAS_CFG] |= 0x10 if is_pressure else 0x20


def _scaled_pressure(pascals: float, t: float) -> float:
    """The compensation, undone by Newton's method."""
    terms, p = (_C00 + t * _C01 - pascals, _C10 + t * _C11, _C20 + t * _C21, _C30), 0.0
    for _ in range(5):
        error = terms[0] + p * (terms[1] + p * (terms[2] + p * terms[3]))
        p -= error / (terms[1] + p * (2 * terms[2] + 3 * p * terms[3]))
    return p
