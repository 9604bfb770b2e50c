"""Planes that are thrown, and land on their bellies. The limits are written out here."""

import math
import random

import pytest

import hilpilot
from groundstation.errors import InputError
from tests.flights.support import accepted, failures, said, until_phase, write

CHEAP = {"gps": "plain", "without": ["rangefinder", "pitot", "mag", "wow"], "log": False}
AIRCRAFT = ("wing", "glider", "x8")
LIMITS = {
    "touchdown sink (m/s)": 1.5,
    "touchdown off the centreline (m)": 10,
    "throttle at contact": 0,
    "at rest from the mark (m)": 50,
}
HELD = '[[timeline]]\ndo = "mode"\nname = "mission"\n[[timeline]]\ndo = "arm"\n'
ON_FINAL = """
mission = "circuit"
start = {along_m = -200, height_m = 19, airspeed_kt = 30}
params = {CAPT_DIST_MIN = 50, CAPT_HEIGHT_MIN = 2}
timeline = [{do = "mode", name = "land"}]
"""
NO_LAND_ITEM = """
outcome = "landed"
waypoints = [{along_m = 150, right_m = -60, height_m = 25}]
"""


def weather(seed):
    draw = random.Random(seed)
    wind = (round(draw.uniform(0, 360)), round(draw.uniform(0, 10), 1))
    return {"wind": wind, "turbulence": "light", "shear": True, "gusts": 5, "seed": seed}


def assert_landed_well(result):
    assert (result.outcome, failures(result)) == ("landed", [])
    figures = {check.name: check.value for check in result.checks}
    for name, most in (LIMITS | {"at rest from the mark (m)": 100}).items():
        assert figures[name] <= most, name


def armed_in_the_hand(flight):
    flight.world.ground.console.knobs["SIM_HAND"].write(1)
    flight.do("mode", "mission")
    flight.do("arm")
    until_phase(flight, "takeoff.hand", 2)
    return flight.rig.plant.hand


def throttles(flight, seconds):
    """Without the judge, for whom a drop ends the flight."""
    for _ in range(round(seconds * 50)):
        flight.fleet[0].command(flight.t_s)
        flight.loop.tick()
        yield flight.rig.outputs[3]


@pytest.mark.parametrize("aircraft", AIRCRAFT)
def test_it_flies_from_the_throw_to_rest_and_disarms(aircraft):
    with hilpilot.start(aircraft=aircraft, **CHEAP, **weather(3)) as flight:
        flight.run_until(lambda: flight.outcome)
        assert_landed_well(flight.result())
        flight.run(3)
        assert not flight.vehicle.armed
        assert not any(text.startswith(("Failsafe", "Going around")) for text in said(flight))


@pytest.mark.seeds(0, times=0.5)
@pytest.mark.parametrize("aircraft", AIRCRAFT)
def test_it_lands_in_turbulence_and_gusts(aircraft, seed, record_property):
    """Some seeds land too hard: docs/performance.md has the shares."""
    result = hilpilot.fly(aircraft=aircraft, **CHEAP, **weather(seed))
    record_property(f"{aircraft}: landed", result.outcome == "landed")
    for check in result.checks:
        if check.name in LIMITS and check.value is not None:
            most = LIMITS[check.name]
            record_property(f"{aircraft}: {check.name}", check.value)
            record_property(f"{aircraft}: {check.name} at most {most}", check.value <= most)
    assert_landed_well(result)


@pytest.mark.seeds(3, times=0.1)
def test_no_jolt_walk_or_drop_starts_the_motor(seed):
    """Ten for each seed."""
    with hilpilot.start(aircraft=AIRCRAFT[seed % 3], scripted=False, **CHEAP, **weather(seed)) as f:
        hand = armed_in_the_hand(f)
        for motion in ("jolt", *("jolt", "walk", "drop") * 3):
            f.do(motion)
            most = max(throttles(f, 0.1))
            while hand.holds and not hand.is_still:
                most = max(most, *throttles(f, 0.5))
            if not hand.holds:
                most = max(most, *throttles(f, 3))
                while not (f.truth.on_ground and f.read("speed_mps") < 0.5):  # a gust may fly it
                    assert f.t_s < 200
                    most = max(most, *throttles(f, 0.5))
                assert f.read("height_m") < 1
                f.do("pick_up")
                most = max(most, *throttles(f, 3.5))
            assert (most, f.vehicle.phase, hand.is_still) == (0, "takeoff.hand", True), motion


