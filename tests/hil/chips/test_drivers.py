"""Each driver reads what its chip's model feels, and survives what can happen to a chip."""

import itertools
import random
import statistics
import struct

import numpy as np
import pytest

from firmware.io.drivers import bmp280
from firmware.io.drivers.ublox import Decoder
from firmware.records import Readings
from hil.chips import bmp280 as bmp280_model
from hil.chips.ublox import nmea_sentence, ubx_frame
from hil.wiring.file import body_axes
from tests.hil.chips.workbench import DYNAMIC_HPA, FIELD, FORCE, ON_I2C, RATES, Workbench
from tests.hil.chips.workbench import wiring_file as wired

ALTITUDE_M = 502.5  # of 954.32 hPa in the standard atmosphere
IMUS = [
    {"chip": "icm42688"},
    {"chip": "icm42688", **ON_I2C},
    {"chip": "mpu6000"},
    {"chip": "mpu6050", **ON_I2C},
    {"chip": "mpu6500"},
]
AXES = [sign + axis for axis in "xyz" for sign in "+-"]
MOUNTINGS = [(f, u) for f, u in itertools.product(AXES, AXES) if f[1] != u[1]]


def refusals(bench):
    return {role: c.refused for role, c in bench.chips.items() if getattr(c, "refused", None)}


@pytest.mark.parametrize("name", ["pico", "nucleo-h743"])
def test_a_built_in_wiring_reads_every_sensor(name):
    bench = Workbench(name)
    bench.surroundings.amperes = 7.0
    readings = bench.run(4).readings
    assert (bench.troubles, refusals(bench)) == ({}, {})
    assert readings.force == pytest.approx(FORCE, abs=0.005)
    assert readings.gyro == pytest.approx(RATES, abs=0.001)
    assert readings.field == pytest.approx(FIELD, abs=0.003)
    assert readings.pressure_altitude_m == pytest.approx(ALTITUDE_M, abs=0.2)
    assert readings.dynamic_pressure_hpa == pytest.approx(DYNAMIC_HPA, abs=0.006)
    assert readings.fix == pytest.approx((473977000, -85456000, 488.123, 1, -2, -0.3), abs=1e-6)
    assert readings.battery == pytest.approx((12.4, 7 * (name != "pico"), 0.92), abs=0.12)
    assert all(tick.gyro and tick.dynamic_pressure_hpa for tick in bench.ticks[-100:])
    assert bench.readings.time_us == pytest.approx(20_000 * (len(bench.ticks) - 1), abs=1000)


@pytest.mark.parametrize("imu", IMUS, ids=str)
def test_no_propeller_speed_aliases_into_an_imu_s_readings(imu, tmp_path):
    """Unfiltered, the model shakes by up to 8 m/s² and 0.3 rad/s."""
    bench = Workbench(wired(tmp_path, imu=imu)).run(1.5)
    for throttle in np.linspace(0.05, 1, 20):
        bench.surroundings.throttle = throttle
        ticks = bench.run(0.2).ticks[-10:]
        assert np.abs(np.subtract([tick.force for tick in ticks], FORCE)).max() < 0.15
        assert np.abs(np.subtract([tick.gyro for tick in ticks], RATES)).max() < 0.006
    assert not refusals(bench)


def test_an_imu_with_its_filters_open_would_alias():
    bench = Workbench("nucleo-h743").run(1.5)
    bench.chips["imu"].registers[0x1A] = 1
    bench.surroundings.throttle = 0.9
    assert statistics.stdev(tick.force[2] for tick in bench.run(0.5).ticks[-20:]) > 0.5


def test_the_24_mountings_are_the_24_rotations():
    assert body_axes("+x", "+z") == (0, 1, 2, 1, -1, -1)
    matrices = set()
    for forward, up in MOUNTINGS:
        axes = body_axes(forward, up)
        matrix = np.array([np.eye(3)[axes[row]] * axes[3 + row] for row in range(3)])
        for name, body in ((forward, (1, 0, 0)), (up, (0, 0, -1))):
            assert tuple(matrix @ np.eye(3)["xyz".index(name[1])] * int(name[0] + "1")) == body
        assert round(np.linalg.det(matrix)) == 1
        matrices.add(matrix.tobytes())
    assert len(matrices) == 24


