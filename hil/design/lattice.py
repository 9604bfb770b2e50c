"""The vortex lattice method: the forces on thin surfaces in a steady, attached flow.

Each panel carries a horseshoe vortex, whose strength lets no air through it. Axes are aft, right
and up, and the airspeed and the density are 1.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from groundstation.tuning.samples import Floats
from hil.design.geometry import Surface

_SECTION_SLOPE = 0.9  # of thin-aerofoil theory's, at a model's Reynolds number
_STRIPS_WING, _STRIPS_OTHER = 10, 4
_AHEAD_OF_HINGE, _BEHIND_HINGE = 3, 2  # panels along the chord
_AFT = np.array([1.0, 0.0, 0.0])


class Lattice:
    def __init__(self, surfaces: Sequence[Surface]) -> None:
        panels = [panel for surface in surfaces for panel in _panels(surface)]
        names, starts, ends, bound, probes, normals, hinged = map(
            np.array, zip(*panels, strict=True)
        )
        self._names, self._hinged, self._normals = names, hinged, normals
        self._bound, self._probes, self._lengths = bound, probes, ends - starts
        # A wake passes close to the surfaces behind it, whose panels do not line up with its own.
        is_behind = np.isin(names, ("wing", "winglet"), invert=True)
        width = np.linalg.norm(self._lengths[:, 1:], axis=1)
        core = np.where(is_behind[:, None] != is_behind, width, width * 1e-3)
        through = np.einsum("pvk,pk->pv", _induced(probes, starts, ends, core), normals)
        self._strengths = -np.linalg.inv(through)
        self._wash = _induced(bound, starts, ends, core)

    def loads(
        self,
        wind: Floats,
        spin: Floats,
        centre: Floats,
        controls: Mapping[str, tuple[float, float]],
    ) -> tuple[Floats, Floats]:
        """The force, and the moment about `centre`, of a body that spins in this wind.

        `controls` has the left and the right deflection for a surface's name, trailing edge down.
        On a fin, that is to the right.
        """
        tilt = np.zeros(len(self._names))
        for name, (left, right) in controls.items():
            side = np.where(self._bound[:, 1] < -1e-9, left, right)
            tilt += (self._names == name) * self._hinged * side
        onset = wind - np.cross(spin, self._probes - centre)
        strengths = self._strengths @ ((onset * self._normals).sum(axis=1) + onset[:, 0] * tilt)
        arms = self._bound - centre
        flow = wind - np.cross(spin, arms) + np.einsum("pvk,v->pk", self._wash, strengths)
        forces = np.cross(flow, self._lengths) * strengths[:, None]
        return forces.sum(axis=0), np.cross(arms, forces).sum(axis=0)


def _panels(surface: Surface) -> list[tuple[str, Floats, Floats, Floats, Floats, Floats, float]]:
    """Each has its vortex's two ends and middle, its probe, its normal, and how much is hinged."""

    def place(out: float, back: float) -> Floats:
        return np.array(surface.leading_edge(out) + _AFT * back * surface.chord_m(out))

    strips = _STRIPS_WING if surface.name == "wing" else _STRIPS_OTHER
    outs = np.sin(np.linspace(0, math.pi / 2, 2 * strips + 1))  # closer where the load falls away
    hinge = 1 - surface.control_share
    backs = np.append(
        np.linspace(0, hinge, _AHEAD_OF_HINGE + 1), np.linspace(hinge, 1, _BEHIND_HINGE + 1)[1:]
    )
    normal = np.array([0.0, -math.sin(surface.dihedral), math.cos(surface.dihedral)])
    mirror, (first, last), panels = np.array([1.0, -1.0, 1.0]), surface.hinged, []
    hinge_line = place(1, hinge) - place(0, hinge)
    streamwise = surface.length_m / float(np.linalg.norm(hinge_line))  # of a swept hinge's angle
    for inner, middle, outer in zip(outs[:-2:2], outs[1::2], outs[2::2], strict=True):
        covered = max(min(outer, last) - max(inner, first), 0.0) / (outer - inner)
        for row, (front, depth) in enumerate(zip(backs, np.diff(backs), strict=False)):
            vortex = front + depth / 4
            start, end, bound = (place(out, vortex) for out in (inner, outer, middle))
            probe = place(middle, vortex + depth / 2 * _SECTION_SLOPE)
            hinged = covered * streamwise * (row >= _AHEAD_OF_HINGE)
            panels.append((surface.name, start, end, bound, probe, normal, hinged))
            if surface.is_paired:
                mirrored = (each * mirror for each in (end, start, bound, probe, normal))
                panels.append((surface.name, *mirrored, hinged))  # type: ignore[arg-type]
    return panels


def _induced(points: Floats, starts: Floats, ends: Floats, core: Floats) -> Floats:
    """By Biot and Savart: the velocity at each point from each horseshoe of unit strength."""
    a, b = points[:, None] - starts, points[:, None] - ends
    a_size, b_size = np.linalg.norm(a, axis=2), np.linalg.norm(b, axis=2)
    across, length = np.cross(a, b), ends - starts
    reach = ((a / a_size[..., None] - b / b_size[..., None]) * length).sum(axis=2)
    spread = (across**2).sum(axis=2) + core**2 * (length**2).sum(axis=1)
    velocity = across * (reach / spread)[..., None]
    for arm, size, sign in ((a, a_size, -1), (b, b_size, 1)):
        strength = (1 + arm[..., 0] / size) / (arm[..., 1] ** 2 + arm[..., 2] ** 2 + core**2)
        velocity += sign * np.cross(_AFT, arm) * strength[..., None]
    return np.asarray(velocity / (4 * math.pi), float)
