"""The estimator on a made-up flight, with readings as awkward as real ones."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from firmware.estimation import kalman
from firmware.estimation.altitude import Altitude
from firmware.estimation.gps import Gps
from firmware.estimation.inertial import Inertial
from firmware.records import State
from hil.estimation.result import attitude_errors, estimate
from hil.estimation.run import COLUMNS, ticks
from tests.hil.estimation.synthetic import DEGREES_A_METRE, during, flight

RAW_OFFSET = np.radians([4.9, -3, 4])


def run(recorded, vehicle=None):
    result, track = estimate(Path("log"), recorded, vehicle)
    return (
        result,
        dict(zip(COLUMNS, track.T, strict=True)),
        attitude_errors(track, recorded.attitude),
    )


def worst(errors, start_s):
    """Of roll and pitch, and of heading."""
    late = np.abs(errors[during(errors, start_s)])
    return late[:, 1:3].max(), late[:, 3].max()


def alarms(result):
    return [alarm.sensor for alarm in result.alarms]


@pytest.mark.parametrize("vehicle", ["plane", "quad"])
@pytest.mark.parametrize(("gps_hz", "delay_s"), [(1, 0.0), (5, 0.3), (10, 0.45)])
def test_it_takes_a_raw_gyro_and_any_gps_and_learns_the_delay(vehicle, gps_hz, delay_s):
    result, _, errors = run(flight(gps_hz=gps_hz, delay_s=delay_s, gyro_bias=RAW_OFFSET), vehicle)
    assert result.arms_at_s < 5
    assert alarms(result) == []
    assert max(result.errors["roll"].rms_deg, result.errors["pitch"].rms_deg) < 1
    assert worst(errors, 40)[1] < 3
    assert result.gps_delay_s == pytest.approx(delay_s, abs=0.05)


def test_the_gyro_is_calibrated_in_two_seconds_at_rest():
    recorded = flight(seconds=3.2, gyro_bias=RAW_OFFSET)
    *_, (_, firmware) = ticks(recorded.sensors, {}, "plane", (9, 9))
    bias = recorded.sensors["imu"][-1, 1:4] - firmware.state.body_rates
    assert bias == pytest.approx(RAW_OFFSET, abs=math.radians(0.1))


@pytest.mark.parametrize("has_compass", [True, False])
@pytest.mark.parametrize("seconds", [1, 7, 30])
def test_turning_a_parked_plane_is_no_bias(seconds, has_compass):
    times = [9.99, 10, 10 + seconds, 10.01 + seconds]
    recorded = flight(speed_mps=0, turn_dps=(times, [0, 35 / seconds, 35 / seconds, 0]))
    if not has_compass:
        del recorded.sensors["mag"]
    result, track, _ = run(recorded)
    assert alarms(result) == []
    if has_compass or seconds < 10:  # else nothing tells so long a turn from a bias
        turned = track["heading_deg"][-1] - track["heading_deg"][300]
        assert turned % 360 == pytest.approx(35, abs=3)


@pytest.mark.parametrize("start_s", [20, 30])
def test_it_aligns_in_the_air_even_in_a_steep_turn(start_s):
    recorded = flight(gyro_bias=RAW_OFFSET / 2)
    recorded.sensors = {k: rows[during(rows, start_s)] for k, rows in recorded.sensors.items()}
    result, _, errors = run(recorded)
    assert (result.would_arm, alarms(result)) == (False, [])
    assert worst(errors, start_s + 15)[0] < 3
    assert worst(errors, 60)[1] < 5


@pytest.mark.parametrize("vehicle", ["plane", "quad"])
def test_with_no_compass_the_heading_comes_from_the_motion(vehicle):
    recorded = flight()
    del recorded.sensors["mag"], recorded.sensors["pitot"]
    result, _, errors = run(recorded, vehicle)
    assert (result.would_arm, alarms(result)) == (True, [])
    tilt, heading = worst(errors, 13)
    assert tilt < 2
    assert heading < 5


def test_being_carried_about_with_no_heading_teaches_no_bias():
    recorded = flight(seconds=60, speed_mps=1.2)
    del recorded.sensors["mag"]
    recorded.sensors = {k: rows[during(rows, 26)] for k, rows in recorded.sensors.items()}
    for _, firmware in ticks(recorded.sensors, {}, "plane", (99, 99)):
        if not firmware.state.has_heading:
            assert abs(firmware.estimator._inertial.gyro_bias[2]) < math.radians(0.3)


def test_a_gps_that_stays_far_off_is_not_trusted_again_in_an_hour():
    state = State()
    state.is_armed = True
    inertial = Inertial(state)
    gps = Gps(state, inertial, kalman.Kalman(inertial))
    gps.start((0, 0, 0.0, 0.0, 0.0, 0.0), 0.0, False)
    for _ in range(3600):
        gps.wait(1.0)
        gps.correct((round(200 * DEGREES_A_METRE * 1e7), 0, 0.0, 0.0, 0.0, 0.0), 0.0, False, 0.0)
    assert abs(inertial.position) < 1


def test_a_compass_that_the_motor_turns_spoils_neither_roll_nor_pitch():
    recorded = flight()
    mag = recorded.sensors["mag"]
    mag[during(mag, 8), 2] += 0.06  # up to 15 degrees
    result, _, errors = run(recorded)
    assert set(alarms(result)) <= {"mag"}
    assert worst(errors, 8)[0] < 1.5


def test_gaps_in_a_hard_turn_are_ridden_through():
    recorded = flight()
    for sensor, start_s, end_s in (("gps", 30, 30.7), ("imu", 33, 33.3), ("baro", 36, 37.2)):
        rows = recorded.sensors[sensor]
        recorded.sensors[sensor] = rows[~during(rows, start_s, end_s)]
    result, _, errors = run(recorded)
    assert alarms(result) == []
    assert worst(errors, 8)[0] < 3


def test_a_glitch_is_reported_and_not_followed():
    recorded = flight()
    gps = recorded.sensors["gps"]
    wild = np.interp(gps[:, 0], [55, 56, 58, 59], [0, 40, 40, 0])
    gps[:, 4] += wild
    gps[:, 1] += np.cumsum(wild) * 0.2 * DEGREES_A_METRE
    result, _, errors = run(recorded)
    assert alarms(result) == ["gps"]
    assert 55 < result.alarms[0].t_s < 57.5
    assert result.top_speed_mps < 20
    assert worst(errors, 8)[0] < 2


def test_what_a_drifting_gps_has_spoiled_is_undone():
    sound, drifting = flight(), flight()
    gps = drifting.sensors["gps"]
    gps[:, 1] += np.maximum(gps[:, 0] - 56, 0) * 5 * DEGREES_A_METRE
    result, track, _ = run(drifting)
    assert [(alarm.sensor, alarm.over_s) for alarm in result.alarms] == [("gps", None)]
    assert abs(track["lat_deg"][-1] - run(sound)[1]["lat_deg"][-1]) < 3 * DEGREES_A_METRE


def test_on_a_plain_gps_the_barometer_holds_the_altitude_despite_its_static_error():
    recorded = flight()
    gps, baro, pitot = (recorded.sensors[name] for name in ("gps", "baro", "pitot"))
    height_m = baro[-20:, 1].mean()
    gps[:, 3] += np.interp(gps[:, 0], [10, 60], [0, 7])
    head_m = gaussian_filter1d(pitot[:, 1], 3) * 100 / (1.225 * 9.81)
    baro[:, 1] += 0.4 * np.interp(baro[:, 0], pitot[:, 0], head_m)  # 6.5 m in flight
    result, track, _ = run(recorded)
    assert alarms(result) == []
    assert track["altitude_m"][-1] - 300 == pytest.approx(height_m, abs=3)


@pytest.mark.parametrize(
    ("first_fix_m", "weather_m_an_hour", "most_m"), [(5, 0, 1.3), (-5, 0, 1.3), (0, 8, 3)]
)
def test_in_an_hour_gps_takes_out_the_weather_but_not_its_own_first_error(
    first_fix_m, weather_m_an_hour, most_m
):
    state = State()
    state.on_ground, state.is_armed = False, True
    altitude = Altitude(state, Inertial(state))
    for second in range(3600):
        altitude.use_barometer(weather_m_an_hour * second / 3600, True, 0.7, 1.0)
        altitude.use_gps(-first_fix_m - state.altitude_m, 0.0, False, 1.0)
        assert abs(state.altitude_m) < most_m


@pytest.mark.parametrize("static", [-0.4, 0.4])
def test_a_throw_shows_the_static_error_at_once(static):
    state = State()
    altitude = Altitude(state, Inertial(state))
    for speed_mps in [0.0] * 20 + [13.0] * 100:
        state.ground_speed_mps = state.true_airspeed_mps = speed_mps
        state.on_ground = not speed_mps
        altitude.use_barometer(static * speed_mps**2 / 19.6, True, 2.0, 0.1)
        assert abs(state.altitude_m) < 0.8  # of 3.4 m


@pytest.mark.parametrize(("use", "why_not"), [(0, ""), (1, ""), (2, "pitot has failed")])
def test_a_silent_sensor_has_failed_only_if_it_is_required(use, why_not):
    recorded = flight(seconds=7)
    del recorded.sensors["pitot"]
    recorded.params["USE_PITOT"] = use
    assert run(recorded)[0].why_not_arm == why_not


def test_the_covariance_follows_the_textbook_s_matrices():
    random = np.random.default_rng(0)
    root = random.normal(size=(7, 7)) + 1j * random.normal(size=(7, 7))
    expected = root @ root.conj().T
    under_test = kalman.Kalman(Inertial(State()))
    under_test._rows = np.triu(expected).tolist()
    step, seen = np.eye(7, dtype=complex), np.zeros((1, 7), complex)
    step[kalman.TILT, kalman.YAW_BIAS] = 0.3 - 0.8j
    seen[0, kalman.VELOCITY], seen[0, kalman.DELAY] = 1, 2 + 1j
    expected = step @ expected @ step.conj().T
    spread = expected @ seen.conj().T
    expected -= spread @ spread.conj().T / (seen @ spread + 0.5)
    under_test._drive(kalman.TILT, kalman.YAW_BIAS, 0.3 - 0.8j)
    under_test.observe(kalman.VELOCITY, 0j, 0.5, kalman.ALL, kalman.DELAY, 2 + 1j)
    assert np.triu(under_test._rows) == pytest.approx(np.triu(expected))


@pytest.mark.parametrize("vehicle", ["plane", "quad"])
@pytest.mark.parametrize("axis", [1, 2])
def test_at_rest_after_a_tumble_that_outran_the_gyro_it_levels_and_blames_no_gps(vehicle, axis):
    recorded = flight(seconds=30, speed_mps=0, turn_dps=([0, 1], [0, 0]))
    imu = recorded.sensors["imu"]
    imu[during(imu, 15, 15.1), axis] += 20
    result, track, errors = run(recorded, vehicle)
    assert "gps" not in alarms(result)
    assert track["speed_mps"][-1] < 1
    assert worst(errors, 22)[0] < 2
