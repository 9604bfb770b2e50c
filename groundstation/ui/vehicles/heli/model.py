"""The helicopter's shape."""

from groundstation.ui.models import (
    GLASS,
    TRIM,
    TYRE,
    WHITE,
    Model,
    disc,
    hoop,
    loft,
    mirrored,
    rod,
)

_ROTOR_M = 3.5


def _helicopter() -> Model:
    body = [
        hoop(2.0, 0.05, 0.15, 0.25),
        hoop(1.7, 0.45, -0.25, 0.5),
        hoop(0.9, 0.68, -0.72, 0.62),
        hoop(0.1, 0.7, -0.8, 0.62),
        hoop(-0.8, 0.55, -0.75, 0.45),
        hoop(-1.5, 0.18, -0.5, -0.1),
        hoop(-3.4, 0.11, -0.46, -0.22),
        hoop(-4.4, 0.06, -0.44, -0.3),
    ]
    faces = loft(body, [WHITE, WHITE, WHITE, TRIM, WHITE, WHITE, TRIM])
    for window in (0, 4, 5, 9):
        faces[window] = (faces[window][0], GLASS)
    faces.append(
        ([(-3.3, 0.1, -0.35), (-3.4, 0.8, -0.35), (-3.7, 0.8, -0.35), (-3.7, 0.1, -0.35)], WHITE)
    )
    faces += rod((1.3, 0.85, 1.0), (-1.0, 0.85, 1.0), 0.05, TYRE)
    faces += rod((1.3, 0.85, 1.0), (1.6, 0.85, 0.85), 0.05, TYRE)
    for x in (0.8, -0.5):
        faces += rod((x, 0.45, 0.5), (x, 0.85, 1.0), 0.04, TYRE)
    middle = rod((0, 0, -0.78), (0, 0, -1.3), 0.09, TYRE)
    middle += rod((-4.2, 0, -0.3), (-4.7, 0, -1.2), 0.1, TRIM)
    middle += disc((0, 0, -1.3), _ROTOR_M, "#38101418", sectors=12)
    return mirrored(faces, middle)


HELICOPTER = _helicopter()
