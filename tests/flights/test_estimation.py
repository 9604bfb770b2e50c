"""The firmware's estimate, as its telemetry gives it, against the plant's truth."""

import math

import numpy as np
import pytest

import hilpilot
from groundstation.client.geo import offset_m, wrap_deg
from hil.scenario.faults import Fault
from hil.sensors.models import Magnetometer
from hil.units import FOOT_M, KNOT_MPS
from tests.flights.support import ALOFT, accepted, flying, said, watch


def attitude_errors(flight):
    """A list that fills with the errors of roll and pitch, in degrees."""
    errors = []

    def compare(message):
        if message.get_type() == "ATTITUDE":
            truth = flight.truth
            errors.append(np.degrees([message.roll - truth.roll, message.pitch - truth.pitch]))

    flight.vehicle.listeners.append(compare)
    return errors


def rms(errors):
    assert len(errors) > 100
    return float(np.sqrt(np.mean(np.square(errors), axis=0)).max())


def turn(flight, seconds):
    for _ in range(round(seconds)):
        flight.vehicle.set_heading(flight.read("heading_deg") + 90)
        flight.run(1)


@pytest.mark.seeds(1)
def test_the_horizon_is_right_over_a_circuit(seed, record_property):
    with hilpilot.start(wind=((80, 260)[seed % 2], 15), turbulence="light", seed=seed) as flight:
        errors = attitude_errors(flight)
        flight.finish()
    record_property("estimate: roll or pitch over a circuit (deg rms)", rms(errors))
    assert rms(errors) < 1.5


@pytest.mark.seeds(1)
@pytest.mark.long
def test_the_horizon_does_not_drift_in_a_five_minute_turn(tmp_path, seed, record_property):
    with flying(tmp_path, wind=(80, 15), turbulence="light", seed=seed) as flight:
        errors = attitude_errors(flight)
        turn(flight, 300)
        assert flight.read("bank_deg") == pytest.approx(30, abs=3)
    record_property("estimate: roll or pitch in a long turn (deg rms)", rms(errors))
    assert rms(errors) < 1.5
    assert rms(errors[-300:]) < 1.5


@pytest.mark.seeds(2)
def test_the_wind_is_known_after_one_turn(tmp_path, seed, record_property):
    wind = (seed * 77 % 360, 15)
    with flying(tmp_path, settle_s=2, wind=wind, turbulence="light", seed=seed) as flight:
        fdm, blown = flight.rig.plant.fdm, []
        ways = [f"atmosphere/total-wind-{way}-fps" for way in ("north", "east")]
        flight.after_step = lambda: blown.append(-complex(fdm[ways[0]], fdm[ways[1]]))
        turn(flight, 56)
        readouts = flight.vehicle.readouts
    found = readouts["WIND_SPEED"] / KNOT_MPS * np.exp(1j * math.radians(readouts["WIND_FROM"]))
    # The gusts are wind too: over the estimate's 25 s, their mean can be over 2 kt.
    weights = np.exp(np.arange(-len(blown), 0) * 0.02 / 25)
    error_kt = float(abs(found - np.average(blown, weights=weights) * FOOT_M / KNOT_MPS))
    record_property("estimate: wind after one turn (kt)", error_kt)
    assert error_kt < 2


@pytest.mark.parametrize("sensors", ["ideal", "real"])
def test_without_gps_time_goes_on_and_it_reckons_from_airspeed_and_wind(tmp_path, sensors):
    with flying(tmp_path, wind=(80, 20), sensors=sensors, fail=[Fault("gps", 75)]) as flight:
        turn(flight, 60)
        accepted(flight, flight.vehicle.set_mode("loiter"))
        heights = watch(flight, 90, "height_m")
        believed, truth = flight.vehicle.latest("GLOBAL_POSITION_INT"), flight.truth
        place = (believed.lat / 1e7, believed.lon / 1e7)
        # The wind alone would have carried it 900 m.
        assert math.hypot(*offset_m(truth.lat_deg, truth.lon_deg, *place)) < 120
        assert 390 < min(heights) <= max(heights) < 410
        assert [text for text in said(flight) if "Failsafe" in text] == ["Failsafe: gps lost"]


@pytest.mark.parametrize("sensor", ["gps", "baro", "pitot", "mag"])
def test_spikes_are_rejected(tmp_path, sensor):
    with flying(tmp_path, settle_s=30, fail=[Fault(f"{sensor}:spike", 30)]) as flight:
        errors = attitude_errors(flight)
        speeds = watch(flight, 30, "airspeed_kt")
        assert rms(errors) < 1
        assert max(speeds) - min(speeds) < 2
        assert flight.read("height_m") == pytest.approx(400, abs=2)
        assert abs(flight.read("bank_deg")) < 2


@pytest.mark.parametrize("declination_deg", [-25, 12, 140])
def test_the_heading_is_true_from_the_start_whatever_the_declination(tmp_path, declination_deg):
    with flying(tmp_path, f"[sensors]\ndeclination_deg = {declination_deg}", settle_s=1) as flight:
        assert math.degrees(flight.vehicle.latest("ATTITUDE").yaw) == pytest.approx(-10, abs=3)


@pytest.mark.parametrize(("lat_deg", "bank_deg"), [(-35, 50), (65, 30)])
def test_the_compass_does_not_upset_a_turn_where_the_field_dips(tmp_path, lat_deg, bank_deg):
    place = f"[runway]\nlat_deg = {lat_deg}\n{ALOFT}"
    with flying(tmp_path, place, set={"BANK_MAX": bank_deg}, seed=2) as flight:
        errors = attitude_errors(flight)
        turn(flight, 70)
    assert rms(errors) < 1


def test_a_poor_first_reading_of_the_field_is_soon_forgotten(tmp_path, monkeypatch):
    read, errors_gauss = Magnetometer.read, [0.2]

    def read_poorly_once(*arguments):
        x, y, z = read(*arguments)
        return x, y, z + (errors_gauss.pop() if errors_gauss else 0)

    monkeypatch.setattr(Magnetometer, "read", read_poorly_once)
    with flying(tmp_path, settle_s=10) as flight:
        turn(flight, 25)
        believed_deg = math.degrees(flight.vehicle.latest("ATTITUDE").yaw)
        assert abs(wrap_deg(believed_deg - flight.read("heading_deg"))) < 1.5
        assert [text for text in said(flight) if "Failsafe" in text] == []
