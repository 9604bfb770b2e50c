import math

import numpy as np
import pytest

import hilpilot
from groundstation.client.files.tlog import Log
from groundstation.client.geo import offset_m
from groundstation.client.protocol.framing import decode, encode
from hil.plants.plant import Truth
from hil.scenario.fitting import SensorChoice
from hil.sensors.frames import state_payload
from hil.sensors.suite import Sensors
from tests.flights.support import flying, watch

LEVEL = Truth(47, 8, 510, 0, 0, 0, 0, 0, 0, 40, 0, 0, 40, 41, 0, 0, 0, 0, -9.8, 95000, False)


def messages(kind, seconds, truth=lambda t_s: LEVEL, seed=0, gps="corrected"):
    sensors = Sensors(False, SensorChoice(gps=gps), 500, seed)
    for time_us in range(0, seconds * 1_000_000, 20_000):
        for packet in sensors.read(truth(time_us / 1e6), 0.0, time_us, False):
            message = decode(encode(packet, 0))
            if message.get_type() == kind:
                yield message


def test_with_real_sensors_the_truth_never_reaches_the_firmware(tmp_path):
    hilpilot.fly("rejected-takeoff", out=tmp_path)
    sent = {s.type for s in Log.open(tmp_path / "flight.tlog").streams if s.system == 201}
    assert sent == {"HIL_SENSOR", "HIL_GPS", "DISTANCE_SENSOR", "NAMED_VALUE_INT"}


def test_the_gyro_has_its_noise_and_a_bias_that_depends_on_the_seed():
    rates = [[m.xgyro for m in messages("HIL_SENSOR", 4, seed=seed)] for seed in range(20)]
    assert np.degrees(np.std(rates[0])) == pytest.approx(0.014, rel=0.2)
    assert np.degrees(np.std(np.mean(rates, axis=1))) == pytest.approx(0.17, rel=0.4)


@pytest.mark.parametrize(("grade", "rms_m", "hertz"), [("rtk", 0.03, 10), ("plain", 2.1, 5)])
def test_gps_has_the_error_and_the_rate_of_its_grade(grade, rms_m, hertz):
    fixes = [list(messages("HIL_GPS", 1, seed=seed, gps=grade)) for seed in range(40)]
    errors = [offset_m(47, 8, second[-1].lat / 1e7, second[-1].lon / 1e7) for second in fixes]
    assert np.std(errors) == pytest.approx(rms_m, rel=0.25)
    assert len(fixes[0]) == hertz


def test_gps_is_a_tenth_of_a_second_late():
    fixes = list(messages("HIL_GPS", 2, lambda t_s: LEVEL._replace(north_mps=100 * t_s)))
    assert fixes[-1].vn / 100 == pytest.approx(100 * (fixes[-1].time_usec / 1e6 - 0.1), abs=0.3)


def test_the_rangefinder_sees_the_slant_range_up_to_40_m():
    banked = next(messages("DISTANCE_SENSOR", 1, lambda _: LEVEL._replace(roll=math.pi / 3)))
    high = next(messages("DISTANCE_SENSOR", 1, lambda _: LEVEL._replace(altitude_m=545)))
    assert banked.current_distance == pytest.approx(2000, abs=10)
    assert high.current_distance > high.max_distance == 4000


def test_integer_fields_saturate():
    payload = state_payload(LEVEL._replace(north_mps=-500, airspeed_mps=900), 0)
    assert payload[48:50] + payload[54:56] == b"\x01\x80\xff\xff"


@pytest.mark.parametrize(("level", "rms_mps"), [("light", 0.77), ("moderate", 1.54)])
def test_turbulence_has_its_strength_at_a_high_airfield(tmp_path, level, rms_mps):
    place = "[runway]\nelevation_m = 1500\n[start]\nheight_m = 40"
    with flying(tmp_path, place, settle_s=1, turbulence=level, sensors="ideal") as flight:
        gusts = watch(flight, 90, lambda: flight.rig.plant.fdm["atmosphere/turb-down-fps"])
        assert flight.truth.pressure_pa == pytest.approx(84150, abs=150)
    assert np.std(gusts) * 0.3048 == pytest.approx(rms_mps, rel=0.2)
