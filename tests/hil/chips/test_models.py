"""The models refuse what their chips would, and bytes take their time on every wire."""

from types import SimpleNamespace

import pytest

from hil.chips.catalog import MODELS
from hil.chips.serial import Format, Wire
from hil.chips.servos import ServoBank
from hil.chips.surroundings import Surroundings
from hil.chips.ublox import nmea_sentence, ubx_frame
from hil.wiring.chips import CHIPS

LATER_US = 100_000


def model(name):
    return MODELS[name](SimpleNamespace(chip=name, axes=(0, 1, 2, 1, 1, 1)), Surroundings(0))


def write(chip, at_us, *data):
    assert chip.begin(at_us)
    chip.take(data)


def read(chip, at_us, register, count):
    write(chip, at_us, register)
    return chip.give(count)


def test_every_chip_that_a_wiring_may_name_has_a_model():
    assert set(CHIPS) <= set(MODELS)


def test_an_mpu_takes_settings_only_at_1_mhz_and_sleeps_until_it_is_woken():
    imu = model("mpu6000")
    imu.begin(LATER_US)
    imu.exchange(b"\x6b\x01", 8_000_000, 3)
    assert read(imu, 2 * LATER_US, 0x6B, 1) == b"\x40"
    assert read(imu, 2 * LATER_US, 0x3A, 1) == b"\0"
    assert imu.refused == ["SPI mode 3 at 8000000 Hz, for 0x6b"]


def test_an_icm_is_deaf_after_a_reset_and_its_gyro_takes_time_to_start():
    imu = model("icm42688")
    write(imu, LATER_US, 0x11, 1)
    assert not imu.begin(LATER_US + 500)
    write(imu, 2 * LATER_US, 0x4E, 0x0F)
    assert read(imu, 2 * LATER_US + 20_000, 0x23, 4) == b"\0\0\x80\0"
    assert read(imu, 3 * LATER_US, 0x23, 4) == bytes(4)
    write(imu, 3 * LATER_US, 0x76, 1)
    write(imu, 3 * LATER_US, 0x0C, 2)
    assert imu.refused == ["a filter's setting while it is on"]


def test_a_bmp280_has_no_result_before_its_measurement_ends():
    barometer = model("bmp280")
    write(barometer, LATER_US, 0xF4, 0x57)
    assert read(barometer, LATER_US + 30_000, 0xF7, 3) == b"\x80\0\0"
    assert read(barometer, LATER_US + 45_000, 0xF7, 3) != b"\x80\0\0"


def test_a_dps310_refuses_oversampling_without_its_shift():
    barometer = model("dps310")
    write(barometer, LATER_US, 0x06, 0x64)
    write(barometer, LATER_US, 0x08, 0x05)
    barometer.begin(2 * LATER_US)
    assert len(barometer.refused) == 2


@pytest.mark.parametrize(("chip", "rate", "valset"), [("m8", 1, 0), ("m9", 1, 1), ("m10", 0, 1)])
def test_each_gps_takes_the_settings_of_its_own_generation(chip, rate, valset):
    gps = model(f"ublox-{chip}")
    asked = ubx_frame(6, 0x08, b"\xc8\0\1\0\1\0") + ubx_frame(
        6, 0x8A, b"\0\1\0\0\1\0\x21\x30\xc8\0"
    )
    gps.rx.send(asked, 500_000, Format(gps.baud))
    gps.advance(550_000)
    answers = ubx_frame(5, rate, b"\x06\x08") + ubx_frame(5, valset, b"\x06\x8a")
    assert gps.tx.take(590_000, Format(gps.baud)) == answers


def test_a_gps_stops_listening_after_many_framing_errors():
    gps = model("ublox-m10")
    end_us = gps.rx.send(bytes(50), 500_000, Format(9600))
    gps.rx.send(nmea_sentence("PUBX,41,1,0003,0001,115200,0"), end_us, Format(38400))
    gps.advance(700_000)
    assert gps.baud == 38400


def test_a_byte_arrives_when_it_ends_and_only_in_its_own_format():
    wire, sbus = Wire(), Format(100_000, 0, 2, True)
    assert wire.send(b"abcdef", 1000, sbus) == 1000 + 6 * 120
    assert wire.take(1000 + 3 * 120 - 1, sbus) == b"ab"
    assert wire.take(1000 + 3 * 120, sbus) == b"c"
    assert wire.take(9000, sbus._replace(inverted=False)) != b"def"


def test_without_pulses_a_surface_stays_and_the_motor_stops():
    servos = ServoBank([(0, -1, "A"), (3, 0, "B")])
    servos.pulse("A", 20_000, 1750, 10)
    servos.pulse("B", 20_000, 1750, 10)
    servos.release(30)
    assert servos.commands(5)[:4] == [0, 0, 0, 0]
    assert servos.commands(20)[:4] == [0.5, 0, 0, 0.75]
    assert servos.commands(30)[:4] == [0.5, 0, 0, 0]
