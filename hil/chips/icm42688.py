"""TDK's ICM-42688-P. The gyro and the accelerometer are taken to share the gyro's rate."""

import struct
from typing import ClassVar

from hil.chips.imu import Channel, Imu, LowPass

_DEVICE_CONFIG, _FIFO_CONFIG, _TEMP_DATA, _INT_STATUS, _FIFO_COUNT = 0x11, 0x16, 0x1D, 0x2D, 0x2E
_SIGNAL_PATH_RESET, _INTF_CONFIG0, _INTF_CONFIG1, _PWR_MGMT0 = 0x4B, 0x4C, 0x4D, 0x4E
_GYRO_CONFIG0, _ACCEL_CONFIG0, _GYRO_CONFIG1, _BANDWIDTHS, _ACCEL_CONFIG1 = range(0x4F, 0x54)
_FIFO_CONFIG1, _BANK = 0x5F, 0x76
_RATES_HZ = (0, 32e3, 16e3, 8e3, 4e3, 2e3, 1e3, 200, 100, 50, 25, 12.5, 0, 0, 0, 500)
_BANDWIDTH_DIVISORS = {1: 4, 2: 5, 3: 8, 4: 10, 5: 16, 6: 20, 7: 40}
_ANTI_ALIAS_HZ_A_STEP = 43
_FIFO_SIZE, _PACKET = 2048, 16
_GYRO_START_US, _ACCEL_START_US, _SETTLE_US = 30_000, 10_000, 200
_INVALID = [-32768] * 3


class Icm42688(Imu):
    POWER_UP: ClassVar = {
        **dict.fromkeys(range(_TEMP_DATA, _TEMP_DATA + 14, 2), 0x80),
        _INT_STATUS: 0x10,
        _INTF_CONFIG0: 0x30,
        _INTF_CONFIG1: 0x91,
        _GYRO_CONFIG0: 0x06,
        _ACCEL_CONFIG0: 0x06,
        _GYRO_CONFIG1: 0x16,
        _BANDWIDTHS: 0x11,
        _ACCEL_CONFIG1: 0x0D,
        0x75: 0x47,
    }
    WRITABLE = frozenset({0x13, 0x14, _FIFO_CONFIG, *range(0x4C, 0x58), *range(0x5F, 0x6A), 0x70})
    START_US = 1000
    STREAMING = 0x30

    def power_up(self, now_us: int) -> None:
        super().power_up(now_us)
        self._bank = self._on_us = 0
        self._banked = {(1, 0x0B): 0xA0, (1, 0x0C): 0x0D, (2, 0x03): 0x30}

    def fastest_spi_hz(self, register: int, reads: bool) -> int:
        return 24_000_000

    def catch_up(self) -> None:
        registers = self.registers
        power, rate_hz = registers[_PWR_MGMT0], _RATES_HZ[registers[_GYRO_CONFIG0] & 0xF]
        if not (power & 0xF and rate_hz):
            return self.skip_samples()
        order = ">" if registers[_INTF_CONFIG0] & 0x10 else "<"
        warmth = self.surroundings.temperature_c - 25
        for sample in self.sample(rate_hz, *self._channels(rate_hz)):
            if not power & 0x2 or self.now_us < self._on_us + _ACCEL_START_US:
                sample[:3] = _INVALID
            if power & 0xC != 0xC or self.now_us < self._on_us + _GYRO_START_US:
                sample[3:] = _INVALID
            struct.pack_into(order + "7h", registers, _TEMP_DATA, round(warmth * 132.48), *sample)
            registers[_INT_STATUS] |= 0x08
            if registers[_FIFO_CONFIG] >> 6 and registers[_FIFO_CONFIG1] & 3 == 3:
                self.fifo += struct.pack(order + "B6hbH", 0x68, *sample, round(warmth * 2.07), 0)
        if len(self.fifo) > _FIFO_SIZE:
            streams = registers[_FIFO_CONFIG] >> 6 == 1
            self.fifo = self.fifo[-_FIFO_SIZE:] if streams else self.fifo[:_FIFO_SIZE]
        count = len(self.fifo) // (_PACKET if registers[_INTF_CONFIG0] & 0x40 else 1)
        layout = ">H" if registers[_INTF_CONFIG0] & 0x20 else "<H"
        return struct.pack_into(layout, registers, _FIFO_COUNT, count)

    def read(self, register: int) -> int:
        if register == _BANK or self._bank:
            return self._bank if register == _BANK else self._banked.get((self._bank, register), 0)
        value = self.registers[register]
        if register == _INT_STATUS:
            self.registers[register] = 0
        return value

    def write(self, register: int, value: int) -> None:
        is_on = self.registers[_PWR_MGMT0] & 0xF
        if is_on and self.now_us < self._on_us + _SETTLE_US:
            self.refuse("a write just after it was switched on")
        elif register == _BANK:
            self._bank = value & 7
        elif self._bank and is_on:
            self.refuse("a filter's setting while it is on")
        elif self._bank:
            self._banked[self._bank, register] = value
        elif register == _DEVICE_CONFIG and value & 1:
            self.power_up(self.now_us)
        elif register == _SIGNAL_PATH_RESET:
            self.fifo = bytearray() if value & 2 else self.fifo
        elif register != _DEVICE_CONFIG:
            if register == _PWR_MGMT0 and not is_on:
                self._on_us = self.now_us
            super().write(register, value)

    def _channels(self, rate_hz: float) -> tuple[Channel, Channel]:
        registers, banked = self.registers, self._banked

        def filters(steps: int, is_off: int, bandwidth: int, order: int) -> list[LowPass]:
            divisor = _BANDWIDTH_DIVISORS.get(bandwidth)
            corner_hz = max(400, rate_hz) / divisor if divisor else rate_hz / 2
            anti_alias = [] if is_off else [LowPass(max(steps, 1) * _ANTI_ALIAS_HZ_A_STEP, 2)]
            return [*anti_alias, LowPass(corner_hz, min(order & 3, 2) + 1)]

        both, accel = registers[_BANDWIDTHS], banked[2, 0x03]
        force = filters(accel >> 1 & 0x3F, accel & 1, both >> 4, registers[_ACCEL_CONFIG1] >> 3)
        rates = filters(
            banked[1, 0x0C] & 0x3F, banked[1, 0x0B] & 2, both & 0xF, registers[_GYRO_CONFIG1] >> 2
        )
        return (
            Channel(2048 << (registers[_ACCEL_CONFIG0] >> 5), force),
            Channel(16.384 * (1 << (registers[_GYRO_CONFIG0] >> 5)), rates),
        )
