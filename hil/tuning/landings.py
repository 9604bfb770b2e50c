"""Flies circuits on the old gains and the new, and withdraws gains that land worse."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from groundstation.tuning.design import Aim
from groundstation.tuning.report import Landings, Outcome
from hil.flight.flight import Flight
from hil.flight.plan import Plan
from hil.result import CheckResult, Result
from hil.scenario.options import Options
from hil.scenario.scenario import Scenario, load_scenario
from hil.tuning.flights import tune_in_simulation

WINDS = {"calm": (0, 0), "8 kt from the left": (-45, 8), "8 kt from the right": (45, 8)}
"""Degrees from the runway's heading, and knots."""

_ROOM_LOST = 1 / 3  # of the room that the old gains leave to a limit; less is one flight's luck
_LEAST_CHANGE = 0.05  # of the limit itself, where they leave next to none
_FROM_THE_CIRCUIT = (
    *("mission", "waypoints", "start", "timeline", "checks"),
    *("outcome", "duration_s", "airfield", "others", "weather"),
)


def check_landings(
    scenario: str | Path,
    options: Options,
    aim: Aim,
    outcome: Outcome,
    on_flight: Callable[[str], None] = lambda activity: None,
) -> Outcome:
    """The outcome with its landings. A cascade that spoils them is tuned once more, and failing
    that withdrawn. If no one cascade does, all are withdrawn."""
    given, circuit = load_scenario(scenario), load_scenario("circuit")
    circuit = given.model_copy(update={key: getattr(circuit, key) for key in _FROM_THE_CIRCUIT})
    unscripted = options.model_copy(update={"scripted": False})
    if not (outcome.changes and Plan(given, unscripted).vehicle_type.has_circuit):
        return outcome

    def fly(label: str, gains: Mapping[str, float], old: Sequence[Result] = ()) -> list[Result]:
        results = []
        for number, wind in enumerate(WINDS):
            on_flight(f"Flying a circuit on {label}, {wind}")
            results.append(_circuit(circuit, options, gains, number))
            if old and worse(old, results):
                break
        return results

    old = fly("the old gains", {})
    new = fly("the new gains", outcome.changes, old)
    if not (reason := worse(old, new)):
        return outcome._replace(landings=_landings(old, new))
    cascades = list(dict.fromkeys(report.cascade for report in outcome.reports if report.changes))
    reason = f"kept as it was, since the new gains land worse: {reason}"
    for cascade in cascades:
        rest = outcome.without([cascade], reason)
        label = f"the new gains but for {cascade}'s cascade"
        without = fly(label, rest.changes, old) if rest.changes else old
        if worse(old, without):
            continue
        on_flight(f"Tuning {cascade}'s cascade again, with its integrators kept strong")
        if second := _tuned_again(scenario, options, aim, rest, cascade):
            again = fly("the second gains", second.changes, old)
            if not worse(old, again):
                return second._replace(landings=_landings(old, again))
        return rest._replace(landings=_landings(old, without if rest.changes else new))
    return outcome.without(cascades, reason)._replace(landings=_landings(old, new))


def _tuned_again(
    scenario: str | Path, options: Options, aim: Aim, rest: Outcome, cascade: str
) -> Outcome | None:
    """A flare depends on the integrators, which a chirp in level flight has little use for."""
    names = [each.name for each in rest.reports if each.cascade == cascade and each.new_gains]
    options = options.model_copy(update={"set": options.set | rest.changes})
    second = tune_in_simulation(scenario, options, replace(aim, keeps_integrators=True), names)
    reports = {report.name: report for report in (*rest.reports, *second.reports)}
    return Outcome(list(reports.values())) if second.passed else None


def worse(old: Sequence[Result], new: Sequence[Result]) -> str:
    """In what way the new flights are worse than the old, which met the same winds, if they are."""
    for wind, before, after in zip(WINDS, old, new, strict=False):
        if after.outcome != before.outcome and after.outcome != "landed":
            if before.outcome != "crashed":
                return f"{after.detail or after.outcome} ({wind})"
        elif _go_arounds(after) > _go_arounds(before) and before.outcome == "landed":
            return f"it goes around ({wind})"
    worst_before = _worst_checks(old)
    for name, check in _worst_checks(new).items():
        if was := worst_before.get(name):
            bearable = max(_ROOM_LOST * abs(_room(was)), _LEAST_CHANGE * abs(float(check.limit)))
            if (was.passed and not check.passed) or _room(check) < _room(was) - bearable:
                return f"{name} goes from {was.value:.3g} to {check.value:.3g}"
    return ""


def _circuit(
    circuit: Scenario, options: Options, gains: Mapping[str, float], number: int
) -> Result:
    off_deg, knots = list(WINDS.values())[number]
    conditions: dict[str, object] = {
        "set": options.set | dict(gains),
        "wind": ((Plan(circuit, options).runway.heading_deg + off_deg) % 360, knots),
        "turbulence": None,
        "gusts": None,
        "seed": options.seed + number,
        "fail": [],
        "log": False,
    }
    with Flight(Plan(circuit, options.model_copy(update=conditions))) as flight:
        return flight.finish()


def _go_arounds(result: Result) -> int:
    return sum(phase.name.endswith("go_around") for phase in result.phases)


def _room(check: CheckResult) -> float:
    """Negative beyond its limit."""
    return (float(check.limit) - float(check.value or 0)) * (1 if check.bound == "max" else -1)


def _worst_checks(results: Sequence[Result]) -> dict[str, CheckResult]:
    """Of each figure that has a limit, the one with the least room."""
    worst: dict[str, CheckResult] = {}
    for check in (check for result in results for check in result.checks):
        if check.bound != "equal" and check.value is not None:
            worst[check.name] = min(worst.get(check.name, check), check, key=_room)
    return worst


def _landings(old: Sequence[Result], new: Sequence[Result]) -> Landings:
    before, after = _worst_checks(old), _worst_checks(new)
    figures = {
        name: (float(before[name].value or 0), float(check.value or 0), float(check.limit))
        for name, check in after.items()
        if name in before
    }
    passed = (sum(each.passed for each in old), sum(each.passed for each in new))
    return Landings((len(old), len(new)), passed, figures)
