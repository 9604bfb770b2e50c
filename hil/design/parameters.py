"""The firmware's parameters for a surveyed aircraft."""

import math
from math import degrees
from typing import NamedTuple

import numpy as np

from firmware.control.wing import alpha_from_lift
from firmware.records import GRAVITY
from groundstation.tuning.loops import TERMS
from hil.design.belly import belly_gains
from hil.design.field import Field, lay_out_field
from hil.design.gains import Tuning, choose_gains, roll_damping, turn_rate, weathercock
from hil.design.linear import P, R, V
from hil.design.survey import Survey
from hil.plants.plane_outputs import AILERON, RUDDER, SPEED_BRAKE

_MIXERS = {"conventional": 0, "wing": 1, "vtail": 2, "rudder": 3}
_SLOPE_SHARE = 0.7  # of the steepest that it can descend: the rest brings it back from above
_FLOAT_SLOWING = 0.075  # g: any more, and it drops before the nose is up
_BELLY_FLARE_M, _BELLY_UNSURE_M, _BELLY_GRADIENT = 2.5, 2.2, 0.027
_ALOFT_UNSURE_M = 3.5  # after a start in the air, only GPS says where the ground is
_FASTEST_BELLY_MPS = 15.5
_USUAL_GLIDE_M = 90.0  # from the motor's stop to the ground
_LONGEST_GLIDE_M = 130.0  # likewise, where the ground is lower than it seemed
_SLIDING_MPS2 = 4.0
_LEAST_THRUST = 0.8  # of the least drag in level flight
_SPENDING = 1.3  # times the sink of the best glide
_UNLOADING_DEG = 4.0  # below the angle of attack of the approach
_LEAST_CURVATURE = 0.01  # 1/m: a wheel that gives less hardly steers
_TIGHT_DEG, _GENTLER = 2.0, 0.75
_LEAN_SHARE = 0.62  # of the bank at which a tip touches
_UNUSUAL_ALPHA, _SINKING_S = 0.03, 5.0  # rad; the whole wait is added at twice that


class Derived(NamedTuple):
    params: dict[str, float]
    tuning: Tuning
    field: Field


def derive_parameters(survey: Survey) -> Derived:
    params = _limits(survey)
    tuning = choose_gains(survey.points, params, survey.layout, survey.stance.on_one_wheel)
    for loop in ("SLIP", *tuning.gains):
        gains = tuning.gains.get(loop, (0.0,) * 4)
        params |= {f"{loop}_{term}": gain for term, gain in zip(TERMS, gains, strict=True)}
    params |= _turning(survey, params) | {"ENGINE_WAIT": _engine_wait_s(survey, params)}
    params |= _steering(survey, params) | _takeoff(survey) | _landing(survey, params)
    if params["LAND_BELLY"]:
        params |= _belly(survey)
    elif survey.is_model:
        params |= _light_on_wheels(survey)
    if not params["LAND_BELLY"]:
        params |= _landing_run(survey, params)
    field = lay_out_field(survey, params)
    params |= _route(survey, field, params)
    return Derived(
        {name: float(f"{round(value, 6):.3g}") for name, value in params.items()}, tuning, field
    )


