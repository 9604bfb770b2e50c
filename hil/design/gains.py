"""Chooses each loop's gains, from the inside out: the quickest that keep every margin."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from firmware.records import GRAVITY
from groundstation.tuning.figures import figures
from groundstation.tuning.loops import TERMS
from groundstation.tuning.samples import Complexes, Floats
from hil.design.linear import (
    FREQUENCY_HZ,
    LATERAL,
    LONGITUDINAL,
    Gains,
    OpenLoop,
    P,
    Point,
    Q,
    R,
    V,
    W,
)
from hil.plants.plane_outputs import AILERON, ELEVATOR, RUDDER


class Margins(NamedTuple):
    phase_deg: float
    gain_db: float
    crossover_hz: float


LEAST_MARGINS = Margins(45.0, 6.0, 0.0)
# A loop that others will be closed around keeps something for them to take.
_ALONE, _MEANWHILE = Margins(62.0, 9.0, 0.0), Margins(47.0, 7.0, 0.0)
_WORTH_HALVING = 0.05  # the least share of a margin for which a gain is halved
_BACKING_OFF = np.geomspace(1, 0.03, 24)
_DAMPING_S = np.append(np.geomspace(0.02, 1.0, 14), 0.0)  # D over P
_USUAL_P, _MOST_P = 4.5, 28.0  # full surface for 13 degrees; more only where it is sluggish
_BALANCING_P = 20.0  # on one wheel, it must catch a wing before that falls 3 degrees
_SLOWEST = {"PITCH": 3.3, "ROLL": 2.3}  # rad/s
_WELL_DAMPED_DEG = 75.0
_MOST_TRIES = 24


class Tuning(NamedTuple):
    gains: dict[str, Gains]
    margins: dict[str, Margins]
    """The least over the points, with every other loop closed."""
    is_stable: bool


def turn_rate(speed_mps: float) -> float:
    """How briskly an aircraft of this speed is steered, in 1/s. The slow loops all follow it."""
    return math.pow(speed_mps / 15, -0.75)


def roll_damping(point: Point) -> float:
    return max(-float(point.by_state[P, P]), 0.1)


def weathercock(point: Point) -> float:
    """Yaw acceleration for a radian of sideslip."""
    return float(point.by_state[R, V] * point.speed_mps)


def choose_gains(
    points: Sequence[Point], params: Mapping[str, float], layout: str, on_one_wheel: bool
) -> Tuning:
    """The first point is at `SPEED_SCALING`."""
    chosen: dict[str, Gains] = {}
    for group in (LONGITUDINAL, LATERAL):
        for name in group:
            candidates = _candidates(name, points[0], chosen, layout, on_one_wheel)
            if len(candidates):
                others = [each for each in group if each in chosen]
                chosen[name] = _best(name, candidates, others, points, chosen, params)
    return _assess(points, chosen, params)


def assess_gains(points: Sequence[Point], params: Mapping[str, float]) -> Tuning:
    """Of the gains among these parameters. A loop with no P is not in use."""
    loops = [name for name in (*LONGITUDINAL, *LATERAL) if params.get(f"{name}_P")]
    gains = {name: [params[f"{name}_{term}"] for term in TERMS] for name in loops}
    return _assess(points, {name: (p, i, d, ff) for name, (p, i, d, ff) in gains.items()}, params)


def _assess(
    points: Sequence[Point], chosen: dict[str, Gains], params: Mapping[str, float]
) -> Tuning:
    margins = {name: _margins(name, points, chosen, params) for name in chosen}
    growth = max(
        OpenLoop(point, chosen, name, params).growth(chosen.get(name, (0, 0, 0, 0)))
        for point in points
        for name in ("PITCH", "ROLL")
    )
    return Tuning(chosen, margins, growth < _harmless_growth(points[0]))


def _harmless_growth(point: Point) -> float:
    """In 1/s: a drift that something slower holds. With no throttle, that is also of the speed."""
    return 0.03 if point.thrust_mps2 else 0.15


def _candidates(
    name: str, point: Point, chosen: Mapping[str, Gains], layout: str, on_one_wheel: bool
) -> Floats:
    """Rows of gains, from the quickest that is of any use. None for a loop with no control."""
    speed_mps, pace = point.speed_mps, turn_rate(point.speed_mps)
    if name in _SLOWEST:
        p, spring, i_share, ahead = _pitching(point) if name == "PITCH" else _rolling(point, layout)
        if name == "ROLL" and on_one_wheel:
            p = max(p, _BALANCING_P)
        pairs = itertools.product(p * _BACKING_OFF, _DAMPING_S)
        return np.array([(p, (p + min(spring, 3 * p)) * i_share, p * d, ahead) for p, d in pairs])
    if name == "SPEED":
        if point.thrust_mps2 < 0.01:
            return np.empty((0, 4))
        p, climbing = 0.65 * pace / point.thrust_mps2, 0.9 * GRAVITY / point.thrust_mps2
        lead_s = min(point.engine_lag_s, 0.8) * (point.engine_lag_s > 0.3)
        most = (p, p * min(pace / 5, 0.17), p * lead_s, min(climbing, 5.0))
    elif name == "CLIMB":
        p = min(1.5 * (speed_mps / 15) ** 0.4, 2.4) / speed_mps
        leads_s, ahead = np.array([0.5, 1, 2]) * min(speed_mps / 200, 0.4), 1 - (speed_mps > 55) / 2
        return np.array(
            [(p * x, p * x * 0.3, p * x * d, ahead) for x in _BACKING_OFF for d in leads_s]
        )
    elif name == "ALT":
        most = (0.6 * pace, 0.0, 0.0, 1.0)
    elif name == "SLIP":
        if (power := point.by_control[R, RUDDER]) < 0.01 or layout == "rudder":
            return np.empty((0, 4))
        stiffness = max(weathercock(point), 0.1)
        p = min(max(stiffness / 4, 2.5) / power, 3.0)
        # The rudder's own side force hides a steady sideslip, or even shows it the wrong way round.
        hidden = (
            point.by_control[V, RUDDER] * stiffness / power / (point.by_state[V, V] * speed_mps)
        )
        p, i_share = (p, 0.5) if hidden < 0.75 else (p / 3, 0.0)
        most = (p, p * i_share, min(max(math.sqrt(stiffness), 3.0) / power, 6.0), 0.1)
    elif name == "HEADING":
        most = (pace * speed_mps / GRAVITY, 0.0, 0.0, 1.0)
    else:
        most = (0.36 * chosen["HEADING"][0] * GRAVITY / speed_mps, 0.0, 0.0, 0.0)
    return np.array([(*(gain * x for gain in most[:3]), most[3]) for x in _BACKING_OFF])


def _pitching(point: Point) -> tuple[float, float, float, float]:
    """The most P; the stiffness that the integrator must overcome beside it; I as a share of
    both; and the feed-forward.
    """
    power = point.by_control[Q, ELEVATOR]
    per_alpha = -point.by_state[Q, W] * point.speed_mps / power  # the elevator that holds it
    alpha_per_g = GRAVITY / max(-point.by_state[W, W] * point.speed_mps, GRAVITY)
    p = min(max(_USUAL_P, _SLOWEST["PITCH"] ** 2 / power, 2 * per_alpha), _MOST_P)
    ahead = min(max(0.6 * per_alpha * alpha_per_g, 0.0), 1.2)
    return p, max(2 * per_alpha, 0.0), min(turn_rate(point.speed_mps) / 2, 0.3), ahead


def _rolling(point: Point, layout: str) -> tuple[float, float, float, float]:
    """Likewise. A rudder rolls it by way of sideslip, too late to feed anything forward."""
    i_share = min(turn_rate(point.speed_mps) / 4, 0.15)
    if layout == "rudder":
        return _USUAL_P, 0.0, i_share, 0.0
    power = max(point.by_control[P, AILERON], 1e-3)
    p = min(max(_USUAL_P, _SLOWEST["ROLL"] ** 2 / power), _MOST_P)
    return p, 0.0, i_share, min(0.5 * roll_damping(point) / power, 3.0)


def _best(
    name: str,
    candidates: Floats,
    others: Sequence[str],
    points: Sequence[Point],
    chosen: Mapping[str, Gains],
    params: Mapping[str, float],
) -> Gains:
    """If none keeps every margin, the one that comes nearest."""
    opened = _opened(name, points, chosen, params)
    loops = np.array([candidates @ each.response() for each in opened])
    own_aim, aim = (
        (LEAST_MARGINS, LEAST_MARGINS) if name in ("ALT", "TRACK") else (_ALONE, _MEANWHILE)
    )
    short = _shortfall(loops, own_aim).max(axis=0)
    short += _WORTH_HALVING * np.log2(candidates[0, 0] / candidates[:, 0]) * (short.min() > 0)
    damping = np.minimum(figures(loops, FREQUENCY_HZ).phase_deg.min(axis=0), _WELL_DAMPED_DEG)
    order = np.lexsort((candidates[:, 2], -damping.round(), -candidates[:, 0], short.round(2)))
    tried: list[tuple[float, Gains]] = []
    for index in order:
        p, i, d, ahead = (float(f"{gain:.3g}") for gain in candidates[index])
        gains = (p, i, d, ahead)
        if max(each.growth(gains) for each in opened) > _harmless_growth(points[0]):
            continue
        trial = {**chosen, name: gains}
        seen = [_shortfall(_loops(other, points, trial, params), aim).max() for other in others]
        if not any(seen):
            return gains
        slowness = _WORTH_HALVING * math.log2(candidates[0, 0] / p)
        tried.append((round(float(short[index] + sum(seen) + slowness), 3), gains))
        if len(tried) == _MOST_TRIES:
            break
    p, i, d, ahead = map(float, candidates[-1])
    return min(tried, key=lambda each: each[0])[1] if tried else (p, i, d, ahead)


def _opened(
    name: str, points: Sequence[Point], gains: Mapping[str, Gains], params: Mapping[str, float]
) -> list[OpenLoop]:
    if name in ("ROLL", "SLIP", "HEADING"):
        points = [*points, points[-1]._replace(holds_heading=True)]
    return [OpenLoop(point, gains, name, params) for point in points]


def _loops(
    name: str, points: Sequence[Point], gains: Mapping[str, Gains], params: Mapping[str, float]
) -> Complexes:
    responses = [each.response() for each in _opened(name, points, gains, params)]
    return np.asarray(np.array(gains[name]) @ np.array(responses), complex)


def _shortfall(loops: Complexes, aim: Margins) -> Floats:
    found = figures(loops, FREQUENCY_HZ)
    shares = np.array([found.phase_deg / aim.phase_deg, found.gain_db / aim.gain_db])
    return np.asarray(np.maximum(1 - shares, 0).sum(axis=0), float)


def _margins(
    name: str, points: Sequence[Point], gains: Mapping[str, Gains], params: Mapping[str, float]
) -> Margins:
    found = figures(_loops(name, points, gains, params), FREQUENCY_HZ)
    return Margins(*(float(each.min()) for each in found))
