"""The chips that a wiring may name without a driver of the user's own."""

from typing import NamedTuple


class KnownChip(NamedTuple):
    role: str
    driver: str | None
    """Its file in `firmware/io/drivers/`."""
    addresses: tuple[int, ...] = ()
    """On I2C, the usual one first."""
    has_spi: bool = False


_IMU_ADDRESSES = (0x68, 0x69)

CHIPS = {
    "icm42688": KnownChip("imu", "icm42688", _IMU_ADDRESSES, has_spi=True),
    "mpu6000": KnownChip("imu", "mpu6000", _IMU_ADDRESSES, has_spi=True),
    "mpu6050": KnownChip("imu", "mpu6000", _IMU_ADDRESSES),
    "mpu6500": KnownChip("imu", "mpu6000", _IMU_ADDRESSES, has_spi=True),
    "bmp280": KnownChip("barometer", "bmp280", (0x76, 0x77)),
    "dps310": KnownChip("barometer", "dps310", (0x77, 0x76)),
    "qmc5883l": KnownChip("compass", "qmc5883l", (0x0D,)),
    "ist8310": KnownChip("compass", "ist8310", (0x0E, 0x0C, 0x0D, 0x0F)),
    "ms4525": KnownChip("pitot", "ms4525", (0x28, 0x36, 0x46)),
    "ublox-m8": KnownChip("gps", "ublox"),
    "ublox-m9": KnownChip("gps", "ublox"),
    "ublox-m10": KnownChip("gps", "ublox"),
    "crsf": KnownChip("receiver", None),
    "sbus": KnownChip("receiver", None),
}