def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _limits(survey: Survey) -> dict[str, float]:
    clean, cruise_mps, point = survey.clean, survey.cruise_mps, survey.points[0]
    dihedral = -point.by_state[P, V] * point.speed_mps / roll_damping(point)
    climb_mps = min(0.8 * survey.climb_mps(survey.climb_out_mps), 0.22 * cruise_mps, 10)
    most_mps = min(1.6 * cruise_mps, max(1.1 * survey.top_mps, 1.3 * cruise_mps))
    # A heavy aircraft slows for so long that the trim would wind down, and it would then sink.
    least_thrust = 0.0 if survey.is_model else _LEAST_THRUST * clean.at(survey.glide_mps).drag
    least_throttle = survey.engines.throttle_for(survey.approach_mps, least_thrust)
    sink_mps = _within(1.1 * survey.braked.at(most_mps * 0.9).drag * most_mps * 0.9, 1, 10)
    if survey.is_model and not survey.has_engine:  # it cannot win back the height of a dive
        sink_mps = min(sink_mps, _SPENDING * clean.at(survey.glide_mps).drag * survey.glide_mps)
    return {
        "MIXER": _MIXERS[survey.layout],
        "SPEED_CRUISE": cruise_mps,
        "SPEED_MIN": min(survey.least_mps, 0.92 * survey.approach_mps),
        "SPEED_MAX": most_mps,
        "SPEED_CLEAN": 1.25 * survey.stall_mps,
        "SPEED_SCALING": point.speed_mps,
        "SPEED_TRIM_MIN": 0.9 * least_throttle * survey.has_engine,
        "SPEED_BRAKE_MAX": SPEED_BRAKE in survey.channels,
        "CLIMB_MAX": max(climb_mps, 0.5),
        "SINK_MAX": max(sink_mps, 1),
        "BANK_MAX": 35 if survey.is_model else 30,
        "PITCH_MAX": 22 if survey.is_model else 16,
        "ALPHA_MAX": _within(degrees(survey.stalling_alpha), 2, 17),
        "LOAD_MAX": 6 if survey.is_model else 3.8 if survey.mass_kg < 5700 else 2.5,
        "GEAR_HEIGHT": survey.stance.height_m,
        "PITOT_ERR_MAX": max(6, 0.17 * cruise_mps),
        "GLIDER": not survey.has_engine,
        "GLIDE_SPEED": survey.glide_mps,
        "GLIDE_RATIO": _within(0.8 / clean.at(survey.glide_mps).drag, 2, 60),
        "SLIP_FORCE": max(-point.by_state[V, V] / point.speed_mps, 1e-5),
        "DIHEDRAL": _within(dihedral, 0, 3.5),
        "ADSB_EMIT_TYPE": 14 if survey.is_model else 1 if survey.mass_kg < 7000 else 3,
    }


def _engine_wait_s(survey: Survey, params: dict[str, float]) -> float:
    """The firmware tells sinking air from a dead engine by a usual wing's angle of attack.

    A wing that cruises at much less than that must wait until the sinking air has passed.
    """
    usual = alpha_from_lift(GRAVITY, survey.cruise_mps, params["SPEED_MIN"], params["ALPHA_MAX"])
    below = usual - survey.clean.at(survey.cruise_mps).alpha
    sinking_s = _SINKING_S * _within(below / _UNUSUAL_ALPHA - 1, 0, 1)
    return _within(2.5 + 1.5 * survey.engines.lag_s, 2.5, 8) + sinking_s


def _turning(survey: Survey, params: dict[str, float]) -> dict[str, float]:
    point = survey.points[0]
    pace, turning = turn_rate(point.speed_mps), params["HEADING_P"] * GRAVITY / point.speed_mps
    rolling = degrees(point.by_control[P, AILERON] / roll_damping(point))
    roll_dps = _within(min(0.6 * rolling, 60 * pace**1.3), 8, 70)
    if survey.layout == "rudder":
        roll_dps = 30 * pace
    return {
        "RATE_ROLL": roll_dps,
        "RATE_PITCH": _within(70 * pace**2, 7, 90),
        "TURN_PITCH_ERR": 25 if survey.is_model else 10,
        "WP_TURN_LEAD": _within(0.4 / turning + 0.6 * params["BANK_MAX"] / roll_dps, 0.5, 5),
        "LOC_LAG": _within(0.22 / pace, 0.1, 1),
    }


