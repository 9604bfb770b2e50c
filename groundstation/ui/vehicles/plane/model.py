"""The plane's shape."""

import math

from groundstation.client.protocol.framing import mavlink
from groundstation.ui.models import (
    GLASS,
    TRIM,
    TYRE,
    WHITE,
    Corner,
    Face,
    Model,
    hoop,
    loft,
    mirrored,
    rod,
)


def aerofoil(y: float, front: float, back: float, z: float) -> list[Corner]:
    crest = (front + (back - front) * 0.3, y, z - (front - back) * 0.11)
    return [(front, y, z), crest, (back, y, z + (front - back) * 0.025), (front, y, z)]


def _light_plane() -> Model:
    body = [
        hoop(2.5, 0.05, 0.0, 0.1),
        hoop(2.1, 0.42, -0.2, 0.45),
        hoop(1.1, 0.56, -0.3, 0.65),
        hoop(0.5, 0.58, -0.75, 0.68),
        hoop(-0.9, 0.55, -0.75, 0.62),
        hoop(-1.8, 0.42, -0.32, 0.52),
        hoop(-3.4, 0.24, -0.24, 0.3),
        hoop(-5.0, 0.05, -0.16, 0.05),
    ]
    faces = loft(body, [TRIM, *[WHITE] * 6])
    for window in (8, 9, 13, 16, 17):
        faces[window] = (faces[window][0], GLASS)
    ribs = ((0.0, 0.6, -1.0, -0.8), (2.5, 0.6, -1.0, -0.88), (4.8, 0.5, -0.7, -0.98))
    wing = [aerofoil(*rib) for rib in (*ribs, (5.5, 0.45, -0.6, -1.01))]
    faces += loft(wing, [WHITE, WHITE, TRIM])
    ribs = ((0.1, -3.8, -5.0, -0.1), (1.4, -4.05, -4.9, -0.1), (1.75, -4.15, -4.85, -0.1))
    faces += loft([aerofoil(*rib) for rib in ribs], [WHITE, TRIM])
    faces += fin((-3.5, -5.1, 0.11, -0.2), (-4.8, -5.5, 0.06, -1.65))
    faces.append(([(0, 0.55, 0.5), (0, 0.55, 0.42), (0, 2.5, -0.88), (0, 2.6, -0.88)], WHITE))
    faces.append(
        ([(-0.4, 0.4, 0.6), (-0.4, 0.55, 0.55), (-0.4, 1.2, 1.1), (-0.4, 1.1, 1.1)], WHITE)
    )
    faces.append(([(1.6, 0, 0.5), (1.6, 0.05, 0.5), (1.6, 0.05, 1.1), (1.6, 0, 1.1)], WHITE))
    turn = [step * math.pi / 3 for step in range(7)]
    for x, sides in ((-0.4, (1.12, 1.3)), (1.6, (0.0, 0.08))):
        rims = [
            [(x + 0.24 * math.sin(a), y, 1.1 + 0.24 * math.cos(a)) for a in turn] for y in sides
        ]
        faces += loft(rims, [TYRE])
    return mirrored(faces)


def fin(*ribs: tuple[float, float, float, float]) -> list[Face]:
    """Each rib is its front, its back, half its thickness and its z."""
    sections = [[(a, 0.0, z), ((a + b) / 2, half, z), (b, 0.0, z)] for a, b, half, z in ribs]
    return loft(sections, [TRIM])


def _jet() -> Model:
    rings = [(15, 0.1, 0.3, 0.5), (13.4, 1.2, -0.7, 1.4), (12, 1.7, -1.7, 1.8), (9, 1.9, -2, 1.9)]
    rings += [(x, 1.9, -2, 1.9) for x in (4, -1, -7)] + [
        (-12, 1.3, -1.9, 0.7),
        (-16, 0.2, -1.5, -1),
    ]
    faces = loft([hoop(*ring) for ring in rings], [WHITE] * 8)
    faces[4] = (faces[4][0], GLASS)
    ribs = ((1.7, 3.8, -3, 1.2), (5, 1.8, -2.8, 0.9), (12.5, -2.4, -4.6, 0.2), (14.4, -3.5, -5, 0))
    faces += loft([aerofoil(*rib) for rib in ribs], [WHITE, WHITE, TRIM])
    faces += loft([aerofoil(0.6, -12, -15.4, -1.2), aerofoil(6.2, -15.6, -16.8, -1.7)], [WHITE])
    faces += fin((-10, -15.2, 0.25, -1.8), (-15.2, -17, 0.1, -7.8))
    faces += rod((5, 4.9, 1.9), (0.8, 4.9, 1.9), 1.0, "#9aa4b0")
    faces += rod((-1.5, 2.6, 1.2), (-1.5, 2.6, 3.2), 0.35, TYRE)
    return mirrored(faces, rod((11, 0, 1.8), (11, 0, 3.2), 0.25, TYRE))


LIGHT_PLANE, _JET = _light_plane(), _jet()
BY_EMITTER_TYPE: dict[float, Model] = {
    mavlink.ADSB_EMITTER_TYPE_SMALL: _JET.scaled(14),
    mavlink.ADSB_EMITTER_TYPE_LARGE: _JET,
    mavlink.ADSB_EMITTER_TYPE_HIGH_VORTEX_LARGE: _JET.scaled(38),
    mavlink.ADSB_EMITTER_TYPE_HEAVY: _JET.scaled(60),
    mavlink.ADSB_EMITTER_TYPE_HIGHLY_MANUV: _JET.scaled(11),
    mavlink.ADSB_EMITTER_TYPE_UAV: LIGHT_PLANE.scaled(2),
}