def test_blown_away_tail_first_it_keeps_its_heading():
    test_no_jolt_walk_or_drop_starts_the_motor(16)


@pytest.mark.seeds(3)
def test_a_throw_starts_the_motor_clear_of_the_hand_and_it_climbs_away(seed):
    with hilpilot.start(aircraft=AIRCRAFT[seed % 3], scripted=False, **CHEAP, **weather(seed)) as f:
        hand = armed_in_the_hand(f)
        for motion in ("walk", "jolt")[: seed // 3 % 3]:
            f.do(motion)
        f.do("throw")
        f.run_until(lambda: not hand.holds, 20)
        assert 7.7 < f.read("speed_mps") < 11.3  # up to a tick after the release
        f.run_until(lambda: f.rig.outputs[3], 0.7)
        assert f.judge.checks(None)[0].value >= 1.5
        f.run_until("height_m > 12", 15)
        assert not any(text.startswith("Failsafe") for text in said(f))


def test_a_throw_that_overturns_a_false_heading_is_flown_away_from():
    """A noisy GPS has shown it a heading that is out by 170 degrees, while it stood still."""
    test_a_throw_starts_the_motor_clear_of_the_hand_and_it_climbs_away(271)


def test_a_slow_throw_into_a_lull_gets_its_power_in_time():
    with hilpilot.start(aircraft="x8", **CHEAP, **weather(7)) as flight:
        flight.run_until(lambda: not flight.rig.plant.hand.holds, 20)
        assert min(flight.record("height_m", 2.5)) > 0.3
        assert 1.5 <= flight.judge.checks(None)[0].value < 2


def test_a_failure_in_the_run_up_is_flown_away_from_and_one_that_lasts_in_the_hand_disarms():
    with hilpilot.start(aircraft="wing", fail=["baro@2.8"], log=False) as flight:
        flight.run_until(lambda: "Failsafe: baro lost" in said(flight), 6)
        assert flight.rig.plant.hand.holds
        flight.run_until("height_m > 8", 10)
    with hilpilot.start(aircraft="wing", fail=["baro@4"], scripted=False, log=False) as flight:
        armed_in_the_hand(flight)
        flight.run_until(lambda: not flight.vehicle.armed, 10)
        assert "Takeoff rejected: failsafe" in said(flight)


def test_a_failed_throw_stops_the_motor():
    with hilpilot.start(aircraft="x8", scripted=False, **CHEAP) as flight:
        armed_in_the_hand(flight)
        flight.do("fumble")
        assert max(throttles(flight, 4)) == 1
        assert (flight.rig.outputs[3], flight.vehicle.armed) == (0, False)
        assert "Launch failed: it hit something" in said(flight)


@pytest.mark.parametrize("aircraft", ["wing", "x8"])
def test_a_crash_in_flight_stops_the_motor_within_a_second(aircraft):
    with hilpilot.start(aircraft=aircraft, scripted=False, **CHEAP) as flight:
        armed_in_the_hand(flight)
        flight.do("throw")
        until_phase(flight, "route.leg", 20)
        flight.rig.plant.hand.take_hold()  # as a tree would catch it
        assert max(throttles(flight, 1.0)) > 0.3
        assert (flight.rig.outputs[3], flight.vehicle.armed) == (0, False)
        assert "Failsafe: crashed" in said(flight)


@pytest.mark.seeds(3)
def test_flown_gently_into_the_ground_it_stops_its_motor_and_disarms(seed, record_property):
    record_property("power after contact (s)", powered_s := fly_into_the_ground(seed))
    assert powered_s < 2


def test_a_skim_too_light_to_feel_shows_in_the_swing_that_follows():
    assert fly_into_the_ground(38) < 6


def fly_into_the_ground(seed):
    """As into a rising field. Gives how long the motor ran on."""
    draw = random.Random(seed)
    with hilpilot.start(aircraft=AIRCRAFT[seed % 3], **CHEAP, **weather(seed)) as flight:
        flight.run(draw.uniform(15, 40))
        flight.do("mode", "navigate")
        flight.do("climb_mps", -draw.uniform(0.3, 1.5))
        flight.run_until(lambda: flight.truth.on_ground, 200)
        assert not any(text.startswith("Motor paused") for text in said(flight)[:-1])
        powered = [tick for tick, throttle in enumerate(throttles(flight, 16)) if throttle]
        assert not flight.vehicle.armed and "Failsafe: crashed" in said(flight)
    return max(powered, default=0) / 50


def test_a_push_on_the_nose_in_flight_only_pauses_the_motor():
    with hilpilot.start(aircraft="wing", **CHEAP) as flight:
        until_phase(flight, "route.leg", 30)
        hand, truth = flight.rig.plant.hand, flight.truth
        hand.take_hold()  # as a twig would brush it
        hand._velocity = (truth.north_mps, truth.east_mps, truth.down_mps)
        hand._motion = iter([tuple(-0.6 * part for part in hand._velocity)] * 40)
        flight.run(0.24)
        hand.holds = False
        hand.push()
        assert max(throttles(flight, 2.5)) == 0
        assert max(throttles(flight, 2)) > 0.3
        assert flight.finish().outcome == "landed"


def test_lying_still_with_no_blow_felt_stops_the_motor():
    with hilpilot.start(aircraft="wing", scripted=False, **CHEAP) as flight:
        hand = armed_in_the_hand(flight)
        flight.do("throw")
        until_phase(flight, "route.leg", 20)
        truth = flight.truth
        hand.take_hold()  # as a net would catch it, in a second
        hand._velocity = (truth.north_mps, truth.east_mps, truth.down_mps)
        hand._motion = iter([tuple(-part for part in hand._velocity)] * 200)
        assert max(throttles(flight, 4.5)) > 0.5
        assert (flight.rig.outputs[3], flight.vehicle.armed) == (0, False)
        assert "Failsafe: crashed" in said(flight)


def test_a_dive_into_the_ground_is_reported_at_the_speed_that_it_had():
    with hilpilot.start(aircraft="glider", scripted=False, **CHEAP) as flight:
        armed_in_the_hand(flight)
        flight.do("throw")
        flight.run_until("height_m > 15", 20)
        flight.do("sticks", pitch=-0.4, throttle=0.5)
        flight.do("mode", "manual")
        while not flight.has_crashed:
            sink_mps = flight.truth.down_mps
            flight.step()
        assert flight.result().touchdown.sink_mps == pytest.approx(sink_mps, abs=0.5)
        assert abs(flight.truth.down_mps) < sink_mps + 0.5


def test_started_in_the_air_with_the_wind_behind_it_keeps_its_airspeed(tmp_path):
    scenario = write(tmp_path, "[start]\nheight_m = 100\n" + HELD.replace("mission", "navigate"))
    with hilpilot.start(scenario, aircraft="wing", wind=(170, 8), shear=True, **CHEAP) as flight:
        assert min(flight.record("airspeed_kt", 12)) > 24


def test_a_poor_fix_at_the_throw_does_not_spoil_the_heading():
    with hilpilot.start(aircraft="wing", **CHEAP, **weather(40)) as flight:
        flight.run(8)
        believed = flight.vehicle.latest("ATTITUDE").yaw
        assert abs(math.remainder(believed - flight.truth.heading, math.tau)) < 0.2


def test_with_no_pitot_a_high_nose_shows_a_rising_tailwind(tmp_path):
    scenario = write(tmp_path, "[start]\nheight_m = 100\n" + HELD.replace("mission", "navigate"))
    with hilpilot.start(scenario, aircraft="wing", **CHEAP) as flight:
        flight.run(1)
        flight.do("weather", wind_from_deg=170, wind_kt=16)
        assert min(flight.record("height_m", 45)) > 95
        assert flight.read("airspeed_kt") > 19  # it stalls at 15


def test_with_no_pitot_it_knows_that_the_wind_dies_away_near_the_ground():
    with hilpilot.start(aircraft="wing", wind=(350, 10), shear=True, **CHEAP) as flight:
        until_phase(flight, "landing.flare", 200)
        flight.run_until("height_m < 1.5")
        believed_mps = flight.vehicle.latest("VFR_HUD").airspeed
        assert believed_mps == pytest.approx(flight.truth.airspeed_mps, abs=1.5)


@pytest.mark.parametrize("phase", ["takeoff.hand", "takeoff.thrown"])
def test_the_pilot_can_take_over_in_a_launch(phase):
    with hilpilot.start(aircraft="wing", scripted=False, **CHEAP) as flight:
        armed_in_the_hand(flight)
        if phase == "takeoff.thrown":
            flight.do("throw")
        until_phase(flight, phase, 10)
        flight.vehicle.move_sticks(roll=0.1, pitch=0.2, yaw=0.0, throttle=0.4)
        accepted(flight, flight.vehicle.set_mode("manual"))
        flight.run(0.6)
        assert flight.rig.outputs[:4] == pytest.approx([0.1, 0.3, 0.0, 0.4])


def test_armed_in_manual_and_then_thrown_its_climb_is_no_upset():
    with hilpilot.start(aircraft="wing", scripted=False, **CHEAP) as flight:
        flight.world.ground.console.knobs["SIM_HAND"].write(1)
        flight.do("arm")
        flight.run_until(lambda: flight.vehicle.phase == "manual", 5)
        flight.do("mode", "mission")
        until_phase(flight, "takeoff.hand", 2)
        flight.do("throw")
        flight.run_until("height_m > 10", 20)
        assert [text for text in said(flight) if "Recover" in text] == []


@pytest.mark.parametrize("setting", [{"MIXER": 0}, {"SERVO2_REVERSE": 1}])
def test_a_wrong_mix_crashes_in_the_simulator(setting):
    with hilpilot.start(aircraft="wing", set=setting, **CHEAP) as flight:
        flight.run(25)
        assert flight.outcome in ("crashed", "rejected")


def on_final(tmp_path, aircraft, **params):
    return hilpilot.start(
        write(tmp_path, ON_FINAL), aircraft=aircraft, sensors="ideal", set=params, log=False
    )


@pytest.mark.parametrize("aim_m", [15, 60])
def test_the_last_glide_makes_for_the_mark(tmp_path, aim_m):
    with on_final(tmp_path, "glider", LAND_AIM=aim_m) as flight:
        until_phase(flight, "landing.touchdown", 30)
        flight.run_until("speed_mps < 1", 10)
        assert flight.read("along_m") == pytest.approx(100, abs=15)


def test_with_its_motor_stopped_far_too_high_it_does_not_stall(tmp_path):
    with on_final(tmp_path, "glider", FLARE_HEIGHT=14, LAND_AIM=200) as flight:
        flight.run_until("height_m < 2.5", 40)
        assert flight.truth.airspeed_mps > 9  # it stalls at 6.6
        assert flight.finish().touchdown.sink_mps < 1.5


def test_the_motor_stops_where_the_ground_is_higher_than_it_seemed(tmp_path):
    options = {"aircraft": "wing", "fail": ["baro:drift@0.5"], "seed": 2, **CHEAP}
    with hilpilot.start(write(tmp_path, ON_FINAL), **options) as flight:
        flight.run_until(lambda: flight.truth.on_ground, 30)
        assert flight.rig.outputs[3] > 0.1
        flight.run(0.3)
        assert max(throttles(flight, 8)) == 0
        assert not flight.vehicle.armed


def test_a_drifting_barometer_is_found_out_before_it_leads_into_the_ground():
    options = {"turbulence": "light", "wind": (327, 6.9), "fail": ["baro:drift@8.86+60"], **CHEAP}
    with hilpilot.start(aircraft="wing", seed=841, **options) as flight:
        flight.run(12)
        assert min(flight.record("height_m", 40)) > 3
        assert "Failsafe: baro lost" in said(flight)


def test_it_goes_around_if_the_last_glide_turns_out_to_be_high_up():
    with hilpilot.start(aircraft="wing", fail=["baro:drift@80.8+60"], **CHEAP, **weather(21)) as f:
        until_phase(f, "landing.flare", 200)
        assert f.read("height_m") > 12
        assert f.finish().outcome == "landed"
        assert "Going around: ballooned" in said(f)


def test_it_may_swing_onto_the_centreline_far_out():
    with hilpilot.start(aircraft="x8", **CHEAP, **weather(3155)) as flight:
        until_phase(flight, "landing.approach", 120)
        flight.run(6)
        assert flight.vehicle.phase == "landing.approach"


def test_a_slide_that_ends_slowly_is_no_crash(tmp_path):
    with on_final(tmp_path, "wing") as flight:
        until_phase(flight, "landing.touchdown", 30)
        flight.run_until("speed_mps < 2", 10)
        flight.rig.plant.hand.take_hold()  # as a wind would push it on
        flight.rig.plant.hand._velocity = (1.5, 0.0, 0.0)
        flight.run(3)
        assert not flight.vehicle.armed and "Failsafe: crashed" not in said(flight)


def test_with_no_land_item_it_lands_at_home_into_the_wind(tmp_path):
    scenario = write(tmp_path, NO_LAND_ITEM + HELD)
    with hilpilot.start(scenario, aircraft="wing", wind=(100, 8), **CHEAP) as flight:
        until_phase(flight, "landing.flare", 200)
        assert flight.read("course_deg") == pytest.approx(100, abs=25)
        result = flight.finish()
        assert (result.outcome, failures(result)) == ("landed", [])
        assert math.hypot(flight.read("along_m") - 10, flight.read("right_m")) < 50


def test_a_low_battery_brings_it_home_against_the_wind_in_time_to_land(tmp_path):
    far = NO_LAND_ITEM.replace("150", "9000").replace("outcome", "# outcome")
    options = {"aircraft": "wing", "wind": (170, 8), "plant": {"charge": 0.3}, **CHEAP}
    with hilpilot.start(write(tmp_path, far + HELD), **options) as flight:
        flight.run(5)
        rested_volts = flight.read("battery_volts")
        until_phase(flight, "takeoff.climb")
        assert flight.read("battery_volts") < rested_volts - 0.3
        flight.run_until(lambda: "Failsafe: battery low" in said(flight), 200)
        assert flight.read("along_m") > 300
        reported = flight.vehicle.latest("SYS_STATUS").battery_remaining
        assert reported == pytest.approx(flight.read("battery_charge") * 100, abs=1)
        flight.run_until(lambda: flight.judge.outcome)
        assert flight.judge.outcome == "landed" and abs(flight.read("along_m")) < 100
        assert 0.17 < flight.read("battery_charge") < 0.26


def test_it_will_not_arm_on_a_low_battery():
    with hilpilot.start(aircraft="wing", plant={"charge": 0.15}, **CHEAP) as flight:
        assert "battery is low" in flight.finish().detail


@pytest.mark.seeds(1, times=0.05)
@pytest.mark.parametrize("key", ["tail_wheel = true", "ailerons = false"])
def test_a_tail_wheel_or_a_lack_of_ailerons_takes_off_and_lands(tmp_path, key, seed):
    build, launch = tmp_path / "mine.toml", "wheels" if "wheel" in key else "hand"
    build.write_text(
        '[build]\nlayout = "conventional"\nspan_m = 1.6\nwing_area_m2 = 0.38\nmass_kg = 1.7\n'
        f'motor_w = 350\nbattery_wh = 40\nlaunch = "{launch}"\n{key}\n'
    )
    result = hilpilot.fly(aircraft=build, wind=(300, 5), shear=True, seed=seed, log=False)
    assert (result.outcome, failures(result)) == ("landed", [])


def test_a_plane_on_wheels_cannot_be_thrown(tmp_path):
    with pytest.raises(InputError, match="c172p is not launched by hand"):
        hilpilot.fly(write(tmp_path, '[[timeline]]\ndo = "throw"\n'))
