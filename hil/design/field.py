"""The runway or field, the circuit and the landing limits that suit a surveyed aircraft."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from firmware.records import GRAVITY
from hil.design.gains import turn_rate
from hil.design.survey import Survey
from hil.scenario.aircraft import Circuit, LandingLimits, RunwaySize


class Field(NamedTuple):
    """By the keys of an aircraft file."""

    runway: RunwaySize
    circuit: Circuit
    calm: LandingLimits
    windy: LandingLimits


def lay_out_field(survey: Survey, params: Mapping[str, float]) -> Field:
    speed_mps, stance, is_model = survey.approach_mps, survey.stance, survey.is_model
    short_s = 9 if is_model and survey.launch == "wheels" else 3  # for a height that is metres out
    touchdown_m = _round(max(params["LAND_AIM"] + short_s * speed_mps, 100 if is_model else 250))
    slowing_mps2 = stance.rolling_mps2
    slowing_mps2 += (stance.braking_mps2 - slowing_mps2) * params.get("BRAKE_MAX", 0) / 0.5
    longest_m = _round(touchdown_m + params["LAND_LONG_MAX"])
    length_m = longest_m + min(1.3 * speed_mps**2 / (2 * max(slowing_mps2, 0.2)), 2500)
    run_m = params["TKOFF_RUN_MAX"] * (survey.launch == "wheels")
    runway = RunwaySize(
        length_m=_round(max(length_m, 1.5 * run_m, 300)),
        width_m=100 if survey.launch != "wheels" else 30 if is_model else 45,
        start_m=10 if is_model else 30,
    )

    downwind_mps = survey.cruise_mps + min(max(0.28 * survey.cruise_mps, 5), 10)
    radius_m = downwind_mps**2 / (GRAVITY * math.tan(math.radians(params["BANK_MAX"])))
    gradient = math.tan(math.radians(params["LAND_SLOPE"]))
    settling_m = 16 * speed_mps / turn_rate(speed_mps)
    final_m = _round(
        max(settling_m, radius_m + 2 * params["LAND_GATE"], 18 / gradient - touchdown_m)
    )
    final_height_m = min((final_m + touchdown_m - params["LAND_AIM"]) * gradient * 0.95, 250)
    width_m = _round(2.3 * radius_m)
    height_m = min(max(final_height_m * 1.2, 30), final_height_m + width_m * gradient, 250)
    climbing_m = 0.7 * height_m * params["TKOFF_SPEED"] / params["TKOFF_CLIMB"]
    if not survey.has_engine:  # it starts three times as high, which must get it round to a final
        height_m, climbing_m = max(height_m, 4 * radius_m / params["GLIDE_RATIO"]), 0.0
    circuit = Circuit(
        height_m=round(height_m),
        upwind_m=_round(min(run_m + climbing_m + 1.5 * radius_m, 50_000)),
        width_m=width_m,
        final_m=final_m,
        final_height_m=round(final_height_m),
        touchdown_m=touchdown_m,
    )

    is_heavy = survey.mass_kg > 5700
    limits = LandingLimits(
        lateral_m=10 if is_model else 6,
        sink_mps=2.5 if is_heavy else 1.5,
        past_threshold_m=(0 if is_model else 60, longest_m),
    )
    return Field(runway, circuit, limits, limits)


def _round(metres: float) -> int:
    return math.ceil(metres / 10) * 10