def _steering(survey: Survey, params: dict[str, float]) -> dict[str, float]:
    """The rudder in the flare, and the wheels."""
    point, stance = survey.points[0], survey.stance
    pace, has_rudder = turn_rate(point.speed_mps), bool(params["SLIP_P"])
    found = {
        "NOSE_P": _within(2 / pace, 3, 6) * has_rudder,
        "NOSE_I": _within(pace, 0.5, 1) * has_rudder,
        "NOSE_D": params["SLIP_D"],
        "NOSE_FF": has_rudder and _within(weathercock(point) / point.by_control[R, RUDDER], 0, 5),
    }
    if survey.launch != "wheels" and survey.is_model:
        return found
    p, curvature = _within(3.5 / pace, 3, 7), max(abs(stance.curvature), _LEAST_CURVATURE)
    full_mps = _within(400 / point.speed_mps / (p * curvature), 3, 100)
    damping_s = _within(0.2 / pace, 0.2, 0.8)
    if abs(stance.curvature) < _LEAST_CURVATURE:  # the rudder must stop a swing while it is small
        p, damping_s = 3 * p, 0.45
    if survey.layout == "wing":  # it may be rolling before it knows, with only its wheel to steer
        found["NOSE_P"] = 2 * p * min(full_mps / point.speed_mps, 1)
        found["NOSE_D"] = 0.6 * found["NOSE_P"]  # with less, a loaded nose wheel spins it round
    return found | {
        "STEER_P": p,
        "STEER_I": 1,
        "STEER_D": p * damping_s,
        "STEER_AHEAD": _within(1.2 / pace, 1.2, 4),
        "STEER_SPEED": full_mps,
        "BRAKE_MAX": 0.2 if stance.has_tail_wheel else 0.5,
        "TAXI_SPEED": 4 if survey.is_model else 8,
        "TAXI_LOCK": _within(1 / curvature, 0.1, 100),
        "TAXI_TURN": _within(1.5 / curvature, 4, 100),
        "TAXI_THROTTLE": 0.8 if survey.is_model else 0.6,
    }


def _takeoff(survey: Survey) -> dict[str, float]:
    stall_mps, speed_mps = survey.takeoff.stall_mps, survey.climb_out_mps
    rotate_mps = max(1.15 * stall_mps, stall_mps + 2)
    pitch = min(survey.takeoff.at(rotate_mps).alpha + 0.02, 0.2)
    if survey.launch == "wheels":
        pitch = min(pitch, 0.8 * survey.stance.strike_pitch, math.radians(12))
    else:  # a throw may be slower than the stall, where the nose hangs below its command
        pitch = survey.stalling_alpha + math.radians(3)
    climb_mps = min(0.7 * survey.climb(speed_mps, survey.takeoff), 0.2) * speed_mps
    return {
        "TKOFF_FLAPS": survey.takeoff.flaps,
        "TKOFF_THROW": 4 * (survey.launch == "hand"),
        "TKOFF_DECIDE": 0.94 * rotate_mps,
        "TKOFF_ROTATE": rotate_mps,
        "TKOFF_PITCH": _within(degrees(pitch), 3, 15),
        "TKOFF_RUN_MAX": _within(1.7 * survey.takeoff_run_m(rotate_mps) + 20, 5, 5000),
        "TKOFF_SPEED": speed_mps,
        "TKOFF_CLIMB": _within(climb_mps, 0.5, 8),
        "TKOFF_HEIGHT": _within(1.3 * speed_mps, 15, 100),
        "TKOFF_SAFE_HGT": _within(0.3 * speed_mps, 4, 20),
    }


