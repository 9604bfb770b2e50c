"""InvenSense's MPU-6000, MPU-6050 and MPU-6500, three IMUs with much the same registers."""

from firmware.io.drivers.imu_samples import MOST_SAMPLES, PATIENCE, take_mean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from firmware.io.buses import Chip
    from firmware.records import Readings

_PRODUCT_ID, _ACCEL_CONFIG2, _SIGNAL_PATH_RESET, _USER_CTRL = 0x0C, 0x1D, 0x68, 0x6A
_PWR_MGMT_1, _FIFO_COUNT, _FIFO_DATA, _WHO_AM_I = 0x6B, 0x72, 0x74, 0x75
_MPU6500 = 0x70
_FIFO_ON, _I2C_OFF, _FIFO_RESET = 0x40, 0x10, 0x04
_SAMPLE = 12
_SETTINGS = (
    b"\x6b\x01"  # awake, on the gyro's clock
    b"\x19\x04"  # 200 Hz
    b"\x1a\x04"  # low-pass filters at 20 Hz
    b"\x1b\x18\x1c\x18"  # 2000 degrees a second and 16 g
    b"\x23\x78"  # both sensors go into the FIFO
)
_RESET_TURNS = 6  # 100 ms


def run(chip: "Chip", readings: "Readings") -> "Iterator[bool]":
    identity = chip.identify(_WHO_AM_I, b"\x68\x70")
    bus = _I2C_OFF if chip.is_spi else 0
    for register, value in ((_PWR_MGMT_1, 0x80), (_SIGNAL_PATH_RESET, 0x07)):
        chip.write(register, value)
        for _ in range(_RESET_TURNS):
            yield False
    chip.write(_USER_CTRL, bus)
    chip.configure(_SETTINGS)
    if identity == _MPU6500:
        chip.write(_ACCEL_CONFIG2, 0x04)  # its accelerometer has a filter of its own
    elif chip.is_spi and chip.read(_PRODUCT_ID, 1) in b"\x14\x15\x54\x55":
        raise OSError("revision C scales wrongly")
    for _ in range(3):  # the gyro takes 35 ms to start
        yield False
    missed, count = 0, MOST_SAMPLES + 1
    while missed < PATIENCE:
        if count > MOST_SAMPLES:  # an overflow loses track of where a sample begins
            chip.set_speed(1_000_000)  # all that a write takes
            chip.write(_USER_CTRL, bus | _FIFO_RESET)
            chip.write(_USER_CTRL, bus | _FIFO_ON)
            chip.set_speed(8_000_000)
        yield not missed
        missed += 1
        high, low = chip.read(_FIFO_COUNT, 2)
        count = (high << 8 | low) // _SAMPLE
        if 0 < count <= MOST_SAMPLES:
            take_mean(chip, readings, chip.read(_FIFO_DATA, count * _SAMPLE), 0, _SAMPLE)
            missed = 0
    raise OSError("no samples")