def test_chips_that_lie_on_their_sides_give_body_axes(tmp_path):
    mounting = {"forward": "-z", "up": "+y"}
    bench = Workbench(wired(tmp_path, imu=mounting, compass={"chip": "ist8310", **mounting}))
    readings = bench.run(1.5).readings
    assert readings.force == pytest.approx(FORCE, abs=0.005)
    assert readings.field == pytest.approx(FIELD, abs=0.003)
    x, y, z = struct.unpack_from(">3h", bench.chips["imu"].registers, 0x1F)
    assert (y, z) == pytest.approx((9.0 * 2048 / 9.807, -1.5 * 2048 / 9.807), abs=1)
    assert abs(x) == pytest.approx(2.5 * 2048 / 9.807, abs=1)


def test_the_bmp280_s_worked_example():
    fine = bmp280_model.fine_temperature(bmp280_model.TRIM, 519888)
    assert fine == 128422
    assert bmp280_model.pressure_pa(bmp280_model.TRIM, 415148, fine) == pytest.approx(
        100653.27, abs=0.05
    )
    assert bmp280.pascals(bmp280_model.TRIM, 415148, 519888) == pytest.approx(100653.27, abs=0.02)


@pytest.mark.parametrize(("psi", "counts"), [(-1, 0x0666), (0, 0x2000), (1, 0x3999)])
def test_the_ms4525_s_table_of_counts(psi, counts):
    """At 10%, 50% and 90% of its range. The pitot is on the port that counts downwards."""
    bench = Workbench("pico")
    bench.surroundings.pitot_offset_pa = -psi * 6894.757 - 100 * DYNAMIC_HPA
    assert bench.run(1).readings.dynamic_pressure_hpa == pytest.approx(-psi * 68.948, abs=0.011)
    pitot = bench.chips["pitot"]
    assert pitot.begin(bench.now_us + 5000, reads=True)
    assert int.from_bytes(pitot.give(2)) == counts


@pytest.mark.parametrize("name", ["pico", "nucleo-h743"])
@pytest.mark.parametrize("role", ["imu", "barometer", "compass", "pitot", "gps"])
def test_an_unplugged_chip_falls_silent_and_comes_back(name, role):
    bench = Workbench(name).run(3)
    bench.harness.set_plugged(role, False, bench.now_us)
    gone_us = bench.readings.time_us
    last = bench.run(3).readings
    assert list(bench.troubles) == [role]
    heard = {
        "imu": last.gyro is not None,
        "pitot": last.dynamic_pressure_hpa is not None,
        "barometer": last.pressure_us > gone_us + 40_000,
        "compass": last.field_us > gone_us + 40_000,
        "gps": last.fix_us > gone_us + 40_000,
    }
    assert heard == {each: each != role for each in heard}
    bench.harness.set_plugged(role, True, bench.now_us)
    assert (bench.run(7 if role == "gps" else 1).troubles, refusals(bench)) == ({}, {})


@pytest.mark.parametrize("name", ["pico", "nucleo-h743"])
@pytest.mark.parametrize("role", ["imu", "barometer", "compass"])
def test_a_chip_that_browns_out_is_set_up_again(name, role):
    bench = Workbench(name).run(3)
    bench.chips[role].power_up(bench.now_us)
    last = bench.run(1).readings
    assert last.force == pytest.approx(FORCE, abs=0.005)
    assert last.time_us - min(last.pressure_us, last.field_us) <= 200_000
    assert all(abs(tick.pressure_altitude_m - ALTITUDE_M) < 0.3 for tick in bench.ticks[-60:])


def test_a_shorted_bus_costs_a_tick_one_timeout_and_spares_the_imu():
    bench = Workbench("pico").run(3)
    bench.harness.i2c_is_shorted, bench.longest_us = True, 0
    bench.run(2)
    assert set(bench.troubles) == {"barometer", "compass", "pitot"}
    assert 1500 < bench.longest_us < 2000
    assert all(tick.gyro for tick in bench.ticks[-100:])