def _landing(survey: Survey, params: dict[str, float]) -> dict[str, float]:
    speed_mps, stance = survey.approach_mps, survey.stance
    pace, on_wheels = turn_rate(speed_mps), survey.launch == "wheels"
    steepest = survey.idle_descent(speed_mps, survey.landing)
    slope_deg = _within(degrees(_SLOPE_SHARE * steepest), 1.5, _within(5.5 * pace**0.6, 3, 6))
    flare_s = 1.45 * (speed_mps / 15) ** 0.5
    alpha_deg, level_deg = degrees(survey.landing.at(speed_mps).alpha), degrees(stance.level_pitch)
    highest_deg = min(params["ALPHA_MAX"], degrees(stance.strike_pitch) - 2.5 if on_wheels else 25)
    has_nose_wheel = on_wheels and not stance.has_tail_wheel
    has_rudder, side = bool(params["SLIP_P"]), params["SLIP_FORCE"] * speed_mps**2 / GRAVITY
    # If its elevator barely clears the nose wheel, only a flat path leaves it the pitch for that.
    spare_deg = degrees(survey.landing.at(survey.landing.stall_mps).alpha) - level_deg
    is_tight = has_nose_wheel and not survey.is_model and spare_deg < _TIGHT_DEG
    gentle, least_deg = (_GENTLER, 1.5) if is_tight else (1.0, 1.0)
    power, float_m = _hold_off(survey, level_deg + 1, gentle) if has_nose_wheel else (0.0, 0.0)
    clear_deg = _within(alpha_deg - level_deg - 1, least_deg, 3)
    run_deg = degrees(stance.pitch)
    if on_wheels and stance.has_tail_wheel:  # with its tail down, it would fly again
        run_deg = min(run_deg, alpha_deg - _UNLOADING_DEG)
    return {
        "LAND_SPEED": speed_mps,
        "LAND_BELLY": not on_wheels and survey.is_model,
        "LAND_SLOPE": slope_deg,
        "LAND_FLAPS": survey.landing.flaps,
        "LAND_AIM": min(1.25 * flare_s * speed_mps + float_m, 1000),
        "LAND_GATE": 5 * speed_mps / pace,
        "LAND_CROSS_MAX": 12,
        "LAND_LONG_MAX": _within(10 * speed_mps, 100, 500),
        "LAND_RETRIES": 5 if survey.is_model else 2,
        "LAND_RUN_PITCH": _within(run_deg, -10, 10),
        "FLARE_HEIGHT": max(gentle * flare_s * speed_mps * math.radians(slope_deg), 1.5),
        "FLARE_SINK": _within(gentle * speed_mps / 90, 0.3, 0.9),
        "FLARE_PITCH_MIN": _within(level_deg + clear_deg, -10, 15) if has_nose_wheel else -2,
        "FLARE_PITCH_MAX": _within(highest_deg, 4, 25),
        "FLARE_BANK_MAX": _within(degrees(stance.strike_bank) / 3, 2.5, 45) if on_wheels else 10,
        "FLARE_RETARD": 0 if survey.is_model else 0.03 if speed_mps < 55 else 0.15,
        "FLARE_POWER": power,
        "FLARE_CRAB": 8 if survey.is_model else 0.5 if stance.strike_bank > 0.3 else 4.5,
        "FLARE_DECRAB": _within(speed_mps / 12, 0.7, 4) * (has_rudder and on_wheels),
        "FLARE_SLIP_BANK": _within(0.8 * side, 0, 1),
    }


def _hold_off(survey: Survey, pitch_deg: float, gentle: float) -> tuple[float, float]:
    """The throttle to keep and the distance that it floats, until it can land at this pitch."""
    polar, speed_mps = survey.landing, survey.approach_mps
    speeds = np.linspace(speed_mps, polar.stall_mps, 20)
    slow_mps = next((s for s in speeds if degrees(polar.at(s).alpha) >= pitch_deg), speeds[-1])
    if survey.is_model or slow_mps == speed_mps:
        return 0.0, 0.0
    slowing = min(survey.idle_descent(speed_mps, polar), gentle * _FLOAT_SLOWING)
    throttle = survey.engines.throttle_for(speed_mps, polar.at(speed_mps).drag - slowing)
    return throttle, 0.7 * slow_mps * (speed_mps - slow_mps) / (max(slowing, 0.03) * GRAVITY)


