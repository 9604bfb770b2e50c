"""Automatic tuning on simulated flights of its own: aloft, then on the runway if need be."""

import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path

from groundstation.tuning.autotune import Autotune
from groundstation.tuning.design import Aim
from groundstation.tuning.report import LoopReport, Outcome
from hil.flight.flight import Flight
from hil.flight.plan import Plan
from hil.scenario.aircraft import Aircraft
from hil.scenario.options import Options
from hil.scenario.scenario import Scenario, Start, load_scenario
from hil.scenario.weather import Weather
from hil.timeline.script import ARMING_PATIENCE_S

ALOFT = Start(height_m=400)
RUNWAY_M = 19_000.0  # of the longest that a scenario may have

_SETTLING_S = 10.0  # for the estimator, and the loops' integrators

Watcher = Callable[[Autotune], None]


def tune_in_simulation(
    scenario: str | Path,
    options: Options,
    aim: Aim,
    names: Sequence[str] = (),
    on_second: Watcher = lambda tune: None,
) -> Outcome:
    """The scenario gives the aircraft, its sensors and parameters, and a start if that is in the
    air. Nothing is stored on the target."""
    given = load_scenario(scenario)
    reports: dict[str, LoopReport] = {}

    def flight_from(start: Start | None) -> Flight:
        tuned = Outcome(list(reports.values())).changes
        return on_test_site(given, start, options.model_copy(update={"set": options.set | tuned}))

    while True:
        with flight_from(given.start if given.start.height_m else ALOFT) as flight:
            flight.run(_SETTLING_S)
            tune = _fly(flight, Autotune(flight.vehicle, aim, names), on_second)
        reports |= tune.reports
        if not tune.error:
            break
        # A battery may not last for every loop, so another flight takes up where this one ended.
        finished = [name for name in tune.finished_loops() if not reports[name].is_left_out]
        if not finished or flight.outcome == "crashed":
            return Outcome(list(reports.values()), tune.error)
        names = [name for name in tune.reports if name not in finished]
        for name in names:
            reports[name].result = ""
    for name in [name for name, report in reports.items() if report.is_left_out]:
        with flight_from(None) as flight:
            if getattr(flight.plan.aircraft, "launch", "wheels") != "wheels":
                break
            if arm(flight):
                tune = _fly(flight, Autotune(flight.vehicle, aim, [name], RUNWAY_M), on_second)
                if tune.error:
                    tune.reports[name].result = f"failed on the ground: {tune.error}"
                if not tune.reports[name].is_left_out:
                    reports |= tune.reports
    return Outcome(list(reports.values()))


def on_test_site(scenario: Scenario, start: Start | None, options: Options) -> Flight:
    """Alone, in calm air unless the options say otherwise, and with no start on a long runway."""
    runway = scenario.runway.model_copy(update={"length_m": RUNWAY_M + 1000})
    site = {"start": start or Start(), "runway": runway, "airfield": None, "weather": Weather()}
    alone = scenario.model_copy(update=site | {"others": [], "timeline": [], "checks": []})
    plan = Plan(alone, options.model_copy(update={"scripted": False, "log": False}))
    if isinstance(plan.aircraft, Aircraft):  # one cascade may take a plane beyond a battery's range
        plan.vehicle_type.aircraft = plan.aircraft.model_copy(update={"battery": None})
    return Flight(plan)


def arm(flight: Flight) -> bool:
    """As soon as its checks allow. False if they never do."""
    with contextlib.suppress(TimeoutError):
        flight.run_until(lambda: flight.vehicle.may_arm, ARMING_PATIENCE_S)
    flight.wait(flight.vehicle.arm())
    flight.run(0.1)
    return flight.vehicle.armed


def _fly(flight: Flight, tune: Autotune, on_second: Watcher) -> Autotune:
    """To its proposal, which the end of the flight takes off the vehicle again."""
    while tune.is_busy:
        for _ in range(flight.plan.rate_hz):
            flight.step()
            tune.poll(flight.t_s)
        if flight.outcome == "crashed":
            tune.discard()
            tune.error = f"the vehicle crashed: {flight.detail}"
        on_second(tune)
    return tune
