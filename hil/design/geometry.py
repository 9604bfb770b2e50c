"""A build's lifting surfaces and body, with a usual size for whatever its owner did not measure.

Positions are in metres from the leading edge at the wing's root: aft, right and up.
"""

import math
from typing import NamedTuple

from groundstation.client.protocol.shape import Shape
from hil.scenario.build import Build

_TAILPLANE_VOLUME, _FIN_VOLUME = 0.5, 0.035
_WINGLETS = 0.12  # of the wing's area
_TAIL_CONTROL = 0.35  # of the tail's chord
_AILERON_END = 0.95  # of the way to the tip
_UP = math.pi / 2


class Unflyable(ValueError):
    """Says why an aircraft cannot fly, and what would mend it."""

    def __init__(self, key: str, reason: str) -> None:
        super().__init__(reason)
        self.key = key
        """The key of `[build]` to blame."""


class Surface(NamedTuple):
    """A straight-tapered panel. One that is not upright on the centreline has a mirror image."""

    name: str
    root: tuple[float, float, float]
    length_m: float
    root_chord_m: float
    taper: float
    sweep: float
    """Of the leading edge."""
    dihedral: float
    hinged: tuple[float, float] = (0.0, 0.0)
    """Where its control surface begins and ends, as shares of its length."""
    control_share: float = _TAIL_CONTROL
    """Of the chord."""

    @property
    def is_paired(self) -> bool:
        return self.name != "fin"

    @property
    def area_m2(self) -> float:
        """With its mirror image."""
        return self.length_m * self.chord_m(0.5) * (1 + self.is_paired)

    def chord_m(self, share: float) -> float:
        return self.root_chord_m * (1 + (self.taper - 1) * share)

    def leading_edge(self, share: float) -> tuple[float, float, float]:
        out_m, (aft, right, up) = self.length_m * share, self.root
        return (
            aft + out_m * math.tan(self.sweep),
            right + out_m * math.cos(self.dihedral),
            up + out_m * math.sin(self.dihedral),
        )


class Geometry:
    def __init__(self, build: Build) -> None:
        self.build = build
        self.span_m, self.area_m2 = build.span_m, build.wing_area_m2
        self.chord_m = chord_m = self.area_m2 / self.span_m
        self.is_tailless = build.layout == "wing"
        self.wing = self._wing()
        self.surfaces = [self.wing, *(self._winglets() if self.is_tailless else self._tail())]
        self.nose_m = 0.0 if self.is_tailless else -1.3 * chord_m
        self.tail_m = max(
            each.leading_edge(end)[0] + each.chord_m(end)
            for each in self.surfaces
            for end in (0, 1)
        )
        self.length_m = self.tail_m - self.nose_m
        self.body_m = 0.35 * chord_m
        """The depth and width of the fuselage, or the depth of a flying wing's middle."""

    def shape(self) -> Shape:
        build, wing = self.build, self.wing
        sizes_m = (self.span_m, self.length_m, wing.chord_m(0), wing.chord_m(1))
        sweep_deg = math.degrees(wing.sweep)
        return Shape(build.layout, *sizes_m, sweep_deg, build.launch == "wheels", build.motor_w > 0)

    def _wing(self) -> Surface:
        build, is_tailless = self.build, self.is_tailless
        taper = build.taper or (0.6 if is_tailless else 0.8)
        sweep_deg = _given(build.sweep_deg, 25 if is_tailless else 0)
        dihedral_deg = _given(build.dihedral_deg, 0 if is_tailless else 3 if build.ailerons else 9)
        dihedral, half_m = math.radians(dihedral_deg), self.span_m / 2
        root_m = 2 * self.chord_m / (1 + taper)
        wing = Surface(
            "wing", (0, 0, 0), half_m / math.cos(dihedral), root_m, taper,
            math.radians(sweep_deg), dihedral,
        )  # fmt: skip
        if not build.ailerons:
            return wing
        length = _given(build.aileron_span_m, half_m / 2) / half_m
        if length > _AILERON_END:
            most_m = half_m * _AILERON_END
            raise Unflyable("aileron_span_m", f"one side has room for {most_m:.2f} m at most")
        there_m = wing.chord_m(_AILERON_END - length / 2)
        share = _given(build.aileron_chord_m, there_m / 5) / there_m
        if share > 0.6:
            raise Unflyable("aileron_chord_m", f"the wing is only {there_m:.2f} m wide there")
        return wing._replace(hinged=(_AILERON_END - length, _AILERON_END), control_share=share)

    def _winglets(self) -> list[Surface]:
        each_m2 = (self.build.fin_m2 or _WINGLETS * self.area_m2) / 2
        root_m, taper = self.wing.chord_m(1), 0.6
        height_m = each_m2 / (root_m * (1 + taper) / 2)
        return [Surface("winglet", self.wing.leading_edge(1), height_m, root_m, taper, 0.7, _UP)]

    def _tail(self) -> list[Surface]:
        build, area_m2 = self.build, self.area_m2
        arm_m = build.tail_arm_m or max(3 * self.chord_m, 0.4 * self.span_m)
        if arm_m < self.wing.root_chord_m:
            least_m = self.wing.root_chord_m
            raise Unflyable("tail_arm_m", f"the tail must begin behind the wing: {least_m:.2f} m")
        flat_m2 = build.tailplane_m2 or _TAILPLANE_VOLUME * area_m2 * self.chord_m / arm_m
        fin_m2 = build.fin_m2 or _FIN_VOLUME * area_m2 * self.span_m / arm_m

        def panel(name: str, each_m2: float, slenderness: float, dihedral: float) -> Surface:
            length_m, taper = math.sqrt(each_m2 * slenderness), 0.7
            root_m = 2 * each_m2 / length_m / (1 + taper)
            root = (arm_m, 0.0, 0.2 * self.chord_m)
            return Surface(name, root, length_m, root_m, taper, 0.15, dihedral, (0.0, 1.0))

        if build.layout == "conventional":
            return [panel("tailplane", flat_m2 / 2, 2.2, 0.0), panel("fin", fin_m2, 1.5, _UP)]
        # A V has the area of the tailplane and the fin that it stands for.
        angle, both_m2 = math.atan(math.sqrt(fin_m2 / flat_m2)), flat_m2 + fin_m2
        flat_m2 = build.tailplane_m2 or both_m2 * math.cos(angle)
        fin_m2 = build.fin_m2 or both_m2 * math.sin(angle)
        return [panel("vee", math.hypot(flat_m2, fin_m2) / 2, 2.2, math.atan2(fin_m2, flat_m2))]


def _given(value: float | None, usual: float) -> float:
    return usual if value is None else value
