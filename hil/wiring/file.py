"""The tables of a wiring file."""

from typing import Literal

from pydantic import Field, model_validator

from groundstation.client.files.datafile import Document, Table

Axis = Literal["+x", "-x", "+y", "-y", "+z", "-z"]


class Part(Table):
    chip: str = Field(description="Which it is.")
    driver: str | None = Field(None, description="A driver of your own: a path from this file.")


class BusPart(Part):
    scl: str | None = Field(None, description="On I2C: the clock's pin.")
    sda: str | None = Field(None, description="On I2C: the data's pin.")
    address: int | None = Field(None, ge=8, le=0x77, description="On I2C, if not its usual one.")
    sck: str | None = Field(None, description="On SPI: the clock's pin.")
    mosi: str | None = Field(None, description="On SPI: the pin to the chip's input.")
    miso: str | None = Field(None, description="On SPI: the pin from its output.")
    cs: str | None = Field(None, description="On SPI: its chip select's pin.")


class MountedPart(BusPart):
    forward: Axis = Field(description="The chip's axis that points to the nose, such as `+x`.")
    up: Axis = Field(description="The one that points up.")

    @model_validator(mode="after")
    def _square(self) -> "MountedPart":
        if self.forward[1] == self.up[1]:
            raise ValueError("'forward' and 'up' cannot be along the same axis")
        return self

    @property
    def axes(self) -> tuple[int, ...]:
        return body_axes(self.forward, self.up)


class Gps(Part):
    tx: str = Field(description="The board's pin that sends, wired to the module's RX.")
    rx: str = Field(description="The board's pin that receives.")


class Receiver(Table):
    chip: str = Field(description="Its protocol.")
    rx: str = Field(description="The board's pin that receives.")


class Telemetry(Table):
    tx: str = Field(description="The board's pin that sends, wired to the radio's RX.")
    rx: str = Field(description="The board's pin that receives.")
    baud: Literal[57600, 115200] = Field(57600, description="Of the radio's serial port.")


class Battery(Table):
    voltage: str = Field(description="The pin behind the voltage divider.")
    divider: float = Field(gt=1, le=100, description="The battery's volts for one at the pin.")
    current: str | None = Field(None, description="The pin of a current sensor.")
    amperes_per_volt: float = Field(20, gt=0, le=1000, description="That sensor's scale.")


class WiringFile(Document):
    format: Literal[1]
    description: str = Field("", description="One line.")
    board: str = Field(description="`pico`, `pico-2` or `nucleo-h743zi2`.")
    imu: MountedPart = Field(description="The gyro and accelerometer.")
    barometer: BusPart = Field(description="For the altitude.")
    gps: Gps
    compass: MountedPart | None = Field(None, description="With the keys of `imu`.")
    pitot: BusPart | None = Field(None, description="With the keys of `barometer`.")
    receiver: Receiver
    telemetry: Telemetry | None = None
    battery: Battery | None = None
    servos: dict[str, str] = Field(min_length=1, description="A pin for each output, by its name.")


def body_axes(forward: str, up: str) -> tuple[int, ...]:
    """For forward, right and down: the chip's axis that lies along each, then its sign."""
    x, z = "xyz".index(forward[1]), "xyz".index(up[1])
    x_sign, z_sign = int(forward[0] + "1"), -int(up[0] + "1")
    handedness = 1 if (z + 1) % 3 == x else -1  # right is down × forward
    return x, 3 - x - z, z, x_sign, x_sign * z_sign * handedness, z_sign
