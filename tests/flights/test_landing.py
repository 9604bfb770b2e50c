import dataclasses
import math

import pytest

import hilpilot
from firmware.vehicles.plane import airframe as air
from hil.scenario.faults import Fault
from tests.flights.support import (
    ON_FINAL,
    accepted,
    failures,
    flying,
    nose_clearance_m,
    record_touchdown,
    said,
    take_off,
    until_phase,
    watch,
    write,
)

LAND = '[[timeline]]\ndo = "mode"\nname = "land"\n'
QUARTERING_KT = 15 * math.sqrt(2)
WINDS_15_KT_ACROSS = [(260, 15), (80, 15), *((way, QUARTERING_KT) for way in (35, 305, 125, 215))]


def landing(tmp_path, **options):
    return flying(tmp_path, ON_FINAL, settle_s=3, **options)


def flare_height_m(flight):
    """Of the wheels, by the truth. The phase is told up to 0.12 s after that height is passed."""
    until_phase(flight, "landing.flare")
    return flight.read("height_m") - 1.35 + flight.truth.down_mps * 0.06


def lands_gently(flight):
    flight.run_until(lambda: flight.judge.outcome)
    return flight.judge.outcome == "landed" and flight.judge.touchdown.sink_mps < 1.0


@pytest.mark.parametrize("sensors", ["ideal", "real"])
@pytest.mark.parametrize("above_home_m", [20, -20])
def test_the_flare_is_right_on_a_runway_above_or_below_home(tmp_path, above_home_m, sensors):
    with landing(tmp_path, sensors=sensors) as flight:
        vehicle, runway, mission = flight.vehicle, flight.plan.runway, flight.plan.mission
        home_m = runway.elevation_m - above_home_m
        accepted(flight, vehicle.set_home(runway.lat_deg, runway.lon_deg, home_m))
        land = dataclasses.replace(mission[-1], alt_m=above_home_m)
        accepted(flight, vehicle.upload_mission([*mission[:-1], land]))
        accepted(flight, vehicle.set_mode("land"))
        assert flare_height_m(flight) == pytest.approx(5, abs=0.3)
        assert lands_gently(flight)


@pytest.mark.parametrize("written_m", [50, 12, -15])
def test_a_land_item_at_the_wrong_height_does_not_move_the_flare(tmp_path, written_m):
    with landing(tmp_path) as flight:
        mission = flight.plan.mission
        land = dataclasses.replace(mission[-1], alt_m=written_m)
        accepted(flight, flight.vehicle.upload_mission([*mission[:-1], land]))
        accepted(flight, flight.vehicle.set_mode("land"))
        assert flare_height_m(flight) == pytest.approx(5, abs=0.3)
        assert lands_gently(flight)


@pytest.mark.parametrize(
    "faults",
    [
        [Fault("rangefinder:spike", 0)],
        [Fault("rangefinder", 20 + 1.5 * n, 0.8) for n in range(20)],
        [Fault("rangefinder:stuck", 28)],
        [Fault("rangefinder:drift", 26)],
        [Fault("baro:drift", 0)],
        [Fault("baro:drift", 0), Fault("rangefinder", 0)],
    ],
    ids=["spikes", "dropouts", "stuck", "drift", "baro drift", "baro drift and no rangefinder"],
)
def test_a_bad_height_sensor_does_not_move_the_flare(tmp_path, faults):
    with landing(tmp_path, fail=faults) as flight:
        accepted(flight, flight.vehicle.set_mode("land"))
        height_m = flare_height_m(flight)
        is_blind = "Failsafe: rangefinder lost" in said(flight) or faults[-1] == Fault(
            "rangefinder", 0
        )
        early_m = 1.2 if is_blind and "Failsafe over: rangefinder" not in said(flight) else 0
        assert height_m == pytest.approx(5 + early_m, abs=1)
        assert lands_gently(flight)


@pytest.mark.parametrize("way", [-1, 1])
@pytest.mark.parametrize("drifted_s", [0, 5, 25, 120])
def test_a_rangefinder_that_drifts_on_the_final_does_not_spoil_the_landing(drifted_s, way):
    """From 50 m, just out of its reach. By 120 s it has stopped drifting, and is only wrong."""
    with hilpilot.start("final-approach", log=False) as flight:
        read, since_s = flight.rig.sensors.sample, 9 - drifted_s

        def drifted(sensor, truth, t_s):
            reading = read(sensor, truth, t_s)
            if sensor != "rangefinder":
                return reading
            return (reading[0] + way * min(max(t_s - since_s, 0), 120),)

        flight.rig.sensors.sample = drifted
        result = flight.finish()
    assert not [text for text in said(result) if "Going around" in text]
    assert result.touchdown.sink_mps < 1.3
    assert 300 < result.touchdown.past_threshold_m < 823


@pytest.mark.seeds(1)
@pytest.mark.parametrize("wind", WINDS_15_KT_ACROSS, ids=lambda wind: f"from {wind[0]}")
def test_it_lands_straight_on_its_main_wheels_in_15_kt_across(
    tmp_path, wind, seed, record_property
):
    scenario = write(tmp_path, ON_FINAL + LAND)
    result = hilpilot.fly(
        scenario, wind=wind, turbulence="light", seed=seed * 360 + wind[0], log=False
    )
    record_touchdown(record_property, "c172p final, 15 kt across", result.touchdown)
    record_property("c172p final, 15 kt across: nose wheel (m)", nose_clearance_m(result))
    assert (result.outcome, failures(result)) == ("landed", [])
    assert nose_clearance_m(result) > 0.02


def test_with_no_wheel_switch_the_flares_power_comes_off_on_the_runway(tmp_path):
    with landing(tmp_path, without="wow", set={"FLARE_POWER": 0.35}, log=False) as flight:
        accepted(flight, flight.vehicle.set_mode("land"))
        flight.run_until("on_ground > 0")
        until_phase(flight, "landing.touchdown", 6)


