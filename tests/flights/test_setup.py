"""The Setup page's steps, on a simulated plane that was built carelessly."""

import contextlib
import random

import pytest

from groundstation.client.protocol.framing import peek
from groundstation.client.setup.bench import STEPS, Bench
from groundstation.client.setup.compass import declination_deg
from groundstation.client.setup.inertial import ACCELEROMETER
from groundstation.client.setup.surfaces import SURFACES
from groundstation.client.tracking.station import Station
from hil.airfield import Runway
from hil.wiring.file import body_axes
from tests.flights.support import failures, record_touchdown
from tests.flights.wired import cycle_arm_switch, fitted_wing, motor_runs, wired
from tests.groundstation.person import Person

AXES = [sign + axis for axis in "xyz" for sign in "+-"]
MOUNTINGS = [body_axes(ahead, up) for ahead in AXES for up in AXES if ahead[1] != up[1]]
BLANK = "[params]\nACC_SCALE_X = 0\nMAG_SCALE_X = 0\nMAG_DECLINATION = 0\n"


@contextlib.contextmanager
def at_the_bench(folder, text="", seed=0):
    with wired(folder, text, fitted_wing(folder), seed=seed) as flight:
        rig, witness = flight.rig, flight.rig.witness
        station = Station(lambda frame: rig.operator(peek(frame)))
        rig.witness = lambda frame: (witness(frame), station.receive(frame))
        flight.run_until(lambda: station.vehicles, 2)
        bench = Bench(station.selected)

        def tick():
            flight.step()
            station.poll(flight.t_s)
            bench.poll(flight.t_s)

        while bench.why_not:
            assert flight.t_s < 10, bench.why_not
            tick()
        yield flight, bench, Person(flight, tick, seed)


def run(step, bench, person):
    bench.begin(step)
    person.follow(bench)
    return bench.outcomes[step.title]


@pytest.mark.seeds(1)
def test_the_steps_lead_to_a_landing(seed, tmp_path, record_property):
    """24 seeds cover the IMU's 24 mountings."""
    luck, runway = random.Random(seed), Runway()
    here_deg = declination_deg(runway.lat_deg, runway.lon_deg, 2027)
    text = (
        f'mission = "circuit"\noutcome = "landed"\n{BLANK}[sensors]\ndeclination_deg = {here_deg}\n'
    )
    with at_the_bench(tmp_path, text, seed) as (flight, bench, person):
        harness, transmitter = flight.rig.harness, flight.rig.transmitter
        harness.chips["imu"].axes = MOUNTINGS[seed % 24]
        harness.chips["compass"].axes = luck.choice(MOUNTINGS)
        felt = harness.surroundings
        felt.hard_iron_gauss = [luck.choice((-1, 1)) * luck.uniform(0.3, 0.6) for _ in "xyz"]
        felt.force_offset = [luck.uniform(-0.8, 0.8) for _ in "xyz"]
        felt.force_scale = [luck.uniform(0.96, 1.04) for _ in "xyz"]
        felt.pitot_offset_pa = luck.uniform(-80, 80)
        harness.servos.reversed.add(seed % 2)
        transmitter.channels, transmitter.reversed = (2, 3, 1, 4, 7, 5), {1, 3}
        transmitter.travel_us = 420

        outcomes = {step.title: run(step, bench, person) for step in STEPS}
        assert all(succeeded for succeeded, _ in outcomes.values()), outcomes
        assert f"Reversed the {('left', 'right')[seed % 2]} elevon." in outcomes["Surfaces"][1]
        person.put_down()
        flight.run(3)
        flight.fleet[0].fail("reset")  # so that only what was stored counts
        flight.run(3)
        flight.do("mode", "mission")
        flight.do("arm")
        flight.run_until(lambda: flight.fleet[0].judge.outcome, 200)
        flight.abandon(flight.fleet[0].judge.outcome, "")
        result = flight.result()
    assert (result.outcome, failures(result)) == ("landed", [])
    record_touchdown(record_property, "after the Setup page", result.touchdown)


def test_swapped_elevons_are_not_put_right_by_reversing(tmp_path):
    with at_the_bench(tmp_path) as (_, bench, person):
        person.sees = {"left elevon": "right elevon", "right elevon": "left elevon"}
        succeeded, text = run(SURFACES, bench, person)
        assert not succeeded and "which servo is on which pin" in text
        assert bench.vehicle.params["SERVO1_REVERSE"] == bench.vehicle.params["SERVO2_REVERSE"] == 0


def test_an_imu_that_faces_backwards_is_not_put_right_by_reversing(tmp_path):
    with at_the_bench(tmp_path) as (flight, bench, person):
        flight.rig.harness.chips["imu"].axes = body_axes("-x", "+z")
        succeeded, text = run(SURFACES, bench, person)
        assert not succeeded and "opposite tilt" in text


def test_nothing_arms_during_a_step(tmp_path):
    with at_the_bench(tmp_path) as (flight, bench, _):
        bench.begin(ACCELEROMETER)
        bench.poll(flight.t_s)
        flight.run(0.1)
        cycle_arm_switch(flight)
        flight.run(2.5)  # by when the page has gone
        assert not motor_runs(flight)
        cycle_arm_switch(flight)
        assert motor_runs(flight)
