"""A pilot with a transmitter: arming, who has the say, and the loss of the signal."""

import math
import random

import pytest

from firmware.link import wire
from hil.chips.receivers import AUTOMATIC, MANUAL, STABILISED
from tests.flights.support import accepted, said, watch
from tests.flights.wired import (
    AILERON,
    ALOFT,
    THROTTLE,
    cycle_arm_switch,
    motor_runs,
    on_python,
    seconds_until,
    servos,
    wired,
)
from tests.groundstation.person import Person
from tests.hil.chips.workbench import wiring_file


def mode_after(flight, seconds):
    flight.run(seconds)
    return flight.vehicle.mode_name


def test_the_motor_needs_a_closed_throttle_and_a_cycle_of_the_switch(tmp_path):
    with wired(tmp_path) as flight:
        transmitter = flight.rig.transmitter
        transmitter.mode = MANUAL
        assert not motor_runs(flight)
        transmitter.is_armed = True  # with the throttle open
        flight.run(0.2)
        transmitter.throttle = 0.0
        flight.run(0.2)
        assert not motor_runs(flight) and not flight.vehicle.armed
        flight.rig.pilot.must_cycle = False
        assert "arm switch" in flight.wait(flight.vehicle.arm(force=True)).error
        cycle_arm_switch(flight)
        assert motor_runs(flight) and flight.vehicle.armed
        transmitter.is_armed = False
        assert not motor_runs(flight) and not flight.vehicle.armed


def test_without_calibration_only_manual_arms(tmp_path):
    with wired(tmp_path, "[params]\nACC_SCALE_Y = 0\n") as flight:
        flight.run(4)
        for position in (STABILISED, AUTOMATIC):
            cycle_arm_switch(flight, position)
            assert not motor_runs(flight)
        flight.rig.transmitter.throttle = 0.0
        flight.run(0.1)
        refusal = flight.wait(flight.vehicle.arm(force=True)).error
        assert refusal == "Not armed: calibrate the accelerometer"
        cycle_arm_switch(flight, MANUAL)
        flight.rig.transmitter.mode = AUTOMATIC
        assert mode_after(flight, 0.2) == "manual" and motor_runs(flight)
        assert "Manual only: calibrate the accelerometer" in said(flight)
        assert "disarmed" in flight.wait(flight.vehicle.set_param("ACC_SCALE_Y", 1)).error


@on_python
def test_a_loop_that_misses_its_deadline_cannot_be_armed(tmp_path):
    with wired(tmp_path) as flight:
        flight.run(4)
        board = flight.rig.board
        board.loop.link.chores.append(lambda dt: board.clock.sleep_ms(21 if dt else 0))
        flight.run(0.5)
        cycle_arm_switch(flight, STABILISED)
        assert said(flight)[-1] == "Not armed: the loop is too slow"
        board.loop.link.chores.pop()
        flight.run(5)
        cycle_arm_switch(flight, STABILISED)
        assert flight.vehicle.armed and flight.vehicle.mode_name == "stabilised"


def test_arming_at_the_automatic_position_starts_nothing(tmp_path):
    with wired(tmp_path) as flight:
        flight.rig.transmitter.mode = STABILISED
        flight.run(4)
        cycle_arm_switch(flight, AUTOMATIC)
        assert flight.vehicle.armed and not any(watch(flight, 1, lambda: servos(flight)[THROTTLE]))
        flight.rig.transmitter.mode = STABILISED
        flight.run(0.1)
        flight.rig.transmitter.mode = AUTOMATIC
        assert mode_after(flight, 2) == "mission" and servos(flight)[THROTTLE] > 0.5


