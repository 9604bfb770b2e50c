"""How a model stands, rolls, steers and brakes, found by putting it on the ground."""

import math
from typing import NamedTuple

import jsbsim

from hil.design.geometry import Unflyable
from hil.plants.jsbsim_model import STEP_S, Modelled, load_model
from hil.plants.undercarriage import Point, stands_on
from hil.units import FOOT_M

_INCH_M = FOOT_M / 12
_NARROW = 0.15  # half the track, over the height of the centre of gravity
_BRAKES = ("fcs/left-brake-cmd-norm", "fcs/right-brake-cmd-norm")
_STEER = "fcs/steer-cmd-norm"


class Stance(NamedTuple):
    """Angles are in radians."""

    height_m: float
    """Of the centre of gravity, at rest."""
    pitch: float
    level_pitch: float
    """At which all the wheels would touch at once."""
    has_tail_wheel: bool
    on_one_wheel: bool
    """Or on so narrow a track that only its ailerons keep it upright."""
    castors: bool
    """A wheel swivels freely, and holds no course."""
    strike_pitch: float
    strike_bank: float
    rolling_mps2: float
    braking_mps2: float
    """With half the brakes."""
    curvature: float
    """Of its path at full steering, in 1/m; below zero if it turns the wrong way."""


def find_stance(aircraft: Modelled, rolling_mps: float) -> Stance:
    fdm = load_model(aircraft)
    fdm["ic/h-agl-ft"] = 1000
    fdm.run_ic()
    sprung, rigid = _contacts(fdm)
    stands = stands_on(sprung)
    wheels = [point for point, is_wheel in zip(sprung, stands, strict=True) if is_wheel]
    if not wheels:
        raise aircraft.file.error(["model"], "the model has no wheels")
    others = [point for point in sprung if point not in wheels] + rigid
    others += [(each.ahead_m, each.right_m, each.up_m) for each in aircraft.strike_points]
    front, back = max(wheels), min(wheels)
    level = math.atan2(back[2] - front[2], front[0] - back[0])
    has_tail_wheel = -back[0] > 2 * front[0]
    main = front if has_tail_wheel else back

    fdm["ic/theta-rad"] = level
    fdm["ic/h-agl-ft"] = -(main[0] * math.sin(level) + main[2] * math.cos(level)) / FOOT_M
    fdm.run_ic()
    _run(fdm, 3.0)
    height_m, pitch = fdm["position/h-agl-ft"] * FOOT_M, fdm["attitude/theta-rad"]
    fdm["ic/theta-rad"], fdm["ic/h-agl-ft"] = pitch, height_m / FOOT_M

    def roll(from_mps: float, brakes: float, steering: float) -> tuple[float, float]:
        fdm["ic/vn-fps"], fdm["ic/ve-fps"], fdm["ic/vd-fps"] = from_mps / FOOT_M, 0, 0
        fdm[_BRAKES[0]], fdm[_BRAKES[1]], fdm[_STEER] = brakes, brakes, steering
        fdm.run_ic()
        _run(fdm, 0.5)
        speed_mps = fdm["velocities/vg-fps"] * FOOT_M
        return (from_mps - speed_mps) / 0.5, fdm["velocities/r-rad_sec"] / max(speed_mps, 0.5)

    nodes = fdm.get_property_manager()
    floor_m = -height_m if not has_tail_wheel else main[2]
    track_m = max(abs(right) for _, right, _ in wheels)
    behind = [math.atan2(up - floor_m, main[0] - ahead) for ahead, _, up in others]
    beside = [math.atan2(up - floor_m, abs(right) - track_m) for _, right, up in others]
    stance = Stance(
        height_m,
        pitch,
        level,
        has_tail_wheel,
        track_m < _NARROW * height_m,
        any(nodes.hasNode(f"gear/unit[{n}]/castered") for n in range(int(fdm["gear/num-units"]))),
        min([*behind, math.pi / 2]),
        min([*beside, math.pi / 2]),
        roll(rolling_mps, 0.0, 0.0)[0],
        roll(rolling_mps, 0.5, 0.0)[0],
        roll(2.0, 0.0, 0.2)[1] / 0.2,
    )
    if not (all(map(math.isfinite, stance)) and 0 < height_m < 10):
        reason = f"it does not stand still on the ground at steps of {STEP_S * 1000:g} ms"
        raise Unflyable("launch", f"{reason}: its contacts are too stiff for its mass")
    return stance


def _contacts(fdm: jsbsim.FGFDMExec) -> tuple[list[Point], list[Point]]:
    """Those with springs, and the rest."""
    nodes = fdm.get_property_manager()
    found: dict[str, list[Point]] = {"gear": [], "contact": []}
    for index in range(int(fdm["gear/num-units"])):
        kind = "gear" if nodes.hasNode(f"gear/unit[{index}]/WOW") else "contact"
        aft, right, up = (
            (fdm[f"{kind}/unit[{index}]/{axis}-position"] - fdm[f"inertia/cg-{axis}-in"]) * _INCH_M
            for axis in "xyz"
        )
        found[kind].append((-aft, right, up))
    return found["gear"], found["contact"]


def _run(fdm: jsbsim.FGFDMExec, seconds: float) -> None:
    for _ in range(round(seconds / STEP_S)):
        fdm.run()
