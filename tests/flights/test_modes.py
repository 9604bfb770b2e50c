import math

import pytest

import hilpilot
from firmware.link import wire
from firmware.vehicles.plane import airframe as air
from groundstation.client.geo import offset_m, wrap_deg
from hil.scenario.faults import Fault
from tests.flights.support import (
    ALOFT,
    ON_FINAL,
    accepted,
    flying,
    said,
    take_off,
    until_phase,
    watch,
)

# With slower outer loops, a smooth roll into a turn moves the ailerons in larger steps.
EVERY_TICK = {"RATE_OUTER": 50}
SERVO_TRAVEL = 0.08  # in a tick. A kick is a jump that the servos could not follow.


def largest_jump(flight, seconds):
    """Of a surface or the throttle, from one tick to the next."""
    outputs = [flight.rig.outputs[:4], *watch(flight, seconds, lambda: flight.rig.outputs[:4])]
    pairs = zip(outputs, outputs[1:], strict=False)  # noqa: RUF007
    return max(abs(b - a) for before, after in pairs for a, b in zip(before, after, strict=True))


def distance_m(flight, lat_deg, lon_deg):
    return math.hypot(*offset_m(lat_deg, lon_deg, flight.truth.lat_deg, flight.truth.lon_deg))


@pytest.mark.parametrize("sensors", ["ideal", "real"])
@pytest.mark.parametrize(("start", "end"), [(340, 20), (20, 340), (160, 200), (200, 160)])
def test_a_turn_through_north_or_south_goes_the_short_way(tmp_path, start, end, sensors):
    with flying(tmp_path, ALOFT + f"heading_deg = {start}", sensors=sensors) as flight:
        accepted(flight, flight.vehicle.set_heading(end))
        flight.run(2)
        assert flight.read("bank_deg") * wrap_deg(end - start) > 0
        for _ in range(15):
            assert largest_jump(flight, 1) < 0.25
            believed = math.degrees(flight.vehicle.latest("ATTITUDE").yaw)
            assert abs(wrap_deg(believed - flight.read("heading_deg"))) < 4
        assert abs(wrap_deg(flight.read("heading_deg") - end)) < 4


@pytest.mark.parametrize("gain", ["PITCH_P", "PITCH_I", "CLIMB_P", "ALT_P", "SPEED_P", "HEADING_P"])
def test_doubling_a_gain_in_a_manoeuvre_does_not_kick(tmp_path, gain):
    with flying(tmp_path, sensors="ideal", set=EVERY_TICK) as flight:
        vehicle = flight.vehicle
        for request in (vehicle.set_heading(358), vehicle.set_height(410), vehicle.set_speed(48)):
            accepted(flight, request)
        flight.run(2)
        request = vehicle.set_param(gain, vehicle.params[gain] * 2)
        assert largest_jump(flight, 0.04) < SERVO_TRAVEL / 3
        assert (request.done, request.error) == (True, "")


@pytest.mark.parametrize("mode", ["manual", "stabilised", "mission", "return", "loiter", "guided"])
def test_changing_mode_in_a_climbing_turn_does_not_kick(tmp_path, mode):
    with flying(tmp_path, sensors="ideal", set=EVERY_TICK) as flight:
        accepted(flight, flight.vehicle.set_heading(120))
        accepted(flight, flight.vehicle.set_height(500))
        flight.run(6)
        flight.vehicle.set_mode(mode)
        assert largest_jump(flight, 0.3) < SERVO_TRAVEL
        assert flight.vehicle.mode_name == mode


@pytest.mark.parametrize(
    ("pitch_mode", "target", "signal", "expected", "tolerance"),
    [
        (wire.HOLD_PITCH, 4, "pitch_deg", 4, 0.3),
        (wire.HOLD_CLIMB_RATE, -2, "climb_mps", -2, 0.1),
        (wire.HOLD_FLIGHT_PATH, 2, "climb_mps", 48.6 * math.tan(math.radians(2)), 0.1),
        (wire.HOLD_ALTITUDE, 584 + 430, "height_m", 430, 0.5),
    ],
)
def test_each_pitch_mode_holds_its_target(
    tmp_path, pitch_mode, target, signal, expected, tolerance
):
    with flying(tmp_path, sensors="ideal") as flight:
        accepted(flight, flight.vehicle.set_pitch_mode(pitch_mode, target))
        flight.run(30)
        assert flight.read(signal) == pytest.approx(expected, abs=tolerance)