def test_the_pilot_outranks_the_station_and_the_failsafes(tmp_path):
    with wired(tmp_path, ALOFT) as flight:
        vehicle, transmitter = flight.vehicle, flight.rig.transmitter
        transmitter.mode, transmitter.throttle = STABILISED, 0.6
        assert mode_after(flight, 0.2) == "stabilised"
        for order in (vehicle.set_mode("return"), vehicle.disarm(force=True)):
            assert flight.wait(order).error.endswith("the pilot has control")
        accepted(flight, vehicle.set_param("FENCE_RADIUS", 50))
        flight.fleet[0].fail("link")
        flight.run(6)
        flight.fleet[0].repair("link")
        assert {"Failsafe: link lost", "Failsafe: fence breached"} <= set(said(flight))
        assert {phase.name for phase in flight.events.phases[1:]} == {"stabilised"}
        transmitter.mode = AUTOMATIC
        assert mode_after(flight, 1.1) == "mission"
        accepted(flight, vehicle.set_mode("loiter"))
        transmitter.is_armed = False  # in the air it only stops the motor
        assert mode_after(flight, 0.1) == "loiter" and vehicle.armed
        assert not any(watch(flight, 1, lambda: servos(flight)[THROTTLE]))


def test_a_stick_ends_a_test_signal_and_a_trial_of_gains(tmp_path):
    with wired(tmp_path, ALOFT) as flight:
        vehicle = flight.vehicle
        flight.run(1)
        accepted(flight, vehicle.command(wire.CMD_TRY_GAINS, vehicle.loop_id("ROLL"), 0.5, 0, 0))
        accepted(flight, vehicle.excite_loop("ROLL", wire.EXCITE_STEP, 0.1, 10))
        flight.run(1)
        heard = len(said(flight))
        flight.rig.transmitter.yaw = 0.3
        flight.run(0.1)
        endings = ("Test ended", "Trial gains undone")
        assert said(flight)[heard:] == [f"{what}: the pilot moved a stick" for what in endings]


@pytest.mark.seeds(1)
@pytest.mark.parametrize(
    ("protocol", "manner", "position"),
    [("crsf", "silent", STABILISED), ("sbus", "failsafe", AUTOMATIC), ("crsf", "failsafe", MANUAL)],
)
def test_a_lost_signal_turns_it_home_until_it_is_back(
    protocol, manner, position, seed, tmp_path, record_property
):
    wiring = wiring_file(tmp_path, receiver={"chip": protocol})
    with wired(tmp_path, ALOFT, wiring=wiring, seed=seed) as flight:
        vehicle, transmitter = flight.vehicle, flight.rig.transmitter
        accepted(flight, vehicle.set_heading(170))
        flight.run(random.Random(seed).uniform(0.5, 8))
        transmitter.mode, transmitter.throttle = position, 0.6
        flown = mode_after(flight, 0.3)
        flight.fleet[0].fail(f"receiver:{manner}")
        waited_s = seconds_until(flight, lambda: vehicle.mode_name == "return", 0.8)
        record_property("from the loss of the signal to the return (s)", waited_s)
        flight.run_until(lambda: vehicle.phase.endswith("circle"), 60)
        assert math.hypot(flight.read("along_m"), flight.read("right_m")) < 200
        assert flight.read("height_m") > 20
        flight.fleet[0].repair("receiver")
        flight.run_until(lambda: vehicle.mode_name == flown, 0.4)


def test_a_station_may_take_over_from_a_lost_pilot(tmp_path):
    with wired(tmp_path, ALOFT) as flight:
        flight.fleet[0].fail("receiver")
        assert mode_after(flight, 1) == "return"
        assert flight.wait(flight.vehicle.set_mode("takeoff")).error  # which changes nothing
        flight.fleet[0].fail("gps")
        flight.run_until(lambda: "Failsafe: gliding down in a circle" in said(flight), 5)
        accepted(flight, flight.vehicle.set_mode("navigate"))
        assert mode_after(flight, 1.5) == "navigate"


