"""A build's coefficients: a vortex lattice for its surfaces, and handbook terms for the rest."""

import math
from typing import NamedTuple

import numpy as np

from firmware.records import GRAVITY
from groundstation.tuning.samples import Floats
from hil.design.geometry import Geometry, Unflyable
from hil.design.lattice import Lattice
from hil.units import SEA_LEVEL_DENSITY

_AXES = ("lift", "side", "roll", "pitch", "yaw")
_CRUISE_LIFT = 0.4  # at which the derivatives are taken, and the elevator is trimmed to neutral
_STEP = 0.01
# What a plain flap keeps of its ideal effect in a model's thick boundary layer, with an open hinge.
_FLAP_EFFICIENCY = 0.65
_SPAN_EFFICIENCY = 0.75  # with the section's own rise in drag
_VISCOSITY = 1.46e-5  # m²/s
_FORM_FACTOR = 1.3
_CLUTTER_DRAG, _WHEELS_DRAG = 0.008, 0.012  # horns, gaps and hatches; fixed gear
_LEAST_MARGIN, _LEAST_WEATHERCOCK = 0.02, 0.003


class Section(NamedTuple):
    lift_0: float
    lift_max: float
    static_margin: float
    """The usual one, as a share of the chord."""


_CAMBERED, _REFLEXED = Section(0.2, 1.15, 0.15), Section(0.05, 1.0, 0.07)