def test_the_turn_waits_while_the_pitch_error_is_large(tmp_path):
    with flying(tmp_path, sensors="ideal", set={"RATE_PITCH": 2, "TURN_PITCH_ERR": 4}) as flight:
        flight.vehicle.set_pitch_mode(wire.HOLD_PITCH, -10)
        flight.vehicle.set_heading(80)
        assert max(watch(flight, 3, "bank_deg")) < 2
        flight.run(6)
        assert flight.read("bank_deg") > 20


def test_altitude_hold_after_a_return_holds_the_present_height(tmp_path):
    with flying(tmp_path) as flight:
        accepted(flight, flight.vehicle.set_mode("return"))
        flight.run_until("height_m < 300")
        accepted(flight, flight.vehicle.set_mode("navigate"))
        flight.run(30)
        assert flight.read("height_m") == pytest.approx(300, abs=2)


def test_return_and_guided_circle_their_places_in_wind(tmp_path):
    with flying(tmp_path, wind=(80, 15)) as flight:
        runway = flight.plan.runway
        there = runway.place(-3000, 1000)
        for order, centre, height_m in (
            (lambda: flight.vehicle.fly_to(*there, 300), there, 300),
            (lambda: flight.vehicle.set_mode("return"), (runway.lat_deg, runway.lon_deg), 150),
        ):
            accepted(flight, order())
            until_phase(flight, "loiter.circle")
            flight.run(30)
            radii = watch(flight, 60, lambda centre=centre: distance_m(flight, *centre))
            assert 570 < min(radii) <= max(radii) < 630
            assert flight.read("height_m") == pytest.approx(height_m, abs=3)


def test_stabilised_sticks_set_the_bank_and_centre_when_they_stop(tmp_path):
    with flying(tmp_path) as flight:
        accepted(flight, flight.vehicle.set_mode("stabilised"))
        for _ in range(12):
            flight.vehicle.move_sticks(roll=-0.5, pitch=0.2, yaw=0, throttle=0.8)
            flight.run(0.5)
        assert flight.read("bank_deg") == pytest.approx(-15, abs=2)
        assert flight.read("pitch_deg") == pytest.approx(3, abs=1.5)
        flight.run(8)
        assert abs(flight.read("bank_deg")) < 2
        assert flight.rig.outputs[air.THROTTLE] == pytest.approx(0.8)
        assert "Sticks lost: centred, throttle held" in said(flight)


def test_stabilisation_stays_on_while_gliding_at_idle(tmp_path):
    with flying(tmp_path, turbulence="moderate") as flight:
        accepted(flight, flight.vehicle.set_mode("stabilised"))
        banks = []
        for _ in range(30):
            flight.vehicle.move_sticks(roll=0.5, pitch=-0.2, yaw=0, throttle=0)
            banks += watch(flight, 1, "bank_deg")
        assert flight.rig.outputs[air.THROTTLE] == 0
        assert 10 < min(banks[200:]) <= max(banks[200:]) < 20


def test_no_integrator_winds_up_on_the_ground():
    with hilpilot.start(scripted=False) as flight:
        take_off(flight, "stabilised")
        for _ in range(30):
            flight.vehicle.move_sticks(0.3, 0.3, 0, 0, wire.BUTTON_BRAKES)
            flight.run(1)
        assert abs(flight.vehicle.loop("ROLL").i) + abs(flight.vehicle.loop("PITCH").i) < 1e-4