def _belly(survey: Survey) -> dict[str, float]:
    """The motor stops above wherever the ground may be, with the speed for a long, flat glide."""
    polar, height_m = survey.landing, _BELLY_FLARE_M + _BELLY_UNSURE_M
    lacking_m = survey.idle_descent(1.15 * survey.approach_mps, polar) * _LONGEST_GLIDE_M - height_m
    speed_mps = math.sqrt((1.3 * polar.stall_mps) ** 2 + 2 * GRAVITY * max(lacking_m, 0))
    # Any faster, and what the barometer takes in of the airspeed spoils the height.
    most_mps = _within(_FASTEST_BELLY_MPS, 0.95 * survey.cruise_mps, 1.3 * survey.cruise_mps)
    most_mps = most_mps if survey.has_engine else survey.cruise_mps
    speed_mps = _within(speed_mps, survey.approach_mps, most_mps)
    slope = _within(0.55 * survey.idle_descent(speed_mps, polar), 0.03, 0.085)
    last_mps = speed_mps
    for _ in range(10):
        lost_m = (survey.idle_descent(last_mps, polar) * _USUAL_GLIDE_M - height_m) / 10
        last_mps = math.sqrt(max(last_mps**2 - 2 * GRAVITY * lost_m, polar.stall_mps**2))
    way_m = _USUAL_GLIDE_M + last_mps**2 / (2 * _SLIDING_MPS2)
    return belly_gains(survey.points) | {
        "LAND_SPEED": speed_mps,
        "LAND_SLOPE": degrees(slope),
        "LAND_HEADWIND": 0.7,
        # With no ailerons its roll is so soft that the motor's torque would set it off the line.
        "LAND_TIGHTEN": 1.5 * (survey.layout == "rudder"),
        "LAND_AIM": max(way_m - height_m / slope, 0.0),
        "LAND_GATE": way_m,
        "FLARE_HEIGHT": _BELLY_FLARE_M,
        "FLARE_UNSURE": _BELLY_UNSURE_M if survey.has_engine else _ALOFT_UNSURE_M,
        "FLARE_SINK": _BELLY_GRADIENT * last_mps,
    }


def _light_on_wheels(survey: Survey) -> dict[str, float]:
    """It rides every gust and is unsure of its height, so it comes in flat and sinks slowly."""
    speed_mps = survey.approach_mps
    slope = min(0.06, _SLOPE_SHARE * survey.idle_descent(speed_mps, survey.landing))
    found = belly_gains(survey.points)
    if survey.layout == "wing":  # its nose loop only turns the wheel
        found |= {"FLARE_CRAB": 0, "FLARE_DECRAB": 2, "FLARE_SLIP_BANK": 0}
    return found | {
        "LAND_SLOPE": degrees(slope),
        "LAND_AIM": speed_mps,
        "LAND_LONG_MAX": 15 * speed_mps,
        "FLARE_HEIGHT": 2.5,
        "FLARE_UNSURE": 3,
        "FLARE_SINK": 0.22,
    }


def _landing_run(survey: Survey, params: dict[str, float]) -> dict[str, float]:
    """For an undercarriage that does not keep it upright and straight by itself."""
    stance = survey.stance
    if stance.on_one_wheel:  # it leans into the wind, and steers more for balance than for the line
        p = params["STEER_P"]
        found = {
            "LAND_RUN_LEAN": min(_LEAN_SHARE * degrees(stance.strike_bank), 10),
            "STEER_D": 1.6 * p,
            "STEER_FF": min(5.5 * p, 50),
            "STEER_AHEAD": 3 * params["STEER_AHEAD"],
        }
        if not stance.has_tail_wheel:  # a nose skid is its brake, and steers only under load
            found |= {"LAND_RUN_PITCH": -25, "LAND_RUN_SPEED": 0.82 * survey.landing.stall_mps}
        return found
    return {"LAND_RUN_YIELD": 4} if stance.castors and stance.has_tail_wheel else {}


def _route(survey: Survey, field: Field, params: dict[str, float]) -> dict[str, float]:
    circuit = field.circuit
    return {
        "TKOFF_CROSS_MAX": 10,
        "LOITER_RADIUS": circuit.width_m / 2,
        "RETURN_HEIGHT": circuit.height_m * 1.25,
        "TEST_HEIGHT_MIN": circuit.height_m / 2,
        "CAPT_HEIGHT_MIN": circuit.final_height_m / 4,
        "CAPT_DIST_MIN": 2 * params["LAND_GATE"],
        "CAPT_DIST_MAX": min(5 * circuit.final_m, 50000),
        "CAPT_SLOPE_MAX": params["LAND_SLOPE"] * 1.6,
    }
