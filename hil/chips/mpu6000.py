"""InvenSense's MPU-6000, MPU-6050 and MPU-6500."""

import struct
from typing import ClassVar

from hil.chips.imu import Channel, Imu, LowPass

_SMPLRT_DIV, _CONFIG, _GYRO_CONFIG, _ACCEL_CONFIG, _ACCEL_CONFIG2 = range(0x19, 0x1E)
_FIFO_EN, _INT_STATUS, _DATA, _SIGNAL_PATH_RESET = 0x23, 0x3A, 0x3B, 0x68
_USER_CTRL, _PWR_MGMT_1, _FIFO_COUNT, _FIFO_DATA, _WHO_AM_I = 0x6A, 0x6B, 0x72, 0x74, 0x75
_ASLEEP, _RESETTING = 0x40, 0x80
_RESET_US = 5000  # in which it answers, but takes no setting
_CORNERS_HZ = (256, 188, 98, 42, 20, 10, 5, 2100)
# FIFO_EN's bit for each stretch of the data registers, in their order.
_FIFO_PARTS = ((0x08, 0, 6), (0x80, 6, 8), (0x40, 8, 10), (0x20, 10, 12), (0x10, 12, 14))


class Mpu6000(Imu):
    POWER_UP: ClassVar = {0x0C: 0x58, _PWR_MGMT_1: _ASLEEP, _WHO_AM_I: 0x68}
    WRITABLE = frozenset({*range(0x0D, 0x11), *range(0x13, 0x39), *range(0x63, 0x6D)})
    STREAMING = _FIFO_DATA
    FIFO_SIZE = 1024
    COUNTS_A_DEGREE, ZERO_C = 340.0, 36.53
    ACCEL_FILTER = _CONFIG

    def power_up(self, now_us: int) -> None:
        super().power_up(now_us)
        self._reset_ends_us = now_us + _RESET_US

    def fastest_spi_hz(self, register: int, reads: bool) -> int:
        """Only the results may be read quickly."""
        is_result = _INT_STATUS <= register <= 0x60 or _FIFO_COUNT <= register <= _FIFO_DATA
        return 20_000_000 if reads and is_result else 1_100_000

    def catch_up(self) -> None:
        registers = self.registers
        if registers[_PWR_MGMT_1] & _ASLEEP:
            return self.skip_samples()
        corner = registers[_CONFIG] & 7
        rate_hz = (8000 if corner in (0, 7) else 1000) / (1 + registers[_SMPLRT_DIV])
        force_filter = LowPass(_CORNERS_HZ[registers[self.ACCEL_FILTER] & 7], 2)
        force = Channel(16384 >> (registers[_ACCEL_CONFIG] >> 3 & 3), [force_filter])
        per_degree = 131.072 / (1 << (registers[_GYRO_CONFIG] >> 3 & 3))
        rates = Channel(per_degree, [LowPass(_CORNERS_HZ[corner], 2)])
        warmth = round((self.surroundings.temperature_c - self.ZERO_C) * self.COUNTS_A_DEGREE)
        wanted = registers[_FIFO_EN] if registers[_USER_CTRL] & 0x40 else 0
        for sample in self.sample(rate_hz, force, rates):
            data = struct.pack(">7h", *sample[:3], warmth, *sample[3:])
            registers[_DATA : _DATA + 14] = data
            registers[_INT_STATUS] |= 1
            self.fifo += b"".join(
                data[start:end] for bit, start, end in _FIFO_PARTS if wanted & bit
            )
        if len(self.fifo) > self.FIFO_SIZE:  # the oldest bytes go, whatever samples they cut
            del self.fifo[: -self.FIFO_SIZE]
            registers[_INT_STATUS] |= 0x10
        return struct.pack_into(">H", registers, _FIFO_COUNT, len(self.fifo))

    def read(self, register: int) -> int:
        value = self.registers[register]
        if register == _INT_STATUS:
            self.registers[register] = 0
        is_resetting = register == _PWR_MGMT_1 and self.now_us < self._reset_ends_us
        return value | is_resetting * _RESETTING

    def write(self, register: int, value: int) -> None:
        if self.now_us < self._reset_ends_us:
            self.refuse("a write while it resets")
        elif register == _PWR_MGMT_1 and value & _RESETTING:
            self.power_up(self.now_us)
        elif register == _USER_CTRL:
            if value & 0x44 == 0x04:  # a reset of the FIFO counts only while that is off
                self.fifo = bytearray()
            super().write(register, value & 0xF0)
        elif register != _SIGNAL_PATH_RESET:
            super().write(register, value)


class Mpu6050(Mpu6000):
    def fastest_spi_hz(self, register: int, reads: bool) -> int:
        return 0


class Mpu6500(Mpu6000):
    POWER_UP: ClassVar = {_PWR_MGMT_1: 0x01, _WHO_AM_I: 0x70}
    FIFO_SIZE = 512
    COUNTS_A_DEGREE, ZERO_C = 333.87, 21.0
    ACCEL_FILTER = _ACCEL_CONFIG2
