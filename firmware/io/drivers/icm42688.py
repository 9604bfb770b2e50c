"""TDK's ICM-42688-P, an IMU."""

from firmware.io.drivers.imu_samples import MOST_SAMPLES, PATIENCE, take_mean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from firmware.io.buses import Chip
    from firmware.records import Readings

_DEVICE_CONFIG, _FIFO_COUNT, _FIFO_DATA = 0x11, 0x2E, 0x30
_SIGNAL_PATH_RESET, _INTF_CONFIG1, _WHO_AM_I, _BANK = 0x4B, 0x4D, 0x75, 0x76
_FLUSH = 0x02
_PACKET = 16
_BOTH_SENSORS = 0x6  # the upper half of a packet's header
_SETTINGS = (
    b"\x76\x01\x0c\x02\x0d\x04\x0e\xd0"  # bank 1: the gyro's anti-alias filter at 84 Hz
    b"\x76\x02\x03\x04\x04\x04\x05\xd0"  # bank 2: the accelerometer's likewise
    b"\x76\x00\x4f\x07\x50\x07"  # 2000 degrees a second and 16 g, at 200 Hz
    b"\x52\x44"  # both low-pass filters at 40 Hz
    b"\x5f\x07\x16\x40"  # both sensors stream into the FIFO
    b"\x4e\x0f"  # on, in low-noise mode: last, since filters may be set only while it is off
)


def run(chip: "Chip", readings: "Readings") -> "Iterator[bool]":
    chip.write(_BANK, 0)
    chip.identify(_WHO_AM_I, b"\x47")
    chip.write(_DEVICE_CONFIG, 1)
    yield False
    # The gyro would otherwise switch its range by itself, and stall near 100 degrees a second.
    chip.write(_INTF_CONFIG1, chip.read(_INTF_CONFIG1, 1)[0] & 0x3F | 0x40)
    chip.configure(_SETTINGS)
    chip.set_speed(8_000_000)
    for _ in range(3):  # the gyro takes 45 ms to start
        yield False
    chip.write(_SIGNAL_PATH_RESET, _FLUSH)
    missed = 0
    while missed < PATIENCE:
        yield not missed
        missed += 1
        high, low = chip.read(_FIFO_COUNT, 2)
        count = (high << 8 | low) // _PACKET
        data = chip.read(_FIFO_DATA, count * _PACKET) if 0 < count <= MOST_SAMPLES else b""
        if data and data[0] >> 4 == data[-_PACKET] >> 4 == _BOTH_SENSORS:
            take_mean(chip, readings, data, 1, _PACKET)
            missed = 0
        elif count:
            chip.write(_SIGNAL_PATH_RESET, _FLUSH)
    raise OSError("no samples")
