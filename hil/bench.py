"""The loop's speed, each figure beside its yardstick, measured in turns in one run."""

import contextlib
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from groundstation.errors import InputError
from hil.flight.flight import Flight
from hil.flight.plan import Plan
from hil.plants.fixed_wing import FixedWing
from hil.plants.jsbsim_model import STEP_S
from hil.scenario.aircraft import Aircraft
from hil.scenario.options import Options
from hil.scenario.scenario import Other, Part, Start, Step, load_scenario

_TURN_S = 5.0  # of flight: short enough for both to meet the same machine load
_TAXI_S = 60.0


class Speeds(NamedTuple):
    """In seconds of flight for each second of this process's CPU time."""

    loop: float
    bare: float


def measure(**options: Any) -> Speeds:
    """Fly `circuit`, log and all. The same model, trimmed in level flight, steps by itself."""
    plan = Plan("circuit", Options(**options))
    if not isinstance(plan.aircraft, Aircraft):
        raise InputError(f"--aircraft: {plan.aircraft.name} is not a plane")
    plant = FixedWing(plan.aircraft)
    level = plan.start._replace(height_m=3000)
    loop_s = bare_s = bare_flown_s = 0.0
    with Flight(plan) as flight:
        while not flight.outcome:
            plant.reset(level, plan.weather, 0)  # with no pilot it would not stay level for long
            step = plant.fdm.run
            began = time.process_time()
            for _ in range(round(_TURN_S / STEP_S)):
                step()
            bare_s += time.process_time() - began
            bare_flown_s += _TURN_S
            loop_s += _cost_s(flight, _TURN_S)
        result = flight.finish()
    return Speeds(result.sim_s / loop_s, bare_flown_s / bare_s)


def shares() -> dict[str, float]:
    """Where the time of `circuit` goes, on real sensors. The shares add up to 1."""
    spent_s = {"physics": 0.0, "sensors": 0.0}

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            began = time.perf_counter()
            answer = function(*arguments)
            spent_s[name] += time.perf_counter() - began
            return answer

        return run

    with Flight(Plan("circuit", Options())) as flight:
        plant, sensors = flight.rig.plant, flight.rig.sensors
        plant.step = timed("physics", plant.step)  # type: ignore[method-assign]
        sensors.sense = timed("sensors", sensors.sense)  # type: ignore[method-assign]
        began = time.perf_counter()
        result = flight.finish()
        total_s = time.perf_counter() - began
    spent_s["firmware"] = (result.firmware.tick_mean_ms or 0) / 1000 * result.sim_s * result.rate_hz
    spent_s["link, log, operator and judge"] = total_s - sum(spent_s.values())
    return {name: seconds / total_s for name, seconds in spent_s.items()}


def fleet_cost(count: int) -> float:
    """What so many aircraft cost, in times one alone. Each taxis from its stand to one hold."""
    costs_s = [0.0, 0.0]
    with contextlib.ExitStack() as stack:
        flights = [stack.enter_context(Flight(_taxiing(each))) for each in (1, count)]
        for _ in range(round(_TAXI_S)):
            for index, flight in enumerate(flights):
                costs_s[index] += _cost_s(flight, 1.0)
    return costs_s[1] / costs_s[0]


def _taxiing(count: int) -> Plan:
    steps = [Step(do="arm"), Step(do="taxi", name="B1")]
    first, *others = [
        Other(aircraft="c172p", start=Start(at=f"S{n + 1}"), timeline=steps) for n in range(count)
    ]
    parts = {name: getattr(first, name) for name in Part.model_fields}
    scenario = load_scenario("taxi-queue").model_copy(update={**parts, "others": others})
    return Plan(scenario, Options())


def _cost_s(flight: Flight, seconds: float) -> float:
    began = time.process_time()
    flight.run(seconds)
    return time.process_time() - began
