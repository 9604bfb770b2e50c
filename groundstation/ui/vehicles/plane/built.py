"""A model aeroplane's shape from its dimensions: a flying wing, a V-tail or a conventional one."""

import functools
import math

from groundstation.client.protocol.shape import Shape
from groundstation.ui.models import GLASS, TRIM, TYRE, WHITE, Face, Model, hoop, loft, mirrored, rod
from groundstation.ui.vehicles.plane.model import aerofoil, fin

_PROPELLER = "#50202830"

BY_MIXER: dict[float, Shape] = {
    1: Shape("wing", 1.2, 0.5, 0.3, 0.17, 28, has_wheels=False, has_motor=True),
    2: Shape("vtail", 2.0, 1.1, 0.21, 0.15, 2, has_wheels=False, has_motor=True),
}
"""For a plane that no simulator describes."""


@functools.lru_cache(32)
def built_model(shape: Shape) -> Model:
    """The origin is a third of the way back along the root, or half on a swept flying wing."""
    half, root, is_wing = shape.span_m / 2, shape.root_chord_m, shape.layout == "wing"
    front, sweep = root / (2 if is_wing else 3), math.tan(math.radians(shape.sweep_deg))
    rise = 0.0 if is_wing else 0.06

    def rib(share: float) -> tuple[float, float, float, float]:
        y, chord = half * share, root + (shape.tip_chord_m - root) * share
        return y, front - y * sweep, front - y * sweep - chord, -y * rise

    faces = loft([aerofoil(*rib(share)) for share in (0, 0.4, 0.8, 1)], [WHITE, WHITE, TRIM])
    rings: tuple[tuple[float, float], ...]
    if is_wing:
        y, nose, back, _ = rib(1)
        high, aft = shape.tip_chord_m * 0.7, shape.tip_chord_m * 0.15
        top = [(back - aft, y, -high), (back + 2 * aft, y, -high)]
        faces.append(([(nose, y, 0), (back, y, 0), *top], TRIM))
        girth, motor_x = root * 0.13, front - root * 1.03
        rings = ((front + root * 0.1, 0.1), (front - root * 0.1, 0.8), (0, 1), (motor_x, 0.3))
    else:
        girth, motor_x = root * 0.2, shape.length_m * 0.27
        end = motor_x - shape.length_m
        rings = (
            (motor_x, 0.2),
            ((motor_x + front) / 2, 0.9),
            (-root * 0.6, 1),
            (-root * 1.3, 0.35),
            (end, 0.2),
        )
        faces += _tail(shape, end)
    hoops = [hoop(x, girth * size, girth * (0.3 - size), girth * (0.3 + size)) for x, size in rings]
    faces += loft(hoops, [TRIM, GLASS if is_wing else WHITE, WHITE, WHITE][: len(hoops) - 1])
    if shape.has_wheels:
        faces += rod((0, girth, girth), (0, 3 * girth, 3 * girth), girth / 10, WHITE)
        faces += rod((0, 2.8 * girth, 3 * girth), (0, 3.3 * girth, 3 * girth), girth * 0.6, TYRE)
    model = mirrored(faces)
    if shape.has_motor:  # it folds, so it does not hold the aircraft off the ground
        turn, radius = [step * math.pi / 4 for step in range(5)], root * 0.35
        rim = [(motor_x, radius * math.sin(angle), radius * math.cos(angle)) for angle in turn]
        faces += [([(motor_x, 0, 0), *rim[at : at + 3]], _PROPELLER) for at in (0, 2)]
    return mirrored(faces)._replace(clearance_m=model.clearance_m)


def _tail(shape: Shape, end: float) -> list[Face]:
    chord, reach = shape.root_chord_m * 0.62, shape.span_m * 0.15
    if shape.layout == "vtail":
        tip = aerofoil(reach * 0.8, end + chord * 0.65, end, -reach * 0.62)
        return loft([aerofoil(0, end + chord, end, 0), tip], [TRIM])
    plane = loft(
        [aerofoil(0, end + chord, end, 0), aerofoil(reach, end + chord * 0.7, end, 0)], [WHITE]
    )
    return plane + fin(
        (end + chord * 1.2, end, chord / 20, 0), (end + chord * 0.6, end, chord / 30, -reach * 0.9)
    )
