"""A flight does not depend on the ticks in which the sensors report."""

import pytest

import hilpilot
from groundstation.client.protocol.framing import mavlink
from hil.sensors import models, suite
from hil.vehicles.quad.sensors import QuadSensors
from tests.flights.support import failures
from tests.flights.test_estimation import attitude_errors, rms


def all_in_every_tick(patch, tick_us):
    grade = models.GPS_GRADES["corrected"]
    patch.setitem(models.GPS_GRADES, "corrected", grade._replace(every_us=tick_us))
    patch.setattr(suite, "_MAG_EVERY_US", tick_us)
    patch.setattr(suite, "_BARO_EVERY_US", tick_us)
    for sensors in (suite.Sensors, QuadSensors):
        patch.setattr(sensors, "range_every_us", tick_us)


def slow_and_late(patch, tick_us):
    """The rangefinder is slow, and the first fix comes after the compass's first reading."""
    patch.setattr(suite.Sensors, "range_every_us", 100_000)
    read = suite.Sensors.read

    def without_a_first_fix(self, truth, throttle, time_us, reset):
        packets = read(self, truth, throttle, time_us, reset)
        return [p for p in packets if not (reset and p.message == mavlink.MAVLINK_MSG_ID_HIL_GPS)]

    patch.setattr(suite.Sensors, "read", without_a_first_fix)


def as_usual(patch, tick_us):
    pass


@pytest.mark.parametrize(
    ("scenario", "tick_us"),
    [("circuit", 20_000), pytest.param("quad-mission", 10_000, marks=pytest.mark.long)],
)
def test_the_flight_is_as_good_whenever_the_sensors_report(scenario, tick_us, record_property):
    errors_deg = {}
    for timing in (as_usual, all_in_every_tick, slow_and_late):
        with pytest.MonkeyPatch.context() as patch:
            timing(patch, tick_us)
            with hilpilot.start(scenario, log=False) as flight:
                errors = attitude_errors(flight)
                assert failures(flight.finish()) == [], timing.__name__
        errors_deg[timing] = rms(errors)
        record_property(f"{scenario}, {timing.__name__}: roll or pitch (deg rms)", rms(errors))
    assert max(errors_deg.values()) < 1.2 * errors_deg[as_usual]
