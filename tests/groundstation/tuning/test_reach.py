"""What automatic tuning reaches on whole aircraft. These take minutes, so they need --seeds."""

import functools
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import hilpilot
from firmware.tuner import LONGEST_S
from groundstation.client.files.params import write_params
from groundstation.tuning.design import Aim
from groundstation.tuning.experiment import Excitation, Shape
from groundstation.tuning.pilot import Pilot
from groundstation.tuning.report import PASSED, Stability
from hil.scenario.options import Options
from hil.scenario.scenario import load_scenario
from hil.tuning.flights import ALOFT, RUNWAY_M, arm, on_test_site, tune_in_simulation

ROOT = Path(__file__).parents[3]
SCENARIOS = {"c172p": "circuit", "trainer": "circuit", "quad": "quad-mission"}


def scaled_gains(aircraft, factor):
    with hilpilot.start(SCENARIOS[aircraft], aircraft=aircraft, scripted=False) as flight:
        loops, params = flight.vehicle.description.loops, flight.vehicle.params
    names = [f"{loop.name}_{term}" for loop in loops for term in "PID"]
    return {name: params[name] * factor for name in names}


def fresh_chirps(aircraft, gains, seed):
    """Each loop's margins by the vehicle's suggested chirp, with these gains as parameters."""
    options = Options.of(aircraft=aircraft, set=gains, seed=seed)
    scenario, found = load_scenario(SCENARIOS[aircraft]), {}
    for start in (ALOFT, None):
        with on_test_site(scenario, start, options) as flight:
            flight.run(10) if start else arm(flight)
            pilot = Pilot(flight.vehicle, RUNWAY_M, None)
            flight.vehicle.listeners.append(pilot.hear)
            loops = [loop for loop in flight.vehicle.description.loops if loop.name not in found]
            for _ in chirp_each(pilot, loops, found):
                flight.step()
            if len(found) == len(flight.vehicle.description.loops):
                break
    return found


def chirp_each(pilot, loops, found):
    idle = []
    for loop in loops:
        if not (yield from pilot.is_running(loop)):
            idle.append(loop)
    for loop in loops:
        if not (yield from pilot.rehearse(loop if loop in idle else None)):
            signal = Excitation.suggested(loop, Shape.CHIRP)
            for _ in range(3):  # only a chirp that gives no number is flown again
                yield from pilot.wait(0.1 / loop.chirp[1])
                test = yield from pilot.chirp(loop, signal)
                found[loop.name] = Stability.measured(test.result())
                if found[loop.name].shortfall(45, 6) is not None:
                    break
                signal = replace(signal, duration_s=min(2 * signal.duration_s, LONGEST_S))


@functools.cache
def shipped(aircraft):
    return fresh_chirps(aircraft, {}, 0)


@pytest.mark.seeds(0)
@pytest.mark.parametrize("factor", [0.25, 2])
@pytest.mark.parametrize("aircraft", SCENARIOS)
def test_every_loop_is_tuned_from_bad_gains(aircraft, factor, seed, record_property, tmp_path):
    bad = scaled_gains(aircraft, factor)
    options = Options.of(aircraft=aircraft, set=bad, seed=seed)
    outcome = tune_in_simulation(SCENARIOS[aircraft], options, Aim())
    for report in outcome.reports:
        print(*report.cells(), sep=" | ")
    assert {report.result for report in outcome.reports} == {PASSED}, outcome.error
    write_params(tmp_path / "tuned.parm", outcome.changes)

    tuned, before = fresh_chirps(aircraft, outcome.changes, seed + 1), shipped(aircraft)
    for name, now in tuned.items():
        print(name, *now.cells(), "shipped:", *before[name].cells())
    assert set(tuned) == {report.name for report in outcome.reports}
    flown_s = sum(report.flown_s for report in outcome.reports if report.name in ("ROLL", "PITCH"))
    figures = {
        "phase margin, deg": min(each.phase_deg for each in tuned.values()),
        "gain margin, dB": min(each.gain_db for each in tuned.values()),
        "crossover, of shipped": min(tuned[n].crossover_hz / before[n].crossover_hz for n in tuned),
        "roll and pitch, s": flown_s,
        "all loops, s": sum(report.flown_s for report in outcome.reports),
    }
    for name, value in figures.items():
        record_property(f"tune {aircraft} from x{factor}: {name}", value)
    assert figures["phase margin, deg"] >= 45
    assert figures["gain margin, dB"] >= 6
    assert figures["crossover, of shipped"] >= 0.7
    assert aircraft != "trainer" or flown_s < 60
    tuned_file = tmp_path / "tuned.parm"
    result = hilpilot.fly(SCENARIOS[aircraft], aircraft=aircraft, params=tuned_file, log=False)
    checks = {check.name: check for check in result.checks}
    # The quad's own gains hold it more tightly in wind, at the price of margins under 45°.
    for name in ("position hold (m)", "off the legs (m)") if aircraft == "quad" else ():
        record_property(f"tune {aircraft} from x{factor}: {name}", checks.pop(name).value)
    assert [check for check in checks.values() if not check.passed] == []


@pytest.mark.seeds(0)
@pytest.mark.parametrize("aircraft", ["c182", "A320"])
def test_the_docs_lead_a_new_aircraft_to_a_landed_circuit(aircraft, seed, tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tuning.md").read_text("utf-8"), re.S)
    (commands,) = [block for block in blocks if f"hangar/{aircraft}.toml" in block]
    (tmp_path / "hil").symlink_to(ROOT / "hil")
    prelude = f'hilpilot() {{ {shlex.quote(sys.executable)} -m hilpilot "$@" --seed {seed}; }}\n'
    run = subprocess.run(
        ["sh", "-ec", prelude + commands], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    print(run.stdout)
    assert run.returncode == 0, run.stderr
    assert f"{aircraft} on python: landed" in run.stdout