@pytest.mark.parametrize("aircraft", ["trainer", "wing"])
def test_a_lost_signal_disarms_it_on_the_ground_or_in_the_hand(aircraft, tmp_path):
    with wired(tmp_path, aircraft=aircraft) as flight:
        flight.run(4)
        cycle_arm_switch(flight, STABILISED)
        flight.rig.transmitter.throttle = 0.1
        flight.fleet[0].fail("receiver")
        assert flight.vehicle.armed
        flight.run(0.6)
        assert not flight.vehicle.armed
        flight.fleet[0].repair("receiver")
        assert not motor_runs(flight) and not motor_runs(flight)


def test_the_motor_does_not_start_for_home_on_its_back_in_the_grass(tmp_path):
    with wired(tmp_path, ALOFT) as flight:
        flight.rig.transmitter.mode = MANUAL
        flight.run(0.2)
        Person(flight, flight.step).catch(roll_deg=180)
        flight.run(2)
        flight.fleet[0].fail("receiver")
        assert not any(watch(flight, 1.5, lambda: servos(flight)[THROTTLE]))
        assert not flight.vehicle.armed


@pytest.mark.seeds(1)
def test_without_gps_too_it_glides_down_in_a_gentle_circle(seed, tmp_path, record_property):
    with wired(tmp_path, ALOFT.replace("90", "60"), aircraft="wing", seed=seed) as flight:
        luck = random.Random(seed)
        for fault in luck.sample(["gps", "receiver"], 2):
            flight.run(luck.uniform(0.5, 4))
            flight.fleet[0].fail(fault)
        flight.run_until(lambda: "Failsafe: gliding down in a circle" in said(flight), 5)
        flight.run(3)
        banks, sinks = [], []
        while flight.read("height_m") > 25:
            flight.run(0.2)
            banks.append(flight.read("bank_deg"))
            assert servos(flight)[THROTTLE] == 0
        assert 5 < min(banks) < max(banks) < 25
        while not flight.truth.on_ground and not flight.has_crashed:
            sinks.append(flight.truth.down_mps)
            flight.step()
        record_property("gliding circle: sink at the ground (m/s)", sinks[-1])
        assert sinks[-1] < 2 and abs(flight.read("bank_deg")) < 10


@pytest.mark.seeds(1)
def test_with_the_imu_lost_the_pilot_has_manual(seed, tmp_path):
    with wired(tmp_path, ALOFT, seed=seed) as flight:
        transmitter = flight.rig.transmitter
        transmitter.mode = (AUTOMATIC, STABILISED)[seed % 2]
        transmitter.throttle = 0.6
        flight.run(random.Random(seed).uniform(0.5, 5))
        flight.fleet[0].fail("gyro")
        flight.run_until(lambda: flight.vehicle.mode_name == "manual", 1)
        transmitter.roll = -0.2
        assert motor_runs(flight) and servos(flight)[AILERON] == pytest.approx(-0.2, abs=0.01)
        transmitter.roll, transmitter.mode = 0.0, (STABILISED, AUTOMATIC)[seed % 2]
        assert mode_after(flight, 0.2) == "manual"
        flight.fleet[0].fail("receiver")
        flight.run(0.6)
        assert list(servos(flight)[:4]) == [0, 0, 0, 0]


@pytest.mark.parametrize("protocol", ["crsf", "sbus"])
def test_a_stick_reaches_its_servo_within_40_ms(protocol, tmp_path, record_property):
    with wired(
        tmp_path, ALOFT, wiring=wiring_file(tmp_path, receiver={"chip": protocol})
    ) as flight:
        harness, transmitter, pulses = flight.rig.harness, flight.rig.transmitter, []
        transmitter.mode, transmitter.throttle = MANUAL, 0.6
        flight.run(0.2)
        harness.servos.on_pulse = pulses.append
        for move in range(21):
            pulses.clear()
            transmitter.roll = 0.1 * (-1) ** move
            flight.run(0.08)
            (pulse,) = [pulse for pulse in pulses if pulse.output == AILERON]
            delay_ms = (pulse.at_us - harness.chips["receiver"].changed_us) / 1000
            record_property("from the receiver's last byte to the PWM (ms)", delay_ms)
            assert 0 <= delay_ms <= 40