def test_an_abort_at_5_m_climbs_with_level_wings_and_keeps_the_flaps(tmp_path):
    with landing(tmp_path, wind=(80, 10), set={"LAND_FLAPS": 1, "LAND_SPEED": 31}) as flight:
        accepted(flight, flight.vehicle.set_mode("land"))
        flight.run_until("height_m < 6.35")
        accepted(flight, flight.vehicle.go_around())
        while flight.rig.outputs[air.FLAPS] == 1:
            flight.step()
            assert not flight.truth.on_ground
            assert flight.read("height_m") > 14 or abs(flight.read("bank_deg")) < 4
        assert flight.read("height_m") > 14
        assert flight.truth.airspeed_mps > 33


@pytest.mark.parametrize("phase", ["landing.align", "landing.approach", "landing.flare"])
def test_a_go_around_ends_at_a_bounded_height_and_place(tmp_path, phase):
    """The mission has nothing after its land item, and no landing sequence to go back to."""
    place = ON_FINAL.replace("height_m = 90", "height_m = 90\nright_m = 100")
    with flying(tmp_path, place, settle_s=1) as flight:
        accepted(flight, flight.vehicle.upload_mission(flight.plan.mission[-2:]))
        accepted(flight, flight.vehicle.set_mode("land"))
        until_phase(flight, phase)
        accepted(flight, flight.vehicle.go_around())
        until_phase(flight, "loiter.circle")
        assert all(abs(along_m) < 2500 for along_m in watch(flight, 60, "along_m"))
        assert 55 < flight.read("height_m") < 110
        assert not flight.judge.touchdown


def test_it_goes_around_by_itself_and_lands_from_a_final_of_its_own(tmp_path):
    too_high = ON_FINAL.replace("height_m = 90", "height_m = 400")
    with flying(tmp_path, too_high, settle_s=1) as flight:
        mission = flight.plan.mission
        low_gate = dataclasses.replace(mission[-2], alt_m=400)
        accepted(flight, flight.vehicle.upload_mission([low_gate, mission[-1]]))
        accepted(flight, flight.vehicle.command(224, 1))  # DO_SET_MISSION_CURRENT
        accepted(flight, flight.vehicle.set_mode("mission"))
        assert lands_gently(flight)
        assert "Going around: too high" in said(flight)


def test_changing_mode_in_the_flare_climbs_away_before_it_turns(tmp_path):
    with landing(tmp_path) as flight:
        accepted(flight, flight.vehicle.set_mode("land"))
        until_phase(flight, "landing.flare")
        accepted(flight, flight.vehicle.set_mode("loiter"))
        flight.run_until(lambda: abs(flight.read("bank_deg")) > 10)
        assert flight.read("height_m") > 50
        assert min(watch(flight, 30, "height_m")) > 50


def test_a_second_flight_in_one_power_cycle_goes_like_the_first():
    """No flaps, trim or integrator is left from a landing to a takeoff, or the other way."""
    with hilpilot.start(scripted=False, sensors="ideal", set={"LAND_FLAPS": 0.3}) as flight:
        flights = []
        for _ in range(2):
            take_off(flight)
            until_phase(flight, "takeoff.rotate")
            assert flight.rig.outputs[air.FLAPS] == 0
            height_m = flare_height_m(flight)
            flight.run_until("on_ground > 0")
            sink_mps = flight.rig.plant.contact.truth.down_mps
            rudder = max(map(abs, watch(flight, 8, lambda: flight.rig.outputs[air.RUDDER])))
            flights.append((height_m, sink_mps, rudder))
            flight.run_until(lambda: not flight.vehicle.armed)
        assert flights[1][0] == pytest.approx(flights[0][0], abs=0.15)  # one step of the approach
        assert flights[1][1:] == pytest.approx(flights[0][1:], abs=0.05)


def test_armed_on_its_final_it_releases_the_parking_brake_before_it_touches():
    with hilpilot.start("short-final", log=False) as flight:
        until_phase(flight, "landing.flare")
        assert flight.rig.outputs[air.WHEEL_BRAKE] == 0


def test_no_integrator_from_the_takeoff_moves_the_rudder_on_landing():
    """The takeoff is in a crosswind, which needs rudder, and the landing in calm air."""
    with hilpilot.start(scripted=False, wind=(260, 15), sensors="ideal") as flight:
        take_off(flight)
        until_phase(flight, "takeoff.rotate")
        assert abs(flight.vehicle.loop("STEER").i) > 0.1
        flight.world.weather = flight.plan.weather.model_copy(update={"wind_kt": 0})
        until_phase(flight, "landing.touchdown")
        assert max(map(abs, watch(flight, 5, lambda: flight.rig.outputs[air.RUDDER]))) < 0.1


def test_a_bounce_is_flown_down_again(tmp_path):
    """The nose is snatched up at the first contact, so that the aircraft balloons."""
    with_speed_to_spare = {"FLARE_PITCH_MIN": -10}
    with landing(tmp_path, sensors="ideal", set=with_speed_to_spare) as flight:
        accepted(flight, flight.vehicle.set_mode("land"))
        flight.run_until("on_ground > 0")
        while flight.read("pitch_deg") < 6:
            flight.rig.outputs = [0, 0.8, *flight.rig.outputs[2:]]
            flight.step()
        flight.run_until("height_m > 2.2", timeout_s=5)
        flight.run(0.3)
        assert flight.vehicle.readouts["TGT_CLIMB"] == pytest.approx(-0.4)
        flight.run_until(lambda: flight.judge.outcome)
        assert flight.judge.outcome == "landed"