def test_a_jammed_bus_is_clocked_free():
    bench = Workbench("pico").run(3)
    bench.harness.jam_i2c()
    assert bench.run(0.04).troubles
    assert not bench.run(1).troubles


@pytest.mark.parametrize("imu", IMUS, ids=str)
def test_after_a_stall_no_stale_or_misaligned_sample_is_taken(imu, tmp_path):
    bench = Workbench(wired(tmp_path, imu=imu)).run(1.5)
    bench.board.clock.now_us += 1_013_000
    after = [tick.force for tick in bench.run(1.3).ticks[-14:] if tick.force]
    assert len(after) >= 12 and np.abs(np.subtract(after, FORCE)).max() < 0.005


def test_a_chip_of_another_kind_is_named_by_its_identity():
    bench = Workbench("pico")
    bench.chips["barometer"].registers[0x0D] = 0x58
    assert bench.run(3).troubles == {"barometer": "identity is 0x58"}


@pytest.mark.parametrize("chip", ["ublox-m8", "ublox-m9", "ublox-m10"])
@pytest.mark.parametrize("baud", [4800, 9600, 19200, 38400, 57600, 115200, 230400, 460800, 921600])
def test_a_gps_is_found_at_any_baud_rate_and_configured(chip, baud, tmp_path):
    bench = Workbench(wired(tmp_path, gps={"chip": chip}, compass=None, pitot=None))
    gps = bench.chips["gps"]
    gps.stored_baud = baud
    gps.power_up(0)
    assert bench.run(4).readings.gps_status == (3, 14, 130)
    assert (gps.baud, gps.period_ms, gps.platform, gps.sends_nmea) == (115200, 200, 8, 0)
    assert gps.rx.free_us < bench.now_us - 500_000, "it is still being asked"


def test_after_a_reset_of_the_board_the_fixes_come_at_once():
    bench = Workbench("pico").run(4)
    bench.board.reset()
    assert bench.run(0.3 + 0.4).readings.fix


def solution(kind=3, flags=1, error_mm=3000):
    payload = bytearray(92)
    struct.pack_into("<2B2x4i2I", payload, 20, kind, flags, 20, 10, 0, 5000, 0, error_mm)
    return ubx_frame(1, 7, bytes(payload))


@pytest.mark.parametrize(
    ("frame", "grade", "is_corrected"),
    [
        (solution(), 3, False),
        (solution(flags=3), 4, False),
        (solution(flags=3, error_mm=400), 4, True),
        (solution(flags=0x83, error_mm=40), 6, True),
        (solution(kind=2), 1, False),
        (solution(flags=0), 1, False),
    ],
)
def test_only_a_valid_3d_solution_is_a_fix(frame, grade, is_corrected):
    readings = Readings()
    assert Decoder(readings).feed(frame)
    assert (readings.gps_status[0], readings.fix_is_corrected) == (grade, is_corrected)
    assert bool(readings.fix) == (grade >= 3)


@pytest.mark.parametrize("seed", range(10))
def test_the_gps_decoder_finds_each_solution_among_noise_and_takes_no_damaged_one(seed):
    chance, stream = random.Random(seed), b""
    for _ in range(40):
        damaged = bytearray(solution(flags=3))
        damaged[chance.randrange(100)] ^= 1 << chance.randrange(8)
        cut = solution()[: chance.randrange(99)]
        noise = [chance.randbytes(200), bytes(damaged), cut, nmea_sentence("GNTXT,1"), b"\xb5"]
        stream += b"".join(chance.sample(noise, 3)) + solution()
    readings, found = Readings(), 0
    decoder = Decoder(readings)
    while stream:
        count = chance.randrange(1, 90)
        if decoder.feed(stream[:count]):
            found += 1
            assert readings.gps_status[0] == 3
        stream = stream[count:]
    assert found == 40