def reach(flight, phase):
    vehicle = flight.vehicle
    if phase.startswith(("takeoff", "route")):
        take_off(flight)
    if phase == "takeoff.reject":
        flight.run(8)
        vehicle.reject_takeoff()
    elif phase.startswith("landing"):
        vehicle.set_mode("land")
    elif phase.startswith("loiter"):
        vehicle.set_mode("loiter" if phase == "loiter.circle" else "return")
    elif phase.startswith("glide"):
        flight.rig.set_fault("engine", "silent")
    if phase == "landing.go_around":
        flight.run_until("height_m < 50")  # from any higher, it has no climb to fly
        vehicle.go_around()
    until_phase(flight, phase)


PHASES = """takeoff.roll takeoff.rotate takeoff.climb takeoff.reject route.leg navigate
loiter.transit loiter.circle landing.align landing.approach landing.flare landing.touchdown
landing.go_around glide.circle glide.final"""


@pytest.mark.parametrize("phase", PHASES.split())
def test_the_pilot_can_take_over_in_every_phase(tmp_path, phase):
    place = "format = 1" if phase.startswith(("takeoff", "route")) else ON_FINAL
    place = place.replace("height_m = 90", "right_m = 80\nheight_m = 90")
    if phase == "glide.circle":
        place = place.replace("height_m = 90", "height_m = 900")
    with flying(tmp_path, place, settle_s=0, sensors="ideal") as flight:
        untested = {known.name for known in flight.vehicle.description.phases} - set(PHASES.split())
        untested = {name for name in untested if not name.startswith(("taxi.", "intercept."))}
        own_tests = {"idle", "takeoff.idle", "manual", "stabilised", "recover"}
        own_tests |= {"takeoff.hand", "takeoff.thrown"}
        assert untested == own_tests
        reach(flight, phase)
        flight.vehicle.move_sticks(roll=0.1, pitch=-0.05, yaw=0.2, throttle=0.4)
        accepted(flight, flight.vehicle.set_mode("manual"))
        flight.run(0.6)
        assert flight.rig.outputs[:4] == pytest.approx([0.1, -0.05, 0.2, 0.4])


def test_a_takeoff_ends_in_navigate_on_the_runway_heading():
    with hilpilot.start(scripted=False) as flight:
        accepted(flight, flight.vehicle.set_mode("takeoff"))
        assert flight.vehicle.phase == "takeoff.idle"
        take_off(flight, "takeoff")
        flight.run_until("airspeed_kt > 54")
        assert "past the decision speed" in flight.wait(flight.vehicle.reject_takeoff()).error
        until_phase(flight, "navigate")
        flight.run(20)
        assert flight.read("height_m") == pytest.approx(60, abs=3)
        assert flight.read("heading_deg") == pytest.approx(350, abs=3)


def test_a_takeoff_is_rejected_when_the_engine_stops():
    result = hilpilot.fly(fail=[Fault("engine", 10)])
    assert result.outcome == "rejected"
    assert "Takeoff rejected: not accelerating" in said(result)


def test_arming_is_refused_with_its_reason():
    with hilpilot.start(scripted=False, fail=[Fault("baro", 3, 3)]) as flight:
        vehicle = flight.vehicle
        assert flight.wait(vehicle.arm()).error == "Not armed: the estimator is settling"
        flight.run(5)
        assert flight.wait(vehicle.arm()).error == "Not armed: baro has failed"
        flight.run(8)
        vehicle.move_sticks(0, 0, 0, throttle=0.5)
        assert flight.wait(vehicle.arm()).error == "Not armed: the throttle is up"
        assert flight.rig.outputs[air.THROTTLE] == 0
        vehicle.move_sticks(0, 0, 0, throttle=0)
        accepted(flight, vehicle.set_mode("loiter"))
        assert "needs the aircraft in the air" in flight.wait(vehicle.arm()).error
        assert not vehicle.armed


def test_it_does_not_disarm_in_the_air_unless_forced(tmp_path):
    with flying(tmp_path, settle_s=1) as flight:
        assert flight.wait(flight.vehicle.disarm()).error == "Not disarmed: in the air"
        accepted(flight, flight.vehicle.disarm(force=True))
        assert flight.rig.outputs[air.THROTTLE] == 0
