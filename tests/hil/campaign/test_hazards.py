import shlex
from collections import Counter

import pytest

import hilpilot
from groundstation.errors import InputError
from hil.campaign import hazards
from hil.campaign.draws import luck_of
from hil.campaign.run import plan_for
from hil.campaign.spec import Request
from hil.campaign.validation import validated_job
from hil.flight.flight import Flight
from hil.scenario.faults import MANNERS, SENSOR_FAULTS
from tests.flights.support import failures


def drawn_for(seeds):
    fleet = [
        hazards.Exposed(
            hazard=each, sensors=SENSOR_FAULTS, takeoff_s=4, touchdown_s=100, runway_deg=350
        )
        for each in Request("hazards").campaign.hazards
    ]
    return [hazards.draw(fleet, luck_of(seed)) for seed in range(seeds)]


def test_aircraft_sensor_manner_start_and_length_are_drawn_evenly():
    runs = drawn_for(4000)
    faults = [run for run in runs if run["hazard"] != hazards.HAND_BACK]
    assert len(faults) == pytest.approx(2000, rel=0.07)
    aircraft = Counter(run["aircraft"] for run in runs)
    kinds = Counter(run["hazard"] for run in faults)
    quarters = Counter((run["hazard.at_s"] - 4) // 27 for run in faults)
    assert aircraft.keys() >= {"trainer", "c172p", "737", "f16", "quad"}
    assert len(kinds) == len(SENSOR_FAULTS) * len(MANNERS) and len(quarters) == 4
    for counts in (aircraft, kinds, quarters):
        assert max(counts.values()) < 2 * min(counts.values())

    def lengths(sensor, is_quad=False):
        return {
            run.get("hazard.duration_s")
            for run in faults
            if run["hazard"].startswith(sensor) and (run["aircraft"] == "quad") == is_quad
        }

    assert lengths("baro") == {3, 20, 60, None}
    assert lengths("gps") == {3, 20, 60}
    assert (lengths("gyro"), lengths("gyro", is_quad=True)) == ({2}, {0.3})


def test_a_fault_drawn_after_the_touchdown_is_drawn_again_and_its_command_repeats_it():
    job = validated_job(Request("hazards", aircraft="trainer", without=("mag",)))
    (exposed,) = job.exposed
    assert "mag" not in exposed.sensors
    exposed.touchdown_s *= 100
    first = {seed: hazards.draw(job.exposed, luck_of(seed)) for seed in range(20)}
    run = job.fly(next(seed for seed in first if first[seed].get("hazard.at_s", 0) > 500))
    _, _, scenario, *words = shlex.split(run.command)
    flags = {key[2:]: value for key, value in zip(words[::2], words[1::2], strict=True)}
    with Flight(plan_for(flags | {"scenario": scenario, "fail": [flags["fail"]]})) as flight:
        result = flight.finish()
    assert result.trace_sha256 == run.trace_sha256
    assert flight.rig.had_fault and run.drawn["hazard.at_s"] < result.touchdown.t_s


@pytest.mark.parametrize(("aircraft", "by_hand"), [("trainer", "manual"), ("quad", "acro")])
def test_a_hand_back_is_flown_by_hand_from_the_height_that_was_asked(aircraft, by_hand):
    with hilpilot.start("hand-back", aircraft=aircraft, start_height=250, log=False) as flight:
        assert flight.read("height_m") == pytest.approx(250, abs=1)
        flight.run_until(lambda: flight.vehicle.mode_name == by_hand, 6)
        flight.run(4.5)
        assert flight.vehicle.mode_name in ("navigate", "loiter", "guided")
        assert failures(flight.finish()) == []


@pytest.mark.parametrize(
    ("entry", "flags", "complaint"),
    [
        ('aircraft = "trainr"', {}, "line 4.*did you mean 'trainer'"),
        ('aircraft = "quad"\nlongest_s = { gyr = 1 }', {}, "line 5.*did you mean 'gyro'"),
        ('aircraft = "quad"', {"fail": ["gps@5"]}, "hazards draw their own faults"),
        ('aircraft = "quad"', {"aircraft": "trainer"}, "--aircraft: .*no hazards for a plane"),
        ('aircraft = "quad"', {"sensors": "ideal"}, "--sensors: hazards need real sensors"),
        ('aircraft = "quad"\nwind = { head_kt = [0, 900] }', {}, "line 2.*the speed must be"),
    ],
)
def test_hazards_that_cannot_be_flown_are_refused(tmp_path, entry, flags, complaint):
    path = tmp_path / "mine.toml"
    path.write_text(f'scenario = "circuit"\n[[hazards]]\nhand_back_m = 99\n{entry}')
    with pytest.raises(InputError, match=complaint):
        validated_job(Request(str(path), **flags))