class Aerodynamics:
    """`coefficients` has every key of `Derivatives`."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        self._lattice = Lattice(geometry.surfaces)
        build, chord_m = geometry.build, geometry.chord_m
        section = _REFLEXED if geometry.is_tailless else _CAMBERED
        self._alpha = 0.0
        at_root = self._slopes("alpha", 0.0)
        self._alpha = _CRUISE_LIFT / at_root["lift"]
        self.neutral_m = -at_root["pitch"] / at_root["lift"] * chord_m
        usual_m = self.neutral_m - section.static_margin * chord_m
        self.balance_m = usual_m if build.balance_m is None else build.balance_m

        measured = build.derivatives.model_dump(exclude_none=True)
        found = {"lift_0": section.lift_0, "lift_max": section.lift_max}
        for cause in ("alpha", "q", "elevator", "beta", "p", "r", "aileron", "rudder"):
            moved = (
                {"lift", "pitch"} if cause in ("alpha", "q", "elevator") else {*_AXES[1:3], "yaw"}
            )
            slopes = self._slopes(cause, self.balance_m)
            found |= {f"{axis}_{cause}": slopes[axis] for axis in _AXES if axis in moved}
        found |= measured
        found |= self._drag(found)
        # It is rigged to cruise at the usual balance, and any other takes elevator.
        cruise_alpha = (_CRUISE_LIFT - found["lift_0"]) / found["lift_alpha"]
        nose_heavy = _CRUISE_LIFT * (usual_m - self.balance_m) / chord_m
        found["pitch_0"] = -found["pitch_alpha"] * cruise_alpha - nose_heavy
        if "yaw_r" not in measured:  # the outer wing's extra drag
            found["yaw_r"] -= found["drag_0"] / 4
        self.coefficients = {
            name: round(value, 4) + 0.0 for name, value in (found | measured).items()
        }
        self._refuse_unstable(usual_m)

    @property
    def static_margin(self) -> float:
        return -self.coefficients["pitch_alpha"] / self.coefficients["lift_alpha"]

    def speed_mps(self, lift: float) -> float:
        """At which this lift coefficient carries the weight."""
        build = self._geometry.build
        return math.sqrt(
            2 * build.mass_kg * GRAVITY / (SEA_LEVEL_DENSITY * build.wing_area_m2 * lift)
        )

    def _refuse_unstable(self, usual_m: float) -> None:
        measured = self._geometry.build.derivatives
        if self.static_margin < _LEAST_MARGIN:
            margin = f"the static margin is {self.static_margin:.1%} of the chord"
            margin += f", and must be {_LEAST_MARGIN:.0%} at least"
            if measured.pitch_alpha is not None:
                raise Unflyable("derivatives", f"{margin}: move the balance forward")
            remedy = f"move the balance forward to about {usual_m:.3f} m"
            raise Unflyable("balance_m", f"it is tail heavy: {margin}: {remedy}")
        # About the flight path, and not the body's axis.
        weathercock = self.coefficients["yaw_beta"] - self.coefficients["roll_beta"] * self._alpha
        if weathercock < _LEAST_WEATHERCOCK:
            reason = f"it would not fly straight: its weathercock stability is {weathercock:.4f}"
            remedy = "give it more fin" + (", or more sweep" if self._geometry.is_tailless else "")
            raise Unflyable(
                "fin_m2", f"{reason}, and must be {_LEAST_WEATHERCOCK} at least: {remedy}"
            )

    def _slopes(self, cause: str, centre_m: float) -> dict[str, float]:
        up, down = (self._coefficients({cause: step}, centre_m) for step in (_STEP, -_STEP))
        return dict(zip(_AXES, map(float, (up - down) / (2 * _STEP)), strict=True))

    def _coefficients(self, moved: dict[str, float], centre_m: float) -> Floats:
        geometry = self._geometry
        span_m, chord_m = geometry.span_m, geometry.chord_m
        alpha, beta, p, q, r = (moved.get(name, 0.0) for name in ("alpha", "beta", "p", "q", "r"))
        aileron, elevator, rudder = (
            moved.get(name, 0.0) * _FLAP_EFFICIENCY for name in ("aileron", "elevator", "rudder")
        )
        alpha += self._alpha
        elevon = elevator * geometry.is_tailless
        force, moment = self._lattice.loads(
            np.array([math.cos(alpha), -beta, math.sin(alpha)]),
            2 * np.array([-p / span_m, q / chord_m, -r / span_m]),
            np.array([centre_m, 0.0, 0.0]),
            {
                "wing": (elevon + aileron, elevon - aileron),
                "tailplane": (elevator, elevator),
                "fin": (-rudder, -rudder),
                "vee": (elevator + rudder, elevator - rudder),
            },
        )
        if not geometry.is_tailless:  # Munk: a slender body turns away from the wind
            volume_m3 = 0.4 * geometry.body_m**2 * geometry.length_m
            moment += volume_m3 * np.array([0.0, alpha, beta])
            force[1] -= geometry.body_m**2 * beta
        lift = force[2] * math.cos(alpha) - force[0] * math.sin(alpha)
        loads = [lift, force[1], -moment[0] / span_m, moment[1] / chord_m, -moment[2] / span_m]
        return np.array([load * 2 / geometry.area_m2 for load in loads])

    def _drag(self, found: dict[str, float]) -> dict[str, float]:
        """Turbulent friction on the wetted area, and a parabola in the lift."""
        geometry = self._geometry
        speed_mps = self.speed_mps(_CRUISE_LIFT)
        parts = [(2 * each.area_m2, each.chord_m(0.5)) for each in geometry.surfaces]
        if not geometry.is_tailless:
            parts.append((2.5 * geometry.body_m * geometry.length_m, geometry.length_m))
        friction_m2 = sum(
            wetted_m2 * 0.074 * (speed_mps * length_m / _VISCOSITY) ** -0.2
            for wetted_m2, length_m in parts
        )
        parasite = _FORM_FACTOR * friction_m2 / geometry.area_m2 + _CLUTTER_DRAG
        parasite += _WHEELS_DRAG * (geometry.build.launch == "wheels")
        induced = geometry.area_m2 / (math.pi * geometry.span_m**2 * _SPAN_EFFICIENCY)
        lift_0, slope = found["lift_0"], found["lift_alpha"]
        return {
            "drag_0": parasite + induced * lift_0**2,
            "drag_alpha": 2 * induced * lift_0 * slope,
            "drag_alpha2": induced * slope**2,
            "drag_beta2": -found["side_beta"],
            "drag_elevator2": 0.05,
        }
