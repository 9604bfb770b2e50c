"""The model of each chip that a wiring may name."""

from hil.chips.bmp280 import Bmp280
from hil.chips.compasses import Ist8310, Qmc5883l
from hil.chips.dps310 import Dps310
from hil.chips.icm42688 import Icm42688
from hil.chips.mpu6000 import Mpu6000, Mpu6050, Mpu6500
from hil.chips.ms4525 import Ms4525
from hil.chips.radio import Radio
from hil.chips.receivers import Crsf, Sbus
from hil.chips.registers import RegisterChip
from hil.chips.serial import SerialChip
from hil.chips.ublox import Ublox

MODELS: dict[str, type[RegisterChip] | type[SerialChip]] = {
    "icm42688": Icm42688,
    "mpu6000": Mpu6000,
    "mpu6050": Mpu6050,
    "mpu6500": Mpu6500,
    "bmp280": Bmp280,
    "dps310": Dps310,
    "qmc5883l": Qmc5883l,
    "ist8310": Ist8310,
    "ms4525": Ms4525,
    "ublox-m8": Ublox,
    "ublox-m9": Ublox,
    "ublox-m10": Ublox,
    "crsf": Crsf,
    "sbus": Sbus,
    "telemetry": Radio,
}
